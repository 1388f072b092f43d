/* Reading the rows of a list of variables. */
#ifndef VRI_MULTIVARIATE_ROWS_H
#define VRI_MULTIVARIATE_ROWS_H

#include "formula/design.h"
#include "kernel/linalg/matrix.h"

/* A design in which the responses are predictors too, so that new rows must have them all.
 * `first_response`, which may be NULL, gets the column where they begin. */
vr_status vri_joint_design(vr_context *ctx, vri_pool *pool, const vri_frame *frame, vri_design *out,
                           size_t *first_response);

/* The same rows, with only the responses for a formula. */
static inline vri_frame vri_responses_of(const vri_frame *frame)
{
    vri_frame listed = *frame;
    listed.formula.variable_count = listed.formula.response_count;
    listed.formula.term_count = 0;
    return listed;
}

/* Gives a design's rows one at a time, without the constant. */
typedef struct vri_row_reader {
    vri_design_rows rows;
    vri_block block;
    const vri_dd *centre; /* subtracted from each row; may be NULL */
    size_t row;           /* in the frame */
    double *x;
    double weight;
    bool complete; /* no element of x is NaN */
} vri_row_reader;

vr_status vri_row_reader_open(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                              const vri_dd *centre, vri_row_reader *out);

/* False after the last row. */
bool vri_row_reader_next(vri_row_reader *reader);

/* Reports progress after each block of rows. */
vr_status vri_row_reader_progress(vr_context *ctx, const vri_row_reader *reader, const char *stage);

/* All the rows, in scratch: each is a column of `out`. */
vr_status vri_read_rows(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                        const vri_dd *centre, vri_matrix *out);

/* Whether variable j of those rows is all whole numbers, which were never rounded. */
bool vri_is_whole_variable(vri_matrix rows, size_t j);

#endif
