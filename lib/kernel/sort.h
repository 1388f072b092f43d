/* Sorting doubles in O(n), by their bits. -0 equals 0, and NaN comes last. */
#ifndef VRI_SORT_H
#define VRI_SORT_H

#include "core/context.h"

/* The positions of the values in ascending order, ties in their own order; in scratch. */
vr_status vri_order(vr_context *ctx, const double *values, size_t n, size_t **order);

/* The values in ascending order, in scratch. */
vr_status vri_sorted(vr_context *ctx, const double *values, size_t n, double **sorted);

#endif
