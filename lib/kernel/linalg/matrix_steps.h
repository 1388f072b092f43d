/* Small steps on dense matrices, built on matrix.h. */
#ifndef VRI_MATRIX_STEPS_H
#define VRI_MATRIX_STEPS_H

#include <string.h>

#include "kernel/linalg/matrix.h"

static inline double *vri_matrix_column(vri_matrix matrix, size_t j)
{
    return &VRI_AT(matrix, 0, j);
}

/* Column k of `to` becomes column j of `from`. */
static inline void vri_copy_column(vri_matrix to, size_t k, vri_matrix from, size_t j)
{
    memcpy(vri_matrix_column(to, k), vri_matrix_column(from, j), to.rows * sizeof(double));
}

static inline void vri_set_symmetric(vri_matrix matrix, size_t i, size_t j, double value)
{
    VRI_AT(matrix, i, j) = value;
    VRI_AT(matrix, j, i) = value;
}

/* Copies a matrix's values into a pool, and points it at the copy. */
vr_status vri_matrix_keep(vr_context *ctx, vri_pool *pool, vri_matrix *matrix);

/* These put their results in scratch. A singular matrix gives VR_ERROR_DATA. */
vr_status vri_identity_matrix(vr_context *ctx, size_t order, vri_matrix *identity);
vr_status vri_invert(vr_context *ctx, vri_matrix a, vri_matrix *inverse);

/* These work in place. */
void vri_transpose_square(vri_matrix matrix);
void vri_centre_columns(vri_matrix matrix);
void vri_scale_column(vri_matrix matrix, size_t j, double by);

/* 1 or -1: the factor that makes the column's element of largest magnitude positive. */
double vri_column_sign(vri_matrix matrix, size_t j);

double vri_column_sum_sq(vri_matrix matrix, size_t j);

#endif
