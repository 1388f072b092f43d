/* The charts of correlate: a heat map of the correlations, and scatter plots of the variables. Both
 * are grids, whose cell (i, j) is centred on x = j and y = i. */
#include "analysis/charts.h"
#include "descriptives/correlation.h"
#include "kernel/moments.h"

/* The most variables in the scatter plots, in a heat map, and in one that shows its numbers. */
enum { MOST_PANELS = 6, MOST_CELLS = 50, MOST_LABELLED = 12 };

/* Of a cell, whose width is 1. */
static const double panel_half_width = 0.48;
static const double points_width = 0.8;

typedef struct cell {
    size_t row;
    size_t column;
    double half_width;
    double shade;
    const char *text; /* optional */
} cell;

static void add_cell(vr_report *report, vr_chart *chart, cell square)
{
    const double x = (double)square.column;
    const double y = (double)square.row;
    const double left = x - square.half_width;
    const double right = x + square.half_width;
    const double top = y - square.half_width;
    const double bottom = y + square.half_width;

    const vri_layer bar = {
        .mark = VR_MARK_BARS,
        .count = 1,
        .x = &left,
        .y = &top,
        .x2 = &right,
        .y2 = &bottom,
        .shades = &square.shade,
    };
    vri_chart_add(report, chart, bar);

    const vri_layer label = {
        .mark = VR_MARK_LABELS,
        .count = 1,
        .x = &x,
        .y = &y,
        .texts = &square.text,
    };
    if (square.text)
        vri_chart_add(report, chart, label);
}

static void draw_heat_map(vr_report *report, const vr_table *table)
{
    const size_t count = table->row_count;
    const vri_axis axis = {.categories = table->labels, .category_count = count};
    vr_chart *chart = vri_report_add_chart(report, "heat map", table->title, axis, axis);

    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++) {
            const double r = vr_table_number(table, i, j);
            if (isnan(r))
                continue;

            cell square = {.row = i, .column = j, .half_width = 0.5, .shade = r};
            const bool rounds_to_zero = fabs(r) < 0.005; /* and should have no minus sign */
            if (count <= MOST_LABELLED)
                square.text = vri_report_text(report, "%.2f", rounds_to_zero ? 0 : r);
            add_cell(report, chart, square);
        }
    }
}

/* Where each value lies across a panel that is centred on `middle`. Halves cannot overflow. */
static void place_in_panel(vri_sample x, const vri_moments *moments, double middle, double width,
                           double *out)
{
    const double half_range = moments->max / 2 - moments->min / 2;

    for (size_t i = 0; i < x.n; i++) {
        const double above = x.values[i] / 2 - moments->min / 2;
        const double offset = half_range > 0 ? above / half_range - 0.5 : above;
        out[i] = middle + width * offset;
    }
}

/* What a panel on the diagonal says; or NULL. */
static const char *range_text(vr_report *report, const vri_variable *variable,
                              const vri_moments *moments)
{
    const bool is_date_or_time = vri_variable_axis(variable).meaning;
    if (moments->n == 0 || is_date_or_time)
        return NULL;
    return vri_report_text(report, "%.3g to %.3g", moments->min, moments->max);
}

static vr_status draw_scatter_matrix(vr_context *ctx, vr_report *report, const vri_frame *frame,
                                     const vri_sample *samples, const char *const *names,
                                     size_t count)
{
    double *x = VRI_SCRATCH(ctx, double, frame->n);
    double *y = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(x && y);

    vri_moments moments[MOST_PANELS];
    for (size_t v = 0; v < count; v++)
        moments[v] = vri_moments_of(ctx, samples[v]);

    const char *title = "Scatter plots";
    if (count < frame->formula.response_count)
        title = vri_report_text(report, "Scatter plots of the first %zu variables", count);
    const vri_axis axis = {.categories = names, .category_count = count};
    vr_chart *chart = vri_report_add_chart(report, "scatter matrix", title, axis, axis);

    for (size_t i = 0; i < count; i++) {
        VRI_TRY(vri_progress(ctx, "drawing", (double)i / (double)count));

        const cell diagonal = {
            .row = i,
            .column = i,
            .half_width = panel_half_width,
            .text = range_text(report, &frame->formula.variables[i], &moments[i]),
        };
        add_cell(report, chart, diagonal);

        /* The grid's rows run from the top down. */
        place_in_panel(samples[i], &moments[i], (double)i, -points_width, y);

        for (size_t j = 0; j < count; j++) {
            if (j == i)
                continue;

            const cell panel = {
                .row = i, .column = j, .half_width = panel_half_width, .shade = 0.1};
            add_cell(report, chart, panel);

            place_in_panel(samples[j], &moments[j], (double)j, points_width, x);
            const vri_layer points = {.mark = VR_MARK_POINTS, .count = frame->n, .x = x, .y = y};
            vri_chart_add(report, chart, points);
        }
    }
    return VR_OK;
}

static vr_status draw_scatter_plots(vr_context *ctx, vr_report *report, const vri_frame *frame,
                                    const char *const *names)
{
    const vri_variable *variables = frame->formula.variables;
    const size_t count = vri_min_size(frame->formula.response_count, MOST_PANELS);

    vri_sample samples[MOST_PANELS] = {0};
    for (size_t v = 0; v < count; v++)
        VRI_TRY(vri_frame_sample(ctx, frame, &variables[v], &samples[v]));
    if (count > 2)
        return draw_scatter_matrix(ctx, report, frame, samples, names, count);

    vri_draw_scatter(report, "scatter", "Scatter plot", vri_variable_axis(&variables[0]),
                     vri_variable_axis(&variables[1]), samples[0].values, samples[1].values,
                     frame->n);
    return VR_OK;
}

static vr_status paint_correlate(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_table *table = vr_report_table(report, "correlations");
    if (table->row_count > 2 && table->row_count <= MOST_CELLS)
        draw_heat_map(report, table);

    const vri_procedure rules = vri_correlation_rules(subject->options);
    vri_frame frame;
    VRI_TRY(vri_frame_open(ctx, &rules, subject->frame->input, subject->frame->text,
                           subject->options, &frame));
    return draw_scatter_plots(ctx, report, &frame, table->labels);
}

const vri_painting vri_correlate_charts = {.paint = paint_correlate};
