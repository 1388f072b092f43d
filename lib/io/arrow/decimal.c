/* Rounds Arrow's decimals to the nearest double.
 *
 * Converting the integer and then dividing would round twice, and make 590.3100000000001 or the
 * like of 590.31. So the number is spelt out and parsed, which gives what a CSV file would. */
#include "io/arrow/decimal.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    LIMBS = 4,        /* of 32 bits each, since not every target has a 128-bit type */
    GROUP_DIGITS = 9, /* that one division takes off */
    GROUP_SIZE = 1000000000,
    MOST_DIGITS = 5 * GROUP_DIGITS, /* whole groups that hold 2^127 */
    EXPONENT_ROOM = 8
};

static bool is_negative(vri_decimal decimal)
{
    return decimal.high_bits >> 63;
}

/* Divides a number in place, most significant limb first, and returns the remainder. */
static uint32_t divide_limbs(uint32_t limbs[LIMBS], uint32_t divisor)
{
    uint64_t remainder = 0;
    for (int i = 0; i < LIMBS; i++) {
        const uint64_t dividend = (remainder << 32) | limbs[i];
        limbs[i] = (uint32_t)(dividend / divisor);
        remainder = dividend % divisor;
    }
    return (uint32_t)remainder;
}

/* Writes the integer's digits so that they stop before `end`, and returns where they start. There
 * is no sign and no leading zero; so 0 has no digits. */
static char *spell_magnitude(vri_decimal decimal, char *end)
{
    uint64_t low = decimal.low_bits;
    uint64_t high = decimal.high_bits;
    if (is_negative(decimal)) {
        low = ~low + 1;
        high = low ? ~high : ~high + 1;
    }

    uint32_t limbs[LIMBS] = {(uint32_t)(high >> 32), (uint32_t)high, (uint32_t)(low >> 32),
                             (uint32_t)low};
    char *start = end;
    while (limbs[0] || limbs[1] || limbs[2] || limbs[3]) {
        uint32_t group = divide_limbs(limbs, GROUP_SIZE);
        for (int i = 0; i < GROUP_DIGITS; i++) {
            *--start = (char)('0' + group % 10);
            group /= 10;
        }
    }

    while (start < end && *start == '0')
        start++;
    return start;
}

/* Writes "e" and a signed exponent of three digits, and returns where they end. */
static char *spell_exponent(int exponent, char *at)
{
    *at++ = 'e';
    *at++ = exponent < 0 ? '-' : '+';
    for (int unit = 100; unit; unit /= 10)
        *at++ = (char)('0' + abs(exponent) / unit % 10);
    return at;
}

vri_decimal vri_arrow_decimal(const struct ArrowArray *array, int scale, int64_t place)
{
    const bool is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    const char *items = array->buffers[VRI_ARROW_ITEMS];
    uint64_t words[2];
    memcpy(words, items + (size_t)(array->offset + place) * sizeof words, sizeof words);

    vri_decimal decimal = {
        .low_bits = is_big_endian ? words[1] : words[0],
        .high_bits = is_big_endian ? words[0] : words[1],
    };

    char text[MOST_DIGITS + EXPONENT_ROOM];
    char *end = text + MOST_DIGITS;
    const char *start = spell_magnitude(decimal, end);
    if (start == end)
        return decimal;

    /* Trailing zeros are not significant. */
    int exponent = -scale;
    while (end[-1] == '0') {
        end--;
        exponent++;
    }
    decimal.is_long = end - start > DBL_DIG;

    vri_scan_number(start, spell_exponent(exponent, end), '.', &decimal.value);
    if (is_negative(decimal))
        decimal.value = -decimal.value;
    return decimal;
}

static int compare_values(const void *left, const void *right)
{
    const double a = ((const vri_decimal *)left)->value;
    const double b = ((const vri_decimal *)right)->value;
    return (a > b) - (a < b);
}

double vri_find_merged_decimal(vri_decimal *decimals, size_t count)
{
    bool any_is_long = false;
    for (size_t i = 0; i < count; i++)
        any_is_long = any_is_long || decimals[i].is_long;
    if (!any_is_long)
        return NAN;

    qsort(decimals, count, sizeof *decimals, compare_values);
    for (size_t i = 1; i < count; i++) {
        const vri_decimal *a = &decimals[i - 1];
        const vri_decimal *b = &decimals[i];
        const bool differ = a->low_bits != b->low_bits || a->high_bits != b->high_bits;
        if (differ && a->value == b->value)
            return a->value;
    }
    return NAN;
}
