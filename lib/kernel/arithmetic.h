/* Arithmetic on arrays, element by element. Both builds give the same bits. */
#ifndef VRI_ARITHMETIC_H
#define VRI_ARITHMETIC_H

#include "kernel/dispatch.h"

typedef enum vri_arithmetic {
    VRI_ADD,
    VRI_SUBTRACT,
    VRI_MULTIPLY,
    VRI_DIVIDE,
    VRI_NEGATE, /* -a */
    VRI_FILL,   /* a[0], throughout */
    VRI_CHAIN   /* a b, but 0 if either is 0, even beside an infinity */
} vri_arithmetic;

/* `out` may be a or b. */
VRI_KERNEL(void, vri_calculate, vri_arithmetic what, const double *a, const double *b, size_t n,
           double *out);

#endif
