/* Least squares for curves that are not linear in their parameters. */
#ifndef VRI_NONLINEAR_H
#define VRI_NONLINEAR_H

#include "kernel/optimise/marquardt.h"
#include "regression/curves/curve.h"

enum { VRI_DEFAULT_CURVE_ITERATIONS = 2000 };

/* A model to fit. */
typedef struct vri_nonlinear {
    vri_points points;
    size_t p;
    const char *const *names;

    /* It is a tape over its inputs, unless it is the function in these options. */
    vri_tape tape;
    const double **inputs;
    double *room; /* for the tape to work in */
    const vr_nls_options *callback;

    const double *lower; /* both NULL, or neither */
    const double *upper;
    size_t max_iterations; /* 0 for the default */
    bool self_started;
} vri_nonlinear;

/* Makes the model an equation in x and its parameters. Unless `curve` is NULL, that evaluates the
 * equation too, with a tape in `pool`. */
vr_status vri_use_equation(vr_context *ctx, vri_pool *pool, const char *equation,
                           vri_nonlinear *model, vr_curve *curve);

/* Moves b downhill, and says how that ended. */
vr_status vri_nonlinear_descend(vr_context *ctx, vri_nonlinear *model, double *b,
                                vri_least_squares_minimum *out);

/* Takes the end of a descent, at curve->estimates, as the fit; or says why it is none. */
vr_status vri_conclude_nonlinear(vr_context *ctx, vri_nonlinear *model,
                                 const vri_least_squares_minimum *end, vr_curve *curve);

/* Both: fits from curve->estimates, and refuses anything short of an identified minimum. */
vr_status vri_fit_nonlinear(vr_context *ctx, vri_nonlinear *model, vr_curve *curve);

#endif
