/* What the kernels that multiply the columns of a block share. They follow Goto and van de Geijn
 * (2008), "Anatomy of high-performance matrix multiplication": the block is first packed into
 * aligned columns, which are then multiplied in tiles. A tile is a few columns by a few others, so
 * few that all their sums stay in registers while the rows go by. */
#ifndef VRI_PACKING_H
#define VRI_PACKING_H

#include "kernel/linalg/block.h"
#include "kernel/simd/vector.h"

/* Sets packed = x - origin, rounded, and times `scales` unless that is NULL. Zeros fill the last
 * vector. True if any x differs from the origin. It is always inlined, so that the test of
 * `scales` leaves the loop. */
static inline __attribute__((always_inline)) bool
pack_shifted(const double *x, size_t rows, double origin, const double *scales, double *packed)
{
    const vec shift = splat(origin);
    mask difference_bits = {0};

    size_t i = 0;
    for (; i + LANES <= rows; i += LANES) {
        const vec difference = load(x + i) - shift;
        store(packed + i, scales ? difference * load(scales + i) : difference);
        difference_bits |= (mask)difference;
    }

    if (i < rows) {
        const vec difference = load_part(x + i, rows - i, origin) - shift;
        store(packed + i, scales ? difference * load_part(scales + i, rows - i, 0) : difference);
        difference_bits |= (mask)difference;
    }
    return any_nonzero(difference_bits);
}

/* a'b in plain doubles. It reads whole vectors, so `rows` is a multiple of LANES or the columns are
 * padded with zeros. Four separate sums keep one multiply-add from waiting for the last. */
static inline double padded_dot(const double *a, const double *b, size_t rows)
{
    enum { CHAINS = 4 };
    vec sums[CHAINS] = {{0}};

    size_t i = 0;
    for (; i + CHAINS * LANES <= rows; i += CHAINS * LANES) {
        UNROLLED
        for (size_t k = 0; k < CHAINS; k++)
            sums[k] = multiply_add(load(a + i + k * LANES), load(b + i + k * LANES), sums[k]);
    }
    for (; i < rows; i += LANES)
        sums[0] = multiply_add(load(a + i), load(b + i), sums[0]);

    return lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/* The triangle of products is cut into panels of `width` columns. If one must be narrower, it is
 * the first, since the triangle is shortest there and its tiles waste least. */
static inline size_t first_panel_width(size_t columns, size_t width)
{
    return (columns - 1) % width + 1;
}

/* Prefetching */

enum { LINE_BYTES = 64, LINES_PER_COLUMN = VRI_BLOCK * sizeof(double) / LINE_BYTES };

/* Asks for the next block's memory a few cache lines at a time, so that it arrives during the
 * arithmetic. It guesses that each column goes on where this block's ends. */
typedef struct prefetcher {
    const vri_strip *columns; /* without the constant */
    size_t next_line;         /* counting through all the columns */
    size_t line_count;
    size_t lines_per_step;
} prefetcher;

/* Spreads the work over about `steps` calls of prefetch_step(). */
static inline prefetcher start_prefetch(const vri_block *block, size_t columns, size_t steps)
{
    const bool may_have_next = block->rows == VRI_BLOCK;
    const size_t line_count = may_have_next ? (columns - 1) * LINES_PER_COLUMN : 0;

    return (prefetcher){
        .columns = block->columns + 1,
        .line_count = line_count,
        .lines_per_step = line_count / vri_max_size(steps, 1) + 1,
    };
}

static inline void prefetch_step(prefetcher *ahead)
{
    enum { FOR_READING = 0, INTO_SECOND_CACHE = 2 };

    for (size_t i = 0; i < ahead->lines_per_step && ahead->next_line < ahead->line_count; i++) {
        const size_t column = ahead->next_line / LINES_PER_COLUMN;
        const size_t line = LINES_PER_COLUMN + ahead->next_line % LINES_PER_COLUMN;
        const uintptr_t address = (uintptr_t)ahead->columns[column].hi + line * LINE_BYTES;

        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the array. */
        __builtin_prefetch((const void *)address, FOR_READING, INTO_SECOND_CACHE);
        ahead->next_line++;
    }
}

#endif
