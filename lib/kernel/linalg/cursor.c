/* Computes the fitted values X b of a source's rows, a block at a time, in double-double. */
#include "kernel/linalg/cursor.h"

enum { ROWS_BETWEEN_PROGRESS = 64 * VRI_BLOCK };
enum { SPARE_STRIPS = 2 };

vr_status vri_cursor_open(vr_context *ctx, const vri_source *source, const vri_dd *coefficients,
                          size_t p, vri_cursor *cursor)
{
    double *room = VRI_SCRATCH(ctx, double, (size_t)(SPARE_STRIPS + 1) * VRI_STRIP);
    VRI_ALLOCATED(room);

    *cursor = (vri_cursor){
        .ctx = ctx,
        .source = source,
        .coefficients = coefficients,
        .p = p,
        .fitted = vri_strip_at(room, SPARE_STRIPS),
        .room = room,
    };
    return vri_block_new(ctx, source, &cursor->block);
}

bool vri_cursor_next(vri_cursor *cursor)
{
    vr_context *ctx = cursor->ctx;
    vri_block *block = &cursor->block;
    cursor->first += block->rows;

    if (cursor->first > 0 && cursor->first % ROWS_BETWEEN_PROGRESS == 0) {
        const double share = (double)cursor->first / (double)cursor->source->rows;
        cursor->status = vri_progress(ctx, "going through the rows", share);
    }
    if (cursor->status != VR_OK || !vri_block_read(cursor->source, cursor->first, block))
        return false;

    double *low_parts = cursor->room;
    VRI_BEST(ctx, vri_combine)(block, cursor->coefficients, cursor->p, cursor->fitted, low_parts);
    return true;
}
