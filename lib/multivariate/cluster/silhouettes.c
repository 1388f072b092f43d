/* How well rows sit in their clusters, and the table of clusters. */
#include <string.h>

#include "multivariate/space.h"

vr_status vri_silhouettes(vr_context *ctx, const vri_space *space, const int32_t *clusters,
                          size_t count, double **widths)
{
    double *sizes = VRI_SCRATCH(ctx, double, count), *sums = VRI_SCRATCH(ctx, double, count);
    *widths = VRI_SCRATCH(ctx, double, space->n);
    VRI_ALLOCATED(sizes && sums && *widths);
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_ruler ruler;
    VRI_TRY(vri_ruler_new(ctx, space, NULL, &ruler));
    for (size_t i = 0; i < space->n; i++)
        sizes[clusters[i]]++;
    for (size_t i = 0; i < space->n; i++) {
        const size_t own = (size_t)clusters[i];
        memset(sums, 0, count * sizeof *sums);
        vri_ruler_measure(&ruler, i, 0, space->n);
        for (size_t other = 0; other < space->n; other++)
            sums[clusters[other]] += ruler.distances[other];
        const double inside = sums[own] / (sizes[own] - 1);
        double outside = NAN;
        for (size_t k = 0; k < count; k++)
            outside = k == own ? outside : fmin(outside, sums[k] / sizes[k]);
        const bool is_neutral = !isnan(outside) && (sizes[own] == 1 || inside == outside);
        (*widths)[i] = is_neutral ? 0 : (outside - inside) / fmax(inside, outside);
        VRI_TRY(vri_progress(ctx, "finding silhouettes", (double)(i + 1) / (double)space->n));
    }
    vri_scratch_release(ctx, mark);

    return VR_OK;
}

vr_status vri_report_clusters(vr_context *ctx, vr_report *report, size_t count, const double *sizes,
                              const double *sums_of_squares, const vri_space *sample,
                              const int32_t *sample_clusters)
{
    typedef struct cluster_row {
        double n, silhouette, sum_sq, sampled;
    } cluster_row;
    vri_table layout =
        VRI_TABLE("clusters", "Clusters", VRI_COLUMN(cluster_row, n, "N", VRI_COUNT),
                  VRI_COLUMN(cluster_row, silhouette, "Mean silhouette", VRI_FRACTION),
                  VRI_COLUMN(cluster_row, sum_sq, "Sum of squares", VRI_REAL));
    layout.column_count -= !sums_of_squares;
    cluster_row *rows = VRI_SCRATCH(ctx, cluster_row, count), all = {0};
    double *widths;
    VRI_ALLOCATED(rows);
    VRI_TRY(vri_silhouettes(ctx, sample, sample_clusters, count, &widths));
    for (size_t i = 0; i < sample->n; i++) {
        rows[sample_clusters[i]].silhouette += widths[i];
        rows[sample_clusters[i]].sampled++;
        all.silhouette += widths[i] / (double)sample->n;
    }
    for (size_t k = 0; k < count; k++) {
        rows[k].silhouette /= rows[k].sampled;
        all.n += rows[k].n = sizes[k];
        all.sum_sq += rows[k].sum_sq = sums_of_squares ? sums_of_squares[k] : 0;
        vri_report_add_row(report, &layout, vri_report_text(report, "%zu", k + 1), &rows[k]);
    }
    vri_report_add_row(report, &layout, "All", &all);
    return VR_OK;
}
