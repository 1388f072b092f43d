/* A CSV file as a reader of batches. */
#ifndef VRI_BATCH_PASS_H
#define VRI_BATCH_PASS_H

#include "formula/batch_reader.h"
#include "io/csv/batches.h"

typedef struct vri_csv_reader {
    vri_batch_reader reader;
    vr_context *ctx;
    vri_input *input;
    const vr_read_options *options; /* resolved */
    size_t window;                  /* bytes of text in a batch */
} vri_csv_reader;

/* The pass() of such a reader. */
vr_status vri_pass_over_csv(vri_batch_reader *self, vri_batch_visitor visit, void *user,
                            vri_frame *whole);

#endif
