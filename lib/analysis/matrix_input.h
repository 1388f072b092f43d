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

/* The value of that option; 0 if it is not set, or the procedure does not run from sums. */
double vri_matrix_rows(const vri_procedure *procedure, const void *options);

/* Replaces rows, whose numeric columns are the covariance or correlation matrix of n rows, by the
 * sums of those. Refuses a matrix that no data could have. */
vr_status vri_sums_of_matrix(vr_context *ctx, double n, vri_analysis_input *input);

#endif
