/* The named models of nls and calibrate, which find their own starting values. */
#ifndef VRI_MODELS_H
#define VRI_MODELS_H

#include "regression/curves/starts.h"

typedef struct vri_named_model {
    const char *name;
    size_t p;
    const char *equation; /* NULL if it is the family's */
    const vri_curve_family *family;

    /* Turns the family's parameters into the model's; NULL if they are the same. `x_change` is the
     * origin of a family that centres x, or the unit of one that scales it. */
    vri_named_parameters (*from_family)(vri_named_parameters found, double x_change);

    /* If the curve is a free level plus an amplitude times a shape: a parameter of that shape. */
    const char *shape_parameter;
} vri_named_model;

/* models.c */

vr_status vri_named_model_find(vr_context *ctx, const char *name, const vri_named_model **out);

/* Fills in the model's equation and parameters, and makes room for the estimates. */
vr_status vri_named_model_open(vr_context *ctx, const vri_named_model *named, vri_nonlinear *model,
                               vr_curve *curve);

/* self_start.c */

/* Fits it, from curve->estimates if `has_start`, and else from starts of its own. */
vr_status vri_named_model_fit(vr_context *ctx, const vri_named_model *named, bool has_start,
                              vri_nonlinear *model, vr_curve *curve);

#endif
