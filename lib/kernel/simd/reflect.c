/* QR by blocks of rows: one Householder reflection for each column. */
#include "kernel/optimise/marquardt.h"
#include "kernel/simd/vector.h"

static inline double dot(const double *a, const double *b, size_t n)
{
    vec sums = {0};
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        sums = multiply_add(load(a + i), load(b + i), sums);
    double sum = lane_sum(sums);
    for (; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline void add_multiple(double *y, double a, const double *x, size_t n)
{
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store(y + i, multiply_add(splat(a), load(x + i), load(y + i)));
    for (; i < n; i++)
        y[i] += a * x[i];
}

void VRI_BUILD(vri_absorb_rows)(double *r, size_t order, double *columns, size_t rows)
{
    for (size_t j = 0; j < order; j++) {
        const double *v = columns + j * rows;
        const double squares = dot(v, v, rows), top = r[vri_upper(j, j)];
        if (squares == 0)
            continue;
        const double norm = copysign(sqrt(top * top + squares), top), head = top + norm;
        r[vri_upper(j, j)] = -norm;
        for (size_t k = j + 1; k < order; k++) {
            const double along =
                (r[vri_upper(j, k)] + dot(v, columns + k * rows, rows) / head) / norm;
            r[vri_upper(j, k)] -= along * head;
            add_multiple(columns + k * rows, -along, v, rows);
        }
    }
}
