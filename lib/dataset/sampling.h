/* Probability samples: Cochran (1977), "Sampling Techniques", chapters 2, 5, 9 and 11. */
#ifndef VRI_SAMPLING_H
#define VRI_SAMPLING_H

#include "core/options.h"
#include "dataset/edit.h"

/* A unit is a cluster if there are clusters, and else a row. */
typedef struct vri_stratum {
    size_t first_unit;
    size_t units; /* in the population */
    size_t drawn; /* units in the sample */
    size_t rows_drawn;
    size_t example;     /* one of its rows */
    double probability; /* that a given unit is in the sample */
} vri_stratum;

typedef struct vri_drawn_sample {
    vr_dataset *rows; /* the variables that were asked for, and the design's */
    vri_stratum *strata;
    size_t stratum_count;
    size_t population; /* its rows */
    vri_values *keys;  /* of the strata, in the rows that `example` counts */
    size_t key_count;
} vri_drawn_sample;

extern const vri_options vri_sample_option_rows;

/* Draws from `data` with resolved options. `shown` has the same rows, and the variables to keep.
 * All of the result is freed with scratch. */
vr_status vri_draw_sample(vr_context *ctx, const vr_dataset *data, const vr_dataset *shown,
                          const vr_sample_options *options, vri_drawn_sample *out);

/* A stratum's values, in scratch; NULL if memory is short. */
const char *vri_stratum_name(vr_context *ctx, const vri_drawn_sample *sample,
                             const vri_stratum *stratum);

#endif
