/* Rows through a fitted model. Working in the orthonormal basis X W, found in double-double, keeps
 * leverages and robust errors right however collinear the columns are. */
#include "regression/lm.h"

vr_status vri_lm_cursor_open(vr_context *ctx, const vr_lm *lm, const vri_frame *frame,
                             vri_lm_cursor *c)
{
    const size_t p = lm->fit.p;
    *c = (vri_lm_cursor){.ctx = ctx,
                         .lm = lm,
                         .room = VRI_SCRATCH(ctx, double, (p + 5) * VRI_STRIP),
                         .residual_combination = VRI_SCRATCH(ctx, vri_dd, p + 1)};
    VRI_ALLOCATED(c->room && c->residual_combination);
    c->fitted = vri_strip_at(c->room, 2);
    c->residual = vri_strip_at(c->room, 3);
    c->variance = vri_strip_at(c->room, 4);
    c->q = vri_strip_at(c->room, 5);
    for (size_t j = 0; j <= p; j++)
        c->residual_combination[j] = j < p ? vri_dd_negate(lm->fit.coefficients[j]) : vri_dd_of(1);
    VRI_TRY(vri_design_rows_open(ctx, &lm->design, frame, &c->rows));
    return vri_block_new(ctx, &c->rows.source, &c->block);
}

bool vri_lm_cursor_next(vri_lm_cursor *c)
{
    const vri_least_squares *fit = &c->lm->fit;
    const vri_source *source = &c->rows.source;
    c->first = c->next;
    if (c->first && c->first % (64 * VRI_BLOCK) == 0)
        c->status =
            vri_progress(c->ctx, "going through the rows", (double)c->first / (double)source->rows);
    if (c->status != VR_OK || !vri_block_read(source, c->first, &c->block))
        return false;
    c->next += c->block.rows;

    VRI_BEST(c->ctx, vri_combine)(&c->block, fit->coefficients, fit->p, c->fitted, c->room);
    if (source->columns > fit->p && fit->rss > 0)
        VRI_BEST(c->ctx, vri_combine)
    (&c->block, c->residual_combination, fit->p + 1, c->residual, c->room);
    for (size_t i = 0; i < c->block.rows; i++)
        c->variance[i] = 0;
    for (size_t j = 0; j < fit->p; j++) {
        double *q = vri_strip_at(c->q, j);
        if (fit->kept[j])
            VRI_BEST(c->ctx, vri_combine)
        (&c->block, fit->basis + vri_upper(0, j), j + 1, q, c->room);
        for (size_t i = 0; i < c->block.rows; i++)
            c->variance[i] += q[i] * q[i];
    }
    return true;
}

double vri_lm_weight(const vri_lm_cursor *c, size_t i)
{
    return c->rows.frame->weights ? c->rows.frame->weights[c->first + i] : 1;
}

double vri_lm_frequency(const vri_lm_cursor *c, size_t i)
{
    return c->rows.frame->frequencies ? c->rows.frame->frequencies[c->first + i] : 1;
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
