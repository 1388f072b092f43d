/* Factors that are leading eigenvectors: of the correlations (principal components), or of the
 * correlations with the communalities on their diagonal (iterated principal axes). See Harman
 * (1976), "Modern Factor Analysis", chapter 8. */
#include "multivariate/components/factor_solution.h"

enum { MAX_STEPS = 50000, STEPS_BETWEEN_REPORTS = 16, MOST_QUICK_VARIABLES = 60 };

#define TOLERANCE 1e-12 /* for a step's largest change in a communality */

vr_status vri_leading_loadings(vr_context *ctx, vri_matrix matrix, double shift,
                               vri_matrix loadings)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_matrix vectors;
    double *values;
    VRI_TRY(vri_eigen(ctx, matrix, &values, &vectors));

    for (size_t k = 0; k < loadings.columns; k++) {
        vri_copy_column(loadings, k, vectors, k);
        vri_scale_column(loadings, k, sqrt(fmax(values[k] - shift, 0)));
    }

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

vr_status vri_component_factors(vr_context *ctx, vri_matrix r, vri_factor_solution *solution)
{
    const vri_matrix loadings = solution->loadings;
    VRI_TRY(vri_leading_loadings(ctx, r, 0, loadings));

    for (size_t j = 0; j < loadings.rows; j++) {
        solution->communalities[j] = 0;
        for (size_t k = 0; k < loadings.columns; k++)
            solution->communalities[j] += pow(VRI_AT(loadings, j, k), 2);
    }
    return VR_OK;
}

/* Puts the communalities, up to 1, on the diagonal. Returns the largest change. */
static double update_diagonal(vri_matrix reduced, vri_factor_solution *solution)
{
    double change = 0;
    for (size_t j = 0; j < reduced.rows; j++) {
        const double communality = fmin(solution->communalities[j], 1);
        solution->heywood[j] = communality == 1;
        change = fmax(change, fabs(communality - VRI_AT(reduced, j, j)));
        VRI_AT(reduced, j, j) = communality;
    }
    return change;
}

vr_status vri_principal_axis_factors(vr_context *ctx, vri_matrix r, vri_matrix inverse,
                                     vri_factor_solution *solution)
{
    /* The first communalities are the squared multiple correlations. */
    vri_matrix reduced;
    VRI_TRY(vri_matrix_copy(ctx, r, &reduced));
    for (size_t j = 0; j < r.rows; j++)
        VRI_AT(reduced, j, j) = 1 - 1 / VRI_AT(inverse, j, j);

    for (int step = 0; step < MAX_STEPS; step++) {
        VRI_TRY(vri_component_factors(ctx, reduced, solution));
        const double change = update_diagonal(reduced, solution);
        if (change < TOLERANCE)
            return VR_OK;

        if (step % STEPS_BETWEEN_REPORTS == 0 || r.rows > MOST_QUICK_VARIABLES)
            VRI_TRY(vri_progress(ctx, "finding factors", vri_share_of_digits(change, TOLERANCE)));
    }

    return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                    "the communalities did not converge in %d steps; ask for fewer factors",
                    MAX_STEPS);
}
