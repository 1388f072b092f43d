/* Whitening: the linear map that gives variables the identity as their covariance matrix. */
#ifndef VRI_WHITENING_H
#define VRI_WHITENING_H

#include "multivariate/scatter.h"

typedef struct vri_whitening {
    vri_dd *root;       /* R, where R'R is the sums of products */
    vri_matrix weights; /* upper triangular; x' weights has the identity as its covariance */
    double log_det;     /* of the covariance matrix */
} vri_whitening;

/* Refuses, by its name, a variable that is constant or redundant. `where` continues the message:
 * "" or " within classes". O(p^3) time. */
vr_status vri_scatter_whiten(vr_context *ctx, vri_pool *pool, const vri_scatter *scatter,
                             const char *where, vri_whitening *out);

/* y = weights' x. */
void vri_whiten_row(const vri_whitening *whitening, const double *x, double *y);

#endif
