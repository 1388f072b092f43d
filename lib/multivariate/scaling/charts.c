/* The map of a multidimensional scaling, and Shepard's (1962) diagram. */
#include "multivariate/charts.h"

enum { MOST_LABELLED = 150, GRID = 120, CELLS = GRID * GRID };

static double map_distance(vri_matrix map, size_t a, size_t b)
{
    double sum = 0;
    for (size_t k = 0; k < map.columns; k++) {
        const double gap = VRI_AT(map, a, k) - VRI_AT(map, b, k);
        sum += gap * gap;
    }
    return sqrt(sum);
}

static size_t grid_cell(double value, double most)
{
    return (size_t)fmin(fmax(value / most, 0) * GRID, GRID - 1);
}

/* There may be millions of pairs. Then only one in each cell of a grid is kept, as they come. */
static vr_status draw_shepard(vr_context *ctx, const vri_subject *subject, vr_report *report,
                              vri_matrix map)
{
    const vr_mds_options *opt = subject->options;
    const vri_space_options how = {opt->variable_weights, opt->metric, opt->standardize,
                                   opt->distances};
    const size_t n = map.rows, pairs = n * (n - 1) / 2, room = vri_min_size(pairs, CELLS);
    double *x = VRI_SCRATCH(ctx, double, room), *y = VRI_SCRATCH(ctx, double, room), *given;
    double widest = 0, tallest = 0;
    bool *taken = VRI_SCRATCH(ctx, bool, CELLS);
    size_t count = 0;
    vri_space space;
    VRI_ALLOCATED(x && y && taken);
    VRI_TRY(vri_space_open(ctx, &ctx->scratch, subject->frame, &how, &space));
    VRI_TRY(vri_space_distances(ctx, &space, &given));
    for (size_t b = 1; b < n; b++)
        for (size_t a = 0; a < b; a++) {
            widest = fmax(widest, given[vri_pair(a, b)]);
            tallest = fmax(tallest, map_distance(map, a, b));
        }
    for (size_t b = 1; b < n; b++)
        for (size_t a = 0; a < b; a++) {
            const double d = given[vri_pair(a, b)], mapped = map_distance(map, a, b);
            bool *cell = &taken[grid_cell(d, widest) * GRID + grid_cell(mapped, tallest)];
            if (pairs <= CELLS || !*cell)
                x[count] = d, y[count++] = mapped;
            *cell = true;
        }
    vr_chart *chart =
        vri_draw_scatter(report, "shepard", "Shepard diagram", (vri_axis){"Dissimilarity"},
                         (vri_axis){"Distance on the map"}, x, y, count);
    const double ends[] = {0, widest};
    if (opt->method != VR_MDS_NONMETRIC)
        vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, 2, ends, ends, .tone = VRI_GUIDE});
    return VR_OK;
}

static vr_status paint_mds(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_table *table = vr_report_table(report, "coordinates");
    const size_t n = table->row_count, dimensions = table->column_count;
    vri_matrix map; /* a map of one dimension gets a second, of zeros */
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, n, vri_max_size(dimensions, 2), &map));
    for (size_t k = 0; k < dimensions; k++)
        for (size_t i = 0; i < n; i++)
            VRI_AT(map, i, k) = vr_table_number(table, i, k);
    const double *x = map.values, *y = map.values + n;
    vr_chart *chart = vri_draw_scatter(report, "map", "Map", (vri_axis){"Dimension 1"},
                                       (vri_axis){dimensions > 1 ? "Dimension 2" : ""}, x, y, n);
    if (chart)
        chart->equal_scales = true;
    if (n <= MOST_LABELLED)
        vri_chart_add(report, chart, (vri_layer){VR_MARK_LABELS, n, x, y, .texts = table->labels});
    return draw_shepard(ctx, subject, report, map);
}

const vri_painting vri_mds_charts = {.paint = paint_mds};
