#include "multivariate/cluster/kmeans.h"
#include "multivariate/common_store.h"

vr_status vri_kmeans_store(vri_store *store, vr_model *model)
{
    vr_kmeans *m = (vr_kmeans *)model;
    size_t count = m->centres.columns;
    VRI_TRY(vri_store_centred_design(store, &m->space.design, &m->space.centre));
    const size_t p = m->space.design.p - 1;
    VRI_TRY(vri_store_numbers(store, "scales", &m->space.scales, p));
    VRI_TRY(vri_store_count(store, "clusters", &count, 1, INT32_MAX));
    VRI_TRY(vri_store_matrix(store, "centres", &m->centres, p, count));
    VRI_TRY(vri_store_matrix(store, "means", &m->means, count, p));
    return vri_store_numbers(store, "sums_of_squares", &m->sums_of_squares, count);
}

VRI_DEFINE_LOADING(kmeans, &vri_kmeans_procedure)
