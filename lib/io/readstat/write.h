/* The steps of writing an SPSS or a Stata file. */
#ifndef VRI_STAT_WRITE_H
#define VRI_STAT_WRITE_H

#include "dataset/dataset.h"
#include "io/file.h"

enum { VRI_ROWS_BETWEEN_PROGRESS = 4096 };

/* Refuses a dataset with a name, label, missing code or text that the format cannot hold. */
vr_status vri_check_limits(vr_context *ctx, const vr_dataset *data, vri_file_format format);

/* Fails with "the SPSS format cannot hold 'x': " and the reason. */
vr_status vri_cannot_hold(vr_context *ctx, vri_file_format format, const vri_column *column,
                          const char *reason);

/* The bytes in the longest text of a column, and at least 1. */
size_t vri_text_width(const vri_column *column);

static inline const char *vri_text_of(const vri_column *column, double value)
{
    return column->texts.items[(size_t)value];
}

/* These take a dataset that is within the limits. */
vr_status vri_write_sav(vr_context *ctx, const vr_dataset *data, vri_file_format format,
                        vri_writer *out);
vr_status vri_write_stata(vr_context *ctx, const vr_dataset *data, vri_writer *out);

#endif
