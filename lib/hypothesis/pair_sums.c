/* Selects among the sums of pairs from two ascending samples. One linear pass counts the sums up to
 * a trial value, as in Monahan (1984), "Fast computation of the Hodges-Lehmann location estimator".
 * Secant steps move that value, and only the last few sums are listed and sorted. */
#include "hypothesis/pair_sums.h"

#include "kernel/sort/sort.h"

enum { MOST_LISTED = 1 << 17 };

vr_status vri_pair_sums_of(vr_context *ctx, vri_sample a, const vri_sample *b, vri_pair_sums *out)
{
    const double a_count = vri_count_of(a);
    *out = (vri_pair_sums){
        .a = a,
        .b = b ? *b : a,
        .is_unordered = !b,
        .total = b ? a_count * vri_count_of(*b) : a_count * (a_count + 1) / 2,
    };
    if (!out->b.frequencies)
        return VR_OK;

    out->b_before = VRI_SCRATCH(ctx, double, out->b.n + 1);
    VRI_ALLOCATED(out->b_before);
    for (size_t j = 0; j < out->b.n; j++)
        out->b_before[j + 1] = out->b_before[j] + out->b.frequencies[j];
    return VR_OK;
}

/* Counting */

/* How many of b[0..end) keep a + b within the trial value. Few are passed as a rule, but a branch
 * on each would be mispredicted, so they are taken four at a time. */
static inline size_t count_within(double a, const double *b, size_t end, double trial)
{
    for (; end >= 4; end -= 4)
        if (a + b[end - 4] <= trial)
            return end - (a + b[end - 1] > trial) - (a + b[end - 2] > trial) -
                   (a + b[end - 3] > trial);

    while (end > 0 && a + b[end - 1] > trial)
        end--;
    return end;
}

/* The count of the pairs of a[i] with b[0..end). An unordered pair is met twice, and so counts as a
 * half; but that of a value with itself is met once, and gets another half. */
static inline double pairs_before(const vri_pair_sums *sums, size_t i, size_t end)
{
    double partners = sums->b_before ? sums->b_before[end] : (double)end;
    if (sums->is_unordered) {
        const bool includes_itself = end > i;
        partners = (partners + includes_itself) / 2;
    }
    return vri_frequency(sums->a, i) * partners;
}

/* The sums, divided at a trial value. */
typedef struct partition {
    double count; /* of those up to it */
    double below; /* the greatest of those */
    double above; /* the least of the rest */
} partition;

static partition partition_at(const vri_pair_sums *sums, double trial)
{
    const double *a = sums->a.values;
    const double *b = sums->b.values;
    partition parts = {.count = 0, .below = -INFINITY, .above = INFINITY};

    size_t end = sums->b.n; /* it can only fall as a[i] rises */
    for (size_t i = 0; i < sums->a.n; i++) {
        end = count_within(a[i], b, end, trial);
        parts.count += pairs_before(sums, i, end);

        if (end > 0 && a[i] + b[end - 1] > parts.below)
            parts.below = a[i] + b[end - 1];
        if (end < sums->b.n && a[i] + b[end] < parts.above)
            parts.above = a[i] + b[end];
    }
    return parts;
}

/* A cheap estimate of the count, in which the middle one of each few values of a stands for them
 * all. */
static double rough_count_at(const vri_pair_sums *sums, double trial)
{
    enum { STRIDE = 17 };
    double count = 0;

    size_t end = sums->b.n;
    for (size_t first = 0; first < sums->a.n; first += STRIDE) {
        const size_t size = vri_min_size(STRIDE, sums->a.n - first);
        const size_t middle = first + size / 2;
        end = count_within(sums->a.values[middle], sums->b.values, end, trial);
        count += (double)size * pairs_before(sums, middle, end);
    }
    return count;
}

/* Lists the sums above `from` and up to `to`, and picks the least with more than `count` sums at or
 * below it. NaN if it is not among them, or if there are more than `capacity`. */
static vr_status pick_between(vr_context *ctx, const vri_pair_sums *sums, double count, double from,
                              double to, size_t capacity, double *out)
{
    const double *a = sums->a.values;
    const double *b = sums->b.values;
    double *listed = VRI_SCRATCH(ctx, double, capacity);
    double *frequencies = VRI_SCRATCH(ctx, double, capacity);
    VRI_ALLOCATED(listed && frequencies);
    *out = NAN;

    double passed = 0;
    size_t length = 0;
    size_t end = sums->b.n;
    for (size_t i = 0; i < sums->a.n; i++) {
        end = count_within(a[i], b, end, from);
        passed += pairs_before(sums, i, end);

        for (size_t j = end; j < sums->b.n && a[i] + b[j] <= to; j++) {
            if (length == capacity)
                return VR_OK;
            listed[length] = a[i] + b[j];
            frequencies[length] = pairs_before(sums, i, j + 1) - pairs_before(sums, i, j);
            length++;
        }
    }

    size_t *order;
    VRI_TRY(vri_order(ctx, listed, length, &order));
    for (size_t k = 0; k < length && passed <= count; k++) {
        passed += frequencies[order[k]];
        if (passed > count)
            *out = listed[order[k]];
    }
    return VR_OK;
}

/* Searching */

static double secant_trial(const vri_secant *secant, double count)
{
    return secant->trial + (count + 0.5 - secant->count) * secant->spacing;
}

static void update_secant(vri_secant *secant, double trial, double count, double noise)
{
    const bool shows_the_spacing =
        trial != secant->trial && fabs(count - secant->count) > fmax(noise, secant->noise);
    if (shows_the_spacing)
        secant->spacing = (trial - secant->trial) / (count - secant->count);

    secant->trial = trial;
    secant->count = count;
    secant->noise = noise;
}

typedef struct sum_search {
    double count; /* the answer is the least sum with more than this many at or below it */
    double low;   /* the sums that it may still be */
    double high;
    double least_miss; /* how near to `count` a trial has come */
    int stalls;        /* the trials since that was last halved */
} sum_search;

/* In a large sample, a few steps on rough counts come near the answer. */
static void approach(const vri_pair_sums *sums, const sum_search *search, vri_secant *secant)
{
    enum { LEAST_SAMPLE = 4096, MOST_STEPS = 4 };
    if (sums->a.n < LEAST_SAMPLE || sums->a.frequencies)
        return;

    const double noise = (double)sums->a.n;
    for (int step = 0; step < MOST_STEPS; step++) {
        const double wanted = secant_trial(secant, search->count);
        const double trial = fmin(fmax(wanted, search->low), search->high);
        const double rough_count = rough_count_at(sums, trial);

        update_secant(secant, trial, rough_count, noise);
        if (fabs(rough_count - search->count) < noise)
            return;
    }
}

/* Halves the doubles between two values, whatever their magnitudes. */
static double geometric_middle(double low, double high)
{
    if (low < 0 && high >= 0)
        return 0;
    return copysign(sqrt(fabs(low)) * sqrt(fabs(high)), low);
}

/* Secant steps are quick on smooth data. After each two that stall, one trial halves the bracket,
 * by value and by magnitude in turn, so the search ends on any data. */
static double choose_trial(const sum_search *search, const vri_secant *secant)
{
    const bool is_a_few_sums_away = search->least_miss < 3;
    const bool must_halve = search->stalls % 3 == 2;

    double trial;
    if (is_a_few_sums_away) /* step to the next sum */
        trial = secant->count > search->count ? search->high : search->low;
    else if (!must_halve)
        trial = secant_trial(secant, search->count);
    else if (search->stalls % 2 == 0)
        trial = search->low / 2 + search->high / 2;
    else
        trial = geometric_middle(search->low, search->high);

    /* A trial at the very top would not narrow the bracket. */
    return fmin(fmax(trial, search->low), nextafter(search->high, search->low));
}

/* Narrows the bracket, and returns by how many sums the trial missed. */
static double narrow(sum_search *search, partition parts)
{
    if (parts.count > search->count)
        search->high = parts.below;
    else
        search->low = parts.above;

    const double miss = fabs(parts.count - search->count - 0.5);
    search->stalls = miss < search->least_miss / 2 ? 0 : search->stalls + 1;
    search->least_miss = fmin(search->least_miss, miss);
    return miss;
}

vr_status vri_sum_past(vr_context *ctx, const vri_pair_sums *sums, double count, vri_secant *secant,
                       double *out)
{
    const double noise_of_exact_counts = 4;
    const size_t capacity = vri_min_size(sums->a.n + sums->b.n, MOST_LISTED);
    bool has_listed = false;

    sum_search search = {
        .count = count,
        .low = sums->a.values[0] + sums->b.values[0],
        .high = sums->a.values[sums->a.n - 1] + sums->b.values[sums->b.n - 1],
        .least_miss = INFINITY,
    };
    approach(sums, &search, secant);

    while (search.low < search.high) {
        const double trial = choose_trial(&search, secant);
        const partition parts = partition_at(sums, trial);
        const double miss = narrow(&search, parts);
        update_secant(secant, trial, parts.count, noise_of_exact_counts);

        /* Once, when the sums up to the answer would fit twice over with a margin, list them. */
        const double to_list = 1.5 * miss + 50;
        if (has_listed || search.low >= search.high || 2 * to_list >= (double)capacity)
            continue;

        const double reach = to_list * secant->spacing;
        const bool is_too_high = parts.count > count;
        const double from = is_too_high ? trial - reach : trial;
        const double to = is_too_high ? trial : trial + reach;
        VRI_TRY(pick_between(ctx, sums, count, from, to, capacity, out));
        if (!isnan(*out))
            return VR_OK;
        has_listed = true;
    }

    *out = search.low;
    return VR_OK;
}

/* The sum of the values that stand this far through each sample. */
static double sum_at_share(const vri_pair_sums *sums, double share)
{
    const size_t i = (size_t)(share * (double)sums->a.n);
    const size_t j = (size_t)(share * (double)sums->b.n);
    return sums->a.values[i] + sums->b.values[j];
}

vr_status vri_median_sum(vr_context *ctx, const vri_pair_sums *sums, vri_secant *secant,
                         double *out)
{
    const double half = sums->total / 2;
    const double lower_quartiles = sum_at_share(sums, 0.25);
    const double upper_quartiles = sum_at_share(sums, 0.75);
    *secant = (vri_secant){
        .trial = lower_quartiles / 2 + upper_quartiles / 2,
        .count = half,
        .spacing = (upper_quartiles - lower_quartiles) / sums->total,
        .noise = INFINITY, /* the count is a mere guess */
    };

    double lower_middle;
    VRI_TRY(vri_sum_past(ctx, sums, nextafter(half, 0), secant, &lower_middle));

    const partition parts = partition_at(sums, lower_middle);
    const double upper_middle = parts.count > half ? lower_middle : parts.above;
    *out = lower_middle / 2 + upper_middle / 2;
    return VR_OK;
}
