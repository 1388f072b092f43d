/* Moving means and SDs. A running sum would remember a spike after it had left, so nothing that is
 * outside a window is ever added. As in van Herk (1992), each window is a stretch that ends before
 * a pivot and one that starts at it. */
#include "timeseries/series.h"

typedef struct sums {
    vri_dd values, squares; /* about the pivot */
} sums;

static sums with_value(sums s, double x, double pivot, double weight)
{
    const vri_dd deviation = vri_two_sum(x, -pivot), weighted = vri_dd_scale(deviation, weight);
    return (sums){vri_dd_add(s.values, weighted),
                  vri_dd_add(s.squares, vri_dd_mul(weighted, deviation))};
}

vr_status vri_moving_moments(vr_context *ctx, const double *x, size_t n, size_t window,
                             double *mean, double *sd)
{
    if (window < 2)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "a window needs 2 values or more");
    const size_t span = window | 1;
    if (span > n)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the series is too short for a window of %zu: it has %zu steps", window, n);
    sums *before = VRI_SCRATCH(ctx, sums, span);
    VRI_ALLOCATED(before);
    for (size_t t = 0; t < span / 2; t++) {
        mean[t] = mean[n - 1 - t] = NAN;
        if (sd)
            sd[t] = sd[n - 1 - t] = NAN;
    }

    const vri_dd weight = vri_dd_of((double)window);
    for (size_t at = span - 1; at < n; at += span) {
        const double pivot = x[at];
        for (size_t k = 1; k < span; k++)
            before[k] = with_value(before[k - 1], x[at - k], pivot, 1);
        sums after = {{0}, {0}};
        for (size_t last = at; last < vri_min_size(at + span, n); last++) {
            const size_t first = last + 1 - span, middle = last - span / 2;
            after = with_value(after, x[last], pivot, 1);
            sums s = {vri_dd_add(before[at - first].values, after.values),
                      vri_dd_add(before[at - first].squares, after.squares)};
            if (span != window)
                s = with_value(with_value(s, x[first], pivot, -0.5), x[last], pivot, -0.5);
            const vri_dd offset = vri_dd_div(s.values, weight);
            mean[middle] = vri_dd_add(offset, vri_dd_of(pivot)).hi;
            if (sd)
                sd[middle] =
                    sqrt(vri_dd_sub(s.squares, vri_dd_mul(offset, s.values)).hi / (weight.hi - 1));
        }
    }
    return VR_OK;
}

static vr_status move_over_array(vr_context *ctx, const double *x, size_t n, size_t window,
                                 double *mean, double *sd)
{
    VRI_REQUIRE(ctx, x);
    VRI_REQUIRE(ctx, mean);
    if (x == mean || x == sd)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the results cannot overwrite 'x'");
    for (size_t t = 0; t < n; t++)
        VRI_TRY(vri_check_observation(ctx, x[t]));
    return vri_moving_moments(ctx, x, n, window, mean, sd);
}

vr_status vr_moving_moments(vr_context *ctx, const double *x, size_t n, size_t window, double *mean,
                            double *sd)
{
    VRI_RETURN_SCOPED(ctx, move_over_array(ctx, x, n, window, mean, sd));
}
