/* Codes and identifiers that are spelled like numbers, and would be damaged if read as numbers. */
#ifndef VRI_CSV_CODES_H
#define VRI_CSV_CODES_H

#include <math.h>

#include "io/spelling.h"

/* From here on, a double cannot hold every integer. */
#define VRI_FIRST_INEXACT_INTEGER 0x1p53

/* Whether the two bytes at `at` are 0 and a digit. It is one comparison, since a branch on the
 * first byte would often be mispredicted. */
static inline bool vri_has_leading_zero(const char *at)
{
    const unsigned pair = (unsigned)(unsigned char)at[0] << 8 | (unsigned char)at[1];
    return pair - ('0' << 8 | '0') < 10;
}

/* The digits of a text that is an integer, with or without a sign; else an empty span. */
static inline vri_span vri_integer_digits(vri_span text)
{
    if (text.length && (*text.start == '-' || *text.start == '+'))
        text = (vri_span){text.start + 1, text.length - 1};
    return vri_count_digits(text) == text.length ? text : (vri_span){text.start, 0};
}

/* Such as 10E1 or 0E5. Programs write one digit from 1 to 9 before an exponent, or a fraction. */
static inline bool vri_has_odd_exponent(vri_span text)
{
    const size_t digits = vri_count_digits(text);
    if (!digits || digits + 1 >= text.length || (digits == 1 && *text.start != '0'))
        return false;

    const char letter = text.start[digits];
    return (letter == 'E' || letter == 'e') && vri_is_digit(text.start[digits + 1]);
}

/* Whether a number's text may be a code, which only the whole column can tell. */
static inline bool vri_may_be_code(vri_span text, double value)
{
    if (!(fabs(value) < VRI_FIRST_INEXACT_INTEGER) && vri_integer_digits(text).length)
        return true;
    if (text.length > 1 && vri_has_leading_zero(text.start))
        return vri_count_digits(text) == text.length || vri_has_odd_exponent(text);
    return vri_has_odd_exponent(text);
}

#endif
