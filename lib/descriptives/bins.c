/* Bins of equal width. Each includes its upper edge, and the first its lower edge too, as in R's
 * hist(). With k bins, x is in the one numbered ceil(k (x - min) / (max - min)), from 1. */
#include "descriptives/bins.h"

#include <float.h>

#include "kernel/moments.h"

enum { SPARE_DIGITS = 6, MOST_DIGITS = 17 };

/* Both are shares of a bin's width. */
static const double negligible_edge = 1e-9; /* an edge this near 0 is 0, but for rounding */
static const double largest_tolerance = 1e-3;

/* Enough significant digits to tell the edges apart. */
static int edge_digits(double min, double max, double width)
{
    if (!(width > 0))
        return DBL_DIG;

    const double magnitude = fmax(-min, max);
    return (int)fmin(log10(magnitude / width) + SPARE_DIGITS, MOST_DIGITS);
}

static double edge_at(double min, double width, size_t bins_below)
{
    const double edge = min + width * (double)bins_below;
    return fabs(edge) < negligible_edge * width ? 0 : edge;
}

static vr_status name_bins(vr_context *ctx, double min, double max, vri_levels *bins)
{
    const double width = (max - min) / (double)bins->count;
    const int digits = edge_digits(min, max, width);

    for (size_t k = 0; k < bins->count; k++) {
        const char bracket = k == 0 ? '[' : '(';
        const double low = edge_at(min, width, k);
        const double high = edge_at(min, width, k + 1);

        bins->names[k] =
            vri_print(ctx, &ctx->scratch, "%c%.*g, %.*g]", bracket, digits, low, digits, high);
        VRI_ALLOCATED(bins->names[k]);
    }
    return VR_OK;
}

static void assign_bins(vri_sample x, double min, double max, size_t count, int32_t *codes)
{
    const double range = max - min;

    /* In bins: how far rounding may have moved a decimal that was on an edge. */
    const double rounding_error = 4 * DBL_EPSILON * fmax(-min, max);
    const double tolerance = fmin(rounding_error / range * (double)count, largest_tolerance);

    for (size_t i = 0; i < x.n; i++) {
        /* With no range the place is NaN, which fmax() sends to the first bin. */
        const double place = (x.values[i] - min) / range * (double)count;
        const double bin = fmax(ceil(place - tolerance) - 1, 0);
        codes[i] = isnan(x.values[i]) ? -1 : (int32_t)bin;
    }
}

vr_status vri_equal_width_factor(vr_context *ctx, vri_sample x, size_t count, vri_factor *out)
{
    const vri_moments moments = vri_moments_of(ctx, x);
    const double range = moments.max - moments.min;
    if (isinf(range))
        return vri_fail(ctx, VR_ERROR_DATA, "the range of '%.120s' is too large to divide", x.name);

    const bool varies = range > 0;
    if (!varies)
        count = moments.n > 0 ? 1 : 0;

    *out = (vri_factor){
        .name = x.name,
        .levels = {.count = count, .names = VRI_SCRATCH(ctx, const char *, count)},
        .codes = VRI_SCRATCH(ctx, int32_t, x.n),
    };
    VRI_ALLOCATED(out->levels.names && out->codes);

    assign_bins(x, moments.min, moments.max, count, out->codes);
    return name_bins(ctx, moments.min, moments.max, &out->levels);
}
