/* A CSV file as a run of datasets, in memory that does not grow with its rows. */
#ifndef VRI_BATCHES_H
#define VRI_BATCHES_H

#include "io/csv/csv.h"
#include "io/input.h"

typedef struct vri_batches {
    vri_csv_reader reader;
    vri_input *input;
    size_t window, used; /* the bytes to hold at once, and those of the current batch */
    size_t room;         /* rows that the columns can hold */
    size_t lines;        /* in the current batch */
    /* The current batch. Its columns have the values that reading the whole file would give them,
     * until their precedents show trouble. A column with no name and no value yet is kept, but
     * '.' passes it over. */
    vr_dataset *data;
    const char **name_doubts; /* by column */
} vri_batches;

/* The text that a batch should have, given the context's memory limit. */
size_t vri_batch_bytes(const vr_context *ctx);

/* Reads the first batch, from the start of the input. `options` are resolved. */
vr_status vri_batches_open(vr_context *ctx, vri_input *input, const vr_read_options *options,
                           size_t window, vri_batches *out);

static inline bool vri_batches_go_on(const vri_batches *batches)
{
    return batches->reader.csv.goes_on;
}

/* Replaces the batch by the next. Leaves nothing in scratch. */
vr_status vri_batches_next(vri_batches *batches);

#endif
