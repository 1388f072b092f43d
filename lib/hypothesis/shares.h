/* The shares that a test of fit expects of a variable's levels. */
#ifndef VRI_SHARES_H
#define VRI_SHARES_H

#include "core/options.h"
#include "formula/frame.h"

/* The variable's levels, in their order, and then any that were given a share but do not occur. */
typedef struct vri_shares {
    size_t count;
    const char **names;
    const double *values; /* NULL if they are equal */
    double total;         /* 1 but for rounding; or the count, if they are equal */
} vri_shares;

/* From a share for each level, in their order; from no numbers, equal shares. */
vr_status vri_shares_in_order(vr_context *ctx, const vri_factor *factor, vr_numbers numbers,
                              vri_shares *out);

/* From "level=share,level=share", where a level is named by its label or its code. In scratch. */
vr_status vri_shares_by_name(vr_context *ctx, const vri_factor *factor, const char *text,
                             vri_shares *out);

#endif
