/* Sorting and ranking in 8 bytes a row, for when vri_order()'s memory traffic is the whole cost. */
#ifndef VRI_RANK_ROWS_H
#define VRI_RANK_ROWS_H

#include "core/context.h"

typedef struct vri_ranked_row {
    uint32_t rank; /* of the value among the distinct ones, from 0 */
    uint32_t row;
} vri_ranked_row;

/* Lists the rows in ascending order of their finite values. `rows` and `spare` have room for n,
 * which is from 1 to UINT32_MAX. O(n) time. */
vr_status vri_rank_rows(vr_context *ctx, const double *values, size_t n, vri_ranked_row *rows,
                        vri_ranked_row *spare);

#endif
