#include "kernel/linalg/cursor.h"

enum { ROWS_BETWEEN_PROGRESS = 64 * VRI_BLOCK };

vr_status vri_cursor_open(vr_context *ctx, const vri_source *source, const vri_dd *coefficients,
                          size_t p, vri_cursor *c)
{
    double *room = VRI_SCRATCH(ctx, double, (size_t)3 * VRI_STRIP);
    VRI_ALLOCATED(room);
    *c = (vri_cursor){ctx, source, coefficients, p, .fitted = vri_strip_at(room, 2), .room = room};
    return vri_block_new(ctx, source, &c->block);
}

bool vri_cursor_next(vri_cursor *c)
{
    c->first += c->block.rows;
    if (c->first && c->first % ROWS_BETWEEN_PROGRESS == 0)
        c->status = vri_progress(c->ctx, "going through the rows",
                                 (double)c->first / (double)c->source->rows);
    if (c->status != VR_OK || !vri_block_read(c->source, c->first, &c->block))
        return false;
    VRI_BEST(c->ctx, vri_combine)(&c->block, c->coefficients, c->p, c->fitted, c->room);
    return true;
}
