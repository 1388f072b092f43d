/* What a linear method asks of a frame, whether its input is rows, sums or batches. */
#ifndef VRI_PRODUCTS_H
#define VRI_PRODUCTS_H

#include "formula/design.h"
#include "formula/sums.h"
#include "kernel/linalg/least_squares.h"

/* The cross-products of a design's columns. Sums and batches give them in double-double. */
vr_status vri_design_products(vr_context *ctx, vri_pool *pool, const vri_design *design,
                              const vri_frame *frame, vri_precision precision, vri_crossprod *out);

/* The least-squares problem of a design that has these products, with a way to read its rows again
 * if the input has one. It is in scratch, and borrows the design, the frame and the products. */
vr_status vri_design_regression(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                                const vri_crossprod *products, vri_regression *out);

/* Passes on the status of a fit. If it failed for want of a second pass over a pipe, says so. */
vr_status vri_explain_unsettled_fit(vr_context *ctx, const vri_frame *frame,
                                    const vri_least_squares *fit, vr_status status);

/* The sum of the logs of the rows' precision weights, which is part of a normal likelihood. */
double vri_frame_sum_log_weights(const vri_frame *frame);

/* How many rows went into the products, each counted once whatever its frequency. */
double vri_frame_summed_rows(const vri_frame *frame);

#endif
