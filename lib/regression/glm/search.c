/* A concave likelihood is climbed once, and any other from many starts. With many rows, a sample of
 * them gives a start that leaves few steps to take on them all. */
#include "regression/glm/search.h"

#include <string.h>

#include "regression/glm/peaks.h"

enum { SAMPLE_STRIDE = 16, SAMPLE_ROWS_A_COLUMN = 200, CHORD_STEPS = 2 };
#define MOST_CHORD_GAIN 1e-2 /* as a share of the deviance */

typedef struct search {
    vr_context *ctx;
    vri_glm_problem q;
    vri_glm_climber climber;
    vri_glm_starts starts;
    vri_dd *held; /* the held coefficients, with 0 for the others */
    vri_glm_peak *best;
} search;

static vr_status open_search(vr_context *ctx, const vri_glm_rows *rows, bool firth, search *s,
                             vri_glm_peak *best)
{
    *s = (search){.ctx = ctx, .best = best};
    VRI_TRY(vri_glm_problem_open(ctx, rows, firth, &s->q));

    *best = (vri_glm_peak){.beta = VRI_SCRATCH(ctx, vri_dd, s->q.p)};
    s->held = VRI_SCRATCH(ctx, vri_dd, s->q.p);
    VRI_ALLOCATED(best->beta && s->held);
    return vri_glm_climber_open(&s->q, &s->climber);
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

    vr_status status = vri_glm_starts_open(&sample, s->climber.centre, s->held, &s->starts);
    if (status == VR_OK)
        status = vri_glm_climb_once(&s->climber, &s->starts, s->best);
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

static vr_status open_starts(search *s)
{
    return vri_glm_starts_open(&s->q, s->climber.centre, s->held, &s->starts);
}

static vr_status climb_only_peak(search *s)
{
    bool has_started;
    VRI_TRY(start_from_sample(s, &has_started));
    if (has_started) {
        const vr_status status = vri_glm_climb(&s->climber, &s->q, s->best);
        if (status != VR_ERROR_CONVERGENCE)
            return status;
    }

    s->best->steps = 0;
    VRI_TRY(open_starts(s));
    return vri_glm_climb_once(&s->climber, &s->starts, s->best);
}

static vr_status climb_highest_peak(search *s, const vri_dd *start, bool *has_several_peaks)
{
    const vri_glm_leads leads = {.start = start};
    VRI_TRY(open_starts(s));
    VRI_TRY(vri_glm_find_highest_peak(&s->climber, &s->starts, leads, s->best, has_several_peaks));

    /* Only the highest needs all its digits. */
    s->climber.first_margin = s->best->margin;
    return vri_glm_climb(&s->climber, &s->q, s->best);
}

static vr_status find_information(search *s, vri_glm_maximum *out)
{
    vri_glm_problem *q = &s->q;
    vri_glm_peak *best = s->best;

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

    out->information = q->factor;
    out->products = s->starts.sums.products[0];
    for (size_t j = 1; j < q->p; j++) {
        const size_t column = vri_upper(0, j);
        if (q->is_aliased[j])
            memcpy(q->factor.basis + column, s->starts.factor.basis + column,
                   (j + 1) * sizeof(vri_dd));
    }
    return VR_OK;
}

vr_status vri_glm_maximise(vr_context *ctx, const vri_glm_rows *rows, bool firth,
                           const vri_dd *start, vri_glm_maximum *out)
{
    search s;
    *out = (vri_glm_maximum){0};
    VRI_TRY(open_search(ctx, rows, firth, &s, &out->peak));

    VRI_TRY(has_one_peak(&s.q) ? climb_only_peak(&s)
                               : climb_highest_peak(&s, start, &out->has_several_peaks));
    return find_information(&s, out);
}

/* Firth's penalty stays the full model's, so it needs to know what that left out. But a
 * column that was aliased may have a place again, now that others are held. */
static void hold_columns(search *s, vri_glm_restriction restriction)
{
    vri_glm_problem *q = &s->q;

    for (size_t j = 0; j < q->p; j++) {
        q->is_aliased[j] |= q->firth && !restriction.full->information.kept[j];
        q->is_held[j] |= restriction.is_held[j];
        if (restriction.start && q->is_held[j])
            s->held[j] = restriction.start[j];
    }
}

vr_status vri_glm_maximise_within(vr_context *ctx, const vri_glm_rows *rows, bool firth,
                                  vri_glm_restriction restriction, vri_glm_peak *out)
{
    search s;
    VRI_TRY(open_search(ctx, rows, firth, &s, out));
    hold_columns(&s, restriction);
    s.climber.allows_edge = true;

    if (restriction.start && (restriction.is_local || has_one_peak(&s.q))) {
        s.climber.tolerance = VRI_HEIGHT_TOLERANCE;
        memcpy(out->beta, restriction.start, s.q.p * sizeof *out->beta);
        const vr_status status = vri_glm_climb(&s.climber, &s.q, out);
        if (status != VR_ERROR_CONVERGENCE || restriction.is_local)
            return status;
    }
    if (has_one_peak(&s.q))
        return climb_only_peak(&s);

    const vri_glm_leads leads = {
        .start = restriction.start,
        .full_fit = restriction.full->peak.beta,
        .has_several_peaks = restriction.full->has_several_peaks,
    };
    bool has_several_peaks;
    VRI_TRY(open_starts(&s));
    return vri_glm_find_highest_peak(&s.climber, &s.starts, leads, out, &has_several_peaks);
}
