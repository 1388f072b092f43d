/* Delimited text. The file is cut into chunks of whole records, whose rows are counted, so that
 * threads can then parse straight into the finished columns. */
#ifndef VRI_CSV_H
#define VRI_CSV_H

#include "core/writer.h"
#include "io/read.h"

/* In the order of vr_separator and vr_decimal. */
#define VRI_SEPARATORS "?,;\t|"
#define VRI_SEPARATOR_NAMES "auto|comma|semicolon|tab|bar"
#define VRI_DECIMAL_NAMES "auto|point|comma"

typedef struct vri_csv {
    const char *start, *end; /* of the file */
    const char *body;        /* after the header */
    char separator, decimal;
    size_t columns;
} vri_csv;

typedef struct vri_csv_cell {
    vri_span text;    /* without padding or outer quotes; inner quotes are still doubled */
    const char *next; /* after the separator or line end; NULL if a quote is malformed */
    bool quoted;
    bool last; /* in its record */
} vri_csv_cell;

typedef struct vri_csv_chunk {
    const char *start, *end;
    size_t first_row, rows;
} vri_csv_chunk;

vri_csv_cell vri_csv_cell_at(const vri_csv *csv, const char *at);

/* Passes over empty lines, but not in a file of one column, where they are missing values. */
const char *vri_csv_skip_blank_lines(const vri_csv *csv, const char *at);

size_t vri_csv_line_number(const vri_csv *csv, const char *at);

/* Settles the separator, the decimal mark, the column count and where the header is. */
vr_status vri_csv_open(vr_context *ctx, vri_span bytes, const vr_read_options *options,
                       vri_csv *csv, const char **header);

vr_status vri_csv_split(vr_context *ctx, const vri_csv *csv, vri_csv_chunk **chunks, size_t *count);

vr_status vri_csv_read(vr_context *ctx, vri_span bytes, const vr_read_options *options,
                       vr_dataset **out);

/* Empty, NA and the like, or a spreadsheet's error. */
bool vri_csv_is_missing(vri_span text);

vr_status vri_csv_write(vr_context *ctx, const vr_dataset *data, const vr_write_options *options,
                        vri_writer *out);

#endif
