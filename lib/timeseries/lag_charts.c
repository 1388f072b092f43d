/* Correlograms and the periodogram, from the report's tables. */
#include "timeseries/charts.h"

enum { MOST_SPIKES = 500, PEAKS_NAMED = 3 };

static vr_status draw_correlogram(vr_context *ctx, vr_report *report, const vr_table *table,
                                  const char *column, const char *title, double first_lag)
{
    size_t count = table->row_count;
    const double *r = vri_table_numbers(ctx, table, column);
    const double band = vri_named_cell(table, 0, "band");
    double *lags = VRI_SCRATCH(ctx, double, count), *zeros = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(r && lags && zeros);
    while (count && isnan(r[count - 1]))
        count--;
    for (size_t k = 0; k < count; k++)
        lags[k] = first_lag + (double)k;
    vr_chart *chart = vri_report_add_chart(report, column, title, (vri_axis){"Lag", .whole = true},
                                           (vri_axis){"Correlation"});
    vri_chart_add(report, chart,
                  count > MOST_SPIKES ? (vri_layer){VR_MARK_LINE, count, lags, r}
                                      : (vri_layer){VR_MARK_SEGMENTS, count, lags, r, lags, zeros});
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, -band, VRI_GUIDE);
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, band, VRI_GUIDE);
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, 0, VRI_MAIN);
    return VR_OK;
}

static vr_status paint_acf(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_variable *variables = subject->frame->formula.variables;
    const char *name = vri_variable_axis(variables).title;
    const vr_table *table = vr_report_table(report, "ccf");
    if (table)
        return draw_correlogram(ctx, report, table, "ccf",
                                vri_report_text(report, "%s at t + lag, with %s at t", name,
                                                vri_variable_axis(variables + 1).title),
                                (1 - (double)table->row_count) / 2);
    table = vr_report_table(report, "acf");
    VRI_TRY(draw_correlogram(ctx, report, table, "acf",
                             vri_report_text(report, "Autocorrelation of %s", name), 1));
    return draw_correlogram(ctx, report, table, "pacf",
                            vri_report_text(report, "Partial autocorrelation of %s", name), 1);
}

static vr_status paint_spectrum(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_table *table = vr_report_table(report, "periodogram");
    const vr_table *peaks = vr_report_table(report, "peaks");
    const double *frequencies = vri_table_numbers(ctx, table, "frequency");
    const double *power = vri_table_numbers(ctx, table, "power");
    VRI_ALLOCATED(frequencies && power);
    const char *title = vri_report_text(report, "Periodogram of %s",
                                        vri_variable_axis(subject->frame->formula.variables).title);
    vr_chart *chart = vri_report_add_chart(report, "periodogram", title,
                                           (vri_axis){"Cycles per step"}, (vri_axis){"Power"});
    vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, table->row_count, frequencies, power});
    for (size_t i = 0; peaks && i < peaks->row_count && i < PEAKS_NAMED; i++) {
        const double x = vri_named_cell(peaks, i, "frequency");
        const double y = vri_named_cell(peaks, i, "power");
        const char *text = vri_report_text(report, "period %.4g", 1 / x);
        vri_chart_add(report, chart, (vri_layer){VR_MARK_LABELS, 1, &x, &y, .texts = &text});
    }
    return VR_OK;
}

const vri_painting vri_acf_charts = {.paint = paint_acf};

const vri_painting vri_spectrum_charts = {.paint = paint_spectrum};
