/* Nonlinear least squares within bounds, in O(p^2) memory. The method is that of Moré (1978), "The
 * Levenberg-Marquardt algorithm: implementation and theory", with Gauss-Newton steps for the last
 * digits. */
#ifndef VRI_MARQUARDT_H
#define VRI_MARQUARDT_H

#include "kernel/linalg/crossprod.h"

/* The problem: to choose p parameters b so that the residuals have the least sum of squares. */
typedef struct vri_residuals {
    size_t rows;
    size_t p;
    double observations;  /* the rows, as often as each counts */
    double response_norm; /* which sets the size of rounding errors */
    const double *lower;  /* may be NULL */
    const double *upper;  /* may be NULL */
    size_t max_iterations;

    /* For up to VRI_BLOCK rows: p columns of the model's derivatives and then one of residuals,
     * each `count` long, and times the root of the weight. */
    void (*evaluate)(void *user, const double *b, size_t first, size_t count, double *columns);
    void *user;
} vri_residuals;

typedef enum vri_descent {
    VRI_DESCENT_CONVERGED,    /* at a minimum, which passes vri_is_optimum() */
    VRI_DESCENT_NOT_FINITE,   /* at the start */
    VRI_DESCENT_UNIDENTIFIED, /* the Jacobian is singular where it ended */
    VRI_DESCENT_STALLED       /* short of a minimum */
} vri_descent;

typedef struct vri_least_squares_minimum {
    vri_descent outcome;
    size_t least_identified; /* the free parameter with the largest variance inflation */
    double rss;
    double *root; /* p x p by rows: the inverse of J'J is root root'; zero in a row that is held */
    bool *held;   /* on a bound */
} vri_least_squares_minimum;

/* Moves b downhill. The arrays of the result are in scratch. It fails only for lack of memory, or
 * if it is cancelled; so look at the outcome. */
vr_status vri_marquardt(vr_context *ctx, const vri_residuals *problem, double *b,
                        vri_least_squares_minimum *out);

/* Adds rows to a triangular factor kept as vri_upper() says. They come by columns, and are lost. */
VRI_KERNEL(void, vri_absorb_rows, double *r, size_t order, double *columns, size_t rows);

/* Solves R x = c, where R is of order p. An element of x whose pivot is 0 is set to 0. */
void vri_back_substitute(const double *r, size_t p, const double *c, double *x);

#endif
