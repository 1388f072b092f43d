/* What nls makes of the user's options and formula. */
#ifndef VRI_NLS_INPUT_H
#define VRI_NLS_INPUT_H

#include "regression/curves/nonlinear.h"

/* nls_parameters.c */

/* Sets the model's parameters to the names in `start`, which are copied into the pool. */
vr_status vri_nls_read_names(vr_context *ctx, vri_pool *pool, const char *start,
                             vri_nonlinear *model);

/* Sets the model's bounds; and b to the start, or to NaN if there is none. */
vr_status vri_nls_read_start(vr_context *ctx, const vr_nls_options *options, vri_nonlinear *model,
                             double *b);

/* nls_formula.c */

/* The right side of a formula that spells out its model. */
typedef struct vri_nls_expression {
    const char *text; /* NULL if the formula is "y ~ x" */
    vri_program program;
} vri_nls_expression;

/* Reads the formula of a frame that is just opened, and chooses its rows. The frame's variables are
 * the response and then x, or else each column that the expression reads. */
vr_status vri_nls_select_rows(vr_context *ctx, const vr_curve *curve, vri_frame *frame,
                              vri_nls_expression *expression);

#endif
