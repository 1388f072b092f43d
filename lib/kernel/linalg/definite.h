/* Small positive definite matrices in plain C, for inner loops and for programs with no LAPACK.
 * A matrix is kept by rows, and only its lower triangle is read. Nothing here allocates. */
#ifndef VRI_DEFINITE_H
#define VRI_DEFINITE_H

#include <stdbool.h>
#include <stddef.h>

/* Replaces the lower triangle of A by Cholesky's L, where A = L L'. Returns the order of the
 * largest leading block that is positive definite, and so `order` if all is well. If it is less,
 * that row holds its part of L, and on the diagonal the pivot that was not positive. */
size_t vri_definite_factor(double *a, size_t order);

/* These solve L x = b and L'x = b in place, with the leading `count` rows of L. */
void vri_definite_forward(const double *l, size_t order, size_t count, double *b);
void vri_definite_back(const double *l, size_t order, size_t count, double *b);

/* From L, the inverse of the leading block of A, as a full count x count matrix. */
void vri_definite_inverse(const double *l, size_t order, size_t count, double *inverse);

#endif
