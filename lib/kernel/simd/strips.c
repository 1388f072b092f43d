/* Linear combinations, dot products and elementwise products of a block's columns, with one row to
 * a lane. The double-double forms are compensated: beside each rounded sum runs a sum of what the
 * roundings lost. Ogita, Rump and Oishi (2005), "Accurate sum and dot product". */
#include "kernel/linalg/block.h"
#include "kernel/simd/packing.h"

static inline size_t round_up_to_vectors(size_t rows)
{
    return vri_divide_up(rows, LANES) * LANES;
}

/* Combinations: X c */

/* hi + lo += (c + c_lo) (x + x_lo), but for c_lo x_lo, which is too small to matter. */
static inline void add_multiple_of_column(vri_dd coefficient, vri_strip column, size_t rows,
                                          double *hi, double *lo)
{
    const vec c = splat(coefficient.hi);
    const vec c_lo = splat(coefficient.lo);

    for (size_t i = 0; i < rows; i += LANES) {
        const vec x = load_part(column.hi + i, rows - i, 0);
        const vec before = load(hi + i);
        const vec product = c * x;
        const vec sum = before + product;

        vec lost = multiply_add(c_lo, x, product_error(c, x, product));
        if (column.lo)
            lost = multiply_add(c, load_part(column.lo + i, rows - i, 0), lost);
        lost += sum_error(before, product, sum);

        store(hi + i, sum);
        store(lo + i, load(lo + i) + lost);
    }
}

void VRI_BUILD(vri_combine)(const vri_block *block, const vri_dd *coefficients, size_t count,
                            double *hi, double *lo)
{
    const size_t rows = block->rows;
    memset(hi, 0, round_up_to_vectors(rows) * sizeof *hi);
    memset(lo, 0, round_up_to_vectors(rows) * sizeof *lo);

    for (size_t j = 0; j < count; j++)
        if (coefficients[j].hi != 0)
            add_multiple_of_column(coefficients[j], block->columns[j], rows, hi, lo);

    /* Where the terms cancelled, what was lost may be as large as the sum. Make hi the double
     * nearest to the whole. */
    for (size_t i = 0; i < rows; i += LANES) {
        const vec sum = load(hi + i);
        const vec lost = load(lo + i);
        const vec whole = sum + lost;

        store(hi + i, whole);
        store(lo + i, sum_error(sum, lost, whole));
    }
}

void VRI_BUILD(vri_combine_plainly)(const vri_block *block, const vri_dd *coefficients,
                                    size_t count, double *sums)
{
    const size_t rows = block->rows;
    memset(sums, 0, round_up_to_vectors(rows) * sizeof *sums);

    for (size_t j = 0; j < count; j++) {
        const vec c = splat(coefficients[j].hi);
        const double *column = block->columns[j].hi;

        for (size_t i = 0; i < rows; i += LANES) {
            const vec x = load_part(column + i, rows - i, 0);
            store(sums + i, multiply_add(c, x, load(sums + i)));
        }
    }
}

/* Dot products: X'v */

void VRI_BUILD(vri_add_dots)(const vri_block *block, size_t count, const double *values,
                             vri_dd *sums)
{
    const size_t rows = block->rows;

    for (size_t j = 0; j < count; j++) {
        const vri_strip column = block->columns[j];
        vec sum = {0};
        vec lost = {0};

        for (size_t i = 0; i < rows; i += LANES) {
            const vec value = load_part(values + i, rows - i, 0);
            const vec x = load_part(column.hi + i, rows - i, 0);
            const vec product = value * x;
            const vec next = sum + product;

            lost += product_error(value, x, product) + sum_error(sum, product, next);
            if (column.lo)
                lost = multiply_add(value, load_part(column.lo + i, rows - i, 0), lost);
            sum = next;
        }

        for (size_t lane = 0; lane < LANES; lane++)
            sums[j] = vri_dd_add(sums[j], vri_two_sum(sum[lane], lost[lane]));
    }
}

void VRI_BUILD(vri_add_dots_plainly)(const vri_block *block, size_t count, const double *values,
                                     vri_dd *sums)
{
    const size_t vector_rows = block->rows / LANES * LANES;
    prefetcher next_block = start_prefetch(block, count, count);

    for (size_t j = 0; j < count; j++) {
        const double *x = block->columns[j].hi;
        double sum = padded_dot(x, values, vector_rows);
        for (size_t i = vector_rows; i < block->rows; i++)
            sum += x[i] * values[i];

        sums[j] = vri_dd_add(sums[j], vri_dd_of(sum));
        prefetch_step(&next_block);
    }
}

/* Element by element */

/* (x + x_lo) (y + y_lo), but for x_lo y_lo. */
vri_strip VRI_BUILD(vri_multiply_strips)(vri_strip a, vri_strip b, size_t rows, double *hi,
                                         double *lo)
{
    mask lost_bits = {0};

    for (size_t i = 0; i < rows; i += LANES) {
        const vec x = load_part(a.hi + i, rows - i, 0);
        const vec y = load_part(b.hi + i, rows - i, 0);
        const vec product = x * y;

        vec lost = product_error(x, y, product);
        if (a.lo)
            lost = multiply_add(load_part(a.lo + i, rows - i, 0), y, lost);
        if (b.lo)
            lost = multiply_add(x, load_part(b.lo + i, rows - i, 0), lost);

        const dd_vec whole = fast_two_sum(product, lost);
        store(hi + i, whole.hi);
        store(lo + i, whole.lo);
        lost_bits |= (mask)lost;
    }
    return (vri_strip){.hi = hi, .lo = any_nonzero(lost_bits) ? lo : NULL};
}

/* 0 x is zero if x is finite, and NaN if not. */
static inline mask nonzero_unless_finite(vec x)
{
    return (mask)(x * 0.0);
}

bool VRI_BUILD(vri_all_finite)(const double *values, size_t count)
{
    /* One core reads memory faster from several places than from one. */
    enum { STREAMS = 8 };
    const size_t stream_length = count / (STREAMS * LANES) * LANES;
    mask bits = {0};

    for (size_t i = 0; i < stream_length; i += LANES) {
        UNROLLED
        for (size_t stream = 0; stream < STREAMS; stream++)
            bits |= nonzero_unless_finite(load(values + stream * stream_length + i));
    }

    size_t i = STREAMS * stream_length;
    for (; i + LANES <= count; i += LANES)
        bits |= nonzero_unless_finite(load(values + i));
    bits |= nonzero_unless_finite(load_part(values + i, count - i, 0));

    return !any_nonzero(bits);
}
