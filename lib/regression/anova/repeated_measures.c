/* Repeated measures, by way of orthonormal contrasts among each subject's measures: O'Brien and
 * Kaiser (1985), "MANOVA method for analyzing repeated measures designs".
 *
 * Each stratum's contrasts are fitted on its terms between subjects. The test that their grand mean
 * is 0 is that of the stratum's own factors, and the test of a term is that of its interaction with
 * them. A univariate sum of squares is the trace of the sums of products. */
#include "regression/anova/repeated_measures.h"

#include <float.h>

#include "analysis/analysis.h"
#include "formula/terms.h"
#include "regression/anova/effects.h"
#include "regression/anova/means_table.h"
#include "regression/anova/sphericity.h"
#include "regression/anova/strata.h"

typedef struct analysis {
    vri_anova_call *call;
    vri_repeated data;
    int32_t type;    /* of sums of squares; if the options have none, the first stratum chooses */
    double rounding; /* the sum of squares that the rounding of the measures could make */
} analysis;

static bool is_within_subjects(const vri_stratum *stratum)
{
    return stratum->within.order > 0;
}

/* Tests */

static vri_variation pooled_over_contrasts(const char *name, const vri_hypothesis *hypothesis)
{
    const size_t contrasts = hypothesis->sums.rows;

    double trace = 0;
    for (size_t j = 0; j < contrasts; j++)
        trace += VRI_AT(hypothesis->sums, j, j);

    return (vri_variation){.name = name, .sum_sq = trace, .df = hypothesis->df * (double)contrasts};
}

/* What a stratum's effects are tested against. */
typedef struct error_term {
    vri_variation variation;
    bool has_sphericity; /* one contrast is always spherical */
    vri_sphericity sphericity;
} error_term;

static vr_status find_error_term(const analysis *a, const vri_stratum *stratum,
                                 const vri_sums_of_squares *model, error_term *out)
{
    const char *name = vri_report_text(a->call->report, "Residual (%s)", stratum->name);
    vri_variation error = pooled_over_contrasts(name, &model->error);
    if (!(error.sum_sq > a->rounding))
        error.sum_sq = 0;

    *out = (error_term){
        .variation = error,
        .has_sphericity = model->error.sums.rows > 1 && error.sum_sq > 0,
    };
    if (!out->has_sphericity)
        return VR_OK;
    return vri_test_sphericity(a->call->ctx, &model->error, error.sum_sq, &out->sphericity);
}

static void add_effect(const analysis *a, const char *name, const vri_hypothesis *hypothesis,
                       const error_term *error)
{
    /* Against an error of 0, mere rounding would look infinitely significant. */
    vri_variation effect = pooled_over_contrasts(name, hypothesis);
    if (error->variation.sum_sq == 0 && effect.sum_sq <= a->rounding)
        effect.sum_sq = 0;

    const vri_test f = vri_anova_add_effect(a->call, effect, error->variation);
    if (error->has_sphericity)
        vri_report_corrected_test(a->call->report, name, f, &error->sphericity);
}

static void add_own_effect(const analysis *a, const vri_stratum *stratum,
                           const vri_sums_of_squares *model, const error_term *error)
{
    add_effect(a, stratum->name, &model->constant, error);

    if (model->constant.df == 0)
        vri_report_note(a->call->report, "aliased",
                        "%s cannot be tested with type 3 sums of squares, because terms between "
                        "subjects determine one another; leave one out, or use type 2.",
                        stratum->name);
}

static vr_status test_stratum(analysis *a, const vri_stratum *stratum)
{
    vr_context *ctx = a->call->ctx;
    vr_report *report = a->call->report;

    vri_matrix contrasts;
    vri_sums_of_squares model;
    VRI_TRY(vri_stratum_contrasts(ctx, &a->data, stratum, &contrasts));
    VRI_TRY(vri_sums_of_squares_for(ctx, &stratum->frame, contrasts, a->type, &model));
    a->type = model.type;

    error_term error;
    VRI_TRY(find_error_term(a, stratum, &model, &error));
    if (error.has_sphericity)
        vri_report_sphericity(report, stratum->name, &error.sphericity);

    /* The stratum between subjects has every term that the others have, so its notes serve all. */
    if (is_within_subjects(stratum))
        add_own_effect(a, stratum, &model, &error);
    else
        vri_report_sums_of_squares_notes(report, &model);

    for (size_t t = 0; t < model.design.term_count; t++)
        add_effect(a, stratum->terms[t]->name, &model.terms[t], &error);
    vri_anova_add_error(a->call, error.variation);
    return VR_OK;
}

/* Marginal means */

/* Each subject's averages at a stratum's levels, fitted on all the terms between subjects, even
 * those that the formula does not cross with it. Otherwise a level's mean would weight the groups
 * by their sizes. */
typedef struct level_fit {
    vri_stratum between;
    vri_matrix averages;
    vri_sums_of_squares model;
} level_fit;

static vr_status fit_levels(const analysis *a, const vri_stratum *stratum, level_fit *out)
{
    vr_context *ctx = a->call->ctx;
    const vri_term no_factors = {0};

    VRI_TRY(vri_stratum_open(ctx, &a->data, NULL, no_factors, &out->between));
    VRI_TRY(vri_stratum_averages(ctx, &a->data, stratum, &out->averages));
    return vri_sums_of_squares_for(ctx, &out->between.frame, out->averages, a->type, &out->model);
}

/* The same for each subject's changes from its first level. Their errors give those of differences
 * without cancellation, however much the subjects differ. */
static vr_status fit_changes(const analysis *a, const level_fit *fit, vri_sums_of_squares *out)
{
    vr_context *ctx = a->call->ctx;
    vri_matrix changes;
    VRI_TRY(vri_matrix_copy(ctx, fit->averages, &changes));

    for (size_t c = 0; c < changes.columns; c++)
        for (size_t i = 0; i < changes.rows; i++)
            VRI_AT(changes, i, c) -= VRI_AT(fit->averages, i, 0);

    return vri_sums_of_squares_for(ctx, &fit->between.frame, changes, a->type, out);
}

static vr_status add_own_means(const analysis *a, const vri_stratum *stratum, const level_fit *fit)
{
    vri_sums_of_squares changes;
    VRI_TRY(fit_changes(a, fit, &changes));

    const vri_margin margin = {
        .name = stratum->name,
        .term = stratum->within,
        .within = stratum->within,
        .long_design = &a->data.design,
        .changes = &changes,
    };
    return vri_anova_add_means(a->call, &fit->model, &margin);
}

/* The stratum's term that crosses its factors with this between-subject term, or NULL. */
static const vri_term *find_crossing(const vri_stratum *stratum, const vri_term *between)
{
    const uint32_t order = between->order + stratum->within.order;

    for (size_t t = 0; t < stratum->frame.formula.term_count; t++) {
        const vri_term *whole = &stratum->terms[t]->term;
        if (whole->order == order && vri_term_contains(whole, between))
            return whole;
    }
    return NULL;
}

/* The means of the t-th term between subjects, at each of the stratum's levels. */
static vr_status add_crossed_means(const analysis *a, const vri_stratum *stratum,
                                   const level_fit *fit, size_t t)
{
    const vri_term *whole = find_crossing(stratum, &fit->between.terms[t]->term);
    if (!whole || !vri_anova_has_means(&a->data.design, whole))
        return VR_OK;

    const vri_design_term *between = &fit->model.design.terms[t];
    const char *name = between->name;
    if (is_within_subjects(stratum))
        name = vri_report_text(a->call->report, "%s:%s", between->name, stratum->name);

    const vri_margin margin = {
        .name = name,
        .term = *whole,
        .between = between->term,
        .within = stratum->within,
        .long_design = &a->data.design,
    };
    return vri_anova_add_means(a->call, &fit->model, &margin);
}

static vr_status add_means_of_stratum(analysis *a, const vri_stratum *stratum)
{
    if (is_within_subjects(stratum) && !vri_anova_has_means(&a->data.design, &stratum->within))
        return VR_OK;

    level_fit fit;
    VRI_TRY(fit_levels(a, stratum, &fit));

    if (is_within_subjects(stratum))
        VRI_TRY(add_own_means(a, stratum, &fit));
    for (size_t t = 0; t < fit.model.design.term_count; t++)
        VRI_TRY(add_crossed_means(a, stratum, &fit, t));
    return VR_OK;
}

/* The whole analysis */

typedef vr_status (*stratum_step)(analysis *a, const vri_stratum *stratum);

static vr_status visit_stratum(analysis *a, const char *name, vri_term within, stratum_step step)
{
    vr_context *ctx = a->call->ctx;
    const vri_mark mark = vri_scratch_mark(ctx);

    vri_stratum stratum;
    VRI_TRY(vri_stratum_open(ctx, &a->data, name, within, &stratum));
    VRI_TRY(step(a, &stratum));

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

/* The stratum between subjects, and then one for each term that has only repeated factors. */
static vr_status for_each_stratum(analysis *a, stratum_step step)
{
    const vri_term no_factors = {0};
    VRI_TRY(visit_stratum(a, "between subjects", no_factors, step));

    const vri_design *design = &a->data.design;
    for (size_t t = 0; t < design->term_count; t++) {
        const vri_design_term *term = &design->terms[t];
        if (vri_term_contains(&a->data.within, &term->term))
            VRI_TRY(visit_stratum(a, term->name, term->term, step));
    }
    return VR_OK;
}

/* Without its margins, an interaction would belong to more than one stratum. */
static vr_status check_margins(vr_context *ctx, const vri_repeated *data)
{
    const vri_design *design = &data->design;
    for (size_t t = 0; t < design->term_count; t++) {
        const vri_term *term = &design->terms[t].term;

        for (uint32_t k = 0; k < term->order; k++)
            if (!vri_formula_has_margin(&data->frame.formula, term, term->variables[k]))
                return vri_fail(ctx, VR_ERROR_FORMULA,
                                "with subject, the interaction '%.120s' needs the terms that it "
                                "contains; write it with '*'",
                                design->terms[t].name);
    }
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

    const vri_matrix measures = a.data.measures;
    const vri_sample every_measure = {
        .name = a.data.design.variables[0].name,
        .values = measures.values,
        .n = measures.rows * measures.columns,
    };
    const vri_moments y = vri_moments_of(ctx, every_measure);
    if (y.min == y.max)
        return vri_refuse_constant(ctx, every_measure.name);

    call->total_sum_sq = y.n * y.m2;
    a.rounding = DBL_EPSILON * DBL_EPSILON * y.n * (y.m2 + y.mean * y.mean);

    describe_subjects(call->report, frame, &a.data);
    VRI_TRY(for_each_stratum(&a, test_stratum));
    vri_anova_add_total(call, y.n - 1, a.type);
    return for_each_stratum(&a, add_means_of_stratum);
}
