#ifndef VRI_KMEANS_H
#define VRI_KMEANS_H

#include "multivariate/fingerprint.h"
#include "multivariate/space.h"

struct vr_kmeans {
    vr_model model;
    vri_space space;    /* its points are only the sample */
    vri_matrix centres; /* a column each, in the space */
    vri_matrix means;   /* a row each, in the variables' units */
    double *sizes, *sums_of_squares, between;
    int32_t *clusters, *sample_clusters;
    vri_fingerprint fingerprint;
};

vr_status vri_kmeans_store(vri_store *store, vr_model *model);

#endif
