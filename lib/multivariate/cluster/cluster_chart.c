/* Rows in their clusters, on their own variables or their first two principal components. */
#include "multivariate/cluster/cluster_chart.h"

typedef struct plane {
    vri_matrix points; /* a row each, with x and y */
    vri_axis axes[2];
} plane;

/* `points` has a column each. */
static void centre_points(vri_matrix points)
{
    for (size_t j = 0; j < points.rows; j++) {
        double mean = 0;
        for (size_t i = 0; i < points.columns; i++)
            mean += VRI_AT(points, j, i) / (double)points.columns;

        for (size_t i = 0; i < points.columns; i++)
            VRI_AT(points, j, i) -= mean;
    }
}

/* Centres the points in place. VR_ERROR_DATA if they have no two components. */
static vr_status project_on_components(vr_context *ctx, vr_report *report, vri_matrix points,
                                       plane *out)
{
    vri_matrix vectors;
    double *singular_values;
    centre_points(points);
    VRI_TRY(vri_svd(ctx, points, &singular_values, &vectors, NULL));

    double norm = 0;
    for (size_t k = 0; k < vectors.columns; k++)
        norm = hypot(norm, singular_values[k]);
    if (vectors.columns < 2 || !(norm > 0))
        return VR_ERROR_DATA;

    for (size_t k = 0; k < 2; k++) {
        vri_scale_column(vectors, k, vri_column_sign(vectors, k));
        for (size_t i = 0; i < points.columns; i++)
            for (size_t j = 0; j < points.rows; j++)
                VRI_AT(out->points, i, k) += VRI_AT(vectors, j, k) * VRI_AT(points, j, i);

        const double percent = 100 * pow(singular_values[k] / norm, 2);
        out->axes[k] = (vri_axis){
            .title = vri_report_text(report, "PC%zu (%.1f%% of variance)", k + 1, percent),
        };
    }
    return VR_OK;
}

static vri_axis column_axis(const vri_frame *frame, const vri_design *design, size_t j)
{
    const vri_formula *formula = &frame->formula;
    const bool is_variable =
        formula->variable_count == design->p - 1 && !formula->variables[j].is_factor;
    if (is_variable)
        return vri_variable_axis(&formula->variables[j]);
    return (vri_axis){.title = design->names[j + 1]};
}

/* One or two variables are shown as they are; one, against the cluster. */
static vr_status find_plane(vr_context *ctx, vr_report *report, const vri_frame *frame,
                            const vri_space_options *scaling, const int32_t *clusters, plane *out)
{
    vri_space space;
    VRI_TRY(vri_space_open(ctx, &ctx->scratch, frame, scaling, &space));
    const size_t p = space.points.rows;
    if (p > 2)
        return project_on_components(ctx, report, space.points, out);

    vri_matrix rows;
    VRI_TRY(vri_read_rows(ctx, &space.design, frame, NULL, &rows));
    for (size_t i = 0; i < frame->n; i++) {
        VRI_AT(out->points, i, 0) = VRI_AT(rows, 0, i);
        VRI_AT(out->points, i, 1) = p == 2 ? VRI_AT(rows, 1, i) : clusters[i] + 1;
    }

    const vri_axis cluster_axis = {.title = "Cluster", .whole = true};
    out->axes[0] = column_axis(frame, &space.design, 0);
    out->axes[1] = p == 2 ? column_axis(frame, &space.design, 1) : cluster_axis;
    return VR_OK;
}

/* The running mean of each cluster, a row each. */
static vr_status find_centres(vr_context *ctx, vri_matrix points, const int32_t *clusters,
                              size_t count, vri_matrix *centres)
{
    double *sizes = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(sizes);
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, count, points.columns, centres));

    for (size_t i = 0; i < points.rows; i++) {
        const size_t own = (size_t)clusters[i];
        sizes[own]++;
        for (size_t k = 0; k < points.columns; k++) {
            double *mean = &VRI_AT(*centres, own, k);
            *mean += (VRI_AT(points, i, k) - *mean) / sizes[own];
        }
    }
    return VR_OK;
}

vr_status vri_draw_clusters(vr_context *ctx, vr_report *report, const vri_frame *frame,
                            const vri_space_options *scaling, const int32_t *clusters, size_t count)
{
    plane view;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, frame->n, 2, &view.points));
    const vr_status found = find_plane(ctx, report, frame, scaling, clusters, &view);
    if (found != VR_OK)
        return vri_chart_is_optional(found);

    vri_grouped_points points = {
        .n = frame->n,
        .x = vri_matrix_column(view.points, 0),
        .y = vri_matrix_column(view.points, 1),
        .codes = clusters,
        .names = vri_numbered_names(ctx, &ctx->scratch, "Cluster ", count),
    };
    VRI_ALLOCATED(points.names);
    VRI_TRY(find_centres(ctx, view.points, clusters, count, &points.centres));

    vr_chart *chart =
        vri_report_add_chart(report, "clusters", "Clusters", view.axes[0], view.axes[1]);
    return vri_chart_add_groups(ctx, report, chart, &points);
}
