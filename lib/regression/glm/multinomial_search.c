/* The maximum of a multinomial likelihood, by Newton's method.
 *
 * A row whose classes have the chances p adds (y[k] - p[k]) x to the score of class k, where y
 * marks the class that was seen. The information is built from one sum for each pair of classes,
 *
 *     S(k, l) = sum over the rows of p[k] p[l] x x':
 *
 * its block for two classes is -S(k, l), and its block for class k alone is the sum of S(k, l) over
 * the others. Every weight is positive, so nothing cancels as a chance nears 1.
 *
 * The columns x are first made orthonormal, so that these sums need no further passes however
 * collinear the design is. */
#include <float.h>
#include <string.h>

#include "kernel/logistic.h"
#include "regression/glm/multinomial.h"
#include "regression/glm/response.h"
#include "regression/glm/separation.h"

enum { DEVIANCE, PEARSON, MAGNITUDE, TOWARDS, AWAY, LONG_MOVES }; /* the totals of a pass */

/* A pivot of less than this share of its diagonal has lost too many digits for plain sums; or is,
 * in exact sums, no more than their rounding. */
#define LEAST_PLAIN_PIVOT 1e-5
#define LEAST_EXACT_PIVOT 1e-26

/* As for a generalised linear model: see climb.c. */
#define TOLERANCE_A_ROW 1e-19
#define LOOSEST_TOLERANCE 1e-12

typedef struct problem {
    vr_context *ctx;
    const vr_multinomial *model;
    const vri_design *design;
    const vri_source *source;
    const int32_t *observed;
    size_t classes;
    size_t count; /* of parameters */

    bool *is_held; /* by column of the design */
    vri_row_sums design_sums;
    vri_least_squares design_factor;
    double *spreads; /* by parameter */
    size_t rank;
    bool exact;

    /* From the last expansion; in scratch. */
    vri_row_sums sums;
    vri_least_squares factor;
} problem;

/* The coefficients at which a pass looks at the rows, or the step that it tries on them. */
typedef struct trial {
    const problem *q;
    const vri_dd *beta;
    const vri_dd *direction;
    double tolerance;
    bool wants_totals_only;
} trial;

void vri_class_predictors(const vr_context *ctx, const vr_multinomial *model, bool exact,
                          const vri_block *block, const vri_dd *parameters, double *strips)
{
    const vri_design *design = &model->core.design;
    const size_t unused = !design->intercept;
    const vri_block used = {.rows = block->rows, .columns = block->columns + unused};

    memset(strips, 0, block->rows * sizeof *strips);
    for (size_t k = 1; k < model->classes.count; k++) {
        const vri_dd *own = parameters + vri_class_parameter(design, k, unused);
        vri_linear_predictor(ctx, exact, &used, own, design->p - unused, vri_strip_at(strips, k));
    }
}

void vri_class_chances_of(const double *strips, size_t classes, size_t i, vri_class_chances *out)
{
    const double *eta = strips + i;
    size_t likeliest = 0;
    for (size_t k = 1; k < classes; k++)
        if (eta[k * VRI_STRIP] > eta[likeliest * VRI_STRIP])
            likeliest = k;

    /* Measured from the likeliest class, no odds overflow. */
    const double greatest = eta[likeliest * VRI_STRIP];
    double others = 0;
    for (size_t k = 0; k < classes; k++) {
        out->chances[k] = k == likeliest ? 1 : exp(eta[k * VRI_STRIP] - greatest);
        others += k == likeliest ? 0 : out->chances[k];
    }

    for (size_t k = 0; k < classes; k++)
        out->chances[k] /= 1 + others;
    out->likeliest = likeliest;
    out->log_total = greatest + log1p(others);
}

/* The place of S(k, l) among the pairs, for classes that differ. */
static size_t pair_of(size_t k, size_t l)
{
    return vri_upper(vri_min_size(k, l), vri_max_size(k, l) - 1);
}

/* Room holds two sets of the classes' strips, and then two strips for each column. */
static double *class_strips(const problem *q, const vri_row_terms *terms, size_t set)
{
    return vri_strip_at(terms->room, set * (q->classes + 1));
}

static void orthonormalise(const problem *q, bool exact, vri_block *block,
                           const vri_row_terms *terms)
{
    vri_orthonormalise(q->ctx, exact, &q->design_factor, block, class_strips(q, terms, 2));
}

static vri_row_pass pass_for(const trial *t,
                             void (*visit)(const void *user, size_t first, vri_block *block,
                                           const vri_row_terms *terms))
{
    const problem *q = t->q;
    return (vri_row_pass){
        .design = q->source,
        .score_count = q->classes - 1,
        .weight_count = vri_triangle_size(q->classes - 1),
        .room_strips = 2 * (q->classes + 1) + 2 * q->design->p,
        .visit = visit,
        .user = t,
        .exact = q->exact,
        .replaces_constant = true,
    };
}

/* Fills in one row's scores and weights. Its chance of another class than the one seen is `miss`.
 */
static void weigh_row(const problem *q, const vri_class_chances *row, size_t seen, double miss,
                      double prior, const vri_row_terms *terms, size_t i)
{
    const double *p = row->chances;

    for (size_t k = 1; k < q->classes; k++) {
        vri_strip_at(terms->scores, k - 1)[i] = prior * (k == seen ? miss : -p[k]);

        for (size_t l = 0; l < k; l++) {
            const double least = k == seen ? p[l] : l == seen ? p[k] : 0;
            const double weight = fmax(p[k] * p[l], VRI_LEAST_WEIGHT_SHARE * least);
            vri_strip_at(terms->weights, pair_of(k, l))[i] = prior * weight;
        }
    }
}

static void visit_likelihood(const void *user, size_t first, vri_block *block,
                             const vri_row_terms *terms)
{
    const trial *t = user;
    const problem *q = t->q;
    double *strips = class_strips(q, terms, 0);
    vri_class_predictors(q->ctx, q->model, q->exact, block, t->beta, strips);

    for (size_t i = 0; i < block->rows; i++) {
        const size_t seen = (size_t)q->observed[first + i];
        const double prior = vri_or(block->weights, i, 1);
        vri_class_chances row;
        vri_class_chances_of(strips, q->classes, i, &row);

        double miss = 0;
        double magnitude = 1;
        for (size_t k = 0; k < q->classes; k++) {
            const double eta = vri_strip_at(strips, k)[i];
            miss += k == seen ? 0 : row.chances[k];
            magnitude += row.chances[k] * (1 - row.chances[k]) * eta * eta;
        }

        /* Where the class that was seen is all but certain, its log keeps its digits this way. */
        const double log_chance =
            miss < 0.5 ? log1p(-miss) : vri_strip_at(strips, seen)[i] - row.log_total;
        terms->totals[DEVIANCE] -= 2 * prior * log_chance;
        terms->totals[PEARSON] += prior * miss / row.chances[seen];
        terms->totals[MAGNITUDE] += prior * magnitude;

        if (!t->wants_totals_only)
            weigh_row(q, &row, seen, miss, prior, terms, i);
    }

    if (!t->wants_totals_only)
        orthonormalise(q, q->exact, block, terms);
}

/* A row gains against another class if the odds of the one seen rise. The weight of a pair of
 * classes is 1 if one of them was seen and the row does not gain against the other. */
static void visit_moves(const void *user, size_t first, vri_block *block,
                        const vri_row_terms *terms)
{
    const trial *t = user;
    const problem *q = t->q;
    double *moves = class_strips(q, terms, 0);
    double *etas = class_strips(q, terms, 1);
    vri_class_predictors(q->ctx, q->model, true, block, t->direction, moves);
    if (t->beta)
        vri_class_predictors(q->ctx, q->model, true, block, t->beta, etas);

    for (size_t pair = 0; pair < vri_triangle_size(q->classes - 1); pair++)
        memset(vri_strip_at(terms->weights, pair), 0, block->rows * sizeof(double));

    for (size_t i = 0; i < block->rows; i++) {
        const size_t seen = (size_t)q->observed[first + i];

        for (size_t k = 0; k < q->classes; k++) {
            const double move = vri_strip_at(moves, k)[i];
            if (t->beta)
                terms->totals[LONG_MOVES] +=
                    fabs(move) > VRI_CLEAR_MOVE * (1 + fabs(vri_strip_at(etas, k)[i]));
            if (k == seen)
                continue;

            const double gain = vri_strip_at(moves, seen)[i] - move;
            const bool gains = gain > VRI_CLEAR_MOVE;
            const bool loses = !(gain >= -t->tolerance); /* the negation also catches NaN */

            vri_strip_at(terms->weights, pair_of(k, seen))[i] = gains ? 0 : 1;
            terms->totals[TOWARDS] += gains;
            terms->totals[AWAY] += loses;
        }
    }

    if (!t->wants_totals_only)
        orthonormalise(q, true, block, terms);
}

/* Adds a multiple of one pair's sum to the block of the information for classes k <= l. */
static void add_to_block(const problem *q, size_t k, size_t l, double sign,
                         const vri_crossprod *pair, vri_dd *information)
{
    const size_t unused = !q->design->intercept;

    for (size_t j = unused; j < q->design->p; j++) {
        const size_t end = k == l ? j + 1 : q->design->p;
        for (size_t i = unused; i < end; i++) {
            vri_dd *cell = &information[vri_upper(vri_class_parameter(q->design, k, i),
                                                  vri_class_parameter(q->design, l, j))];
            *cell = vri_dd_add(*cell, vri_dd_scale(pair->sums[vri_upper(i, j)], sign));
        }
    }
}

static void assemble_information(const problem *q, const vri_crossprod *pairs, vri_dd *information)
{
    for (size_t l = 1; l < q->classes; l++) {
        for (size_t k = 0; k < l; k++) {
            const vri_crossprod *pair = &pairs[pair_of(k, l)];
            add_to_block(q, l, l, +1, pair, information);
            if (k == 0)
                continue;
            add_to_block(q, k, k, +1, pair, information);
            add_to_block(q, k, l, -1, pair, information);
        }
    }
}

/* Cholesky's method, which leaves in each column of the basis what vri_least_squares says. Gives
 * the least share of its diagonal that a pivot had, among the columns that are not zero. */
static vr_status factor_information(const problem *q, const vri_crossprod *pairs,
                                    vri_least_squares *out, double *least_share)
{
    vr_context *ctx = q->ctx;
    vri_dd *root = VRI_SCRATCH(ctx, vri_dd, vri_triangle_size(q->count));
    VRI_ALLOCATED(root);
    VRI_TRY(vri_least_squares_new(ctx, &ctx->scratch, q->count + 1, out));
    assemble_information(q, pairs, root);

    *least_share = 1;
    for (size_t j = 0; j < q->count; j++) {
        vri_dd *column = root + vri_upper(0, j);
        const double diagonal = column[j].hi;
        const vri_dd pivot = vri_cholesky_step(ctx, root, j);
        if (diagonal > 0)
            *least_share = fmin(*least_share, pivot.hi / diagonal);

        out->kept[j] = pivot.hi > 0 && pivot.hi > LEAST_EXACT_PIVOT * diagonal;
        out->rank += out->kept[j];
        column[j] = out->kept[j] ? vri_dd_sqrt(pivot) : vri_dd_of(0);

        /* What the earlier columns leave of this one, scaled to unit length if it is kept. */
        vri_dd *basis = out->basis + vri_upper(0, j);
        basis[j] = out->kept[j] ? vri_dd_div(vri_dd_of(1), column[j]) : vri_dd_of(1);
        for (size_t i = 0; i < j; i++)
            basis[i] = vri_dd_negate(vri_dd_mul(column[i], basis[j]));
        vri_solve_upper(ctx, root, j, basis);

        if (j % 256 == 255)
            VRI_TRY(vri_progress(ctx, "solving", pow((double)j / (double)q->count, 3)));
    }
    return VR_OK;
}

/* Rewrites, in place, one class's coefficients of the orthonormal columns as the design's. */
static void to_design_columns(const problem *q, vri_dd *coefficients, size_t count)
{
    const size_t unused = !q->design->intercept;
    const vri_least_squares *factor = &q->design_factor;

    for (size_t j = 0; j < count; j++) {
        const vri_dd *basis = factor->basis + vri_upper(0, j + unused) + unused;
        const vri_dd amount = coefficients[j];
        if (!factor->kept[j + unused])
            continue;

        coefficients[j] = vri_dd_of(0);
        VRI_BEST(q->ctx, vri_dd_axpy)(coefficients, amount, basis, j + 1);
    }
}

/* The same for every column of a factor's basis. One that is not kept goes on ending in 1. */
static void basis_to_design_columns(const problem *q, vri_least_squares *factor)
{
    const size_t width = (q->count - 1) / (q->classes - 1);

    for (size_t j = 1; j < q->count; j++) {
        vri_dd *column = factor->basis + vri_upper(0, j);
        for (size_t first = 1; first <= j; first += width)
            to_design_columns(q, column + first, vri_min_size(width, j + 1 - first));

        const vri_dd last = column[j];
        for (size_t i = 0; !factor->kept[j] && i <= j; i++)
            column[i] = vri_dd_div(column[i], last);
    }
}

/* The pass gives each class a score for every column of the design, used or not. */
static vr_status gather_score(const problem *q, vri_dd **score)
{
    *score = VRI_SCRATCH(q->ctx, vri_dd, q->count);
    VRI_ALLOCATED(*score);

    for (size_t k = 1; k < q->classes; k++)
        for (size_t j = !q->design->intercept; j < q->design->p; j++)
            (*score)[vri_class_parameter(q->design, k, j)] =
                q->sums.scores[(k - 1) * q->design->p + j];
    return VR_OK;
}

static vr_status expand(void *user, const vri_dd *beta, vri_quadratic *out)
{
    problem *q = user;
    const trial t = {.q = q, .beta = beta};
    const vri_row_pass pass = pass_for(&t, visit_likelihood);
    VRI_TRY(vri_sum_rows(q->ctx, &pass, &q->sums));

    const double deviance = q->sums.totals[DEVIANCE];
    if (!isfinite(deviance))
        return VR_OK;

    double least_share;
    VRI_TRY(factor_information(q, q->sums.products, &q->factor, &least_share));
    if (!q->exact && least_share < LEAST_PLAIN_PIVOT) {
        q->exact = true;
        return expand(q, beta, out);
    }
    if (q->factor.rank < q->rank)
        return VR_OK;

    const double rounding = 256 * DBL_EPSILON;
    const double magnitude = q->sums.totals[MAGNITUDE];
    *out = (vri_quadratic){
        .value = deviance,
        .dispersion = fmin(deviance / (double)q->source->rows, 1),
        .value_rounding = rounding * (deviance + magnitude),
        .decrement_rounding = rounding * DBL_EPSILON * magnitude,
        .coordinates = &q->factor,
    };

    vri_dd *score;
    VRI_TRY(gather_score(q, &score));
    VRI_TRY(vri_score_in_basis(q->ctx, &q->factor, score, &out->score));
    basis_to_design_columns(q, &q->factor);
    return VR_OK;
}

static vr_status total_rows(trial t,
                            void (*visit)(const void *user, size_t first, vri_block *block,
                                          const vri_row_terms *terms),
                            vri_row_sums *out)
{
    t.wants_totals_only = true;
    vri_row_pass pass = pass_for(&t, visit);
    pass.skips_scores = true;
    pass.skips_products = true;
    return vri_sum_rows(t.q->ctx, &pass, out);
}

static vr_status deviance_at(void *user, const vri_dd *beta, double *deviance)
{
    vri_row_sums sums;
    VRI_TRY(total_rows((trial){.q = user, .beta = beta}, visit_likelihood, &sums));

    *deviance = sums.totals[DEVIANCE];
    return VR_OK;
}

static vr_status count_moves(void *user, const vri_dd *direction, double tolerance, vri_moves *out)
{
    const trial t = {.q = user, .direction = direction, .tolerance = tolerance};
    vri_row_sums sums;
    VRI_TRY(total_rows(t, visit_moves, &sums));

    *out = (vri_moves){.towards = sums.totals[TOWARDS], .away = sums.totals[AWAY]};
    return VR_OK;
}

static vr_status factor_unmoved(void *user, const vri_dd *direction, vri_least_squares *out)
{
    const problem *q = user;
    const trial t = {.q = q, .direction = direction};
    vri_row_pass pass = pass_for(&t, visit_moves);
    pass.exact = true;
    pass.skips_scores = true;

    vri_row_sums sums;
    double least_share;
    VRI_TRY(vri_sum_rows(q->ctx, &pass, &sums));
    VRI_TRY(factor_information(q, sums.products, out, &least_share));
    basis_to_design_columns(q, out);
    return VR_OK;
}

static vr_status watch_for_separation(void *user, const vri_newton_step *step)
{
    problem *q = user;
    const vri_separable model = {
        .count = q->count,
        .names = q->model->core.names,
        .spreads = q->spreads,
        .remedy = "drop it, or merge rare classes or levels",
        .user = q,
        .count_moves = count_moves,
        .factor_unmoved = factor_unmoved,
    };
    return vri_refuse_separation(q->ctx, &model, step);
}

static vr_status step_is_short(void *user, const vri_newton_step *step, bool *answer)
{
    const trial t = {.q = user, .beta = step->from, .direction = step->direction};
    vri_row_sums sums;
    VRI_TRY(total_rows(t, visit_moves, &sums));

    *answer = sums.totals[LONG_MOVES] == 0;
    return VR_OK;
}

static void visit_design(const void *user, size_t first, vri_block *block,
                         const vri_row_terms *terms)
{
    const problem *q = user;
    (void)first;

    for (size_t i = 0; i < block->rows; i++)
        terms->weights[i] = vri_or(block->weights, i, 1);
    vri_blank_columns(block, q->is_held, q->design->p);
}

/* Finds the aliased columns, and the basis that makes the others orthonormal. */
static vr_status factor_design(problem *q)
{
    const size_t p = q->design->p;
    size_t *families = VRI_SCRATCH(q->ctx, size_t, p + 1);
    VRI_ALLOCATED(families);
    memcpy(families, q->design->families, p * sizeof *families);

    vri_row_pass pass = {.design = q->source, .weight_count = 1, .visit = visit_design, .user = q};
    const vri_column_rules rules = {.intercept = q->design->intercept, .families = families};
    VRI_TRY(vri_sum_and_factor(q->ctx, &pass, rules, &q->design_sums, &q->design_factor));
    VRI_TRY(vri_require_factor(q->ctx, &q->design_sums, &q->design_factor, q->design->names));

    q->exact = pass.exact;
    q->rank = q->design_factor.rank * (q->classes - 1);
    for (size_t j = 1; j < p; j++) {
        const double spread = sqrt(vri_crossprod_centred(q->design_sums.products, j, j).hi);
        for (size_t k = 1; k < q->classes; k++)
            q->spreads[vri_class_parameter(q->design, k, j)] = spread;
    }
    return VR_OK;
}

/* The intercepts that give each class its share of the rows. */
static void start_from_shares(const problem *q, const double *weights, vri_dd *beta)
{
    double sizes[VRI_MAX_CLASSES] = {0};
    for (size_t i = 0; i < q->source->rows; i++)
        sizes[q->observed[i]] += vri_or(weights, i, 1);

    for (size_t k = 1; k < q->classes; k++)
        beta[vri_class_parameter(q->design, k, 0)] = vri_dd_of(log(sizes[k] / sizes[0]));
}

vr_status vri_multinomial_maximise(vr_context *ctx, const vr_multinomial *model,
                                   const vri_design_rows *rows, const int32_t *classes,
                                   const bool *is_held, vri_multinomial_maximum *out)
{
    const vri_design *design = &model->core.design;
    const size_t count = vri_multinomial_parameters(model);
    problem q = {
        .ctx = ctx,
        .model = model,
        .design = design,
        .source = &rows->source,
        .observed = classes,
        .classes = model->classes.count,
        .count = count,
        .is_held = VRI_SCRATCH(ctx, bool, design->p),
        .spreads = VRI_SCRATCH(ctx, double, count),
    };
    vri_dd *beta = VRI_SCRATCH(ctx, vri_dd, count);
    VRI_ALLOCATED(q.is_held && q.spreads && beta);
    if (is_held)
        memcpy(q.is_held, is_held, design->p * sizeof *is_held);

    VRI_TRY(factor_design(&q));
    if (design->intercept)
        start_from_shares(&q, rows->weights, beta);

    const vri_newton newton = {
        .count = count,
        .user = &q,
        .expand = expand,
        .value = deviance_at,
        .watch = watch_for_separation,
        .is_short = step_is_short,
        .tolerance = fmin(TOLERANCE_A_ROW * (double)rows->source.rows, LOOSEST_TOLERANCE),
        .advice = "an estimate may be infinite, so merge rare classes or try fewer terms",
    };
    vri_newton_result result;
    VRI_TRY(vri_newton_minimise(ctx, &newton, beta, &result));

    *out = (vri_multinomial_maximum){
        .beta = beta,
        .information = q.factor,
        .deviance = q.sums.totals[DEVIANCE],
        .pearson = q.sums.totals[PEARSON],
        .steps = result.steps,
        .design_products = q.design_sums.products[0],
        .design_factor = q.design_factor,
    };
    return VR_OK;
}
