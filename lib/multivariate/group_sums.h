/* Sums of products by group. */
#ifndef VRI_GROUP_SUMS_H
#define VRI_GROUP_SUMS_H

#include "kernel/linalg/crossprod.h"

/* `count` empty sums, in scratch. */
vr_status vri_group_sums_new(vr_context *ctx, size_t count, size_t columns, vri_crossprod **out);

/* Adds each row of the source to the total that its code names, in one threaded pass. */
vr_status vri_sum_groups(vr_context *ctx, const vri_source *source, const int32_t *codes,
                         size_t groups, vri_crossprod *totals);

#endif
