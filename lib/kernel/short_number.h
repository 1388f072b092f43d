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

/* Sixteen digits, one to a byte, combined in pairs, fours and eights. */
static inline int64_t vri_sixteen_digits(__m128i digits)
{
    const __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
    const __m128i fours = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
    const __m128i eights =
        _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));
    return _mm_cvtsi128_si32(eights) * INT64_C(100000000) +
           _mm_cvtsi128_si32(_mm_srli_si128(eights, 4));
}

/* Reads [-] digits [decimal digits] of up to 15 bytes, exactly (Clinger, 1990), and returns their
 * end, where an exponent may yet follow. NULL if there is no such number. */
static inline const char *vri_scan_short_number(const char *at, char decimal, double *value)
{
    static const int64_t last_bytes[] = {0, 0, -1, -1}; /* from offset n, a mask of the last n */
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    static const double signs[] = {1, -1};
    const __m128i bytes = vri_load_bytes(at);
    const __m128i not_digit =
        _mm_cmpgt_epi8(_mm_add_epi8(bytes, _mm_set1_epi8(0x80 - '0')), _mm_set1_epi8(9 - 0x80));
    const unsigned negative = *at == '-';
    const unsigned stops = ((unsigned)_mm_movemask_epi8(not_digit) & ~negative) | 1U << 16;
    const unsigned mark =
        stops & -stops & (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(decimal)));
    const size_t whole = (size_t)__builtin_ctz(stops), length = (size_t)__builtin_ctz(stops ^ mark);
    if (length > 15 || whole == negative)
        return NULL;

    /* Right-align the digits, moving those before the mark up over it. */
    const size_t has_mark = mark != 0, decimals = length - whole - has_mark;
    const __m128i in_fraction = vri_load_bytes((const char *)last_bytes + decimals);
    const __m128i in_number =
        vri_load_bytes((const char *)last_bytes + whole - negative + decimals);
    const __m128i digits =
        _mm_or_si128(_mm_and_si128(in_fraction, vri_load_bytes(at + length - 16)),
                     _mm_andnot_si128(in_fraction, vri_load_bytes(at + length - 16 - has_mark)));
    const int64_t number =
        vri_sixteen_digits(_mm_and_si128(_mm_and_si128(digits, in_number), _mm_set1_epi8(0x0F)));
    *value = (double)number / powers[decimals] * signs[negative];
    return at + length;
}
#else
static inline const char *vri_scan_short_number(const char *at, char decimal, double *value)
{
    (void)at, (void)decimal, (void)value;
    return NULL;
}
#endif

#endif
