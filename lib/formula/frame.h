/* A frame is a formula bound to the rows that an analysis may use. It lives in scratch. */
#ifndef VRI_FRAME_H
#define VRI_FRAME_H

#include "formula/clock.h"
#include "formula/formula.h"
#include "kernel/sample.h"

enum { VRI_MAX_LEVELS = 10000000 };

/* With frequencies, a row counts as often as they say. */
typedef struct vri_row_counts {
    double used, missing, filtered, unweighted;
} vri_row_counts;

typedef struct vri_frame {
    const vr_dataset *data;
    const char *text; /* the formula as typed */
    vri_formula formula;
    unsigned shape;       /* the vri_shape that the formula was accepted as */
    vri_variable *extras; /* variables that options named, each with its role */
    size_t extra_count;
    bool is_matrix;         /* then '.' passes over text, such as the rows' names */
    const vri_clock *clock; /* optional: these are new rows, of a series that had this */

    size_t n;
    const size_t *rows;                  /* their places in the data; NULL if all are used */
    const double *weights, *frequencies; /* n positive values each, or NULL */
    vri_row_counts counts;
    double incomplete; /* how many of counts.used were kept despite a missing value */
} vri_frame;

/* Adds the variable that an option names. The roles "filter", "weights", "frequencies" and
 * "trials" act on the rows; "label" may be missing; any other must just have a value. lag() and
 * diff() follow "time". */
vr_status vri_frame_add_extra(vr_context *ctx, vri_frame *frame, const char *role,
                              const char *text);

/* The same for a comma-separated list. */
vr_status vri_frame_add_extras(vr_context *ctx, vri_frame *frame, const char *role,
                               const char *list);

/* The first variable with this role, or NULL. Those of one role are consecutive. */
const vri_variable *vri_frame_extra(const vri_frame *frame, const char *role);

/* Parses a formula into a frame that has its data and extras, and applies "variable=level, ...". */
vr_status vri_frame_parse(vr_context *ctx, vri_frame *frame, const char *text,
                          const char *reference);

/* Binds any variable not yet bound, and chooses the rows. Undefined and infinite values are
 * refused. With `keep_missing`, rows stay even if the formula's variables are missing in them. */
vr_status vri_frame_select(vr_context *ctx, vri_frame *frame, bool keep_missing);

/* Each row's weight times its frequency; NULL if all are 1. */
vr_status vri_frame_total_weights(vr_context *ctx, const vri_frame *frame, const double **weights);

/* Fills in the weight of each row of new data: 1 if `expression` is NULL or the data cannot give
 * it, and NaN in a row that has none. */
vr_status vri_weights_of_new_rows(vr_context *ctx, const char *expression, const vr_dataset *data,
                                  double *weights);

/* The place in the data of the frame's row i, and its number for the user. */
size_t vri_frame_row(const vri_frame *frame, size_t i);
size_t vri_frame_row_number(const vri_frame *frame, size_t i);

/* A variable's values in the frame's rows, not copied if that can be helped. Refuses text. */
vr_status vri_frame_sample(vr_context *ctx, const vri_frame *frame, const vri_variable *variable,
                           vri_sample *out);

/* The levels that occur, in sorted order but for a chosen reference. */
typedef struct vri_levels {
    size_t count;
    const char **names; /* for reports, and all different: the label, text or number */
    double *values;     /* of a numeric variable; else NULL */
    const char **texts; /* of a text variable; else NULL */
} vri_levels;

typedef struct vri_factor {
    const char *name;
    vri_levels levels;
    int32_t *codes; /* each row's level; -1 where missing */
} vri_factor;

/* Any variable, taken as groups. O(n) time. */
vr_status vri_frame_factor(vr_context *ctx, const vri_frame *frame, const vri_variable *variable,
                           vri_factor *out);

vr_status vri_levels_copy(vr_context *ctx, vri_pool *pool, const vri_levels *levels,
                          vri_levels *out);

/* A sample for each level, named after it. */
vr_status vri_sample_split(vr_context *ctx, vri_sample sample, const vri_factor *factor,
                           vri_sample **groups);

#endif
