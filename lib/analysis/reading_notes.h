/* What a report must say about its data: the lines of the file that were left out, and, for each
 * column in use, how it was read and whether two of its levels may be one. */
#ifndef VRI_READING_NOTES_H
#define VRI_READING_NOTES_H

#include "formula/frame.h"
#include "report/report.h"

typedef struct vri_reading_notes {
    vri_note *notes;
    size_t count;
} vri_reading_notes;

/* Copies the notes on a frame's data into a pool. They are on the columns that its variables read,
 * or on all. A group of `by` gets no notes on the file, which the whole report has once. */
vr_status vri_reading_notes_of(vr_context *ctx, vri_pool *pool, const vri_frame *frame,
                               bool uses_every_column, vri_reading_notes *out);

void vri_report_reading_notes(vr_report *report, const vri_reading_notes *notes);

/* Both steps, for a report that is made while the data are at hand. */
vr_status vri_report_reading(vr_context *ctx, const vri_frame *frame, bool uses_every_column,
                             vr_report *report);

#endif
