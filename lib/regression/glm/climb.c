/* A link that can give an impossible mean would jam Newton's method against the edge of the range.
 * So within a margin of the edge each row's log-likelihood is continued as a parabola, as in Owen
 * (2001), "Empirical Likelihood". Any start will then do. If no row ends within the margin, the
 * result is a true maximum; otherwise the margin shrinks and the climb goes on. */
#include "regression/glm/climb.h"

#include <string.h>

#include "regression/glm/firth.h"
#include "regression/glm/moves.h"

/* The squared distance from the maximum, in standard errors, for each row. The information comes
 * from before the last step, and this leaves it nine digits. */
#define TOLERANCE_A_ROW 1e-19
#define LOOSEST_TOLERANCE 1e-12

/* Margins, as shares of how near the responses themselves come to the edge. */
#define FIRST_MARGIN 1e-2
#define LAST_MARGIN 1e-10
#define MARGIN_SHRINKAGE 1e-2

/* How far a mean is from the edge, on the scale of eta; infinite for one that is not inside. */
static double distance_to_edge(const vri_glm_problem *q, double mu)
{
    const vri_eta_range range = vri_family_range(q->family, q->link);
    const double eta = q->link->eta_of(mu);
    return eta > range.low && eta < range.high ? fmin(eta - range.low, range.high - eta) : INFINITY;
}

static void choose_margins(const vri_glm_problem *q, vri_glm_climber *climber)
{
    const double of_centre = distance_to_edge(q, climber->centre);

    double nearest = of_centre;
    for (size_t i = 0; i < q->source.rows; i++)
        nearest = fmin(nearest, distance_to_edge(q, q->rows->y[i]));

    climber->first_margin = FIRST_MARGIN * nearest;
    climber->last_margin = LAST_MARGIN * nearest;

    const double eta = q->link->eta_of(climber->centre);
    climber->stiffness =
        q->family->likelihood(q->link, climber->centre, eta).expected * climber->first_margin;
}

/* The parabolas stiffen as the margin shrinks, so that no row can profit by straying far outside.
 */
static void set_margin(const vri_glm_climber *climber, vri_glm_problem *q, double margin)
{
    const vri_eta_range range = vri_family_range(q->family, q->link);
    q->inner = (vri_eta_range){.low = range.low + margin, .high = range.high - margin};
    q->outer_curvature = vri_glm_has_edge(q) ? climber->stiffness / margin : 0;
}

static bool link_can_give(const vri_glm_problem *q, double mu)
{
    const vri_eta_range range = vri_family_range(q->family, q->link);
    const double eta = q->link->eta_of(mu);
    return eta > range.low && eta < range.high;
}

/* The mean response, or where the link cannot give that, a mean of the right size. */
static vr_status find_centre(const vri_glm_problem *q, vri_glm_climber *climber)
{
    const vri_glm_rows *rows = q->rows;
    climber->centre = rows->mean_response;

    if (q->firth) {
        climber->centre = (3 * climber->centre + 0.5) / 4;
    } else if (!link_can_give(q, climber->centre) && !q->family->has_positive_mean) {
        for (size_t i = 0; i < q->source.rows; i++)
            climber->centre = fmax(climber->centre, rows->y[i] / 2);
    }

    if (!link_can_give(q, climber->centre))
        return vri_fail(q->ctx, VR_ERROR_DATA,
                        "the mean of '%.120s' is %g, which this link cannot give",
                        rows->design.design->variables[0].name, rows->mean_response);
    return VR_OK;
}

vr_status vri_glm_climber_open(const vri_glm_problem *q, vri_glm_climber *out)
{
    *out = (vri_glm_climber){
        .tolerance = fmin(TOLERANCE_A_ROW * (double)q->source.rows, LOOSEST_TOLERANCE),
    };

    VRI_TRY(find_centre(q, out));
    if (vri_glm_has_edge(q))
        choose_margins(q, out);
    return VR_OK;
}

static vri_newton newton_for(vri_glm_problem *q, double tolerance)
{
    return (vri_newton){
        .count = q->p,
        .user = q,
        .expand = q->firth ? vri_firth_expand : vri_glm_expand,
        .value = q->firth ? vri_firth_value : vri_glm_deviance,
        .watch = q->firth ? vri_firth_watch : vri_glm_watch_for_separation,
        .is_short = vri_glm_step_is_short,
        .tolerance = tolerance,
        .advice = "an estimate may be infinite, so try another link or fewer terms",
    };
}

/* As the margin shrinks, the objective of a maximum on the edge comes to rest. If no coefficients
 * keep every mean in range, or a row's deviance is infinite on the edge, it goes on rising. */
static bool is_coming_to_rest(double objective, double rise, double rise_before)
{
    return fabs(rise) <= fabs(rise_before) / 5 || fabs(rise) <= 1e-9 * (1 + fabs(objective));
}

vr_status vri_glm_climb(const vri_glm_climber *climber, vri_glm_problem *q, vri_glm_peak *peak)
{
    const vri_newton newton = newton_for(q, climber->tolerance);
    const vri_mark mark = vri_scratch_mark(q->ctx);
    double margin = climber->first_margin;
    double rise = NAN; /* of the objective, since the margin before */
    peak->objective = NAN;
    q->wants_curvature = false;

    for (;;) {
        vri_newton_result result;
        vri_scratch_release(q->ctx, mark);
        set_margin(climber, q, margin);
        const vr_status status = vri_newton_minimise(q->ctx, &newton, peak->beta, &result);
        if (status != VR_OK && status != VR_ERROR_CONVERGENCE)
            return status;

        const double rise_before = rise;
        rise = result.end.value - peak->objective;
        peak->objective = result.end.value;
        peak->margin = margin;
        peak->steps += result.steps;
        peak->rank = q->factor.rank;
        memcpy(peak->totals, q->sums.totals, sizeof peak->totals);
        if (isnan(peak->objective) || peak->totals[VRI_OUTSIDE_ROWS] == 0)
            return status;

        margin *= MARGIN_SHRINKAGE;
        if (margin >= climber->last_margin / 2)
            continue;
        if (climber->allows_edge && is_coming_to_rest(peak->objective, rise, rise_before))
            return status;
        return vri_fail(q->ctx, VR_ERROR_CONVERGENCE,
                        "the likelihood is greatest on the edge of the mean's range, where "
                        "standard errors have no meaning; try another link or fewer terms");
    }
}

vr_status vri_glm_climb_once(const vri_glm_climber *climber, const vri_glm_starts *starts,
                             vri_glm_peak *peak)
{
    vri_glm_problem *q = starts->q;
    vri_dd *flat = VRI_SCRATCH(q->ctx, vri_dd, q->p);
    VRI_ALLOCATED(flat);
    VRI_TRY(vri_glm_start(starts, VRI_START_NEAR_RESPONSES, peak->beta));
    VRI_TRY(vri_glm_start(starts, VRI_START_FLAT, flat));

    double near_deviance;
    double flat_deviance;
    set_margin(climber, q, climber->first_margin);
    VRI_TRY(vri_glm_deviance(q, peak->beta, &near_deviance));
    VRI_TRY(vri_glm_deviance(q, flat, &flat_deviance));

    if (near_deviance < flat_deviance) {
        /* It may still lie where some column has lost all its weight. */
        const vr_status status = vri_glm_climb(climber, q, peak);
        if (status != VR_ERROR_CONVERGENCE || !isnan(peak->objective))
            return status;
    }

    memcpy(peak->beta, flat, q->p * sizeof *flat);
    return vri_glm_climb(climber, q, peak);
}
