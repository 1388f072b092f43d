/* Reading and writing delimited text. table.h describes the stages of the reader. */
#ifndef VRI_CSV_H
#define VRI_CSV_H

#include "core/writer.h"
#include "io/read.h"

/* In the order of vr_separator and vr_decimal. */
#define VRI_SEPARATORS "?,;\t| "
#define VRI_WRITTEN_SEPARATOR_NAMES "auto|comma|semicolon|tab|bar"
#define VRI_SEPARATOR_NAMES VRI_WRITTEN_SEPARATOR_NAMES "|space"
#define VRI_DECIMAL_NAMES "auto|point|comma"

enum { VRI_MAX_CELL_BYTES = 1 << 24 };

/* Reads a whole file, with resolved options. In the CSV that stands for a sheet, each record is one
 * of its rows, and the cells that are quoted are exactly those that it stores as text. */
vr_status vri_csv_read(vr_context *ctx, vri_span bytes, const vr_read_options *options,
                       bool is_sheet, vr_dataset **out);

vr_status vri_csv_write(vr_context *ctx, const vr_dataset *data, const vr_write_options *options,
                        vri_writer *out);

#endif
