/* Newton's method on differences whose steps are a small share of a standard error, as in Gill,
 * Murray and Wright (1981), "Practical Optimization", sections 4.4 and 8.6.
 *
 * BFGS stops when its own guess at the Hessian promises little more, and along a ridge that it has
 * not explored the guess may be far too steep. So the curvature is measured here. */
#include "kernel/optimise/confirm.h"

#include <math.h>
#include <string.h>

#include "kernel/linalg/definite.h"
#include "kernel/optimise/optimum.h"

enum {
    MAX_ROUNDS = 300, /* a narrow, curved ridge can take over 100 */
    SMOOTH_ROUNDS = 2,
    MAX_RESIZINGS = 8,
    MAX_DAMPINGS = 20,
    ESCAPE_TRIALS = 6,
    NOISE_PROBES = 8
};

/* These are changes in -2 log L, where a move of s standard errors makes one of s^2. */
static const double usual_bend = 3e-6;      /* from the step of a difference */
static const double least_bend = 1e-10;     /* the same, if the function has no noise */
static const double tight_decrement = 1e-8; /* one more step then ends the search */
static const double near_decrement = 1e-2;  /* one step then changes the Hessian little */
static const double harmless_rise = 1e-9;
static const double clear_fall = 1e-6;
static const double most_rounding = 1e-3; /* a noisier function has no minimum to vouch for */

/* A step stays while its bend is within this factor of the one that is wanted. */
static const double bend_leeway = 30;

/* The most that a variable moves, relative to its size. */
static const double usual_difference = 1e-3;
static const double most_difference = 1e-2; /* in a noisy function */
static const double most_reach = 0.5;       /* in a Newton step */

/* The variables are of order 1, so a direction in which the function is flat counts as having a
 * standard error of 10. The slope along it must still be negligible. */
static const double least_information = 1e-2;

/* Two offsets of one variable, and what each adds to the value. They are on opposite sides unless
 * a bound is in the way. */
typedef struct stencil {
    double step;
    double offsets[2];
    double rises[2];
    double curvature; /* of the parabola through them */
} stencil;

typedef struct newton {
    const vri_objective *f;
    size_t n;

    double *x;
    double value;
    double *slope;
    double *hessian; /* its lower triangle */
    double *direction;
    double *next;

    stencil *stencils;
    double bend; /* that each difference aims at */

    size_t *moving; /* the variables that no bound holds */
    size_t moving_count;
    double *factor; /* of their part of the Hessian */
    double *work;

    vri_search_end end;
} newton;

static double size_of(double x)
{
    return fmax(fabs(x), 1);
}

/* Measuring */

/* What it adds to the value to move variables i and j, which may be the same, by their offsets on
 * one side. */
static double rise_at(const newton *s, size_t i, size_t j, size_t side)
{
    memcpy(s->next, s->x, s->n * sizeof *s->next);
    s->next[i] = s->x[i] + s->stencils[i].offsets[side];
    s->next[j] = s->x[j] + s->stencils[j].offsets[side];

    return s->f->value(s->next, s->f->user) - s->value;
}

static bool is_allowed(const newton *s, size_t j, double offset)
{
    const double place = s->x[j] + offset;
    return vri_within_bounds(s->f, j, place) == place;
}

/* Fits a parabola along variable j, with its present step. */
static void fit_parabola(newton *s, size_t j)
{
    stencil *along = &s->stencils[j];
    const double first = is_allowed(s, j, along->step) ? along->step : -along->step;
    const double second = is_allowed(s, j, -first) ? -first : 2 * first;

    /* These are the offsets that remain after rounding. */
    along->offsets[0] = (s->x[j] + first) - s->x[j];
    along->offsets[1] = (s->x[j] + second) - s->x[j];

    double chords[2];
    for (size_t side = 0; side < 2; side++) {
        const bool fits = is_allowed(s, j, along->offsets[side]);
        along->rises[side] = fits ? rise_at(s, j, j, side) : NAN;
        chords[side] = along->rises[side] / along->offsets[side];
    }

    along->curvature = 2 * (chords[0] - chords[1]) / (along->offsets[0] - along->offsets[1]);
    s->slope[j] = chords[0] - along->curvature * along->offsets[0] / 2;
}

/* The slope and curvature along variable j, from a step that is resized until it suits them. */
static void measure_variable(newton *s, size_t j)
{
    stencil *along = &s->stencils[j];
    const double for_noise = sqrt(fmax(s->bend / usual_bend, 1));
    double longest = fmin(usual_difference * for_noise, most_difference) * size_of(s->x[j]);

    for (int trial = 0; trial < MAX_RESIZINGS; trial++) {
        along->step = fmin(along->step, longest);
        fit_parabola(s, j);

        if (!isfinite(along->curvature)) {
            longest = along->step / 10;
            continue;
        }

        const double bend = s->f->deviance_scale * fabs(along->curvature) * pow(along->step, 2) / 2;
        const bool is_too_long = bend > s->bend * bend_leeway;
        const bool is_too_short = bend < s->bend / bend_leeway && along->step < longest;
        if (!is_too_long && !is_too_short)
            return;

        along->step = bend > 0 ? along->step * sqrt(s->bend / bend) : longest;
    }
}

/* A mixed derivative shows in what moving two variables adds beyond moving each. The mean of the
 * two sides cancels the third derivatives. */
static vr_status measure_hessian(vr_context *ctx, newton *s)
{
    for (size_t i = 0; i < s->n; i++) {
        VRI_TRY(vri_progress(ctx, "checking the optimum", (double)i / (double)s->n));
        const stencil *a = &s->stencils[i];
        s->hessian[i * s->n + i] = a->curvature;

        for (size_t j = 0; j < i; j++) {
            const stencil *b = &s->stencils[j];
            double sum = 0;
            for (size_t side = 0; side < 2; side++) {
                const double joint = rise_at(s, i, j, side) - a->rises[side] - b->rises[side];
                sum += joint / (a->offsets[side] * b->offsets[side]);
            }
            s->hessian[i * s->n + j] = sum / 2;
        }
    }
    return VR_OK;
}

/* The rounding error of -2 log L: the largest second difference over steps so short that the
 * function itself is straight. */
static double measure_noise(const newton *s)
{
    const double share_of_step = 1e-4;
    double values[NOISE_PROBES];
    for (size_t k = 0; k < NOISE_PROBES; k++) {
        for (size_t j = 0; j < s->n; j++)
            s->next[j] = s->x[j] + (double)k * share_of_step * s->stencils[j].offsets[0];
        values[k] = s->f->value(s->next, s->f->user);
    }

    double noise = 0;
    for (size_t k = 2; k < NOISE_PROBES; k++)
        noise = fmax(noise, fabs(values[k] - 2 * values[k - 1] + values[k - 2]));
    return noise * s->f->deviance_scale;
}

/* Makes the differences long enough to stand clear of the noise, with at least this bend. */
static void allow_for_noise(newton *s, double bend)
{
    const double noise = measure_noise(s);

    s->end.rounding = fmin(4 * noise, most_rounding);
    s->bend = fmax(100 * s->end.rounding, bend);
}

/* Newton's step */

/* Whether variable j is at a bound, or so near that its slope would carry it there. */
static bool is_held(const newton *s, size_t j)
{
    const stencil *along = &s->stencils[j];
    const double distance = fabs(vri_bound_downhill(s->f, j, s->slope[j]) - s->x[j]);

    return distance <= along->step && fabs(s->slope[j]) >= along->curvature * distance;
}

/* Factors the Hessian of the moving variables, with its diagonal raised by Marquardt's (1963)
 * damping. Returns what vri_definite_factor() does. */
static size_t factor_hessian(newton *s, double damping)
{
    const size_t count = s->moving_count;
    const double unit_information = 2 / s->f->deviance_scale;

    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++)
            s->factor[i * count + j] = s->hessian[s->moving[i] * s->n + s->moving[j]];

        double *diagonal = &s->factor[i * count + i];
        *diagonal += least_information * unit_information +
                     damping * fmax(fabs(*diagonal), unit_information);
    }
    return vri_definite_factor(s->factor, count);
}

/* With the least damping that makes it positive definite. False if none does. */
static bool factor_damped_hessian(newton *s)
{
    double damping = 0;
    for (int trial = 0; trial < MAX_DAMPINGS; trial++) {
        if (factor_hessian(s, damping) == s->moving_count)
            return true;
        damping = fmax(10 * damping, 1e-8);
    }
    return false;
}

/* Sets the direction, and returns Newton's decrement, or NaN. A variable that is held goes to its
 * bound, and what that gains counts too. */
static double find_direction(newton *s)
{
    double fall = 0;
    s->moving_count = 0;
    for (size_t j = 0; j < s->n; j++) {
        s->direction[j] = 0;
        if (is_held(s, j)) {
            s->direction[j] = vri_bound_downhill(s->f, j, s->slope[j]) - s->x[j];
            fall -= s->slope[j] * s->direction[j];
        } else {
            s->moving[s->moving_count++] = j;
        }
    }
    if (!factor_damped_hessian(s))
        return NAN;

    const size_t count = s->moving_count;
    double *step = s->work;
    for (size_t i = 0; i < count; i++)
        step[i] = -s->slope[s->moving[i]];

    vri_definite_forward(s->factor, count, count, step);
    for (size_t i = 0; i < count; i++)
        fall += step[i] * step[i] / 2;

    vri_definite_back(s->factor, count, count, step);
    for (size_t i = 0; i < count; i++)
        s->direction[s->moving[i]] = step[i];

    return fall * s->f->deviance_scale;
}

static vri_line line_of(const newton *s)
{
    return (vri_line){.x = s->x, .value = s->value, .slope = s->slope, .direction = s->direction};
}

/* Moves to the next point, if it has a value that raises -2 log L by less than `most_rise`. */
static bool move_to_next(newton *s, double value, double most_rise)
{
    const double rise = (value - s->value) * s->f->deviance_scale;
    if (!isfinite(value) || rise >= most_rise)
        return false;

    memcpy(s->x, s->next, s->n * sizeof *s->x);
    s->value = value;
    s->end.last_rise = rise;
    return true;
}

/* Damping shortens the step along a flat valley, so it is repeated, twice as far each time, for as
 * long as that helps. False if nothing along the direction is lower. */
static bool take_step(newton *s)
{
    const vri_line line = line_of(s);
    if (!move_to_next(s, vri_line_descend(s->f, &line, most_reach, s->next), 0))
        return false;

    const double reach = vri_line_reach(s->f, &line);
    double length = 1;
    while (length * reach <= most_reach &&
           move_to_next(s, vri_line_value(s->f, &line, length, s->next), 0))
        length *= 2;
    return true;
}

/* The last step gains too little for the value to show, but the slope knows the way. */
static void take_last_step(newton *s)
{
    const vri_line line = line_of(s);
    move_to_next(s, vri_line_value(s->f, &line, 1, s->next), harmless_rise);
}

/* Saddles */

/* Tries shorter and shorter moves, both ways along a direction. True if one is clearly lower. */
static bool escape_along(newton *s, const double *direction)
{
    vri_line line = line_of(s);
    line.direction = direction;

    const double needed = clear_fall + s->end.rounding;
    double length = most_reach / vri_line_reach(s->f, &line);
    for (int trial = 0; trial < ESCAPE_TRIALS; trial++) {
        if (move_to_next(s, vri_line_value(s->f, &line, length, s->next), -needed) ||
            move_to_next(s, vri_line_value(s->f, &line, -length, s->next), -needed))
            return true;
        length /= 4;
    }
    return false;
}

/* The function may curve down just inside a bound, where its slope is 0 by symmetry. */
static bool escape_from_bounds(newton *s)
{
    const double just_inside = 0.05;

    for (size_t j = 0; j < s->n; j++) {
        const double inward_slope = fabs(s->slope[j]) + s->stencils[j].curvature * just_inside;
        if (!is_held(s, j) || inward_slope >= 0)
            continue;

        memset(s->work, 0, s->n * sizeof *s->work);
        s->work[j] = 1;
        if (escape_along(s, s->work))
            return true;
    }
    return false;
}

/* A level point may be a saddle. If the factorisation stops at a variable, the function curves down
 * where that one moves and the earlier ones follow it. True if there is a way down; if there is
 * none, the curvature was only noise. */
static bool leave_saddle(newton *s)
{
    if (escape_from_bounds(s))
        return true;

    const size_t count = s->moving_count;
    const size_t culprit = factor_hessian(s, 0);
    if (culprit == count)
        return false;

    double *followers = s->factor + culprit * count;
    vri_definite_back(s->factor, count, culprit, followers);

    double *downwards = s->work;
    memset(downwards, 0, s->n * sizeof *downwards);
    downwards[s->moving[culprit]] = 1;
    for (size_t i = 0; i < culprit; i++)
        downwards[s->moving[i]] = -followers[i];

    return escape_along(s, downwards);
}

/* The search */

static vr_status newton_new(vr_context *ctx, const vri_objective *f, double *x, newton *s)
{
    const size_t n = f->count;
    double *vectors = VRI_SCRATCH(ctx, double, 4 * n);
    double *matrices = VRI_SCRATCH(ctx, double, 2 * n * n);
    stencil *stencils = VRI_SCRATCH(ctx, stencil, n);
    size_t *moving = VRI_SCRATCH(ctx, size_t, n);
    VRI_ALLOCATED(vectors && matrices && stencils && moving);

    /* The step that suits a curvature of 1. */
    for (size_t j = 0; j < n; j++)
        stencils[j].step = sqrt(2 * usual_bend / f->deviance_scale);

    *s = (newton){
        .f = f,
        .n = n,
        .x = x,
        .value = f->value(x, f->user),
        .slope = vectors,
        .direction = vectors + n,
        .next = vectors + 2 * n,
        .work = vectors + 3 * n,
        .hessian = matrices,
        .factor = matrices + n * n,
        .stencils = stencils,
        .bend = usual_bend,
        .moving = moving,
    };
    return VR_OK;
}

/* Leaves s->end as the last round found it. Its decrement is NaN if the rounds ran out. */
static vr_status settle(vr_context *ctx, newton *s)
{
    const size_t max_rounds = s->f->max_steps ? s->f->max_steps : MAX_ROUNDS;
    bool keeps_hessian = false;
    bool was_level = false;
    bool has_stalled = false;

    for (size_t round = 0; round < max_rounds; round++) {
        /* A smooth function is done by then. */
        if (round >= SMOOTH_ROUNDS && !has_stalled)
            allow_for_noise(s, usual_bend);

        for (size_t j = 0; j < s->n; j++)
            measure_variable(s, j);
        if (!keeps_hessian)
            VRI_TRY(measure_hessian(ctx, s));

        s->end.decrement = find_direction(s);
        const bool is_level = vri_is_optimum(s->end);
        const bool is_done = is_level && (was_level || s->end.decrement <= tight_decrement);
        was_level = is_level;

        if (!is_done && isfinite(s->end.decrement) && take_step(s)) {
            keeps_hessian = !keeps_hessian && s->end.decrement <= near_decrement;
            continue;
        }
        keeps_hessian = false;

        if (is_level && leave_saddle(s)) {
            was_level = false;
        } else if (is_level) {
            take_last_step(s);
            return VR_OK;
        } else if (!has_stalled) {
            /* The differences were too short for the noise, or else needlessly long. */
            allow_for_noise(s, least_bend);
            has_stalled = true;
        } else {
            return VR_OK;
        }
    }

    s->end.decrement = NAN;
    return VR_OK;
}

static vr_status confirm(vr_context *ctx, const vri_objective *f, double *x, vri_minimum *out)
{
    newton s;
    VRI_TRY(newton_new(ctx, f, x, &s));

    const bool has_value = isfinite(s.value);
    if (has_value)
        VRI_TRY(settle(ctx, &s));

    *out = (vri_minimum){.value = s.value, .converged = has_value && vri_is_optimum(s.end)};
    return VR_OK;
}

vr_status vri_confirm_minimum(vr_context *ctx, const vri_objective *objective, double *x,
                              vri_minimum *out)
{
    VRI_RETURN_SCOPED(ctx, confirm(ctx, objective, x, out));
}
