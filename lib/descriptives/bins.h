/* A numeric variable, cut into bins of equal width. */
#ifndef VRI_DESCRIPTIVES_BINS_H
#define VRI_DESCRIPTIVES_BINS_H

#include "formula/frame.h"

/* A factor, in scratch, whose levels are `count` bins from the least value to the greatest. Values
 * that are all equal get one bin. */
vr_status vri_equal_width_factor(vr_context *ctx, vri_sample x, size_t count, vri_factor *out);

#endif
