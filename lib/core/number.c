#include "core/number.h"

#include <stdlib.h>
#include <string.h>

#include "core/dd.h"

enum {
    WORD_DIGITS = 19,     /* always fit in 64 bits */
    EXACT_POWERS = 22,    /* 1e22 is the last power of ten that a double holds */
    DECIDING_DIGITS = 770 /* a tie between two doubles has no more */
};

static const double powers_of_ten[EXACT_POWERS + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline uint64_t load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

/* The value of eight digits, one to a byte, combined in pairs, fours and eights. */
static inline uint64_t eight_digits(uint64_t word)
{
    word = (word * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FFU;
    word = (word * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFFU;
    return (word * (10000ULL << 32 | 1)) >> 32;
}

/* Appends a run of digits to *value, up to eight at a time. Past WORD_DIGITS the value wraps. */
static inline const char *scan_digits(const char *at, const char *end, uint64_t *value)
{
    static const uint32_t scale[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    for (; end - at >= 8; at += 8) {
        const uint64_t word = load_word(at) ^ 0x3030303030303030U;
        const uint64_t others = ((word + 0x7676767676767676U) | word) & 0x8080808080808080U;
        if (others) {
            const int count = __builtin_ctzll(others) / 8;
            *value = *value * scale[count] + eight_digits(word << (56 - 8 * count) << 8);
            return at + count;
        }
        *value = *value * 100000000 + eight_digits(word);
    }
    for (; at < end && is_digit(*at); at++)
        *value = *value * 10 + (uint64_t)(*at - '0');
    return at;
}

static const char *scan_exponent(const char *e, const char *end, int64_t *exponent)
{
    const char *at = e + 1;
    const bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    if (at == end || !is_digit(*at))
        return e;
    for (; at < end && is_digit(*at); at++)
        if (*exponent < INT32_MAX)
            *exponent = *exponent * 10 + (*at - '0');
    *exponent = negative ? -*exponent : *exponent;
    return at;
}

/* digits x 10^power in double-double. False if that is too near a tie to round with certainty. */
static bool round_long_number(uint64_t digits, int64_t power, double *value)
{
    vri_dd x = vri_fast_two_sum((double)(digits & ~0x7FFULL), (double)(digits & 0x7FF));
    for (int64_t left = llabs(power); left > 0; left -= EXACT_POWERS) {
        const double factor = powers_of_ten[left < EXACT_POWERS ? left : EXACT_POWERS];
        x = power < 0 ? vri_dd_div(x, vri_dd_of(factor)) : vri_dd_scale(x, factor);
    }
    *value = x.hi;
    return x.hi + x.lo * (1 + 1e-9) == x.hi;
}

/* Hands strtod the digits with no decimal mark, which is the one thing that a locale changes. */
static double round_any_number(const char *at, const char *end, int64_t power)
{
    char text[DECIDING_DIGITS + 32] = "0";
    size_t kept = 1;
    bool dropped_value = false;
    for (; at < end; at++) {
        if (!is_digit(*at) || (kept == 1 && *at == '0'))
            continue;
        if (kept <= DECIDING_DIGITS)
            text[kept++] = *at;
        else
            power++, dropped_value |= *at != '0';
    }
    vri_format(text + kept, sizeof text - kept, "%de%lld", dropped_value, (long long)power - 1);
    return strtod(text, NULL);
}

const char *vri_scan_number(const char *at, const char *end, char decimal, double *value)
{
    if (at == end)
        return NULL;
    const bool negative = *at == '-';
    const char *first = at + (negative | (*at == '+'));

    uint64_t digits = 0;
    at = scan_digits(first, end, &digits);
    ptrdiff_t count = at - first, decimals = 0;
    if (at < end && *at == decimal) {
        const char *fraction = at + 1;
        at = scan_digits(fraction, end, &digits);
        count += decimals = at - fraction;
    }
    if (!count)
        return NULL;
    const char *last = at;
    int64_t power = 0;
    if (at < end && (*at | 0x20) == 'e')
        at = scan_exponent(at, end, &power);
    power -= decimals;

    for (const char *c = first; count > WORD_DIGITS && (*c == '0' || *c == decimal); c++)
        count -= *c == '0';
    double size;
    if (count <= WORD_DIGITS && digits <= 1ULL << 53 && llabs(power) <= EXACT_POWERS) {
        /* Two exact operands and one rounding: Clinger (1990). */
        const double whole = (double)(int64_t)digits;
        size = power <= 0 ? whole / powers_of_ten[-power] : whole * powers_of_ten[power];
    } else if (count > WORD_DIGITS || llabs(power) > 4 * EXACT_POWERS ||
               !round_long_number(digits, power, &size)) {
        size = round_any_number(first, last, power);
    }
    static const double signs[] = {1, -1}; /* a branch here would be mispredicted half the time */
    *value = size * signs[negative];
    return at;
}

bool vri_parse_number(vri_span text, char decimal, double *value)
{
    if (!text.length)
        return false;
    const char *end = text.start + text.length;
    if (vri_scan_number(text.start, end, decimal, value) == end)
        return true;
    const size_t sign = *text.start == '-' || *text.start == '+';
    const vri_span word = {text.start + sign, text.length - sign};
    *value = *text.start == '-' ? -INFINITY : INFINITY;
    return vri_equal_ignoring_case(word, vri_span_of("inf")) ||
           vri_equal_ignoring_case(word, vri_span_of("infinity"));
}

vri_number_text vri_number_exact(double value)
{
    vri_number_text out;
    for (int digits = 15; digits <= 17; digits++) {
        double back;
        vri_format(out.text, sizeof out.text, "%.*g", digits, value);
        if (vri_parse_number(vri_span_of(out.text), '.', &back) && back == value)
            break;
    }
    return out;
}
