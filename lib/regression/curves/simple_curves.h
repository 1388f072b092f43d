/* Polynomials, and curves that a transformation of x or y makes straight. */
#ifndef VRI_SIMPLE_CURVES_H
#define VRI_SIMPLE_CURVES_H

#include "regression/curves/curve.h"

typedef enum vri_curve_scale {
    VRI_PLAIN_SCALE,
    VRI_LOG_SCALE,
    VRI_RECIPROCAL_SCALE
} vri_curve_scale;

/* How b0 and b1 follow from the straight line's intercept a and slope c. */
typedef enum vri_back_transform {
    VRI_BACK_AS_FITTED,   /* a and c */
    VRI_BACK_EXPONENTIAL, /* exp(a) and c */
    VRI_BACK_COMPOUND,    /* exp(a) and exp(c) */
    VRI_BACK_ARRHENIUS,   /* exp(a) and -c */
    VRI_BACK_RATIONAL     /* 1 / c and a / c */
} vri_back_transform;

typedef struct vri_simple_curve {
    const char *name;
    const char *equation;
    size_t degree; /* of the polynomial, on these scales */
    vri_curve_scale x_scale;
    vri_curve_scale y_scale;
    vri_back_transform back_transform;
    bool through_origin;
} vri_simple_curve;

enum { VRI_SIMPLE_CURVE_COUNT = 13 };
extern const vri_simple_curve vri_simple_curves[VRI_SIMPLE_CURVE_COUNT];

typedef struct vri_simple_fit {
    const vri_simple_curve *type;
    vr_curve curve;      /* on the scale of y */
    vr_curve line;       /* on the transformed scales */
    const char *refusal; /* why the data rule it out, or NULL */
} vri_simple_fit;

/* Fits fit->type. Both of its curves come with their variables set. With `refine`, a fit on a
 * transformed y goes on to least squares on y itself. */
vr_status vri_fit_simple_curve(vr_context *ctx, vri_pool *pool, const vri_points *points,
                               bool refine, vri_simple_fit *fit);

/* Makes a curve evaluate fit->line, and carry the result back to the scale of y. */
void vri_use_simple_fit(const vri_simple_fit *fit, vr_curve *curve);

static inline vri_basis vri_simple_basis(const vri_simple_curve *type)
{
    return vri_polynomial(type->degree, !type->through_origin);
}

#endif
