/* One pass over batches sums the products of a formula's columns, in memory that does not grow with
 * the rows. Analyses reach them through formula/products.h. */
#ifndef VRI_BATCH_SUMS_H
#define VRI_BATCH_SUMS_H

#include "formula/batch_reader.h"
#include "formula/design.h"
#include "kernel/linalg/least_squares.h"

/* The products of a working design. Each new level calls for new ones, so they are a handle. */
typedef struct vri_working_sums {
    vri_pool pool;
    vri_design design;
    vri_crossprod products;
    double *amplifications; /* by column, as in a vri_source; they are from the first batch */
} vri_working_sums;

typedef struct vri_batch_sums {
    vri_working_sums *working; /* NULL until a row has been used */
    vri_dd sum_log_weights;
} vri_batch_sums;

/* Makes the pass. The frame has no rows, but it has their counts and sums, and its factors have
 * their levels; so it gives the designs that the rows would. */
vr_status vri_sum_batches(vr_context *ctx, vri_batch_reader *reader, vri_frame *out);

/* The products of a design of that frame, or of some of its terms. */
vr_status vri_products_of_batches(vr_context *ctx, vri_pool *pool, const vri_design *design,
                                  const vri_frame *frame, vri_crossprod *out);

/* Gives such a design's problem its source, and unless the batches are gone, its reread(). */
vr_status vri_offer_batches_again(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                                  vri_regression *problem);

#endif
