/* Variables whose value labels make them groups in an analysis of variance. */
#ifndef VRI_LABELLED_H
#define VRI_LABELLED_H

#include "formula/frame.h"

/* A copy of the frame, in scratch, in which each variable of a term that has a label for every
 * value is a factor, even if its file calls it scale. */
vr_status vri_frame_with_labelled_factors(vr_context *ctx, const vri_frame *frame, vri_frame *out);

#endif
