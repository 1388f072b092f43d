/* The Cholesky factor of a regression's cross-products, with a verdict on each column. Only the
 * files of the least-squares solver include this.
 *
 * A column has two forms. The raw column is the caller's. The summed column is the one in the
 * cross-products: the raw column, or the residual that has replaced it, less its origin.
 * A combination c is a list of multipliers, and stands for c[0] x_0 + ... + c[j] x_j. */
#ifndef VRI_FACTORISATION_H
#define VRI_FACTORISATION_H

#include "kernel/linalg/least_squares.h"

typedef struct vri_factorisation {
    vr_context *ctx;
    const vri_regression *problem;
    size_t columns; /* with the constant and the response */

    /* Triangles, kept as vri_upper() says. Column j of the last two combines raw columns. */
    vri_dd *r;            /* of the summed columns; the diagonal is 0 where one is left out */
    vri_dd *residuals;    /* gives what is left of column j after regressing it on those before */
    vri_dd *replacements; /* is summed in place of column j, if that is replaced; else unused */

    /* By column. */
    double *raw_norms;
    double *summed_norms;
    double *rounded_norms; /* times a relative error, how far rounding may have moved the column */
    bool *is_replaced;
    bool *needs_refining; /* too many digits cancelled in its pivot */

    bool needs_another_pass;   /* some column needs refining */
    size_t first_undetermined; /* the first column that cannot do without that pass, or 0 */

    vri_dd *work; /* room for one combination */
} vri_factorisation;

/* Lays a factorisation out in `room`, with no column replaced. */
void vri_factorisation_start(vr_context *ctx, const vri_regression *problem,
                             const vri_solver_room *room, vri_factorisation *out);

/* Factors the problem's own sums, or those of a later pass. Fails only if it is cancelled. */
vr_status vri_factorise(vri_factorisation *factor, const vri_crossprod *sums);

static inline bool vri_column_is_kept(const vri_factorisation *factor, size_t j)
{
    return factor->r[vri_upper(j, j)].hi != 0;
}

/* The largest norm that column j's residual could have if it were truly zero, and the data had
 * been rounded with this relative error. */
double vri_negligible_residual(const vri_factorisation *factor, size_t j, double relative_error);

#endif
