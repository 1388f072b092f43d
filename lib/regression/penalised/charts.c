/* The ridge trace, and the GCV that chose from it. */
#include "analysis/charts.h"
#include "kernel/sort/sort.h"

enum { MOST_NAMED = 8, MOST_LINES = 30 };

static vr_status paint_ridge(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_table *trace = vr_report_table(report, "trace"),
                   *path = vr_report_table(report, "path"),
                   *chosen = vr_report_table(report, "coefficients");
    (void)subject;
    if (!trace || !path)
        return VR_OK;
    const size_t n = trace->row_count, p = chosen->row_count;
    double *x = VRI_SCRATCH(ctx, double, n), *y = VRI_SCRATCH(ctx, double, n);
    double *sizes = VRI_SCRATCH(ctx, double, p);
    size_t *steps, *terms;
    VRI_ALLOCATED(x && y && sizes);
    for (size_t i = 0; i < n; i++)
        y[i] = vri_named_cell(trace, i, "lambda");
    for (size_t j = 0; j < p; j++)
        sizes[j] = -fabs(vri_named_cell(chosen, j, "beta"));
    VRI_TRY(vri_order(ctx, y, n, &steps));
    VRI_TRY(vri_order(ctx, sizes, p, &terms));

    const bool logged = y[steps[0]] > 0;
    const char *column = logged ? "lambda" : "df";
    const vri_axis axis = {logged ? "log10 λ" : "Effective df"};
    const double best = vri_named_cell(vr_report_table(report, "fit"), 0, column);
    for (size_t i = 0; i < n; i++)
        x[i] = logged ? log10(y[steps[i]]) : vri_named_cell(trace, steps[i], column);
    vr_chart *chart = vri_report_add_chart(
        report, "ridge trace",
        p > MOST_LINES + 1 ? "Ridge trace of the largest coefficients" : "Ridge trace", axis,
        (vri_axis){"Standardised coefficient"});
    for (size_t k = 0; k < p && k < MOST_LINES && !isnan(sizes[terms[k]]); k++) {
        const size_t j = terms[k];
        const double scale =
            vri_named_cell(chosen, j, "beta") / vri_named_cell(chosen, j, "estimate");
        for (size_t i = 0; i < n; i++)
            y[i] = scale * vr_table_number(path, steps[i], j);
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_LINE, n, x, y,
                                  .series = k < MOST_NAMED ? chosen->labels[j] : NULL,
                                  .tone = k < MOST_NAMED ? VRI_MAIN : VRI_GUIDE});
    }
    vri_chart_add_rule(report, chart, VR_MARK_VERTICAL, logged ? log10(best) : best, VRI_GUIDE);

    for (size_t i = 0; i < n; i++)
        y[i] = vri_named_cell(trace, steps[i], "gcv");
    chart = vri_draw_scatter(report, "gcv", "Generalised cross-validation", axis, (vri_axis){"GCV"},
                             x, y, n);
    vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, n, x, y});
    vri_chart_add_rule(report, chart, VR_MARK_VERTICAL, logged ? log10(best) : best, VRI_GUIDE);
    return VR_OK;
}

const vri_painting vri_ridge_charts = {.paint = paint_ridge};
