/* The one-factor approximation to a correlation matrix, which Dunnett's distribution needs. */
#ifndef VRI_COMMON_FACTOR_H
#define VRI_COMMON_FACTOR_H

#include "kernel/linalg/matrix.h"

/* Fills in a loading for each row of `correlations`, whose diagonal must be 0, so that element
 * (i, j) is near loadings[i] loadings[j]. Gives the largest error that is left. */
double vri_fit_common_factor(vri_matrix correlations, double *loadings);

#endif
