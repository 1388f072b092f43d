/* The map of a multidimensional scaling, and Shepard's (1962) diagram. */
#include "analysis/charts.h"
#include "multivariate/scaling/mds.h"

enum { MOST_LABELLED = 150, GRID = 120, CELLS = GRID * GRID };

typedef struct shepard_points {
    size_t count;
    double *dissimilarities;
    double *distances;
    double largest_dissimilarity;
    double largest_distance;
} shepard_points;

static size_t grid_place(double value, double largest)
{
    return (size_t)fmin(fmax(value / largest, 0) * GRID, GRID - 1);
}

static void find_largest(const double *given, vri_matrix map, shepard_points *points)
{
    for (size_t b = 1; b < map.rows; b++) {
        for (size_t a = 0; a < b; a++) {
            points->largest_dissimilarity =
                fmax(points->largest_dissimilarity, given[vri_pair(a, b)]);
            points->largest_distance = fmax(points->largest_distance, vri_map_distance(map, a, b));
        }
    }
}

/* There may be millions of pairs. Then only the first in each cell of a grid is kept. */
static vr_status choose_pairs(vr_context *ctx, const double *given, vri_matrix map,
                              shepard_points *points)
{
    const size_t pairs = vri_pair_count(map.rows);
    const size_t room = vri_min_size(pairs, CELLS);
    *points = (shepard_points){
        .dissimilarities = VRI_SCRATCH(ctx, double, room),
        .distances = VRI_SCRATCH(ctx, double, room),
    };
    bool *is_taken = VRI_SCRATCH(ctx, bool, CELLS);
    VRI_ALLOCATED(points->dissimilarities && points->distances && is_taken);
    find_largest(given, map, points);

    for (size_t b = 1; b < map.rows; b++) {
        for (size_t a = 0; a < b; a++) {
            const double dissimilarity = given[vri_pair(a, b)];
            const double distance = vri_map_distance(map, a, b);
            const size_t cell = grid_place(dissimilarity, points->largest_dissimilarity) * GRID +
                                grid_place(distance, points->largest_distance);
            if (pairs > CELLS && is_taken[cell])
                continue;

            is_taken[cell] = true;
            points->dissimilarities[points->count] = dissimilarity;
            points->distances[points->count] = distance;
            points->count++;
        }
    }
    return VR_OK;
}

static vr_status draw_shepard(vr_context *ctx, const vri_subject *subject, vr_report *report,
                              vri_matrix map)
{
    const vr_mds_options *options = subject->options;
    const vri_space_options space_options = vri_mds_space_options(options);

    vri_space space;
    double *given;
    shepard_points points;
    VRI_TRY(vri_space_open(ctx, &ctx->scratch, subject->frame, &space_options, &space));
    VRI_TRY(vri_space_distances(ctx, &space, &given));
    VRI_TRY(choose_pairs(ctx, given, map, &points));

    const vri_axis x_axis = {.title = "Dissimilarity"};
    const vri_axis y_axis = {.title = "Distance on the map"};
    vr_chart *chart = vri_draw_scatter(report, "shepard", "Shepard diagram", x_axis, y_axis,
                                       points.dissimilarities, points.distances, points.count);

    const double ends[] = {0, points.largest_dissimilarity};
    const vri_layer equality = {
        .mark = VR_MARK_LINE,
        .count = 2,
        .x = ends,
        .y = ends,
        .tone = VRI_GUIDE,
    };
    if (options->method != VR_MDS_NONMETRIC)
        vri_chart_add(report, chart, equality);
    return VR_OK;
}

static vr_status draw_map(vr_context *ctx, const vr_mds *mds, vr_report *report)
{
    const size_t n = mds->map.rows;
    const bool is_line = mds->map.columns == 1;
    const double *x = vri_matrix_column(mds->map, 0);
    const double *y = is_line ? VRI_SCRATCH(ctx, double, n) : vri_matrix_column(mds->map, 1);
    VRI_ALLOCATED(y);

    const vri_axis x_axis = {.title = "Dimension 1"};
    const vri_axis y_axis = {.title = is_line ? "" : "Dimension 2"};
    vr_chart *chart = vri_draw_scatter(report, "map", "Map", x_axis, y_axis, x, y, n);
    if (chart)
        chart->equal_scales = true;

    const vri_layer labels = {
        .mark = VR_MARK_LABELS,
        .count = n,
        .x = x,
        .y = y,
        .texts = mds->labels,
    };
    if (n <= MOST_LABELLED)
        vri_chart_add(report, chart, labels);
    return VR_OK;
}

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_mds *mds = (const vr_mds *)subject->model;
    VRI_TRY(draw_map(ctx, mds, report));
    return draw_shepard(ctx, subject, report, mds->map);
}

const vri_painting vri_mds_charts = {.paint = paint};
