/* The exact Gaussian likelihood, with the variance and the regression concentrated out: Harvey and
 * Phillips (1979), "Maximum likelihood estimation of regression models with autoregressive-moving
 * average disturbances". The parameters are those of Jones (1980). */
#include <string.h>

#include "kernel/linalg/definite.h"
#include "kernel/optimise/bfgs.h"
#include "timeseries/arima/arima.h"

typedef struct likelihood {
    const vri_arima_problem *problem;
    const vri_orders *orders;
    vri_arma arma;
    vri_kalman filter;
    double *errors, *work;
    double *factor;   /* Cholesky's, of the products of the columns of errors */
    bool conditional; /* the sum of squares alone, from errors of 0 before the start */
} likelihood;

static vr_status likelihood_new(vr_context *ctx, const vri_arima_problem *problem,
                                const vri_orders *orders, likelihood *l)
{
    const size_t rows = problem->table.rows;
    const size_t width = problem->table.width;

    *l = (likelihood){.problem = problem, .orders = orders};
    VRI_TRY(vri_arma_new(ctx, &ctx->scratch, vri_reach(orders, VRI_AR), vri_reach(orders, VRI_MA),
                         &l->arma));

    l->errors = VRI_SCRATCH(ctx, double, rows *width);
    l->work = VRI_SCRATCH(ctx, double, (rows + l->arma.r + 1) * (width + 1) + l->arma.r);
    l->factor = VRI_SCRATCH(ctx, double, width *width);
    VRI_ALLOCATED(l->errors && l->work && l->factor);

    /* Only gaps need the full Kalman filter. */
    if (!problem->data->y.extent.gaps)
        return VR_OK;
    return vri_kalman_new(ctx, &ctx->scratch, &l->arma, problem->sums, problem->lags, width,
                          &l->filter);
}

static bool is_moving_average(size_t polynomial)
{
    return polynomial == VRI_MA || polynomial == VRI_SMA;
}

/* Turns the autoregressions, or the moving averages, from a point's form into coefficients. */
static void unfold(const vri_orders *orders, bool averages, double *x)
{
    for (size_t k = 0; k < VRI_POLYNOMIALS; x += orders->of[k++]) {
        if (is_moving_average(k) != averages)
            continue;
        for (size_t j = 0; !averages && j < orders->of[k]; j++)
            x[j] = tanh(x[j]);
        vri_from_partials(x, orders->of[k]);
        for (size_t j = 0; averages && j < orders->of[k]; j++)
            x[j] = -x[j];
    }
}

void vri_arima_coefficients(const vri_arima_estimate *estimate, double *coefficients)
{
    memcpy(coefficients, estimate->point, vri_term_count(&estimate->orders) * sizeof(double));
    unfold(&estimate->orders, true, coefficients);
    unfold(&estimate->orders, false, coefficients);
}

void vri_arima_expand(const vri_orders *orders, const double *coefficients, vri_arma *arma)
{
    const double *plain = coefficients, *seasonal = plain + orders->of[VRI_AR] + orders->of[VRI_MA];
    for (size_t k = VRI_AR; k <= VRI_MA; k++) {
        double *product = k == VRI_AR ? arma->ar : arma->ma;
        const double sign = k == VRI_AR ? -1 : 1;
        memset(product + 1, 0, arma->r * sizeof *product);
        memcpy(product + 1, plain, orders->of[k] * sizeof *product);
        for (size_t i = 1; i <= orders->of[k + VRI_SAR]; i++, seasonal++)
            for (size_t j = 0; j <= orders->of[k]; j++)
                product[i * orders->period + j] += *seasonal * (j ? sign * plain[j - 1] : 1);
        plain += orders->of[k];
    }
}

bool vri_roots_beyond(const vri_arima_estimate *estimate, double radius)
{
    double coefficients[VRI_MOST_TERMS], *a = coefficients;
    vri_arima_coefficients(estimate, coefficients);
    for (size_t k = 0; k < VRI_POLYNOMIALS; a += estimate->orders.of[k++]) {
        for (size_t j = 0; j < estimate->orders.of[k]; j++)
            a[j] *= (is_moving_average(k) ? -1 : 1) * pow(radius, (double)j + 1);
        if (!vri_to_partials(a, estimate->orders.of[k]))
            return false;
    }
    return true;
}

/* Fills in the standardised one-step errors of each column. Returns the log-determinant of their
 * covariance, or NaN unless the process is stationary. */
static double whiten(likelihood *l)
{
    const vri_series_table table = l->problem->table;

    if (l->conditional) {
        memset(l->errors, 0, l->arma.p * table.width * sizeof *l->errors);
        vri_arma_recurse(&l->arma, table, l->arma.p, l->errors);
        return 0;
    }

    if (!vri_arma_prepare(&l->arma))
        return NAN;
    if (l->filter.arma)
        return vri_whiten_with_gaps(&l->filter, table, l->errors);
    return vri_arma_whiten(&l->arma, table, l->errors, l->work);
}

/* After an evaluation: the mean square that the regressors leave of the series' errors. */
static double residual_variance(const likelihood *l)
{
    const size_t width = l->problem->table.width;
    const double root = l->factor[width * width - 1];

    return root * root / (double)l->problem->used;
}

/* Minus the log-likelihood of a value, but for a constant. */
static double evaluate(likelihood *l, const double *coefficients)
{
    const size_t width = l->problem->table.width;
    const size_t n = l->problem->used;

    vri_arima_expand(l->orders, coefficients, &l->arma);
    const double log_determinant = whiten(l);
    if (isnan(log_determinant))
        return NAN;

    for (size_t i = 0; i < width; i++)
        for (size_t j = 0; j <= i; j++)
            l->factor[i * width + j] = vri_strided_dot(l->errors + i, l->errors + j, n, width);
    if (vri_definite_factor(l->factor, width) < width)
        return NAN;

    return (log(residual_variance(l)) + log_determinant / (double)n) / 2;
}

/* Here the moving averages are coefficients already. The likelihood is smooth across the edge of
 * their invertible region, so its curvature can be taken even there. */
static double evaluate_half_unfolded(likelihood *l, const double *x)
{
    double coefficients[VRI_MOST_TERMS];
    memcpy(coefficients, x, vri_term_count(l->orders) * sizeof *x);
    unfold(l->orders, false, coefficients);
    return evaluate(l, coefficients);
}

static double objective(const double *point, void *user)
{
    likelihood *l = user;
    double x[VRI_MOST_TERMS];
    memcpy(x, point, vri_term_count(l->orders) * sizeof *x);
    unfold(l->orders, true, x);
    return evaluate_half_unfolded(l, x);
}

/* The objective of a search, within bounds that it writes to `lower` and `upper`. */
static vri_objective objective_of(likelihood *l, double *lower, double *upper)
{
    const double n = (double)l->problem->used;

    /* An autoregression of n values comes no nearer to a unit root than about 1/n. */
    const double furthest_autoregression = fmax(7, log(200 * n) / 2);
    const double furthest_average = 1 - 1e-6;

    size_t count = 0;
    for (size_t k = 0; k < VRI_POLYNOMIALS; k++) {
        for (size_t j = 0; j < l->orders->of[k]; j++) {
            upper[count] = is_moving_average(k) ? furthest_average : furthest_autoregression;
            lower[count] = -upper[count];
            count++;
        }
    }

    return (vri_objective){
        .count = count,
        .value = objective,
        .user = l,
        .deviance_scale = 2 * n,
        .lower = lower,
        .upper = upper,
    };
}

static double log_likelihood_of(const vri_arima_problem *problem, double value)
{
    return -(double)problem->used * (value + log(problem->scale) + (1 + log(2 * M_PI)) / 2);
}

/* Whether the search stopped only because it could come no nearer to a unit root. */
static bool is_still_rising(likelihood *l, double *point, double value)
{
    bool rising = false;
    for (size_t j = 0; j < vri_term_count(l->orders); j++) {
        const double home = point[j];
        if (fabs(home) < 4)
            continue;
        point[j] += copysign(0.25, home);
        rising = rising || !((double)l->problem->used * (value - objective(point, l)) < 0.005);
        point[j] = home;
    }
    return rising;
}

/* A search from several starts. */
typedef struct climber {
    likelihood likelihood;
    vri_objective objective;
    double point[VRI_MOST_TERMS]; /* the highest so far */
    double log_likelihood;        /* there */
    bool has_risen;               /* above the estimate that it began with */
} climber;

static vr_status try_start(vr_context *ctx, climber *c, double *start)
{
    const double clear_gain = 1e-6;

    double value;
    VRI_TRY(vri_approach_minimum(ctx, &c->objective, start, &value));

    const double log_likelihood = log_likelihood_of(c->likelihood.problem, value);
    if (log_likelihood > c->log_likelihood + clear_gain) {
        memcpy(c->point, start, sizeof c->point);
        c->log_likelihood = log_likelihood;
        c->has_risen = true;
    }
    return VR_OK;
}

/* Starts from the minimum of the conditional sum of squares, if the series allows one. */
static vr_status try_least_squares(vr_context *ctx, climber *c)
{
    likelihood *l = &c->likelihood;
    const size_t count = c->objective.count;
    const bool has_gaps = l->filter.arma != NULL;
    if (has_gaps || l->problem->used <= l->arma.p + 2 * count)
        return VR_OK;

    vri_objective rough = c->objective;
    rough.tolerance = 1e-7;

    double start[VRI_MOST_TERMS] = {0};
    double value;
    l->conditional = true;
    VRI_TRY(vri_approach_minimum(ctx, &rough, start, &value));
    l->conditional = false;

    /* Further out, tanh is too flat to climb back. */
    const double furthest = 3;
    for (size_t j = 0; j < count; j++)
        start[j] = fmax(-furthest, fmin(start[j], furthest));

    return try_start(ctx, c, start);
}

/* The highest point becomes the estimate, which counts as found only if it is a true maximum. */
static vr_status confirm_highest(vr_context *ctx, climber *c, vri_arima_estimate *estimate)
{
    const vri_arima_problem *problem = c->likelihood.problem;
    const double n = (double)problem->used;
    const double parameters = (double)(c->objective.count + problem->table.width);

    vri_minimum end;
    VRI_TRY(vri_confirm_minimum(ctx, &c->objective, c->point, &end));

    memcpy(estimate->point, c->point, sizeof estimate->point);
    estimate->found = end.converged;
    estimate->rising = is_still_rising(&c->likelihood, c->point, end.value);
    estimate->log_likelihood = log_likelihood_of(problem, end.value);
    estimate->aicc = 2 * parameters * n / (n - parameters - 1) - 2 * estimate->log_likelihood;
    return VR_OK;
}

/* A start with a real root, or a pair at some angle, near the unit circle in both the moving
 * average and the autoregression. False if these orders cannot have it. */
static bool edge_start(const vri_orders *orders, size_t which, double *point)
{
    static const double cosines[] = {1, -1, 0.92, 0.6, 0.2, -0.2, -0.6, -0.92};
    const size_t p = orders->of[VRI_AR], q = orders->of[VRI_MA], roots = which < 2 ? 1 : 2;
    if (which >= VRI_COUNT_OF(cosines) || q < roots || (roots == 2 && p < 2))
        return false;
    memset(point, 0, VRI_MOST_TERMS * sizeof *point);
    point[p] = cosines[which] * (roots == 1 ? 0.97 : 1);
    if (p)
        point[0] = atanh(cosines[which] * (roots == 1 ? 0.85 : 1));
    if (roots == 2)
        point[1] = atanh(-0.8), point[p + 1] = -0.95;
    return true;
}

static vr_status climb(vr_context *ctx, const vri_arima_problem *problem, unsigned effort,
                       vri_arima_estimate *estimate)
{
    double lower[VRI_MOST_TERMS];
    double upper[VRI_MOST_TERMS];
    climber c = {.log_likelihood = estimate->found ? estimate->log_likelihood : -INFINITY};
    VRI_TRY(likelihood_new(ctx, problem, &estimate->orders, &c.likelihood));
    c.objective = objective_of(&c.likelihood, lower, upper);

    double start[VRI_MOST_TERMS] = {0};
    if (effort & VRI_FROM_ZERO)
        VRI_TRY(try_start(ctx, &c, start));
    if (effort & VRI_FROM_LEAST_SQUARES)
        VRI_TRY(try_least_squares(ctx, &c));
    if (effort & VRI_FROM_EDGES)
        for (size_t k = 0; edge_start(&estimate->orders, k, start); k++)
            VRI_TRY(try_start(ctx, &c, start));

    return c.has_risen ? confirm_highest(ctx, &c, estimate) : VR_OK;
}

vr_status vri_arima_climb(vr_context *ctx, const vri_arima_problem *problem, unsigned effort,
                          vri_arima_estimate *estimate)
{
    VRI_RETURN_SCOPED(ctx, climb(ctx, problem, effort, estimate));
}

/* Standard errors */

/* The step of the differences that give the observed information. */
static const double information_step = 1e-4;

/* The likelihood about its maximum. The estimates are the ARMA coefficients, and then each column
 * of the design. */
typedef struct peak {
    likelihood likelihood;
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
    const likelihood *l = &p->likelihood;
    const size_t width = l->problem->table.width;
    const size_t regressors = width - 1;
    const double *series_row = l->factor + regressors * width;

    find_weights(p, j);
    vri_definite_forward(l->factor, width, regressors, p->weights);

    double change = 0;
    *variance = 0;
    for (size_t k = 0; k < regressors; k++) {
        change += p->weights[k] * series_row[k];
        *variance += p->weights[k] * p->weights[k] * residual_variance(l);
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
    unfold(p->likelihood.orders, false, moved);

    const double rise = evaluate(&p->likelihood, moved) - p->value;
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

/* The inverse of the observed information. That of the concentrated likelihood gives the ARMA
 * block; a regression coefficient has its variance at fixed ARMA terms, and more for how it moves
 * with them. */
vr_status vri_arima_infer(vr_context *ctx, const vri_arima_problem *problem,
                          const vri_arima_estimate *estimate, vri_arima_inference *out)
{
    const vri_least_squares *start = &problem->start;
    const size_t terms = vri_term_count(&estimate->orders);

    peak p = {.terms = terms, .estimates = terms + start->p};
    p.slopes = VRI_SCRATCH(ctx, double, terms *p.estimates);
    p.weights = VRI_SCRATCH(ctx, double, problem->table.width);
    double *variances = VRI_SCRATCH(ctx, double, p.estimates); /* at fixed ARMA terms */
    double *information = VRI_SCRATCH(ctx, double, terms *terms);
    double *covariance = VRI_SCRATCH(ctx, double, terms *terms);
    VRI_ALLOCATED(p.slopes && p.weights && variances && information && covariance);
    VRI_TRY(likelihood_new(ctx, problem, &estimate->orders, &p.likelihood));

    memcpy(p.x, estimate->point, sizeof p.x);
    unfold(&estimate->orders, true, p.x);
    vri_arima_coefficients(estimate, out->estimates);
    p.value = evaluate(&p.likelihood, out->estimates);
    out->sigma2 = residual_variance(&p.likelihood) * problem->scale * problem->scale;

    for (size_t j = 0; j < start->p; j++) {
        const double change = regression_change(&p, j, &variances[terms + j]);
        out->estimates[terms + j] = start->kept[j] ? start->coefficients[j].hi + change : NAN;
    }

    VRI_TRY(measure_information(ctx, &p, information));
    out->curved = vri_definite_factor(information, terms) == terms;
    if (out->curved)
        vri_definite_inverse(information, terms, terms, covariance);

    for (size_t k = 0; k < p.estimates; k++) {
        const bool is_known = out->curved && !isnan(out->estimates[k]);
        const double variance = variances[k] + variance_through_terms(&p, covariance, k);
        out->std_errors[k] = is_known ? sqrt(variance) : NAN;
    }
    return VR_OK;
}
