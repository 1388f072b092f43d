/* Data that are a symmetric matrix, and not rows. */
#ifndef VRI_MATRIX_INPUT_H
#define VRI_MATRIX_INPUT_H

#include "analysis/analysis.h"
#include "kernel/linalg/matrix.h"

/* The option by which an analysis takes a matrix in place of rows. */
#define VRI_MATRIX_ROWS(T)                                                                         \
    VRI_INTEGER(T, n, 0, VRI_AT_LEAST(2),                                                          \
                "the data are the correlation or covariance matrix of this many rows")

/* Refuses a square matrix that is not symmetric; `kind` says what it is of, for messages. A blank
 * takes its mirror's value, or on the diagonal `blank_diagonal`, unless that is NaN. */
vr_status vri_complete_symmetric(vr_context *ctx, const char *const *names, const char *kind,
                                 double blank_diagonal, vri_matrix a);

/* Ends the message that a matrix is not square. A triangle without its diagonal has a blank row. */
static inline const char *vri_blank_row_hint(size_t variables, size_t rows)
{
    return variables == rows + 1 ? "; a blank row is not read, so fill in the diagonal" : "";
}

/* Reads all the numeric columns of a dataset as a correlation or covariance matrix, into scratch.
 * Refuses one that no data could have. */
vr_status vri_read_covariances(vr_context *ctx, const vr_dataset *data, const char ***names,
                               vri_matrix *out);

/* Replaces a dataset, whose numeric columns are the covariance or correlation matrix of n rows, by
 * one that carries their sums. Does nothing if n is 0. */
vr_status vri_sums_of_matrix(vr_context *ctx, double n, const vr_dataset **data);

#endif
