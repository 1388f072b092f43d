/* Rows through a fitted model. Working in the orthonormal basis X W, found in double-double, keeps
 * leverages and robust errors right however collinear the columns are. */
#include "regression/linear/lm.h"

vr_status vri_lm_cursor_open(vr_context *ctx, const vr_lm *lm, const vri_frame *frame,
                             vri_lm_cursor *c)
{
    const size_t p = lm->fit.p;
    double *strips = VRI_SCRATCH(ctx, double, (p + 2) * VRI_STRIP);
    *c = (vri_lm_cursor){.lm = lm, .residual_combination = VRI_SCRATCH(ctx, vri_dd, p + 1)};
    VRI_ALLOCATED(strips && c->residual_combination);
    c->residual = strips;
    c->variance = vri_strip_at(strips, 1);
    c->q = vri_strip_at(strips, 2);
    for (size_t j = 0; j <= p; j++)
        c->residual_combination[j] = j < p ? vri_dd_negate(lm->fit.coefficients[j]) : vri_dd_of(1);
    VRI_TRY(vri_design_rows_open(ctx, &lm->design, frame, &c->rows));
    return vri_cursor_open(ctx, &c->rows.source, lm->fit.coefficients, p, &c->at);
}

static void combine(const vri_cursor *at, const vri_dd *combination, size_t count, double *out)
{
    VRI_BEST(at->ctx, vri_combine)(&at->block, combination, count, out, at->room);
}

bool vri_lm_cursor_next(vri_lm_cursor *c)
{
    const vri_least_squares *fit = &c->lm->fit;
    if (!vri_cursor_next(&c->at))
        return false;
    const size_t rows = c->at.block.rows;
    if (c->rows.source.columns > fit->p && fit->rss > 0)
        combine(&c->at, c->residual_combination, fit->p + 1, c->residual);
    for (size_t i = 0; i < rows; i++)
        c->variance[i] = 0;
    for (size_t j = 0; j < fit->p; j++) {
        double *q = vri_strip_at(c->q, j);
        if (fit->kept[j])
            combine(&c->at, fit->basis + vri_upper(0, j), j + 1, q);
        for (size_t i = 0; i < rows; i++)
            c->variance[i] += q[i] * q[i];
    }
    return true;
}

double vri_lm_weight(const vri_lm_cursor *c, size_t i)
{
    return c->rows.frame->weights ? c->rows.frame->weights[c->at.first + i] : 1;
}

double vri_lm_frequency(const vri_lm_cursor *c, size_t i)
{
    return c->rows.frame->frequencies ? c->rows.frame->frequencies[c->at.first + i] : 1;
}

double vri_lm_freedom(const vri_lm_cursor *c, size_t i)
{
    const double freedom = 1 - vri_lm_weight(c, i) * c->variance[i];
    return freedom > 1e-12 ? freedom : NAN;
}

void vri_lm_basis_row(const vr_lm *lm, size_t j, double *row)
{
    for (size_t k = 0; k < lm->fit.p; k++)
        row[k] = k >= j && lm->fit.kept[k] ? lm->fit.basis[vri_upper(j, k)].hi : 0;
}
