#include "regression/glm/moves.h"

#include "kernel/logistic.h"
#include "regression/glm/separation.h"

enum { TOWARDS, AWAY, LONG_MOVES }; /* the totals of a pass */

typedef struct trial {
    const vri_glm_problem *q;
    const vri_dd *direction;
    const vri_dd *from; /* NULL unless long moves are to be counted */
    double tolerance;
} trial;

/* How far a move takes a row towards a mean that fits it perfectly, but is never reached. For a row
 * that has no such mean, any move is a loss. */
static double gain_of(const vri_glm_problem *q, double y, double move)
{
    const bool mean_falls_with_eta = q->link->power < 0;
    const bool mean_stays_positive = q->link->power == 0 || isfinite(q->inner.low);
    if (y <= 0 && mean_stays_positive)
        return mean_falls_with_eta ? move : -move;

    const bool is_certain_event = q->family->is_binomial && y == 1;
    return is_certain_event && isinf(q->inner.high) ? move : -fabs(move);
}

/* The size that a move is measured against: that of eta, where the mean levels out; and the
 * distance to the edge of the range, for a row that is still inside. */
static double yardstick(const vri_glm_problem *q, double eta)
{
    const double size = vri_link_has_asymptote(q->link) ? 1 + fabs(eta) : INFINITY;
    if (eta <= q->inner.low || eta >= q->inner.high)
        return size;

    const vri_eta_range range = vri_family_range(q->family, q->link);
    return fmin(size, fmin(eta - range.low, range.high - eta));
}

/* The weights are 1 for the rows that do not gain. */
static void visit_rows(const void *user, size_t first, vri_block *block, const vri_row_terms *terms)
{
    const trial *t = user;
    const vri_glm_problem *q = t->q;
    const double *y = q->rows->y + vri_first_row(q, first);
    const double *moves =
        vri_linear_predictor(q->ctx, true, block, t->direction, q->p, terms->room);

    for (size_t i = 0; i < block->rows; i++) {
        const double gain = gain_of(q, y[i], moves[i]);
        const bool gains = gain > VRI_CLEAR_MOVE;
        const bool loses = !(gain >= -t->tolerance); /* the negation also catches NaN */

        terms->weights[i] = gains ? 0 : 1;
        terms->totals[TOWARDS] += gains;
        terms->totals[AWAY] += loses;
    }

    if (t->from) {
        const double *eta =
            vri_glm_block_eta(q, t->from, first, block, vri_strip_at(terms->room, 2));
        for (size_t i = 0; i < block->rows; i++)
            terms->totals[LONG_MOVES] += fabs(moves[i]) > VRI_CLEAR_MOVE * yardstick(q, eta[i]);
    }

    vri_blank_columns(block, q->is_held, q->p);
}

static vri_row_pass pass_for(const trial *t)
{
    vri_row_pass pass = vri_glm_pass(t->q, t, visit_rows);
    pass.room_strips = 4;
    pass.skips_scores = true;
    return pass;
}

static vr_status count_rows(const trial *t, vri_row_sums *out)
{
    vri_row_pass pass = pass_for(t);
    pass.skips_products = true;
    return vri_sum_rows(t->q->ctx, &pass, out);
}

static vr_status count_moves(void *problem, const vri_dd *direction, double tolerance,
                             vri_moves *out)
{
    const trial t = {.q = problem, .direction = direction, .tolerance = tolerance};
    vri_row_sums sums;
    VRI_TRY(count_rows(&t, &sums));

    *out = (vri_moves){.towards = sums.totals[TOWARDS], .away = sums.totals[AWAY]};
    return VR_OK;
}

static vr_status factor_unmoved(void *problem, const vri_dd *direction, vri_least_squares *out)
{
    const vri_glm_problem *q = problem;
    const trial t = {.q = q, .direction = direction};
    vri_row_pass pass = pass_for(&t);
    pass.exact = true;

    vri_row_sums sums;
    const vri_column_rules rules = {.intercept = !q->is_held[0], .families = q->families};
    return vri_sum_and_factor(q->ctx, &pass, rules, &sums, out);
}

vr_status vri_glm_watch_for_separation(void *problem, const vri_newton_step *step)
{
    vri_glm_problem *q = problem;
    if (!vri_link_has_asymptote(q->link))
        return VR_OK;

    const vri_separable model = {
        .count = q->p,
        .names = q->rows->design.design->names,
        .spreads = q->spreads,
        .remedy = q->family->is_binomial ? "use the option firth, or drop it"
                                         : "drop it, or merge the level whose values are all zero",
        .user = q,
        .count_moves = count_moves,
        .factor_unmoved = factor_unmoved,
    };
    return vri_refuse_separation(q->ctx, &model, step);
}

vr_status vri_glm_step_is_short(void *problem, const vri_newton_step *step, bool *answer)
{
    const vri_glm_problem *q = problem;

    /* No leverage exceeds 1, so a row of weight w moves by at most sqrt(decrement / w). */
    const bool is_bounded = q->sums.totals[VRI_FAINT_ROWS] == 0 &&
                            step->decrement <= VRI_FAINT_WEIGHT * VRI_CLEAR_MOVE * VRI_CLEAR_MOVE;
    *answer = !vri_glm_has_edge(q) && (is_bounded || !vri_link_has_asymptote(q->link));
    if (*answer)
        return VR_OK;

    const trial t = {.q = q, .direction = step->direction, .from = step->from};
    vri_row_sums sums;
    VRI_TRY(count_rows(&t, &sums));

    *answer = sums.totals[LONG_MOVES] == 0;
    return VR_OK;
}
