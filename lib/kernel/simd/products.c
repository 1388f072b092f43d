/* The cross-product kernels. A block is packed (shifted, weighted and padded with zeros), and then
 * multiplied in tiles whose sums stay in registers. */
#include "kernel/linalg/crossprod.h"
#include "kernel/simd/vector.h"

/* Asks for the next block's memory a little at a time, so that it arrives during the arithmetic. */
typedef struct prefetcher {
    const vri_strip *columns;
    size_t line, lines, each_tile;
} prefetcher;

enum { LINE = 64, LINES = VRI_BLOCK * sizeof(double) / LINE };

static prefetcher start_prefetch(const vri_block *block, size_t columns, size_t tiles)
{
    const size_t lines = block->rows == VRI_BLOCK ? (columns - 1) * LINES : 0;
    return (prefetcher){block->columns + 1, 0, lines, lines / vri_max_size(tiles, 1) + 1};
}

static inline void prefetch(prefetcher *p)
{
    for (size_t i = 0; i < p->each_tile && p->line < p->lines; i++, p->line++) {
        const uintptr_t column = (uintptr_t)p->columns[p->line / LINES].hi;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the array. */
        __builtin_prefetch((const void *)(column + (LINES + p->line % LINES) * LINE), 0, 2);
    }
}

/* A tile that is not full wastes least at the triangle's tip. */
static size_t first_width(size_t columns, size_t width)
{
    return (columns - 1) % width + 1;
}

static inline void accumulate(vri_crossprod *total, size_t i, size_t j, vri_dd sum)
{
    vri_dd *cell = &total->sums[vri_upper(i, j)];
    *cell = vri_dd_add(*cell, sum);
}

static inline double dot(const double *a, const double *b, size_t rows)
{
    vec sums[4] = {{0}};
    size_t i = 0;
    for (; i + 4 * LANES <= rows; i += 4 * LANES) {
        UNROLLED for (size_t k = 0; k < 4; k++) sums[k] =
            multiply_add(load(a + i + k * LANES), load(b + i + k * LANES), sums[k]);
    }
    for (; i < rows; i += LANES)
        sums[0] = multiply_add(load(a + i), load(b + i), sums[0]);
    return lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/* hi = x - origin, rounded, and times `scales` unless that is NULL. True if any is not zero. */
static inline __attribute__((always_inline)) bool
pack_shifted(const double *x, size_t rows, double origin, const double *scales, double *hi)
{
    const vec shift = splat(origin);
    mask bits = {0};
    size_t i = 0;
    for (; i + LANES <= rows; i += LANES) {
        const vec difference = load(x + i) - shift;
        store(hi + i, scales ? difference * load(scales + i) : difference);
        bits |= (mask)difference;
    }
    if (i < rows) {
        const vec difference = load_part(x + i, rows - i, origin) - shift;
        store(hi + i, scales ? difference * load_part(scales + i, rows - i, 0) : difference);
        bits |= (mask)difference;
    }
    return any_nonzero(bits);
}

/* lo = what hi lacks of the column less its origin. True if any is not zero. */
static bool pack_remainder(vri_strip column, size_t rows, double origin, double *hi, double *lo)
{
    mask bits = {0};
    for (size_t i = 0; i < rows; i += LANES) {
        const vec rounded = load(hi + i);
        vec lost = sum_error(load_part(column.hi + i, rows - i, origin), splat(-origin), rounded);
        if (column.lo) {
            const vec low = lost + load_part(column.lo + i, rows - i, 0);
            store(hi + i, rounded + low);
            lost = sum_error(rounded, low, rounded + low);
        }
        store(lo + i, lost);
        bits |= (mask)lost;
    }
    return any_nonzero(bits);
}

static void pack_exact(vri_crossprod *total, const vri_block *block, const vri_packing *p)
{
    const size_t rows = block->rows;
    const vri_strip roots = {p->roots, p->roots + p->stride};
    for (size_t i = 0; block->weights && i < rows; i++) {
        const vri_dd root = vri_dd_sqrt(vri_dd_of(block->weights[i]));
        p->roots[i] = root.hi;
        p->roots[p->stride + i] = root.lo;
    }
    for (size_t j = 0; j < total->columns; j++) {
        const vri_strip column = block->columns[j];
        const double origin = total->origin[j];
        double *hi = p->hi + j * p->stride, *lo = p->lo + j * p->stride;
        total->nonzero[j] |= pack_shifted(column.hi, rows, origin, NULL, hi);
        bool has_lo = (origin != 0 || column.lo) && pack_remainder(column, rows, origin, hi, lo);
        if (block->weights) {
            const vri_strip shifted = {hi, has_lo ? lo : NULL};
            has_lo = VRI_BUILD(vri_multiply_strips)(shifted, roots, rows, hi, lo).lo != NULL;
        }
        p->has_lo[j] = has_lo;
        p->norms[j] = sqrt(dot(hi, hi, rows));
    }
}

/* Adds a b to a sum that started at 4 |a| |b|. The sum stays so large that the step which it takes
 * is exact, and so a second multiply-add finds the rounding error: four operations in all. */
static inline void add_product(vec a, vec b, vec *sum, vec *lost)
{
#ifdef FUSED
    const vec next = FUSED(a, b, *sum);
    *lost += FUSED(a, b, *sum - next);
#else
    const vec product = a * b, next = *sum + product;
    *lost += ((*sum - next) + product) + product_error(a, b, product);
#endif
    *sum = next;
}

/* Six sums hide the multiply-add's delay, and with their errors just fill AVX2's registers. Clang
 * spills some of those, which costs more than having only four. */
#if defined(__clang__) && defined(__x86_64__)
enum { TALL = 2, CELLS = 4 };
#else
enum { TALL = 3, CELLS = 6 };
#endif

/* Sets rows i onwards of the products with columns j and j + 1. */
static inline void exact_tile(const vri_packing *p, size_t rows, size_t i, size_t j, vri_dd *first,
                              vri_dd *second)
{
    const size_t stride = p->stride;
    const double *a = p->hi + i * stride, *b = p->hi + j * stride;
    vec starts[CELLS], sums[CELLS], lost[CELLS] = {{0}};
    UNROLLED for (size_t k = 0; k < CELLS; k++) sums[k] = starts[k] =
        splat(p->norms[i + k / 2]) * splat(4 * p->norms[j + k % 2]);
    for (size_t r = 0; r < rows; r += LANES) {
        const vec b0 = load(b + r), b1 = load(b + stride + r);
        UNROLLED for (size_t k = 0; k < TALL; k++)
        {
            const vec ak = load(a + k * stride + r);
            add_product(ak, b0, &sums[2 * k], &lost[2 * k]);
            add_product(ak, b1, &sums[2 * k + 1], &lost[2 * k + 1]);
        }
    }
    /* The lanes share one grid and total at most |a| |b|, so they too add exactly. */
    UNROLLED for (size_t k = 0; k < CELLS; k += 2)
    {
        double parts[4];
        lane_sums((vec[]){sums[k] - starts[k], lost[k], sums[k + 1] - starts[k + 1], lost[k + 1]},
                  parts);
        memcpy(&first[i + k / 2], parts, sizeof *first);
        memcpy(&second[i + k / 2], parts + 2, sizeof *second);
    }
}

static inline void accumulate_column(vri_crossprod *total, size_t j, const vri_dd *products)
{
    size_t i = 0;
    for (; i + LANES <= j + 1; i += LANES)
        add_dd(total->sums + vri_upper(0, j) + i, load_dd(products + i));
    for (; i <= j; i++)
        accumulate(total, i, j, products[i]);
}

/* A low part is 1e-16 of its column, so its products need only double precision. */
static void add_low_parts(vri_crossprod *total, const vri_packing *p, size_t rows)
{
    for (size_t j = 0; j < total->columns; j++)
        for (size_t i = 0; p->has_lo[j] && i < total->columns; i++) {
            const double sum = dot(p->hi + i * p->stride, p->lo + j * p->stride, rows);
            accumulate(total, i, j, (vri_dd){0, i == j ? 2 * sum : sum});
        }
}

void VRI_BUILD(vri_add_exact)(vri_crossprod *total, const vri_block *block, const vri_packing *p)
{
    const size_t columns = total->columns;
    pack_exact(total, block, p);
    prefetcher next = start_prefetch(block, columns, columns * (columns + 2) / (2 * CELLS));
    vri_dd *first = p->products, *second = first + columns + TALL;
    for (size_t j = 0, end = first_width(columns, 2); j < columns; j = end, end += 2) {
        for (size_t i = 0; i < end; i += TALL) {
            prefetch(&next);
            exact_tile(p, block->rows, i, j, first, second);
        }
        accumulate_column(total, j, first);
        if (j + 1 < end)
            accumulate_column(total, j + 1, second);
    }
    add_low_parts(total, p, block->rows);
}

static void pack_plain(vri_crossprod *total, const vri_block *block, const vri_packing *p)
{
    const size_t rows = block->rows;
    for (size_t i = 0; block->weights && i < rows; i++)
        p->roots[i] = sqrt(block->weights[i]);
    for (size_t j = 0; j < total->columns; j++) {
        double *hi = p->hi + j * p->stride;
        const double *x = block->columns[j].hi;
        total->nonzero[j] |= block->weights ? pack_shifted(x, rows, total->origin[j], p->roots, hi)
                                            : pack_shifted(x, rows, total->origin[j], NULL, hi);
    }
}

/* Three columns by four: twelve sums and four operands fill AVX2's sixteen registers. */
static inline void plain_tile(vri_crossprod *total, const vri_packing *p, size_t rows, size_t i,
                              size_t j, size_t end)
{
    const size_t stride = p->stride;
    const double *a = p->hi + i * stride, *b = p->hi + j * stride;
    vec sums[4][3] = {{{0}}};
    for (size_t r = 0; r < rows; r += LANES) {
        const vec a0 = load(a + r), a1 = load(a + stride + r), a2 = load(a + 2 * stride + r);
        UNROLLED for (size_t k = 0; k < 4; k++)
        {
            const vec bk = load(b + k * stride + r);
            sums[k][0] = multiply_add(a0, bk, sums[k][0]);
            sums[k][1] = multiply_add(a1, bk, sums[k][1]);
            sums[k][2] = multiply_add(a2, bk, sums[k][2]);
        }
    }
    double parts[3][4];
    UNROLLED for (size_t m = 0; m < 3; m++)
        lane_sums((vec[]){sums[0][m], sums[1][m], sums[2][m], sums[3][m]}, parts[m]);
    for (size_t k = 0; j + k < end; k++) {
        vri_dd *column = total->sums + vri_upper(0, j + k);
        UNROLLED for (size_t m = 0; m < 3; m++) if (i + m <= j + k) column[i + m].hi += parts[m][k];
    }
}

void VRI_BUILD(vri_add_plain)(vri_crossprod *total, const vri_block *block, const vri_packing *p)
{
    const size_t columns = total->columns;
    pack_plain(total, block, p);
    prefetcher next = start_prefetch(block, columns, columns * columns / 24 + 1);
    for (size_t j = 0, end = first_width(columns, 4); j < columns; j = end, end += 4)
        for (size_t i = 0; i < end; i += 3) {
            prefetch(&next);
            plain_tile(total, p, block->rows, i, j, end);
        }
}

void VRI_BUILD(vri_add_dots_plainly)(const vri_block *block, size_t count, const double *values,
                                     vri_dd *sums)
{
    const size_t whole = block->rows / LANES * LANES;
    prefetcher next = start_prefetch(block, count, count);

    for (size_t j = 0; j < count; j++) {
        const double *x = block->columns[j].hi;
        double sum = dot(x, values, whole);
        for (size_t i = whole; i < block->rows; i++)
            sum += x[i] * values[i];

        sums[j] = vri_dd_add(sums[j], vri_dd_of(sum));
        prefetch(&next);
    }
}
