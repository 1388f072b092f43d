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

static vr_status solve(vr_context *ctx, vr_lm *lm, const vri_frame *frame)
{
    vri_regression problem;
    VRI_TRY(vri_design_regression(ctx, &lm->design, frame, &lm->sums, &problem));

    const double n = lm->model.counts.used;
    const vr_status status =
        vri_lm_solve(ctx, &lm->model.pool, &problem, lm->design.names, n, &lm->fit);
    VRI_TRY(vri_explain_unsettled_fit(ctx, frame, &lm->fit, status));

    lm->summary = vri_lm_summarise(&lm->fit, n, vri_frame_sum_log_weights(frame));
    lm->critical_t = vri_t_critical(lm->summary.df_residual, lm->options.conf_level, VR_TWO_SIDED);

    lm->std_errors = VRI_NEW(ctx, &lm->model.pool, double, lm->fit.p);
    VRI_ALLOCATED(lm->std_errors);
    for (size_t j = 0; j < lm->fit.p; j++)
        lm->std_errors[j] = lm->summary.residual_sd * vri_least_squares_unit_error(&lm->fit, j);
    return VR_OK;
}

vr_status vri_lm_fit_sums(vr_context *ctx, vr_lm *lm, const vri_frame *frame)
{
    lm->lacks_means = vri_frame_lacks_means(frame);
    lm->has_weighted_sums = frame->input.sums && frame->input.sums->weighted;
    if (lm->lacks_means && !lm->design.intercept)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "a model with no intercept needs the means, which a matrix does not hold");

    VRI_TRY(solve(ctx, lm, frame));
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
