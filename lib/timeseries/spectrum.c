/* The procedure `spectrum`: Schuster's (1898) periodogram of a series about a straight line. The
 * power at the frequency k / n is |sum x[t] exp(-2 pi i k t / n)|^2 / n. */
#include <string.h>

#include "kernel/fourier.h"
#include "kernel/sort/sort.h"
#include "timeseries/results.h"
#include "timeseries/series.h"

enum { MOST_ROWS_SHOWN = 100 };

/* Replaces the first n/2 values by the power at the frequencies 1/n, 2/n and so on. */
static vr_status periodogram(vr_context *ctx, const vri_frame *frame, vri_series *x)
{
    VRI_TRY(vri_series_read(ctx, frame, 0, x));
    VRI_TRY(vri_series_unbroken(ctx, x, "spectrum"));
    VRI_TRY(vri_series_varies(ctx, x, 4, "a spectrum"));

    const double sum_sq = vri_centre_series(x->values, x->n, true, x->values);
    if (sum_sq == 0)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is a straight line, so it has no cycles",
                        x->name);

    vri_complex *z = VRI_SCRATCH(ctx, vri_complex, x->n);
    VRI_ALLOCATED(z);
    for (size_t t = 0; t < x->n; t++)
        z[t].re = x->values[t];
    VRI_TRY(vri_fourier(ctx, z, x->n));

    for (size_t k = 1; k <= x->n / 2; k++)
        x->values[k - 1] = (z[k].re * z[k].re + z[k].im * z[k].im) / (double)x->n;
    return VR_OK;
}

typedef struct cycle {
    double frequency;
    double period;
    double power;
    double share; /* of the variance */
} cycle;

#define COLUMN(field, heading, kind) VRI_COLUMN(cycle, field, heading, kind)
static const vri_table cycle_table =
    VRI_TABLE("periodogram", "Periodogram", COLUMN(frequency, "Frequency", VRI_REAL),
              COLUMN(period, "Period", VRI_REAL), COLUMN(power, "Power", VRI_REAL),
              COLUMN(share, "Share of variance", VRI_FRACTION));

/* Every frequency but 1/2 has a mirror image, which carries as much variance again. */
static double sum_sq_at(const vri_periodogram *p, size_t place)
{
    const bool is_nyquist = 2 * (place + 1) == p->steps;
    return (is_nyquist ? 1 : 2) * p->power[place];
}

static cycle cycle_at(const vri_periodogram *p, size_t place, double total_sum_sq)
{
    return (cycle){
        .frequency = vri_frequency_at(p, place),
        .period = (double)p->steps / (double)(place + 1),
        .power = p->power[place],
        .share = sum_sq_at(p, place) / total_sum_sq,
    };
}

/* The highest of the local maxima. Of equal neighbours, the first counts. */
static vr_status find_peaks(vr_context *ctx, double total_sum_sq, vri_periodogram *p)
{
    const double rounding_share = 1e-20;
    const size_t count = p->steps / 2;

    size_t *order;
    VRI_TRY(vri_order(ctx, p->power, count, &order));

    for (size_t i = count; i-- > 0 && p->peak_count < VRI_MOST_PEAKS;) {
        const size_t place = order[i];
        const bool rises = place == 0 || p->power[place] > p->power[place - 1];
        const bool falls = place + 1 == count || p->power[place] >= p->power[place + 1];

        if (rises && falls && sum_sq_at(p, place) / total_sum_sq > rounding_share)
            p->peaks[p->peak_count++] = place;
    }
    return VR_OK;
}

static void report_cycles(const vri_periodogram *p, double total_sum_sq, vr_report *report)
{
    const size_t count = p->steps / 2;

    vri_table peak_table = cycle_table;
    peak_table.name = "peaks";
    peak_table.title = "Dominant periods, in steps";
    for (size_t i = 0; i < p->peak_count; i++) {
        const cycle row = cycle_at(p, p->peaks[i], total_sum_sq);
        vri_report_add_row(report, &peak_table, vri_number_exact((double)i + 1).text, &row);
    }

    for (size_t place = 0; place < count; place++) {
        const cycle row = cycle_at(p, place, total_sum_sq);
        vri_report_add_row(report, &cycle_table, vri_number_exact((double)place + 1).text, &row);
    }

    if (count > MOST_ROWS_SHOWN && report->status == VR_OK) {
        vri_report_find(report, "periodogram")->for_programs = true;
        vri_report_note(report, "long", "The periodogram's %zu rows are in the JSON form.", count);
    }
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    (void)options;
    vri_series x;
    VRI_TRY(periodogram(ctx, frame, &x));

    vri_periodogram *results = VRI_NEW(ctx, &report->pool, vri_periodogram, 1);
    VRI_ALLOCATED(results);
    results->steps = x.n;
    results->power = VRI_COPY(ctx, &report->pool, x.values, x.n / 2);
    VRI_ALLOCATED(results->power);

    double total_sum_sq = 0;
    for (size_t place = 0; place < x.n / 2; place++)
        total_sum_sq += sum_sq_at(results, place);
    VRI_TRY(find_peaks(ctx, total_sum_sq, results));

    report->results = results;
    vri_report_extent(report, &x.extent);
    report_cycles(results, total_sum_sq, report);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_spectrum_options, VRI_TIME_ROW(vr_spectrum_options), VRI_FILTER(vr_spectrum_options));

const vri_procedure vri_spectrum_procedure = {
    .name = "spectrum",
    .title = "Spectrum",
    .summary = "the periodogram and its dominant periods",
    .usage = "'x'",
    .options = &option_rows,
    .shapes = VRI_ONE,
    .keeps_missing = true,
    .run = run,
};

vr_status vr_spectrum(vr_context *ctx, const vr_dataset *data, const char *formula,
                      const vr_spectrum_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_spectrum_procedure, data, formula, options, report);
}

static vr_status array_spectrum(vr_context *ctx, const double *x, size_t n, double *power)
{
    VRI_REQUIRE(ctx, power);

    const void *options = NULL;
    vri_frame frame;
    vri_series series;

    VRI_TRY(vri_series_frame(ctx, &vri_spectrum_procedure, x, NULL, n, &options, &frame));
    VRI_TRY(periodogram(ctx, &frame, &series));
    if (series.n != n)
        return vri_fail(ctx, VR_ERROR_DATA, "'x' is missing at an end; pass only its values");

    memcpy(power, series.values, n / 2 * sizeof *power);
    return VR_OK;
}

vr_status vr_spectrum_array(vr_context *ctx, const double *x, size_t n, double *power)
{
    VRI_RETURN_SCOPED(ctx, array_spectrum(ctx, x, n, power));
}
