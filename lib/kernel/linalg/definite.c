/* Cholesky's factorisation, as in Golub and Van Loan (2013), "Matrix Computations", section 4.2. */
#include "kernel/linalg/definite.h"

#include <math.h>

size_t vri_definite_factor(double *a, size_t order)
{
    for (size_t i = 0; i < order; i++) {
        double *row = a + i * order;
        vri_definite_forward(a, order, i, row);

        for (size_t k = 0; k < i; k++)
            row[i] -= row[k] * row[k];

        /* The negation also catches NaN. */
        if (!(row[i] > 0))
            return i;
        row[i] = sqrt(row[i]);
    }
    return order;
}

void vri_definite_forward(const double *l, size_t order, size_t count, double *b)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < i; k++)
            b[i] -= l[i * order + k] * b[k];
        b[i] /= l[i * order + i];
    }
}

void vri_definite_back(const double *l, size_t order, size_t count, double *b)
{
    for (size_t i = count; i-- > 0;) {
        for (size_t k = i + 1; k < count; k++)
            b[i] -= l[k * order + i] * b[k];
        b[i] /= l[i * order + i];
    }
}

void vri_definite_inverse(const double *l, size_t order, size_t count, double *inverse)
{
    for (size_t i = 0; i < count; i++) {
        double *row = inverse + i * count;
        for (size_t j = 0; j < count; j++)
            row[j] = i == j ? 1 : 0;

        vri_definite_forward(l, order, count, row);
        vri_definite_back(l, order, count, row);
    }
}
