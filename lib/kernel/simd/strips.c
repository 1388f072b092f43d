/* Arithmetic along the rows of a block. */
#include "kernel/linalg/block.h"
#include "kernel/simd/vector.h"

/* Ogita, Rump and Oishi (2005), "Accurate sum and dot product", with one row to a lane. */
void VRI_BUILD(vri_combine)(const vri_block *block, const vri_dd *coefficients, size_t count,
                            double *hi, double *lo)
{
    const size_t rows = block->rows, padded = vri_divide_up(rows, LANES) * LANES;
    memset(hi, 0, padded * sizeof *hi);
    memset(lo, 0, padded * sizeof *lo);
    for (size_t j = 0; j < count; j++) {
        if (coefficients[j].hi == 0)
            continue;
        const vri_strip column = block->columns[j];
        const vec c = splat(coefficients[j].hi), c_lo = splat(coefficients[j].lo);
        for (size_t i = 0; i < rows; i += LANES) {
            const vec x = load_part(column.hi + i, rows - i, 0);
            const vec before = load(hi + i), product = c * x, sum = before + product;
            vec lost = multiply_add(c_lo, x, product_error(c, x, product));
            if (column.lo)
                lost = multiply_add(c, load_part(column.lo + i, rows - i, 0), lost);
            store(hi + i, sum);
            store(lo + i, load(lo + i) + (lost + sum_error(before, product, sum)));
        }
    }
    for (size_t i = 0; i < rows; i += LANES) {
        const vec a = load(hi + i), b = load(lo + i);
        store(hi + i, a + b);
        store(lo + i, sum_error(a, b, a + b));
    }
}

void VRI_BUILD(vri_combine_plainly)(const vri_block *block, const vri_dd *coefficients,
                                    size_t count, double *sums)
{
    const size_t rows = block->rows;
    memset(sums, 0, vri_divide_up(rows, LANES) * LANES * sizeof *sums);
    for (size_t j = 0; j < count; j++) {
        const vec c = splat(coefficients[j].hi);
        const double *x = block->columns[j].hi;
        for (size_t i = 0; i < rows; i += LANES)
            store(sums + i, multiply_add(c, load_part(x + i, rows - i, 0), load(sums + i)));
    }
}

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

vri_strip VRI_BUILD(vri_multiply_strips)(vri_strip a, vri_strip b, size_t rows, double *hi,
                                         double *lo)
{
    mask inexact = {0};
    for (size_t i = 0; i < rows; i += LANES) {
        const vec x = load_part(a.hi + i, rows - i, 0), y = load_part(b.hi + i, rows - i, 0);
        const vec product = x * y;
        vec lost = product_error(x, y, product);
        if (a.lo)
            lost = multiply_add(load_part(a.lo + i, rows - i, 0), y, lost);
        if (b.lo)
            lost = multiply_add(x, load_part(b.lo + i, rows - i, 0), lost);
        const vec rounded = product + lost;
        store(hi + i, rounded);
        store(lo + i, lost - (rounded - product));
        inexact |= (mask)lost;
    }
    return (vri_strip){hi, any_nonzero(inexact) ? lo : NULL};
}

bool VRI_BUILD(vri_all_finite)(const double *values, size_t count)
{
    enum { STREAMS = 8 }; /* one core reads memory faster from several places than from one */
    mask bits = {0};      /* 0 x is NaN unless x is finite */
    const size_t stride = count / (STREAMS * LANES) * LANES;
    for (size_t i = 0; i < stride; i += LANES) {
        UNROLLED for (size_t k = 0; k < STREAMS; k++) bits |=
            (mask)(load(values + k * stride + i) * 0.0);
    }
    size_t i = STREAMS * stride;
    for (; i + LANES <= count; i += LANES)
        bits |= (mask)(load(values + i) * 0.0);
    return !any_nonzero(bits | (mask)(load_part(values + i, count - i, 0) * 0.0));
}
