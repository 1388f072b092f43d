/* Nonlinear least squares within bounds, in O(p^2) memory. Moré (1978), "The Levenberg-Marquardt
 * algorithm: implementation and theory", and then Gauss-Newton steps for the last digits. */
#ifndef VRI_MARQUARDT_H
#define VRI_MARQUARDT_H

#include "kernel/linalg/crossprod.h"

typedef struct vri_residuals {
    size_t rows, p;
    double observations;         /* the rows, as often as each counts */
    const double *lower, *upper; /* each may be NULL */
    double size;                 /* the norm of the response, which sets the rounding noise */
    size_t max_iterations;
    void *user;
    /* For up to VRI_BLOCK rows: p columns of the model's derivatives and then one of residuals,
     * each `count` long, and times the root of the weight. */
    void (*evaluate)(void *user, const double *b, size_t first, size_t count, double *columns);
} vri_residuals;

typedef enum vri_descent {
    VRI_DESCENT_CONVERGED,
    VRI_DESCENT_NOT_FINITE, /* at the start */
    VRI_DESCENT_UNIDENTIFIED,
    VRI_DESCENT_STALLED
} vri_descent;

typedef struct vri_least_squares_minimum {
    vri_descent outcome;
    size_t culprit; /* the parameter most to blame, if unidentified or stalled */
    double rss;
    double *root; /* p x p by rows: the inverse of J'J is root root'; zero in a row that is held */
    bool *held;   /* on a bound */
} vri_least_squares_minimum;

/* Moves b downhill. The arrays of the result are in scratch. */
vr_status vri_marquardt(vr_context *ctx, const vri_residuals *problem, double *b,
                        vri_least_squares_minimum *out);

/* Adds rows, given by columns and then destroyed, to a triangular factor kept as vri_upper() says.
 */
VRI_KERNEL(void, vri_absorb_rows, double *r, size_t order, double *columns, size_t rows);

/* Solves R x = c, where R is of order p and c is the column after it. */
void vri_back_substitute(const double *r, size_t p, const double *c, double *x);

#endif
