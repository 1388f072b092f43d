#ifndef VRI_READ_H
#define VRI_READ_H

#include <variate/io.h>

#include "core/options.h"
#include "dataset/dataset.h"

extern const vri_options vri_read_option_rows;

/* Adds a sentence on how the file was read. */
vr_status vri_read_note(vr_context *ctx, vr_dataset *data, const char *format, ...) VRI_PRINTF(3);

/* Whether the option missing_codes, which may be NULL, lists this text for this variable. */
bool vri_is_missing_code(const char *codes, const char *variable, const char *text);

/* Makes the listed codes user-missing in each variable that holds them. */
vr_status vri_declare_missing_codes(vr_context *ctx, vr_dataset *data, const char *codes);

vr_status vri_add_missing_range(vr_context *ctx, vri_column *column, double low, double high);

#endif
