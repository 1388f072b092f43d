/* Correlograms and the periodogram. */
#include "timeseries/charts.h"
#include "timeseries/results.h"

enum { MOST_SPIKES = 500, PEAKS_NAMED = 3 };

/* Draws `r`, which is the correlations or the partials. */
static vr_status draw_correlogram(vr_context *ctx, vr_report *report,
                                  const vri_correlogram *results, const double *r, const char *name,
                                  const char *title)
{
    size_t count = results->count;
    while (count && isnan(r[count - 1]))
        count--;

    double *lags = VRI_SCRATCH(ctx, double, count);
    double *zeros = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(lags && zeros);
    for (size_t k = 0; k < count; k++)
        lags[k] = results->first_lag + (double)k;

    vri_layer layer = {.mark = VR_MARK_LINE, .count = count, .x = lags, .y = r};
    if (count <= MOST_SPIKES) {
        layer.mark = VR_MARK_SEGMENTS;
        layer.x2 = lags;
        layer.y2 = zeros;
    }

    const vri_axis x_axis = {.title = "Lag", .whole = true};
    const vri_axis y_axis = {.title = "Correlation"};
    vr_chart *chart = vri_report_add_chart(report, name, title, x_axis, y_axis);

    vri_chart_add(report, chart, layer);
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, -results->band, VRI_GUIDE);
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, results->band, VRI_GUIDE);
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, 0, VRI_MAIN);
    return VR_OK;
}

static vr_status paint_acf(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_correlogram *results = report->results;
    const vri_variable *variables = subject->frame->formula.variables;
    const char *name = vri_variable_axis(&variables[0]).title;

    if (subject->frame->shape == VRI_PAIR) {
        const char *other = vri_variable_axis(&variables[1]).title;
        const char *title = vri_report_text(report, "%s at t + lag, with %s at t", name, other);
        return draw_correlogram(ctx, report, results, results->correlations, "ccf", title);
    }

    const char *title = vri_report_text(report, "Autocorrelation of %s", name);
    VRI_TRY(draw_correlogram(ctx, report, results, results->correlations, "acf", title));

    title = vri_report_text(report, "Partial autocorrelation of %s", name);
    return draw_correlogram(ctx, report, results, results->partials, "pacf", title);
}

static void label_peak(vr_report *report, vr_chart *chart, const vri_periodogram *results,
                       size_t place)
{
    const double frequency = vri_frequency_at(results, place);
    const char *text = vri_report_text(report, "period %.4g", 1 / frequency);

    const vri_layer label = {
        .mark = VR_MARK_LABELS,
        .count = 1,
        .x = &frequency,
        .y = &results->power[place],
        .texts = &text,
    };
    vri_chart_add(report, chart, label);
}

static vr_status paint_spectrum(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_periodogram *results = report->results;
    const size_t count = results->steps / 2;

    double *frequencies = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(frequencies);
    for (size_t place = 0; place < count; place++)
        frequencies[place] = vri_frequency_at(results, place);

    const char *name = vri_variable_axis(subject->frame->formula.variables).title;
    const char *title = vri_report_text(report, "Periodogram of %s", name);
    const vri_axis x_axis = {.title = "Cycles per step"};
    const vri_axis y_axis = {.title = "Power"};
    vr_chart *chart = vri_report_add_chart(report, "periodogram", title, x_axis, y_axis);

    vri_chart_add(report, chart, vri_series_line(frequencies, results->power, count));
    for (size_t i = 0; i < vri_min_size(results->peak_count, PEAKS_NAMED); i++)
        label_peak(report, chart, results, results->peaks[i]);
    return VR_OK;
}

const vri_painting vri_acf_charts = {.paint = paint_acf};

const vri_painting vri_spectrum_charts = {.paint = paint_spectrum};
