/* Least squares from double-double cross-products, with further passes over the rows where those
 * fall short. least_squares.c explains the method. */
#ifndef VRI_LEAST_SQUARES_H
#define VRI_LEAST_SQUARES_H

#include "kernel/linalg/triangle.h"

typedef vr_status (*vri_batch_taker)(void *taker, const vri_source *batch);

/* The problem: to regress the last column, y, on the columns before it, X. */
typedef struct vri_regression {
    const vri_crossprod *sums; /* the constant, the predictors, and last the response */
    const vri_source *source;  /* the same rows, to read again; NULL if they are gone */
    bool intercept;

    /* Optional. Columns with the same non-zero number are exact powers of one variable. */
    const size_t *families;

    /* Optional, for a source that has no read(): passes all the rows again, a batch at a time. */
    vr_status (*reread)(void *reader, vri_batch_taker take, void *taker);
    void *reader;

    bool has_rounded_sums; /* they come from a matrix of doubles, so they hold only 16 digits */
} vri_regression;

/* The fit. */
typedef struct vri_least_squares {
    size_t p; /* columns before the response, counting the constant even if it is not used */
    size_t rank;
    bool *kept;           /* false for an aliased column, and for a constant that is not used */
    vri_dd *coefficients; /* 0 where not kept */

    /* The triangular W for which X W is orthonormal, so that the inverse of X'X is W W'. A column
     * that is aliased holds, in its place, the combination of columns that vanishes. */
    vri_dd *basis;

    double *effects;  /* W'X'y, whose squares are the sequential sums of squares */
    double rss;       /* exactly 0 if the residuals are within the rounding of the data */
    size_t unsettled; /* with no source: the first column that the sums do not determine, or 0 */
} vri_least_squares;

/* Columns enter in order. One that earlier columns give to within the rounding of the data is
 * aliased. O(p^3) time, and a pass over the source for each 14 digits that cancel. */
vr_status vri_least_squares_solve(vr_context *ctx, vri_pool *pool, const vri_regression *problem,
                                  vri_least_squares *out);

/* Solving in memory that was allocated beforehand. `columns` counts the response. */

typedef struct vri_solver_room {
    vri_dd *matrices;
    double *norms;
    bool *flags;
} vri_solver_room;

vr_status vri_least_squares_new(vr_context *ctx, vri_pool *pool, size_t columns,
                                vri_least_squares *out);
vr_status vri_solver_room_new(vr_context *ctx, vri_pool *pool, size_t columns,
                              vri_solver_room *out);

/* As vri_least_squares_solve(). With no source to read again, it allocates nothing. */
vr_status vri_least_squares_solve_in(vr_context *ctx, const vri_regression *problem,
                                     const vri_solver_room *room, vri_least_squares *out);

/* What follows from a fit's basis; in basis.c. */

/* Element (i, j) of the inverse of X'X. */
double vri_least_squares_inverse(const vri_least_squares *fit, size_t i, size_t j);

/* The root of element (j, j): coefficient j's standard error if the residual variance were 1. */
double vri_least_squares_unit_error(const vri_least_squares *fit, size_t j);

/* x' (X'X)^-1 x for each row x of a block of new rows. `room` is two strips. */
void vri_least_squares_variances(const vr_context *ctx, const vri_least_squares *fit,
                                 const vri_block *block, double *room, double *variances);

/* Sets to NaN the value of each row of the block that is not estimable. An aliased column was a
 * combination of the others in the data, and a row that breaks the combination needs the
 * coefficient that could not be estimated. `room` is two strips. */
void vri_blank_inestimable_rows(const vr_context *ctx, const vri_least_squares *fit,
                                const vri_crossprod *sums, const vri_block *block, double *room,
                                double *values);

#endif
