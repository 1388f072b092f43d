/* The maximum of the likelihood, by BFGS from several starts. A mixed model often has more than one
 * peak, so the starts include the conditional least-squares fit and points near the unit circle. */
#include <string.h>

#include "kernel/optimise/bfgs.h"
#include "timeseries/arima/objective.h"

static double objective(const double *point, void *user)
{
    vri_arima_objective *l = user;

    double coefficients[VRI_MOST_TERMS];
    memcpy(coefficients, point, vri_term_count(l->orders) * sizeof *coefficients);
    vri_unfold_moving_averages(l->orders, coefficients);
    vri_unfold_autoregressions(l->orders, coefficients);

    return vri_arima_evaluate(l, coefficients);
}

/* The objective of a search, within bounds that it writes to `lower` and `upper`. */
static vri_objective objective_of(vri_arima_objective *l, double *lower, double *upper)
{
    const double n = (double)l->problem->used;

    /* An autoregression of n values comes no nearer to a unit root than about 1/n. */
    const double furthest_autoregression = fmax(7, log(200 * n) / 2);
    const double furthest_average = 1 - 1e-6;

    size_t count = 0;
    for (size_t k = 0; k < VRI_POLYNOMIALS; k++) {
        for (size_t j = 0; j < l->orders->of[k]; j++) {
            upper[count] = vri_is_moving_average(k) ? furthest_average : furthest_autoregression;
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
static bool is_still_rising(vri_arima_objective *l, double *point, double value)
{
    const double near_unit_root = 4; /* whose tanh is 0.9993 */
    const double step = 0.25;
    const double least_gain = 0.005; /* in the log-likelihood */

    for (size_t j = 0; j < vri_term_count(l->orders); j++) {
        const double home = point[j];
        if (fabs(home) < near_unit_root)
            continue;

        point[j] += copysign(step, home);
        const double gain = (double)l->problem->used * (value - objective(point, l));
        point[j] = home;

        /* The negation also catches NaN. */
        if (!(gain < least_gain))
            return true;
    }
    return false;
}

/* A search from several starts. */
typedef struct climber {
    vri_arima_objective likelihood;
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
    vri_arima_objective *l = &c->likelihood;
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
    /* Of the roots' angles. The first two are the real roots. */
    static const double cosines[] = {1, -1, 0.92, 0.6, 0.2, -0.2, -0.6, -0.92};
    const size_t p = orders->of[VRI_AR];
    const size_t q = orders->of[VRI_MA];

    const bool is_real = which < 2;
    const bool orders_allow_it = is_real ? q >= 1 : q >= 2 && p >= 2;
    if (which >= VRI_COUNT_OF(cosines) || !orders_allow_it)
        return false;

    double *autoregression = point;
    double *average = point + p;
    memset(point, 0, VRI_MOST_TERMS * sizeof *point);

    /* The moving average's roots are the nearer to the circle, so the two do not quite cancel. */
    if (is_real) {
        average[0] = cosines[which] * 0.97;
        if (p)
            autoregression[0] = atanh(cosines[which] * 0.85);
    } else {
        average[0] = cosines[which];
        average[1] = -0.95;
        autoregression[0] = atanh(cosines[which]);
        autoregression[1] = atanh(-0.8);
    }
    return true;
}

static vr_status climb(vr_context *ctx, const vri_arima_problem *problem, unsigned effort,
                       vri_arima_estimate *estimate)
{
    double lower[VRI_MOST_TERMS];
    double upper[VRI_MOST_TERMS];
    climber c = {.log_likelihood = estimate->found ? estimate->log_likelihood : -INFINITY};
    VRI_TRY(vri_arima_objective_new(ctx, problem, &estimate->orders, &c.likelihood));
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
