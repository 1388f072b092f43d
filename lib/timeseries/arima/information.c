/* The covariance of the estimates, as the inverse of the observed information. That of the
 * concentrated likelihood, by central differences, gives the covariance C of the ARMA terms. Then
 *
 *     cov(a, b) = cov(a, b at fixed ARMA terms) + g(a)' C g(b)
 *
 * where g holds the slopes of an estimate along those terms (the delta method). The first part is
 * that of generalised least squares, and is 0 unless both are regression coefficients. */
#include <string.h>

#include "kernel/linalg/definite.h"
#include "timeseries/arima/objective.h"

/* The step of the differences that give the observed information. */
static const double information_step = 1e-4;

/* The likelihood about its maximum. The estimates are the ARMA coefficients, and then each column
 * of the design. */
typedef struct peak {
    vri_arima_objective likelihood;
    size_t terms;             /* ARMA coefficients */
    size_t estimates;         /* of both kinds */
    double x[VRI_MOST_TERMS]; /* the maximum, with its moving averages as coefficients */
    double value;             /* there */
    double *slopes;           /* of each estimate along each element of x, by rows of x */
    double *weights;          /* room for one for each column of the problem's table */
} peak;

/* Sets the weights of the problem's orthonormal regressors in the coefficient of column j. */
static void find_weights(const peak *p, size_t j)
{
    const vri_arima_problem *problem = p->likelihood.problem;
    const vri_least_squares *start = &problem->start;
    const double unit = problem->scale * sqrt((double)problem->used);

    size_t kept = 0;
    for (size_t k = 0; k < start->p; k++)
        if (start->kept[k])
            p->weights[kept++] = k >= j ? start->basis[vri_upper(j, k)].hi * unit : 0;
}

/* The generalised least-squares coefficient of column j after the last evaluation, as a change from
 * that of ordinary least squares; and its variance at these ARMA terms. With the weights w, the
 * regressors' factor L and the series' row z of the factor, they are u'z and u'u times the residual
 * variance, where L u = w. */
static double regression_change(const peak *p, size_t j, double *variance)
{
    const vri_arima_objective *l = &p->likelihood;
    const size_t width = l->problem->table.width;
    const size_t regressors = width - 1;
    const double *series_row = l->factor + regressors * width;

    find_weights(p, j);
    vri_definite_forward(l->factor, width, regressors, p->weights);

    double change = 0;
    *variance = 0;
    for (size_t k = 0; k < regressors; k++) {
        change += p->weights[k] * series_row[k];
        *variance += p->weights[k] * p->weights[k] * vri_arima_residual_variance(l);
    }
    return change;
}

/* What it adds to the value to move by `step` along both i and j, which are one move if they are
 * the same. Then it also adds this side's share to the slopes along i. */
static double rise_beside(peak *p, size_t i, size_t j, double step)
{
    double moved[VRI_MOST_TERMS];
    memcpy(moved, p->x, p->terms * sizeof *moved);
    moved[i] = p->x[i] + step;
    moved[j] = p->x[j] + step;
    vri_unfold_autoregressions(p->likelihood.orders, moved);

    const double rise = vri_arima_evaluate(&p->likelihood, moved) - p->value;
    if (i != j)
        return rise;

    for (size_t k = 0; k < p->estimates; k++) {
        double variance;
        const double estimate =
            k < p->terms ? moved[k] : regression_change(p, k - p->terms, &variance);
        p->slopes[i * p->estimates + k] += estimate / (2 * step);
    }
    return rise;
}

static double second_difference(peak *p, size_t i, size_t j)
{
    const double n = (double)p->likelihood.problem->used;
    const double above = rise_beside(p, i, j, information_step);
    const double below = rise_beside(p, i, j, -information_step);

    return n * (above + below) / (information_step * information_step);
}

/* Fills in the lower triangle of the information about x, and the slopes. */
static vr_status measure_information(vr_context *ctx, peak *p, double *information)
{
    const size_t count = p->terms;

    for (size_t i = 0; i < count; i++) {
        VRI_TRY(vri_progress(ctx, "standard errors", (double)i / (double)count));
        information[i * count + i] = second_difference(p, i, i);

        for (size_t j = 0; j < i; j++) {
            const double separately = information[i * count + i] + information[j * count + j];
            information[i * count + j] = (second_difference(p, i, j) - separately) / 2;
        }
    }
    return VR_OK;
}

/* The variance that estimate k owes to the ARMA terms, by the delta method. */
static double variance_through_terms(const peak *p, const double *covariance, size_t k)
{
    double variance = 0;
    for (size_t i = 0; i < p->terms; i++)
        for (size_t j = 0; j < p->terms; j++)
            variance += p->slopes[i * p->estimates + k] * covariance[i * p->terms + j] *
                        p->slopes[j * p->estimates + k];
    return variance;
}

/* Sets the regression's estimates, and their covariance at fixed ARMA terms. The likelihood must
 * just have been evaluated at its maximum. */
static vr_status estimate_regression(vr_context *ctx, const peak *p, vri_arima_inference *out)
{
    const vri_least_squares *start = &p->likelihood.problem->start;
    const size_t regressors = p->likelihood.problem->table.width - 1;
    const double residual_variance = vri_arima_residual_variance(&p->likelihood);

    double *roots = VRI_SCRATCH(ctx, double, start->p *regressors); /* u, for each column */
    VRI_ALLOCATED(roots);

    for (size_t j = 0; j < start->p; j++) {
        const size_t place = p->terms + j;
        double *row = out->covariance + place * p->estimates + p->terms;

        const double change = regression_change(p, j, &row[j]);
        out->estimates[place] = start->kept[j] ? start->coefficients[j].hi + change : NAN;

        memcpy(roots + j * regressors, p->weights, regressors * sizeof *roots);
        for (size_t i = 0; i < j; i++)
            row[i] = residual_variance *
                     vri_strided_dot(roots + i * regressors, p->weights, regressors, 1);
    }
    return VR_OK;
}

/* Adds what estimate k owes to the ARMA terms to its row of the covariance, up to the diagonal. */
static void add_delta_method(const peak *p, const double *term_covariance, size_t k, double *row)
{
    for (size_t i = 0; i < p->terms; i++) {
        double with_term = 0;
        for (size_t j = 0; j < p->terms; j++)
            with_term += term_covariance[i * p->terms + j] * p->slopes[j * p->estimates + k];

        for (size_t other = 0; other < k; other++)
            row[other] += p->slopes[i * p->estimates + other] * with_term;
    }

    row[k] += variance_through_terms(p, term_covariance, k);
}

vr_status vri_arima_infer(vr_context *ctx, vri_pool *pool, const vri_arima_problem *problem,
                          const vri_arima_estimate *estimate, vri_arima_inference *out)
{
    const size_t terms = vri_term_count(&estimate->orders);
    const size_t count = terms + problem->start.p;

    out->estimates = VRI_NEW(ctx, pool, double, count);
    out->std_errors = VRI_NEW(ctx, pool, double, count);
    out->covariance = VRI_NEW(ctx, pool, double, count *count);
    VRI_ALLOCATED(out->estimates && out->std_errors && out->covariance);

    peak p = {.terms = terms, .estimates = count};
    p.slopes = VRI_SCRATCH(ctx, double, terms *count);
    p.weights = VRI_SCRATCH(ctx, double, problem->table.width);
    double *information = VRI_SCRATCH(ctx, double, terms *terms);
    double *term_covariance = VRI_SCRATCH(ctx, double, terms *terms);
    VRI_ALLOCATED(p.slopes && p.weights && information && term_covariance);
    VRI_TRY(vri_arima_objective_new(ctx, problem, &estimate->orders, &p.likelihood));

    memcpy(p.x, estimate->point, sizeof p.x);
    vri_unfold_moving_averages(&estimate->orders, p.x);

    vri_arima_coefficients(estimate, out->estimates);
    p.value = vri_arima_evaluate(&p.likelihood, out->estimates);
    out->sigma2 = vri_arima_residual_variance(&p.likelihood) * problem->scale * problem->scale;
    VRI_TRY(estimate_regression(ctx, &p, out));

    VRI_TRY(measure_information(ctx, &p, information));
    out->curved = vri_definite_factor(information, terms) == terms;
    if (out->curved)
        vri_definite_inverse(information, terms, terms, term_covariance);

    for (size_t k = 0; k < count; k++) {
        double *row = out->covariance + k * count;
        add_delta_method(&p, term_covariance, k, row);

        const bool is_known = out->curved && !isnan(out->estimates[k]);
        out->std_errors[k] = is_known ? sqrt(row[k]) : NAN;
    }
    return VR_OK;
}
