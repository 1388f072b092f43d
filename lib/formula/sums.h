/* Sums of products that stand in for rows. A dataset with no rows carries them, so that an analysis
 * opens its frame and builds its design as it always does. */
#ifndef VRI_SUMS_H
#define VRI_SUMS_H

#include "formula/design.h"
#include "kernel/linalg/crossprod.h"

typedef struct vri_sums {
    vri_crossprod products; /* in double-double; column j + 1 is the dataset's column j */
    vri_row_counts counts;
    double sum_log_weights;
    bool weighted;      /* by precision weights, and not only by frequencies */
    bool lacks_means;   /* they came from a matrix, and the means are held as 0 */
    const char *source; /* for messages: "an accumulator" */
} vri_sums;

/* A dataset in scratch, with a name for each column but the constant. It borrows the sums. */
vr_status vri_sums_dataset(vr_context *ctx, const vri_sums *sums, const char *const *names,
                           const vr_dataset **out);

/* Refuses an option, or whatever else `what` names, for want of rows. */
vr_status vri_refuse_without_rows(vr_context *ctx, const vri_sums *sums, const char *what);

/* Gives a selected frame the counts of its sums, or refuses what in it needs rows. */
vr_status vri_frame_take_sums(vr_context *ctx, vri_frame *frame);

/* The column of the sums that holds one of the frame's variables. */
size_t vri_sums_place(const vri_frame *frame, const vri_variable *variable);

/* The columns at `places`, which begin with 0. */
vr_status vri_crossprod_part(vr_context *ctx, vri_pool *pool, const vri_crossprod *whole,
                             const size_t *places, size_t count, vri_crossprod *out);

/* The products of a design's columns: from the frame's sums, or else from its rows. */
vr_status vri_design_products(vr_context *ctx, vri_pool *pool, const vri_design *design,
                              const vri_frame *frame, vri_precision precision, vri_crossprod *out);

#endif
