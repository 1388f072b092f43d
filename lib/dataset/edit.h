/* What the edits of a dataset share. An edit builds new columns aside, in a dataset of their own,
 * and merges them last; so one that fails has changed nothing. */
#ifndef VRI_EDIT_H
#define VRI_EDIT_H

#include "dataset/dataset.h"

/* The variable of that name. Refuses a NULL argument, the context included. */
vr_status vri_column_to_edit(vr_context *ctx, vr_dataset *data, const char *name, vri_column **out);

/* The same, and refuses text where numbers are wanted, or the reverse. */
vr_status vri_column_of_type(vr_context *ctx, vr_dataset *data, const char *name, bool is_text,
                             vri_column **out);

/* The value that stands for a user's text in a text column; NaN for NULL or "". */
vr_status vri_text_code(vr_context *ctx, vri_column *column, const char *text, double *code);

/* A value of one column as another of the same type holds it. */
vr_status vri_translate(vr_context *ctx, const vri_column *from, double value, vri_column *to,
                        double *out);

/* NULL or "" removes the label. */
vr_status vri_column_set_label(vr_context *ctx, vri_column *column, double value,
                               const char *label);

/* Adds a column of zeros with the dictionary of `like`, but for its value labels. */
vr_status vri_dataset_add_like(vr_context *ctx, vr_dataset *data, const char *name,
                               const vri_column *like, vri_column **out);

/* Adds a column with its whole dictionary. `rows` picks data->rows of its rows; NULL takes all. */
vr_status vri_dataset_add_copy(vr_context *ctx, vr_dataset *data, const char *name,
                               const vri_column *from, const size_t *rows);

/* A dataset of those rows that owns all it has, freed with scratch. */
vr_status vri_dataset_take(vr_context *ctx, const vr_dataset *data, const size_t *rows,
                           size_t count, vr_dataset **out);

/* Starts an edit that makes the one variable `into`. */
vr_status vri_changes_new(vr_context *ctx, const vr_dataset *data, const char *into,
                          vr_dataset **changes);

/* Moves the columns of `changes` into `data`, where they replace any of the same name. */
vr_status vri_dataset_merge(vr_context *ctx, vr_dataset *data, vr_dataset *changes);

/* A variable or expression in every row, with NaN for user-missing codes. */
typedef struct vri_values {
    const char *name;
    const double *x;
    const vri_column *column; /* if it is just a variable */
    vri_meaning meaning;
    vri_program program;
} vri_values;

/* Evaluates `source`; the result lasts until scratch is released. */
vr_status vri_dataset_values(vr_context *ctx, const vr_dataset *data, const char *source,
                             vri_values *out);

/* Refuses text, and values that are undefined or infinite. */
vr_status vri_require_finite(vr_context *ctx, const vr_dataset *data, const vri_values *values);

/* As vri_dataset_add_copy(). A variable comes with its dictionary and its missing codes. */
vr_status vri_dataset_add_values(vr_context *ctx, vr_dataset *data, const char *name,
                                 const vri_values *values, const size_t *rows);

/* The rows where an expression is true, in scratch. */
vr_status vri_rows_where(vr_context *ctx, const vr_dataset *data, const char *condition,
                         size_t **rows, size_t *count);

/* Copies "name = source" to scratch, with any backticks off the name. A clause with no '=' is all
 * source, and the name is NULL. */
vr_status vri_split_assignment(vr_context *ctx, vri_span clause, const char **name,
                               const char **source);

#endif
