/* A dataset: columns of doubles with their dictionary, and what is known of how they were read. */
#ifndef VRI_DATASET_H
#define VRI_DATASET_H

#include <variate/dataset.h>

#include "core/number.h"
#include "core/string_set.h"
#include "expression/program.h"

enum { VRI_MAX_VARIABLES = 1000000 };

/* A column with more texts than this holds identifiers or prose, and not levels to compare. */
enum { VRI_MAX_COMPARED_TEXTS = 8192 };

typedef struct vri_missing_range {
    double low;
    double high;
} vri_missing_range;

enum { VRI_SPSS_FORMAT_BYTES = 16, VRI_STATA_FORMAT_BYTES = 57 };

/* The display format that a variable was read with, as each package spells it; or "". */
typedef struct vri_package_formats {
    char spss[VRI_SPSS_FORMAT_BYTES];
    char stata[VRI_STATA_FORMAT_BYTES];
} vri_package_formats;

/* Text is held as numbers too, which index `texts`; so whatever moves rows is written once. */
typedef struct vri_column {
    vri_pool pool;
    const char *name;
    const char *label;    /* NULL if it has none */
    const double *values; /* NaN where system-missing */
    double *owned;        /* the same array, unless it is borrowed */
    bool is_text;
    vri_string_set texts;
    bool is_ordered; /* its texts sort as they are numbered, and not by code point */

    bool complete;            /* known to be finite in every row, which saves analyses a pass */
    const char *read_problem; /* why it may have been misread: analyses refuse with this */
    const char *note;         /* on how its text was read, for the analyses that use it; or NULL */
    bool is_passed_over;      /* by '.': it defines a view's group, or is a batch's blank margin */
    bool is_weight;           /* the file says that each row counts this many times */

    bool is_probability; /* a result that a report shows as one */
    vri_meaning meaning;
    vr_display style;
    int decimals; /* unless the style is VR_DISPLAY_GENERAL */
    vri_package_formats package_formats;
    vr_level level;
    bool has_chosen_level; /* the program set it; a file's may be only its writer's guess */
    vri_label *labels;     /* of values, in ascending order */
    size_t label_count;
    vri_missing_range *missing; /* user-missing codes */
    size_t missing_count;
} vri_column;

struct vr_dataset {
    vri_pool pool;
    size_t rows;
    size_t count; /* of columns */
    vri_column **columns;
    vri_string_set names; /* numbered as the columns are */

    const char **notes; /* sentences on how the file was read, for every report */
    size_t note_count;
    size_t empty_line;    /* of the file's first empty row that was left out unasked, or 0 */
    bool is_unweighted;   /* the user has chosen to do without the weight variable */
    uint64_t rows_before; /* in the file, if this is a batch of it */

    /* Set in a view: the dataset, and the rows of it, that this one shows. */
    const vr_dataset *whole;
    const size_t *whole_rows;
};

/* The dataset is freed with scratch unless vri_keep() takes it. */
vr_status vri_dataset_new(vr_context *ctx, size_t rows, vr_dataset **out);

/* Hands a caller's dataset over to scratch. */
vr_status vri_dataset_defer(vr_context *ctx, vr_dataset *data);

/* Adds a column of zeros for the caller to fill. `label` may be NULL. */
vr_status vri_dataset_add(vr_context *ctx, vr_dataset *data, const char *name, const char *label,
                          vri_column **out);

/* Adds a numeric column of missing values, and gives them to be filled. */
vr_status vri_dataset_add_blank(vr_context *ctx, vr_dataset *data, const char *name,
                                const char *label, double **values);

/* The same for a fixed name that is known to be new; NULL if memory is short. */
double *vri_dataset_add_result(vr_context *ctx, vr_dataset *data, const char *name,
                               const char *label);

/* Several, each with its name and its label. */
vr_status vri_dataset_add_results(vr_context *ctx, vr_dataset *out, const char *const names[][2],
                                  size_t count, double **columns);

/* Refuses a name that is empty, not UTF-8 or in use. */
vr_status vri_check_new_name(vr_context *ctx, const vr_dataset *data, const char *name);

/* Sets a cell of a text column; empty text is missing. */
vr_status vri_column_set_text(vr_context *ctx, vri_column *column, size_t row, vri_span text);

vr_status vri_dataset_column(vr_context *ctx, const vr_dataset *data, const char *name,
                             const vri_column **out);

/* Some rows of a dataset, in scratch. It shares the dictionary, so it must not be changed. */
vr_status vri_dataset_view(vr_context *ctx, const vr_dataset *data, const size_t *rows,
                           size_t count, const vr_dataset **out);

/* A row's number in messages and reports: from 1, in the whole dataset. */
size_t vri_row_number(const vr_dataset *data, size_t row);

/* For whatever takes each row to be the next step: refuses if an empty row may have been a gap. */
vr_status vri_require_unbroken_rows(vr_context *ctx, const vr_dataset *data);

/* For whatever would count each row once: refuses if the file is weighted. `option` is one that
 * would apply the weights, or NULL. */
vr_status vri_require_unweighted(vr_context *ctx, const vr_dataset *data, const char *option);

/* Binds the names in an expression to this dataset, with user-missing codes as NaN. */
vri_scope vri_dataset_scope(const vr_dataset *data);

/* How a report shows a value: its label, its text, or the date or number in `room`. `column` may
 * be NULL. */
const char *vri_value_name(const vri_column *column, double value, vri_number_text *room);

/* Its two parts: the label, or NULL; and the value itself. */
const char *vri_value_label(const vri_column *column, double value);
const char *vri_value_text(const vri_column *column, double value, vri_number_text *room);

bool vri_is_user_missing(const vri_column *column, double value);

/* Whether every valid value has a label that does more than spell its number. */
bool vri_column_is_fully_labelled(const vri_column *column, size_t rows);

/* Whether a model treats the variable as a factor without being told to. */
bool vri_column_is_factor(const vri_column *column, size_t rows);

#endif
