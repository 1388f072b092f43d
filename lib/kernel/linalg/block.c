/* Reads a source's rows a block at a time. The arithmetic on blocks is in simd/strips.c. */
#include "kernel/linalg/block.h"

#define FOUR_OF(x) x, x, x, x
#define BLOCK_OF(x) FOUR_OF(FOUR_OF(FOUR_OF(FOUR_OF(x))))

static const double constant_column[] = {BLOCK_OF(1)};
_Static_assert(VRI_COUNT_OF(constant_column) == VRI_BLOCK, "every row needs its constant");

vr_status vri_block_new(vr_context *ctx, const vri_source *source, vri_block *block)
{
    const size_t room_size = source->strips * VRI_STRIP;

    *block = (vri_block){
        .columns = VRI_SCRATCH(ctx, vri_strip, source->columns),
        .room = VRI_SCRATCH(ctx, double, room_size),
    };
    VRI_ALLOCATED(block->columns && block->room);

    block->columns[0].hi = constant_column;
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
