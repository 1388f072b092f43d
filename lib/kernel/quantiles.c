/* Quantiles of a sample in any order, by the quickest of three methods that succeeds:
 *
 *  1. Sifting, for a few quantiles of a long sample. A subsample shows a narrow band of values
 *     round each quantile, one pass keeps the values in the bands, and selection works on those:
 *     Floyd and Rivest (1975), "Expected time bounds for selection".
 *  2. Selection among a copy of all the values.
 *  3. Sorting, which never fails and can take frequencies.
 *
 * The first two leave NaN for a quantile that they did not find. */
#include "kernel/quantiles.h"

#include "kernel/quantile_position.h"
#include "kernel/random.h"
#include "kernel/ranks.h"
#include "kernel/scans.h"
#include "kernel/sort/select.h"

enum {
    LEAST_TO_SIFT = 50000,
    SIFTED_AT_ONCE = 4096,
    MAX_SELECTIONS = 8, /* for more quantiles, a sort is quicker */
};

/* A band reaches this many standard errors each way from the quantile's rank in the subsample,
 * and this many ranks more. */
enum { BAND_ERRORS = 4, BAND_EXTRA_RANKS = 4 };

/* Selection */

/* `values` are the n order statistics from rank `first_rank`, in any order. */
static double select_quantile(double *values, size_t n, size_t first_rank, vri_quantile_position at)
{
    const bool lies_outside =
        at.rank < (double)first_rank || at.next_rank >= (double)(first_rank + n);
    if (lies_outside)
        return NAN;

    const size_t place = (size_t)at.rank - first_rank;
    if (!vri_select_rank(values, n, place))
        return NAN;

    /* The next order statistic is the least of those that follow. */
    double next = at.next_rank > at.rank ? INFINITY : values[place];
    for (size_t i = place + 1; i < n; i++)
        next = values[i] < next ? values[i] : next;

    return vri_between_values(values[place], next, at.share);
}

static vr_status select_quantiles(vr_context *ctx, vri_sample x, const double *p, size_t count,
                                  int type, double *out)
{
    double *values = VRI_SCRATCH(ctx, double, x.n);
    VRI_ALLOCATED(values);

    /* The next value overwrites a NaN. */
    size_t n = 0;
    for (size_t i = 0; i < x.n; i++) {
        values[n] = x.values[i];
        n += !isnan(x.values[i]);
    }

    for (size_t k = 0; k < count; k++)
        out[k] = select_quantile(values, n, 0, vri_quantile_position_of(p[k], (double)n, type));
    return VR_OK;
}

/* Sifting */

/* One value at random from each of `size` equal stretches of x, sorted and without NaN. */
static vr_status draw_subsample(vr_context *ctx, vri_sample x, size_t size, vri_sample *out)
{
    double *drawn = VRI_SCRATCH(ctx, double, size);
    VRI_ALLOCATED(drawn);

    vri_random random = vri_random_seeded(x.n);
    const size_t stretch = x.n / size;
    for (size_t i = 0; i < size; i++) {
        const size_t offset = (size_t)(vri_random_bits(&random) % stretch);
        drawn[i] = x.values[i * stretch + offset];
    }

    return vri_ascending(ctx, (vri_sample){.values = drawn, .n = size}, out);
}

/* Bands that almost surely hold the quantiles. Among m values, the count below the quantile of
 * probability p is binomial, with mean m p and variance m p (1 - p). */
static void choose_bands(vri_sample subsample, const double *p, size_t count, vri_sieve *sieve)
{
    const double m = (double)subsample.n;

    for (size_t band = 0; band < VRI_SIEVE_BANDS; band++) {
        const double probability = p[band % count]; /* a spare band repeats another */
        const double rank = probability * m;
        const double margin = BAND_ERRORS * sqrt(rank * (1 - probability)) + BAND_EXTRA_RANKS;

        const double lowest = rank - margin;
        const double highest = rank + margin;
        sieve->low[band] = lowest > 0 ? subsample.values[(size_t)lowest] : -INFINITY;
        sieve->high[band] = highest < m ? subsample.values[(size_t)highest] : INFINITY;
    }
}

/* Finds each quantile among the kept values of its own band. `n` is the size of the whole sample,
 * without its NaNs. */
static void select_within_bands(const vri_sieve *sieve, double *kept, size_t kept_count, size_t n,
                                const double *p, size_t count, int type, double *out)
{
    size_t end = 0; /* of the last band, among the kept values */

    for (size_t band = 0; band < count; band++) {
        /* What is up to the end of a lower band needs no second look. */
        const bool lies_above_last = band > 0 && sieve->low[band] > sieve->high[band - 1];
        size_t start = lies_above_last ? end : 0;

        start += vri_partition_below(kept + start, kept_count - start, sieve->low[band]);
        end = start + vri_partition_up_to(kept + start, kept_count - start, sieve->high[band]);

        const vri_quantile_position at = vri_quantile_position_of(p[band], (double)n, type);
        out[band] = select_quantile(kept + start, end - start, sieve->below[band], at);
    }
}

static vr_status sift_quantiles(vr_context *ctx, vri_sample x, const double *p, size_t count,
                                int type, double *out)
{
    /* This size balances the work on the subsample against that on the bands. */
    const size_t subsample_size = (size_t)(pow((double)x.n, 2.0 / 3) / 2);
    vri_sample subsample;
    VRI_TRY(draw_subsample(ctx, x, subsample_size, &subsample));

    vri_sieve sieve = {0};
    choose_bands(subsample, p, count, &sieve);

    /* The widest band, the median's, holds about BAND_ERRORS n / sqrt(subsample_size) values. */
    const size_t room =
        (size_t)((BAND_ERRORS + 1) * (double)count * (double)x.n / sqrt((double)subsample_size));
    double *kept = VRI_SCRATCH(ctx, double, room + SIFTED_AT_ONCE + VRI_SIEVE_SPILL);
    VRI_ALLOCATED(kept);

    size_t kept_count = 0;
    for (size_t first = 0; first < x.n; first += SIFTED_AT_ONCE) {
        /* Heavy ties overfill the bands. */
        if (kept_count > room)
            return VR_OK;

        const size_t length = vri_min_size(SIFTED_AT_ONCE, x.n - first);
        kept_count += VRI_BEST(ctx, vri_sift)(&sieve, x.values + first, length, kept + kept_count);
    }

    if (!sieve.has_infinity)
        select_within_bands(&sieve, kept, kept_count, x.n - sieve.missing, p, count, type, out);
    return VR_OK;
}

/* The three methods in turn */

static bool all_are_found(const double *quantiles, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (isnan(quantiles[k]))
            return false;
    return true;
}

static vr_status find_quantiles(vr_context *ctx, vri_sample x, const double *p, size_t count,
                                int type, double *out)
{
    for (size_t k = 0; k < count; k++)
        out[k] = NAN;

    const bool suits_sifting =
        !x.frequencies && count > 0 && count <= VRI_SIEVE_BANDS && x.n >= LEAST_TO_SIFT;
    if (suits_sifting)
        VRI_TRY(sift_quantiles(ctx, x, p, count, type, out));
    if (all_are_found(out, count))
        return VR_OK;

    /* Sifting finds nothing if a value is infinite, so only now is there a need to look. */
    VRI_TRY(vri_refuse_infinite(ctx, x));

    if (!x.frequencies && count <= MAX_SELECTIONS)
        VRI_TRY(select_quantiles(ctx, x, p, count, type, out));
    if (all_are_found(out, count))
        return VR_OK;

    vri_sample ascending;
    VRI_TRY(vri_ascending(ctx, x, &ascending));
    return vri_ascending_quantiles(ctx, ascending, p, count, type, out);
}

vr_status vri_quantiles(vr_context *ctx, vri_sample x, const double *p, size_t count, int type,
                        double *out)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    VRI_TRY(find_quantiles(ctx, x, p, count, type, out));
    vri_scratch_release(ctx, mark);
    return VR_OK;
}
