#include "multivariate/common_store.h"
#include "multivariate/components/factor.h"

vr_status vri_factor_store(vri_store *store, vr_model *model)
{
    vr_factor_analysis *f = (vr_factor_analysis *)model;
    VRI_TRY(vri_store_scoring(store, &f->scoring));
    const vri_matrix weights = f->scoring.weights;
    return vri_store_matrix(store, "loadings", &f->loadings, weights.rows, weights.columns);
}

VRI_DEFINE_LOADING(factor_analysis, &vri_factor_analysis_procedure)
