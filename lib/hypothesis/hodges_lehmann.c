/* Hodges and Lehmann (1963), "Estimates of location based on rank tests". The estimate is the
 * median of the Walsh averages (x[i] + x[j]) / 2, or of the differences x[i] - y[j]. The interval
 * runs from the kth of them to the kth from the top, where k is the rank test's critical value. */
#include "hypothesis/hodges_lehmann.h"

#include "hypothesis/pair_sums.h"
#include "hypothesis/rank_distributions.h"

/* Half of each value, so that no sum overflows. A negated sample is reversed to stay ascending. */
static vr_status halve(vr_context *ctx, vri_sample x, bool negate, vri_sample *out)
{
    double *values = VRI_SCRATCH(ctx, double, x.n);
    double *frequencies = VRI_SCRATCH(ctx, double, x.frequencies ? x.n : 0);
    VRI_ALLOCATED(values && frequencies);

    const double factor = negate ? -0.5 : 0.5;
    for (size_t i = 0; i < x.n; i++) {
        const size_t from = negate ? x.n - 1 - i : i;
        values[i] = x.values[from] * factor;
        if (x.frequencies)
            frequencies[i] = x.frequencies[from];
    }

    *out = x;
    out->values = values;
    out->frequencies = x.frequencies ? frequencies : NULL;
    return VR_OK;
}

/* The Walsh averages of x if y is NULL; otherwise half of each difference. */
static vr_status sums_of_halves(vr_context *ctx, vri_sample x, const vri_sample *y,
                                vri_pair_sums *out)
{
    vri_sample half_x;
    VRI_TRY(halve(ctx, x, false, &half_x));
    if (!y)
        return vri_pair_sums_of(ctx, half_x, NULL, out);

    vri_sample minus_half_y;
    VRI_TRY(halve(ctx, *y, true, &minus_half_y));
    return vri_pair_sums_of(ctx, half_x, &minus_half_y, out);
}

/* The depth is the greatest k with P(T < k) <= tail, where T is V for m values if n is 0, and
 * otherwise U. It is found as if there were no ties, which only add to the coverage. */

static double approximate_depth(double m, double n, double tail)
{
    const double pairs = n > 0 ? m * n : m * (m + 1) / 2;
    const double variance = pairs * (n > 0 ? m + n + 1 : 2 * m + 1) / 12;
    const double depth = pairs / 2 + 0.5 + vri_normal_quantile(tail, VRI_LOWER) * sqrt(variance);
    return fmin(floor(depth), pairs);
}

static vr_status exact_depth(vr_context *ctx, size_t m, size_t n, double tail, double *depth)
{
    vri_rank_distribution null;
    if (n > 0)
        VRI_TRY(vri_rank_sum_distribution(ctx, NULL, m, n, &null));
    else
        VRI_TRY(vri_signed_rank_distribution(ctx, NULL, m, &null));

    const double most = tail * (1 + 1e-12); /* a chance that equals the tail must pass */
    size_t k = 0;
    double up_to_k = null.mass[0];
    while (2 * k + 1 < null.count && up_to_k <= most) {
        k++;
        up_to_k += null.mass[2 * k];
    }

    *depth = (double)k;
    return VR_OK;
}

vr_status vri_hodges_lehmann(vr_context *ctx, vri_sample x, const vri_sample *y,
                             const vr_rank_test_options *options, vr_test_result *out)
{
    vri_pair_sums sums;
    vri_secant secant;
    double median;
    VRI_TRY(sums_of_halves(ctx, x, y, &sums));
    VRI_TRY(vri_median_sum(ctx, &sums, &secant, &median));

    const double m = vri_count_of(x);
    const double n = y ? vri_count_of(*y) : 0;
    const double tail = vri_tail_share(options->conf_level, options->alternative);
    double depth;
    if (fmax(m, n) > VRI_EXACT_BY_DEFAULT)
        depth = approximate_depth(m, n, tail);
    else
        VRI_TRY(exact_depth(ctx, (size_t)m, (size_t)n, tail, &depth));

    vri_interval interval = {.low = -INFINITY, .high = INFINITY};
    if (depth >= 1 && options->alternative != VR_LESS)
        VRI_TRY(vri_sum_past(ctx, &sums, depth - 1, &secant, &interval.low));
    if (depth >= 1 && options->alternative != VR_GREATER)
        VRI_TRY(vri_sum_past(ctx, &sums, sums.total - depth, &secant, &interval.high));

    const double scale = y ? 2 : 1; /* the differences were halved */
    out->estimate = scale * median;
    out->conf_low = scale * interval.low;
    out->conf_high = scale * interval.high;
    return VR_OK;
}
