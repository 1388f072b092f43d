/* Maximum-likelihood factors: Jöreskog (1967), "Some contributions to maximum likelihood factor
 * analysis", with the Hessian of Clarke (1970), "A rapidly convergent method for maximum-likelihood
 * factor analysis".
 *
 * For a diagonal Psi of uniquenesses, let Psi^-1/2 R Psi^-1/2 have the eigenvalues e_m and vectors
 * v_m. The best loadings are Psi^1/2 v_k sqrt(e_k - 1), for the leading ones that exceed 1. Over
 * the rest they leave the discrepancy
 *
 *     F = sum (e_m - 1 - log e_m),
 *
 * which is -2 log L / (n - 1), less a constant. It is minimised over the logs of the uniquenesses.
 */
#include "kernel/linalg/triangle.h"
#include "kernel/optimise/newton.h"
#include "kernel/random.h"
#include "multivariate/components/factor_solution.h"

#define LEAST_UNIQUENESS 0.005
#define GREATEST_LOG_UNIQUENESS 30 /* far above any minimum, where a uniqueness is at most 1 */

#define EIGENVALUE_ROUNDING 1e-15 /* of the largest, for each variable */
#define LEAST_EIGENVALUE_GAP 1e-8 /* between a factor's and the rest, where F has a crease */

/* With more factors than the correlations need, the minima form a level valley. This is added to
 * the information, so that the valley counts as a minimum whichever way it is rounded. */
#define RIDGE 1e-9

#define NEGLIGIBLE_DISCREPANCY 1e-9
#define TOLERANCE 1e-20

enum { MANY_STARTS = 20, FEW_STARTS = 3, MOST_VARIABLES_FOR_MANY = 60, HEYWOOD_ROUNDS = 3 };

typedef struct factor_model {
    vr_context *ctx;
    vri_matrix r;
    size_t factors;
    double n;
} factor_model;

typedef struct spectrum {
    vri_matrix scaled; /* Psi^-1/2 R Psi^-1/2 */
    vri_matrix vectors;
    double *values;
    size_t used;        /* the leading eigenvalues that the factors account for */
    double discrepancy; /* NaN if it cannot be found */
} spectrum;

static bool is_at_bound(vri_dd log_uniqueness)
{
    return log_uniqueness.hi <= log(LEAST_UNIQUENESS);
}

/* In scratch. */
static vr_status find_spectrum(const factor_model *model, const vri_dd *logs, spectrum *out)
{
    const size_t p = model->r.rows;
    *out = (spectrum){.discrepancy = NAN};
    VRI_TRY(vri_matrix_copy(model->ctx, model->r, &out->scaled));

    for (size_t j = 0; j < p; j++) {
        if (!(logs[j].hi < GREATEST_LOG_UNIQUENESS))
            return VR_OK;

        const double scale = exp(-logs[j].hi / 2);
        for (size_t i = 0; i < p; i++) {
            VRI_AT(out->scaled, i, j) *= scale;
            VRI_AT(out->scaled, j, i) *= scale;
        }
    }

    VRI_TRY(vri_eigen(model->ctx, out->scaled, &out->values, &out->vectors));
    while (out->used < model->factors && out->values[out->used] > 1)
        out->used++;

    double sum = 0;
    for (size_t m = out->used; m < p; m++)
        sum += (out->values[m] - 1) - log(out->values[m]);
    out->discrepancy = isfinite(sum) ? sum : NAN;
    return VR_OK;
}

/* The sum of weights[m] v_m v_m' over the vectors that the factors leave. NULL weights are 1. */
static vr_status residual_sum(vr_context *ctx, const spectrum *at, const double *weights,
                              vri_matrix *out)
{
    const size_t p = at->vectors.rows;
    const vri_matrix rest = {
        .values = vri_matrix_column(at->vectors, at->used),
        .rows = p,
        .columns = p - at->used,
    };

    vri_matrix weighted;
    VRI_TRY(vri_matrix_copy(ctx, rest, &weighted));
    if (weights)
        for (size_t m = 0; m < rest.columns; m++)
            vri_scale_column(weighted, m, weights[at->used + m]);

    return vri_multiply(ctx, weighted, VRI_AS_IS, rest, VRI_TRANSPOSED, out);
}

/* Adds factor k's part of the Hessian: v_ik v_jk sum v_im v_jm (e_m - 1) (e_m + e_k) / (e_m - e_k).
 */
static vr_status add_factor_curvature(vr_context *ctx, const spectrum *at, size_t k,
                                      vri_matrix hessian)
{
    const size_t p = at->vectors.rows;
    const double *e = at->values;
    const vri_mark mark = vri_scratch_mark(ctx);

    double *weights = VRI_SCRATCH(ctx, double, p);
    VRI_ALLOCATED(weights);
    for (size_t m = at->used; m < p; m++)
        weights[m] = (e[m] - 1) * (e[m] + e[k]) / fmin(e[m] - e[k], -LEAST_EIGENVALUE_GAP);

    vri_matrix sum;
    VRI_TRY(residual_sum(ctx, at, weights, &sum));

    const double *v = vri_matrix_column(at->vectors, k);
    for (size_t j = 0; j < p; j++)
        for (size_t i = 0; i < p; i++)
            VRI_AT(hessian, i, j) += v[i] * v[j] * VRI_AT(sum, i, j);

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

/* Of F: (sum e_m v_im v_jm) (sum v_im v_jm), and a part for each factor. */
static vr_status find_hessian(vr_context *ctx, const spectrum *at, vri_matrix *hessian)
{
    vri_matrix projection;
    VRI_TRY(residual_sum(ctx, at, at->values, hessian));
    VRI_TRY(residual_sum(ctx, at, NULL, &projection));
    for (size_t i = 0; i < projection.rows * projection.columns; i++)
        hessian->values[i] *= projection.values[i];

    for (size_t k = 0; k < at->used; k++)
        VRI_TRY(add_factor_curvature(ctx, at, k, *hessian));
    return VR_OK;
}

/* Of F, by the log of uniqueness j: sum (1 - e_m) v_jm^2. */
static double gradient_of(const spectrum *at, size_t j)
{
    double sum = 0;
    for (size_t m = at->used; m < at->vectors.columns; m++)
        sum += (1 - at->values[m]) * pow(VRI_AT(at->vectors, j, m), 2);
    return sum;
}

static vr_status discrepancy_at(void *user, const vri_dd *logs, double *value)
{
    spectrum at;
    VRI_TRY(find_spectrum(user, logs, &at));
    *value = at.discrepancy;
    return VR_OK;
}

static vr_status expand_discrepancy(void *user, const vri_dd *logs, vri_quadratic *out)
{
    const factor_model *model = user;
    vr_context *ctx = model->ctx;
    const size_t p = model->r.rows;

    spectrum at;
    VRI_TRY(find_spectrum(model, logs, &at));
    if (isnan(at.discrepancy))
        return VR_OK;

    /* Each eigenvalue is rounded in proportion to the largest, and the log magnifies that. */
    const double rounding = EIGENVALUE_ROUNDING * (double)p * at.values[0];
    *out = (vri_quadratic){
        .value = at.discrepancy,
        .dispersion = 1 / (model->n - 1),
        .value_rounding = rounding / fmin(at.values[p - 1], 1),
        .decrement_rounding = rounding * rounding,
        .score = VRI_SCRATCH(ctx, double, p),
        .information = VRI_SCRATCH(ctx, double, vri_triangle_size(p)),
    };
    VRI_ALLOCATED(out->score && out->information);

    vri_matrix hessian;
    VRI_TRY(find_hessian(ctx, &at, &hessian));

    double free_score = 0; /* its length, over the parameters that no bound holds */
    for (size_t j = 0; j < p; j++) {
        out->score[j] = -gradient_of(&at, j) / 2;
        if (out->score[j] > 0 || !is_at_bound(logs[j]))
            free_score = hypot(free_score, out->score[j]);
    }

    /* A long step may leap past the nearest minimum, or lose a factor. Damping by the score keeps
     * steps short, and vanishes fast enough to keep Newton's rate: Li, Fukushima, Qi and Yamashita
     * (2004), "Regularized Newton methods for convex minimization problems with singular
     * solutions". */
    for (size_t j = 0; j < p; j++) {
        for (size_t i = 0; i <= j; i++)
            out->information[vri_upper(i, j)] = VRI_AT(hessian, i, j) / 2;
        out->information[vri_upper(j, j)] += RIDGE + free_score;
    }
    return VR_OK;
}

/* Moves the logs to a local minimum. The discrepancy is infinite if the search finds none. */
static vr_status minimise_from(factor_model *model, vri_dd *logs, double *discrepancy)
{
    vr_context *ctx = model->ctx;
    const size_t p = model->r.rows;
    const vri_mark mark = vri_scratch_mark(ctx);

    double *lower_bounds = VRI_SCRATCH(ctx, double, p);
    VRI_ALLOCATED(lower_bounds);
    for (size_t j = 0; j < p; j++)
        lower_bounds[j] = log(LEAST_UNIQUENESS);

    const vri_newton problem = {
        .count = p,
        .user = model,
        .expand = expand_discrepancy,
        .value = discrepancy_at,
        .lower_bounds = lower_bounds,
        .tolerance = TOLERANCE,
    };
    vri_newton_result result;
    const vr_status status = vri_newton_minimise(ctx, &problem, logs, &result);
    vri_scratch_release(ctx, mark);

    *discrepancy = status == VR_OK ? result.end.value : INFINITY;
    return status == VR_ERROR_CONVERGENCE ? VR_OK : status;
}

typedef enum start_kind { JORESKOG_START, RANDOM_START, HEYWOOD_START } start_kind;

/* A uniqueness is at most 1 / inverse[j][j], which is what the other variables leave unexplained.
 * Jöreskog starts from a fixed share of that, and the other starts from random shares. A Heywood
 * start also gives about half of the factors one variable each, by putting it on its bound. */
static void choose_start(const factor_model *model, vri_matrix inverse, start_kind kind,
                         vri_random *random, vri_dd *logs)
{
    const size_t p = model->r.rows;
    const double half_a_factor_each = 0.5 * (double)model->factors / (double)p;

    for (size_t j = 0; j < p; j++) {
        double share = kind == JORESKOG_START ? 1 - half_a_factor_each : vri_random_uniform(random);
        if (kind == HEYWOOD_START && vri_random_uniform(random) < half_a_factor_each)
            share = 0;
        logs[j] = vri_dd_of(log(fmax(share / VRI_AT(inverse, j, j), LEAST_UNIQUENESS)));
    }
}

/* Weak factors give the likelihood several peaks, so random starts follow Jöreskog's. If they do
 * not all agree, more follow, since the rival peaks are mostly Heywood cases. */
static vr_status best_of_starts(factor_model *model, vri_matrix inverse, vri_dd *best)
{
    vr_context *ctx = model->ctx;
    const size_t p = model->r.rows;
    vri_random random = vri_random_seeded(0);
    vri_dd *logs = VRI_SCRATCH(ctx, vri_dd, p);
    VRI_ALLOCATED(logs);

    const int first_round = p <= MOST_VARIABLES_FOR_MANY ? MANY_STARTS : FEW_STARTS;
    int starts = first_round;
    double least = INFINITY;
    for (int start = 0; start < starts && least > NEGLIGIBLE_DISCREPANCY; start++) {
        start_kind kind = start < first_round ? RANDOM_START : HEYWOOD_START;
        if (start == 0)
            kind = JORESKOG_START;

        double discrepancy;
        choose_start(model, inverse, kind, &random, logs);
        VRI_TRY(minimise_from(model, logs, &discrepancy));

        const bool agrees = start == 0 || fabs(discrepancy - least) <= NEGLIGIBLE_DISCREPANCY;
        if (!agrees)
            starts = (1 + HEYWOOD_ROUNDS) * first_round;

        if (discrepancy < least - NEGLIGIBLE_DISCREPANCY) {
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
                                 vri_factor_solution *solution)
{
    const vri_matrix loadings = solution->loadings;
    factor_model model = {.ctx = ctx, .r = r, .factors = loadings.columns, .n = n};

    vri_dd *logs = VRI_SCRATCH(ctx, vri_dd, r.rows);
    VRI_ALLOCATED(logs);
    VRI_TRY(best_of_starts(&model, inverse, logs));

    spectrum at;
    VRI_TRY(find_spectrum(&model, logs, &at));
    if (isnan(at.discrepancy))
        return vri_fail(ctx, VR_ERROR_DATA, "the correlations are too nearly singular to factor");
    solution->discrepancy = at.discrepancy;

    VRI_TRY(vri_leading_loadings(ctx, at.scaled, 1, loadings));
    for (size_t j = 0; j < r.rows; j++) {
        solution->heywood[j] = is_at_bound(logs[j]);
        solution->communalities[j] = -expm1(logs[j].hi);
        for (size_t k = 0; k < loadings.columns; k++)
            VRI_AT(loadings, j, k) *= exp(logs[j].hi / 2);
    }
    return VR_OK;
}
