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
    VR_FORMAT_CSV = 3,
    VR_FORMAT_HTML = 4 /* one self-contained page, with any charts */
} vr_format;

/** Its tables, charts, groups and texts go with it. */
VR_API void vr_report_free(vr_report *report);

/** Renders the report as UTF-8. Text, Markdown and HTML round; JSON and CSV keep every bit. */
VR_API vr_status vr_report_write(vr_context *ctx, const vr_report *report, vr_format format,
                                 vr_write_fn write, void *user);
VR_API vr_status vr_report_print(vr_context *ctx, const vr_report *report, vr_format format,
                                 FILE *file);

/** One cell; NaN if it is undefined. `row` is an address, as for vr_table_find_row(), or NULL in a
 *  table of one row. `column` is a name, or "#2" for the second. Fails with VR_ERROR_ARGUMENT if
 *  either fits none, or more than one. */
VR_API vr_status vr_report_number(vr_context *ctx, const vr_report *report, const char *table,
                                  const char *row, const char *column, double *value);

/** The place, from 0, of the one row that has this address. An address is a label ("wt"); or a
 *  label and the row's key ("g/Wilks"), which is its cell in the first column of text, or else in
 *  the first column; or a number from 1 ("#3"), with more '#' than any label begins with.
 *  Fails with VR_ERROR_ARGUMENT if it fits no row, or more than one. O(rows) time. */
VR_API vr_status vr_table_find_row(vr_context *ctx, const vr_table *table, const char *address,
                                   size_t *row);

/** Writes an address that fits this row alone, and returns its whole length, as snprintf() does.
 *  Past the last row that is 0. O(rows) time. */
VR_API size_t vr_table_row_address(const vr_table *table, size_t row, char *buffer, size_t size);

/* The rest give NULL, or NaN, past the last place, so a loop needs no count. */

VR_API const vr_table *vr_report_table(const vr_report *report, const char *name);
VR_API const vr_table *vr_report_table_at(const vr_report *report, size_t place);
VR_API const char *vr_report_note_code(const vr_report *report, size_t place);
VR_API const char *vr_report_note_text(const vr_report *report, size_t place);

/** With the option `by`, a report holds one for each group, and lends it. */
VR_API const vr_report *vr_report_group(const vr_report *report, size_t place);

/** The name of each `by` variable in turn, and a group's value of it. */
VR_API const char *vr_report_group_variable(const vr_report *group, size_t place);
VR_API const char *vr_report_group_value(const vr_report *group, size_t place);

/** A name is what JSON and vr_report_number() use; a title is for people. */
VR_API const char *vr_table_name(const vr_table *table);
VR_API const char *vr_table_title(const vr_table *table);
VR_API const char *vr_table_row_label(const vr_table *table, size_t row);
VR_API const char *vr_table_column_name(const vr_table *table, size_t column);

/** NaN unless the cell holds a number. */
VR_API double vr_table_number(const vr_table *table, size_t row, size_t column);

/** NULL unless the cell holds text. */
VR_API const char *vr_table_text(const vr_table *table, size_t row, size_t column);

/** The number of rows; 0 for NULL. */
VR_API size_t vr_table_rows(const vr_table *table);

/** Copies a column into values[0..rows). Gives 0, and copies nothing, unless it holds numbers. */
VR_API int vr_table_get_numbers(const vr_table *table, size_t column, double *values);

/** Lent by its report, which has charts if vr_run() was given the option "charts". */
typedef struct vr_chart vr_chart;

typedef enum vr_axis { VR_AXIS_X = 0, VR_AXIS_Y = 1 } vr_axis;

typedef enum vr_mark {
    VR_MARK_POINTS = 0,   /* at (x, y) */
    VR_MARK_LINE = 1,     /* through (x, y), broken where y is NaN */
    VR_MARK_BAND = 2,     /* from y to y2, along x */
    VR_MARK_BARS = 3,     /* rectangles from (x, y) to (x2, y2), perhaps with shades from -1 to 1 */
    VR_MARK_SEGMENTS = 4, /* from (x, y) to (x2, y2) */
    VR_MARK_LABELS = 5,   /* texts at (x, y) */
    VR_MARK_HORIZONTAL = 6, /* across the chart at y */
    VR_MARK_VERTICAL = 7    /* up the chart at x */
} vr_mark;

/** The arrays that the mark does not use are NULL. Long layers have been thinned. */
typedef struct vr_chart_layer {
    uint64_t size; /* sizeof this struct; set it first */
    size_t count;
    const double *x;
    const double *y;
    const double *x2;
    const double *y2;
    const double *shades;
    const char *const *texts;
    const char *series; /* its name in the legend, or NULL */
    int32_t mark;       /* a vr_mark */
    int32_t tone;       /* 0 for data, 1 for what stands out, 2 for a guide */
} vr_chart_layer;

/** The report's charts in turn; NULL past the last. */
VR_API const vr_chart *vr_report_chart(const vr_report *report, size_t place);

/** Unique in its report, and safe as the name of a file. */
VR_API const char *vr_chart_name(const vr_chart *chart);
VR_API const char *vr_chart_title(const vr_chart *chart);
VR_API const char *vr_chart_axis_title(const vr_chart *chart, vr_axis axis);

/** On an axis of categories, the one that stands at the value `place`. */
VR_API const char *vr_chart_category(const vr_chart *chart, vr_axis axis, size_t place);

/** Layers are in the order of drawing. Their arrays are lent by the report. */
VR_API size_t vr_chart_layer_count(const vr_chart *chart);
VR_API vr_status vr_chart_get_layer(vr_context *ctx, const vr_chart *chart, size_t place,
                                    vr_chart_layer *layer);

/** Renders the chart as a self-contained SVG document. */
VR_API vr_status vr_chart_write_svg(vr_context *ctx, const vr_chart *chart, vr_write_fn write,
                                    void *user);

#ifdef __cplusplus
}
#endif
#endif
