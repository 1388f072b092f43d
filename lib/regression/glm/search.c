/* Newton's method finds a local maximum. Three things are added to it here.
 *
 * A link that can give an impossible mean would jam a search against the edge of the range. So
 * within a margin of the edge each row's log-likelihood is continued as a parabola, as in Owen
 * (2001), "Empirical Likelihood", section 3.14. Any start will then do. If no row ends within the
 * margin, the result is a true maximum; otherwise the margin shrinks and the search goes on.
 *
 * A likelihood that is not concave may have several peaks, so it is climbed from several starts.
 *
 * With many rows, a sample of them gives a start that leaves few steps to take on them all. */
#include "regression/glm/search.h"

#include <string.h>

#include "regression/glm/firth.h"
#include "regression/glm/moves.h"
#include "regression/glm/start.h"

/* The squared distance from the maximum, in standard errors, for each row. The information comes
 * from before the last step, and this leaves it nine digits. */
#define TOLERANCE_A_ROW 1e-19
#define LOOSEST_TOLERANCE 1e-12

/* The same where only the height of a peak is wanted, which it gives to about this much. */
#define HEIGHT_TOLERANCE 1e-10

/* Margins, as shares of how near the responses themselves come to the edge. */
#define FIRST_MARGIN 1e-2
#define LAST_MARGIN 1e-10
#define MARGIN_SHRINKAGE 1e-2

/* Starts for a likelihood that is not concave: as many as rows (columns^2 + 100) each allows, or
 * fewer if they all lead to one peak. */
#define WORK_FOR_STARTS 4e6
enum { FEWEST_STARTS = 5, AGREEING_STARTS = 16, MOST_STARTS = 60 };

enum { SAMPLE_STRIDE = 16, SAMPLE_ROWS_A_COLUMN = 200, CHORD_STEPS = 2 };
#define MOST_CHORD_GAIN 1e-2 /* as a share of the deviance */

typedef struct search {
    vr_context *ctx;
    vri_glm_problem q;
    vri_glm_starts starts;
    vri_dd *held;

    double tolerance;
    double centre;
    double first_margin;
    double last_margin;
    double stiffness; /* the least curvature outside a margin, times the margin */

    vri_glm_maximum *best;
} search;

/* How far a mean is from the edge, on the scale of eta; infinite for one that is not inside. */
static double distance_to_edge(const vri_glm_problem *q, double mu)
{
    const vri_eta_range range = vri_family_range(q->family, q->link);
    const double eta = q->link->eta_of(mu);
    return eta > range.low && eta < range.high ? fmin(eta - range.low, range.high - eta) : INFINITY;
}

static void choose_margins(search *s)
{
    const vri_glm_problem *q = &s->q;
    const double of_centre = distance_to_edge(q, s->centre);

    double nearest = of_centre;
    for (size_t i = 0; i < q->source.rows; i++)
        nearest = fmin(nearest, distance_to_edge(q, q->rows->y[i]));

    s->first_margin = FIRST_MARGIN * nearest;
    s->last_margin = LAST_MARGIN * nearest;

    const double eta = q->link->eta_of(s->centre);
    s->stiffness = q->family->likelihood(q->link, s->centre, eta).expected * s->first_margin;
}

/* The parabolas stiffen as the margin shrinks, so that no row can profit by straying far outside.
 */
static void set_margin(const search *s, vri_glm_problem *q, double margin)
{
    const vri_eta_range range = vri_family_range(q->family, q->link);
    q->inner = (vri_eta_range){.low = range.low + margin, .high = range.high - margin};
    q->outer_curvature = vri_glm_has_edge(q) ? s->stiffness / margin : 0;
}

static bool link_can_give(const vri_glm_problem *q, double mu)
{
    const vri_eta_range range = vri_family_range(q->family, q->link);
    const double eta = q->link->eta_of(mu);
    return eta > range.low && eta < range.high;
}

/* The mean response, or where the link cannot give that, a mean of the right size. */
static vr_status find_centre(search *s)
{
    const vri_glm_rows *rows = s->q.rows;
    s->centre = rows->mean_response;

    if (s->q.firth) {
        s->centre = (3 * s->centre + 0.5) / 4;
    } else if (!link_can_give(&s->q, s->centre) && !s->q.family->has_positive_mean) {
        for (size_t i = 0; i < s->q.source.rows; i++)
            s->centre = fmax(s->centre, rows->y[i] / 2);
    }

    if (!link_can_give(&s->q, s->centre))
        return vri_fail(s->ctx, VR_ERROR_DATA,
                        "the mean of '%.120s' is %g, which this link cannot give",
                        rows->design.design->variables[0].name, rows->mean_response);
    return VR_OK;
}

static vr_status open_search(vr_context *ctx, const vri_glm_rows *rows, bool firth, search *s,
                             vri_glm_maximum *best)
{
    *s = (search){.ctx = ctx, .best = best};
    VRI_TRY(vri_glm_problem_open(ctx, rows, firth, &s->q));

    *best = (vri_glm_maximum){.beta = VRI_SCRATCH(ctx, vri_dd, s->q.p), .objective = INFINITY};
    s->held = VRI_SCRATCH(ctx, vri_dd, s->q.p);
    VRI_ALLOCATED(best->beta && s->held);

    s->tolerance = fmin(TOLERANCE_A_ROW * (double)s->q.source.rows, LOOSEST_TOLERANCE);
    VRI_TRY(find_centre(s));
    if (vri_glm_has_edge(&s->q))
        choose_margins(s);
    return VR_OK;
}

static vri_newton newton_for(vri_glm_problem *q, double tolerance)
{
    return (vri_newton){
        .count = q->p,
        .user = q,
        .expand = q->firth ? vri_firth_expand : vri_glm_expand,
        .value = q->firth ? vri_firth_value : vri_glm_deviance,
        .watch = q->firth ? NULL : vri_glm_watch_for_separation,
        .is_short = vri_glm_step_is_short,
        .tolerance = tolerance,
        .advice = "an estimate may be infinite, so try another link or fewer terms",
    };
}

/* Climbs from out->beta. Even with VR_ERROR_CONVERGENCE, out->objective says how far it got. */
static vr_status climb(search *s, vri_glm_problem *q, vri_glm_maximum *out)
{
    const vri_newton newton = newton_for(q, s->tolerance);
    const vri_mark mark = vri_scratch_mark(s->ctx);
    double margin = s->first_margin;

    for (;;) {
        vri_newton_result result;
        vri_scratch_release(s->ctx, mark);
        set_margin(s, q, margin);
        const vr_status status = vri_newton_minimise(s->ctx, &newton, out->beta, &result);
        if (status != VR_OK && status != VR_ERROR_CONVERGENCE)
            return status;

        out->objective = result.end.value;
        out->margin = margin;
        out->steps += result.steps;
        out->rank = q->factor.rank;
        memcpy(out->totals, q->sums.totals, sizeof out->totals);
        if (isnan(out->objective) || out->totals[VRI_OUTSIDE_ROWS] == 0)
            return status;

        margin *= MARGIN_SHRINKAGE;
        if (margin < s->last_margin / 2)
            return vri_fail(s->ctx, VR_ERROR_CONVERGENCE,
                            "the likelihood is greatest on the edge of the mean's range, where "
                            "standard errors have no meaning; try another link or fewer terms");
    }
}

/* A concave likelihood needs only one start, so it takes the better of the first two. */
static vr_status climb_from_better_start(search *s, const vri_glm_starts *starts,
                                         vri_glm_maximum *out)
{
    vri_glm_problem *q = starts->q;
    vri_dd *flat = VRI_SCRATCH(s->ctx, vri_dd, q->p);
    VRI_ALLOCATED(flat);
    VRI_TRY(vri_glm_start(starts, VRI_START_NEAR_RESPONSES, out->beta));
    VRI_TRY(vri_glm_start(starts, VRI_START_FLAT, flat));

    double near_deviance;
    double flat_deviance;
    set_margin(s, q, s->first_margin);
    VRI_TRY(vri_glm_deviance(q, out->beta, &near_deviance));
    VRI_TRY(vri_glm_deviance(q, flat, &flat_deviance));

    if (near_deviance < flat_deviance) {
        /* It may still lie where some column has lost all its weight. */
        const vr_status status = climb(s, q, out);
        if (status != VR_ERROR_CONVERGENCE || !isnan(out->objective))
            return status;
    }

    memcpy(out->beta, flat, q->p * sizeof *flat);
    return climb(s, q, out);
}

static size_t count_starts(const vri_glm_problem *q)
{
    const double work = (double)q->source.rows * (double)(q->p * q->p + 100);
    return (size_t)fmin(fmax(WORK_FOR_STARTS / work, FEWEST_STARTS), MOST_STARTS);
}

/* Two climbs of one peak end at the same height but for rounding, and the first is kept. */
static bool is_clearly_lower(double objective, double best)
{
    return isinf(best) ? objective < best : objective < best - 1e-9 * fabs(best);
}

/* A climb that finds no maximum, and yet gets higher than any that does, shows that the peaks are
 * only local. Its failure is then the result. */
static vr_status climb_from_many_starts(search *s)
{
    vr_context *ctx = s->ctx;
    vri_glm_maximum *best = s->best;
    vri_dd *beta = VRI_SCRATCH(ctx, vri_dd, s->q.p);
    char *failure = VRI_SCRATCH(ctx, char, VRI_ERROR_SIZE);
    VRI_ALLOCATED(beta && failure);

    double lowest_failure = INFINITY;
    bool all_agree = true;
    const vri_mark mark = vri_scratch_mark(ctx);

    for (size_t number = 0; number < count_starts(&s->q); number++) {
        if (number == AGREEING_STARTS && all_agree)
            break;

        vri_glm_maximum trial = {.beta = beta};
        VRI_TRY(vri_glm_start(&s->starts, number, beta));
        const vr_status status = climb(s, &s->q, &trial);
        vri_scratch_release(ctx, mark);

        const bool is_another_peak = is_clearly_lower(trial.objective, best->objective) ||
                                     is_clearly_lower(best->objective, trial.objective);
        if (status != VR_OK || (number > 0 && is_another_peak))
            all_agree = false;

        if (status == VR_OK && is_clearly_lower(trial.objective, best->objective)) {
            trial.beta = memcpy(best->beta, beta, s->q.p * sizeof *beta);
            *best = trial;
        } else if (status == VR_ERROR_CONVERGENCE) {
            if (!*failure || trial.objective < lowest_failure)
                memcpy(failure, ctx->error, VRI_ERROR_SIZE);
            lowest_failure = fmin(lowest_failure, trial.objective);
        } else {
            VRI_TRY(status);
        }
    }

    if (isinf(best->objective) || is_clearly_lower(lowest_failure, best->objective))
        return vri_fail(ctx, VR_ERROR_CONVERGENCE, "%s", failure);
    return VR_OK;
}

static bool has_one_peak(const vri_glm_problem *q)
{
    return !q->firth && vri_family_is_concave(q->family, q->link);
}

/* Newton's steps with an earlier information, times `scale`, which cost only O(rows columns). */
static vr_status take_chord_steps(search *s, const vri_least_squares *earlier, double scale,
                                  int count, const vri_dd *known_score)
{
    for (int step = 0; step < count; step++) {
        vri_row_sums sums = {.scores = (vri_dd *)known_score};
        if (step > 0 || !known_score)
            VRI_TRY(vri_glm_score(&s->q, s->best->beta, &sums));

        double *move;
        double decrement = 0;
        VRI_TRY(vri_score_in_basis(s->ctx, earlier, sums.scores, &move));
        for (size_t k = 0; k < earlier->p; k++) {
            decrement += move[k] * move[k] / scale;
            move[k] /= scale;
        }

        /* These steps have no line search, so only a small one is taken. */
        if (!(decrement < MOST_CHORD_GAIN * s->best->objective))
            break;
        vri_move_in_basis(earlier, move, s->best->beta);
    }
    return VR_OK;
}

/* Leaves in s->best a start that is all but the maximum, unless the sample is of no use. */
static vr_status start_from_sample(search *s, bool *has_started)
{
    vri_glm_problem sample;
    vri_glm_problem_sample(&s->q, SAMPLE_STRIDE, &sample);
    *has_started = false;
    if (sample.source.rows < SAMPLE_ROWS_A_COLUMN * sample.p || vri_glm_has_edge(&sample))
        return VR_OK;

    /* A column that the sample lacks is not aliased in the whole. */
    sample.is_aliased = VRI_COPY(s->ctx, &s->ctx->scratch, s->q.is_aliased, sample.p);
    sample.is_held = VRI_COPY(s->ctx, &s->ctx->scratch, s->q.is_held, sample.p);
    VRI_ALLOCATED(sample.is_aliased && sample.is_held);

    vr_status status = vri_glm_starts_open(&sample, s->centre, s->held, &s->starts);
    if (status == VR_OK)
        status = climb_from_better_start(s, &s->starts, s->best);
    if (status == VR_ERROR_DATA || status == VR_ERROR_CONVERGENCE)
        return VR_OK;
    VRI_TRY(status);
    if (sample.exact || memcmp(sample.is_held, s->q.is_held, sample.p * sizeof(bool)) != 0)
        return VR_OK;

    const double scale = (double)s->q.source.rows / (double)sample.source.rows;
    s->best->objective *= scale;
    VRI_TRY(take_chord_steps(s, &sample.factor, scale, 1, NULL));

    /* Rows that come sorted, or an outlier, can make the sample a bad guide to the rest. */
    vri_quadratic whole;
    VRI_TRY(vri_glm_expand(&s->q, s->best->beta, &whole));
    *has_started = whole.value < 2 * s->best->objective;
    if (!*has_started)
        return VR_OK;
    return take_chord_steps(s, &s->q.factor, 1, 1 + CHORD_STEPS, s->q.sums.scores);
}

static vr_status search_afresh(search *s)
{
    if (has_one_peak(&s->q)) {
        bool has_started;
        VRI_TRY(start_from_sample(s, &has_started));

        const vr_status status = has_started ? climb(s, &s->q, s->best) : VR_ERROR_CONVERGENCE;
        if (status != VR_ERROR_CONVERGENCE)
            return status;
    }

    s->best->objective = INFINITY;
    s->best->steps = 0;
    VRI_TRY(vri_glm_starts_open(&s->q, s->centre, s->held, &s->starts));
    if (has_one_peak(&s->q))
        return climb_from_better_start(s, &s->starts, s->best);

    /* Only the highest peak needs all its digits. */
    const double tolerance = s->tolerance;
    s->tolerance = HEIGHT_TOLERANCE;
    VRI_TRY(climb_from_many_starts(s));
    s->tolerance = tolerance;
    s->first_margin = s->best->margin;
    return climb(s, &s->q, s->best);
}

static vr_status find_information(search *s)
{
    vri_glm_problem *q = &s->q;
    vri_glm_maximum *best = s->best;

    /* With the canonical link, the observed information of the last step is the expected one. */
    if (!has_one_peak(q) || q->link != vri_link_of(q->family->canonical_link)) {
        q->inner = vri_family_range(q->family, q->link);
        VRI_TRY(vri_glm_expected_information(q, best->beta, q->is_held, &q->sums, &q->factor));
        memcpy(best->totals, q->sums.totals, sizeof best->totals);
    }
    if (!q->factor.p)
        return vri_fail(s->ctx, VR_ERROR_CONVERGENCE,
                        "the fit leaves a coefficient with no information, so it has no standard "
                        "error; look for an outlier among the predictors, or try another link");

    best->information = q->factor;
    best->products = s->starts.sums.products[0];
    for (size_t j = 1; j < q->p; j++) {
        const size_t column = vri_upper(0, j);
        if (q->is_aliased[j])
            memcpy(q->factor.basis + column, s->starts.factor.basis + column,
                   (j + 1) * sizeof(vri_dd));
    }
    return VR_OK;
}

vr_status vri_glm_maximise(vr_context *ctx, const vri_glm_rows *rows, bool firth,
                           vri_glm_maximum *out)
{
    search s;
    VRI_TRY(open_search(ctx, rows, firth, &s, out));
    VRI_TRY(search_afresh(&s));
    return find_information(&s);
}

vr_status vri_glm_maximise_within(vr_context *ctx, const vri_glm_rows *rows, bool firth,
                                  const bool *was_kept, const bool *is_held, const vri_dd *from,
                                  vri_glm_maximum *out)
{
    search s;
    VRI_TRY(open_search(ctx, rows, firth, &s, out));

    /* Firth's penalty stays the full model's, so it needs to know what that left out. Otherwise a
     * column that was aliased may have a place again, now that others are held. */
    for (size_t j = 0; j < s.q.p; j++) {
        s.q.is_aliased[j] |= firth && !was_kept[j];
        s.q.is_held[j] = is_held[j] || s.q.is_aliased[j];
    }
    if (!from)
        return search_afresh(&s);

    s.tolerance = HEIGHT_TOLERANCE;
    memcpy(out->beta, from, s.q.p * sizeof *from);
    return climb(&s, &s.q, out);
}
