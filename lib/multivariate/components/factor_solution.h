/* Finding and rotating the factors of a correlation matrix. Everything here is in scratch. */
#ifndef VRI_FACTOR_SOLUTION_H
#define VRI_FACTOR_SOLUTION_H

#include "multivariate/common.h"

typedef struct vri_factor_solution {
    vri_matrix loadings;     /* the pattern, if the factors are oblique */
    vri_matrix correlations; /* of the factors */
    double *communalities;
    bool *heywood;      /* by variable: its communality is held at its bound */
    double discrepancy; /* what maximum likelihood minimises */
} vri_factor_solution;

/* Each takes the correlations r, and perhaps their inverse and their count of rows, and fills in a
 * solution whose loadings have as many columns as there are to be factors. */
vr_status vri_component_factors(vr_context *ctx, vri_matrix r, vri_factor_solution *solution);
vr_status vri_principal_axis_factors(vr_context *ctx, vri_matrix r, vri_matrix inverse,
                                     vri_factor_solution *solution);
vr_status vri_likelihood_factors(vr_context *ctx, vri_matrix r, vri_matrix inverse, double n,
                                 vri_factor_solution *solution);

/* Column k becomes the matrix's eigenvector k, times the root of its eigenvalue less `shift`. */
vr_status vri_leading_loadings(vr_context *ctx, vri_matrix matrix, double shift,
                               vri_matrix loadings);

/* Rotates, then sorts and signs the factors. `rotation` is a vr_rotation. */
vr_status vri_rotate_factors(vr_context *ctx, int32_t rotation, vri_factor_solution *solution);

#endif
