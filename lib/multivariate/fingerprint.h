/* Knowing again the data that a model was fitted to, without keeping them. */
#ifndef VRI_FINGERPRINT_H
#define VRI_FINGERPRINT_H

#include "multivariate/common.h"

/* A hash of the formula's variables and the frequencies, in the order of the frame's rows. */
typedef struct vri_fingerprint {
    uint64_t hash;
    size_t stride; /* it covers one row in this many; 0 if the rows were never at hand */
} vri_fingerprint;

/* To hash every row of large data takes as long as the quickest fits. A sample serves a model that
 * works out each case from the row it is given, and keeps no result by row; its means then
 * vouch for the other rows. */
enum { VRI_SAMPLED_ROWS = 1000 };

/* Covers every row, or if there are more than `most_rows`, that many at even steps. */
vr_status vri_fingerprint_of(vr_context *ctx, const vri_frame *frame, size_t most_rows,
                             vri_fingerprint *out);

/* Fails with VR_ERROR_DATA unless the frame has this fingerprint. */
vr_status vri_require_same_data(vr_context *ctx, const vri_frame *frame, vri_fingerprint fitted);

/* The same, unless `centre` has the means of the design's columns over the frame's rows. */
vr_status vri_require_same_means(vr_context *ctx, const vri_frame *frame, const vri_design *design,
                                 const vri_dd *centre);

#endif
