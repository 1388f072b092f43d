/* The vector operations that the kernels are written in, which hold all that differs between their
 * builds: AVX2 has four lanes of doubles, and NEON and portable C have two. The arithmetic
 * operators come from the vector extensions of GCC and Clang. Only this folder includes it. */
#ifndef VRI_VECTOR_H
#define VRI_VECTOR_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "core/dd.h"

/* The name of a kernel in this build: see kernel/dispatch.h. */
#ifdef VRI_VECTOR_BUILD
#define VRI_BUILD(name) name##_vector
#else
#define VRI_BUILD(name) name##_portable
#endif

/* FUSED is a b + c with a single rounding. The portable build lacks it. */
#if defined(VRI_VECTOR_BUILD) && defined(__x86_64__)
#include <immintrin.h>
#define LANES 4
#define FUSED(a, b, c) _mm256_fmadd_pd(a, b, c)
#elif defined(VRI_VECTOR_BUILD)
#include <arm_neon.h>
#define LANES 2
#define FUSED(a, b, c) vfmaq_f64(c, a, b)
#else
#define LANES 2
#endif

/* Goes before a short loop of fixed length, so that the arrays it indexes can live in registers. */
#define UNROLLED _Pragma("GCC unroll 16")

typedef double vec __attribute__((vector_size(LANES * sizeof(double))));

/* The bits of a vec; a cast between these types changes none. A comparison gives a mask, which is
 * -1 in the lanes where it holds and 0 in the rest. */
typedef uint64_t word __attribute__((vector_size(LANES * sizeof(double))));
typedef int64_t mask __attribute__((vector_size(LANES * sizeof(double))));

/* Memory, which need not be aligned */

static inline vec load(const double *at)
{
    vec v;
    memcpy(&v, at, sizeof v);
    return v;
}

static inline void store(double *at, vec v)
{
    memcpy(at, &v, sizeof v);
}

/* The first `count` lanes from memory, and `fill` in the rest. */
static inline vec load_part(const double *at, size_t count, double fill)
{
    if (count >= LANES)
        return load(at);

    double lanes[LANES];
    for (size_t i = 0; i < LANES; i++)
        lanes[i] = i < count ? at[i] : fill;
    return load(lanes);
}

/* Across the lanes */

/* x in every lane. Subtracting zero keeps the sign of -0, which adding it would not. */
static inline vec splat(double x)
{
    return x - (vec){0};
}

static inline double lane_sum(vec v)
{
#if LANES == 4
    return (v[0] + v[2]) + (v[1] + v[3]);
#else
    return v[0] + v[1];
#endif
}

#if LANES == 4
/* {a[0] + a[2], a[1] + a[3], b[0] + b[2], b[1] + b[3]} */
static inline vec add_halves(vec a, vec b)
{
    const vec inner_halves = _mm256_permute2f128_pd(a, b, 0x21); /* {a[2], a[3], b[0], b[1]} */
    const vec outer_halves = _mm256_blend_pd(a, b, 0xC);         /* {a[0], a[1], b[2], b[3]} */
    return inner_halves + outer_halves;
}
#endif

/* lane_sum() of each of four vectors, in fewer steps. */
static inline void lane_sums(const vec v[4], double sums[4])
{
#if LANES == 4
    const vec of_even = add_halves(v[0], v[2]);
    const vec of_odd = add_halves(v[1], v[3]);
    store(sums, _mm256_unpacklo_pd(of_even, of_odd) + _mm256_unpackhi_pd(of_even, of_odd));
#else
    for (size_t k = 0; k < 4; k++)
        sums[k] = lane_sum(v[k]);
#endif
}

/* Arithmetic, and its rounding errors: Dekker (1971), "A floating-point technique for extending the
 * available precision" */

/* LANES double-doubles. The lanes may be in any order, so long as it is always the same. */
typedef struct dd_vec {
    vec hi;
    vec lo;
} dd_vec;

/* a b + c, with one rounding or two. */
static inline vec multiply_add(vec a, vec b, vec c)
{
#ifdef FUSED
    return FUSED(a, b, c);
#else
    return a * b + c;
#endif
}

/* Veltkamp's split of x into two halves of 26 bits, whose products with other halves are exact. */
static inline dd_vec split_in_halves(vec x)
{
    const vec scaled = x * (0x1p27 + 1);
    const vec hi = scaled - (scaled - x);
    return (dd_vec){.hi = hi, .lo = x - hi};
}

/* What `product`, the rounded a b, lacks. */
static inline vec product_error(vec a, vec b, vec product)
{
#ifdef FUSED
    return FUSED(a, b, -product);
#else
    const dd_vec x = split_in_halves(a);
    const dd_vec y = split_in_halves(b);
    return ((x.hi * y.hi - product) + x.hi * y.lo + x.lo * y.hi) + x.lo * y.lo;
#endif
}

/* What `sum`, the rounded a + b, lacks. As vri_two_sum(). */
static inline vec sum_error(vec a, vec b, vec sum)
{
    const vec b_part = sum - a;
    const vec a_part = sum - b_part;
    return (a - a_part) + (b - b_part);
}

/* a + b, exactly, where |a| >= |b|. As vri_fast_two_sum(). */
static inline dd_vec fast_two_sum(vec a, vec b)
{
    const vec sum = a + b;
    return (dd_vec){.hi = sum, .lo = b - (sum - a)};
}

/* Arrays of double-doubles */

/* Gathers the even lanes of a and b in `hi`, and the odd lanes in `lo`. So it parts the pairs that
 * memory holds into highs and lows; and done again, it restores the pairs. */
static inline dd_vec interleave(vec a, vec b)
{
#if LANES == 4
    return (dd_vec){.hi = _mm256_unpacklo_pd(a, b), .lo = _mm256_unpackhi_pd(a, b)};
#else
    return (dd_vec){.hi = {a[0], b[0]}, .lo = {a[1], b[1]}};
#endif
}

static inline dd_vec load_dd(const vri_dd *at)
{
    return interleave(load(&at[0].hi), load(&at[LANES / 2].hi));
}

static inline void store_dd(vri_dd *at, dd_vec x)
{
    const dd_vec pairs = interleave(x.hi, x.lo);
    store(&at[0].hi, pairs.hi);
    store(&at[LANES / 2].hi, pairs.lo);
}

/* As vri_dd_add(), to what is in memory. */
static inline void add_dd(vri_dd *at, dd_vec b)
{
    const dd_vec a = load_dd(at);
    const vec sum = a.hi + b.hi;
    const vec low = sum_error(a.hi, b.hi, sum) + (a.lo + b.lo);
    store_dd(at, fast_two_sum(sum, low));
}

/* Choosing without a branch */

/* Whether any lane has a bit set other than its sign, so that -0 counts as zero. */
static inline int any_nonzero(mask bits)
{
    int64_t all = 0;
    for (size_t i = 0; i < LANES; i++)
        all |= bits[i] & INT64_MAX;
    return all != 0;
}

/* condition ? a : b, in each lane. */
static inline vec choose(mask condition, vec a, vec b)
{
    return (vec)((condition & (mask)a) | (~condition & (mask)b));
}

/* Each gives b where either is NaN. */
#if LANES == 4
#define lesser _mm256_min_pd
#define greater _mm256_max_pd
#else
#define lesser(a, b) choose((mask)((a) < (b)), a, b)
#define greater(a, b) choose((mask)((a) > (b)), a, b)
#endif

/* Stores the chosen lanes side by side, and rubbish after them; returns how many were chosen. */
static inline size_t store_chosen(double *at, vec x, mask chosen)
{
#if LANES == 4
    /* AVX2 can shuffle only 32-bit halves by a variable. For each set of lanes, this lists the
     * places of their halves, a byte each, from the lowest byte. */
    static const int64_t places[16] = {
        0,          0x0100,         0x0302,         0x03020100,        0x0504,     0x05040100,
        0x05040302, 0x050403020100, 0x0706,         0x07060100,        0x07060302, 0x070603020100,
        0x07060504, 0x070605040100, 0x070605040302, 0x0706050403020100};

    const int lane_set = _mm256_movemask_pd((vec)chosen);
    const __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(places[lane_set]));
    store(at, (vec)_mm256_permutevar8x32_ps((__m256)x, order));
    return (size_t)__builtin_popcount((unsigned)lane_set);
#else
    /* The second lane overwrites a first that was not chosen. */
    const int64_t first_count = -chosen[0];
    const int64_t count = -(chosen[0] + chosen[1]);
    at[0] = x[0];
    at[first_count] = x[1];
    return (size_t)count;
#endif
}

#endif
