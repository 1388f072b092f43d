/* Dense matrices, and the one doorway to BLAS and LAPACK. Those print, exit or hang on an empty or
 * non-finite matrix, and some builds are not thread-safe, so no other file may call them. */
#ifndef VRI_MATRIX_H
#define VRI_MATRIX_H

#include "core/context.h"

typedef struct vri_matrix {
    double *values; /* by columns */
    size_t rows, columns;
} vri_matrix;

#define VRI_AT(matrix, i, j) ((matrix).values[(j) * (matrix).rows + (i)])

typedef enum vri_transpose { VRI_AS_IS, VRI_TRANSPOSED } vri_transpose;

/* A matrix of zeros. */
vr_status vri_matrix_new(vr_context *ctx, vri_pool *pool, size_t rows, size_t columns,
                         vri_matrix *out);

/* The functions below leave their inputs as they were, and put their results in scratch. */

vr_status vri_matrix_copy(vr_context *ctx, vri_matrix a, vri_matrix *out);

vr_status vri_multiply(vr_context *ctx, vri_matrix a, vri_transpose a_form, vri_matrix b,
                       vri_transpose b_form, vri_matrix *product);

/* Solves A X = B for square A. VR_ERROR_DATA if A is singular. */
vr_status vri_solve(vr_context *ctx, vri_matrix a, vri_matrix b, vri_matrix *x);

/* Eigenvalues of a symmetric matrix, largest first. `vectors` may be NULL; in each, the element of
 * largest magnitude is positive. */
vr_status vri_eigen(vr_context *ctx, vri_matrix a, double **values, vri_matrix *vectors);

/* A = U diag(values) V', thin, largest first. `u` and `v` may be NULL. */
vr_status vri_svd(vr_context *ctx, vri_matrix a, double **values, vri_matrix *u, vri_matrix *v);

#endif
