/* Building a report. These calls copy their text and do not fail: the report remembers running out
 * of memory, and whoever made it checks `status` once at the end. */
#ifndef VRI_REPORT_H
#define VRI_REPORT_H

#include <variate/report.h>

#include "dataset/dataset.h"

/* How a column is shown to people. Every kind but VRI_WORDS is a double, NaN if undefined. */
typedef enum vri_kind {
    VRI_REAL,
    VRI_COUNT,       /* whole if it can be, like df */
    VRI_PROBABILITY, /* a p-value */
    VRI_FRACTION,    /* correlations and shares: four decimals */
    VRI_STATISTIC,   /* t, F and other numbers with no unit: three decimals */
    VRI_WORDS        /* const char *, NULL if empty */
} vri_kind;

typedef struct vri_table_column {
    const char *name;    /* for programs */
    const char *heading; /* for people */
    vri_kind kind;
    size_t offset; /* of its field in the row's struct */
} vri_table_column;

/* A table whose rows are structs. */
typedef struct vri_table {
    const char *name;
    const char *title;
    const vri_table_column *columns;
    size_t column_count;
} vri_table;

/* clang-format off */
#define VRI_COLUMN(T, field, its_heading, its_kind) \
    {.name = #field, .heading = (its_heading), .kind = (its_kind), .offset = offsetof(T, field)}
#define VRI_TABLE(its_name, its_title, ...) \
    {.name = (its_name), \
     .title = (its_title), \
     .columns = (const vri_table_column[]){__VA_ARGS__}, \
     .column_count = sizeof((const vri_table_column[]){__VA_ARGS__}) / sizeof(vri_table_column)}
/* clang-format on */

typedef union vri_cell {
    double number;
    const char *text;
} vri_cell;

struct vr_table {
    const char *name;
    const char *title;
    vri_table_column *columns;
    size_t column_count;
    size_t row_count;
    const char **labels; /* of the rows; they may repeat, or be empty */
    vri_cell *cells;     /* by rows */
    bool for_programs;   /* a lead says the same to people, so text forms leave it out */
};

typedef struct vri_note {
    const char *code;
    const char *text;
    bool is_lead; /* it comes before the tables */
} vri_note;

struct vr_report {
    vri_pool pool;
    const void *results; /* optional: in the pool, typed, for the charts of an analysis */
    vr_context *ctx;     /* only while it is being built */
    vr_status status;
    const char *procedure;
    const char *title;

    vr_table **tables;
    size_t table_count;
    vri_note *notes;
    size_t note_count;
    vr_chart **charts;
    size_t chart_count;
    vr_report **groups; /* with the option `by` */
    size_t group_count;

    /* Of a group: the `by` variables, and its value of each. */
    const char **by_names;
    const char **by_values;
    size_t by_count;
};

/* The report is freed with scratch unless vri_keep() takes it. Its two texts must be static. */
vr_status vri_report_new(vr_context *ctx, const char *procedure, const char *title,
                         vr_report **out);

/* An empty report, owned by `report`, for the group with these values. */
vr_status vri_report_add_group(vr_report *report, const char *const *names,
                               const char *const *values, size_t count, vr_report **out);

/* Text that lasts as long as the report; never NULL. */
const char *vri_report_text(vr_report *report, const char *format, ...) VRI_PRINTF(2);

/* A sentence above the tables (the hypothesis, the equation), and one below them. */
void vri_report_lead(vr_report *report, const char *code, const char *format, ...) VRI_PRINTF(3);
void vri_report_note(vr_report *report, const char *code, const char *format, ...) VRI_PRINTF(3);

/* Adds a row to the table of that name, which is made when first used. */
void vri_report_add_row(vr_report *report, const vri_table *layout, const char *label,
                        const void *row);

/* A table whose columns depend on the data: element (i, j) is values[i + j * rows]. Labels that
 * are NULL count from 1. */
void vri_report_add_matrix(vr_report *report, const char *name, const char *title,
                           const char *const *row_labels, size_t rows,
                           const char *const *column_labels, size_t columns, const double *values,
                           vri_kind kind);

/* A first variable named "row" gives the row labels. */
void vri_report_add_dataset(vr_report *report, const char *name, const char *title,
                            const vr_dataset *data);

/* For any other table: make it, add every column, then add rows and fill in their cells. Cells
 * start undefined; their text must last as the report does. All three accept and may give NULL. */
vr_table *vri_report_add_table(vr_report *report, const char *name, const char *title);
void vri_table_add_column(vr_report *report, vr_table *table, const char *name, const char *heading,
                          vri_kind kind);
vri_cell *vri_table_add_row(vr_report *report, vr_table *table, const char *label);

/* Changes a table's title or a column's heading, if it exists. A NULL column means the title. */
void vri_report_retitle(vr_report *report, const char *table, const char *column,
                        const char *format, ...) VRI_PRINTF(4);

/* The table of that name, to be changed; or NULL. */
vr_table *vri_report_find(const vr_report *report, const char *name);

#endif
