/* Whitening by Cholesky's factor of the sums of products, in double-double. Whitened variable j is
 * the residual of variable j from its regression on those before it, over that residual's SD. */
#include "multivariate/whitening.h"

/* The share of a variable's sum of squares that the factorisation's own rounding may leave. */
#define FACTORING_NOISE 1e-22

enum { COLUMNS_BETWEEN_REPORTS = 256, SUMS_AT_ONCE = 4 };

/* The residual of variable j carries its own rounding, and that of each variable before it. */
static double residual_noise(const vri_scatter *scatter, size_t j, const vri_dd *slopes)
{
    double noise = scatter->noise[j] + FACTORING_NOISE * scatter->products[vri_upper(j, j)].hi;
    for (size_t i = 0; i < j; i++)
        noise += slopes[i].hi * (slopes[i].hi * scatter->noise[i]);
    return noise;
}

/* Fills column j of the root and of the weights. `slopes` is room for j values. */
static vr_status whiten_variable(vr_context *ctx, const vri_scatter *scatter, size_t j,
                                 const char *where, vri_dd *slopes, vri_whitening *out)
{
    const vri_dd residual_sum_sq = vri_cholesky_step(ctx, out->root, j);
    memcpy(slopes, out->root + vri_upper(0, j), j * sizeof *slopes);
    vri_solve_upper(ctx, out->root, j, slopes);

    if (!(residual_sum_sq.hi > residual_noise(scatter, j, slopes)))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the covariance matrix%s is singular: '%.120s' is a linear combination "
                        "of the variables before it; leave it out",
                        where, scatter->names[j]);
    out->root[vri_upper(j, j)] = vri_dd_sqrt(residual_sum_sq);

    const double residual_sd = sqrt(residual_sum_sq.hi / scatter->df);
    for (size_t i = 0; i < j; i++)
        VRI_AT(out->weights, i, j) = -slopes[i].hi / residual_sd;
    VRI_AT(out->weights, j, j) = 1 / residual_sd;
    out->log_det += 2 * log(residual_sd);
    return VR_OK;
}

vr_status vri_scatter_whiten(vr_context *ctx, vri_pool *pool, const vri_scatter *scatter,
                             const char *where, vri_whitening *out)
{
    const size_t p = scatter->p;
    if (scatter->df < (double)p)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: %.0f degrees of freedom%s leave the covariance matrix of "
                        "%zu variables singular",
                        scatter->df, where, p);
    VRI_TRY(vri_scatter_require_spread(ctx, scatter, where));

    *out = (vri_whitening){.root = VRI_COPY(ctx, pool, scatter->products, vri_triangle_size(p))};
    vri_dd *slopes = VRI_SCRATCH(ctx, vri_dd, p);
    VRI_ALLOCATED(out->root && slopes);
    VRI_TRY(vri_matrix_new(ctx, pool, p, p, &out->weights));

    for (size_t j = 0; j < p; j++) {
        VRI_TRY(whiten_variable(ctx, scatter, j, where, slopes, out));
        if ((j + 1) % COLUMNS_BETWEEN_REPORTS == 0)
            VRI_TRY(vri_progress(ctx, "factoring the covariances", (double)j / (double)p));
    }
    return VR_OK;
}

void vri_whiten_row(const vri_whitening *whitening, const double *x, double *y)
{
    const vri_matrix weights = whitening->weights;

    /* Each sum waits for its last term, so four are kept going at once. */
    size_t j = 0;
    for (; j + SUMS_AT_ONCE <= weights.columns; j += SUMS_AT_ONCE) {
        const double *first = vri_matrix_column(weights, j);
        const double *second = first + weights.rows;
        const double *third = second + weights.rows;
        const double *fourth = third + weights.rows;

        double sums[SUMS_AT_ONCE] = {0};
        for (size_t i = 0; i < j + SUMS_AT_ONCE; i++) {
            sums[0] += x[i] * first[i];
            sums[1] += x[i] * second[i];
            sums[2] += x[i] * third[i];
            sums[3] += x[i] * fourth[i];
        }
        memcpy(y + j, sums, sizeof sums);
    }

    for (; j < weights.columns; j++) {
        double sum = 0;
        for (size_t i = 0; i <= j; i++)
            sum += x[i] * VRI_AT(weights, i, j);
        y[j] = sum;
    }
}
