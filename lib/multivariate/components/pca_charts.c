/* The scree plot, loadings and biplot of principal components. */
#include "multivariate/components/loading_charts.h"
#include "multivariate/components/pca.h"

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_pca *pca = (const vr_pca *)subject->model;

    const double *no_parallel_analysis = NULL;
    vri_draw_scree(report, pca->eigenvalues, no_parallel_analysis, pca->count);

    vri_loadings loadings = {
        .variables = pca->scoring.design.names + 1, /* column 0 is the constant */
        .components = pca->scoring.score_names,
        .are_standardised = vri_pca_is_standardised(pca),
    };
    VRI_TRY(vri_pca_loadings(ctx, pca, &loadings.matrix));
    VRI_TRY(vri_draw_loadings(ctx, report, "loadings", "Loadings", &loadings));

    /* A biplot shows the first two components. */
    const size_t components_kept = loadings.matrix.columns;
    if (components_kept < 2)
        return VR_OK;

    const double variance_shares[] = {
        pca->eigenvalues[0] / pca->total_variance,
        pca->eigenvalues[1] / pca->total_variance,
    };
    return vri_draw_biplot(ctx, subject, report, &loadings, variance_shares);
}

const vri_painting vri_pca_charts = {.paint = paint, .takes_matrix = true};
