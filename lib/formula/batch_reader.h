/* Rows that come in batches, each as a frame. The reader is reached through a pointer, so that a
 * program which analyses no file links no file format. analysis/batch_pass.c is the one for CSV. */
#ifndef VRI_BATCH_READER_H
#define VRI_BATCH_READER_H

#include "formula/frame.h"

typedef struct vri_batch {
    const vri_frame *frame; /* it has a row in use */
    bool is_last;
    double used_so_far;   /* rows, with this batch's */
    double expected_rows; /* in the whole input, judged by its size; for a pipe, those so far */
} vri_batch;

/* What it leaves in scratch is freed before the next batch. */
typedef vr_status (*vri_batch_visitor)(void *user, const vri_batch *batch);

typedef struct vri_batch_reader vri_batch_reader;
struct vri_batch_reader {
    /* Visits the batches from the first. `whole` gets a frame, in scratch, that has the variables
     * and the counts of them all, but no rows. */
    vr_status (*pass)(vri_batch_reader *self, vri_batch_visitor visit, void *user,
                      vri_frame *whole);

    /* What opens the frame of each batch. */
    const struct vri_procedure *procedure;
    const char *formula;
    const void *options;

    bool can_pass_again;           /* set by each pass; a pipe cannot */
    char obstacle[VRI_ERROR_SIZE]; /* why all the rows must be in memory after all; or empty */
};

/* The obstacle is a reason that follows "because". */
void vri_set_obstacle(vri_batch_reader *reader, const char *format, ...) VRI_PRINTF(2);

/* Sets it and fails. The analysis is then started again on all the rows. */
#define vri_give_up_batches(reader, ...) (vri_set_obstacle(reader, __VA_ARGS__), VR_ERROR_DATA)

#endif
