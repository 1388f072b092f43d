/* The scree plot, loadings and biplot of a factor analysis. */
#include "multivariate/components/factor.h"
#include "multivariate/components/loading_charts.h"
#include "multivariate/scatter.h"

/* Only parallel analysis needs the eigenvalues of the correlations, so without it they are found
 * here. */
static vr_status draw_scree(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_factor_analysis *fit = (const vr_factor_analysis *)subject->model;
    const size_t p = fit->loadings.rows;
    if (fit->parallel.observed) {
        vri_draw_scree(report, fit->parallel.observed, fit->parallel.random_95, p);
        return VR_OK;
    }

    const vri_design *design = &fit->scoring.design;
    vri_scatter scatter;
    VRI_TRY(vri_scatter_of(ctx, &ctx->scratch, design, subject->frame, VRI_PLAIN, &scatter));

    vri_matrix correlations;
    vri_matrix vectors;
    double *eigenvalues;
    VRI_TRY(vri_scatter_matrix(ctx, &scatter, vri_scatter_correlation, &correlations));
    VRI_TRY(vri_eigen(ctx, correlations, &eigenvalues, &vectors));

    vri_draw_scree(report, eigenvalues, NULL, p);
    return VR_OK;
}

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_factor_analysis *fit = (const vr_factor_analysis *)subject->model;
    VRI_TRY(vri_chart_is_optional(draw_scree(ctx, subject, report)));

    const vri_loadings loadings = {
        .matrix = fit->loadings,
        .variables = fit->scoring.design.names + 1,
        .components = fit->scoring.score_names,
        .are_standardised = true,
    };
    VRI_TRY(vri_draw_loadings(ctx, report, "loadings", vri_factor_loadings_title(fit), &loadings));
    if (fit->loadings.columns < 2)
        return VR_OK;

    const double p = (double)fit->loadings.rows;
    const double shares[] = {vri_factor_variance(fit, 0) / p, vri_factor_variance(fit, 1) / p};
    return vri_draw_biplot(ctx, subject, report, &loadings, shares);
}

const vri_painting vri_factor_charts = {.paint = paint, .takes_matrix = true};
