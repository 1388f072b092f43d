/* Charts that several analyses draw. */
#include "kernel/sort.h"
#include "probability/distributions.h"
#include "procedure/charts/charts.h"

vri_axis vri_variable_axis(const vri_variable *variable)
{
    const vri_column *column = variable->column;
    return (vri_axis){.title = column && column->label ? column->label : variable->name,
                      .meaning = column ? column->meaning : VRI_PLAIN_NUMBER};
}

vr_chart *vri_draw_scatter(vr_report *report, const char *name, const char *title, vri_axis x_axis,
                           vri_axis y_axis, const double *x, const double *y, size_t n)
{
    vr_chart *chart = vri_report_add_chart(report, name, title, x_axis, y_axis);
    vri_chart_add(report, chart, (vri_layer){VR_MARK_POINTS, n, x, y});
    return chart;
}

vr_status vri_draw_normal_qq(vr_context *ctx, vr_report *report, const char *name, vri_axis y_axis,
                             const double *values, size_t n)
{
    double *sorted, *scores = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(scores);
    VRI_TRY(vri_sorted(ctx, values, n, &sorted));
    while (n && isnan(sorted[n - 1]))
        n--;
    if (!n)
        return VR_OK;
    const double a = n <= 10 ? 3.0 / 8 : 0.5;
    for (size_t i = 0; i < n; i++)
        scores[i] = vri_normal_quantile(((double)i + 1 - a) / ((double)n + 1 - 2 * a), VRI_LOWER);
    vr_chart *chart = vri_draw_scatter(report, name, "Normal Q-Q", (vri_axis){"Normal quantile"},
                                       y_axis, scores, sorted, n);
    const size_t low = n / 4, high = n - 1 - low;
    const double slope = (sorted[high] - sorted[low]) / (scores[high] - scores[low]),
                 middle = sorted[low] / 2 + sorted[high] / 2;
    const double x[] = {scores[0], scores[n - 1]},
                 y[] = {middle + slope * x[0], middle + slope * x[1]};
    vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, 2, x, y, .tone = VRI_GUIDE});
    return VR_OK;
}
