/* Smoothing weights by least squares, and the choice of a trend by the AICc: Hyndman, Koehler,
 * Snyder and Grose (2002), "A state space framework for automatic forecasting using exponential
 * smoothing methods". */
#include "timeseries/smoothing/smoother.h"

#include <float.h>
#include <string.h>

#include "kernel/optimise/bfgs.h"
#include "kernel/sort/sort.h"

enum { WEIGHTS = VRI_SMOOTHING_WEIGHTS, MOST_STARTS = 10 };

/* The squared error often has several minima, most of them where a weight is small. */
static const double fine_grid[] = {0, 0.01, 0.03, 0.07, 0.13, 0.22, 0.35, 0.5, 0.7, 0.88, 1};

/* A long series has few minima, and each pass over it costs more. */
static const double coarse_grid[] = {0, 0.02, 0.15, 0.5, 0.9};
enum { LONG_SERIES = 2000 };

/* For one weight at a time. The best weights of a long series may be as small as 1 / n. */
static const double axis_grid[] = {0,   1e-4, 1e-3, 0.005, 0.02, 0.05, 0.1, 0.2,
                                   0.3, 0.4,  0.5,  0.6,   0.7,  0.8,  0.9, 1};

typedef struct problem {
    const vri_smoother *smoother;
    size_t free[WEIGHTS]; /* the weights that are estimated */
    size_t count;
    double n;         /* one-step errors */
    double origin;    /* taken off the values, so that a large level costs no digits */
    double unit;      /* the reciprocal of the range, which keeps their squares in bounds */
    double exact_sum; /* a sum of squares below this is only rounding */
    double *seasons;  /* room for two sets */
    vri_objective objective;
} problem;

/* The state at the start, with these estimates and its seasons copied to `seasons`. */
static vri_smoothing restart(const problem *p, const double *estimates, double *seasons)
{
    vri_smoothing state = p->smoother->start;
    state.level -= p->origin;
    state.seasons = memcpy(seasons, state.seasons, state.period * sizeof *seasons);

    for (size_t j = 0; j < p->count; j++)
        state.weights[p->free[j]] = estimates[j];
    return state;
}

/* An exact fit is flat, and not a pit of rounding errors. */
static double log_of_sum(const problem *p, double sum)
{
    return log(sum < p->exact_sum ? p->exact_sum : sum);
}

static double log_squared_error(const double *estimates, void *user)
{
    const problem *p = user;
    const vri_series *x = p->smoother->x;
    vri_smoothing state = restart(p, estimates, p->seasons);

    double sum = 0;
    for (size_t t = p->smoother->first; t < x->n; t++) {
        const double error = vri_smoothing_advance(&state, x->values[t] - p->origin) * p->unit;
        if (!isnan(x->values[t]))
            sum += error * error;
    }
    return log_of_sum(p, sum);
}

/* The same, with the first slope at its best too. The errors e are linear in that slope, or nearly
 * so with multiplicative seasons. So if a second slope changes them by d, the least sum of squares
 * is e'e - (e'd)^2 / d'd. */
static double log_squared_error_at_best_slope(const double *estimates, void *user)
{
    const problem *p = user;
    const vri_series *x = p->smoother->x;

    const double nudge = 0.01 / (p->unit * (double)x->n);
    vri_smoothing state = restart(p, estimates, p->seasons);
    vri_smoothing steeper = restart(p, estimates, p->seasons + state.period);
    steeper.slope += nudge;

    double errors = 0;
    double products = 0;
    double changes = 0;
    for (size_t t = p->smoother->first; t < x->n; t++) {
        const double value = x->values[t] - p->origin;
        const double error = vri_smoothing_advance(&state, value) * p->unit;
        const double change = vri_smoothing_advance(&steeper, value) * p->unit - error;
        if (isnan(value))
            continue;

        errors += error * error;
        products += error * change;
        changes += change * change;
    }

    /* Where the recursion explodes, this difference has no digits left. */
    const double least = errors - products * products / changes;
    return log_of_sum(p, fmax(least, 1e-8 * errors));
}

static vr_status problem_new(vr_context *ctx, const vri_smoother *smoother, problem *p)
{
    static const double zeros[WEIGHTS] = {0};
    static const double ones[WEIGHTS] = {1, 1, 1};
    const vri_series *x = smoother->x;

    *p = (problem){
        .smoother = smoother,
        .origin = smoother->start.multiplicative ? 0 : smoother->start.level,
        .unit = 1 / (x->greatest - x->least),
        .seasons = VRI_SCRATCH(ctx, double, 2 * smoother->start.period),
    };
    VRI_ALLOCATED(p->seasons);

    for (size_t j = 0; j < WEIGHTS; j++)
        if (smoother->is_free[j])
            p->free[p->count++] = j;
    for (size_t t = smoother->first; t < x->n; t++)
        p->n += isnan(x->values[t]) ? 0 : 1;

    const double largest = fmax(x->greatest - p->origin, p->origin - x->least);
    const double rounding = 1e3 * DBL_EPSILON * largest * p->unit;
    p->exact_sum = p->n * rounding * rounding;

    p->objective = (vri_objective){
        .count = p->count,
        .value = log_squared_error,
        .user = p,
        .deviance_scale = p->n,
        .lower = zeros,
        .upper = ones,
    };
    return VR_OK;
}

/* The objective at every combination of some levels of the free weights. */
typedef struct grid {
    const double *levels;
    size_t level_count;
    size_t dimensions;
    size_t size;
    double *values; /* the first weight changes fastest; infinite where there is none */
} grid;

static void grid_point(const grid *g, size_t index, double *point)
{
    for (size_t j = 0; j < g->dimensions; j++) {
        point[j] = g->levels[index % g->level_count];
        index /= g->level_count;
    }
}

static double value_or_infinity(const problem *p, const double *estimates)
{
    const double value = p->objective.value(estimates, p->objective.user);
    return isfinite(value) ? value : INFINITY;
}

static vr_status survey(vr_context *ctx, const problem *p, grid *g)
{
    const bool is_long = p->n > LONG_SERIES;
    *g = (grid){
        .levels = is_long ? coarse_grid : fine_grid,
        .level_count = is_long ? VRI_COUNT_OF(coarse_grid) : VRI_COUNT_OF(fine_grid),
        .dimensions = p->count,
        .size = 1,
    };
    for (size_t j = 0; j < g->dimensions; j++)
        g->size *= g->level_count;

    g->values = VRI_SCRATCH(ctx, double, g->size);
    VRI_ALLOCATED(g->values);

    for (size_t index = 0; index < g->size; index++) {
        if (index % g->level_count == 0)
            VRI_TRY(vri_progress(ctx, "trying weights", (double)index / (double)g->size));

        double point[WEIGHTS];
        grid_point(g, index, point);
        g->values[index] = value_or_infinity(p, point);
    }
    return VR_OK;
}

/* Whether no neighbour along an axis is lower. A weight has no effect on some faces of the grid,
 * and of such a run of ties only the two ends count. */
static bool is_hollow(const grid *g, size_t index)
{
    const double tie = 1e-12;
    const double value = g->values[index];

    size_t stride = 1;
    for (size_t j = 0; j < g->dimensions; j++) {
        const size_t level = index / stride % g->level_count;
        const double before = level > 0 ? g->values[index - stride] : INFINITY;
        const double after = level + 1 < g->level_count ? g->values[index + stride] : INFINITY;

        if (fmin(before, after) < value - tie || fmax(before, after) <= value + tie)
            return false;
        stride *= g->level_count;
    }
    return isfinite(value);
}

/* The lowest point so far. */
typedef struct lowest {
    double estimates[WEIGHTS];
    double value;
} lowest;

static vr_status try_start(vr_context *ctx, const problem *p, double *start, lowest *best)
{
    const double clear_fall = 1e-10;

    double value;
    VRI_TRY(vri_approach_minimum(ctx, &p->objective, start, &value));

    if (value < best->value - clear_fall) {
        memcpy(best->estimates, start, p->count * sizeof *start);
        best->value = value;
    }
    return VR_OK;
}

/* Descends from the lowest hollows of the grid. Its few lowest points, one for each weight, are
 * starts in any case, since minima can lie closer together than the grid shows. */
static vr_status explore(vr_context *ctx, const problem *p, lowest *best)
{
    grid g;
    size_t *order;
    VRI_TRY(survey(ctx, p, &g));
    VRI_TRY(vri_order(ctx, g.values, g.size, &order));

    *best = (lowest){.value = g.values[order[0]]};
    grid_point(&g, order[0], best->estimates);

    size_t starts = 0;
    for (size_t k = 0; k < g.size && starts < MOST_STARTS; k++) {
        if (k >= p->count && !is_hollow(&g, order[k]))
            continue;
        starts++;

        double start[WEIGHTS];
        grid_point(&g, order[k], start);
        VRI_TRY(try_start(ctx, p, start, best));
    }
    return VR_OK;
}

/* A narrow valley can slip through the grid. So this varies one weight of the best point, and
 * descends from each other hollow along that line. */
static vr_status explore_axis(vr_context *ctx, const problem *p, size_t axis, lowest *best)
{
    enum { LEVELS = VRI_COUNT_OF(axis_grid) };
    const lowest centre = *best;

    double values[LEVELS];
    for (size_t k = 0; k < LEVELS; k++) {
        lowest point = centre;
        point.estimates[axis] = axis_grid[k];
        values[k] = value_or_infinity(p, point.estimates);
    }

    const grid line = {.level_count = LEVELS, .dimensions = 1, .size = LEVELS, .values = values};
    for (size_t k = 0; k < LEVELS; k++) {
        const double from = k > 0 ? axis_grid[k - 1] : -INFINITY;
        const double to = k + 1 < LEVELS ? axis_grid[k + 1] : INFINITY;
        const bool holds_centre = from < centre.estimates[axis] && centre.estimates[axis] < to;
        if (holds_centre || !is_hollow(&line, k))
            continue;

        lowest start = centre;
        start.estimates[axis] = axis_grid[k];
        VRI_TRY(try_start(ctx, p, start.estimates, best));
    }
    return VR_OK;
}

vr_status vri_smoother_estimate(vr_context *ctx, vri_smoother *smoother)
{
    problem p;
    VRI_TRY(problem_new(ctx, smoother, &p));

    lowest best;
    VRI_TRY(explore(ctx, &p, &best));
    for (size_t axis = 0; axis < p.count; axis++)
        VRI_TRY(explore_axis(ctx, &p, axis, &best));

    vri_minimum end;
    VRI_TRY(vri_confirm_minimum(ctx, &p.objective, best.estimates, &end));
    if (!end.converged)
        return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                        "the smoothing of '%.120s' did not converge; try other weights",
                        smoother->x->name);

    for (size_t j = 0; j < p.count; j++)
        smoother->start.weights[p.free[j]] = best.estimates[j];
    return VR_OK;
}

/* Up to a constant; infinite if there are too few errors. The error variance counts too. */
static double aicc_of(double n, double log_sum, size_t estimated)
{
    const double parameters = (double)estimated + 1;
    const double spare = n - parameters - 1;

    return spare > 0 ? n * log_sum + 2 * parameters * n / spare : INFINITY;
}

/* The AICc of a smoother whose first slope is estimated. */
static vr_status aicc_with_slope(vr_context *ctx, const vri_smoother *smoother, double *aicc)
{
    problem p;
    VRI_TRY(problem_new(ctx, smoother, &p));
    p.objective.value = log_squared_error_at_best_slope;

    lowest best;
    VRI_TRY(explore(ctx, &p, &best));

    /* A needless trend costs a forecast more than the AICc allows, since the model that is then
     * fitted starts from a noisy slope. Charging twice for it is about a test at the 5% level. */
    const double surcharge = 2;
    *aicc = aicc_of(p.n, best.value, p.count + 1) + surcharge;
    return VR_OK;
}

/* The rivals are a slope that stays, and one that is smoothed. Each predicts the same steps as the
 * level alone. Their first slope is estimated, since one that is read off the first few values is
 * so noisy that it would hide a clear trend. Any point of a rival that scores better settles the
 * matter, so their minima need no confirming. */
vr_status vri_smoother_needs_trend(vr_context *ctx, const vri_smoother *level_only, bool *needed)
{
    problem p;
    VRI_TRY(problem_new(ctx, level_only, &p));

    double estimates[WEIGHTS] = {0};
    for (size_t j = 0; j < p.count; j++)
        estimates[j] = level_only->start.weights[p.free[j]];
    const double without = aicc_of(p.n, log_squared_error(estimates, &p), p.count);

    /* The mean change in a cycle is near enough to the best slope to linearise about. */
    const vri_series *x = level_only->x;
    const size_t period = level_only->start.period;
    size_t last = (x->n - 1) / period * period;
    while (last > period && isnan(x->values[last]))
        last -= period;

    vri_smoother rival = *level_only;
    rival.start.slope = (x->values[last] - x->values[0]) / (double)last;

    double with;
    VRI_TRY(aicc_with_slope(ctx, &rival, &with));
    if (with >= without) {
        rival.is_free[VRI_BETA] = true;
        VRI_TRY(aicc_with_slope(ctx, &rival, &with));
    }

    *needed = with < without;
    return VR_OK;
}
