/* Reports: named tables of labelled rows and columns, and notes with stable codes. */
#ifndef VARIATE_REPORT_H
#define VARIATE_REPORT_H

#include <stdio.h>
#include <variate/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A report holds its own copy of everything, and may be read from many threads. */
typedef struct vr_report vr_report;

/** Lent by its report. */
typedef struct vr_table vr_table;

typedef enum vr_format {
    VR_FORMAT_TEXT = 0,
    VR_FORMAT_MARKDOWN = 1,
    VR_FORMAT_JSON = 2,
    VR_FORMAT_CSV = 3
} vr_format;

VR_API void vr_report_free(vr_report *report);

/** Renders the report as UTF-8. Text and Markdown round; JSON and CSV keep every bit. */
VR_API vr_status vr_report_write(vr_context *ctx, const vr_report *report, vr_format format,
                                 vr_write_fn write, void *user);
VR_API vr_status vr_report_print(vr_context *ctx, const vr_report *report, vr_format format,
                                 FILE *file);

/** One cell, by its names; NaN if it is undefined. `row` may be NULL in a table of one row. */
VR_API vr_status vr_report_number(vr_context *ctx, const vr_report *report, const char *table,
                                  const char *row, const char *column, double *value);

/* The rest give NULL, or NaN, past the last place, so a loop needs no count. */

VR_API const vr_table *vr_report_table(const vr_report *report, const char *name);
VR_API const vr_table *vr_report_table_at(const vr_report *report, size_t place);
VR_API const char *vr_report_note_code(const vr_report *report, size_t place);
VR_API const char *vr_report_note_text(const vr_report *report, size_t place);

/** With the option `by`, a report holds one for each group, and lends it. */
VR_API const vr_report *vr_report_group(const vr_report *report, size_t place);

/** A group's value of each `by` variable, in turn. */
VR_API const char *vr_report_group_value(const vr_report *group, size_t place);

VR_API const char *vr_table_name(const vr_table *table);
VR_API const char *vr_table_title(const vr_table *table);
VR_API const char *vr_table_row_label(const vr_table *table, size_t row);
VR_API const char *vr_table_column_name(const vr_table *table, size_t column);
VR_API double vr_table_number(const vr_table *table, size_t row, size_t column);

/** NULL unless the cell holds text. */
VR_API const char *vr_table_text(const vr_table *table, size_t row, size_t column);

#ifdef __cplusplus
}
#endif
#endif
