/* A CSV file as a run of datasets, in memory that does not grow with its rows. */
#ifndef VRI_BATCHES_H
#define VRI_BATCHES_H

#include "io/csv/table.h"
#include "io/input.h"

typedef struct vri_batches {
    /* The current batch. Its columns have the values that reading the whole file would give them,
     * until vri_batches_type() shows a problem. A column with no name and no value yet is kept,
     * but '.' passes it over. The notes are complete once the last batch is read. */
    vr_dataset *data;

    vri_csv csv;
    vri_input *input;
    size_t window; /* the bytes to hold at once */
    size_t used;   /* the bytes of the current batch */
    size_t room;   /* rows that the columns can hold */
    size_t lines;  /* up to the end of the current batch */
} vri_batches;

/* The text that a batch should have, given the context's memory limit. */
size_t vri_batch_bytes(const vr_context *ctx);

/* Reads the first batch, from the start of the input. `options` are resolved. */
vr_status vri_batches_open(vr_context *ctx, vri_input *input, const vr_read_options *options,
                           size_t window, vri_batches *out);

static inline bool vri_batches_go_on(const vri_batches *batches)
{
    return batches->csv.goes_on;
}

/* Replaces the batch by the next. Leaves nothing in scratch. */
vr_status vri_batches_next(vri_batches *batches);

/* What the batches so far have shown of column j. */
static inline const vri_csv_type *vri_batches_type(const vri_batches *batches, size_t j)
{
    return &batches->csv.columns[j].type;
}

#endif
