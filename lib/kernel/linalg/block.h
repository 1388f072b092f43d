/* Rows reach the kernel in blocks, from a source that can deliver any block on any thread. A block
 * is small enough to stay in the cache, and a strip is one column of a block. */
#ifndef VRI_BLOCK_H
#define VRI_BLOCK_H

#include "core/dd.h"
#include "kernel/dispatch.h"

enum {
    VRI_BLOCK = 256,          /* rows in a full block */
    VRI_STRIP = VRI_BLOCK + 8 /* doubles set aside for a column; the excess spreads cache sets */
};

/* Up to VRI_BLOCK values of a column: hi[i] + lo[i], where lo is NULL unless the column is an
 * exact product that a double cannot hold. */
typedef struct vri_strip {
    const double *hi;
    const double *lo;
} vri_strip;

typedef struct vri_block {
    size_t rows;
    vri_strip *columns;    /* column 0 is always the constant 1 */
    const double *weights; /* NULL for equal weights */
    double *room;          /* strips for the source to compute in */
} vri_block;

typedef struct vri_source vri_source;
struct vri_source {
    size_t rows;
    size_t columns; /* with the constant */
    size_t strips;  /* of room that read() needs */

    /* Points columns 1 onwards, and the weights, at block->rows rows from `first`. It may lower
     * block->rows, to leave the rest of the block empty. */
    void (*read)(const vri_source *self, size_t first, vri_block *block);

    /* Optional, by column: how many times its own rounding it has taken on from its operands. */
    vr_numbers amplifications;

    size_t task_rows; /* optional: the rows that a thread sums at a time, in whole blocks */
};

static inline double *vri_strip_at(double *room, size_t strip)
{
    return room + strip * VRI_STRIP;
}

/* A block in scratch, for one thread to read this source with. */
vr_status vri_block_new(vr_context *ctx, const vri_source *source, vri_block *block);

/* Reads the block that starts at row `first`. False past the last row. */
bool vri_block_read(const vri_source *source, size_t first, vri_block *block);

/* values[rows[first + i]] for i < count, copied to `room`; or, if rows is NULL, values + first. */
const double *vri_gather(const double *values, const size_t *rows, size_t first, size_t count,
                         double *room);

/* The sum of coefficients[j] columns[j] over j < count, for each row, in double-double.
 * hi and lo are strips. */
VRI_KERNEL(void, vri_combine, const vri_block *block, const vri_dd *coefficients, size_t count,
           double *hi, double *lo);

/* The same in plain doubles, for combinations in which little cancels. */
VRI_KERNEL(void, vri_combine_plainly, const vri_block *block, const vri_dd *coefficients,
           size_t count, double *sums);

/* Adds to sums[j] the dot product of column j with the values, for j < count: in double-double,
 * and with each block's product rounded to a double. */
VRI_KERNEL(void, vri_add_dots, const vri_block *block, size_t count, const double *values,
           vri_dd *sums);
VRI_KERNEL(void, vri_add_dots_plainly, const vri_block *block, size_t count, const double *values,
           vri_dd *sums);

/* a b for each row, in double-double. hi and lo are strips, and may be a's own. */
VRI_KERNEL(vri_strip, vri_multiply_strips, vri_strip a, vri_strip b, size_t rows, double *hi,
           double *lo);

/* True if no value is NaN or infinite. */
VRI_KERNEL(bool, vri_all_finite, const double *values, size_t count);

#endif
