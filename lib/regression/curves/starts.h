/* How a named model finds its start: it tries a grid of shapes that span the data, solving for
 * the linear parameters at each, and descends from the best few. */
#ifndef VRI_STARTS_H
#define VRI_STARTS_H

#include "regression/curves/curve.h"

enum { VRI_MAX_NAMED = 5 };

typedef struct vri_seeker vri_seeker;

typedef enum vri_x_transform { VRI_X_AS_IS, VRI_X_CENTRED, VRI_X_SCALED } vri_x_transform;

/* A form of a model that is easy to search in, whatever the units. */
typedef struct vri_curve_family {
    const char *equation;
    unsigned linear; /* a bit for each parameter that it is linear in */
    vri_x_transform axis;
    void (*offer_shapes)(vri_seeker *seeker);
} vri_curve_family;

extern const vri_curve_family vri_exponential_family, vri_gauss_family, vri_gompertz_family,
    vri_verhulst_family, vri_richards_family, vri_log_logistic_family, vri_shifted_power_family,
    vri_pole_family, vri_saturation_family, vri_pearl_reed_family, vri_yield_family,
    vri_logistic_family, vri_hill_family, vri_skewed_hill_family, vri_weibull_family,
    vri_power_ratio_family, vri_cubic_ratio_family, vri_quadratic_ratio_family;

/* Sets b, in the family's terms; and *unit, which was taken from x or divided into it. */
vr_status vri_find_start(vr_context *ctx, const vri_curve_family *family,
                         const vri_nonlinear *model, const vr_curve *curve, double *b,
                         double *unit);

#endif
