#include "regression/glm/start.h"

#include <string.h>

#include "core/string_set.h"

enum { NEAR_SCORE, FLAT_SCORE, SCORES };

/* So that a few rows decide a start, but all the columns stay determined. */
#define LEAST_ROW_SHARE 1e-14

/* A leverage is high past this multiple of the mean, or past this value among few rows. */
#define HIGH_LEVERAGE_RATIO 3.0
#define HIGH_LEVERAGE 0.75

#define MOST_JITTER 2.0 /* standard errors, in each direction */

enum { VARIANCES = 2, ROOM_STRIPS = VARIANCES + 3 }; /* after the two strips of eta */

typedef struct guess {
    const vri_glm_starts *starts;
    size_t number;
} guess;

/* The link of a guess at a row's mean, or NaN if the link or the family cannot have that mean. */
static double eta_of(const vri_glm_problem *q, double mu)
{
    const vri_eta_range range = vri_family_range(q->family, q->link);
    const double eta = q->link->eta_of(mu);
    return eta > range.low && eta < range.high ? eta : NAN;
}

static double guess_eta(const guess *g, double y)
{
    const vri_glm_problem *q = g->starts->q;
    const double centre = g->starts->centre;

    /* The starts through a few rows take the two kinds of guess in turn. */
    const bool is_at_response =
        g->number < VRI_START_FEW_ROWS ? g->number >= VRI_START_AT_RESPONSES : g->number % 2 == 0;

    double eta = is_at_response ? eta_of(q, y) : NAN;
    if (isnan(eta))
        eta = eta_of(q, (3 * y + centre) / 4);
    return isnan(eta) ? eta_of(q, centre) : eta;
}

static uint64_t add_to_hash(uint64_t hash, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return vri_mix_bits(hash ^ bits);
}

/* A share that is near 1 for a few rows, and next to nothing for the rest. It is drawn from the
 * row's own values, so that the order of the rows does not matter. */
static double random_share(const guess *g, const vri_block *block, size_t i, double y)
{
    const vri_glm_problem *q = g->starts->q;

    uint64_t hash = add_to_hash(vri_mix_bits(g->number), y);
    for (size_t j = 1; j < q->p; j++)
        hash = add_to_hash(hash, block->columns[j].hi[i]);

    const double uniform = (double)(hash >> 11) * 0x1p-53;
    const double rank = uniform * (double)q->source.rows; /* about its place, if they were sorted */

    /* A steep fall leaves about p rows, and a gentle one a few times as many. */
    const double steepness = g->number % 4 < 2 ? 12 : 3;
    return exp(-steepness * rank / (double)q->p) + LEAST_ROW_SHARE;
}

static void visit_rows(const void *user, size_t first, vri_block *block, const vri_row_terms *terms)
{
    const guess *g = user;
    const vri_glm_problem *q = g->starts->q;
    const double *y = q->rows->y + vri_first_row(q, first);
    const double *known = vri_glm_block_eta(q, g->starts->held, first, block, terms->room);
    const double flat = eta_of(q, g->starts->centre);

    double *variances = vri_strip_at(terms->room, VARIANCES);
    const double mean_leverage = (double)q->p / (double)q->source.rows;
    const double high_leverage = fmin(HIGH_LEVERAGE_RATIO * mean_leverage, HIGH_LEVERAGE);
    if (g->number == VRI_START_TRIMMED)
        vri_least_squares_variances(q->ctx, &g->starts->factor, block, vri_strip_at(variances, 1),
                                    variances);

    /* Two outcomes give only two guesses, which are not worth working out for each row. */
    double last_y[2] = {NAN, NAN};
    double last_eta[2] = {0};
    double last_weight[2] = {0};

    for (size_t i = 0; i < block->rows; i++) {
        const size_t slot = y[i] != 0;
        if (y[i] != last_y[slot]) {
            last_y[slot] = y[i];
            last_eta[slot] = guess_eta(g, y[i]);
            last_weight[slot] = g->number == VRI_START_UNWEIGHTED
                                    ? 1
                                    : q->family->likelihood(q->link, y[i], last_eta[slot]).expected;
        }

        double weight = vri_or(block->weights, i, 1) * last_weight[slot];
        if (g->number == VRI_START_TRIMMED && weight * variances[i] > high_leverage)
            weight *= LEAST_ROW_SHARE;
        if (g->number >= VRI_START_FEW_ROWS)
            weight *= random_share(g, block, i, y[i]);

        terms->weights[i] = weight;
        vri_strip_at(terms->scores, NEAR_SCORE)[i] = weight * (last_eta[slot] - known[i]);
        vri_strip_at(terms->scores, FLAT_SCORE)[i] = weight * (flat - known[i]);
    }

    vri_blank_columns(block, q->is_held, q->p);
}

static vr_status regress(const guess *g, vri_row_sums *sums, vri_least_squares *factor)
{
    vri_glm_problem *q = g->starts->q;
    vri_row_pass pass = vri_glm_pass(q, g, visit_rows);

    pass.score_count = SCORES;
    pass.room_strips = ROOM_STRIPS;
    return vri_glm_factor(q, &pass, q->is_held, sums, factor);
}

vr_status vri_glm_starts_open(vri_glm_problem *q, double centre, const vri_dd *held,
                              vri_glm_starts *out)
{
    *out = (vri_glm_starts){.q = q, .centre = centre, .held = held};
    const guess first = {.starts = out, .number = VRI_START_NEAR_RESPONSES};
    VRI_TRY(regress(&first, &out->sums, &out->factor));
    VRI_TRY(vri_require_factor(q->ctx, &out->sums, &out->factor, q->rows->design.design->names));

    const vri_crossprod *products = out->sums.products;
    for (size_t j = 1; j < q->p; j++) {
        q->spreads[j] = sqrt(vri_crossprod_centred(products, j, j).hi);
        q->is_aliased[j] |= !q->is_held[j] && !out->factor.kept[j];
        q->is_held[j] |= !out->factor.kept[j];
    }
    return VR_OK;
}

static vr_status solve(const vri_glm_starts *starts, const vri_least_squares *factor,
                       const vri_dd *score, vri_dd *beta)
{
    double *effects;
    VRI_TRY(vri_score_in_basis(starts->q->ctx, factor, score, &effects));

    memcpy(beta, starts->held, starts->q->p * sizeof *beta);
    vri_move_in_basis(factor, effects, beta);
    return VR_OK;
}

static vr_status find_start(const vri_glm_starts *starts, size_t number, vri_dd *beta)
{
    vri_row_sums sums = starts->sums;
    vri_least_squares factor = starts->factor;
    if (number > VRI_START_FLAT)
        VRI_TRY(regress(&(guess){.starts = starts, .number = number}, &sums, &factor));

    const size_t score = number == VRI_START_FLAT ? FLAT_SCORE : NEAR_SCORE;
    return solve(starts, &factor, sums.scores + score * starts->q->p, beta);
}

vr_status vri_glm_start(const vri_glm_starts *starts, size_t number, vri_dd *beta)
{
    VRI_RETURN_SCOPED(starts->q->ctx, find_start(starts, number, beta));
}

typedef struct multiple_of_fit {
    const vri_glm_starts *starts;
    const vri_dd *fit;
    double multiple;
    vri_random *jitter;
} multiple_of_fit;

static void visit_fitted_rows(const void *user, size_t first, vri_block *block,
                              const vri_row_terms *terms)
{
    const multiple_of_fit *target = user;
    const vri_glm_problem *q = target->starts->q;
    const double *y = q->rows->y + vri_first_row(q, first);
    const double *known = vri_glm_block_eta(q, target->starts->held, first, block, terms->room);
    const double *eta =
        vri_glm_block_eta(q, target->fit, first, block, vri_strip_at(terms->room, 2));

    for (size_t i = 0; i < block->rows; i++) {
        const double expected = q->family->likelihood(q->link, y[i], eta[i]).expected;
        const double weight = vri_or(block->weights, i, 1) * expected;

        terms->weights[i] = weight;
        terms->scores[i] = weight * (target->multiple * eta[i] - known[i]);
    }

    vri_blank_columns(block, q->is_held, q->p);
}

static vr_status find_start_from_fit(const multiple_of_fit *target, vri_dd *beta)
{
    vri_glm_problem *q = target->starts->q;
    vri_row_pass pass = vri_glm_pass(q, target, visit_fitted_rows);
    pass.room_strips = ROOM_STRIPS;

    vri_row_sums sums;
    vri_least_squares factor;
    VRI_TRY(vri_glm_factor(q, &pass, q->is_held, &sums, &factor));
    VRI_TRY(solve(target->starts, &factor, sums.scores, beta));
    if (!target->jitter)
        return VR_OK;

    double *move = VRI_SCRATCH(q->ctx, double, q->p);
    VRI_ALLOCATED(move);
    for (size_t k = 0; k < q->p; k++)
        move[k] = MOST_JITTER * target->multiple * (2 * vri_random_uniform(target->jitter) - 1);
    vri_move_in_basis(&factor, move, beta);
    return VR_OK;
}

vr_status vri_glm_start_from_fit(const vri_glm_starts *starts, const vri_dd *fit, double multiple,
                                 vri_random *jitter, vri_dd *beta)
{
    const multiple_of_fit target = {
        .starts = starts,
        .fit = fit,
        .multiple = multiple,
        .jitter = jitter,
    };
    VRI_RETURN_SCOPED(starts->q->ctx, find_start_from_fit(&target, beta));
}
