/* Iteratively reweighted least squares: Nelder and Wedderburn (1972), "Generalized linear models".
 */
#include <string.h>

#include "kernel/logistic.h"
#include "regression/glm/glm.h"

enum { WEIGHTS, WORKING, VARIANCES, ETA, SPARE = ETA + 2, STRIPS = SPARE + 2 };
enum { SAMPLE_STRIDE = 16, SAMPLE_ROWS_A_COLUMN = 200 };

typedef struct problem {
    vri_scoring s;
    const vr_glm *glm;
    const vri_glm_rows *rows;
    size_t stride; /* it reads every so many blocks */
    double centre; /* the mean response */
    bool starting; /* means come from the responses, and the regression gives beta itself */
    const vri_least_squares *firth; /* the information, from which Firth's correction comes */
} problem;

/* Whether the step takes each row towards certainty: 0 or 1, or a count of 0. */
static void measure_step(const problem *q, size_t first, const vri_block *block, double *room,
                         vri_tally *tally)
{
    const vr_family family = q->glm->family;
    const double *moves =
        vri_scoring_combine(&q->s, block, q->s.step, q->s.source.columns - 1, room);
    for (size_t i = 0; family <= VR_FAMILY_POISSON && i < block->rows; i++) {
        const double y = q->rows->y[first + i];
        const double towards = y == 0                                   ? -moves[i]
                               : y == 1 && family == VR_FAMILY_BINOMIAL ? moves[i]
                                                                        : -fabs(moves[i]);
        tally->gain = fmax(tally->gain, towards);
        tally->loss = fmax(tally->loss, -towards);
    }
}

/* Fills the strips of working weights and residuals. */
static void weigh_rows(const problem *q, size_t first, size_t count, const double *combined,
                       double *room, vri_tally *tally)
{
    const vri_glm_rows *rows = q->rows;
    const vr_family family = q->glm->family;
    const vr_link link = q->glm->link;
    double *weights = vri_strip_at(room, WEIGHTS), *working = vri_strip_at(room, WORKING);
    const double *variances = vri_strip_at(room, VARIANCES);
    for (size_t i = 0; i < count; i++) {
        const double y = rows->y[first + i], prior = vri_or(rows->weights, first + i, 1),
                     offset = vri_or(rows->offset, first + i, 0);
        const double eta =
            q->starting ? vri_link_of(link, (3 * y + q->centre) / 4) : combined[i] + offset;
        const vri_mean mean = vri_link_mean(link, eta);
        const double residual = vri_family_residual(y, mean) / mean.slope;
        weights[i] = prior * mean.slope * (mean.slope / vri_family_variance(family, mean));
        working[i] = residual + (q->starting ? eta - offset : 0);
        if (q->firth) /* Firth (1993), "Bias reduction of maximum likelihood estimates" */
            working[i] += variances[i] * (0.5 - mean.mu);
        tally->deviance += prior * vri_family_deviance(family, y, mean);
        tally->pearson += weights[i] * residual * residual;
        tally->magnitude +=
            weights[i] * (eta * eta + offset * offset) +
            (family == VR_FAMILY_GAUSSIAN ? prior * y * y : weights[i] * (link <= VR_LINK_LOG));
    }
}

/* The same for the commonest model. */
static void weigh_logistic_rows(const problem *q, size_t first, size_t count,
                                const double *combined, double *room, vri_tally *tally)
{
    const vri_logistic_sums sums = VRI_BEST(q->s.ctx, vri_weigh_logistic)(
        q->rows->y + first, combined, count, vri_strip_at(room, WEIGHTS),
        vri_strip_at(room, WORKING));
    tally->deviance = sums.deviance, tally->pearson = sums.pearson;
    tally->magnitude = sums.magnitude;
}

static void read_block(const vri_source *self, size_t first, vri_block *block)
{
    const problem *q = (const problem *)self;
    const vri_glm_rows *rows = q->rows;
    const size_t p = self->columns - 1;
    vri_tally tally = {0}, *slot = &q->s.tallies[first / VRI_BLOCK];
    first *= q->stride;
    rows->design.source.read(&rows->design.source, first, block);
    double *room = vri_strip_at(block->room, rows->design.source.strips);

    const double *combined =
        vri_scoring_combine(&q->s, block, q->s.beta, p, vri_strip_at(room, ETA));
    if (q->firth)
        vri_least_squares_variances(q->s.ctx, q->firth, block, vri_strip_at(room, SPARE),
                                    vri_strip_at(room, VARIANCES));
    if (q->s.step)
        measure_step(q, first, block, vri_strip_at(room, SPARE), &tally);

    const bool plain_logistic = q->glm->link == VR_LINK_LOGIT && rows->event && !rows->weights &&
                                !rows->offset && !q->starting && !q->firth;
    (plain_logistic ? weigh_logistic_rows : weigh_rows)(q, first, block->rows, combined, room,
                                                        &tally);
    for (size_t j = 1; q->s.masked && j < p; j++)
        if (q->s.masked[j])
            block->columns[j] = (vri_strip){vri_zero_strip, NULL};
    block->columns[p] = (vri_strip){vri_strip_at(room, WORKING), NULL};
    block->weights = vri_strip_at(room, WEIGHTS);
    *slot = tally;
}

/* The penalty is minus the log determinant of the full model's information, even where columns are
 * masked: Heinze and Schemper (2002), "A solution to the problem of separation". */
static vr_status prepare_firth(vri_scoring *s, double *penalty)
{
    problem *q = (problem *)s, *plain = VRI_COPY(s->ctx, &s->ctx->scratch, q, 1);
    VRI_ALLOCATED(plain);
    plain->s.prepare = NULL, plain->s.masked = NULL, plain->firth = NULL;
    VRI_TRY(vri_scoring_evaluate(&plain->s, &s->ctx->scratch));
    q->firth = isfinite(plain->s.objective) ? &plain->s.fit : NULL;
    s->exact = plain->s.exact;
    for (size_t j = 0; q->firth && j < q->firth->p; j++)
        *penalty += q->firth->kept[j] ? 2 * log(q->firth->basis[vri_upper(j, j)].hi) : 0;
    return VR_OK;
}

static double mean_response(const vri_glm_rows *rows)
{
    double sum = 0, total = 0;
    for (size_t i = 0; i < rows->design.source.rows; i++) {
        sum += vri_or(rows->weights, i, 1) * rows->y[i];
        total += vri_or(rows->weights, i, 1);
    }
    return sum / total;
}

/* Regresses the linked responses, and then draws back towards the mean until all are in range. */
static vr_status start_from_responses(problem *q)
{
    vri_scoring *s = &q->s;
    const size_t p = s->source.columns - 1;
    const double level = s->intercept ? vri_link_of(q->glm->link, q->centre) : 0;
    q->starting = true;
    VRI_TRY(vri_scoring_evaluate(s, &s->ctx->scratch));
    q->starting = false;
    const vri_dd *guess = isfinite(s->objective) ? s->fit.coefficients : NULL;
    const bool always_in_range = q->glm->link <= VR_LINK_CAUCHIT;
    for (int halving = 0; halving < 40; halving++) {
        const double share = ldexp(1, -halving);
        for (size_t j = 0; j < p; j++)
            s->beta[j] = guess ? vri_dd_scale(guess[j], share) : vri_dd_of(0);
        if (halving || !guess)
            s->beta[0].hi += guess ? (1 - share) * level : level;
        if (always_in_range)
            break;
        VRI_TRY(vri_scoring_evaluate(s, &s->ctx->scratch));
        if (isfinite(s->objective) || !guess)
            break;
    }
    return VR_OK;
}

/* A fit to a sixteenth of many rows lands where a few steps finish the work. */
static vr_status start_from_sample(problem *q, bool *started)
{
    const size_t p = q->s.source.columns - 1;
    problem sample = *q;
    sample.stride = SAMPLE_STRIDE;
    sample.s.source.rows = q->s.source.rows / (SAMPLE_STRIDE * VRI_BLOCK) * VRI_BLOCK;
    if (sample.s.source.rows < SAMPLE_ROWS_A_COLUMN * p || q->glm->link != VR_LINK_LOGIT)
        return VR_OK;
    vr_status status = start_from_responses(&sample);
    if (status == VR_OK)
        status = vri_scoring_maximise(&sample.s, &q->s.ctx->scratch);
    *started = status == VR_OK && sample.s.fit.rank + !sample.s.intercept == p && !sample.s.exact;
    /* Rows that come sorted can make a sample misleading, which shows as a very good fit. */
    *started = *started && sample.s.total.deviance > 0.2 * (double)sample.s.source.rows;
    if (*started)
        return vri_scoring_step_cheaply(&q->s, &sample.s.fit,
                                        (double)sample.s.source.rows / (double)q->s.source.rows,
                                        &(double){0});

    return status == VR_ERROR_DATA || status == VR_ERROR_CONVERGENCE ? VR_OK : status;
}

vr_status vri_glm_maximise(vr_context *ctx, vri_pool *pool, const vr_glm *glm,
                           const vri_glm_rows *rows, const bool *masked, vri_scoring *s)
{
    const vri_design *design = &glm->core.design;
    const vri_source *source = &rows->design.source;
    size_t *families = VRI_SCRATCH(ctx, size_t, design->p + 1);
    VRI_ALLOCATED(families);
    memcpy(families, design->families, design->p * sizeof *families);
    problem q = {
        {{source->rows, design->p + 1, source->strips + STRIPS, read_block, source->amplifications},
         ctx,
         design->names,
         families,
         design->intercept,
         masked},
        glm,
        rows,
        1,
        mean_response(rows)};
    VRI_TRY(vri_scoring_open(&q.s));

    bool started = vri_glm_options(glm)->firth; /* from zero */
    q.s.is_newton = !started && glm->family <= VR_FAMILY_POISSON &&
                    glm->link == vri_canonical_link(glm->family);
    if (started)
        q.s.prepare = prepare_firth;
    else if (!isfinite(vri_link_of(glm->link, q.centre)))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the mean of '%.120s' is %g, which this link cannot give",
                        design->variables[0].name, q.centre);
    else
        VRI_TRY(start_from_sample(&q, &started));
    if (!started)
        VRI_TRY(start_from_responses(&q));
    const vr_status status = vri_scoring_maximise(&q.s, pool);
    *s = q.s;
    if (status == VR_ERROR_DATA && s->separating)
        return vri_fail(ctx, status, "%s; %s", ctx->error,
                        glm->family == VR_FAMILY_BINOMIAL
                            ? "use the option firth, or drop it"
                            : "drop it, or merge the level whose counts are all zero");
    return status;
}
