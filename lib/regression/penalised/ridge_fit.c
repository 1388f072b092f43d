/* Hoerl and Kennard (1970), "Ridge regression", with the penalty chosen as in Golub, Heath and
 * Wahba (1979), "Generalized cross-validation as a method for choosing a good ridge parameter".
 *
 * Let the scaled predictors have the singular value decomposition U D V', and let z = U'y. At the
 * penalty lambda, with sums over the singular values d,
 *
 *     coefficients = sum v z d / (d^2 + lambda)
 *     df           = sum d^2 / (d^2 + lambda)
 *     RSS          = the RSS of least squares + sum (z lambda / (d^2 + lambda))^2
 *     GCV          = RSS / (n - df)^2
 *
 * so one decomposition serves every penalty. */
#include "formula/terms.h"
#include "kernel/optimise/search.h"
#include "regression/linear/lm.h"
#include "regression/penalised/ridge.h"

enum { DECADES_SHOWN = 7 };

/* Ratios of sums of squares, below which a column is constant, or depends on those before it. */
#define CONSTANT_COLUMN 1e-31
#define DEPENDENT_COLUMN 1e-24

/* The search is in log lambda, from below the least log d^2 to above the greatest. */
#define SEARCH_BELOW 25
#define SEARCH_ABOVE 14
#define GRID_STEP 0.1
#define SEARCH_TOLERANCE 1e-9

/* The problem in its principal axes, with each predictor scaled to a sum of squares of n. */
typedef struct principal_axes {
    vri_crossprod sums;
    double n;
    double total;             /* the response's sum of squares */
    double least_squares_rss; /* what is left of it with no penalty */

    double *scales;       /* by predictor; 0 if it is constant */
    size_t varying_count; /* of the predictors */

    size_t rank;
    double *d;
    double *z;
    vri_matrix v;
} principal_axes;

/* Fills the triangle of products of the predictors and then the response, with zeros for any that
 * is constant, and finds the predictors' scales. */
static void gather_products(const vri_design *design, principal_axes *axes, vri_dd *products)
{
    const size_t response = design->p - 1;

    for (size_t j = 0; j <= response; j++) {
        const double squares = vri_lm_product(&axes->sums, design->intercept, j + 1, j + 1).hi;
        const double raw_squares = vri_crossprod_raw(&axes->sums, j + 1, j + 1).hi;
        if (!(squares > CONSTANT_COLUMN * raw_squares))
            continue;

        for (size_t i = 0; i <= j; i++)
            products[vri_upper(i, j)] =
                vri_lm_product(&axes->sums, design->intercept, i + 1, j + 1);

        if (j < response) {
            axes->scales[j] = sqrt(squares / axes->n);
            axes->varying_count++;
        }
    }
}

/* The Cholesky factor of k predictors has their singular values, so decomposing it does not square
 * their condition. Its column k is the response's. */
static vr_status decompose_factor(vr_context *ctx, const vri_dd *factor, size_t k,
                                  principal_axes *axes)
{
    vri_matrix scaled;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, axes->rank, k, &scaled));
    double *effects = VRI_SCRATCH(ctx, double, axes->rank);
    VRI_ALLOCATED(effects);

    size_t row = 0;
    for (size_t i = 0; i < k; i++) {
        const bool is_dependent = factor[vri_upper(i, i)].hi == 0;
        if (is_dependent)
            continue;

        for (size_t j = i; j < k; j++)
            if (axes->scales[j] > 0)
                VRI_AT(scaled, row, j) = factor[vri_upper(i, j)].hi / axes->scales[j];
        effects[row] = factor[vri_upper(i, k)].hi;
        row++;
    }

    vri_matrix u;
    VRI_TRY(vri_svd(ctx, scaled, &axes->d, &u, &axes->v));

    for (size_t m = 0; m < axes->rank; m++)
        for (size_t i = 0; i < axes->rank; i++)
            axes->z[m] += VRI_AT(u, i, m) * effects[i];
    return VR_OK;
}

static vr_status find_axes(vr_context *ctx, const vri_design *design, principal_axes *axes)
{
    const size_t k = design->p - 1;
    vri_dd *triangle = VRI_SCRATCH(ctx, vri_dd, vri_triangle_size(k + 1));
    axes->scales = VRI_SCRATCH(ctx, double, k);
    axes->z = VRI_SCRATCH(ctx, double, k);
    VRI_ALLOCATED(triangle && axes->scales && axes->z);

    gather_products(design, axes, triangle);
    axes->total = triangle[vri_upper(k, k)].hi;
    if (axes->total == 0)
        return vri_refuse_constant(ctx, design->names[design->p]);
    if (!axes->varying_count)
        return vri_fail(ctx, VR_ERROR_DATA, "ridge needs a predictor that is not constant");

    axes->rank = vri_cholesky(ctx, triangle, k, DEPENDENT_COLUMN);
    axes->least_squares_rss = fmax(vri_cholesky_step(ctx, triangle, k).hi, 0);
    return decompose_factor(ctx, triangle, k, axes);
}

static bool has_full_rank(const principal_axes *axes)
{
    return axes->rank >= axes->varying_count;
}

/* All but the residual SD. As in MASS, the df in GCV do not count the intercept. */
static vri_ridge_point point_at(const principal_axes *axes, double lambda)
{
    vri_ridge_point point = {.lambda = lambda, .rss = axes->least_squares_rss, .n = axes->n};

    for (size_t m = 0; m < axes->rank; m++) {
        const double square = axes->d[m] * axes->d[m];
        point.df += square / (square + lambda);
        point.rss += pow(lambda / (square + lambda) * axes->z[m], 2);
    }

    point.gcv = point.rss / pow(axes->n - point.df, 2);
    point.r_squared = 1 - point.rss / axes->total;
    return point;
}

static double gcv_at(double log_lambda, void *axes)
{
    return point_at(axes, exp(log_lambda)).gcv;
}

/* GCV may have several minima, so a grid over all the axes' scales comes first. */
static double search_lambda(principal_axes *axes)
{
    const double low = 2 * log(axes->d[axes->rank - 1]) - SEARCH_BELOW;
    const double high = 2 * log(axes->d[0]) + SEARCH_ABOVE;

    double best = low;
    double least_gcv = INFINITY;
    for (int i = 0; low + i * GRID_STEP < high; i++) {
        const double log_lambda = low + i * GRID_STEP;
        const double gcv = gcv_at(log_lambda, axes);

        if (gcv < least_gcv) {
            least_gcv = gcv;
            best = log_lambda;
        }
    }

    if (has_full_rank(axes) && point_at(axes, 0).gcv <= least_gcv)
        return 0;
    return exp(
        vri_find_minimum(gcv_at, axes, best - GRID_STEP, best + GRID_STEP, SEARCH_TOLERANCE));
}

/* The best penalty in its place among the powers of ten around it. */
static vr_status surround_penalty(vr_context *ctx, double best, vr_numbers *out)
{
    double *penalties = VRI_SCRATCH(ctx, double, DECADES_SHOWN + 1);
    VRI_ALLOCATED(penalties);

    const double middle_decade = best > 0 ? floor(log10(best)) : 0;
    const size_t place_of_best = best > 0 ? DECADES_SHOWN / 2 + 1 : 0;

    for (size_t i = 0; i < DECADES_SHOWN; i++) {
        const size_t place = i < place_of_best ? i : i + 1;
        penalties[place] = pow(10, middle_decade + (double)i - (DECADES_SHOWN - 1) / 2.0);
    }
    penalties[place_of_best] = best;

    *out = (vr_numbers){.values = penalties, .count = DECADES_SHOWN + 1};
    return VR_OK;
}

static vr_status choose_penalties(vr_context *ctx, const vr_ridge *ridge, principal_axes *axes,
                                  vr_numbers *out)
{
    const vr_ridge_options *options = ridge->model.options;
    *out = options->lambda;

    for (size_t i = 0; i < out->count; i++)
        if (out->values[i] == 0 && !has_full_rank(axes))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the predictors are linearly dependent, so lambda must be above 0");
    if (out->count)
        return VR_OK;

    const size_t rank_with_intercept = axes->rank + ridge->design.intercept;
    if ((double)rank_with_intercept >= axes->n)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the predictors can fit all %.0f rows exactly, so GCV cannot choose a "
                        "penalty; give lambda",
                        axes->n);

    return surround_penalty(ctx, search_lambda(axes), out);
}

/* Fills in the trace, and chooses its point of least GCV. */
static void find_trace(const principal_axes *axes, vr_numbers penalties, vr_ridge *ridge)
{
    for (size_t i = 0; i < penalties.count; i++) {
        vri_ridge_point *point = &ridge->trace[i];
        *point = point_at(axes, penalties.values[i]);

        const double df_residual = axes->n - point->df - ridge->design.intercept;
        point->residual_sd = df_residual > 0 ? sqrt(point->rss / df_residual) : NAN;

        if (point->gcv < ridge->trace[ridge->chosen].gcv)
            ridge->chosen = i;
    }
}

/* In the original units; 0 for a predictor that is constant. */
static double slope_at(const principal_axes *axes, size_t predictor, double lambda)
{
    const double scale = axes->scales[predictor];

    double slope = 0;
    for (size_t m = 0; scale > 0 && m < axes->rank; m++) {
        const double d = axes->d[m];
        slope += VRI_AT(axes->v, predictor, m) * axes->z[m] * d / (d * d + lambda) / scale;
    }
    return slope;
}

/* Fills in a point's row of the path; and the model's coefficients, if it is the chosen point. */
static void find_coefficients(const principal_axes *axes, vr_ridge *ridge, size_t point)
{
    const size_t response = ridge->design.p;
    const bool is_chosen = point == ridge->chosen;
    vri_dd intercept = vri_crossprod_mean(&axes->sums, response);

    for (size_t j = 1; j < response; j++) {
        const double scale = axes->scales[j - 1];
        const double slope = slope_at(axes, j - 1, ridge->trace[point].lambda);
        const double shown = scale > 0 ? slope : NAN;

        VRI_AT(ridge->path, point, j) = shown;
        intercept = vri_dd_sub(intercept, vri_dd_scale(vri_crossprod_mean(&axes->sums, j), slope));

        if (is_chosen) {
            ridge->coefficients[j] = vri_dd_of(slope);
            ridge->betas[j] = shown * scale * sqrt(axes->n / axes->total);
        }
    }

    VRI_AT(ridge->path, point, 0) = intercept.hi;
    if (is_chosen && ridge->design.intercept)
        ridge->coefficients[0] = intercept;
}

static vr_status find_path(vr_context *ctx, const principal_axes *axes, vr_numbers penalties,
                           vr_ridge *ridge)
{
    vri_pool *pool = &ridge->model.pool;
    const size_t p = ridge->design.p;

    ridge->point_count = penalties.count;
    ridge->trace = VRI_NEW(ctx, pool, vri_ridge_point, penalties.count);
    ridge->betas = VRI_NEW(ctx, pool, double, p);
    ridge->coefficients = VRI_NEW(ctx, pool, vri_dd, p);
    VRI_ALLOCATED(ridge->trace && ridge->betas && ridge->coefficients);
    VRI_TRY(vri_matrix_new(ctx, pool, penalties.count, p, &ridge->path));

    find_trace(axes, penalties, ridge);

    ridge->betas[0] = NAN;
    for (size_t point = 0; point < penalties.count; point++)
        find_coefficients(axes, ridge, point);
    return VR_OK;
}

vr_status vri_ridge_fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_ridge *ridge = (vr_ridge *)model;
    VRI_TRY(vri_design_new(ctx, &model->pool, frame, 0, &ridge->design));

    principal_axes axes = {.n = frame->counts.used};
    VRI_TRY(vri_design_products(ctx, &ctx->scratch, &ridge->design, frame, VRI_DOUBLE_DOUBLE,
                                &axes.sums));
    VRI_TRY(vri_crossprod_check(ctx, &axes.sums, ridge->design.names));
    VRI_TRY(find_axes(ctx, &ridge->design, &axes));

    vr_numbers penalties;
    VRI_TRY(choose_penalties(ctx, ridge, &axes, &penalties));
    return find_path(ctx, &axes, penalties, ridge);
}
