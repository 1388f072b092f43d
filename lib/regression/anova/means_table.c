/* Gives the marginal means of means.c their names and Student's intervals. They are listed with the
 * factors between subjects varying slowest, and then those within. */
#include "regression/anova/means_table.h"

#include "analysis/inference.h"
#include "regression/anova/means.h"
#include "regression/anova/post_hoc.h"

enum { MOST_INTERACTION_MEANS = 1000 };

/* clang-format off */
static const vri_table mean_table = VRI_TABLE(
    "means", "Marginal means",
    VRI_COLUMN(vri_marginal_mean, estimate, "Mean", VRI_REAL),
    VRI_COLUMN(vri_marginal_mean, std_error, "SE", VRI_REAL),
    VRI_COLUMN(vri_marginal_mean, df, "df", VRI_COUNT),
    VRI_COLUMN(vri_marginal_mean, conf_low, "Lower", VRI_REAL),
    VRI_COLUMN(vri_marginal_mean, conf_high, "Upper", VRI_REAL));
/* clang-format on */

bool vri_anova_has_means(const vri_design *design, const vri_term *term)
{
    const double count = vri_count_combinations(design, term);
    const bool has_covariate = count == 0;
    if (has_covariate || term->order > VRI_MOST_MEANS_FACTORS)
        return false;
    return term->order == 1 || count <= MOST_INTERACTION_MEANS;
}

/* The levels of one combination, with commas between. */
static const char *name_combination(vr_report *report, const vri_design *design,
                                    const vri_term *term, size_t combination)
{
    size_t levels[VRI_MAX_ORDER] = {0};
    vri_combination_levels(design, term, combination, levels);

    const char *label = "";
    for (uint32_t k = 0; k < term->order; k++) {
        const char *name = design->variables[term->variables[k]].levels.names[levels[k]];
        label = vri_report_text(report, "%s%s%s", label, k ? ", " : "", name);
    }
    return label;
}

static const char *name_mean(vr_report *report, const vri_margin *margin, const vri_means *means,
                             size_t i)
{
    const char *between =
        name_combination(report, &means->model->design, &margin->between, i / means->responses);
    if (!margin->within.order)
        return between;

    const char *within =
        name_combination(report, margin->long_design, &margin->within, i % means->responses);
    return margin->between.order ? vri_report_text(report, "%s, %s", between, within) : within;
}

/* Copies a factor's levels into the report's pool, and moves *stride on past them. */
static vr_status keep_factor(const vri_anova_call *call, const vri_levels *levels, size_t *stride,
                             vri_means_factor *out)
{
    vri_levels copy;
    VRI_TRY(vri_levels_copy(call->ctx, &call->report->pool, levels, &copy));

    *out = (vri_means_factor){.levels = copy.names, .level_count = copy.count, .stride = *stride};
    *stride *= copy.count;
    return VR_OK;
}

/* Says where each factor's levels are among the means, from the last factor to the first. */
static vr_status keep_factors(const vri_anova_call *call, const vri_margin *margin,
                              const vri_means *means, vri_means_factor *factors)
{
    size_t within_stride = 1;
    size_t between_stride = means->responses;
    uint32_t between_left = margin->between.order;

    for (uint32_t k = margin->term.order; k-- > 0;) {
        const uint32_t v = margin->term.variables[k];

        if (vri_term_has(&margin->within, v)) {
            const vri_coding *coding = &margin->long_design->variables[v];
            VRI_TRY(keep_factor(call, &coding->levels, &within_stride, &factors[k]));
        } else {
            between_left--;
            const uint32_t in_model = margin->between.variables[between_left];
            const vri_coding *coding = &means->model->design.variables[in_model];
            VRI_TRY(keep_factor(call, &coding->levels, &between_stride, &factors[k]));
        }
    }
    return VR_OK;
}

static void find_intervals(const vri_anova_call *call, const vri_means *means,
                           vri_marginal_mean *out)
{
    const double df = means->model->error.df;
    const double t = vri_t_critical(df, call->options->conf_level, VR_TWO_SIDED);

    for (size_t i = 0; i < means->count; i++) {
        const vri_estimate mean = vri_means_estimate(call->ctx, means, i);
        out[i] = (vri_marginal_mean){
            .estimate = mean.value,
            .std_error = mean.std_error,
            .df = isnan(mean.value) ? NAN : df,
            .conf_low = mean.value - t * mean.std_error,
            .conf_high = mean.value + t * mean.std_error,
        };
    }
}

/* Adds the term to the analysis's results. */
static vr_status keep_means(const vri_anova_call *call, const vri_margin *margin,
                            const vri_means *means, const vri_marginal_mean **out)
{
    vri_pool *pool = &call->report->pool;
    vri_term_means kept = {
        .term = margin->term,
        .means = VRI_NEW(call->ctx, pool, vri_marginal_mean, means->count),
    };
    VRI_ALLOCATED(kept.means);

    find_intervals(call, means, kept.means);
    VRI_TRY(keep_factors(call, margin, means, kept.factors));

    vri_anova_results *results = call->results;
    VRI_TRY(VRI_GROW(call->ctx, pool, results->terms, results->term_count + 1));
    results->terms[results->term_count++] = kept;

    *out = kept.means;
    return VR_OK;
}

vr_status vri_anova_add_means(vri_anova_call *call, const vri_sums_of_squares *model,
                              const vri_margin *margin)
{
    vr_context *ctx = call->ctx;
    vr_report *report = call->report;
    const vri_mark mark = vri_scratch_mark(ctx);

    vri_means means;
    const vri_marginal_mean *rows;
    VRI_TRY(vri_means_of(ctx, model, &margin->between, &means));
    VRI_TRY(keep_means(call, margin, &means, &rows));

    const char **labels = VRI_SCRATCH(ctx, const char *, means.count);
    VRI_ALLOCATED(labels);

    for (size_t i = 0; i < means.count; i++) {
        labels[i] = name_mean(report, margin, &means, i);
        const char *label = vri_report_text(report, "%s: %s", margin->name, labels[i]);
        vri_report_add_row(report, &mean_table, label, &rows[i]);

        if (isnan(rows[i].estimate))
            call->has_unknown_means = true;
    }
    vri_report_interval_level(report, "means", call->options->conf_level);

    if (call->options->post_hoc != VR_POST_HOC_NONE && margin->term.order == 1) {
        /* Both fits have one design, so the same functions serve. */
        if (margin->changes)
            means.model = margin->changes;
        VRI_TRY(vri_anova_compare(call, &means, margin->name, labels));
    }

    vri_scratch_release(ctx, mark);
    return VR_OK;
}
