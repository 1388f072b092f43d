#include "kernel/scans.h"

#include "kernel/simd/vector.h"

enum { CHAINS = 2, STEP = CHAINS * LANES, AHEAD = 1024 };

#if LANES == 4
#define lesser _mm256_min_pd
#define greater _mm256_max_pd
#else
static inline vec choose(mask first, vec a, vec b)
{
    return (vec)((first & (mask)a) | (~first & (mask)b));
}

#define lesser(a, b) choose((mask)((a) < (b)), a, b)
#define greater(a, b) choose((mask)((a) > (b)), a, b)
#endif

/* The address may be past the array, which a pointer may not. */
static inline void fetch_ahead(const double *at)
{
    __builtin_prefetch((const void *)((uintptr_t)at + AHEAD * sizeof *at)); /* NOLINT */
}

static vri_power_sums locate(const double *values, size_t count)
{
    vec low[CHAINS], high[CHAINS], sum[CHAINS] = {0};
    for (size_t c = 0; c < CHAINS; c++)
        low[c] = high[c] = splat(values[0]);
    size_t i = 0;
    for (; i + STEP <= count; i += STEP) {
        UNROLLED
        for (size_t c = 0; c < CHAINS; c++) {
            const vec x = load(values + i + c * LANES);
            low[c] = lesser(low[c], x), high[c] = greater(high[c], x), sum[c] += x;
        }
    }
    double least = values[0], most = values[0], total = lane_sum(sum[0] + sum[1]);
    for (; i < count; i++)
        least = fmin(least, values[i]), most = fmax(most, values[i]), total += values[i];
    const vec lows = lesser(low[0], low[1]), highs = greater(high[0], high[1]);
    for (size_t lane = 0; lane < LANES; lane++) {
        least = lows[lane] < least ? lows[lane] : least;
        most = highs[lane] > most ? highs[lane] : most;
    }
    const double n = (double)count;
    return (vri_power_sums){
        .n = n, .min = least, .max = most, .centre = fmin(fmax(total / n, least), most)};
}

/* The running sums start from a bias that exceeds every value, so that two subtractions recover
 * each rounding error: Dekker (1971). */
vri_power_sums VRI_BUILD(vri_sum_powers)(const double *values, size_t count)
{
    vri_power_sums out = locate(values, count);
    const vec bias = splat(4 * out.n * fmax(-out.min, out.max)), centre = splat(out.centre);
    vec hi[CHAINS] = {bias, bias}, lo[CHAINS] = {0};
    vec s2[CHAINS] = {0}, s3[CHAINS] = {0}, s4[CHAINS] = {0};
    size_t i = 0;
    for (; i + STEP <= count; i += STEP) {
        fetch_ahead(values + i);
        UNROLLED
        for (size_t c = 0; c < CHAINS; c++) {
            const vec x = load(values + i + c * LANES), d = x - centre, square = d * d;
            const vec sum = hi[c] + x;
            lo[c] += x - (sum - hi[c]);
            hi[c] = sum;
            s2[c] += square;
            s3[c] = multiply_add(square, d, s3[c]);
            s4[c] = multiply_add(square, square, s4[c]);
        }
    }
    out.sum = vri_two_sum(lane_sum((hi[0] - bias) + (hi[1] - bias)), lane_sum(lo[0] + lo[1]));
    out.s2 = lane_sum(s2[0] + s2[1]);
    out.s3 = lane_sum(s3[0] + s3[1]);
    out.s4 = lane_sum(s4[0] + s4[1]);
    for (; i < count; i++) {
        const double d = values[i] - out.centre;
        out.sum = vri_dd_add(out.sum, vri_dd_of(values[i]));
        out.s2 += d * d, out.s3 += d * d * d, out.s4 += d * d * d * d;
    }
    return out;
}

/* Stores the chosen lanes side by side, and rubbish after them; returns how many were chosen. */
static inline size_t store_chosen(double *at, vec x, mask chosen)
{
#if LANES == 4
    /* For each set of lanes, the places of their 32-bit halves, a byte each. */
    static const int64_t places[16] = {
        0,          0x0100,         0x0302,         0x03020100,        0x0504,     0x05040100,
        0x05040302, 0x050403020100, 0x0706,         0x07060100,        0x07060302, 0x070603020100,
        0x07060504, 0x070605040100, 0x070605040302, 0x0706050403020100};
    const int set = _mm256_movemask_pd((vec)chosen);
    const __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(places[set]));
    store(at, (vec)_mm256_permutevar8x32_ps((__m256)x, order));
    return (size_t)__builtin_popcount((unsigned)set);
#else
    at[0] = x[0];
    at[-chosen[0]] = x[1];
    return (size_t) - (chosen[0] + chosen[1]);
#endif
}

/* A comparison gives -1 where it holds. Nothing branches on the data. */
size_t VRI_BUILD(vri_sift)(vri_sieve *sieve, const double *values, size_t count, double *kept)
{
    vec low[VRI_SIEVE_BANDS], high[VRI_SIEVE_BANDS], zeros = {0};
    mask below[VRI_SIEVE_BANDS] = {0};
    for (size_t b = 0; b < VRI_SIEVE_BANDS; b++)
        low[b] = splat(sieve->low[b]), high[b] = splat(sieve->high[b]);
    size_t taken = 0;
    for (size_t i = 0; i < count; i += LANES) {
        fetch_ahead(values + i);
        const vec x = load_part(values + i, count - i, NAN);
        mask inside = {0};
        UNROLLED
        for (size_t b = 0; b < VRI_SIEVE_BANDS; b++) {
            const mask under = (mask)(x < low[b]);
            below[b] -= under;
            inside |= (mask)(x <= high[b]) ^ under;
        }
        zeros = multiply_add(x, splat(0), zeros); /* NaN unless x is finite */
        taken += store_chosen(kept + taken, x, inside);
    }
    for (size_t lane = 0; lane < LANES; lane++)
        for (size_t b = 0; b < VRI_SIEVE_BANDS; b++)
            sieve->below[b] += (size_t)below[b][lane];
    if (isnan(lane_sum(zeros)))
        for (size_t i = 0; i < count; i++) {
            sieve->missing += isnan(values[i]) != 0;
            sieve->has_infinity |= isinf(values[i]) != 0;
        }
    return taken;
}
