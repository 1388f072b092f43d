/* Maximum-likelihood factors. */
#include "kernel/random.h"
#include "multivariate/components/factor_solution.h"

#define LEAST_UNIQUENESS 0.005
enum { MAX_NEWTON_STEPS = 200, SMALL_PROBLEM = 60 };

/* Maximum likelihood over the logs of the uniquenesses: Jöreskog (1967), with the Hessian of
 * Clarke (1970), "A rapidly convergent method for maximum-likelihood factor analysis". */
typedef struct likelihood {
    vri_matrix scaled; /* the correlations, in units of the unique variances */
    vri_matrix vectors;
    double *values;
    size_t used; /* eigenvalues that the factors account for */
    double discrepancy;
} likelihood;

static vr_status evaluate(vr_context *ctx, vri_matrix r, size_t count, const double *logs,
                          likelihood *out)
{
    *out = (likelihood){0};
    VRI_TRY(vri_matrix_copy(ctx, r, &out->scaled));
    for (size_t j = 0; j < r.rows; j++)
        for (size_t i = 0; i < r.rows; i++)
            VRI_AT(out->scaled, i, j) *= exp(-(logs[i] + logs[j]) / 2);
    VRI_TRY(vri_eigen(ctx, out->scaled, &out->values, &out->vectors));
    while (out->used < count && out->values[out->used] > 1)
        out->used++;
    for (size_t m = out->used; m < r.rows; m++)
        out->discrepancy += (out->values[m] - 1) - log(out->values[m]);
    if (!isfinite(out->discrepancy))
        return vri_fail(ctx, VR_ERROR_DATA, "the correlations are too nearly singular to factor");
    return VR_OK;
}

/* The sum of weights[m] v[m] v[m]' over the vectors that the factors leave. */
static vr_status residual_sum(vr_context *ctx, const likelihood *at, const double *weights,
                              vri_matrix *out)
{
    const size_t p = at->vectors.rows;
    const vri_matrix rest = {&VRI_AT(at->vectors, 0, at->used), p, p - at->used};
    vri_matrix weighted;
    VRI_TRY(vri_matrix_copy(ctx, rest, &weighted));
    for (size_t m = 0; weights && m < rest.columns; m++)
        vri_scale_column(weighted, m, weights[at->used + m]);
    return vri_multiply(ctx, weighted, VRI_AS_IS, rest, VRI_TRANSPOSED, out);
}

static vr_status find_hessian(vr_context *ctx, const likelihood *at, vri_matrix *hessian)
{
    const size_t p = at->vectors.rows;
    const double *roots = at->values;
    double *weights = VRI_SCRATCH(ctx, double, p);
    VRI_ALLOCATED(weights);
    vri_matrix part;
    VRI_TRY(residual_sum(ctx, at, roots, hessian));
    VRI_TRY(residual_sum(ctx, at, NULL, &part));
    for (size_t i = 0; i < p * p; i++)
        hessian->values[i] *= part.values[i];
    for (size_t k = 0; k < at->used; k++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        for (size_t m = at->used; m < p; m++)
            weights[m] = (roots[m] - 1) * (roots[m] + roots[k]) / fmin(roots[m] - roots[k], -1e-8);
        VRI_TRY(residual_sum(ctx, at, weights, &part));
        for (size_t j = 0; j < p; j++)
            for (size_t i = 0; i < p; i++)
                VRI_AT(*hessian, i, j) +=
                    VRI_AT(at->vectors, i, k) * VRI_AT(at->vectors, j, k) * VRI_AT(part, i, j);
        vri_scratch_release(ctx, mark);
    }
    return VR_OK;
}

/* Newton's step, turned downhill where the curvature is negative, with those at the bound held.
 * `slope` gets the largest element of the gradient among the rest. */
static vr_status find_step(vr_context *ctx, const likelihood *at, const double *logs, bool *held,
                           double *step, double *slope)
{
    const size_t p = at->vectors.rows;
    double *gradient = VRI_SCRATCH(ctx, double, p), *curvatures;
    VRI_ALLOCATED(gradient);
    vri_matrix hessian, axes;
    VRI_TRY(find_hessian(ctx, at, &hessian));
    *slope = 0;
    for (size_t j = 0; j < p; j++) {
        for (size_t m = at->used; m < p; m++)
            gradient[j] += (1 - at->values[m]) * pow(VRI_AT(at->vectors, j, m), 2);
        held[j] = logs[j] <= log(LEAST_UNIQUENESS) && gradient[j] > 0;
        for (size_t i = 0; held[j] && i < p; i++)
            VRI_AT(hessian, i, j) = VRI_AT(hessian, j, i) = i == j;
        gradient[j] *= !held[j];
        *slope = fmax(*slope, fabs(gradient[j]));
        step[j] = 0;
    }
    VRI_TRY(vri_eigen(ctx, hessian, &curvatures, &axes));
    for (size_t m = 0; m < p; m++) {
        double along = 0;
        for (size_t j = 0; j < p; j++)
            along += VRI_AT(axes, j, m) * gradient[j];
        along /= fmax(fabs(curvatures[m]), fmax(fabs(along), 1e-8)); /* at most 1 */
        for (size_t j = 0; j < p; j++)
            step[j] -= held[j] ? 0 : along * VRI_AT(axes, j, m);
    }
    return VR_OK;
}

/* Halves the step until the discrepancy does not rise beyond its rounding. */
static vr_status descend(vr_context *ctx, vri_matrix r, size_t count, const likelihood *from,
                         const double *step, double *logs)
{
    double *trial = VRI_SCRATCH(ctx, double, r.rows);
    VRI_ALLOCATED(trial);
    for (int halvings = 0; halvings < 40; halvings++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        likelihood to;
        for (size_t j = 0; j < r.rows; j++)
            trial[j] = fmax(logs[j] + ldexp(step[j], -halvings), log(LEAST_UNIQUENESS));
        VRI_TRY(evaluate(ctx, r, count, trial, &to));
        const double rounding =
            1e-15 * (double)r.rows * to.values[0] / fmin(to.values[r.rows - 1], 1);
        vri_scratch_release(ctx, mark);
        if (to.discrepancy <= from->discrepancy + rounding)
            break;
    }
    memcpy(logs, trial, r.rows * sizeof *logs);
    return VR_OK;
}

/* From `logs` to a local minimum. The discrepancy is infinite if it finds none. */
static vr_status minimise(vr_context *ctx, vri_matrix r, size_t count, double *logs,
                          double *discrepancy)
{
    double *step = VRI_SCRATCH(ctx, double, r.rows), slope = 1;
    bool *held = VRI_SCRATCH(ctx, bool, r.rows);
    VRI_ALLOCATED(step && held);
    *discrepancy = INFINITY;
    for (int steps = 0; steps < MAX_NEWTON_STEPS && isinf(*discrepancy); steps++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        likelihood at;
        VRI_TRY(evaluate(ctx, r, count, logs, &at));
        VRI_TRY(find_step(ctx, &at, logs, held, step, &slope));
        if (slope < 1e-11)
            *discrepancy = at.discrepancy;
        else
            VRI_TRY(descend(ctx, r, count, &at, step, logs));
        vri_scratch_release(ctx, mark);
        VRI_TRY(vri_progress(ctx, "finding factors", fmin(fmax(log10(slope) / -11, 0), 1)));
    }
    return VR_OK;
}

/* Weak factors give the likelihood several peaks, so random starts follow Jöreskog's. */
static vr_status best_of_starts(vr_context *ctx, vri_matrix r, vri_matrix inverse, size_t count,
                                double *best)
{
    const size_t p = r.rows;
    const int starts = p <= SMALL_PROBLEM ? 20 : 3;
    vri_random random = vri_random_seeded(0);
    double *logs = VRI_SCRATCH(ctx, double, p), least = INFINITY, discrepancy;
    VRI_ALLOCATED(logs);
    for (int start = 0; start < starts && least > 1e-9; start++) {
        for (size_t j = 0; j < p; j++) {
            const double share =
                start ? vri_random_uniform(&random) : 1 - 0.5 * (double)count / (double)p;
            logs[j] = log(fmax(share / VRI_AT(inverse, j, j), LEAST_UNIQUENESS));
        }
        VRI_TRY(minimise(ctx, r, count, logs, &discrepancy));
        if (discrepancy < least - 1e-9) {
            least = discrepancy;
            memcpy(best, logs, p * sizeof *logs);
        }
    }
    if (isinf(least))
        return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                        "the likelihood did not converge; ask for fewer factors, or use paf");
    return VR_OK;
}

vr_status vri_likelihood_factors(vr_context *ctx, vri_matrix r, vri_matrix inverse, double n,
                                 vri_factor_solution *s)
{
    const size_t p = r.rows, count = s->loadings.columns;
    double *logs = VRI_SCRATCH(ctx, double, p);
    VRI_ALLOCATED(logs);
    likelihood at;
    VRI_TRY(best_of_starts(ctx, r, inverse, count, logs));
    VRI_TRY(evaluate(ctx, r, count, logs, &at));
    s->discrepancy = at.discrepancy;
    (void)n;
    VRI_TRY(vri_leading_loadings(ctx, at.scaled, 1, s->loadings));
    for (size_t j = 0; j < p; j++) {
        s->heywood[j] = logs[j] <= log(LEAST_UNIQUENESS);
        s->communalities[j] = -expm1(logs[j]);
        for (size_t k = 0; k < count; k++)
            VRI_AT(s->loadings, j, k) *= exp(logs[j] / 2);
    }
    return VR_OK;
}
