/* The quasi-Newton method of Broyden, Fletcher, Goldfarb and Shanno, as in Nocedal and Wright
 * (2006), "Numerical Optimization", chapter 6, with the bounds of Bertsekas (1982), "Projected
 * Newton methods for optimization problems with simple constraints". */
#include "kernel/optimise/bfgs.h"

#include <math.h>
#include <string.h>

#include "kernel/linalg/definite.h"

static const double default_tolerance = 1e-9;

/* Relative steps that balance rounding against truncation, in each kind of difference. */
static const double forward_step = 1e-7;
static const double central_step = 5e-6;

/* How far one step may move a variable, before and after anything is known of the curvature. */
static const double first_reach = 0.5;
static const double later_reach = 2;

/* An update keeps at least this share of the curvature along its step. */
static const double least_curvature_share = 0.2;

typedef struct search {
    const vri_objective *f;
    size_t n;

    double *x;
    double value;
    double *slope;
    double *direction;
    double *next; /* the point that the line search found */
    double *next_slope;

    double *hessian; /* as BFGS guesses it */
    bool is_identity;
    bool is_central; /* differences are taken on both sides, at twice the cost */

    size_t *moving; /* the variables that no bound holds back */
    double *factor; /* of their part of the Hessian */
    double *work;
} search;

/* A place of one variable, and the value with it there. */
typedef struct probe {
    double place;
    double value;
} probe;

/* Moves variable j from `home` by `step`, as far as its bounds allow. If the function has no value
 * there, it stays at home. */
static probe probe_beside(const vri_objective *f, double *x, size_t j, probe home, double step)
{
    const double place = vri_within_bounds(f, j, home.place + step);
    if (place == home.place)
        return home;

    x[j] = place;
    const probe beside = {.place = place, .value = f->value(x, f->user)};
    x[j] = home.place;

    return isfinite(beside.value) ? beside : home;
}

static void find_slope(const search *s, double *x, double value, double *slope)
{
    if (s->f->gradient) {
        s->f->gradient(x, slope, s->f->user);
        return;
    }

    for (size_t j = 0; j < s->n; j++) {
        const double step = (s->is_central ? central_step : forward_step) * fmax(fabs(x[j]), 1);
        const probe home = {.place = x[j], .value = value};

        const probe right = probe_beside(s->f, x, j, home, step);
        const bool needs_left = s->is_central || right.place == home.place;
        const probe left = needs_left ? probe_beside(s->f, x, j, home, -step) : home;

        const double width = right.place - left.place;
        slope[j] = width > 0 ? (right.value - left.value) / width : 0;
    }
}

static void forget_curvature(search *s)
{
    for (size_t i = 0; i < s->n; i++)
        for (size_t j = 0; j < s->n; j++)
            s->hessian[i * s->n + j] = i == j ? 1 : 0;
    s->is_identity = true;
}

/* The Newton step in the variables that may move. Returns the fall that it promises, which is NaN
 * if rounding has left the Hessian indefinite. */
static double find_direction(search *s)
{
    size_t count = 0;
    for (size_t j = 0; j < s->n; j++) {
        s->direction[j] = 0;
        if (vri_bound_downhill(s->f, j, s->slope[j]) != s->x[j])
            s->moving[count++] = j;
    }

    double *step = s->work;
    for (size_t i = 0; i < count; i++) {
        step[i] = -s->slope[s->moving[i]];
        for (size_t j = 0; j <= i; j++)
            s->factor[i * count + j] = s->hessian[s->moving[i] * s->n + s->moving[j]];
    }
    if (vri_definite_factor(s->factor, count) < count)
        return NAN;

    double fall = 0;
    vri_definite_forward(s->factor, count, count, step);
    for (size_t i = 0; i < count; i++)
        fall += step[i] * step[i] / 2;

    vri_definite_back(s->factor, count, count, step);
    for (size_t i = 0; i < count; i++)
        s->direction[s->moving[i]] = step[i];
    return fall;
}

static double dot(const double *a, const double *b, size_t n)
{
    double sum = 0;
    for (size_t j = 0; j < n; j++)
        sum += a[j] * b[j];
    return sum;
}

/* The BFGS update H += y y' / (s'y) - Hs (Hs)' / (s'Hs), where s is the step and y is the change in
 * the gradient. Powell's (1978) damping moves y towards Hs, to keep H positive definite. The
 * direction and the old slope are overwritten. */
static void learn_curvature(search *s)
{
    const size_t n = s->n;
    double *step = s->direction;
    double *change = s->slope;
    for (size_t j = 0; j < n; j++) {
        step[j] = s->next[j] - s->x[j];
        change[j] = s->next_slope[j] - s->slope[j];
    }

    /* The first step gives the identity its scale. */
    double observed = dot(step, change, n);
    if (s->is_identity && observed > 0) {
        const double scale = observed / dot(step, step, n);
        for (size_t j = 0; j < n; j++)
            s->hessian[j * n + j] = scale;
    }
    s->is_identity = false;

    double *expected_change = s->work;
    for (size_t i = 0; i < n; i++)
        expected_change[i] = dot(s->hessian + i * n, step, n);
    const double expected = dot(step, expected_change, n);

    if (observed < least_curvature_share * expected) {
        const double share = (1 - least_curvature_share) * expected / (expected - observed);
        for (size_t j = 0; j < n; j++)
            change[j] = share * change[j] + (1 - share) * expected_change[j];
        observed = share * observed + (1 - share) * expected;
    }

    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            s->hessian[i * n + j] += change[i] * change[j] / observed -
                                     expected_change[i] * expected_change[j] / expected;
}

static vri_line line_of(const search *s)
{
    return (vri_line){.x = s->x, .value = s->value, .slope = s->slope, .direction = s->direction};
}

static void move_to_next(search *s, double value)
{
    memcpy(s->x, s->next, s->n * sizeof *s->x);
    s->value = value;
}

/* Goes along the direction, and learns from that. False if nothing there is lower. */
static bool take_step(search *s)
{
    const vri_line line = line_of(s);
    const double reach = s->is_identity ? first_reach : later_reach;
    const double value = vri_line_descend(s->f, &line, reach, s->next);
    if (isnan(value))
        return false;

    find_slope(s, s->next, value, s->next_slope);
    learn_curvature(s);

    move_to_next(s, value);
    memcpy(s->slope, s->next_slope, s->n * sizeof *s->slope);
    return true;
}

/* The last step needs no slope at its end, so it costs one value. */
static void take_last_step(search *s)
{
    const vri_line line = line_of(s);
    const double value = vri_line_value(s->f, &line, 1, s->next);

    if (isfinite(value) && value < s->value)
        move_to_next(s, value);
}

/* After a step that failed, tries a better slope and then a fresh start. False if both are spent.
 */
static bool recover(search *s)
{
    if (!s->is_central) {
        s->is_central = true;
        find_slope(s, s->x, s->value, s->slope);
        return true;
    }
    if (s->is_identity)
        return false;

    forget_curvature(s);
    return true;
}

static vr_status search_new(vr_context *ctx, const vri_objective *f, double *x, search *s)
{
    const size_t n = f->count;
    double *vectors = VRI_SCRATCH(ctx, double, 5 * n);
    double *matrices = VRI_SCRATCH(ctx, double, 2 * n * n);
    size_t *moving = VRI_SCRATCH(ctx, size_t, n);
    VRI_ALLOCATED(vectors && matrices && moving);

    for (size_t j = 0; j < n; j++)
        x[j] = vri_within_bounds(f, j, x[j]);

    *s = (search){
        .f = f,
        .n = n,
        .x = x,
        .value = f->value(x, f->user),
        .slope = vectors,
        .direction = vectors + n,
        .next = vectors + 2 * n,
        .next_slope = vectors + 3 * n,
        .work = vectors + 4 * n,
        .hessian = matrices,
        .factor = matrices + n * n,
        .moving = moving,
        .is_central = f->gradient != NULL,
    };
    forget_curvature(s);
    return VR_OK;
}

static vr_status approach(vr_context *ctx, const vri_objective *f, double *x, double *value)
{
    const size_t max_steps = f->max_steps ? f->max_steps : 200 + 20 * f->count;
    const double tolerance = f->tolerance > 0 ? f->tolerance : default_tolerance;

    search s;
    VRI_TRY(search_new(ctx, f, x, &s));
    *value = s.value;
    if (!isfinite(s.value))
        return VR_OK;

    find_slope(&s, x, s.value, s.slope);
    for (size_t step = 0; step < max_steps; step++) {
        VRI_TRY(vri_progress(ctx, "minimising", (double)step / (double)max_steps));

        const double fall = find_direction(&s) / (1 + fabs(s.value));
        if (fall <= tolerance) {
            take_last_step(&s);
            break;
        }

        const bool has_moved = isfinite(fall) && take_step(&s);
        if (!has_moved && !recover(&s))
            break;
    }

    *value = s.value;
    return VR_OK;
}

vr_status vri_approach_minimum(vr_context *ctx, const vri_objective *objective, double *x,
                               double *value)
{
    VRI_RETURN_SCOPED(ctx, approach(ctx, objective, x, value));
}

vr_status vri_minimise(vr_context *ctx, const vri_objective *objective, double *x, vri_minimum *out)
{
    VRI_TRY(vri_approach_minimum(ctx, objective, x, &out->value));
    return vri_confirm_minimum(ctx, objective, x, out);
}
