/* The sums from which moments follow. Those of several parts of a sample can be merged. */
#ifndef VRI_MOMENT_SUMS_H
#define VRI_MOMENT_SUMS_H

#include "core/dd.h"
#include "kernel/sample.h"

/* Zeroed is empty. */
typedef struct vri_moment_sums {
    double n;
    double min;
    double max;

    /* These are in the unit that vri_moment_unit_exponent() gives for min and max. */
    vri_dd sum;
    vri_dd s2; /* the sum of (x - mean)^2 */
    double s3; /* of cubes */
    double s4; /* of fourth powers */
} vri_moment_sums;

/* Honours frequencies and skips NaN. Allocates nothing. */
vri_moment_sums vri_moment_sums_of(const vr_context *ctx, vri_sample x);

void vri_moment_sums_merge(vri_moment_sums *all, vri_moment_sums part);

/* The unit is 2 to this power. It is 1 unless fourth powers would then overflow or vanish. */
int vri_moment_unit_exponent(double min, double max);

#endif
