/* A file as the input of an analysis: in batches if it is large and sums will do, or else whole. */
#ifndef VRI_FILE_INPUT_H
#define VRI_FILE_INPUT_H

#include <variate/io.h>

#include "analysis/analysis.h"

/* Reads a file whole, or for "-" standard input, into a dataset that is freed with scratch. */
vr_status vri_read_named(vr_context *ctx, const char *path, const vr_read_options *options,
                         const vr_dataset **data);

typedef struct vri_file_analysis {
    const char *path; /* "-" for standard input */
    const vr_read_options *reading;
    size_t window; /* bytes of text in a batch; 0 for the usual */

    const vri_procedure *procedure;
    const void *options;    /* resolved */
    const char *needs_rows; /* optional: an option of the call that needs them, such as "by" */

    /* If the batches will not do after all, what it left in scratch is freed, and it is called
     * again with the rows. */
    vr_status (*analyse)(void *user, vri_analysis_input input);
    void *user;
} vri_file_analysis;

/* If memory runs out with all the rows in it, the message says why they were there. */
vr_status vri_analyse_file(vr_context *ctx, const vri_file_analysis *job);

#endif
