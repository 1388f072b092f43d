/* Newton's method with a line search, and with the information shifted where it is not positive
 * definite: Nocedal and Wright (2006), "Numerical Optimization", sections 3.1 and 3.4. */
#include "kernel/optimise/newton.h"

#include <string.h>

#include "kernel/optimise/optimum.h"

enum { MAX_STEPS = 300, MAX_BACKTRACKS = 80, MAX_DOUBLINGS = 20, MAX_SHIFTS = 400 };

#define DEFAULT_TOLERANCE 1e-16
#define ARMIJO_SHARE 1e-4    /* of the fall that the slope promises, which a step must deliver */
#define CRAWLING_RATIO 0.05  /* of one decrement to the one before */
#define NOISY_DECREMENT 1e-9 /* below this, a decrement that stops shrinking is rounding error */

typedef struct search {
    vr_context *ctx;
    const vri_newton *problem;
    vri_mark mark; /* what follows this in scratch belongs to one point */

    vri_dd *x;
    vri_quadratic here;

    vri_dd *from;
    vri_dd *direction;
    vri_newton_step step;
    bool is_convex; /* the information needed no shift */
    double last_rise;
    bool was_cut; /* the last step had to be shortened */
} search;

vr_status vri_score_in_basis(vr_context *ctx, const vri_least_squares *factor, const vri_dd *score,
                             double **components)
{
    *components = VRI_SCRATCH(ctx, double, factor->p);
    VRI_ALLOCATED(*components);

    for (size_t k = 0; k < factor->p; k++) {
        const vri_dd *column = factor->basis + vri_upper(0, k);
        if (factor->kept[k])
            (*components)[k] = VRI_BEST(ctx, vri_dd_dot)(column, score, k + 1).hi;
    }
    return VR_OK;
}

void vri_move_in_basis(const vri_least_squares *factor, const double *components, vri_dd *x)
{
    for (size_t k = 0; k < factor->p; k++) {
        if (!factor->kept[k])
            continue;
        for (size_t j = 0; j <= k; j++)
            x[j] = vri_dd_add(x[j], vri_dd_scale(factor->basis[vri_upper(j, k)], components[k]));
    }
}

/* Factors the information plus a multiple of the identity. False unless that is positive definite.
 */
static bool factor_shifted(const search *s, double shift, vri_dd *root)
{
    const size_t count = s->problem->count;

    for (size_t cell = 0; cell < vri_triangle_size(count); cell++)
        root[cell] = vri_dd_of(s->here.information[cell]);
    for (size_t j = 0; j < count; j++)
        root[vri_upper(j, j)].hi += shift;

    return vri_cholesky(s->ctx, root, count, 1e-14) == count;
}

/* Where the objective is not convex, Newton's step may lead uphill. The least shift that makes the
 * information positive definite turns it downhill, and leaves it long where the curvature is least.
 */
static vr_status solve_information(search *s, double *move)
{
    const size_t count = s->problem->count;
    vri_dd *root = VRI_SCRATCH(s->ctx, vri_dd, vri_triangle_size(count));
    vri_dd *solution = VRI_SCRATCH(s->ctx, vri_dd, count);
    VRI_ALLOCATED(root && solution);

    s->is_convex = factor_shifted(s, 0, root);
    bool is_factored = s->is_convex;
    double shift = 1e-6;
    for (int tries = 0; !is_factored && tries < MAX_SHIFTS; tries++) {
        /* Twice a shift that works leaves the matrix clear of singular. */
        is_factored = factor_shifted(s, shift, root) && factor_shifted(s, 2 * shift, root);
        shift *= 4;
    }

    for (size_t j = 0; j < count; j++)
        solution[j] = vri_dd_of(is_factored ? s->here.score[j] : NAN);
    vri_solve_transposed(s->ctx, root, count, solution);
    vri_solve_upper(s->ctx, root, count, solution);

    for (size_t j = 0; j < count; j++)
        move[j] = is_factored ? solution[j].hi : NAN;
    return VR_OK;
}

/* A parameter that the score presses against its bound takes no part in the step, which is then
 * projected on the bounds: Bertsekas (1982), "Projected Newton methods for optimization problems
 * with simple constraints". */
static void hold_at_bounds(search *s)
{
    const size_t count = s->problem->count;

    for (size_t j = 0; j < count; j++) {
        const bool is_held = s->x[j].hi <= s->problem->lower_bounds[j] && s->here.score[j] < 0;
        if (!is_held)
            continue;

        s->here.score[j] = 0;
        for (size_t i = 0; s->here.information && i < count; i++)
            s->here.information[vri_upper(i, j)] = i == j ? 1 : 0;
    }
}

/* Solves information * move = score, and puts the move in terms of the parameters. */
static vr_status find_step(search *s)
{
    if (s->problem->lower_bounds)
        hold_at_bounds(s);

    const size_t count = s->problem->count;
    double *move = VRI_COPY(s->ctx, &s->ctx->scratch, s->here.score, count);
    VRI_ALLOCATED(move);

    s->is_convex = true;
    if (s->here.information)
        VRI_TRY(solve_information(s, move));

    double decrement = 0;
    for (size_t j = 0; j < count; j++) {
        decrement += s->here.score[j] * move[j];
        s->direction[j] = vri_dd_of(s->here.coordinates ? 0 : move[j]);
    }
    if (s->here.coordinates)
        vri_move_in_basis(s->here.coordinates, move, s->direction);

    memcpy(s->from, s->x, count * sizeof *s->x);
    s->step.number++;
    s->step.is_crawling = decrement > CRAWLING_RATIO * s->step.decrement;
    s->step.decrement = decrement;
    return VR_OK;
}

static void move_along_step(search *s, double length)
{
    const double *lower_bounds = s->problem->lower_bounds;

    for (size_t j = 0; j < s->problem->count; j++) {
        s->x[j] = vri_dd_add(s->from[j], vri_dd_scale(s->direction[j], length));
        if (lower_bounds && s->x[j].hi <= lower_bounds[j])
            s->x[j] = vri_dd_of(lower_bounds[j]);
    }
}

static vr_status expand_at(search *s, double length)
{
    move_along_step(s, length);
    vri_scratch_release(s->ctx, s->mark);

    s->here = (vri_quadratic){.value = NAN};
    return s->problem->expand(s->problem->user, s->x, &s->here);
}

static vr_status value_at(search *s, double length, double *value)
{
    if (!s->problem->value) {
        VRI_TRY(expand_at(s, length));
        *value = s->here.value;
        return VR_OK;
    }

    move_along_step(s, length);
    vri_scratch_release(s->ctx, s->mark);
    return s->problem->value(s->problem->user, s->x, value);
}

/* A shifted step has no natural length, so it is doubled for as long as that pays. */
static vr_status lengthen_step(search *s, double *length)
{
    double best;
    VRI_TRY(value_at(s, *length, &best));

    for (int doubling = 0; doubling < MAX_DOUBLINGS; doubling++) {
        double value;
        VRI_TRY(value_at(s, 2 * *length, &value));
        if (!(value < best))
            break;
        best = value;
        *length *= 2;
    }
    return VR_OK;
}

/* Shortens the step until Armijo's condition holds. If none is found, x stays as it was. */
static vr_status take_step(search *s, bool *has_moved)
{
    const double before = s->here.value;
    const double rounding = s->here.value_rounding;

    double length = 1;
    if (!s->is_convex)
        VRI_TRY(lengthen_step(s, &length));

    for (int backtrack = 0; backtrack < MAX_BACKTRACKS; backtrack++) {
        const double promised = 2 * fmin(length, 1) * s->step.decrement;
        const double wanted = before - ARMIJO_SHARE * promised + rounding;

        /* The full step nearly always holds, so it is expanded without a look at its value. */
        double value = wanted;
        if (backtrack > 0 && s->problem->value)
            VRI_TRY(value_at(s, length, &value));
        if (value <= wanted) {
            VRI_TRY(expand_at(s, length));
            value = s->here.value;
        }

        *has_moved = value <= wanted;
        if (*has_moved) {
            s->last_rise = value - before - rounding;
            s->was_cut = backtrack > 0;
            return VR_OK;
        }

        /* Where the curvature vanishes a step can be far too long, so the cuts grow deeper. */
        const int halvings = 1 + backtrack / 4;
        length = ldexp(length, -halvings);
    }
    return expand_at(s, 0);
}

/* In a perfect fit the dispersion is zero, and rounding is all that there is to measure by. */
static double in_standard_errors(const search *s, double change)
{
    const double unit = fmax(s->here.dispersion, s->here.decrement_rounding);
    return change == 0 ? 0 : change / unit;
}

static bool gains_next_to_nothing(const search *s, double previous_decrement)
{
    const double tolerance = s->problem->tolerance > 0 ? s->problem->tolerance : DEFAULT_TOLERANCE;
    const double decrement = s->step.decrement;
    const double distance = in_standard_errors(s, decrement);

    const bool is_within_tolerance = distance <= tolerance;
    const bool is_rounding = decrement <= s->here.decrement_rounding ||
                             (decrement >= previous_decrement && distance < NOISY_DECREMENT);
    return is_within_tolerance || is_rounding;
}

static vr_status step_is_short(const search *s, bool *answer)
{
    *answer = true;
    return s->problem->is_short ? s->problem->is_short(s->problem->user, &s->step, answer) : VR_OK;
}

/* Steps until no more can be gained. *is_settled says whether the step that is left is short. */
static vr_status descend(search *s, bool *is_settled)
{
    bool has_moved = true;

    while (isfinite(s->here.value)) {
        const double previous_decrement = s->step.decrement;
        VRI_TRY(find_step(s));
        if (!isfinite(s->step.decrement))
            break;
        if (s->problem->watch)
            VRI_TRY(s->problem->watch(s->problem->user, &s->step));

        /* A step that promises nothing, and cannot even be taken in full, leads nowhere. */
        const bool is_level = gains_next_to_nothing(s, previous_decrement);
        const bool is_stuck = is_level && s->was_cut && s->step.decrement >= previous_decrement;
        const bool must_stop = !has_moved || is_stuck || s->step.number == MAX_STEPS;
        if (must_stop || is_level)
            VRI_TRY(step_is_short(s, is_settled));
        if (must_stop || *is_settled)
            break;

        VRI_TRY(take_step(s, &has_moved));
        VRI_TRY(vri_progress(s->ctx, "maximising the likelihood",
                             s->step.number / (s->step.number + 4.0)));
    }
    return VR_OK;
}

vr_status vri_newton_minimise(vr_context *ctx, const vri_newton *problem, vri_dd *x,
                              vri_newton_result *out)
{
    search s = {
        .ctx = ctx,
        .problem = problem,
        .x = x,
        .from = VRI_COPY(ctx, &ctx->scratch, x, problem->count),
        .direction = VRI_SCRATCH(ctx, vri_dd, problem->count),
    };
    VRI_ALLOCATED(s.from && s.direction);
    s.step = (vri_newton_step){.from = s.from, .direction = s.direction, .decrement = INFINITY};
    s.mark = vri_scratch_mark(ctx);

    bool is_settled = false;
    *out = (vri_newton_result){.end.value = NAN};
    VRI_TRY(expand_at(&s, 0));
    VRI_TRY(descend(&s, &is_settled));
    *out = (vri_newton_result){.end = s.here, .steps = s.step.number};

    /* A saddle, or a slope that runs on for ever, has no distance to a minimum. */
    const bool has_minimum = is_settled && s.is_convex;
    const vri_search_end end = {
        .decrement = has_minimum ? in_standard_errors(&s, s.step.decrement) : NAN,
        .last_rise = in_standard_errors(&s, s.last_rise),
        .rounding = in_standard_errors(&s, s.here.decrement_rounding),
    };
    VRI_TRY(vri_require_optimum(ctx, end, problem->advice ? problem->advice : "try fewer terms"));

    /* The step that is left is too small for the value to show, but it still adds digits. */
    move_along_step(&s, 1);
    return VR_OK;
}
