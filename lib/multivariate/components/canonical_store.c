#include "multivariate/common_store.h"
#include "multivariate/components/canonical.h"

vr_status vri_canonical_store(vri_store *store, vr_model *model)
{
    vr_canonical *c = (vr_canonical *)model;
    VRI_TRY(vri_store_scoring(store, &c->scoring));
    const size_t pairs = c->scoring.weights.columns / 2;
    VRI_TRY(vri_store_count(store, "pairs", &c->count, pairs, pairs));
    return vri_store_numbers(store, "correlations", &c->correlations, pairs);
}

VRI_DEFINE_LOADING(canonical, &vri_canonical_procedure)
