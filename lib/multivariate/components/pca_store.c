#include "multivariate/common_store.h"
#include "multivariate/components/pca.h"

vr_status vri_pca_store(vri_store *store, vr_model *model)
{
    vr_pca *pca = (vr_pca *)model;
    VRI_TRY(vri_store_scoring(store, &pca->scoring));
    const size_t p = pca->scoring.weights.rows, kept = pca->scoring.weights.columns;
    VRI_TRY(vri_store_count(store, "components", &pca->count, kept, p));
    VRI_TRY(vri_store_numbers(store, "eigenvalues", &pca->eigenvalues, pca->count));
    return vri_store_matrix(store, "eigenvectors", &pca->vectors, p, kept);
}

VRI_DEFINE_LOADING(pca, &vri_pca_procedure)
