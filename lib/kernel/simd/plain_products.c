/* Adds a block's cross-products to a total in plain doubles, by the tiles that packing.h describes.
 * It gives about 15 digits, at twice the speed of exact_products.c. */
#include "kernel/linalg/crossprod.h"
#include "kernel/simd/packing.h"

/* A tile multiplies three columns by four: twelve sums and four operands fill AVX2's sixteen
 * registers. */
enum { TILE_HEIGHT = 3, TILE_WIDTH = 4, TILE_CELLS = TILE_HEIGHT * TILE_WIDTH };

/* Each column becomes sqrt(w) (x - origin). */
static void pack_block(vri_crossprod *total, const vri_block *block, const vri_packing *packing)
{
    const size_t rows = block->rows;

    if (block->weights)
        for (size_t i = 0; i < rows; i++)
            packing->roots[i] = sqrt(block->weights[i]);

    for (size_t j = 0; j < total->columns; j++) {
        const double *x = block->columns[j].hi;
        const double origin = total->origin[j];
        double *packed = packing->hi + j * packing->stride;

        /* Two calls, so that each gets a loop of its own. */
        if (block->weights)
            total->nonzero[j] |= pack_shifted(x, rows, origin, packing->roots, packed);
        else
            total->nonzero[j] |= pack_shifted(x, rows, origin, NULL, packed);
    }
}

/* Adds the products of TILE_HEIGHT columns from i with the columns from j to before `end`. */
static inline void add_tile(vri_crossprod *total, const vri_packing *packing, size_t rows, size_t i,
                            size_t j, size_t end)
{
    const size_t stride = packing->stride;
    const double *a = packing->hi + i * stride;
    const double *b = packing->hi + j * stride;

    /* sums[k][m] is for columns j + k and i + m. Each lane sums its own share of the rows. */
    vec sums[TILE_WIDTH][TILE_HEIGHT] = {{{0}}};
    for (size_t row = 0; row < rows; row += LANES) {
        const vec a_0 = load(a + row);
        const vec a_1 = load(a + stride + row);
        const vec a_2 = load(a + 2 * stride + row);

        UNROLLED
        for (size_t k = 0; k < TILE_WIDTH; k++) {
            const vec b_k = load(b + k * stride + row);
            sums[k][0] = multiply_add(a_0, b_k, sums[k][0]);
            sums[k][1] = multiply_add(a_1, b_k, sums[k][1]);
            sums[k][2] = multiply_add(a_2, b_k, sums[k][2]);
        }
    }

    double products[TILE_HEIGHT][TILE_WIDTH];
    UNROLLED
    for (size_t m = 0; m < TILE_HEIGHT; m++) {
        const vec across[TILE_WIDTH] = {sums[0][m], sums[1][m], sums[2][m], sums[3][m]};
        lane_sums(across, products[m]);
    }

    /* A tile may reach below the diagonal, where the total keeps nothing. */
    for (size_t k = 0; j + k < end; k++) {
        vri_dd *column = total->sums + vri_upper(0, j + k);

        UNROLLED
        for (size_t m = 0; m < TILE_HEIGHT; m++)
            if (i + m <= j + k)
                column[i + m].hi += products[m][k];
    }
}

void VRI_BUILD(vri_add_plain)(vri_crossprod *total, const vri_block *block,
                              const vri_packing *packing)
{
    const size_t columns = total->columns;
    pack_block(total, block, packing);

    const size_t tile_count = columns * columns / (2 * TILE_CELLS) + 1;
    prefetcher next_block = start_prefetch(block, columns, tile_count);

    /* A panel is the columns from j to before `end`, down to the diagonal. */
    size_t j = 0;
    for (size_t end = first_panel_width(columns, TILE_WIDTH); j < columns; end += TILE_WIDTH) {
        for (size_t i = 0; i < end; i += TILE_HEIGHT) {
            prefetch_step(&next_block);
            add_tile(total, packing, block->rows, i, j, end);
        }
        j = end;
    }
}
