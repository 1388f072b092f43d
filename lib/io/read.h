/* Opens files of any format, and what their readers share. */
#ifndef VRI_READ_H
#define VRI_READ_H

#include <variate/io.h>

#include "core/options.h"
#include "dataset/dataset.h"
#include "io/input.h"

extern const vri_options vri_read_option_rows;

/* Opens a CSV file, or standard input if `path` is NULL. Options here are resolved. */
vr_status vri_open_csv(vr_context *ctx, const char *path, const vr_read_options *options,
                       vri_input **out);

/* Reads all of that, into a dataset that is freed with scratch. */
vr_status vri_read_csv(vr_context *ctx, vri_input *input, const vr_read_options *options,
                       const vr_dataset **out);

/* Adds a sentence on how the file was read, which every report on the dataset repeats. */
vr_status vri_read_note(vr_context *ctx, vr_dataset *data, const char *format, ...) VRI_PRINTF(3);

/* Whether the option missing_codes, which may be NULL, lists this text for this variable. */
bool vri_is_missing_code(const char *codes, vri_span variable, vri_span text);

/* Makes the listed codes user-missing in each variable that holds them. */
vr_status vri_declare_missing_codes(vr_context *ctx, vr_dataset *data, const char *codes);

/* Makes the values from `low` to `high` user-missing. */
vr_status vri_add_missing_range(vr_context *ctx, vri_column *column, double low, double high);

#endif
