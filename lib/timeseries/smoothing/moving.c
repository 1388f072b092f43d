/* Moving means and SDs. A running sum would remember a spike after it had left, so nothing that is
 * outside a window is ever added. As in van Herk (1992), each window is a stretch that ends before
 * a pivot and one that starts at it. */
#include "timeseries/series.h"

/* Of the deviations from the pivot. */
typedef struct sums {
    vri_dd values;
    vri_dd squares;
} sums;

static sums with_value(sums s, double x, double pivot, double weight)
{
    const vri_dd deviation = vri_two_sum(x, -pivot);
    const vri_dd weighted = vri_dd_scale(deviation, weight);

    return (sums){
        .values = vri_dd_add(s.values, weighted),
        .squares = vri_dd_add(s.squares, vri_dd_mul(weighted, deviation)),
    };
}

static sums joined(sums a, sums b)
{
    return (sums){
        .values = vri_dd_add(a.values, b.values),
        .squares = vri_dd_add(a.squares, b.squares),
    };
}

/* Fills the steps whose windows would pass an end. */
static void blank_ends(double *values, size_t n, size_t count)
{
    for (size_t t = 0; t < count; t++) {
        values[t] = NAN;
        values[n - 1 - t] = NAN;
    }
}

vr_status vri_moving_moments(vr_context *ctx, const double *x, size_t n, size_t window,
                             double *mean, double *sd)
{
    if (window < 2)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "a window needs 2 values or more");

    /* To be centred, an even window takes one more value, with half weights at its ends. */
    const bool is_even = window % 2 == 0;
    const size_t span = is_even ? window + 1 : window;
    if (span > n)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the series is too short for a window of %zu: it has %zu steps", window, n);

    sums *before = VRI_SCRATCH(ctx, sums, span); /* of so many values before the pivot */
    VRI_ALLOCATED(before);

    blank_ends(mean, n, span / 2);
    if (sd)
        blank_ends(sd, n, span / 2);

    const vri_dd weight = vri_dd_of((double)window);
    for (size_t at = span - 1; at < n; at += span) {
        const double pivot = x[at];
        for (size_t k = 1; k < span; k++)
            before[k] = with_value(before[k - 1], x[at - k], pivot, 1);

        sums after = {0};
        for (size_t last = at; last < vri_min_size(at + span, n); last++) {
            const size_t first = last + 1 - span;
            const size_t middle = last - span / 2;
            after = with_value(after, x[last], pivot, 1);

            sums whole = joined(before[at - first], after);
            if (is_even) {
                whole = with_value(whole, x[first], pivot, -0.5);
                whole = with_value(whole, x[last], pivot, -0.5);
            }

            const vri_dd offset = vri_dd_div(whole.values, weight);
            mean[middle] = vri_dd_add(offset, vri_dd_of(pivot)).hi;
            if (sd) {
                const vri_dd centred = vri_dd_sub(whole.squares, vri_dd_mul(offset, whole.values));
                sd[middle] = sqrt(centred.hi / (weight.hi - 1));
            }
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
