/* The filtering pass of Floyd and Rivest's selection (see quantiles.c): keeps the values that lie
 * in a few bands, and counts those below each. Nothing in the loop branches on the data. */
#include "kernel/scans.h"
#include "kernel/simd/vector.h"

enum { VALUES_AHEAD = 1024 };

static inline void prefetch_ahead(const double *at)
{
    const uintptr_t address = (uintptr_t)at + VALUES_AHEAD * sizeof *at;

    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the array. */
    __builtin_prefetch((const void *)address);
}

static void count_non_finite(vri_sieve *sieve, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sieve->missing += isnan(values[i]) != 0;
        sieve->has_infinity |= isinf(values[i]) != 0;
    }
}

size_t VRI_BUILD(vri_sift)(vri_sieve *sieve, const double *values, size_t count, double *kept)
{
    vec low[VRI_SIEVE_BANDS];
    vec high[VRI_SIEVE_BANDS];
    for (size_t band = 0; band < VRI_SIEVE_BANDS; band++) {
        low[band] = splat(sieve->low[band]);
        high[band] = splat(sieve->high[band]);
    }

    mask counts_below[VRI_SIEVE_BANDS] = {0};
    vec zero_if_finite = {0}; /* the sum of 0 x, which is NaN unless every x is finite */
    size_t kept_count = 0;

    for (size_t i = 0; i < count; i += LANES) {
        prefetch_ahead(values + i);

        /* NaN is neither below a band nor in it. */
        const vec x = load_part(values + i, count - i, NAN);
        mask is_in_a_band = {0};

        UNROLLED
        for (size_t band = 0; band < VRI_SIEVE_BANDS; band++) {
            const mask is_below = (mask)(x < low[band]);
            counts_below[band] -= is_below; /* which is -1 where it holds */
            is_in_a_band |= (mask)(x <= high[band]) ^ is_below;
        }

        zero_if_finite = multiply_add(x, splat(0), zero_if_finite);
        kept_count += store_chosen(kept + kept_count, x, is_in_a_band);
    }

    for (size_t lane = 0; lane < LANES; lane++)
        for (size_t band = 0; band < VRI_SIEVE_BANDS; band++)
            sieve->below[band] += (size_t)counts_below[band][lane];

    if (isnan(lane_sum(zero_if_finite)))
        count_non_finite(sieve, values, count);
    return kept_count;
}
