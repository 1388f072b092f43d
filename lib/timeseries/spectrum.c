/* Schuster's (1898) periodogram. */
#include <string.h>

#include "kernel/fourier.h"
#include "kernel/sort/sort.h"
#include "timeseries/series.h"

enum { PEAKS = 5, MOST_ROWS_SHOWN = 100 };

/* Replaces the first n/2 values by the power at the frequencies 1/n, 2/n and so on. */
static vr_status periodogram(vr_context *ctx, const vri_frame *frame, vri_series *x)
{
    VRI_TRY(vri_series_read(ctx, frame, 0, x));
    VRI_TRY(vri_series_unbroken(ctx, x, "spectrum"));
    VRI_TRY(vri_series_varies(ctx, x, 4, "a spectrum"));
    if (!vri_centre_series(x->values, x->n, true, x->values))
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
    double frequency, period, power, share;
} cycle;

#define COLUMN(field, heading, kind) VRI_COLUMN(cycle, field, heading, kind)
static const vri_table cycle_table =
    VRI_TABLE("periodogram", "Periodogram", COLUMN(frequency, "Frequency", VRI_REAL),
              COLUMN(period, "Period", VRI_REAL), COLUMN(power, "Power", VRI_REAL),
              COLUMN(share, "Share of variance", VRI_FRACTION));

/* Every frequency but 1/2 has a mirror image, which carries as much variance again. */
static cycle cycle_at(const vri_series *x, size_t k, double sum_sq)
{
    const double n = (double)x->n, power = x->values[k - 1];
    return (cycle){(double)k / n, n / (double)k, power, (2 * k == x->n ? 1 : 2) * power / sum_sq};
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    (void)options;
    vri_series x;
    size_t *order;
    VRI_TRY(periodogram(ctx, frame, &x));
    const size_t count = x.n / 2;
    const double *power = x.values;
    double sum_sq = 0;
    for (size_t k = 1; k <= count; k++)
        sum_sq += cycle_at(&x, k, 1).share;
    vri_report_extent(report, &x.extent);

    const vri_table peak_table = {"peaks", "Dominant periods, in steps", cycle_table.columns,
                                  cycle_table.column_count};
    VRI_TRY(vri_order(ctx, power, count, &order));
    for (size_t i = count, found = 0; i-- > 0 && found < PEAKS;) {
        const size_t j = order[i];
        const cycle row = cycle_at(&x, j + 1, sum_sq);
        if ((!j || power[j] > power[j - 1]) && (j + 1 == count || power[j] >= power[j + 1]) &&
            row.share > 1e-20)
            vri_report_add_row(report, &peak_table, vri_number_exact((double)++found).text, &row);
    }
    for (size_t k = 1; k <= count; k++) {
        const cycle row = cycle_at(&x, k, sum_sq);
        vri_report_add_row(report, &cycle_table, vri_number_exact((double)k).text, &row);
    }
    if (count > MOST_ROWS_SHOWN && report->status == VR_OK) {
        vri_report_find(report, "periodogram")->for_programs = true;
        vri_report_note(report, "long", "The periodogram's %zu rows are in the JSON form.", count);
    }
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_spectrum_options, VRI_TIME_ROW(vr_spectrum_options), VRI_FILTER(vr_spectrum_options));

const vri_procedure vri_spectrum_procedure = {.name = "spectrum",
                                              .title = "Spectrum",
                                              .summary = "the periodogram and its dominant periods",
                                              .usage = "'x'",
                                              .options = &option_rows,
                                              .shapes = VRI_ONE,
                                              .keeps_missing = true,
                                              .run = run};

vr_status vr_spectrum(vr_context *ctx, const vr_dataset *data, const char *formula,
                      const vr_spectrum_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_spectrum_procedure, data, formula, options, report);
}

static vr_status array_spectrum(vr_context *ctx, const double *x, size_t n, double *power)
{
    const void *options = NULL;
    vri_frame frame;
    vri_series series;
    VRI_REQUIRE(ctx, power);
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
