/* Telling differences in the data from the rounding of their decimals. */
#ifndef VRI_ROUNDING_H
#define VRI_ROUNDING_H

#include <float.h>
#include <math.h>
#include <stdbool.h>

/* How far x may be from the number that was meant. Whole numbers up to 2^53 are exact. */
static inline double vri_rounding_of(double x)
{
    const bool is_exact = fabs(x) <= 0x1p53 && x == rint(x);
    return is_exact ? 0 : DBL_EPSILON * fabs(x);
}

/* Whether values in this range differ by more than their rounding. */
static inline bool vri_varies(double min, double max)
{
    return max - min > vri_rounding_of(min) + vri_rounding_of(max);
}

#endif
