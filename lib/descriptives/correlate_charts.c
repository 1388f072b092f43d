/* The charts of correlate. */
#include <variate/descriptives.h>

#include "analysis/charts.h"
#include "kernel/moments.h"

enum { MOST_PANELS = 6, MOST_CELLS = 50, MOST_LABELLED = 12 };

extern const vri_procedure vri_correlate_procedure;

static void add_cell(vr_report *report, vr_chart *chart, size_t row, size_t column, double half,
                     double shade, const char *text)
{
    const double x = (double)column, y = (double)row;
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_BARS, 1, &(double){x - half}, &(double){y - half},
                              &(double){x + half}, &(double){y + half}, &shade});
    if (text)
        vri_chart_add(report, chart, (vri_layer){VR_MARK_LABELS, 1, &x, &y, .texts = &text});
}

static void draw_heat_map(vr_report *report, const vr_table *table)
{
    const size_t k = table->row_count;
    const vri_axis axis = {.categories = table->labels, .category_count = k};
    vr_chart *chart = vri_report_add_chart(report, "heat map", table->title, axis, axis);
    for (size_t i = 0; i < k; i++)
        for (size_t j = 0; j < k; j++) {
            const double r = vr_table_number(table, i, j);
            if (!isnan(r))
                add_cell(report, chart, i, j, 0.5, r,
                         k <= MOST_LABELLED
                             ? vri_report_text(report, "%.2f", fabs(r) < 0.005 ? 0 : r)
                             : NULL);
        }
}

/* Where each value lies across a panel that is centred on `middle`. */
static void spread(vri_sample x, const vri_moments *m, double middle, double width, double *out)
{
    const double half_range = m->max / 2 - m->min / 2;
    for (size_t i = 0; i < x.n; i++) {
        const double above = x.values[i] / 2 - m->min / 2;
        out[i] = middle + width * (half_range > 0 ? above / half_range - 0.5 : above);
    }
}

static vr_status draw_matrix(vr_context *ctx, vr_report *report, const vri_frame *frame,
                             const char *const *names)
{
    const vri_variable *variables = frame->formula.variables;
    const size_t all = frame->formula.response_count, k = vri_min_size(all, MOST_PANELS);
    vri_sample samples[MOST_PANELS] = {{NULL}};
    vri_moments moments[MOST_PANELS];
    for (size_t v = 0; v < k; v++) {
        VRI_TRY(vri_frame_sample(ctx, frame, &variables[v], &samples[v]));
        moments[v] = vri_moments_of(ctx, samples[v]);
    }
    if (k == 2) {
        vri_draw_scatter(report, "scatter", "Scatter plot", vri_variable_axis(variables),
                         vri_variable_axis(variables + 1), samples[0].values, samples[1].values,
                         frame->n);
        return VR_OK;
    }
    double *x = VRI_SCRATCH(ctx, double, frame->n), *y = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(x && y);
    const vri_axis axis = {.categories = names, .category_count = k};
    vr_chart *chart = vri_report_add_chart(
        report, "scatter matrix",
        k < all ? vri_report_text(report, "Scatter plots of the first %zu variables", k)
                : "Scatter plots",
        axis, axis);
    for (size_t i = 0; i < k; i++) {
        VRI_TRY(vri_progress(ctx, "drawing", (double)i / (double)k));
        spread(samples[i], &moments[i], (double)i, -0.8, y); /* rows run from the top down */
        const char *range =
            moments[i].n > 0 && !vri_variable_axis(&variables[i]).meaning
                ? vri_report_text(report, "%.3g to %.3g", moments[i].min, moments[i].max)
                : NULL;
        add_cell(report, chart, i, i, 0.48, 0, range);
        for (size_t j = 0; j < k; j++) {
            if (j == i)
                continue;
            add_cell(report, chart, i, j, 0.48, 0.1, NULL);
            spread(samples[j], &moments[j], (double)j, 0.8, x);
            vri_chart_add(report, chart, (vri_layer){VR_MARK_POINTS, frame->n, x, y});
        }
    }
    return VR_OK;
}

static vr_status paint_correlate(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_correlate_options *opt = subject->options;
    const vr_table *table = vr_report_table(report, "correlations");
    if (table->row_count > 2 && table->row_count <= MOST_CELLS)
        draw_heat_map(report, table);
    vri_procedure listing = vri_correlate_procedure;
    listing.shapes = VRI_LIST;
    listing.keeps_missing = opt->missing == VR_PAIRWISE;
    vri_frame frame;
    VRI_TRY(vri_frame_open(ctx, &listing, subject->frame->data, subject->frame->text, opt, &frame));
    return draw_matrix(ctx, report, &frame, table->labels);
}

const vri_painting vri_correlate_charts = {.paint = paint_correlate};
