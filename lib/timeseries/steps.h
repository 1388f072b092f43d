/* The rows of a frame on the steps of a clock. */
#ifndef VRI_STEPS_H
#define VRI_STEPS_H

#include "formula/frame.h"

/* The clock of the frame's `time`; without one, a clock that counts rows. */
vr_status vri_clock_of(vr_context *ctx, const vri_frame *frame, vri_clock *out);

/* The frame's rows with its `time`, which it must have. */
vri_timed_rows vri_timed_rows_of(const vri_frame *frame);

/* The step of each of the frame's rows, in scratch: whole, and perhaps negative. */
vr_status vri_clock_steps(vr_context *ctx, const vri_clock *clock, const vri_frame *frame,
                          double **steps);

#endif
