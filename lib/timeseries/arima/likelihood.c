/* The exact Gaussian likelihood, with the variance and the regression concentrated out: Harvey and
 * Phillips (1979), "Maximum likelihood estimation of regression models with autoregressive-moving
 * average disturbances". The parameters are those of Jones (1980). */
#include <string.h>

#include "kernel/optimise/bfgs.h"
#include "timeseries/arima/arima.h"

typedef struct likelihood {
    const vri_arima_problem *problem;
    const vri_orders *orders;
    vri_arma arma;
    vri_kalman filter;
    double *errors, *work;
    double *products; /* of the columns of errors, with the regressors swept */
    bool conditional; /* the sum of squares alone, from errors of 0 before the start */
} likelihood;

static vr_status likelihood_new(vr_context *ctx, const vri_arima_problem *problem,
                                const vri_orders *orders, likelihood *l)
{
    const size_t rows = problem->table.rows, width = problem->table.width;
    *l = (likelihood){.problem = problem, .orders = orders};
    VRI_TRY(vri_arma_new(ctx, &ctx->scratch, vri_reach(orders, VRI_AR), vri_reach(orders, VRI_MA),
                         &l->arma));
    l->errors = VRI_SCRATCH(ctx, double, rows *width);
    l->work = VRI_SCRATCH(ctx, double, (rows + l->arma.r + 1) * (width + 1) + l->arma.r);
    l->products = VRI_SCRATCH(ctx, double, width *width);
    VRI_ALLOCATED(l->errors && l->work && l->products);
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

/* Gauss-Jordan on the first `count` pivots of a symmetric matrix. Their block becomes its inverse,
 * and the rest of their rows the regression coefficients. False unless it is positive definite. */
static bool invert_leading(double *a, size_t order, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        double *row = a + k * order;
        const double pivot = row[k];
        if (!(pivot > 0))
            return false;
        row[k] = 1;
        for (size_t j = 0; j < order; j++)
            row[j] /= pivot;
        for (size_t i = 0; i < order; i++) {
            const double multiple = a[i * order + k];
            for (size_t j = 0; i != k && j < order; j++)
                a[i * order + j] = (j == k ? 0 : a[i * order + j]) - multiple * row[j];
        }
    }
    return true;
}

/* Minus the log-likelihood of a value, but for a constant. */
static double evaluate(likelihood *l, const double *coefficients)
{
    const vri_series_table table = l->problem->table;
    const size_t width = table.width, n = l->problem->used;
    double log_determinant = 0;
    vri_arima_expand(l->orders, coefficients, &l->arma);
    if (l->conditional) {
        memset(l->errors, 0, l->arma.p * width * sizeof *l->errors);
        vri_arma_recurse(&l->arma, table, l->arma.p, l->errors);
    } else if (!vri_arma_prepare(&l->arma)) {
        return NAN;
    } else {
        log_determinant = l->filter.arma ? vri_whiten_with_gaps(&l->filter, table, l->errors)
                                         : vri_arma_whiten(&l->arma, table, l->errors, l->work);
    }
    for (size_t i = 0; i < width; i++)
        for (size_t j = 0; j <= i; j++)
            l->products[i * width + j] = l->products[j * width + i] =
                vri_strided_dot(l->errors + i, l->errors + j, n, width);
    if (!invert_leading(l->products, width, width - 1))
        return NAN;
    return (log(l->products[width * width - 1] / (double)n) + log_determinant / (double)n) / 2;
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

static vr_status descend(vr_context *ctx, likelihood *l, double tolerance, double *point,
                         vri_minimum *found)
{
    /* An autoregression of n values comes no nearer to a unit root than about 1/n. */
    const double n = (double)l->problem->used, furthest = fmax(7, log(200 * n) / 2);
    double lower[VRI_MOST_TERMS], upper[VRI_MOST_TERMS];
    size_t count = 0;
    for (size_t k = 0; k < VRI_POLYNOMIALS; k++)
        for (size_t j = 0; j < l->orders->of[k]; j++, count++) {
            upper[count] = is_moving_average(k) ? 1 - 1e-6 : furthest;
            lower[count] = -upper[count];
        }
    const vri_objective f = {count,          objective,      l,
                             .lower = lower, .upper = upper, .tolerance = tolerance};
    VRI_TRY(vri_minimise(ctx, &f, point, found));
    /* On a ridge towards a unit root, rounding hides the slope. A fresh search that gains nothing
     * shows that the top has been reached. */
    for (int retry = 0; retry < 3 && !found->converged && isfinite(found->value); retry++) {
        const double before = found->value;
        VRI_TRY(vri_minimise(ctx, &f, point, found));
        found->converged = found->converged || n * (before - found->value) < 1e-6;
    }
    return VR_OK;
}

static double log_likelihood_of(const vri_arima_problem *problem, double value)
{
    return -(double)problem->used * (value + log(problem->scale) + (1 + log(2 * M_PI)) / 2);
}

static const double rough = 1e-9, fine = 1e-14;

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

static vr_status try_start(vr_context *ctx, likelihood *l, double *point, bool roughly,
                           vri_arima_estimate *best)
{
    vri_minimum found;
    VRI_TRY(descend(ctx, l, roughly || best->found ? rough : fine, point, &found));
    if (best->found && !(log_likelihood_of(l->problem, found.value) > best->log_likelihood + 1e-6))
        return VR_OK;
    if (best->found && !roughly)
        VRI_TRY(descend(ctx, l, fine, point, &found));
    if (!found.converged)
        return VR_OK;
    const double n = (double)l->problem->used;
    const double k = (double)(vri_term_count(l->orders) + l->problem->table.width);
    memcpy(best->point, point, sizeof best->point);
    best->found = true;
    best->rising = is_still_rising(l, point, found.value);
    best->log_likelihood = log_likelihood_of(l->problem, found.value);
    best->aicc = 2 * k * n / (n - k - 1) - 2 * best->log_likelihood;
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
                       vri_arima_estimate *best)
{
    const bool roughly = effort & VRI_ROUGHLY;
    const size_t count = vri_term_count(&best->orders);
    double point[VRI_MOST_TERMS] = {0};
    likelihood l;
    VRI_TRY(likelihood_new(ctx, problem, &best->orders, &l));
    if (effort & VRI_FROM_ZERO)
        VRI_TRY(try_start(ctx, &l, point, roughly, best));
    if (effort & VRI_FROM_ESTIMATE) {
        memcpy(point, best->point, sizeof point);
        best->found = false;
        VRI_TRY(try_start(ctx, &l, point, roughly, best));
    }
    if (effort & VRI_FROM_LEAST_SQUARES && !l.filter.arma && problem->used > l.arma.p + 2 * count) {
        vri_minimum found;
        memset(point, 0, sizeof point);
        l.conditional = true;
        VRI_TRY(descend(ctx, &l, 1e-7, point, &found));
        l.conditional = false;
        for (size_t j = 0; j < count; j++) /* out there, tanh is too flat to climb back */
            point[j] = fmax(-3, fmin(point[j], 3));
        VRI_TRY(try_start(ctx, &l, point, roughly, best));
    }
    for (size_t k = 0; effort & VRI_FROM_EDGES && edge_start(&best->orders, k, point); k++)
        VRI_TRY(try_start(ctx, &l, point, roughly, best));
    return VR_OK;
}

vr_status vri_arima_climb(vr_context *ctx, const vri_arima_problem *problem, unsigned effort,
                          vri_arima_estimate *estimate)
{
    VRI_RETURN_SCOPED(ctx, climb(ctx, problem, effort, estimate));
}

/* The design's coefficients after the last evaluation, as changes from those of least squares; or,
 * with `column` less than the last, that column of the inverse information in the same units. */
static double unstandardise(const likelihood *l, size_t j, size_t column)
{
    const vri_least_squares *start = &l->problem->start;
    const size_t width = l->problem->table.width;
    double sum = 0;
    for (size_t k = 0, kept = 0; k < start->p; kept += start->kept[k++])
        if (start->kept[k] && k >= j)
            sum += start->basis[vri_upper(j, k)].hi * l->products[kept * width + column];
    return sum * l->problem->scale * sqrt((double)l->problem->used);
}

/* Evaluates at x moved by `step` along both i and j, which are one move if they are the same. If
 * `slopes` is given, adds this side's share of each coefficient's derivative to it. */
static double evaluate_beside(likelihood *l, const double *x, size_t i, size_t j, double step,
                              double *slopes)
{
    const size_t count = vri_term_count(l->orders);
    double moved[VRI_MOST_TERMS];
    memcpy(moved, x, count * sizeof *x);
    moved[i] = x[i] + step, moved[j] = x[j] + step;
    unfold(l->orders, false, moved);
    const double value = evaluate(l, moved);
    for (size_t k = 0; slopes && k < count + l->problem->start.p; k++)
        slopes[k] +=
            (k < count ? moved[k] : unstandardise(l, k - count, l->problem->table.width - 1)) /
            (2 * step);
    return value;
}

/* The inverse of the observed information. That of the concentrated likelihood gives the ARMA
 * block; a regression coefficient has its variance at fixed ARMA terms, and more for how it moves
 * with them. */
vr_status vri_arima_infer(vr_context *ctx, const vri_arima_problem *problem,
                          const vri_arima_estimate *estimate, vri_arima_inference *out)
{
    const vri_least_squares *start = &problem->start;
    const size_t count = vri_term_count(&estimate->orders), all = count + start->p;
    const size_t width = problem->table.width;
    const double n = (double)problem->used, step = 1e-4;
    double x[VRI_MOST_TERMS], bends[VRI_MOST_TERMS];
    double *hessian = VRI_SCRATCH(ctx, double, count *count);
    double *slopes = VRI_SCRATCH(ctx, double, count *all);
    likelihood l;
    VRI_ALLOCATED(hessian && slopes);
    VRI_TRY(likelihood_new(ctx, problem, &estimate->orders, &l));
    memcpy(x, estimate->point, sizeof x);
    unfold(l.orders, true, x);
    vri_arima_coefficients(estimate, out->estimates);

    const double centre = evaluate(&l, out->estimates);
    out->sigma2 = l.products[width * width - 1] / n * problem->scale * problem->scale;
    memset(out->std_errors, 0, all * sizeof *out->std_errors);
    for (size_t j = 0; j < start->p; j++) {
        out->estimates[count + j] =
            start->kept[j] ? start->coefficients[j].hi + unstandardise(&l, j, width - 1) : NAN;
        for (size_t k = 0, kept = 0; k < start->p; kept += start->kept[k++])
            if (start->kept[k] && k >= j)
                out->std_errors[count + j] += unstandardise(&l, j, kept) *
                                              start->basis[vri_upper(j, k)].hi * sqrt(n) *
                                              out->sigma2 / problem->scale;
    }
    for (size_t i = 0; i < count; i++) {
        VRI_TRY(vri_progress(ctx, "standard errors", (double)i / (double)count));
        for (size_t j = i + 1; j-- > 0;) {
            double *along = i == j ? slopes + i * all : NULL;
            const double bend = evaluate_beside(&l, x, i, j, step, along) +
                                evaluate_beside(&l, x, i, j, -step, along) - 2 * centre;
            if (i == j)
                bends[i] = bend;
            hessian[i * count + j] = hessian[j * count + i] =
                n * (i == j ? bend : (bend - bends[i] - bends[j]) / 2) / (step * step);
        }
    }
    out->curved = invert_leading(hessian, count, count);
    for (size_t k = 0; k < all; k++) {
        double variance = out->std_errors[k];
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < count; j++)
                variance += slopes[i * all + k] * hessian[i * count + j] * slopes[j * all + k];
        out->std_errors[k] = out->curved && !isnan(out->estimates[k]) ? sqrt(variance) : NAN;
    }
    return VR_OK;
}
