/* From a design and its sums of products to a fitted linear model: the solution and its standard
 * errors, and then whatever the options ask of the rows. */
#include "formula/terms.h"
#include "regression/linear/checks.h"
#include "regression/linear/lm.h"
#include "regression/linear/sandwich.h"

const char *vri_lm_needs_rows(const vr_lm_options *options)
{
    if (options->diagnostics)
        return "diagnostics";
    if (options->covariance != VR_COVARIANCE_CLASSICAL)
        return "covariance";
    return NULL;
}

double vri_sum_log_weights(const vri_frame *frame)
{
    double sum = frame->data->sums ? frame->data->sums->sum_log_weights : 0;

    for (size_t i = 0; frame->weights && i < frame->n; i++) {
        const double frequency = frame->frequencies ? frame->frequencies[i] : 1;
        sum += log(frame->weights[i]) * frequency;
    }
    return sum;
}

vr_status vri_lm_finish(vr_context *ctx, vr_lm *lm, const vri_regression *problem,
                        double sum_log_weights)
{
    const double n = lm->model.counts.used;
    VRI_TRY(vri_lm_solve(ctx, &lm->model.pool, problem, lm->design.names, n, &lm->fit));

    lm->summary = vri_lm_summarise(&lm->fit, n, sum_log_weights);
    lm->critical_t = vri_t_critical(lm->summary.df_residual, lm->options.conf_level, VR_TWO_SIDED);

    lm->std_errors = VRI_NEW(ctx, &lm->model.pool, double, lm->fit.p);
    VRI_ALLOCATED(lm->std_errors);
    for (size_t j = 0; j < lm->fit.p; j++)
        lm->std_errors[j] = lm->summary.residual_sd * vri_least_squares_unit_error(&lm->fit, j);
    return VR_OK;
}

vr_status vri_lm_fit_sums(vr_context *ctx, vr_lm *lm, const vri_design_rows *rows)
{
    const vri_frame *frame = rows->frame;
    const vri_sums *given = frame->data->sums;

    lm->lacks_means = given && given->lacks_means;
    lm->has_weighted_sums = given && given->weighted;
    if (lm->lacks_means && !lm->design.intercept)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "a model with no intercept needs the means, which a matrix does not hold");

    const vri_regression problem = {
        .sums = &lm->sums,
        .source = given ? NULL : &rows->source,
        .intercept = lm->design.intercept,
        .families = lm->design.families,
        .has_rounded_sums = lm->lacks_means,
    };
    VRI_TRY(vri_lm_finish(ctx, lm, &problem, vri_sum_log_weights(frame)));
    if (lm->lacks_means)
        lm->std_errors[0] = NAN;

    const bool is_robust = lm->options.covariance != VR_COVARIANCE_CLASSICAL;
    if (is_robust && lm->fit.rss > 0)
        VRI_TRY(vri_lm_make_robust(ctx, lm, frame));

    if (lm->options.diagnostics)
        VRI_TRY(vri_lm_run_checks(ctx, lm, frame));
    return VR_OK;
}

vr_status vri_lm_narrow_frame(vr_context *ctx, const vr_lm *lm, vri_frame *frame)
{
    const vri_formula *formula = &frame->formula;
    if (!lm->has_term)
        return VR_OK;
    if (formula->term_count != lm->formula_term_count)
        return vri_refuse_other_data(ctx);

    vri_term *terms = VRI_SCRATCH(ctx, vri_term, formula->term_count);
    VRI_ALLOCATED(terms);

    size_t count = 0;
    for (size_t t = 0; t < formula->term_count; t++)
        if (lm->has_term[t])
            terms[count++] = formula->terms[t];

    return vri_formula_with_terms(ctx, formula, terms, count, &frame->formula);
}

vr_status vri_lm_require_means(vr_context *ctx, const vr_lm *lm)
{
    if (lm->lacks_means)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a model fitted to a matrix has no means and no intercept, so it cannot "
                        "predict or be saved");
    return VR_OK;
}
