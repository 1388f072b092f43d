/* The partial F test of two nested linear models: Draper and Smith (1998), "Applied regression
 * analysis", chapter 6. vr_lm_compare() reads the rows again, to see that the models are nested
 * however they are spelt. vr_model_compare() has no rows, and goes by the sums of products. */
#include <string.h>

#include "regression/linear/cursor.h"

/* Sums of products hold some 29 digits, so those of the same data agree far better than this. */
#define SUMS_AGREEMENT 1e-20

/* How much of the smaller model's space may seem to lie outside the larger's, from rounding. */
#define NESTING_ROUNDING 1e-12
#define NESTING_ROUNDING_PER_ROW 1e-15

static vr_status require_classical(vr_context *ctx, const vr_lm *lm)
{
    /* A loaded model has the sandwich, but not the option. */
    if (lm->sandwich || lm->options.covariance != VR_COVARIANCE_CLASSICAL)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the partial F test supposes equal variances; fit both models with the "
                        "classical covariance");
    return VR_OK;
}

static vr_status refuse_different_rows(vr_context *ctx)
{
    return vri_fail(ctx, VR_ERROR_DATA,
                    "the two models differ in their rows, response or weights; if values are "
                    "missing, fit both to the rows that the larger uses");
}

/* A column that two models share, by its number in each. */
typedef struct shared_column {
    size_t in_a;
    size_t in_b;
} shared_column;

/* Lists the constant, the response, and the predictors that both name. Returns their count. */
static size_t find_shared_columns(const vr_lm *a, const vr_lm *b, shared_column *shared)
{
    size_t count = 0;
    shared[count++] = (shared_column){.in_a = 0, .in_b = 0};
    shared[count++] = (shared_column){.in_a = a->fit.p, .in_b = b->fit.p};

    for (size_t i = 1; i < a->fit.p; i++) {
        size_t j = 1;
        while (j < b->fit.p && strcmp(a->design.names[i], b->design.names[j]) != 0)
            j++;

        if (j < b->fit.p)
            shared[count++] = (shared_column){.in_a = i, .in_b = j};
    }
    return count;
}

static bool products_agree(const vr_lm *a, const vr_lm *b, shared_column u, shared_column v)
{
    const vri_dd in_a = vri_crossprod_raw(&a->sums, u.in_a, v.in_a);
    const vri_dd in_b = vri_crossprod_raw(&b->sums, u.in_b, v.in_b);
    const double norm_u = sqrt(vri_crossprod_raw(&a->sums, u.in_a, u.in_a).hi);
    const double norm_v = sqrt(vri_crossprod_raw(&a->sums, v.in_a, v.in_a).hi);

    return fabs(vri_dd_sub(in_a, in_b).hi) <= SUMS_AGREEMENT * norm_u * norm_v;
}

/* The predictors count too: two sets of rows may well have the same responses, if those are few
 * whole numbers. */
vr_status vri_lm_require_comparable(vr_context *ctx, const vr_model *a, const vr_model *b)
{
    const vr_lm *first = (const vr_lm *)a;
    const vr_lm *second = (const vr_lm *)b;

    VRI_TRY(require_classical(ctx, first));
    VRI_TRY(require_classical(ctx, second));
    if (first->summary.n != second->summary.n)
        return refuse_different_rows(ctx);

    shared_column *shared = VRI_SCRATCH(ctx, shared_column, first->fit.p + 1);
    VRI_ALLOCATED(shared);
    const size_t count = find_shared_columns(first, second, shared);

    for (size_t j = 0; j < count; j++)
        for (size_t i = 0; i <= j; i++)
            if (!products_agree(first, second, shared[i], shared[j]))
                return refuse_different_rows(ctx);
    return VR_OK;
}

/* One model's walk through its rows. */
typedef struct walk {
    vri_frame frame;
    vri_lm_cursor cursor;
    double rss;
} walk;

/* Two such walks in step. */
typedef struct paired_walk {
    walk smaller;
    walk larger;
    double *cosines; /* between the orthonormal columns of the one and of the other */
    double sum_sq;   /* of the gaps between the fits: the fall in RSS, with no cancellation */
} paired_walk;

static vr_status open_walk(vr_context *ctx, const vr_lm *lm, const vr_dataset *data, walk *out)
{
    VRI_TRY(require_classical(ctx, lm));
    VRI_TRY(vri_model_frame(ctx, &lm->model, data, &out->frame));
    VRI_TRY(vri_lm_narrow_frame(ctx, lm, &out->frame));

    if (out->frame.formula.variable_count != lm->design.variable_count)
        return vri_refuse_other_data(ctx);
    return vri_lm_cursor_open(ctx, lm, &out->frame, &out->cursor);
}

static double response_at(const vri_lm_cursor *cursor, size_t i)
{
    return cursor->at.block.columns[cursor->lm->fit.p].hi[i];
}

static bool have_same_row(const vri_lm_cursor *a, const vri_lm_cursor *b, size_t i)
{
    const size_t row_a = vri_frame_row(a->rows.frame, a->at.first + i);
    const size_t row_b = vri_frame_row(b->rows.frame, b->at.first + i);

    return row_a == row_b && response_at(a, i) == response_at(b, i) &&
           vri_lm_weight(a, i) == vri_lm_weight(b, i) &&
           vri_lm_frequency(a, i) == vri_lm_frequency(b, i);
}

static void add_row(paired_walk *pair, size_t i)
{
    const vri_lm_cursor *a = &pair->smaller.cursor;
    const vri_lm_cursor *b = &pair->larger.cursor;
    const double weight = vri_lm_weight(a, i) * vri_lm_frequency(a, i);

    pair->smaller.rss += weight * a->residual[i] * a->residual[i];
    pair->larger.rss += weight * b->residual[i] * b->residual[i];
    pair->sum_sq += weight * pow(a->residual[i] - b->residual[i], 2);

    const size_t width = b->lm->fit.p;
    for (size_t j = 0; j < a->lm->fit.p; j++)
        for (size_t k = 0; k < width; k++)
            pair->cosines[j * width + k] += weight * vri_lm_q(a, i, j) * vri_lm_q(b, i, k);
}

static vr_status walk_rows(vr_context *ctx, paired_walk *pair)
{
    vri_lm_cursor *a = &pair->smaller.cursor;
    vri_lm_cursor *b = &pair->larger.cursor;
    if (pair->smaller.frame.n != pair->larger.frame.n)
        return refuse_different_rows(ctx);

    while (vri_lm_cursor_next(a) && vri_lm_cursor_next(b)) {
        for (size_t i = 0; i < a->at.block.rows; i++) {
            if (!have_same_row(a, b, i))
                return refuse_different_rows(ctx);
            add_row(pair, i);
        }
    }
    VRI_TRY(a->at.status);
    VRI_TRY(b->at.status);

    if (!vri_lm_has_rss(a->lm, pair->smaller.rss) || !vri_lm_has_rss(b->lm, pair->larger.rss))
        return vri_refuse_other_data(ctx);
    return VR_OK;
}

/* One space lies in another just if each of its unit vectors projects with length 1. Then the
 * squared cosines add up to its rank. */
static vr_status require_nested(vr_context *ctx, const paired_walk *pair)
{
    const vri_least_squares *smaller = &pair->smaller.cursor.lm->fit;
    const vri_least_squares *larger = &pair->larger.cursor.lm->fit;

    double shared_rank = 0;
    for (size_t i = 0; i < smaller->p * larger->p; i++)
        shared_rank += pair->cosines[i] * pair->cosines[i];

    const double share_outside = 1 - shared_rank / (double)smaller->rank;
    const double rows = (double)pair->smaller.frame.n;
    if (share_outside > NESTING_ROUNDING + NESTING_ROUNDING_PER_ROW * rows)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the models are not nested: the larger cannot give every term of the "
                        "smaller; compare them by AIC");
    return VR_OK;
}

static vr_status compare(vr_context *ctx, const vr_lm *smaller, const vr_lm *larger,
                         const vr_dataset *data, vr_lm_comparison *comparison)
{
    VRI_REQUIRE(ctx, smaller);
    VRI_REQUIRE(ctx, larger);
    VRI_REQUIRE(ctx, data);

    const size_t cosine_count = smaller->fit.p * larger->fit.p;
    paired_walk pair = {.cosines = VRI_SCRATCH(ctx, double, cosine_count)};
    VRI_ALLOCATED(pair.cosines);

    VRI_TRY(open_walk(ctx, smaller, data, &pair.smaller));
    VRI_TRY(open_walk(ctx, larger, data, &pair.larger));
    VRI_TRY(walk_rows(ctx, &pair));

    const vr_lm_summary *full = &larger->summary;
    const double df = smaller->summary.df_residual - full->df_residual;
    if (df < 1)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the second model must have more coefficients than the first");
    VRI_TRY(require_nested(ctx, &pair));

    /* Without an intercept the total is about zero, so R² is then another measure. */
    const bool have_same_total = smaller->design.intercept == larger->design.intercept;
    const double total = full->model_sum_sq + full->rss;
    const double f = pair.sum_sq / df / (full->rss / full->df_residual);

    const vr_lm_comparison result = {
        .size = sizeof result,
        .sum_sq = pair.sum_sq,
        .df = df,
        .df_residual = full->df_residual,
        .statistic = f,
        .p_value = vri_f_tails(f, df, full->df_residual).upper,
        .r_squared_change = have_same_total ? pair.sum_sq / total : NAN,
    };
    return vri_result_store(ctx, comparison, &result, sizeof result);
}

vr_status vr_lm_compare(vr_context *ctx, const vr_lm *smaller, const vr_lm *larger,
                        const vr_dataset *data, vr_lm_comparison *comparison)
{
    VRI_REQUIRE_KIND(ctx, smaller, lm);
    VRI_REQUIRE_KIND(ctx, larger, lm);
    VRI_RETURN_SCOPED(ctx, compare(ctx, smaller, larger, data, comparison));
}
