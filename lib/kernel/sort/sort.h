/* Sorting doubles in O(n) time. -0 equals 0, and NaN comes last. Memory traffic is most of the
 * cost, so each form moves no more than it must: 16 bytes a value for vri_order(), and 8 for the
 * others. */
#ifndef VRI_SORT_H
#define VRI_SORT_H

#include "core/context.h"

/* The positions of the values in ascending order, ties in their own order; in scratch. */
vr_status vri_order(vr_context *ctx, const double *values, size_t n, size_t **order);

/* The values in ascending order, in scratch. A long sort can be cancelled. */
vr_status vri_sorted(vr_context *ctx, const double *values, size_t n, double **sorted);

typedef struct vri_ranked_row {
    uint32_t rank; /* of the value among the distinct ones, from 0 */
    uint32_t row;
} vri_ranked_row;

/* Lists the rows in ascending order of their finite values. `rows` and `spare` have room for n,
 * which is from 1 to UINT32_MAX. */
vr_status vri_rank_rows(vr_context *ctx, const double *values, size_t n, vri_ranked_row *rows,
                        vri_ranked_row *spare);

#endif
