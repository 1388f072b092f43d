/* Inverses, and the scaling, centring and signing of columns. */
#include "kernel/linalg/matrix_steps.h"

#include <math.h>

/* Magnitudes this close are tied, so that rounding does not choose a column's sign. */
#define TIE_TOLERANCE 1e-12

vr_status vri_matrix_keep(vr_context *ctx, vri_pool *pool, vri_matrix *matrix)
{
    matrix->values = VRI_COPY(ctx, pool, matrix->values, matrix->rows * matrix->columns);
    VRI_ALLOCATED(matrix->values);
    return VR_OK;
}

vr_status vri_identity_matrix(vr_context *ctx, size_t order, vri_matrix *identity)
{
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, order, order, identity));
    for (size_t j = 0; j < order; j++)
        VRI_AT(*identity, j, j) = 1;
    return VR_OK;
}

vr_status vri_invert(vr_context *ctx, vri_matrix a, vri_matrix *inverse)
{
    vri_matrix identity;
    VRI_TRY(vri_identity_matrix(ctx, a.rows, &identity));
    return vri_solve(ctx, a, identity, inverse);
}

void vri_transpose_square(vri_matrix matrix)
{
    for (size_t j = 1; j < matrix.columns; j++) {
        for (size_t i = 0; i < j; i++) {
            const double mirror = VRI_AT(matrix, j, i);
            VRI_AT(matrix, j, i) = VRI_AT(matrix, i, j);
            VRI_AT(matrix, i, j) = mirror;
        }
    }
}

void vri_centre_columns(vri_matrix matrix)
{
    for (size_t j = 0; j < matrix.columns; j++) {
        double mean = 0;
        for (size_t i = 0; i < matrix.rows; i++)
            mean += VRI_AT(matrix, i, j) / (double)matrix.rows;

        for (size_t i = 0; i < matrix.rows; i++)
            VRI_AT(matrix, i, j) -= mean;
    }
}

void vri_scale_column(vri_matrix matrix, size_t j, double by)
{
    for (size_t i = 0; i < matrix.rows; i++)
        VRI_AT(matrix, i, j) *= by;
}

double vri_column_sign(vri_matrix matrix, size_t j)
{
    double largest = 0;
    for (size_t i = 0; i < matrix.rows; i++) {
        const double element = VRI_AT(matrix, i, j);
        if (fabs(element) > fabs(largest) * (1 + TIE_TOLERANCE)) /* the first of a tie wins */
            largest = element;
    }
    return largest < 0 ? -1 : 1;
}

double vri_column_sum_sq(vri_matrix matrix, size_t j)
{
    double sum = 0;
    for (size_t i = 0; i < matrix.rows; i++)
        sum += VRI_AT(matrix, i, j) * VRI_AT(matrix, i, j);
    return sum;
}
