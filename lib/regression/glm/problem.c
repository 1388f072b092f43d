/* Newton's step solves (X'HX) step = X'u, where u holds the rows' scores and H their observed
 * curvatures. The kernel takes only positive weights, so a row of negative curvature is first given
 * its expected one, and what that overstates is taken off in a second pass. */
#include "regression/glm/problem.h"

#include <float.h>
#include <string.h>

#include "kernel/logistic.h"

enum { ETA_STRIPS = 2 };

/* An observed curvature below this share of the expected one is zero, but for rounding. */
#define LEAST_OBSERVED_SHARE 1e-9

typedef enum weighting {
    STEPPING,   /* the observed curvature where that is positive, and else the expected */
    EXPECTED,   /* Fisher's information */
    OVERSTATED, /* the first, less the observed curvature; on the orthonormal columns */
} weighting;

typedef struct evaluation {
    const vri_glm_problem *q;
    const vri_dd *beta;
    weighting weighting;
    const bool *left_out;
} evaluation;

static void read_design(const vri_source *self, size_t first, vri_block *block)
{
    const vri_glm_problem *q =
        (const vri_glm_problem *)((const char *)self - offsetof(vri_glm_problem, source));
    const vri_source *design = &q->rows->design.source;

    design->read(design, vri_first_row(q, first), block);
}

vr_status vri_glm_problem_open(vr_context *ctx, const vri_glm_rows *rows, bool firth,
                               vri_glm_problem *out)
{
    const vri_design *design = rows->design.design;
    *out = (vri_glm_problem){
        .ctx = ctx,
        .rows = rows,
        .family = rows->family,
        .link = rows->link,
        .firth = firth,
        .p = design->p,
        .source = rows->design.source,
        .stride = 1,
        .families = VRI_SCRATCH(ctx, size_t, design->p + 1),
        .spreads = VRI_SCRATCH(ctx, double, design->p),
        .is_aliased = VRI_SCRATCH(ctx, bool, design->p),
        .is_held = VRI_SCRATCH(ctx, bool, design->p),
        .inner = vri_family_range(rows->family, rows->link),
    };
    VRI_ALLOCATED(out->families && out->spreads && out->is_aliased && out->is_held);

    out->source.read = read_design;
    memcpy(out->families, design->families, design->p * sizeof *out->families);
    out->is_aliased[0] = !design->intercept;
    out->is_held[0] = !design->intercept;
    return VR_OK;
}

void vri_glm_problem_sample(const vri_glm_problem *whole, size_t stride, vri_glm_problem *out)
{
    *out = *whole;
    out->stride = stride;
    out->source.rows = whole->source.rows / (stride * VRI_BLOCK) * VRI_BLOCK;
}

vri_row_pass vri_glm_pass(const vri_glm_problem *q, const void *user,
                          void (*visit)(const void *user, size_t first, vri_block *block,
                                        const vri_row_terms *terms))
{
    return (vri_row_pass){
        .design = &q->source,
        .score_count = 1,
        .weight_count = 1,
        .room_strips = ETA_STRIPS,
        .visit = visit,
        .user = user,
        .exact = q->exact,
    };
}

vr_status vri_glm_factor(vri_glm_problem *q, vri_row_pass *pass, const bool *left_out,
                         vri_row_sums *sums, vri_least_squares *factor)
{
    const vri_column_rules rules = {.intercept = !left_out[0], .families = q->families};
    VRI_TRY(vri_sum_and_factor(q->ctx, pass, rules, sums, factor));
    if (q->exact || !pass->exact)
        return VR_OK;

    /* The linear predictor cancels where the products do, so it must be worked out again too. */
    q->exact = true;
    return vri_sum_and_factor(q->ctx, pass, rules, sums, factor);
}

const double *vri_glm_block_eta(const vri_glm_problem *q, const vri_dd *beta, size_t first,
                                const vri_block *block, double *room)
{
    vri_linear_predictor(q->ctx, q->exact, block, beta, q->p, room);

    const double *offset = q->rows->offset;
    for (size_t i = 0; offset && i < block->rows; i++)
        room[i] += offset[vri_first_row(q, first) + i];
    return room;
}

/* Beyond the edge, the parabola that matches the row's value and slope at the edge. */
static vri_row_likelihood continued_likelihood(const vri_glm_problem *q, double y, double eta)
{
    const double edge = eta <= q->inner.low ? q->inner.low : q->inner.high;
    const vri_row_likelihood at_edge = q->family->likelihood(q->link, y, edge);
    const double curvature = fmax(fmax(at_edge.observed, at_edge.expected), q->outer_curvature);
    const double beyond = eta - edge;

    return (vri_row_likelihood){
        .deviance = at_edge.deviance - 2 * at_edge.score * beyond + curvature * beyond * beyond,
        .score = at_edge.score - curvature * beyond,
        .observed = curvature,
        .expected = curvature,
    };
}

static bool curves_downwards(vri_row_likelihood row)
{
    return row.observed >= LEAST_OBSERVED_SHARE * row.expected;
}

static double weight_of(const evaluation *e, vri_row_likelihood row)
{
    if (e->weighting == EXPECTED)
        return row.expected;
    if (e->weighting == OVERSTATED)
        return curves_downwards(row) ? 0 : row.expected - row.observed;

    const double curvature = curves_downwards(row) ? row.observed : row.expected;
    const double least = e->q->link->power == 0 ? VRI_LEAST_WEIGHT_SHARE * fabs(row.score) : 0;
    return curvature < least ? least : curvature;
}

static void weigh_rows(const evaluation *e, const double *y, const double *eta,
                       const vri_block *block, const vri_row_terms *terms)
{
    const vri_glm_problem *q = e->q;
    const double unit = q->link->power == 0 ? 1 : 0; /* exp() rounds as if eta were at least 1 */
    double *totals = terms->totals;

    for (size_t i = 0; i < block->rows; i++) {
        const bool is_outside = eta[i] <= q->inner.low || eta[i] >= q->inner.high;
        const vri_row_likelihood row = is_outside ? continued_likelihood(q, y[i], eta[i])
                                                  : q->family->likelihood(q->link, y[i], eta[i]);
        const double prior = vri_or(block->weights, i, 1);
        const double weight = prior * weight_of(e, row);

        terms->scores[i] = prior * row.score;
        terms->weights[i] = weight;

        totals[VRI_DEVIANCE] += prior * row.deviance;
        totals[VRI_PEARSON] += prior * vri_pearson_term(row);
        totals[VRI_MAGNITUDE] += weight * (eta[i] * eta[i] + unit);
        totals[VRI_FAINT_ROWS] += weight < VRI_FAINT_WEIGHT;
        totals[VRI_CONVEX_ROWS] += !curves_downwards(row);
        totals[VRI_OUTSIDE_ROWS] += is_outside;
        totals[VRI_PRIOR_WEIGHT] += prior;
    }
}

/* The same for the commonest model, in vector instructions. */
static void weigh_logistic_rows(const evaluation *e, const double *y, const double *eta,
                                const vri_block *block, const vri_row_terms *terms)
{
    const vri_logistic_sums sums =
        VRI_BEST(e->q->ctx, vri_weigh_logistic)(y, eta, block->rows, terms->scores, terms->weights);

    terms->totals[VRI_DEVIANCE] = sums.deviance;
    terms->totals[VRI_PEARSON] = sums.pearson;
    terms->totals[VRI_MAGNITUDE] = sums.magnitude;
    terms->totals[VRI_FAINT_ROWS] = sums.faint_rows;
    terms->totals[VRI_PRIOR_WEIGHT] = (double)block->rows;
}

static void visit_rows(const void *user, size_t first, vri_block *block, const vri_row_terms *terms)
{
    const evaluation *e = user;
    const vri_glm_problem *q = e->q;
    const double *y = q->rows->y + vri_first_row(q, first);
    const double *eta = vri_glm_block_eta(q, e->beta, first, block, terms->room);

    const bool is_plain_logistic =
        q->link == vri_link_of(VR_LINK_LOGIT) && q->rows->event && !block->weights;
    if (is_plain_logistic)
        weigh_logistic_rows(e, y, eta, block, terms);
    else
        weigh_rows(e, y, eta, block, terms);

    /* An offset that cancels against the terms leaves its own rounding in eta. */
    const double *offset = q->rows->offset;
    for (size_t i = 0; offset && i < block->rows; i++) {
        const double size = offset[vri_first_row(q, first) + i];
        terms->totals[VRI_MAGNITUDE] += terms->weights[i] * size * size;
    }

    if (e->weighting == OVERSTATED)
        vri_orthonormalise(q->ctx, q->exact, &q->factor, block,
                           vri_strip_at(terms->room, ETA_STRIPS));
    else
        vri_blank_columns(block, e->left_out, q->p);
}

vr_status vri_glm_score(const vri_glm_problem *q, const vri_dd *beta, vri_row_sums *out)
{
    const evaluation e = {.q = q, .beta = beta, .weighting = STEPPING, .left_out = q->is_held};
    vri_row_pass pass = vri_glm_pass(q, &e, visit_rows);

    pass.skips_products = true;
    return vri_sum_rows(q->ctx, &pass, out);
}

vr_status vri_glm_deviance(void *problem, const vri_dd *beta, double *deviance)
{
    vri_row_sums sums;
    VRI_TRY(vri_glm_score(problem, beta, &sums));

    *deviance = sums.totals[VRI_DEVIANCE];
    return VR_OK;
}

static bool keeps_all_but(const vri_least_squares *factor, const bool *left_out)
{
    for (size_t j = 0; j < factor->p; j++)
        if (!factor->kept[j] && !left_out[j])
            return false;
    return factor->p > 0;
}

vr_status vri_glm_expected_information(vri_glm_problem *q, const vri_dd *beta, const bool *left_out,
                                       vri_row_sums *sums, vri_least_squares *factor)
{
    const evaluation e = {.q = q, .beta = beta, .weighting = EXPECTED, .left_out = left_out};
    vri_row_pass pass = vri_glm_pass(q, &e, visit_rows);
    VRI_TRY(vri_glm_factor(q, &pass, left_out, sums, factor));

    if (!keeps_all_but(factor, left_out))
        factor->p = 0;
    return VR_OK;
}

/* What a standard error is worth in deviance, for judging steps. Either sum is about n times the
 * dispersion, but one row that is far from its mean can make Pearson's so large that any step would
 * look like none. Where the family fixes the dispersion, small weights must not excuse a step. */
static double deviance_scale(const vri_glm_problem *q)
{
    const double *totals = q->sums.totals;
    const double misfit = fmin(fabs(totals[VRI_DEVIANCE]), totals[VRI_PEARSON]);
    const double mean_misfit = misfit / (double)q->source.rows;

    return q->family->has_dispersion ? mean_misfit : fmin(mean_misfit, 1);
}

vr_status vri_glm_quadratic(const vri_glm_problem *q, vri_quadratic *out)
{
    const double *totals = q->sums.totals;
    const double deviance = totals[VRI_DEVIANCE];
    *out = (vri_quadratic){.value = NAN};
    if (!isfinite(deviance) || !keeps_all_but(&q->factor, q->is_held))
        return VR_OK;

    /* Rounding eta by a share r changes the deviance by up to 2 r sqrt(deviance magnitude) +
     * r^2 magnitude. Plain sums, which may cancel a little, make r some hundreds of roundings. */
    const double magnitude = totals[VRI_MAGNITUDE];
    const double share = 256 * DBL_EPSILON;
    const double of_eta = share * (2 * sqrt(fabs(deviance)) * sqrt(magnitude) + share * magnitude);
    const double of_logs = q->family->is_binomial ? DBL_EPSILON * totals[VRI_PRIOR_WEIGHT] : 0;

    *out = (vri_quadratic){
        .value = deviance,
        .dispersion = deviance_scale(q),
        .value_rounding = share * fabs(deviance) + of_eta + of_logs,
        .decrement_rounding = share * DBL_EPSILON * magnitude,
        .coordinates = &q->factor,
    };
    return vri_score_in_basis(q->ctx, &q->factor, q->sums.scores, &out->score);
}

vr_status vri_identity_less(vr_context *ctx, const vri_crossprod *products, double **out)
{
    const size_t p = products->columns - 1;
    *out = VRI_SCRATCH(ctx, double, vri_triangle_size(p));
    VRI_ALLOCATED(*out);

    for (size_t j = 0; j < p; j++)
        for (size_t i = 0; i <= j; i++)
            (*out)[vri_upper(i, j)] = (i == j ? 1 : 0) - products->sums[vri_upper(i, j)].hi;
    return VR_OK;
}

static vr_status find_observed_information(const vri_glm_problem *q, const vri_dd *beta,
                                           double **information)
{
    const evaluation e = {.q = q, .beta = beta, .weighting = OVERSTATED};
    vri_row_pass pass = vri_glm_pass(q, &e, visit_rows);
    pass.room_strips += 2 * q->p;
    pass.replaces_constant = true;
    pass.skips_scores = true;
    pass.exact = false; /* orthonormal columns do not cancel */

    vri_row_sums overstated;
    VRI_TRY(vri_sum_rows(q->ctx, &pass, &overstated));
    return vri_identity_less(q->ctx, overstated.products, information);
}

vr_status vri_glm_expand(void *problem, const vri_dd *beta, vri_quadratic *out)
{
    vri_glm_problem *q = problem;
    const evaluation e = {.q = q, .beta = beta, .weighting = STEPPING, .left_out = q->is_held};
    vri_row_pass pass = vri_glm_pass(q, &e, visit_rows);

    VRI_TRY(vri_glm_factor(q, &pass, q->is_held, &q->sums, &q->factor));
    VRI_TRY(vri_glm_quadratic(q, out));

    if (isnan(out->value) || q->sums.totals[VRI_CONVEX_ROWS] == 0)
        return VR_OK;
    return find_observed_information(q, beta, &out->information);
}
