/* Arrow's decimals, which are 128-bit integers times a power of ten, as doubles. */
#ifndef VRI_ARROW_DECIMAL_H
#define VRI_ARROW_DECIMAL_H

#include "io/arrow/layout.h"

typedef struct vri_decimal {
    double value;      /* the nearest double */
    uint64_t low_bits; /* of the integer, in two's complement */
    uint64_t high_bits;
    bool is_long; /* it has over 15 significant digits, so another may have the same double */
} vri_decimal;

vri_decimal vri_arrow_decimal(const struct ArrowArray *array, int scale, int64_t place);

/* Looks for two different decimals of one scale that have the same double, and may sort them to do
 * so. Returns that double, or NaN. */
double vri_find_merged_decimal(vri_decimal *decimals, size_t count);

#endif
