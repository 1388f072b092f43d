/* Hodges and Lehmann (1963), "Estimates of location based on rank tests". A linear pass counts
 * the pairs up to a trial value, and a search moves the value. Only the last few pairs are listed.
 */
#include "hypothesis/rank_tests.h"
#include "kernel/sort/sort.h"

enum { MOST_LISTED = 1 << 17, AIM_FROM = 4096, STRIDE = 17 };

/* All sums a[i] + b[j] of two ascending samples. */
typedef struct pair_sums {
    vri_sample a, b;
    double *b_before; /* the count of b's values before each place, if it has frequencies */
    bool unordered;   /* a is b, and only the pairs i <= j count */
    double total;
} pair_sums;

typedef struct cut {
    double count;        /* of the sums up to the trial value */
    double below, above; /* the greatest of those, and the least of the rest */
} cut;

/* How many of b[0..j) keep a + b within the trial value. Few are passed as a rule, but a branch on
 * each would be mispredicted. */
static inline size_t count_within(double a, const double *b, size_t j, double trial)
{
    for (; j >= 4; j -= 4)
        if (a + b[j - 4] <= trial)
            return j - (a + b[j - 1] > trial) - (a + b[j - 2] > trial) - (a + b[j - 3] > trial);
    while (j > 0 && a + b[j - 1] > trial)
        j--;
    return j;
}

/* The pairs of a[i] with b[0..j). Unordered pairs come twice, so each counts as a half. */
static inline double pairs_before(const pair_sums *sums, size_t i, size_t j)
{
    const double count = sums->b_before ? sums->b_before[j] : (double)j;
    return vri_frequency(sums->a, i) * (sums->unordered ? (count + (j > i)) / 2 : count);
}

static cut cut_at(const pair_sums *sums, double trial)
{
    const double *a = sums->a.values, *b = sums->b.values;
    cut c = {0, -INFINITY, INFINITY};
    for (size_t i = 0, j = sums->b.n; i < sums->a.n; i++) {
        j = count_within(a[i], b, j, trial);
        c.count += pairs_before(sums, i, j);
        if (j > 0 && a[i] + b[j - 1] > c.below)
            c.below = a[i] + b[j - 1];
        if (j < sums->b.n && a[i] + b[j] < c.above)
            c.above = a[i] + b[j];
    }
    return c;
}

/* Lists the sums above `from` and up to `to`, and picks the least with more than `count` sums at or
 * below it. NaN if it is not among them, or if they do not fit the room. */
static vr_status pick_between(vr_context *ctx, const pair_sums *sums, double count, double from,
                              double to, size_t room, double *out)
{
    const double *a = sums->a.values, *b = sums->b.values;
    double *listed = VRI_SCRATCH(ctx, double, room), *counts = VRI_SCRATCH(ctx, double, room);
    VRI_ALLOCATED(listed && counts);
    double passed = 0;
    size_t n = 0, *order;
    *out = NAN;
    for (size_t i = 0, j = sums->b.n; i < sums->a.n; i++) {
        j = count_within(a[i], b, j, from);
        passed += pairs_before(sums, i, j);
        for (size_t k = j; k < sums->b.n && a[i] + b[k] <= to; k++) {
            if (n == room)
                return VR_OK;
            listed[n] = a[i] + b[k];
            counts[n++] = pairs_before(sums, i, k + 1) - pairs_before(sums, i, k);
        }
    }
    VRI_TRY(vri_order(ctx, listed, n, &order));
    for (size_t k = 0; k < n && passed <= count; k++) {
        passed += counts[order[k]];
        *out = passed > count ? listed[order[k]] : NAN;
    }
    return VR_OK;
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
    double noise;        /* a change of count that says little about the spacing */
} bearing;

static double next_trial(const bearing *last, double count)
{
    return last->trial + (count + 0.5 - last->count) * last->spacing;
}

static void take_bearing(bearing *last, double trial, double count, double noise)
{
    if (trial != last->trial && fabs(count - last->count) > fmax(noise, last->noise))
        last->spacing = (trial - last->trial) / (count - last->count);
    *last = (bearing){trial, count, last->spacing, noise};
}

/* Cheap steps first, in which the middle one of each STRIDE values of a stands for them all. */
static void aim(const pair_sums *sums, double count, double low, double high, bearing *last)
{
    const size_t n = sums->a.n;
    for (int step = 0; step < 4 && n >= AIM_FROM && !sums->a.frequencies; step++) {
        const double trial = fmin(fmax(next_trial(last, count), low), high);
        double rough = 0;
        for (size_t first = 0, j = sums->b.n; first < n; first += STRIDE) {
            const size_t size = vri_min_size(STRIDE, n - first), i = first + size / 2;
            j = count_within(sums->a.values[i], sums->b.values, j, trial);
            rough += (double)size * pairs_before(sums, i, j);
        }
        take_bearing(last, trial, rough, (double)n);
        if (fabs(rough - count) < (double)n)
            return;
    }
}

/* The least sum that has more than `count` sums at or below it. Secant steps are quick on smooth
 * data. After two in a row that fail to halve the miss, one halves the bracket, so the search ends.
 */
static vr_status sum_past(vr_context *ctx, const pair_sums *sums, double count, bearing *last,
                          double *out)
{
    double low = sums->a.values[0] + sums->b.values[0];
    double high = sums->a.values[sums->a.n - 1] + sums->b.values[sums->b.n - 1];
    double least_miss = INFINITY;
    size_t room = vri_min_size(sums->a.n + sums->b.n, MOST_LISTED); /* 0 once it has been tried */
    aim(sums, count, low, high, last);
    for (int stalls = 0; low < high;) {
        double trial = next_trial(last, count);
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
        take_bearing(last, trial, c.count, 4);
        const double miss = fabs(c.count - count - 0.5);
        stalls = miss < least_miss / 2 ? 0 : stalls + 1;
        least_miss = fmin(least_miss, miss);
        const double reach = (1.5 * miss + 50) * last->spacing;
        if (low < high && 3 * miss + 100 < (double)room) {
            const double from = c.count > count ? trial - reach : trial;
            const double to = c.count > count ? trial : trial + reach;
            VRI_TRY(pick_between(ctx, sums, count, from, to, room, out));
            if (!isnan(*out))
                return VR_OK;
            room = 0;
        }
    }
    *out = low;
    return VR_OK;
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
    if (sums.b.frequencies) {
        sums.b_before = VRI_SCRATCH(ctx, double, sums.b.n + 1);
        VRI_ALLOCATED(sums.b_before);
        for (size_t j = 0; j < sums.b.n; j++)
            sums.b_before[j + 1] = sums.b_before[j] + sums.b.frequencies[j];
    }

    const double quartiles[] = {sum_at_share(&sums, 0.25), sum_at_share(&sums, 0.75)};
    bearing last = {quartiles[0] / 2 + quartiles[1] / 2, sums.total / 2,
                    (quartiles[1] - quartiles[0]) / sums.total, INFINITY}; /* a mere guess */
    double lower_middle;
    VRI_TRY(sum_past(ctx, &sums, nextafter(sums.total / 2, 0), &last, &lower_middle));
    const cut middle = cut_at(&sums, lower_middle);
    const double upper_middle = middle.count > sums.total / 2 ? lower_middle : middle.above;
    out->estimate = scale * (lower_middle / 2 + upper_middle / 2);

    const double tail = vri_tail_share(opt->conf_level, opt->alternative);
    double depth, low = -INFINITY, high = INFINITY;
    VRI_TRY(interval_depth(ctx, m, n, tail, &depth));
    if (depth >= 1 && opt->alternative != VR_LESS)
        VRI_TRY(sum_past(ctx, &sums, depth - 1, &last, &low));
    if (depth >= 1 && opt->alternative != VR_GREATER)
        VRI_TRY(sum_past(ctx, &sums, sums.total - depth, &last, &high));
    out->conf_low = scale * low;
    out->conf_high = scale * high;
    return VR_OK;
}
