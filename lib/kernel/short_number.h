/* Most cells are a few digits around a decimal mark. SSE2, which every x86-64 has, reads those
 * with no branch that depends on their length. */
#ifndef VRI_SHORT_NUMBER_H
#define VRI_SHORT_NUMBER_H

#include "core/number.h"

/* The bytes on each side of a cell's start that may be loaded. */
enum { VRI_NUMBER_MARGIN = 17 };

#ifdef __SSE2__
#include <emmintrin.h>

static inline __m128i vri_load_bytes(const void *at)
{
    return _mm_loadu_si128((const __m128i *)at);
}

/* Sixteen digits, one to a byte, combined in pairs, fours and eights. Each step multiplies the
 * first of two neighbours by a power of ten, and adds the second. */
static inline int64_t vri_sixteen_digits(__m128i digits)
{
    const __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
    const __m128i fours = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
    const __m128i eights =
        _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));

    const int64_t first_eight = _mm_cvtsi128_si32(eights);
    const int64_t last_eight = _mm_cvtsi128_si32(_mm_srli_si128(eights, 4));
    return first_eight * 100000000 + last_eight;
}

/* Bit i is set if byte i is not a digit. SSE2 compares only signed bytes, so '0' is first moved to
 * the lowest of those. */
static inline unsigned vri_non_digit_bits(__m128i bytes)
{
    const __m128i from_lowest = _mm_add_epi8(bytes, _mm_set1_epi8(0x80 - '0'));
    return (unsigned)_mm_movemask_epi8(_mm_cmpgt_epi8(from_lowest, _mm_set1_epi8(9 - 0x80)));
}

/* All ones in the last `count` of sixteen bytes. */
static inline __m128i vri_last_bytes_mask(size_t count)
{
    static const int64_t zeros_then_ones[] = {0, 0, -1, -1};
    return vri_load_bytes((const char *)zeros_then_ones + count);
}

/* Reads [-] digits [decimal digits] of up to 15 bytes, and returns their end, where an exponent may
 * yet follow. NULL if there is no such number. The digits and the power of ten are both exact, so
 * their quotient is correctly rounded: Clinger (1990), "How to read floating point numbers
 * accurately". */
static inline const char *vri_scan_short_number(const char *at, char decimal, double *value)
{
    enum { LONGEST = 15 };
    static const double powers_of_ten[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                           1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    static const double signs[] = {1, -1};

    /* The digits stop at each other byte, but for a minus in front, and at the end of the load. */
    const __m128i bytes = vri_load_bytes(at);
    const unsigned is_negative = *at == '-';
    const unsigned stops = (vri_non_digit_bits(bytes) & ~is_negative) | 1U << 16;

    /* The number goes on past its first stop if that is the decimal mark. */
    const unsigned marks =
        (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(decimal)));
    const unsigned first_stop = stops & -stops;
    const unsigned mark = first_stop & marks;
    const size_t whole_length = (size_t)__builtin_ctz(stops);
    const size_t length = (size_t)__builtin_ctz(stops ^ mark);
    if (length > LONGEST || whole_length == is_negative)
        return NULL;

    /* Right-align the digits, moving those before the mark up over it. */
    const size_t has_mark = mark != 0;
    const size_t decimals = length - whole_length - has_mark;
    const __m128i in_fraction = vri_last_bytes_mask(decimals);
    const __m128i fraction = _mm_and_si128(in_fraction, vri_load_bytes(at + length - 16));
    const __m128i whole =
        _mm_andnot_si128(in_fraction, vri_load_bytes(at + length - 16 - has_mark));

    /* The low four bits of a digit's character are its value. */
    const __m128i in_number = vri_last_bytes_mask(whole_length - is_negative + decimals);
    const __m128i characters = _mm_and_si128(_mm_or_si128(fraction, whole), in_number);
    const int64_t digits = vri_sixteen_digits(_mm_and_si128(characters, _mm_set1_epi8(0x0F)));

    *value = (double)digits / powers_of_ten[decimals] * signs[is_negative];
    return at + length;
}
#else
/* Elsewhere, the caller falls back on vri_scan_number(). */
static inline const char *vri_scan_short_number(const char *at, char decimal, double *value)
{
    (void)at;
    (void)decimal;
    (void)value;
    return NULL;
}
#endif

#endif
