/* Peaks differ in two ways, and the starts are chosen to suit. One peak may fit an outlier that
 * another gives up on, so some starts leave rows out. And where outcomes are nearly separated,
 * peaks lie along a ray of ever steeper fits, so other starts are multiples of a peak already
 * found. */
#include "regression/glm/peaks.h"

#include <string.h>

/* There are as many starts as rows (columns^2 + ROW_WORK) each allows, or fewer if they all lead to
 * one peak. The refits for tests and intervals are many, and share that allowance among the
 * columns.
 */
#define WORK_FOR_STARTS 4e6
enum { ROW_WORK = 100, FEWEST_STARTS = 5, AGREEING_STARTS = 16, MOST_STARTS = 60 };

static const double ray_multiples[] = {2, 4, 0.4};

typedef struct survey {
    vri_glm_climber climber;
    const vri_glm_starts *starts;
    vri_glm_problem *q;
    vri_dd *beta; /* the next start */

    vri_glm_peak *best;
    bool all_agree;

    /* Of the climbs that found no maximum, the one that got highest. */
    double lowest_failure;
    char *failure;
} survey;

/* Two climbs of one peak end at the same height but for rounding, and the first is kept. */
static bool is_clearly_lower(double objective, double other)
{
    return isinf(other) ? objective < other : objective < other - 1e-9 * fabs(other);
}

static void record_failure(survey *s, double objective)
{
    if (!*s->failure || objective < s->lowest_failure)
        memcpy(s->failure, s->q->ctx->error, VRI_ERROR_SIZE);

    s->lowest_failure = fmin(s->lowest_failure, objective);
    s->all_agree = s->all_agree && isnan(objective); /* that start was merely of no use */
}

static void record_peak(survey *s, vri_glm_peak peak)
{
    vri_glm_peak *best = s->best;
    const bool is_higher = is_clearly_lower(peak.objective, best->objective);
    const bool is_lower = is_clearly_lower(best->objective, peak.objective);
    if (is_lower || (is_higher && isfinite(best->objective)))
        s->all_agree = false;

    if (is_higher) {
        peak.beta = memcpy(best->beta, peak.beta, s->q->p * sizeof *peak.beta);
        *best = peak;
    }
}

static vr_status climb_from_start(survey *s)
{
    vri_glm_peak peak = {.beta = s->beta};
    const vri_mark mark = vri_scratch_mark(s->q->ctx);
    const vr_status status = vri_glm_climb(&s->climber, s->q, &peak);
    vri_scratch_release(s->q->ctx, mark);

    if (status == VR_OK)
        record_peak(s, peak);
    else if (status == VR_ERROR_CONVERGENCE)
        record_failure(s, peak.objective);
    else
        return status;
    return VR_OK;
}

static vr_status climb_from_numbered(survey *s, size_t first, size_t end)
{
    for (size_t number = first; number < end; number++) {
        VRI_TRY(vri_glm_start(s->starts, number, s->beta));
        VRI_TRY(climb_from_start(s));
    }
    return VR_OK;
}

/* The fit may be the best peak's own, and then moves as higher ones are found. */
static vr_status climb_along_ray(survey *s, const vri_dd *fit)
{
    for (size_t k = 0; k < VRI_COUNT_OF(ray_multiples); k++) {
        VRI_TRY(vri_glm_start_from_fit(s->starts, fit, ray_multiples[k], NULL, s->beta));
        VRI_TRY(climb_from_start(s));
    }
    return VR_OK;
}

/* From places scattered about the best peak's ray. */
static vr_status climb_near_ray(survey *s, size_t count)
{
    vri_random random = vri_random_seeded(1);

    for (size_t k = 0; k < count; k++) {
        const double multiple = exp2(2 * vri_random_uniform(&random) - 0.7); /* from 0.6 to 2.5 */
        VRI_TRY(vri_glm_start_from_fit(s->starts, s->best->beta, multiple, &random, s->beta));
        VRI_TRY(climb_from_start(s));
    }
    return VR_OK;
}

static vr_status climb_from_leads(survey *s, vri_glm_leads leads)
{
    if (leads.start) {
        memcpy(s->beta, leads.start, s->q->p * sizeof *s->beta);
        VRI_TRY(climb_from_start(s));
    } else if (leads.full_fit) {
        VRI_TRY(vri_glm_start_from_fit(s->starts, leads.full_fit, 1, NULL, s->beta));
        VRI_TRY(climb_from_start(s));
    }
    return VR_OK;
}

static size_t count_starts(const survey *s, vri_glm_leads leads)
{
    const vri_glm_problem *q = s->q;
    const double affordable =
        WORK_FOR_STARTS / ((double)q->source.rows * (double)(q->p * q->p + ROW_WORK));
    if (!leads.full_fit || isinf(s->best->objective))
        return (size_t)fmin(fmax(affordable, FEWEST_STARTS), MOST_STARTS);

    /* Firth's penalty outweighs the likelihood's own curvature only in rows of high leverage. */
    const bool is_nearly_concave = q->firth && s->best->totals[VRI_HIGH_LEVERAGE_ROWS] == 0;
    if (is_nearly_concave && !leads.has_several_peaks)
        return 0;

    const double fewest = leads.has_several_peaks ? FEWEST_STARTS : 0;
    return (size_t)fmin(fmax(affordable / (double)q->p, fewest), MOST_STARTS);
}

static vr_status climb_from_all(survey *s, vri_glm_leads leads)
{
    VRI_TRY(climb_from_leads(s, leads));

    const size_t count = count_starts(s, leads);
    const size_t early = vri_min_size(count, AGREEING_STARTS);
    const bool is_firth_refit = s->q->firth && leads.full_fit; /* the rays below serve it better */
    VRI_TRY(climb_from_numbered(s, 0, is_firth_refit ? vri_min_size(count, FEWEST_STARTS) : early));

    /* Only a chance can be steepened towards certainty. */
    const bool has_rays = s->q->family->is_binomial && count >= FEWEST_STARTS;
    if (has_rays && leads.full_fit)
        VRI_TRY(climb_along_ray(s, leads.full_fit));
    if (has_rays && isfinite(s->best->objective))
        VRI_TRY(climb_along_ray(s, s->best->beta));

    /* Firth's penalty makes a peak for each set of rows that can lie near a separating plane. */
    if (has_rays && s->q->firth && s->best->totals[VRI_HIGH_LEVERAGE_ROWS] > 0)
        VRI_TRY(climb_near_ray(s, early));
    if (s->all_agree)
        return VR_OK;

    if (has_rays && s->q->firth && isfinite(s->best->objective))
        return climb_near_ray(s, count - early);
    return climb_from_numbered(s, early, count);
}

vr_status vri_glm_find_highest_peak(const vri_glm_climber *climber, const vri_glm_starts *starts,
                                    vri_glm_leads leads, vri_glm_peak *best,
                                    bool *has_several_peaks)
{
    vr_context *ctx = starts->q->ctx;
    survey s = {
        .climber = *climber,
        .starts = starts,
        .q = starts->q,
        .beta = VRI_SCRATCH(ctx, vri_dd, starts->q->p),
        .best = best,
        .all_agree = true,
        .lowest_failure = INFINITY,
        .failure = VRI_SCRATCH(ctx, char, VRI_ERROR_SIZE),
    };
    VRI_ALLOCATED(s.beta && s.failure);
    s.climber.tolerance = VRI_HEIGHT_TOLERANCE;
    best->objective = INFINITY;

    VRI_TRY(climb_from_all(&s, leads));
    *has_several_peaks = !s.all_agree;

    /* A climb that finds no maximum, and yet gets higher than any that does, shows that the peaks
     * are only local. */
    if (isinf(best->objective) || is_clearly_lower(s.lowest_failure, best->objective))
        return vri_fail(ctx, VR_ERROR_CONVERGENCE, "%s", s.failure);
    return VR_OK;
}
