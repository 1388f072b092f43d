/* What the transformations of one numeric variable into another share. */
#ifndef VRI_TRANSFORM_H
#define VRI_TRANSFORM_H

#include "dataset/edit.h"
#include "kernel/moments.h"

/* A transformation under way. */
typedef struct vri_transform {
    vri_values source;
    vri_sample x; /* the source's values, for the kernel */
    vr_dataset *changes;
    vri_column *result; /* for the caller to fill */
} vri_transform;

/* Evaluates `source`, which must be finite where it is not missing, and makes room for `into`. */
vr_status vri_transform_begin(vr_context *ctx, const vr_dataset *data, const char *into,
                              const char *source, vri_transform *out);

/* Puts the result in the dataset. It takes the source's label, with a word for what was done. */
vr_status vri_transform_finish(vr_context *ctx, vr_dataset *data, const vri_transform *transform,
                               const char *done);

/* How many of the ascending numbers are less than the value, by bisection. */
size_t vri_count_below(const double *ascending, size_t count, double value);

#endif
