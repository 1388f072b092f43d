/* Adds a block's cross-products to a total, to about 29 digits, in four operations a product.
 *
 * It is a compensated dot product, as in Ogita, Rump and Oishi (2005), "Accurate sum and dot
 * product": beside the rounded sum runs a second sum, of the rounding errors. Their method takes
 * ten operations, because it cannot know whether the sum or the next term is the larger. Here the
 * sum starts from a bias that makes it always the larger, as in Rump (2009), "Ultimately fast
 * accurate summation". For columns a and b, whose norms in this block are |a| and |b|:
 *
 *     sum = bias = 4 |a| |b|
 *     for each row i:
 *         next = fma(a[i], b[i], sum)            rounded once
 *         lost += fma(a[i], b[i], sum - next)    what that rounding left out
 *         sum = next
 *     a'b = (sum - bias) + lost
 *
 * By the Cauchy-Schwarz inequality no partial sum of products exceeds |a| |b|, so `sum` stays
 * between 3 and 5 times |a| |b|. Doubles within a factor of two of each other subtract exactly
 * (Sterbenz's lemma), so neither sum - next nor sum - bias is rounded. Only `lost` is, and it is
 * some 1e-16 of the whole. */
#include "kernel/linalg/crossprod.h"
#include "kernel/simd/packing.h"

enum { BIAS_IN_NORMS = 4 };

/* A tile multiplies TILE_HEIGHT columns by TILE_WIDTH others. Six sums hide the multiply-add's
 * delay, and with their errors just fill AVX2's registers. Clang spills some of those, which costs
 * more than having only four. */
#if defined(__clang__) && defined(__x86_64__)
enum { TILE_HEIGHT = 2 };
#else
enum { TILE_HEIGHT = 3 };
#endif
enum { TILE_WIDTH = 2, TILE_CELLS = TILE_HEIGHT * TILE_WIDTH };

/* Packing. Each column becomes sqrt(w) (x - origin), as a high part and perhaps a low part. */

/* Given hi = column.hi - origin as it was rounded, makes hi + lo the whole column less its origin.
 * True if any of lo is not zero. */
static bool pack_low_parts(vri_strip column, size_t rows, double origin, double *hi, double *lo)
{
    mask low_bits = {0};

    for (size_t i = 0; i < rows; i += LANES) {
        const vec shifted = load(hi + i);
        const vec x = load_part(column.hi + i, rows - i, origin);
        vec lost = sum_error(x, splat(-origin), shifted);

        /* After the shift, the column's own low part may be large enough to belong in hi. */
        if (column.lo) {
            const vec low = lost + load_part(column.lo + i, rows - i, 0);
            const vec high = shifted + low;
            store(hi + i, high);
            lost = sum_error(shifted, low, high);
        }

        store(lo + i, lost);
        low_bits |= (mask)lost;
    }
    return any_nonzero(low_bits);
}

static vri_strip pack_weight_roots(const vri_block *block, const vri_packing *packing)
{
    double *hi = packing->roots;
    double *lo = packing->roots + packing->stride;

    for (size_t i = 0; i < block->rows; i++) {
        const vri_dd root = vri_dd_sqrt(vri_dd_of(block->weights[i]));
        hi[i] = root.hi;
        lo[i] = root.lo;
    }
    return (vri_strip){.hi = hi, .lo = lo};
}

static void pack_block(vri_crossprod *total, const vri_block *block, const vri_packing *packing)
{
    const size_t rows = block->rows;
    const vri_strip roots = block->weights ? pack_weight_roots(block, packing) : (vri_strip){0};

    for (size_t j = 0; j < total->columns; j++) {
        const vri_strip column = block->columns[j];
        const double origin = total->origin[j];
        double *hi = packing->hi + j * packing->stride;
        double *lo = packing->lo + j * packing->stride;

        total->nonzero[j] |= pack_shifted(column.hi, rows, origin, NULL, hi);

        const bool may_have_lo = origin != 0 || column.lo;
        bool has_lo = may_have_lo && pack_low_parts(column, rows, origin, hi, lo);

        if (block->weights) {
            const vri_strip shifted = {.hi = hi, .lo = has_lo ? lo : NULL};
            const vri_strip weighted = VRI_BUILD(vri_multiply_strips)(shifted, roots, rows, hi, lo);
            has_lo = weighted.lo != NULL;
        }

        packing->has_lo[j] = has_lo;
        packing->norms[j] = sqrt(padded_dot(hi, hi, rows));
    }
}

/* Multiplying */

/* One step of the method above. Without a fused multiply-add the product is rounded too, and its
 * error is found separately. */
static inline void add_product(vec a, vec b, vec *sum, vec *lost)
{
#ifdef FUSED
    const vec next = FUSED(a, b, *sum);
    *lost += FUSED(a, b, *sum - next);
#else
    const vec product = a * b;
    const vec next = *sum + product;
    *lost += ((*sum - next) + product) + product_error(a, b, product);
#endif
    *sum = next;
}

/* Multiplies the high parts of TILE_HEIGHT columns from i by those of columns j and j + 1. The
 * products go to left[i] onwards and to right[i] onwards. Each lane sums its own share of the rows.
 * Cells 2 k and 2 k + 1 of the tile are the left and right products of column i + k. */
static inline void multiply_tile(const vri_packing *packing, size_t rows, size_t i, size_t j,
                                 vri_dd *left, vri_dd *right)
{
    const size_t stride = packing->stride;
    const double *a = packing->hi + i * stride;
    const double *b = packing->hi + j * stride;

    vec biases[TILE_CELLS];
    vec sums[TILE_CELLS];
    vec lost[TILE_CELLS] = {{0}};
    UNROLLED
    for (size_t cell = 0; cell < TILE_CELLS; cell++) {
        const double a_norm = packing->norms[i + cell / TILE_WIDTH];
        const double b_norm = packing->norms[j + cell % TILE_WIDTH];
        biases[cell] = splat(a_norm) * splat(BIAS_IN_NORMS * b_norm);
        sums[cell] = biases[cell];
    }

    for (size_t row = 0; row < rows; row += LANES) {
        const vec b_left = load(b + row);
        const vec b_right = load(b + stride + row);

        UNROLLED
        for (size_t k = 0; k < TILE_HEIGHT; k++) {
            const vec a_k = load(a + k * stride + row);
            add_product(a_k, b_left, &sums[2 * k], &lost[2 * k]);
            add_product(a_k, b_right, &sums[2 * k + 1], &lost[2 * k + 1]);
        }
    }

    /* Without their bias, the lanes are multiples of one last place and total at most |a| |b|. So
     * they too add exactly. */
    UNROLLED
    for (size_t k = 0; k < TILE_HEIGHT; k++) {
        const vec parts[4] = {
            sums[2 * k] - biases[2 * k],
            lost[2 * k],
            sums[2 * k + 1] - biases[2 * k + 1],
            lost[2 * k + 1],
        };
        double hi_lo_pairs[4];
        lane_sums(parts, hi_lo_pairs);

        memcpy(&left[i + k], &hi_lo_pairs[0], sizeof *left);
        memcpy(&right[i + k], &hi_lo_pairs[2], sizeof *right);
    }
}

/* Adding to the total */

static inline void add_to_cell(vri_crossprod *total, size_t i, size_t j, vri_dd product)
{
    vri_dd *cell = &total->sums[vri_upper(i, j)];
    *cell = vri_dd_add(*cell, product);
}

/* Adds products[0] to products[j], which reach down to the diagonal. */
static inline void add_to_column(vri_crossprod *total, size_t j, const vri_dd *products)
{
    size_t i = 0;
    for (; i + LANES <= j + 1; i += LANES)
        add_dd(total->sums + vri_upper(0, j) + i, load_dd(products + i));
    for (; i <= j; i++)
        add_to_cell(total, i, j, products[i]);
}

/* (a + a_lo)'(b + b_lo) = a'b + a'b_lo + a_lo'b + a_lo'b_lo. A low part is 1e-16 of its column, so
 * the two middle terms need only plain doubles, and the last is too small to matter. */
static void add_low_products(vri_crossprod *total, const vri_packing *packing, size_t rows)
{
    for (size_t j = 0; j < total->columns; j++) {
        if (!packing->has_lo[j])
            continue;

        const double *lo = packing->lo + j * packing->stride;
        for (size_t i = 0; i < total->columns; i++) {
            const double term = padded_dot(packing->hi + i * packing->stride, lo, rows);

            /* Off the diagonal, the other middle term comes with column i's low part. */
            add_to_cell(total, i, j, (vri_dd){.hi = 0, .lo = i == j ? 2 * term : term});
        }
    }
}

void VRI_BUILD(vri_add_exact)(vri_crossprod *total, const vri_block *block,
                              const vri_packing *packing)
{
    const size_t columns = total->columns;
    pack_block(total, block, packing);

    const size_t tile_count = columns * (columns + TILE_WIDTH) / (2 * TILE_CELLS);
    prefetcher next_block = start_prefetch(block, columns, tile_count);

    /* The products of a panel's two columns, with room for a tile that overhangs. */
    vri_dd *left = packing->products;
    vri_dd *right = left + columns + TILE_HEIGHT;

    /* A panel is the columns from j to before `end`, down to the diagonal. */
    size_t j = 0;
    for (size_t end = first_panel_width(columns, TILE_WIDTH); j < columns; end += TILE_WIDTH) {
        for (size_t i = 0; i < end; i += TILE_HEIGHT) {
            prefetch_step(&next_block);
            multiply_tile(packing, block->rows, i, j, left, right);
        }

        add_to_column(total, j, left);
        if (j + 1 < end)
            add_to_column(total, j + 1, right);
        j = end;
    }

    add_low_products(total, packing, block->rows);
}
