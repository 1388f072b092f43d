/* Repeated measures, by way of orthonormal contrasts among each subject's measures: O'Brien and
 * Kaiser (1985), "MANOVA method for analyzing repeated measures designs". Each set of
 * within-subject factors is a stratum, with its own error. */
#include <float.h>

#include "formula/terms.h"
#include "regression/anova/anova.h"
#include "regression/anova/subjects.h"

typedef struct sphericity_row {
    double mauchly_w, statistic, df, p_value, greenhouse_geisser, huynh_feldt;
} sphericity_row;

#define SPHERICITY(field, heading, kind) VRI_COLUMN(sphericity_row, field, heading, kind)
static const vri_table sphericity_table = VRI_TABLE(
    "sphericity", "Sphericity", SPHERICITY(mauchly_w, "Mauchly's W", VRI_FRACTION),
    SPHERICITY(statistic, "χ²", VRI_STATISTIC), SPHERICITY(df, "df", VRI_COUNT),
    SPHERICITY(p_value, "p", VRI_PROBABILITY), SPHERICITY(greenhouse_geisser, "GG ε", VRI_FRACTION),
    SPHERICITY(huynh_feldt, "HF ε", VRI_FRACTION));

typedef struct corrected_row {
    double statistic, gg_df, gg_df2, gg_p_value, hf_df, hf_df2, hf_p_value;
} corrected_row;

#define CORRECTED(field, heading, kind) VRI_COLUMN(corrected_row, field, heading, kind)
static const vri_table corrected_table = VRI_TABLE(
    "corrected", "Tests corrected by Greenhouse-Geisser (GG) and Huynh-Feldt (HF)",
    CORRECTED(statistic, "F", VRI_STATISTIC), CORRECTED(gg_df, "GG df", VRI_STATISTIC),
    CORRECTED(gg_df2, "GG df2", VRI_STATISTIC), CORRECTED(gg_p_value, "GG p", VRI_PROBABILITY),
    CORRECTED(hf_df, "HF df", VRI_STATISTIC), CORRECTED(hf_df2, "HF df2", VRI_STATISTIC),
    CORRECTED(hf_p_value, "HF p", VRI_PROBABILITY));

typedef struct analysis {
    vri_anova_call *call;
    vri_repeated data;
    int32_t type;
    double rounding; /* the sum of squares that the rounding of the measures could make */
} analysis;

typedef struct stratum {
    const char *name;
    vri_term within;
    vri_frame frame;               /* with the between-subject parts of its terms */
    const vri_design_term **terms; /* the whole terms, numbered as those parts are */
} stratum;

static vri_term part_of(const analysis *a, const vri_term *term, bool within)
{
    vri_term part = {0};
    for (uint32_t k = 0; k < term->order; k++)
        if (vri_term_has(&a->data.within, term->variables[k]) == within)
            part.variables[part.order++] = term->variables[k];
    return part;
}

static vr_status open_stratum(const analysis *a, const char *name, vri_term within, stratum *out)
{
    vr_context *ctx = a->call->ctx;
    const vri_design *design = &a->data.design;
    *out = (stratum){name, within, a->data.frame,
                     VRI_SCRATCH(ctx, const vri_design_term *, design->term_count)};
    vri_term *parts = VRI_SCRATCH(ctx, vri_term, design->term_count);
    VRI_ALLOCATED(out->terms && parts);
    size_t count = 0;
    for (const vri_design_term *t = design->terms; t < design->terms + design->term_count; t++) {
        const vri_term between = part_of(a, &t->term, false);
        if (between.order && between.order + within.order == t->term.order &&
            vri_term_contains(&t->term, &within)) {
            parts[count] = between;
            out->terms[count++] = t;
        }
    }
    return vri_formula_with_terms(ctx, &a->data.frame.formula, parts, count, &out->frame.formula);
}

/* Writes the k - 1 orthonormal Helmert contrasts of k values that are `step` apart, and returns
 * their mean. Differences are taken first, so that a large mean costs no digits. */
static double take_contrasts(const double *x, size_t k, size_t step, double *contrasts)
{
    double sum = 0;
    for (size_t j = 1; j < k; j++) {
        const double d = x[j * step] - x[0], before = (double)j;
        if (contrasts)
            contrasts[(j - 1) * step] = (before * d - sum) / sqrt(before * (before + 1));
        sum += d;
    }
    return x[0] + sum / (double)k;
}

typedef enum purpose { FOR_TESTS, FOR_MEANS } purpose;

/* Averages the measures over the factors that are not the stratum's. For tests it also takes
 * contrasts over those that are, and keeps the whole transformation orthonormal. */
static vr_status transform(const analysis *a, const stratum *s, purpose use, vri_matrix *out)
{
    vr_context *ctx = a->call->ctx;
    *out = a->data.measures;
    size_t step = out->rows;
    for (uint32_t f = a->data.within.order; f-- > 0;) {
        const uint32_t v = a->data.within.variables[f];
        const size_t k = a->data.design.variables[v].levels.count;
        const bool stays = vri_term_has(&s->within, v);
        const size_t left = !stays ? 1 : use == FOR_MEANS ? k : k - 1;
        const double scale = use == FOR_TESTS ? sqrt((double)k) : 1;
        const vri_matrix from = *out;
        if (left < k)
            VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, from.rows, from.columns / k * left, out));
        for (size_t i = 0; left < k && i < from.rows * from.columns / k; i++) {
            double *to = out->values + i / step * step * left + i % step;
            const double mean = take_contrasts(from.values + i / step * step * k + i % step, k,
                                               step, stays ? to : NULL);
            if (!stays)
                *to = scale * mean;
        }
        step *= left;
    }
    return VR_OK;
}

static vri_variation variation_of(const char *name, const vri_hypothesis *h)
{
    double trace = 0;
    for (size_t j = 0; j < h->sums.rows; j++)
        trace += VRI_AT(h->sums, j, j);
    return (vri_variation){name, trace, h->df * (double)h->sums.rows};
}

/* Mauchly (1940), with Box's (1949) second-order p; Huynh and Feldt's epsilon as Lecoutre (1991)
 * corrected it. With fewer error df than contrasts, W is 0 whatever the data, and is not given. */
static vr_status test_sphericity(vr_context *ctx, const vri_hypothesis *error, double trace,
                                 sphericity_row *out)
{
    const double p = (double)error->sums.rows, n = error->df;
    double *roots, squares = 0, log_w = 0;
    VRI_TRY(vri_eigen(ctx, error->sums, &roots, NULL));
    for (size_t j = 0; j < error->sums.rows; j++) {
        const double relative = p * roots[j] / trace;
        squares += relative * relative;
        log_w += relative > 1e-13 ? log(relative) : -INFINITY;
    }
    log_w = n < p ? NAN : fmin(log_w, 0);
    const double gg = p / squares, hf = ((n + 1) * p * gg - 2) / (p * fmax(n - p * gg, 0));
    const double scale = n - (2 * p * p + p + 2) / (6 * p), df = p * (p + 1) / 2 - 1;
    const double second = (p + 2) * (p - 1) * (p - 2) * (2 * p * p * p + 6 * p * p + 3 * p + 2) /
                          (288 * p * p * scale * scale);
    const double chisq = fabs(scale * log_w), tail = vri_chisq_tails(chisq, df).upper;
    const double p_value = tail + second * (vri_chisq_tails(chisq, df + 4).upper - tail);
    *out = (sphericity_row){exp(log_w), chisq, df, p_value > 1 ? 1 : p_value, gg, n > 1 ? hf : gg};
    return VR_OK;
}

static void add_effect(const analysis *a, vri_variation effect, vri_variation error,
                       const sphericity_row *sphericity)
{
    const vri_test f = vri_anova_add_effect(a->call, effect, error);
    if (!sphericity)
        return;
    const double gg = sphericity->greenhouse_geisser, hf = fmin(sphericity->huynh_feldt, 1);
    const corrected_row row = {.statistic = f.statistic,
                               .gg_df = gg * f.df,
                               .gg_df2 = gg * f.df2,
                               .gg_p_value = vri_f_tails(f.statistic, gg * f.df, gg * f.df2).upper,
                               .hf_df = hf * f.df,
                               .hf_df2 = hf * f.df2,
                               .hf_p_value = vri_f_tails(f.statistic, hf * f.df, hf * f.df2).upper};
    vri_report_add_row(a->call->report, &corrected_table, effect.name, &row);
}

static vr_status test_stratum(analysis *a, const stratum *s)
{
    vr_context *ctx = a->call->ctx;
    vr_report *report = a->call->report;
    vri_matrix contrasts;
    vri_sums_of_squares model;
    VRI_TRY(transform(a, s, FOR_TESTS, &contrasts));
    VRI_TRY(vri_sums_of_squares_for(ctx, &s->frame, contrasts, a->type, &model));
    a->type = model.type;
    if (!s->within.order)
        vri_report_sums_of_squares_notes(report, &model);

    vri_variation error =
        variation_of(vri_report_text(report, "Residual (%s)", s->name), &model.error);
    error.sum_sq = error.sum_sq > a->rounding ? error.sum_sq : 0;
    sphericity_row row, *sphericity = contrasts.columns > 1 && error.sum_sq > 0 ? &row : NULL;
    if (sphericity) {
        VRI_TRY(test_sphericity(ctx, &model.error, error.sum_sq, sphericity));
        vri_report_add_row(report, &sphericity_table, s->name, sphericity);
        if (isnan(sphericity->mauchly_w))
            vri_report_note(report, "few-subjects",
                            "There are too few subjects for Mauchly's test of %s.", s->name);
    }
    if (s->within.order && model.constant.df == 0)
        vri_report_note(report, "aliased",
                        "%s cannot be tested with type 3 sums of squares, because terms between "
                        "subjects determine one another; leave one out, or use type 2.",
                        s->name);
    for (size_t t = !s->within.order; t <= model.design.term_count; t++) {
        vri_variation effect = t ? variation_of(s->terms[t - 1]->name, &model.terms[t - 1])
                                 : variation_of(s->name, &model.constant);
        if (error.sum_sq == 0 && effect.sum_sq <= a->rounding)
            effect.sum_sq = 0;
        add_effect(a, effect, error, sphericity);
    }
    vri_anova_add_error(a->call, error);
    return VR_OK;
}

/* Each subject's changes from its first level. Their errors give those of differences without
 * cancellation, however much the subjects differ. */
static vr_status fit_changes(const analysis *a, const stratum *s, vri_matrix averages,
                             vri_sums_of_squares *out)
{
    vri_matrix changes;
    VRI_TRY(vri_matrix_copy(a->call->ctx, averages, &changes));
    for (size_t c = 0; c < changes.columns; c++)
        for (size_t i = 0; i < changes.rows; i++)
            VRI_AT(changes, i, c) -= VRI_AT(averages, i, 0);
    return vri_sums_of_squares_for(a->call->ctx, &s->frame, changes, a->type, out);
}

/* The stratum's term that crosses its factors with this between-subject term, or NULL. */
static const vri_term *find_crossing(const stratum *s, const vri_term *between)
{
    for (size_t t = 0; t < s->frame.formula.term_count; t++) {
        const vri_term *whole = &s->terms[t]->term;
        if (whole->order == between->order + s->within.order && vri_term_contains(whole, between))
            return whole;
    }
    return NULL;
}

/* Every level is fitted on all the between-subject terms, even those that the formula does not
 * cross with it. Otherwise its mean would weight the groups by their sizes. */
static vr_status add_means(analysis *a, const stratum *s)
{
    vr_context *ctx = a->call->ctx;
    const vri_design *design = &a->data.design;
    if (s->within.order && !vri_anova_has_means(design, &s->within))
        return VR_OK;
    vri_matrix averages;
    vri_sums_of_squares model;
    stratum between;
    VRI_TRY(open_stratum(a, NULL, (vri_term){0}, &between));
    VRI_TRY(transform(a, s, FOR_MEANS, &averages));
    VRI_TRY(vri_sums_of_squares_for(ctx, &between.frame, averages, a->type, &model));
    const char **levels = NULL;
    if (s->within.order) {
        levels = VRI_SCRATCH(ctx, const char *, averages.columns);
        VRI_ALLOCATED(levels);
        for (size_t c = 0; c < averages.columns; c++)
            levels[c] = vri_name_combination(a->call->report, design, &s->within, c, NULL);
        vri_sums_of_squares changes;
        VRI_TRY(fit_changes(a, &between, averages, &changes));
        const vri_margin margin = {s->name, s->within.order, {0}, levels, &changes};
        VRI_TRY(vri_anova_add_means(a->call, &model, &margin));
    }
    for (size_t t = 0; t < model.design.term_count; t++) {
        const vri_design_term *part = &model.design.terms[t];
        const vri_term *whole = find_crossing(s, &between.terms[t]->term);
        const char *name =
            levels ? vri_report_text(a->call->report, "%s:%s", part->name, s->name) : part->name;
        if (whole && vri_anova_has_means(design, whole))
            VRI_TRY(vri_anova_add_means(
                a->call, &model, &(vri_margin){name, whole->order, part->term, levels, NULL}));
    }
    return VR_OK;
}

static vr_status analyse_stratum(analysis *a, const char *name, vri_term within,
                                 vr_status (*step)(analysis *a, const stratum *s))
{
    const vri_mark mark = vri_scratch_mark(a->call->ctx);
    stratum s;
    VRI_TRY(open_stratum(a, name, within, &s));
    VRI_TRY(step(a, &s));
    vri_scratch_release(a->call->ctx, mark);
    return VR_OK;
}

static vr_status for_each_stratum(analysis *a, vr_status (*step)(analysis *a, const stratum *s))
{
    const vri_design *design = &a->data.design;
    VRI_TRY(analyse_stratum(a, "between subjects", (vri_term){0}, step));
    for (const vri_design_term *t = design->terms; t < design->terms + design->term_count; t++)
        if (vri_term_contains(&a->data.within, &t->term))
            VRI_TRY(analyse_stratum(a, t->name, t->term, step));
    return VR_OK;
}

static vr_status check_margins(vr_context *ctx, const vri_repeated *data)
{
    const vri_design *design = &data->design;
    for (const vri_design_term *t = design->terms; t < design->terms + design->term_count; t++)
        for (uint32_t k = 0; k < t->term.order; k++)
            if (!vri_formula_has_margin(&data->frame.formula, &t->term, t->term.variables[k]))
                return vri_fail(ctx, VR_ERROR_FORMULA,
                                "with subject, the interaction '%.120s' needs the terms that it "
                                "contains; write it with '*'",
                                t->name);
    return VR_OK;
}

/* The names of the factors that vary within subjects, with commas between. */
static const char *list_repeated_factors(vr_report *report, const vri_repeated *data)
{
    const char *list = "";
    for (uint32_t k = 0; k < data->within.order; k++) {
        const char *name = data->design.variables[data->within.variables[k]].name;
        list = vri_report_text(report, "%s%s%s", list, k ? ", " : "", name);
    }
    return list;
}

/* Says who was measured and how, and counts the rows of incomplete subjects as left out. */
static void describe_subjects(vr_report *report, const vri_frame *frame, const vri_repeated *data)
{
    const size_t subjects = data->measures.rows;
    const size_t conditions = data->measures.columns;
    const size_t rows_used = subjects * conditions;

    vri_report_lead(report, "subjects", "Subjects: %zu, each measured %zu times", subjects,
                    conditions);
    vri_report_lead(report, "repeated", "Repeated within subjects: %s",
                    list_repeated_factors(report, data));

    if (data->incomplete) {
        vri_recount_rows(report, (double)rows_used);
        vri_report_lead(report, "incomplete",
                        "Subjects left out for lack of a measure: %zu, whose %zu other rows count "
                        "as missing",
                        data->incomplete, frame->n - rows_used);
    }

    /* Numbers that restart in each group look just like a factor that is repeated. */
    vri_report_note(report, "subject-names",
                    "A factor is taken as repeated if it varies within a value of %s. If those "
                    "values restart in each group, give every subject a value of its own.",
                    vri_frame_extra(frame, "subject")->name);
}

vr_status vri_anova_repeated(vri_anova_call *call, const vri_frame *frame)
{
    vr_context *ctx = call->ctx;
    if (call->options->weights || call->options->frequencies)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "subject cannot be used with weights or frequencies");
    analysis a = {.call = call, .type = call->options->type};
    VRI_TRY(vri_repeated_of(ctx, frame, &a.data));
    VRI_TRY(check_margins(ctx, &a.data));
    const vri_matrix y = a.data.measures;
    const vri_moments all =
        vri_moments_of(ctx, (vri_sample){"", y.values, NULL, y.rows * y.columns});
    if (all.min == all.max)
        return vri_refuse_constant(ctx, a.data.design.variables[0].name);
    call->total = all.n * all.m2;
    a.rounding = DBL_EPSILON * DBL_EPSILON * all.n * (all.m2 + all.mean * all.mean);

    describe_subjects(call->report, frame, &a.data);
    VRI_TRY(for_each_stratum(&a, test_stratum));
    vri_anova_add_total(call, all.n - 1, a.type);
    return for_each_stratum(&a, add_means);
}
