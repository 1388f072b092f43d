/* Exploratory factor analysis: Harman (1976), "Modern Factor Analysis". The correlations are
 * modelled as L Phi L' + Psi, for loadings L, the factors' correlations Phi, and a diagonal Psi of
 * uniquenesses. This file counts the factors, has them found and rotated, and scores them. */
#include "multivariate/components/factor.h"

#include "multivariate/common_store.h"
#include "multivariate/components/factor_solution.h"
#include "multivariate/whitening.h"

#define LEAST_FACTOR_VARIANCE 1e-10
#define EXACT_FIT 1e-9 /* a sum of squared residual correlations that counts as zero */

typedef struct correlations {
    vri_scatter scatter;
    vri_matrix r;
    vri_matrix inverse;
    double log_det;
} correlations;

static vr_status find_correlations(vr_context *ctx, const vri_frame *frame,
                                   vri_scoring_model *scoring, correlations *out)
{
    vri_pool *pool = &scoring->model.pool;
    *out = (correlations){0};

    vri_scatter *scatter = &out->scatter;
    VRI_TRY(vri_scatter_of(ctx, pool, &scoring->design, frame, VRI_DOUBLE_DOUBLE, scatter));

    vri_whitening whitening;
    VRI_TRY(vri_scatter_whiten(ctx, &ctx->scratch, scatter, "", &whitening));
    VRI_TRY(vri_scatter_matrix(ctx, scatter, vri_scatter_correlation, &out->r));

    /* With the weights W that whiten the standardised variables, the inverse is W W'. */
    const vri_matrix weights = whitening.weights;
    for (size_t j = 0; j < scatter->p; j++) {
        for (size_t k = j; k < scatter->p; k++)
            VRI_AT(weights, j, k) *= vri_scatter_sd(scatter, j);
        out->log_det -= 2 * log(VRI_AT(weights, j, j));
    }
    return vri_multiply(ctx, weights, VRI_AS_IS, weights, VRI_TRANSPOSED, &out->inverse);
}

/* Kaiser and Rice (1974), "Little Jiffy, Mark IV": KMO = sum r^2 / (sum r^2 + sum q^2) over pairs
 * of variables, where r is their correlation and q their partial correlation given the rest. */
static void measure_adequacy(vr_factor_analysis *fit, vri_matrix r, vri_matrix inverse)
{
    double all_plain = 0;
    double all_partial = 0;

    for (size_t j = 0; j < r.rows; j++) {
        double plain = 0;
        double partial = 0;
        for (size_t i = 0; i < r.rows; i++) {
            if (i == j)
                continue;
            plain += pow(VRI_AT(r, i, j), 2);
            partial +=
                pow(VRI_AT(inverse, i, j), 2) / VRI_AT(inverse, i, i) / VRI_AT(inverse, j, j);
        }

        fit->variables[j].kmo = plain / (plain + partial);
        fit->variables[j].initial = 1 - 1 / VRI_AT(inverse, j, j);
        all_plain += plain;
        all_partial += partial;
    }
    fit->kmo = all_plain / (all_plain + all_partial);
}

/* A common-factor model must not have more parameters than there are correlations. Principal
 * components have no such limit. */
static size_t most_identified(int32_t method, size_t p)
{
    size_t most = p;
    while (method != VR_EXTRACTION_PC && vri_factor_model_df(p, most) < 0)
        most--;
    return most;
}

static vr_status count_factors(vr_context *ctx, vr_factor_analysis *fit, vri_matrix r,
                               size_t *count)
{
    vr_model *model = &fit->scoring.model;
    const vr_factor_analysis_options *options = model->options;
    if (options->parallel == VR_NO && !options->factors)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "without parallel analysis, factors must be given");

    if (options->parallel != VR_NO)
        VRI_TRY(
            vri_parallel_analysis_of(ctx, &model->pool, r, fit->n, options->seed, &fit->parallel));

    const size_t most = most_identified(options->method, r.rows);
    fit->suggested = vri_min_size(fit->parallel.above_chance, most);
    *count = options->factors ? (size_t)options->factors : vri_max_size(fit->suggested, 1);
    if (*count > most)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too many factors: %zu variables have the degrees of freedom to identify "
                        "at most %zu, not %zu",
                        r.rows, most, *count);
    return VR_OK;
}

/* In scratch. After VR_ERROR_CONVERGENCE the loadings are the last that were tried, or zero. */
static vr_status extract_factors(vr_context *ctx, const correlations *data, int32_t method,
                                 size_t count, vri_factor_solution *solution)
{
    const size_t p = data->r.rows;
    *solution = (vri_factor_solution){
        .communalities = VRI_SCRATCH(ctx, double, p),
        .heywood = VRI_SCRATCH(ctx, bool, p),
    };
    VRI_ALLOCATED(solution->communalities && solution->heywood);
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, p, count, &solution->loadings));

    if (method == VR_EXTRACTION_PC)
        return vri_component_factors(ctx, data->r, solution);
    if (method == VR_EXTRACTION_ML)
        return vri_likelihood_factors(ctx, data->r, data->inverse, data->scatter.n, solution);
    return vri_principal_axis_factors(ctx, data->r, data->inverse, solution);
}

/* Whether L L' is R off the diagonal, for unrotated loadings L, which may have no columns. */
static bool fits_exactly(vri_matrix r, vri_matrix loadings)
{
    double sum_sq = 0;
    for (size_t j = 1; j < r.rows; j++) {
        for (size_t i = 0; i < j; i++) {
            double residual = VRI_AT(r, i, j);
            for (size_t k = 0; k < loadings.columns; k++)
                residual -= VRI_AT(loadings, i, k) * VRI_AT(loadings, j, k);
            sum_sq += residual * residual;
        }
    }
    return sum_sq < EXACT_FIT;
}

/* Lowers a count of factors that fits exactly to the fewest that do. */
static vr_status find_fewest_exact(vr_context *ctx, const correlations *data, int32_t method,
                                   size_t *count)
{
    const vri_matrix no_factors = {.rows = data->r.rows};
    if (fits_exactly(data->r, no_factors))
        *count = 0;

    while (*count > 1) {
        const vri_mark mark = vri_scratch_mark(ctx);
        vri_factor_solution fewer;
        const vr_status status = extract_factors(ctx, data, method, *count - 1, &fewer);
        if (status != VR_OK && status != VR_ERROR_CONVERGENCE)
            return status;

        const bool is_exact = fits_exactly(data->r, fewer.loadings);
        vri_scratch_release(ctx, mark);
        if (!is_exact)
            break;
        (*count)--;
    }
    return VR_OK;
}

/* A factor beyond those that fit exactly can take any share of one variable's uniqueness, and fit
 * as well: Anderson and Rubin (1956), "Statistical inference in factor analysis". */
static vr_status refuse_surplus_factors(vr_context *ctx, const correlations *data, int32_t method,
                                        vri_matrix loadings)
{
    if (!fits_exactly(data->r, loadings))
        return VR_OK;

    const size_t count = loadings.columns;
    size_t fewest = count;
    VRI_TRY(find_fewest_exact(ctx, data, method, &fewest));

    if (fewest == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the correlations cannot identify any factor: the variables are "
                        "uncorrelated, so 0 factors fit exactly");
    if (fewest < count)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the correlations cannot identify %zu factors: %zu %s them exactly, so "
                        "the loadings of more are arbitrary; ask for %zu",
                        count, fewest, fewest == 1 ? "factor fits" : "factors fit", fewest);
    return VR_OK;
}

/* Extracts the factors, and refuses common factors that the correlations do not identify. */
static vr_status find_factors(vr_context *ctx, const correlations *data, int32_t method,
                              size_t count, vri_factor_solution *solution)
{
    const vr_status status = extract_factors(ctx, data, method, count, solution);
    const bool has_loadings = status == VR_OK || status == VR_ERROR_CONVERGENCE;
    if (method == VR_EXTRACTION_PC || !has_loadings)
        return status;

    /* Surplus factors may be why the search did not converge, so they are named first. */
    VRI_TRY(refuse_surplus_factors(ctx, data, method, solution->loadings));
    VRI_TRY(status);

    if (vri_column_sum_sq(solution->loadings, count - 1) < LEAST_FACTOR_VARIANCE)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the correlations cannot identify %zu factors: the last has no loadings",
                        count);
    return VR_OK;
}

static vr_status keep_solution(vr_context *ctx, vr_factor_analysis *fit,
                               const vri_factor_solution *solution)
{
    vri_pool *pool = &fit->scoring.model.pool;
    for (size_t j = 0; j < solution->loadings.rows; j++) {
        fit->variables[j].communality = solution->communalities[j];
        fit->variables[j].uniqueness = 1 - solution->communalities[j];
        fit->variables[j].heywood = solution->heywood[j];
    }

    fit->discrepancy = solution->discrepancy;
    fit->loadings = solution->loadings;
    fit->correlations = solution->correlations;
    VRI_TRY(
        vri_multiply(ctx, fit->loadings, VRI_AS_IS, fit->correlations, VRI_AS_IS, &fit->structure));

    VRI_TRY(vri_matrix_keep(ctx, pool, &fit->loadings));
    VRI_TRY(vri_matrix_keep(ctx, pool, &fit->correlations));
    return vri_matrix_keep(ctx, pool, &fit->structure);
}

/* Thurstone's scores regress each factor on the variables: their coefficients are R^-1 L Phi. */
static vr_status find_score_weights(vr_context *ctx, vr_factor_analysis *fit,
                                    const correlations *data)
{
    vri_scoring_model *scoring = &fit->scoring;
    vri_pool *pool = &scoring->model.pool;

    vri_matrix coefficients;
    VRI_TRY(vri_multiply(ctx, data->inverse, VRI_AS_IS, fit->structure, VRI_AS_IS, &coefficients));
    fit->score_coefficients = coefficients;
    scoring->weights = coefficients;
    VRI_TRY(vri_matrix_keep(ctx, pool, &fit->score_coefficients));
    VRI_TRY(vri_matrix_keep(ctx, pool, &scoring->weights));

    for (size_t j = 0; j < coefficients.rows; j++)
        for (size_t k = 0; k < coefficients.columns; k++)
            VRI_AT(scoring->weights, j, k) /= vri_scatter_sd(&data->scatter, j);

    scoring->centre = data->scatter.means;
    scoring->score_names = vri_numbered_names(ctx, pool, "F", coefficients.columns);
    VRI_ALLOCATED(scoring->score_names);
    return VR_OK;
}

static vr_status fit_factors(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_factor_analysis *fit = (vr_factor_analysis *)model;
    const vr_factor_analysis_options *options = model->options;
    if (frame->formula.response_count < 2)
        return vri_fail(ctx, VR_ERROR_FORMULA, "factor needs two variables or more");

    const size_t p = frame->formula.response_count;
    VRI_TRY(vri_require_matrix_room(ctx, p, p)); /* the correlations */
    VRI_TRY(vri_scoring_remember_data(ctx, frame, &fit->scoring));

    correlations data;
    VRI_TRY(vri_joint_design(ctx, &model->pool, frame, &fit->scoring.design, NULL));
    VRI_TRY(find_correlations(ctx, frame, &fit->scoring, &data));
    fit->n = data.scatter.n;
    fit->log_det = data.log_det;

    fit->variables = VRI_NEW(ctx, &model->pool, vri_factor_variable, data.r.rows);
    VRI_ALLOCATED(fit->variables);
    measure_adequacy(fit, data.r, data.inverse);

    size_t count;
    vri_factor_solution solution;
    VRI_TRY(count_factors(ctx, fit, data.r, &count));
    VRI_TRY(find_factors(ctx, &data, options->method, count, &solution));
    VRI_TRY(vri_rotate_factors(ctx, options->rotation, &solution));

    VRI_TRY(keep_solution(ctx, fit, &solution));
    return find_score_weights(ctx, fit, &data);
}

static vr_status store_factors(vri_store *store, vr_model *model)
{
    vr_factor_analysis *fit = (vr_factor_analysis *)model;
    VRI_TRY(vri_store_scoring(store, &fit->scoring));

    const vri_matrix weights = fit->scoring.weights;
    return vri_store_matrix(store, "loadings", &fit->loadings, weights.rows, weights.columns);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_factor_analysis_options,
    VRI_INTEGER(vr_factor_analysis_options, factors, 0, VRI_AT_LEAST(1),
                "how many; default as parallel analysis suggests"),
    VRI_CHOICE(vr_factor_analysis_options, method, "ml|paf|pc",
               "maximum likelihood, principal axes or principal components"),
    VRI_CHOICE(vr_factor_analysis_options, rotation, VRI_ROTATION_NAMES,
               "promax and oblimin are oblique"),
    VRI_SWITCH(vr_factor_analysis_options, parallel, "run parallel analysis; default yes"),
    VRI_MATRIX_ROWS(vr_factor_analysis_options), VRI_SEED(vr_factor_analysis_options),
    VRI_CONF_LEVEL(vr_factor_analysis_options), VRI_FREQUENCIES(vr_factor_analysis_options),
    VRI_FILTER(vr_factor_analysis_options));

static const vri_model_type model_type = {
    .handle = "factor_analysis",
    .size = sizeof(vr_factor_analysis),
    .fit = fit_factors,
    .report = vri_factor_report,
    .predict = vri_score_new_rows,
    .cases = vri_score_cases,
    .store = store_factors,
};

const vri_procedure vri_factor_analysis_procedure = {
    .name = "factor",
    .title = "Factor analysis",
    .summary = "exploratory factor analysis",
    .usage = "'a + b + c'",
    .options = &option_rows,
    .shapes = VRI_LIST,
    .needs_rows = vri_never_needs_rows,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(factor_analysis)
VRI_DEFINE_ROWS(factor_analysis, predict)
VRI_DEFINE_ROWS(factor_analysis, cases)
VRI_DEFINE_LOADING(factor_analysis, &vri_factor_analysis_procedure)

vr_numbers vr_factor_analysis_loadings(const vr_factor_analysis *model)
{
    model = VRI_IF_KIND(model, factor_analysis);
    return model ? vri_matrix_numbers(model->loadings) : (vr_numbers){0};
}
