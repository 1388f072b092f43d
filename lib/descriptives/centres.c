/* The trimmed, geometric and harmonic means of a sorted sample, and the count of its mode. */
#include "descriptives/centres.h"

#include "kernel/moments.h"
#include "kernel/ranks.h"

enum { BLOCK_ROWS = 1024, ROWS_PER_PROGRESS = 1024 * BLOCK_ROWS };

/* Below this in size, exp() neither overflows nor underflows. */
static const double largest_safe_exponent = 700;

/* How much of each value's frequency lies between the two trimmed ends. It is negative for a value
 * that is wholly trimmed, which the moments leave out. */
static void trim_frequencies(vri_sample ascending, double dropped, double *kept)
{
    const double end = vri_count_of(ascending) - dropped;

    double count_below = 0;
    for (size_t i = 0; i < ascending.n; i++) {
        const double count_so_far = count_below + ascending.frequencies[i];
        kept[i] = fmin(count_so_far, end) - fmax(count_below, dropped);
        count_below = count_so_far;
    }
}

vr_status vri_trimmed_mean(vr_context *ctx, vri_sample ascending, double dropped, double *out)
{
    vri_sample kept = ascending;
    if (ascending.frequencies) {
        double *frequencies = VRI_SCRATCH(ctx, double, ascending.n);
        VRI_ALLOCATED(frequencies);
        trim_frequencies(ascending, dropped, frequencies);
        kept.frequencies = frequencies;
    } else {
        kept.values += (size_t)dropped;
        kept.n -= 2 * (size_t)dropped;
    }

    *out = vri_moments_of(ctx, kept).mean;
    return VR_OK;
}

typedef double (*transformation)(double x, double unit);

/* The mean of transform(x, unit); NaN unless every x is positive. */
static inline vr_status transformed_mean(vr_context *ctx, vri_sample ascending,
                                         transformation transform, double unit, double *out)
{
    const bool all_positive = ascending.n > 0 && ascending.values[0] > 0;
    const size_t n = all_positive ? ascending.n : 0;

    vri_moment_sums sums = {0};
    for (size_t first = 0; first < n; first += BLOCK_ROWS) {
        if ((first + BLOCK_ROWS) % ROWS_PER_PROGRESS == 0)
            VRI_TRY(vri_progress(ctx, "averaging", (double)first / (double)n));

        double transformed[BLOCK_ROWS];
        const vri_sample block = {
            .name = ascending.name,
            .values = transformed,
            .frequencies = ascending.frequencies ? ascending.frequencies + first : NULL,
            .n = vri_min_size(BLOCK_ROWS, n - first),
        };
        for (size_t i = 0; i < block.n; i++)
            transformed[i] = transform(ascending.values[first + i], unit);

        vri_moment_sums_merge(&sums, vri_moment_sums_of(ctx, block));
    }

    *out = vri_moments_from(sums).mean;
    return VR_OK;
}

/* log(x / unit), even if the ratio itself would overflow or underflow. */
static double log_in_units(double x, double unit)
{
    const double ratio = x / unit;
    return isnormal(ratio) ? log(ratio) : log(x) - log(unit);
}

static double reciprocal_in_units(double x, double unit)
{
    return unit / x;
}

/* G = m exp(mean(log(x / m))), for any m. With the median as m the logs are small, so their
 * rounding is too. */
vr_status vri_geometric_mean(vr_context *ctx, vri_sample ascending, double median, double *out)
{
    double mean_log;
    VRI_TRY(transformed_mean(ctx, ascending, log_in_units, median, &mean_log));

    if (fabs(mean_log) < largest_safe_exponent)
        *out = median * exp(mean_log);
    else
        *out = exp(log(median) + mean_log);
    return VR_OK;
}

/* H = m / mean(m / x), for any m. With the least value as m, no reciprocal overflows. */
vr_status vri_harmonic_mean(vr_context *ctx, vri_sample ascending, double *out)
{
    const double least = ascending.n ? ascending.values[0] : NAN;

    double mean_reciprocal;
    VRI_TRY(transformed_mean(ctx, ascending, reciprocal_in_units, least, &mean_reciprocal));

    *out = least / mean_reciprocal;
    return VR_OK;
}

double vri_modal_count(vri_sample ascending)
{
    double most = 0;
    size_t place = 0;
    while (place < ascending.n) {
        const double count = vri_take_equal(ascending, &place);
        most = count > most ? count : most;
    }
    return most;
}
