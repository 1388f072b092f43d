/* Rows through a fitted model. Working in the orthonormal basis X W, found in double-double, keeps
 * leverages and robust errors right however collinear the columns are. */
#include "regression/linear/cursor.h"

#define LEVERAGE_ROUNDING 1e-12 /* a leverage as near to 1 as this is 1 */
#define RSS_AGREEMENT 1e-6      /* relative */

vr_status vri_lm_cursor_open(vr_context *ctx, const vr_lm *lm, const vri_frame *frame,
                             vri_lm_cursor *cursor)
{
    const size_t p = lm->fit.p;
    double *strips = VRI_SCRATCH(ctx, double, (p + 2) * VRI_STRIP);
    vri_dd *combination = VRI_SCRATCH(ctx, vri_dd, p + 1);
    VRI_ALLOCATED(strips && combination);

    for (size_t j = 0; j < p; j++)
        combination[j] = vri_dd_negate(lm->fit.coefficients[j]);
    combination[p] = vri_dd_of(1);

    *cursor = (vri_lm_cursor){
        .lm = lm,
        .residual = vri_strip_at(strips, 0),
        .unit_variance = vri_strip_at(strips, 1),
        .q = vri_strip_at(strips, 2),
        .residual_combination = combination,
    };
    VRI_TRY(vri_design_rows_open(ctx, &lm->design, frame, &cursor->rows));
    return vri_cursor_open(ctx, &cursor->rows.source, lm->fit.coefficients, p, &cursor->at);
}

/* A linear combination of the block's first `count` columns. */
static void combine(const vri_cursor *at, const vri_dd *combination, size_t count, double *out)
{
    VRI_BEST(at->ctx, vri_combine)(&at->block, combination, count, out, at->room);
}

bool vri_lm_cursor_next(vri_lm_cursor *cursor)
{
    if (!vri_cursor_next(&cursor->at))
        return false;

    const vri_least_squares *fit = &cursor->lm->fit;
    const size_t rows = cursor->at.block.rows;

    /* The residuals of a perfect fit stay at 0, where computed ones would be rounding. */
    const bool has_response = cursor->rows.source.columns > fit->p;
    if (has_response && fit->rss > 0)
        combine(&cursor->at, cursor->residual_combination, fit->p + 1, cursor->residual);

    for (size_t i = 0; i < rows; i++)
        cursor->unit_variance[i] = 0;

    for (size_t j = 0; j < fit->p; j++) {
        double *q = vri_strip_at(cursor->q, j);
        if (fit->kept[j])
            combine(&cursor->at, fit->basis + vri_upper(0, j), j + 1, q);

        for (size_t i = 0; i < rows; i++)
            cursor->unit_variance[i] += q[i] * q[i];
    }
    return true;
}

bool vri_lm_has_rss(const vr_lm *lm, double rss)
{
    return !(fabs(rss - lm->fit.rss) > RSS_AGREEMENT * rss);
}

double vri_lm_one_minus_leverage(const vri_lm_cursor *cursor, size_t i)
{
    const double complement = 1 - vri_lm_leverage(cursor, i);
    return complement > LEVERAGE_ROUNDING ? complement : NAN;
}
