/* Updates the triangle R of a QR factorisation with a block of new rows, by one Householder
 * reflection for each column: Golub and Van Loan (2013), "Matrix Computations", section 5.1.
 *
 * The rows stand below R. In column j, let d be R's diagonal and v the new rows, and let s be the
 * norm of (d, v), with the sign of d so that d + s does not cancel. The reflection along
 * u = (d + s, v) takes (d, v) to (-s, 0). It takes a later column c = (R[j][k], w) to c - t u,
 * where
 *
 *     t = 2 u'c / u'u = (R[j][k] + v'w / (d + s)) / s. */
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

/* y += a x. */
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
        const double squares = dot(v, v, rows);
        if (squares == 0)
            continue;

        const double diagonal = r[vri_upper(j, j)];
        const double signed_norm = copysign(sqrt(diagonal * diagonal + squares), diagonal);
        const double u_first = diagonal + signed_norm;
        r[vri_upper(j, j)] = -signed_norm;

        for (size_t k = j + 1; k < order; k++) {
            double *w = columns + k * rows;
            double *r_jk = &r[vri_upper(j, k)];
            const double t = (*r_jk + dot(v, w, rows) / u_first) / signed_norm;

            *r_jk -= t * u_first;
            add_multiple(w, -t, v, rows);
        }
    }
}
