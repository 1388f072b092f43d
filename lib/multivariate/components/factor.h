#ifndef VRI_FACTOR_H
#define VRI_FACTOR_H

#include "multivariate/scatter.h"
#include "multivariate/scoring.h"

struct vr_factor_analysis {
    vri_scoring_model scoring;
    double n, log_det, kmo, discrepancy;
    struct vri_factor_variable *variables;
    vri_matrix parallel; /* a row an eigenvalue */
    size_t above_chance; /* the leading eigenvalues that pass their percentile */
    vri_matrix loadings, structure, correlations, score_coefficients;
};

vr_status vri_factor_store(vri_store *store, vr_model *model);

typedef struct vri_factor_solution {
    vri_matrix loadings;     /* the pattern, if the factors are oblique */
    vri_matrix correlations; /* of the factors */
    double *communalities;
    bool *heywood;      /* by variable: its communality is held at its bound */
    double discrepancy; /* what maximum likelihood minimises */
} vri_factor_solution;

/* Unrotated factors of a correlation matrix, in scratch. `method` is a vr_extraction. */
vr_status vri_extract_factors(vr_context *ctx, vri_matrix r, vri_matrix inverse, size_t count,
                              int32_t method, vri_factor_solution *out);

/* Rotates, then sorts and signs the factors. `rotation` is a vr_rotation. */
vr_status vri_rotate_factors(vr_context *ctx, int32_t rotation, vri_factor_solution *solution);

#endif
