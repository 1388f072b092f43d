/* Decimal text to the nearest double, and back. A number is read as digits x 10^power, and rounded
 * by the first of three methods that is certain to be right:
 *
 *   1. one multiplication or division of two exact doubles. Clinger (1990), "How to read floating
 *      point numbers accurately", ACM SIGPLAN Notices 25, 92-101;
 *   2. the same in double-double, unless the result is very near a tie;
 *   3. the C library's strtod(). */
#include "core/number.h"

#include <stdlib.h>
#include <string.h>

#include "core/dd.h"

enum {
    WORD_DIGITS = 19,                        /* always fit in 64 bits */
    EXACT_POWERS = 22,                       /* 1e22 is the last power of ten that a double holds */
    DOUBLE_DOUBLE_POWERS = 4 * EXACT_POWERS, /* the most that the second method tries */
    DECIDING_DIGITS = 770,                   /* a tie between two doubles has no more */
};

#define LARGEST_EXACT_INTEGER (1ULL << 53)

/* A word with this value in each of its eight bytes. */
#define IN_EACH_BYTE(value) (0x0101010101010101U * (value))

static const double powers_of_ten[EXACT_POWERS + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Eight characters, with the first in the lowest byte. */
static inline uint64_t load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

/* The value of eight digits, one to a byte. Each multiplication joins neighbours: single digits
 * into pairs, pairs into fours, and fours into the whole. */
static inline uint64_t eight_digits(uint64_t singles)
{
    const uint64_t pairs = (singles * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FFU;
    const uint64_t fours = (pairs * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFFU;
    return (fours * (10000ULL << 32 | 1)) >> 32;
}

/* The top bit of each byte that is above 9, at least as far as the first such byte. */
static inline uint64_t bytes_above_nine(uint64_t word)
{
    return ((word + IN_EACH_BYTE(0x7F - 9)) | word) & IN_EACH_BYTE(0x80);
}

/* Appends a run of digits to *value, up to eight at a time. Past WORD_DIGITS the value wraps. */
static inline const char *scan_digits(const char *at, const char *end, uint64_t *value)
{
    static const uint32_t scale[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};

    for (; end - at >= 8; at += 8) {
        const uint64_t word = load_word(at) ^ IN_EACH_BYTE('0');
        const uint64_t non_digits = bytes_above_nine(word);

        if (non_digits) {
            /* Push out all but `count` bytes, in two shifts because one of 64 bits is undefined. */
            const int count = __builtin_ctzll(non_digits) / 8;
            const uint64_t with_leading_zeros = word << (56 - 8 * count) << 8;
            *value = *value * scale[count] + eight_digits(with_leading_zeros);
            return at + count;
        }
        *value = *value * scale[8] + eight_digits(word);
    }

    for (; at < end && is_digit(*at); at++)
        *value = *value * 10 + (uint64_t)(*at - '0');
    return at;
}

/* Reads what follows the letter at `e`. With no digits it is no exponent, and `e` is returned. */
static const char *scan_exponent(const char *e, const char *end, int64_t *exponent)
{
    const char *at = e + 1;
    const bool is_negative = at < end && *at == '-';
    if (at < end && (*at == '-' || *at == '+'))
        at++;
    if (at == end || !is_digit(*at))
        return e;

    /* Past INT32_MAX the number overflows or underflows whatever digits follow. */
    int64_t size = 0;
    for (; at < end && is_digit(*at); at++)
        if (size < INT32_MAX)
            size = size * 10 + (*at - '0');

    *exponent = is_negative ? -size : size;
    return at;
}

static double round_in_one_step(uint64_t digits, int64_t power)
{
    const double whole = (double)(int64_t)digits; /* a signed conversion is the quicker */
    return power <= 0 ? whole / powers_of_ten[-power] : whole * powers_of_ten[power];
}

/* False if the result is too near a tie to round with certainty. */
static bool round_in_double_double(uint64_t digits, int64_t power, double *value)
{
    /* The top 53 bits and the low 11 are each exact in a double. */
    const uint64_t low_bits = digits & 0x7FF;
    vri_dd x = vri_fast_two_sum((double)(digits - low_bits), (double)low_bits);

    for (int64_t left = llabs(power); left > 0; left -= EXACT_POWERS) {
        const double factor = powers_of_ten[left < EXACT_POWERS ? left : EXACT_POWERS];
        x = power < 0 ? vri_dd_div(x, vri_dd_of(factor)) : vri_dd_scale(x, factor);
    }

    const double margin_for_error = 1 + 1e-9;
    *value = x.hi;
    return x.hi + x.lo * margin_for_error == x.hi;
}

/* Hands strtod the digits with no decimal mark, which is the one thing that a locale changes. */
static double round_with_strtod(const char *at, const char *end, int64_t power)
{
    char text[DECIDING_DIGITS + 32] = "0";
    size_t length = 1;
    bool dropped_nonzero = false;

    for (; at < end; at++) {
        const bool is_leading_zero = length == 1 && *at == '0';
        if (!is_digit(*at) || is_leading_zero)
            continue;

        if (length <= DECIDING_DIGITS) {
            text[length++] = *at;
        } else {
            power++;
            dropped_nonzero |= *at != '0';
        }
    }

    /* One more digit stands for all that were dropped, which can only break a tie. */
    vri_format(text + length, sizeof text - length, "%de%lld", dropped_nonzero,
               (long long)power - 1);
    return strtod(text, NULL);
}

/* Whether `count` digits, once any leading zeros are left out, fit in a word. */
static inline bool digits_fit(const char *first, ptrdiff_t count, char decimal)
{
    for (const char *c = first; count > WORD_DIGITS && (*c == '0' || *c == decimal); c++)
        if (*c == '0')
            count--;
    return count <= WORD_DIGITS;
}

const char *vri_scan_number(const char *at, const char *end, char decimal, double *value)
{
    if (at == end)
        return NULL;

    /* Signs are mispredicted half the time, so they are handled with no branch. */
    static const double signs[] = {1, -1};
    const bool is_negative = *at == '-';
    const char *first_digit = at + (is_negative | (*at == '+'));

    uint64_t digits = 0;
    at = scan_digits(first_digit, end, &digits);
    ptrdiff_t count = at - first_digit;

    ptrdiff_t decimals = 0;
    if (at < end && *at == decimal) {
        const char *fraction = at + 1;
        at = scan_digits(fraction, end, &digits);
        decimals = at - fraction;
        count += decimals;
    }
    if (!count)
        return NULL;
    const char *end_of_digits = at;

    int64_t exponent = 0;
    if (at < end && (*at == 'e' || *at == 'E'))
        at = scan_exponent(at, end, &exponent);
    const int64_t power = exponent - decimals;

    const bool fits = digits_fit(first_digit, count, decimal);
    double size;
    if (fits && digits <= LARGEST_EXACT_INTEGER && llabs(power) <= EXACT_POWERS)
        size = round_in_one_step(digits, power);
    else if (!fits || llabs(power) > DOUBLE_DOUBLE_POWERS ||
             !round_in_double_double(digits, power, &size))
        size = round_with_strtod(first_digit, end_of_digits, power);

    *value = size * signs[is_negative];
    return at;
}

static bool parse_infinity(vri_span text, double *value)
{
    const bool is_negative = *text.start == '-';
    if (is_negative || *text.start == '+') {
        text.start++;
        text.length--;
    }

    *value = is_negative ? -INFINITY : INFINITY;
    return vri_equal_ignoring_case(text, vri_span_of("inf")) ||
           vri_equal_ignoring_case(text, vri_span_of("infinity"));
}

bool vri_parse_number(vri_span text, char decimal, double *value)
{
    if (!text.length)
        return false;

    const char *end = text.start + text.length;
    return vri_scan_number(text.start, end, decimal, value) == end || parse_infinity(text, value);
}

vri_number_text vri_number_exact(double value)
{
    vri_number_text out;
    for (int digits = 15; digits <= 17; digits++) {
        vri_format(out.text, sizeof out.text, "%.*g", digits, value);

        double read_back;
        if (vri_parse_number(vri_span_of(out.text), '.', &read_back) && read_back == value)
            break;
    }
    return out;
}
