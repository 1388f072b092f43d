#ifndef VRI_SORT_VALUES_H
#define VRI_SORT_VALUES_H

#include "core/context.h"

/* Finite values in ascending order, in scratch. It carries no positions, so on large samples it
 * moves less memory than vri_sorted(). O(n) time. */
vr_status vri_sort_values(vr_context *ctx, const double *values, size_t n, double **sorted);

#endif
