/* Sums of products that stand in for rows, as from an accumulator or a covariance matrix. */
#ifndef VRI_SUMS_H
#define VRI_SUMS_H

#include "formula/frame.h"
#include "kernel/linalg/crossprod.h"

typedef struct vri_sums {
    vri_crossprod products; /* in double-double; column j + 1 is the input's variable j */
    vri_row_counts counts;
    double sum_log_weights;
    bool weighted;      /* by precision weights, and not only by frequencies */
    bool lacks_means;   /* they came from a matrix, and the means are held as 0 */
    const char *source; /* for messages: "an accumulator" */
} vri_sums;

/* An input, in scratch, with a name for each column but the constant. It borrows the sums. */
vr_status vri_input_of_sums(vr_context *ctx, const vri_sums *sums, const char *const *names,
                            vri_analysis_input *out);

/* Refuses an option, or whatever else `what` names, for want of rows. */
vr_status vri_refuse_without_rows(vr_context *ctx, const vri_sums *sums, const char *what);

/* Gives a selected frame the counts of its sums, or refuses what in it needs rows. */
vr_status vri_frame_take_sums(vr_context *ctx, vri_frame *frame);

/* The column of the sums that holds one of the frame's variables. */
size_t vri_sums_place(const vri_frame *frame, const vri_variable *variable);

/* Whether the frame is of a correlation or covariance matrix. */
static inline bool vri_frame_lacks_means(const vri_frame *frame)
{
    return frame->input.sums && frame->input.sums->lacks_means;
}

/* The columns at `places`, which begin with 0. */
vr_status vri_crossprod_part(vr_context *ctx, vri_pool *pool, const vri_crossprod *whole,
                             const size_t *places, size_t count, vri_crossprod *out);

/* Adds the products of a batch to a total, on the context's threads. */
vr_status vri_crossprod_add_batch(vr_context *ctx, vri_crossprod *total, vri_source *batch);

#endif
