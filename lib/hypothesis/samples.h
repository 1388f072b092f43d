/* What a test is given: one sample, pairs, or two independent samples. */
#ifndef VRI_SAMPLES_H
#define VRI_SAMPLES_H

#include "analysis/analysis.h"
#include "kernel/ranks.h"

typedef enum vri_sampling { VRI_ONE_SAMPLE, VRI_PAIRED, VRI_TWO_SAMPLES } vri_sampling;

/* Finite values, and at least one in each sample. */
typedef struct vri_samples {
    vri_sampling sampling;
    vri_sample x;
    vri_sample y;     /* empty for one sample */
    const char *name; /* of what is tested: "x" or "a - b"; NULL for two separate variables */
} vri_samples;

/* Drops the NaNs, copying only if there are any. Refuses infinite values and an empty sample. */
vr_status vri_samples_complete(vr_context *ctx, vri_samples *samples);

/* The samples of "x", "a + b" or "x ~ g", where g must have two levels. */
vr_status vri_samples_of(vr_context *ctx, const vri_frame *frame, vri_samples *out);

/* The sample and groups of "x ~ g", where g must have from two to `most` levels. */
vr_status vri_groups_of(vr_context *ctx, const vri_frame *frame, size_t most, vri_sample *x,
                        vri_factor *groups);

/* One sample as it is, or the differences of pairs. */
vr_status vri_single_sample(vr_context *ctx, const vri_samples *samples, vri_sample *out);

/* How far the single sample's value i may be from the number that was meant. */
double vri_single_rounding(const vri_samples *samples, size_t i);

#endif
