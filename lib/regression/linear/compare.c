/* The partial F test of two nested models. */
#include "regression/linear/lm.h"

/* A fitted model, and a walk through its rows. */
typedef struct side {
    vri_frame frame;
    vri_lm_cursor cursor;
    double rss;
} side;

static vr_status open_side(vr_context *ctx, const vr_lm *lm, const vr_dataset *data, side *out)
{
    if (lm->options.covariance != VR_COVARIANCE_CLASSICAL)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the partial F test supposes equal variances; fit both models with the "
                        "classical covariance");
    out->rss = 0;
    VRI_TRY(vri_model_frame(ctx, &lm->model, data, &out->frame));
    VRI_TRY(vri_lm_narrow_frame(ctx, lm, &out->frame));
    if (out->frame.formula.variable_count != lm->design.variable_count)
        return vri_refuse_other_data(ctx);
    return vri_lm_cursor_open(ctx, lm, &out->frame, &out->cursor);
}

static bool have_same_row(const vri_lm_cursor *a, const vri_lm_cursor *b, size_t i)
{
    return vri_frame_row(a->rows.frame, a->at.first + i) ==
               vri_frame_row(b->rows.frame, b->at.first + i) &&
           a->at.block.columns[a->lm->fit.p].hi[i] == b->at.block.columns[b->lm->fit.p].hi[i] &&
           vri_lm_weight(a, i) == vri_lm_weight(b, i) &&
           vri_lm_frequency(a, i) == vri_lm_frequency(b, i);
}

static vr_status refuse_rows(vr_context *ctx)
{
    return vri_fail(ctx, VR_ERROR_DATA,
                    "the two models differ in their rows, response or weights; if values are "
                    "missing, fit both to the rows that the larger uses");
}

/* Sums the products of the two orthonormal bases, and the squared gaps between the two fits. */
static vr_status walk(vr_context *ctx, side *smaller, side *larger, double *cosines, double *sum_sq)
{
    vri_lm_cursor *a = &smaller->cursor, *b = &larger->cursor;
    const size_t p = a->lm->fit.p, q = b->lm->fit.p;
    if (smaller->frame.n != larger->frame.n)
        return refuse_rows(ctx);
    while (vri_lm_cursor_next(a) && vri_lm_cursor_next(b))
        for (size_t i = 0; i < a->at.block.rows; i++) {
            if (!have_same_row(a, b, i))
                return refuse_rows(ctx);
            const double w = vri_lm_weight(a, i) * vri_lm_frequency(a, i);
            smaller->rss += w * a->residual[i] * a->residual[i];
            larger->rss += w * b->residual[i] * b->residual[i];
            *sum_sq += w * pow(a->residual[i] - b->residual[i], 2);
            for (size_t j = 0; j < p; j++)
                for (size_t k = 0; k < q; k++)
                    cosines[j * q + k] += w * a->q[j * VRI_STRIP + i] * b->q[k * VRI_STRIP + i];
        }
    return a->at.status != VR_OK ? a->at.status : b->at.status;
}

static vr_status compare(vr_context *ctx, const vr_lm *smaller, const vr_lm *larger,
                         const vr_dataset *data, vr_lm_comparison *comparison)
{
    VRI_REQUIRE(ctx, smaller);
    VRI_REQUIRE(ctx, larger);
    VRI_REQUIRE(ctx, data);
    const size_t count = smaller->fit.p * larger->fit.p;
    const vr_lm_summary *full = &larger->summary;
    double *cosines = VRI_SCRATCH(ctx, double, count), sum_sq = 0, shared_rank = 0;
    VRI_ALLOCATED(cosines);
    side a, b;
    VRI_TRY(open_side(ctx, smaller, data, &a));
    VRI_TRY(open_side(ctx, larger, data, &b));
    VRI_TRY(walk(ctx, &a, &b, cosines, &sum_sq));
    if (fabs(a.rss - smaller->fit.rss) > 1e-6 * a.rss || fabs(b.rss - full->rss) > 1e-6 * b.rss)
        return vri_refuse_other_data(ctx);

    const double df = smaller->summary.df_residual - full->df_residual;
    if (df < 1)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the second model must have more coefficients than the first");
    /* One space lies in another just if each of its unit vectors projects with length 1. */
    for (size_t i = 0; i < count; i++)
        shared_rank += cosines[i] * cosines[i];
    if (1 - shared_rank / (double)smaller->fit.rank > 1e-12 + 1e-15 * (double)a.frame.n)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the models are not nested: the larger cannot give every term of the "
                        "smaller; compare them by AIC");
    const double f = sum_sq / df / (full->rss / full->df_residual);
    const vr_lm_comparison result = {.size = sizeof result,
                                     .sum_sq = sum_sq,
                                     .df = df,
                                     .df_residual = full->df_residual,
                                     .statistic = f,
                                     .p_value = vri_f_tails(f, df, full->df_residual).upper,
                                     .r_squared_change =
                                         smaller->design.intercept == larger->design.intercept
                                             ? sum_sq / (full->model_sum_sq + full->rss)
                                             : NAN};
    return vri_result_store(ctx, comparison, &result, sizeof result);
}

vr_status vr_lm_compare(vr_context *ctx, const vr_lm *smaller, const vr_lm *larger,
                        const vr_dataset *data, vr_lm_comparison *comparison)
{
    VRI_RETURN_SCOPED(ctx, compare(ctx, smaller, larger, data, comparison));
}
