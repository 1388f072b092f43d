/* Analyses that need only sums take a large CSV file a batch at a time. */
#ifndef VRI_STREAM_H
#define VRI_STREAM_H

#include "analysis/analysis.h"
#include "io/csv/batches.h"

typedef struct vri_stream {
    /* The caller sets these. */
    vr_context *ctx;
    const vri_request *request;
    const vr_read_options *reading;
    const char *path; /* "-" for standard input */
    bool has_groups;
    size_t window; /* bytes of text in a batch; 0 for the usual */

    vri_input *input;
    vri_batches batches;
    vri_frame frame;               /* of the current batch */
    vri_row_counts counts;         /* of the batches so far */
    size_t variable_count;         /* of the formula */
    bool *is_used;                 /* by column of the file */
    bool has_unknown_name;         /* which later batches cannot mend */
    char obstacle[VRI_ERROR_SIZE]; /* why all the rows must be in memory; or empty */
} vri_stream;

/* Reads a file whole, or for "-" standard input, into a dataset that is freed with scratch. */
vr_status vri_read_named(vr_context *ctx, const char *path, const vr_read_options *options,
                         const vr_dataset **data);

/* vr_run_file(), with batches of about `window` bytes. */
vr_status vri_run_in_batches(vr_context *ctx, const char *procedure, const char *path,
                             const char *formula, const char *const *options, size_t window,
                             vr_report **report);

/* Either reads the file into *data; or streams it and leaves *data NULL, having given the request
 * its model or, if it fits none, filled the report. */
vr_status vri_stream_or_read(vri_stream *stream, vr_report *report, const vr_dataset **data);

/* Passes a status on, and if memory ran out says why the file was not streamed. */
vr_status vri_stream_explain(const vri_stream *stream, vr_status status);

/* For the analyses themselves. */

/* Reads the file from the top, and passes on each batch that has rows in use. `rules` choose the
 * rows. The last batch's frame stays in scratch, with the counts of the whole file. */
vr_status vri_stream_pass(vri_stream *stream, const vri_procedure *rules,
                          vr_status (*take)(void *user, const vri_frame *frame), void *user);

/* Gives up streaming, for a reason that follows "because". */
vr_status vri_stream_give_up(vri_stream *stream, const char *format, ...) VRI_PRINTF(2);

/* Adds the products of a batch to a total, on the context's threads. */
vr_status vri_crossprod_add_batch(vr_context *ctx, vri_crossprod *total, vri_source *batch);

vr_status vri_stream_lm(vri_stream *stream, vr_model **out);
vr_status vri_stream_correlate(vri_stream *stream, vr_report *report);

#endif
