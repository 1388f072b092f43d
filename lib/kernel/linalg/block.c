#include "kernel/linalg/block.h"

#define FOUR(x) x, x, x, x
static const double ones[VRI_BLOCK] = {FOUR(FOUR(FOUR(FOUR(1))))};

vr_status vri_block_new(vr_context *ctx, const vri_source *source, vri_block *block)
{
    *block = (vri_block){.columns = VRI_SCRATCH(ctx, vri_strip, source->columns),
                         .room = VRI_SCRATCH(ctx, double, source->strips *VRI_STRIP)};
    VRI_ALLOCATED(block->columns && block->room);
    block->columns[0].hi = ones;
    return VR_OK;
}

bool vri_block_read(const vri_source *source, size_t first, vri_block *block)
{
    if (first >= source->rows)
        return false;
    block->rows = vri_min_size(VRI_BLOCK, source->rows - first);
    source->read(source, first, block);
    return true;
}

const double *vri_gather(const double *values, const size_t *rows, size_t first, size_t count,
                         double *room)
{
    if (!rows)
        return values + first;
    for (size_t i = 0; i < count; i++)
        room[i] = values[rows[first + i]];
    return room;
}
