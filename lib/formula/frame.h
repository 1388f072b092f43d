/* A frame is a formula bound to the rows that an analysis may use. It lives in scratch. */
#ifndef VRI_FRAME_H
#define VRI_FRAME_H

#include "formula/clock.h"
#include "formula/formula.h"
#include "formula/input.h"
#include "kernel/sample.h"

enum { VRI_MAX_LEVELS = 10000000 };

typedef struct vri_frame {
    vri_analysis_input input; /* a frame that is made by hand may leave it zero, for rows */
    const vr_dataset *data;   /* the rows; from sums or batches, only the variables */
    const void *shared;       /* in a group of `by`: what the procedure prepared for all groups */

    const char *text; /* the formula as typed */
    vri_formula formula;
    unsigned shape;       /* the vri_shape that the formula was accepted as */
    vri_variable *extras; /* variables that options named */
    size_t extra_count;
    bool is_matrix;         /* then '.' passes over text, such as the rows' names */
    const vri_clock *clock; /* optional: these are new rows, of a series that had this */

    size_t n;                  /* the rows in use that are at hand */
    const size_t *rows;        /* their places in the data; NULL if all are used */
    const double *weights;     /* n positive values, or NULL */
    const double *frequencies; /* likewise */

    vri_row_counts counts; /* of the whole input */
    double incomplete;     /* how many of counts.used were kept despite a missing value */
    const struct vri_batch_sums *batch_sums; /* what a pass over batches left; else NULL */
} vri_frame;

/* Adds the variable that an option names. The option's name decides its vri_role. */
vr_status vri_frame_add_extra(vr_context *ctx, vri_frame *frame, const char *option,
                              const char *text);

/* The same for a comma-separated list. */
vr_status vri_frame_add_extras(vr_context *ctx, vri_frame *frame, const char *option,
                               const char *list);

/* The first variable that this option named, or NULL; and how many it named, one after another. */
const vri_variable *vri_frame_extra(const vri_frame *frame, const char *option);
size_t vri_frame_extra_count(const vri_frame *frame, const char *option);

/* The first extra variable that has this role, or NULL. */
const vri_variable *vri_frame_role(const vri_frame *frame, vri_role role);

/* Parses a formula into a frame that has its data and extras, and applies "variable=level, ...". */
vr_status vri_frame_parse(vr_context *ctx, vri_frame *frame, const char *text,
                          const char *reference);

/* Binds any variable not yet bound, and chooses the rows. Undefined and infinite values are
 * refused. With `keep_missing`, rows stay even if the formula's variables are missing in them. */
vr_status vri_frame_select(vr_context *ctx, vri_frame *frame, bool keep_missing);

/* Refuses more rows than a double can count. */
vr_status vri_check_row_count(vr_context *ctx, const vri_row_counts *counts);

/* Each row's weight times its frequency; NULL if all are 1. */
vr_status vri_frame_total_weights(vr_context *ctx, const vri_frame *frame, const double **weights);

/* The sum of log(weight) times frequency, over the rows at hand. */
double vri_sum_log_weights_of_rows(const vri_frame *frame);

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
