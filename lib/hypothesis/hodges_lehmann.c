/* Hodges and Lehmann (1963), "Estimates of location based on rank tests". The pairs are never
 * listed: a linear pass counts those up to a trial value, and a search moves the value. */
#include "descriptives/ranks.h"
#include "hypothesis/rank_tests.h"

/* All sums a[i] + b[j] of two ascending samples. */
typedef struct pair_sums {
    vri_sample a, b;
    double *b_before; /* the count of b's values before each place */
    bool unordered;   /* a is b, and only the pairs i <= j count */
    double total;
} pair_sums;

typedef struct cut {
    double count;        /* of the sums up to the trial value */
    double below, above; /* the greatest of those, and the least of the rest */
} cut;

static cut cut_at(const pair_sums *sums, double trial)
{
    const double *a = sums->a.values, *b = sums->b.values;
    cut c = {0, -INFINITY, INFINITY};
    for (size_t i = 0, j = sums->b.n; i < sums->a.n; i++) {
        while (j > 0 && a[i] + b[j - 1] > trial)
            j--;
        c.count += vri_frequency(sums->a, i) * (sums->b_before[j] + (sums->unordered && j > i));
        if (j > 0 && a[i] + b[j - 1] > c.below)
            c.below = a[i] + b[j - 1];
        if (j < sums->b.n && a[i] + b[j] < c.above)
            c.above = a[i] + b[j];
    }
    c.count /= sums->unordered ? 2 : 1;
    return c;
}

/* Halves the doubles between two values, whatever their magnitudes. */
static double geometric_middle(double low, double high)
{
    return low < 0 && high >= 0 ? 0 : copysign(sqrt(fabs(low)) * sqrt(fabs(high)), low);
}

/* What the passes so far have shown, which starts each search near its end. */
typedef struct bearing {
    double trial, count; /* of the last pass */
    double spacing;      /* of the sums near it */
} bearing;

/* The least sum that has more than `count` sums at or below it. Secant steps are quick on smooth
 * data. After two in a row that fail to halve the miss, one halves the bracket, so the search ends.
 */
static double sum_past(const pair_sums *sums, double count, bearing *last)
{
    double low = sums->a.values[0] + sums->b.values[0];
    double high = sums->a.values[sums->a.n - 1] + sums->b.values[sums->b.n - 1];
    double least_miss = INFINITY;
    for (int stalls = 0; low < high;) {
        double trial = last->trial + (count + 0.5 - last->count) * last->spacing;
        if (least_miss < 3) /* each pass now steps to the next sum */
            trial = last->count > count ? high : low;
        else if (stalls % 3 == 2)
            trial = stalls % 2 ? geometric_middle(low, high) : low / 2 + high / 2;
        trial = fmin(fmax(trial, low), nextafter(high, low));
        const cut c = cut_at(sums, trial);
        if (c.count > count)
            high = c.below;
        else
            low = c.above;
        if (trial != last->trial && fabs(c.count - last->count) > 4) /* fewer say little */
            last->spacing = (trial - last->trial) / (c.count - last->count);
        last->trial = trial;
        last->count = c.count;
        const double miss = fabs(c.count - count - 0.5);
        stalls = miss < least_miss / 2 ? 0 : stalls + 1;
        least_miss = fmin(least_miss, miss);
    }
    return low;
}

/* The sum of the values that stand this far through each sample. */
static double sum_at_share(const pair_sums *sums, double share)
{
    return sums->a.values[(size_t)(share * (double)sums->a.n)] +
           sums->b.values[(size_t)(share * (double)sums->b.n)];
}

/* Half of each value, so that no sum overflows; a negated sample is reversed to stay ascending. */
static vr_status halve(vr_context *ctx, vri_sample x, bool negate, vri_sample *out)
{
    double *values = VRI_SCRATCH(ctx, double, x.n);
    double *counts = VRI_SCRATCH(ctx, double, x.frequencies ? x.n : 0);
    VRI_ALLOCATED(values && counts);
    for (size_t i = 0; i < x.n; i++) {
        const size_t from = negate ? x.n - 1 - i : i;
        values[i] = x.values[from] * (negate ? -0.5 : 0.5);
        if (x.frequencies)
            counts[i] = x.frequencies[from];
    }
    *out = (vri_sample){x.name, values, x.frequencies ? counts : NULL, x.n};
    return VR_OK;
}

/* The greatest k with P(T < k) <= tail, where T is V for m values if n is 0, and otherwise U. The
 * interval runs from the kth sum to the kth from the top. Ties only add to its coverage. */
static vr_status interval_depth(vr_context *ctx, double m, double n, double tail, double *depth)
{
    if (fmax(m, n) > VRI_EXACT_BY_DEFAULT) {
        const double total = n > 0 ? m * n : m * (m + 1) / 2;
        const double variance = total * (n > 0 ? m + n + 1 : 2 * m + 1) / 12;
        const double k = total / 2 + 0.5 + vri_normal_quantile(tail, VRI_LOWER) * sqrt(variance);
        *depth = fmin(floor(k), total);
        return VR_OK;
    }
    vri_rank_law law;
    VRI_TRY(n > 0 ? vri_rank_sum_law(ctx, NULL, (size_t)m, (size_t)n, &law)
                  : vri_signed_rank_law(ctx, NULL, (size_t)m, &law));
    size_t k = 0;
    for (double mass = law.mass[0]; 2 * k + 1 < law.count && mass <= tail * (1 + 1e-12);)
        mass += law.mass[2 * ++k];
    *depth = (double)k;
    return VR_OK;
}

vr_status vri_hodges_lehmann(vr_context *ctx, vri_sample x, const vri_sample *y,
                             const vr_rank_test_options *opt, vr_test_result *out)
{
    const double m = vri_count_of(x), n = y ? vri_count_of(*y) : 0, scale = y ? 2 : 1;
    pair_sums sums = {.unordered = !y, .total = y ? m * n : m * (m + 1) / 2};
    VRI_TRY(halve(ctx, x, false, &sums.a));
    sums.b = sums.a;
    if (y)
        VRI_TRY(halve(ctx, *y, true, &sums.b));
    sums.b_before = VRI_SCRATCH(ctx, double, sums.b.n + 1);
    VRI_ALLOCATED(sums.b_before);
    for (size_t j = 0; j < sums.b.n; j++)
        sums.b_before[j + 1] = sums.b_before[j] + vri_frequency(sums.b, j);

    const double quartiles[] = {sum_at_share(&sums, 0.25), sum_at_share(&sums, 0.75)};
    bearing last = {quartiles[0] / 2 + quartiles[1] / 2, sums.total / 2,
                    (quartiles[1] - quartiles[0]) / sums.total};
    const double lower_middle = sum_past(&sums, nextafter(sums.total / 2, 0), &last);
    const cut middle = cut_at(&sums, lower_middle);
    const double upper_middle = middle.count > sums.total / 2 ? lower_middle : middle.above;
    out->estimate = scale * (lower_middle / 2 + upper_middle / 2);

    const double tail = (1 - opt->conf_level) / (opt->alternative == VR_TWO_SIDED ? 2 : 1);
    double depth;
    VRI_TRY(interval_depth(ctx, m, n, tail, &depth));
    out->conf_low = -INFINITY;
    out->conf_high = INFINITY;
    if (depth >= 1 && opt->alternative != VR_LESS)
        out->conf_low = scale * sum_past(&sums, depth - 1, &last);
    if (depth >= 1 && opt->alternative != VR_GREATER)
        out->conf_high = scale * sum_past(&sums, sums.total - depth, &last);
    return VR_OK;
}
