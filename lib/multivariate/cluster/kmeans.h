/* A fitted k-means clustering. Clusters count from 0, as they first appear among the rows. */
#ifndef VRI_KMEANS_H
#define VRI_KMEANS_H

#include "kernel/random.h"
#include "multivariate/fingerprint.h"
#include "multivariate/space.h"

struct vr_kmeans {
    vr_model model;
    vri_space space;    /* after the fit, its points are only the sample for silhouettes */
    vri_matrix centres; /* a column each, in the space */
    vri_matrix means;   /* a row each, in the variables' units */

    double *sizes;
    double *sums_of_squares; /* within each cluster */
    double between;          /* the sum of squares between them */

    int32_t *clusters; /* of every row */
    int32_t *sample_clusters;
    vri_fingerprint fingerprint;
};

static inline vri_space_options vri_kmeans_space_options(const vr_kmeans_options *options)
{
    return (vri_space_options){
        .variable_weights = options->variable_weights,
        .standardize = options->standardize,
    };
}

/* Fills in the centres, clusters and sums of squares from the best of the starts. */
vr_status vri_kmeans_search(vr_context *ctx, vr_kmeans *fit, vri_random *random);

#endif
