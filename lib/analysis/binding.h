/* The steps of vri_frame_open() that a batch shares with a whole input. */
#ifndef VRI_BINDING_H
#define VRI_BINDING_H

#include "analysis/analysis.h"

/* Opens the frame of rows or of sums, even if no row of it is in use. */
vr_status vri_frame_bind(vr_context *ctx, const vri_procedure *procedure, vri_analysis_input input,
                         const char *formula, const void *options, vri_frame *frame);

vr_status vri_require_rows_in_use(vr_context *ctx, const vri_row_counts *counts);

/* The name of the option, or else of the procedure, that cannot do with sums; or NULL. */
const char *vri_option_needing_rows(const vri_procedure *procedure, const void *options);

#endif
