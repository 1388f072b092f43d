/* The Durbin-Watson test, against positive autocorrelation of a linear model's errors. */
#ifndef VRI_DURBIN_WATSON_H
#define VRI_DURBIN_WATSON_H

#include "regression/linear/lm.h"

/* With this many rows or more, the p-value is a normal approximation. */
enum { VRI_DURBIN_WATSON_EXACT_BELOW = 100 };

/* From the weighted residuals, in the order of the frame's rows. */
vr_status vri_lm_durbin_watson(vr_context *ctx, const vr_lm *lm, const vri_frame *frame,
                               vri_test *out);

#endif
