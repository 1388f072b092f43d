/* Fitted principal components, as their charts read them. */
#ifndef VRI_PCA_H
#define VRI_PCA_H

#include "multivariate/scoring.h"

struct vr_pca {
    vri_scoring_model scoring;
    size_t count; /* of eigenvalues */
    double *eigenvalues;
    double total_variance;
    vri_matrix vectors; /* a column for each component that is kept */
};

static inline bool vri_pca_is_standardised(const vr_pca *pca)
{
    const vr_pca_options *options = pca->scoring.model.options;
    return options->matrix == VR_PCA_CORRELATION;
}

/* Each eigenvector times the SD of its component, in scratch. */
vr_status vri_pca_loadings(vr_context *ctx, const vr_pca *pca, vri_matrix *loadings);

#endif
