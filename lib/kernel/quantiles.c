#include "kernel/quantiles.h"

#include <float.h>

#include "kernel/random.h"
#include "kernel/ranks.h"
#include "kernel/scans.h"
#include "kernel/sort/sort.h"

enum { SIFT_FROM = 50000, RUN = 4096, MAX_PASSES = 200, MAX_SELECTIONS = 8 };

/* A quantile lies `share` of the way from one order statistic to the next. Ranks count from 0. */
typedef struct position {
    double rank, next, share;
} position;

static position position_of(double p, double n, int type)
{
    static const double alpha[] = {[4] = 0, 0.5, 0, 1, 1.0 / 3, 0.375};
    static const double beta[] = {[4] = 1, 0.5, 0, 1, 1.0 / 3, 0.375};
    double at = type == 3  ? n * p - 0.5
                : type < 3 ? n * p
                           : alpha[type] + p * (n + 1 - alpha[type] - beta[type]);
    /* 100 x 0.07 is meant to be 7, though it rounds to a little more. */
    if (fabs(at - round(at)) <= 2 * DBL_EPSILON * (fabs(at) + (type == 3)))
        at = round(at);
    double whole = floor(at), share = at - whole;
    if (type <= 3)
        share = share > 0 ? 1 : type == 2 ? 0.5 : type == 3 && fmod(whole, 2) != 0;
    if (share == 1)
        whole++, share = 0;
    return (position){fmin(fmax(whole, 1), n) - 1, fmin(fmax(whole + (share > 0), 1), n) - 1,
                      share};
}

static double interpolate(double a, double b, double share)
{
    return a == b ? a : isfinite(b - a) ? a + share * (b - a) : (1 - share) * a + share * b;
}

/* An ascending sample, read by rank. */
typedef struct order_statistics {
    vri_sample x;
    double n, *cumulative; /* of the frequencies, if there are any */
} order_statistics;

static vr_status index_ranks(vr_context *ctx, vri_sample ascending, order_statistics *out)
{
    *out = (order_statistics){ascending, (double)ascending.n, NULL};
    if (!ascending.frequencies)
        return VR_OK;
    *out = (order_statistics){ascending, 0, VRI_SCRATCH(ctx, double, ascending.n)};
    VRI_ALLOCATED(out->cumulative);
    for (size_t i = 0; i < ascending.n; i++)
        out->cumulative[i] = out->n += ascending.frequencies[i];
    return VR_OK;
}

static double value_at_rank(const order_statistics *s, double rank)
{
    size_t low = s->cumulative ? 0 : (size_t)rank, high = s->cumulative ? s->x.n - 1 : low;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (s->cumulative[middle] > rank)
            high = middle;
        else
            low = middle + 1;
    }
    return s->x.values[low] + 0.0; /* -0 becomes 0 */
}

vr_status vri_ascending_quantiles(vr_context *ctx, vri_sample ascending, const double *p,
                                  size_t count, int type, double *out)
{
    order_statistics s;
    VRI_TRY(index_ranks(ctx, ascending, &s));
    for (size_t k = 0; k < count; k++) {
        const position at = position_of(p[k], s.n, type);
        out[k] = s.n > 0
                     ? interpolate(value_at_rank(&s, at.rank), value_at_rank(&s, at.next), at.share)
                     : NAN;
    }
    vri_free(&ctx->scratch, s.cumulative);
    return VR_OK;
}

/* The values nearest a centre are consecutive, so bisection finds the first of them. */
static double distance_at_rank(const order_statistics *s, double centre, double rank)
{
    double low = 0, high = s->n - 1 - rank;
    while (low < high) {
        const double first = low + floor((high - low) / 2);
        if (centre - value_at_rank(s, first) > value_at_rank(s, first + rank + 1) - centre)
            low = first + 1;
        else
            high = first;
    }
    return fmax(centre - value_at_rank(s, low), value_at_rank(s, low + rank) - centre);
}

vr_status vri_median_distance(vr_context *ctx, vri_sample ascending, double centre, double *out)
{
    order_statistics s;
    VRI_TRY(index_ranks(ctx, ascending, &s));
    const position at = position_of(0.5, s.n, VRI_DEFAULT_QUANTILE);
    *out = s.n > 0 ? interpolate(distance_at_rank(&s, centre, at.rank),
                                 distance_at_rank(&s, centre, at.next), at.share)
                   : NAN;
    vri_free(&ctx->scratch, s.cumulative);
    return VR_OK;
}

/* Moves the values below `limit` to the front, without branching, and counts them. */
static size_t partition(double *values, size_t n, double limit)
{
    size_t front = 0;
    for (size_t i = 0; i < n; i++) {
        const double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += value < limit;
    }
    return front;
}

/* Hoare's (1961) selection of one rank, with nothing less after it. False if the pivots were so
 * unlucky that it is better to sort. */
static bool select_rank(double *values, size_t n, size_t rank)
{
    vri_random random = vri_random_seeded(n);
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        const double pivot = values[vri_random_below(&random, n)];
        size_t front = partition(values, n, pivot);
        if (front == 0) { /* the pivot is the least, and may have many equals */
            front = partition(values, n, nextafter(pivot, INFINITY));
            if (rank < front)
                return true;
        }
        if (rank < front)
            n = front;
        else
            values += front, n -= front, rank -= front;
    }
    return false;
}

/* The quantile, where `values` are the n order statistics from rank `first`; else NaN. */
static double select_quantile(double *values, size_t n, size_t first, position at)
{
    if (at.rank < (double)first || at.next >= (double)(first + n))
        return NAN;
    const size_t rank = (size_t)at.rank - first;
    if (!select_rank(values, n, rank))
        return NAN;
    double next = at.next > at.rank ? INFINITY : values[rank];
    for (size_t i = rank + 1; i < n; i++)
        next = values[i] < next ? values[i] : next;
    return interpolate(values[rank], next, at.share);
}

/* Bands that almost surely hold the quantiles, judged from a sample of that size. */
static vr_status choose_bands(vr_context *ctx, vri_sample x, const double *p, size_t count,
                              size_t size, vri_sieve *sieve)
{
    double *sample = VRI_SCRATCH(ctx, double, size), *sorted;
    VRI_ALLOCATED(sample);
    vri_random random = vri_random_seeded(x.n);
    const size_t stride = x.n / size;
    for (size_t i = 0; i < size; i++)
        sample[i] = x.values[i * stride + (size_t)(vri_random_bits(&random) % stride)];
    VRI_TRY(vri_sorted(ctx, sample, size, &sorted));
    while (size > 0 && isnan(sorted[size - 1]))
        size--;
    for (size_t b = 0; b < VRI_SIEVE_BANDS; b++) {
        const double share = p[b % count], at = share * (double)size;
        const double margin = 4 * sqrt(at * (1 - share)) + 4;
        sieve->low[b] = at - margin > 0 ? sorted[(size_t)(at - margin)] : -INFINITY;
        sieve->high[b] = at + margin < (double)size ? sorted[(size_t)(at + margin)] : INFINITY;
    }
    return VR_OK;
}

/* Floyd and Rivest (1975), "Expected time bounds for selection": one pass keeps the few values
 * near each quantile. Leaves NaN where that fails, as it does if they are heavily tied. */
static vr_status sift_quantiles(vr_context *ctx, vri_sample x, const double *p, size_t count,
                                int type, double *out)
{
    const size_t size = (size_t)(pow((double)x.n, 2.0 / 3) / 2);
    const size_t room = (size_t)(5 * (double)count * (double)x.n / sqrt((double)size));
    vri_sieve sieve = {0};
    VRI_TRY(choose_bands(ctx, x, p, count, size, &sieve));
    double *kept = VRI_SCRATCH(ctx, double, room + RUN + VRI_SIEVE_SPILL);
    VRI_ALLOCATED(kept);
    size_t taken = 0;
    for (size_t first = 0; first < x.n; first += RUN) {
        if (taken > room)
            return VR_OK;
        taken += VRI_BEST(ctx, vri_sift)(&sieve, x.values + first, vri_min_size(RUN, x.n - first),
                                         kept + taken);
    }
    for (size_t b = 0, start = 0, inside = 0; b < count && !sieve.has_infinity; b++) {
        /* What is up to the end of an earlier band needs no second look. */
        start = b > 0 && sieve.low[b] > sieve.high[b - 1] ? start + inside : 0;
        start += partition(kept + start, taken - start, sieve.low[b]);
        inside = partition(kept + start, taken - start, nextafter(sieve.high[b], INFINITY));
        out[b] = select_quantile(kept + start, inside, sieve.below[b],
                                 position_of(p[b], (double)(x.n - sieve.missing), type));
    }
    return VR_OK;
}

static vr_status select_quantiles(vr_context *ctx, vri_sample x, const double *p, size_t count,
                                  int type, double *out)
{
    double *values = VRI_SCRATCH(ctx, double, x.n);
    VRI_ALLOCATED(values);
    size_t n = 0;
    for (size_t i = 0; i < x.n; i++) {
        values[n] = x.values[i];
        n += !isnan(x.values[i]);
    }
    for (size_t k = 0; k < count; k++)
        out[k] = select_quantile(values, n, 0, position_of(p[k], (double)n, type));
    return VR_OK;
}

static bool any_missing(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (isnan(values[i]))
            return true;
    return false;
}

/* Tries the methods from the fastest to the most general. */
vr_status vri_quantiles(vr_context *ctx, vri_sample x, const double *p, size_t count, int type,
                        double *out)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    for (size_t k = 0; k < count; k++)
        out[k] = NAN;
    if (!x.frequencies && count > 0 && count <= VRI_SIEVE_BANDS && x.n >= SIFT_FROM)
        VRI_TRY(sift_quantiles(ctx, x, p, count, type, out));
    if (any_missing(out, count))
        VRI_TRY(vri_refuse_infinite(ctx, x));
    if (!x.frequencies && count <= MAX_SELECTIONS && any_missing(out, count))
        VRI_TRY(select_quantiles(ctx, x, p, count, type, out));
    if (any_missing(out, count)) {
        VRI_TRY(vri_ascending(ctx, x, &x));
        VRI_TRY(vri_ascending_quantiles(ctx, x, p, count, type, out));
    }
    vri_scratch_release(ctx, mark);
    return VR_OK;
}
