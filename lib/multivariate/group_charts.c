/* Rows in their classes or clusters, with the centre of each. */
#include <string.h>

#include "multivariate/charts.h"
#include "multivariate/discriminant/discriminant.h"

enum { MOST_CENTRES_NAMED = 200 };

typedef struct grouping {
    size_t n, count;
    const int32_t *codes; /* negative for a row in no group */
    const char *const *names;
} grouping;

/* `centres` has a row for each group, and its columns begin with x and y. */
static vr_status add_groups(vr_context *ctx, vr_report *report, vr_chart *chart, grouping g,
                            const double *x, const double *y, vri_matrix centres)
{
    const bool coloured = g.count <= VRI_MOST_COLOURS;
    double *own_x = VRI_SCRATCH(ctx, double, g.n), *own_y = VRI_SCRATCH(ctx, double, g.n);
    VRI_ALLOCATED(own_x && own_y);
    for (size_t k = 0; k < (coloured ? g.count : 1); k++) {
        size_t size = 0;
        for (size_t i = 0; i < g.n; i++)
            if (coloured ? g.codes[i] == (int32_t)k : g.codes[i] >= 0)
                own_x[size] = x[i], own_y[size++] = y[i];
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_POINTS, size, own_x, own_y,
                                  .series = coloured ? g.names[k] : NULL});
    }
    const double *centre_x = centres.values, *centre_y = centres.values + g.count;
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_POINTS, g.count, centre_x, centre_y,
                              .series = coloured ? "Centres" : NULL, .tone = VRI_ACCENT});
    if (!coloured && g.count <= MOST_CENTRES_NAMED)
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_LABELS, g.count, centre_x, centre_y, .texts = g.names});
    return VR_OK;
}

/* The rows that have a class and a score. Classes are matched by name, since the model has only
 * those with a complete row. */
static vr_status find_classes(vr_context *ctx, const vri_frame *frame, const vri_levels *classes,
                              const double *scores, vri_factor *out)
{
    VRI_TRY(vri_frame_factor(ctx, frame, frame->formula.variables, out));
    int32_t *places = VRI_SCRATCH(ctx, int32_t, out->levels.count);
    VRI_ALLOCATED(places);
    for (size_t level = 0; level < out->levels.count; level++) {
        places[level] = -1;
        for (size_t k = 0; k < classes->count; k++)
            if (!strcmp(classes->names[k], out->levels.names[level]))
                places[level] = (int32_t)k;
    }
    for (size_t i = 0; i < frame->n; i++)
        out->codes[i] = out->codes[i] < 0 || isnan(scores[i]) ? -1 : places[out->codes[i]];
    out->levels = *classes;
    return VR_OK;
}

static vr_status paint_discriminant(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_discriminant *d = (const vr_discriminant *)subject->model;
    const vri_frame *frame = subject->frame;
    if (!d->raw.columns)
        return VR_OK;
    vr_dataset *cases;
    vri_factor classes;
    vri_sample *samples;
    VRI_TRY(vri_list_cases(ctx, subject->model, frame, &cases));
    const double *first = vri_case_numbers(cases, d->function_names[0]);
    const vri_axis axis = {"Canonical function 1"};
    VRI_TRY(find_classes(ctx, frame, &d->classes, first, &classes));
    if (d->raw.columns > 1) {
        vr_chart *chart = vri_report_add_chart(report, "scores", "Scores by class, with centroids",
                                               axis, (vri_axis){"Canonical function 2"});
        VRI_TRY(add_groups(ctx, report, chart,
                           (grouping){frame->n, d->classes.count, classes.codes, d->classes.names},
                           first, vri_case_numbers(cases, d->function_names[1]), d->centroids));
    }
    VRI_TRY(vri_sample_split(ctx, (vri_sample){axis.title, first, frame->frequencies, frame->n},
                             &classes, &samples));
    const size_t charts = report->chart_count;
    VRI_TRY(vri_chart_is_optional(vri_draw_boxes(ctx, report,
                                                 vri_variable_axis(frame->formula.variables), axis,
                                                 samples, d->classes.count, 7)));
    if (report->chart_count == charts)
        return VR_OK;
    double *places = VRI_SCRATCH(ctx, double, d->classes.count);
    VRI_ALLOCATED(places);
    for (size_t k = 0; k < d->classes.count; k++)
        places[k] = (double)k;
    report->charts[charts]->title = "Scores by class, with their means";
    vri_chart_add(report, report->charts[charts],
                  (vri_layer){VR_MARK_POINTS, d->classes.count, places, d->centroids.values,
                              .tone = VRI_ACCENT});
    return VR_OK;
}

/* The first two principal components of the points, which are centred in place. */
static vr_status project(vr_context *ctx, vr_report *report, vri_matrix points, vri_matrix plane,
                         vri_axis axes[2])
{
    for (size_t j = 0; j < points.rows; j++) {
        double mean = 0;
        for (size_t i = 0; i < points.columns; i++)
            mean += VRI_AT(points, j, i) / (double)points.columns;
        for (size_t i = 0; i < points.columns; i++)
            VRI_AT(points, j, i) -= mean;
    }
    vri_matrix copy, vectors;
    double *roots, norm = 0;
    VRI_TRY(vri_matrix_copy(ctx, points, &copy));
    VRI_TRY(vri_svd(ctx, copy, &roots, &vectors, NULL));
    for (size_t k = 0; k < vectors.columns; k++)
        norm = hypot(norm, roots[k]);
    if (vectors.columns < 2 || !(norm > 0))
        return VR_ERROR_DATA;
    for (size_t k = 0; k < 2; k++) {
        const double sign = vri_column_sign(vectors, k);
        for (size_t i = 0; i < points.columns; i++)
            for (size_t j = 0; j < points.rows; j++)
                VRI_AT(plane, i, k) += sign * VRI_AT(vectors, j, k) * VRI_AT(points, j, i);
        axes[k] = (vri_axis){vri_report_text(report, "PC%zu (%.1f%% of variance)", k + 1,
                                             100 * pow(roots[k] / norm, 2))};
    }
    return VR_OK;
}

/* One or two variables are shown as they are; one, against the cluster. */
static vr_status find_plane(vr_context *ctx, vr_report *report, const vri_frame *frame,
                            const vri_space_options *how, const int32_t *clusters, vri_matrix plane,
                            vri_axis axes[2])
{
    vri_space space;
    vri_matrix rows;
    VRI_TRY(vri_space_open(ctx, &ctx->scratch, frame, how, &space));
    const size_t p = space.points.rows;
    if (p > 2)
        return project(ctx, report, space.points, plane, axes);
    VRI_TRY(vri_read_rows(ctx, &space.design, frame, NULL, &rows));
    for (size_t k = 0; k < 2; k++) {
        axes[k] = k >= p ? (vri_axis){"Cluster", .whole = true}
                  : frame->formula.variable_count == p && !frame->formula.variables[k].is_factor
                      ? vri_variable_axis(&frame->formula.variables[k])
                      : (vri_axis){space.design.names[k + 1]};
        for (size_t i = 0; i < frame->n; i++)
            VRI_AT(plane, i, k) = k < p ? VRI_AT(rows, k, i) : clusters[i] + 1;
    }
    return VR_OK;
}

vr_status vri_draw_clusters(vr_context *ctx, vr_report *report, const vri_frame *frame,
                            const vri_space_options *how, const int32_t *clusters, size_t count)
{
    const char **names = vri_numbered_names(ctx, &ctx->scratch, "Cluster ", count);
    double *sizes = VRI_SCRATCH(ctx, double, count);
    vri_matrix plane, centres;
    vri_axis axes[2];
    VRI_ALLOCATED(names && sizes);
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, frame->n, 2, &plane));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, count, 2, &centres));
    const vr_status found = find_plane(ctx, report, frame, how, clusters, plane, axes);
    if (found != VR_OK)
        return vri_chart_is_optional(found);
    for (size_t i = 0; i < frame->n; i++) {
        const size_t own = (size_t)clusters[i];
        sizes[own]++;
        for (size_t k = 0; k < 2; k++)
            VRI_AT(centres, own, k) += (VRI_AT(plane, i, k) - VRI_AT(centres, own, k)) / sizes[own];
    }
    vr_chart *chart = vri_report_add_chart(report, "clusters", "Clusters", axes[0], axes[1]);
    return add_groups(ctx, report, chart, (grouping){frame->n, count, clusters, names},
                      plane.values, plane.values + frame->n, centres);
}

static vr_status paint_kmeans(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_kmeans_options *opt = subject->options;
    const vri_space_options how = {opt->variable_weights, .standardize = opt->standardize};
    int32_t *clusters = VRI_SCRATCH(ctx, int32_t, subject->frame->n);
    vr_dataset *cases;
    VRI_ALLOCATED(clusters);
    VRI_TRY(vri_list_cases(ctx, subject->model, subject->frame, &cases));
    const double *numbers = vri_case_numbers(cases, "cluster");
    for (size_t i = 0; i < cases->rows; i++)
        clusters[i] = (int32_t)numbers[i] - 1;
    return vri_draw_clusters(ctx, report, subject->frame, &how, clusters, (size_t)opt->clusters);
}

const vri_painting vri_discriminant_charts = {.paint = paint_discriminant};

const vri_painting vri_kmeans_charts = {.paint = paint_kmeans};
