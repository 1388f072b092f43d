/* A curve that can be read backwards, from a response to its x. */
#ifndef VRI_CALIBRATION_H
#define VRI_CALIBRATION_H

#include "regression/curves/curve.h"

enum { VRI_MAX_TURNS = 6 };

typedef struct vri_calibration {
    vr_curve curve;

    vri_points standards; /* the distinct x, with their mean responses */
    double *weights;      /* of one measurement of each */
    double *counts;       /* of the measurements of each */

    size_t stretches;               /* of the standards' range, over which the curve is monotone */
    double ends[VRI_MAX_TURNS + 2]; /* of those */

    /* How to find the response in new rows. */
    const char *y_source;
    vri_binding y_binding;
    int32_t y_power;
} vri_calibration;

/* Whether it is a line or a parabola, and not a named model. */
static inline bool vri_is_polynomial(const vri_calibration *calibration)
{
    return calibration->curve.tape.nodes == NULL;
}

/* inversion.c */

/* Sets the stretches, and refuses a curve that is not continuous within the standards. */
vr_status vri_calibration_find_turns(vr_context *ctx, vri_calibration *calibration);

/* The x that gives a response; NaN if none does. *other is NaN unless a second one does. */
double vri_calibration_solve(const vri_calibration *calibration, double response, double *other);

/* vr_curve_invert(), for arguments that are known to be sound. Fails only with VR_ERROR_DATA, and
 * then leaves *out as it was. */
vr_status vri_calibration_invert(vr_context *ctx, const vri_calibration *calibration,
                                 double response, size_t replicates, double weight,
                                 vr_curve_inverse *out);

/* The same for reading k of the option `response`. */
vr_status vri_calibration_read(vr_context *ctx, const vri_calibration *calibration, size_t k,
                               vr_curve_inverse *out);

/* How far x must rise from the blank to move the response by this many SDs. The blank is x = 0,
 * or the lowest standard if that is negative, or if the curve is undefined at 0. */
double vri_calibration_limit(const vri_calibration *calibration, double sds);

/* calibration_report.c */

vr_status vri_calibration_describe(vr_context *ctx, const vr_model *model, vr_report *report);

#endif
