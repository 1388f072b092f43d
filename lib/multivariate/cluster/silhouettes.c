/* Rousseeuw (1987), "Silhouettes: a graphical aid to the interpretation and validation of cluster
 * analysis". An object's width is (b - a) / max(a, b), where a is its mean distance to the rest of
 * its own cluster, and b is its least mean distance to another. */
#include "multivariate/cluster/silhouettes.h"

#include "multivariate/distances.h"

/* `sums` has the object's total distance to each cluster. */
static double width_of(const double *sums, const double *sizes, size_t count, size_t own)
{
    double outside = NAN; /* fmin() passes over this, and over any cluster that a sample lacks */
    for (size_t k = 0; k < count; k++)
        if (k != own)
            outside = fmin(outside, sums[k] / sizes[k]);

    const double inside = sums[own] / (sizes[own] - 1);
    const bool is_neutral = !isnan(outside) && (sizes[own] == 1 || inside == outside);
    return is_neutral ? 0 : (outside - inside) / fmax(inside, outside);
}

vr_status vri_silhouettes(vr_context *ctx, const vri_space *space, const int32_t *clusters,
                          size_t count, double **widths)
{
    *widths = VRI_SCRATCH(ctx, double, space->n);
    VRI_ALLOCATED(*widths);

    const vri_mark mark = vri_scratch_mark(ctx);
    double *sizes = VRI_SCRATCH(ctx, double, count);
    double *sums = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(sizes && sums);
    for (size_t i = 0; i < space->n; i++)
        sizes[clusters[i]]++;

    vri_distance_row row;
    VRI_TRY(vri_distance_row_new(ctx, space, NULL, &row));
    for (size_t i = 0; i < space->n; i++) {
        vri_distance_row_fill(&row, i, 0, space->n);
        memset(sums, 0, count * sizeof *sums);
        for (size_t other = 0; other < space->n; other++)
            sums[clusters[other]] += row.distances[other];

        (*widths)[i] = width_of(sums, sizes, count, (size_t)clusters[i]);
        VRI_TRY(vri_progress(ctx, "finding silhouettes", (double)(i + 1) / (double)space->n));
    }

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

typedef struct cluster_row {
    double n;
    double silhouette;
    double sum_sq;
} cluster_row;

static const vri_table cluster_table =
    VRI_TABLE("clusters", "Clusters", VRI_COLUMN(cluster_row, n, "N", VRI_COUNT),
              VRI_COLUMN(cluster_row, silhouette, "Mean silhouette", VRI_FRACTION),
              VRI_COLUMN(cluster_row, sum_sq, "Sum of squares", VRI_REAL));

vr_status vri_report_clusters(vr_context *ctx, vr_report *report, size_t count, const double *sizes,
                              const double *sums_of_squares, const vri_space *sample,
                              const int32_t *sample_clusters)
{
    double *widths;
    VRI_TRY(vri_silhouettes(ctx, sample, sample_clusters, count, &widths));

    double *width_sums = VRI_SCRATCH(ctx, double, count);
    double *sampled = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(width_sums && sampled);

    cluster_row all = {0};
    for (size_t i = 0; i < sample->n; i++) {
        width_sums[sample_clusters[i]] += widths[i];
        sampled[sample_clusters[i]]++;
        all.silhouette += widths[i] / (double)sample->n;
    }

    vri_table layout = cluster_table;
    if (!sums_of_squares)
        layout.column_count--;

    for (size_t k = 0; k < count; k++) {
        const cluster_row row = {
            .n = sizes[k],
            .silhouette = width_sums[k] / sampled[k],
            .sum_sq = sums_of_squares ? sums_of_squares[k] : 0,
        };
        vri_report_add_row(report, &layout, vri_report_text(report, "%zu", k + 1), &row);
        all.n += row.n;
        all.sum_sq += row.sum_sq;
    }
    vri_report_add_row(report, &layout, "All", &all);
    return VR_OK;
}
