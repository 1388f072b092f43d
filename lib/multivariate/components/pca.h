#ifndef VRI_PCA_H
#define VRI_PCA_H

#include "multivariate/scatter.h"
#include "multivariate/scoring.h"

struct vr_pca {
    vri_scoring_model scoring;
    size_t count; /* of eigenvalues */
    double *eigenvalues, total_variance;
    vri_matrix vectors;
};

vr_status vri_pca_store(vri_store *store, vr_model *model);

#endif
