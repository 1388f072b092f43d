/* The design of a sample: its units, their strata, and how many to draw from each. */
#ifndef VRI_STRATA_H
#define VRI_STRATA_H

#include "dataset/row_groups.h"
#include "dataset/sampling.h"

/* Groups the population's rows into units, stratum after stratum, and fills all of `out` but its
 * rows and each stratum's `rows_drawn` and `probability`. */
vr_status vri_plan_strata(vr_context *ctx, const vr_dataset *population,
                          const vr_sample_options *options, vri_row_groups *units,
                          vri_drawn_sample *out);

#endif
