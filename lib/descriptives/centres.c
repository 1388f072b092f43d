#include "descriptives/centres.h"

#include "kernel/moments.h"
#include "kernel/ranks.h"

enum { RUN = 1024, PROGRESS_STEP = 1024 * RUN };

vr_status vri_trimmed_mean(vr_context *ctx, vri_sample ascending, double dropped, double *out)
{
    vri_sample kept = ascending;
    if (ascending.frequencies) {
        double *counts = VRI_SCRATCH(ctx, double, ascending.n), before = 0;
        VRI_ALLOCATED(counts);
        const double end = vri_count_of(ascending) - dropped;
        for (size_t i = 0; i < ascending.n; before += ascending.frequencies[i++])
            counts[i] = fmin(before + ascending.frequencies[i], end) - fmax(before, dropped);
        kept.frequencies = counts;
    } else {
        kept.values += (size_t)dropped;
        kept.n -= 2 * (size_t)dropped;
    }
    *out = vri_moments_of(ctx, kept).mean;
    return VR_OK;
}

/* The mean of f(x, unit); NaN unless every x is positive. */
static inline vr_status mean_of_function(vr_context *ctx, vri_sample x, double (*f)(double, double),
                                         double unit, double *out)
{
    vri_moment_sums sums = {0};
    for (size_t first = 0; first < x.n && x.values[0] > 0; first += RUN) {
        if ((first + RUN) % PROGRESS_STEP == 0)
            VRI_TRY(vri_progress(ctx, "averaging", (double)first / (double)x.n));
        double values[RUN];
        const vri_sample run = {x.name, values, x.frequencies ? x.frequencies + first : NULL,
                                vri_min_size(RUN, x.n - first)};
        for (size_t i = 0; i < run.n; i++)
            values[i] = f(x.values[first + i], unit);
        vri_moment_sums_merge(&sums, vri_moment_sums_of(ctx, run));
    }
    *out = vri_moments_from(sums).mean;
    return VR_OK;
}

static double log_in_units(double x, double unit)
{
    return isnormal(x / unit) ? log(x / unit) : log(x) - log(unit);
}

static double reciprocal_in_units(double x, double unit)
{
    return unit / x;
}

/* In units of the median the logs are small, so their rounding is too. */
vr_status vri_geometric_mean(vr_context *ctx, vri_sample ascending, double median, double *out)
{
    double shift;
    VRI_TRY(mean_of_function(ctx, ascending, log_in_units, median, &shift));
    *out = fabs(shift) < 700 ? median * exp(shift) : exp(log(median) + shift);
    return VR_OK;
}

/* In units of the least value, no reciprocal overflows. */
vr_status vri_harmonic_mean(vr_context *ctx, vri_sample ascending, double *out)
{
    const double least = ascending.n ? ascending.values[0] : NAN;
    double mean;
    VRI_TRY(mean_of_function(ctx, ascending, reciprocal_in_units, least, &mean));
    *out = least / mean;
    return VR_OK;
}

double vri_modal_count(vri_sample ascending)
{
    double most = 0;
    for (size_t i = 0; i < ascending.n;) {
        const double count = vri_take_equal(ascending, &i);
        most = count > most ? count : most;
    }
    return most;
}
