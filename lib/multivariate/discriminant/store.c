#include "multivariate/common_store.h"
#include "multivariate/discriminant/discriminant.h"

/* Predictions give a class by its place among the names, so no two may be the same. */
static vr_status store_classes(vri_store *store, vr_discriminant *d)
{
    vr_context *ctx = store->ctx;
    vri_string_set seen = {0};
    VRI_TRY(vri_store_count(store, "classes", &d->classes.count, 2, VRI_MAX_GROUPS));
    VRI_TRY(vri_store_texts(store, "class_names", &d->classes.names, d->classes.count));
    for (size_t k = 0, place; store->loading && k < d->classes.count; k++) {
        VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &seen, vri_span_of(d->classes.names[k]),
                                   &place));
        VRI_TRY(vri_store_require(store, "class_names", place == k));
    }
    return vri_store_numbers(store, "priors", &d->priors, d->classes.count);
}

static vr_status store_quadratic(vri_store *store, vr_discriminant *d, size_t p)
{
    size_t count = d->classes.count;
    VRI_TRY(vri_store_matrix(store, "class_offsets", &d->class_offsets, p, count));
    VRI_TRY(VRI_STORE_LIST(store, "covariances", d->separate, count));
    VRI_TRY(vri_store_require(store, "covariances", count == d->classes.count));
    for (vri_whitening *own = d->separate; own < d->separate + count; own++) {
        VRI_TRY(vri_store_matrix(store, "whitening", &own->weights, p, p));
        VRI_TRY(vri_store_number(store, "log_determinant", &own->log_det));
    }
    return VR_OK;
}

vr_status vri_discriminant_store(vri_store *store, vr_model *model)
{
    vr_discriminant *d = (vr_discriminant *)model;
    size_t p = d->raw.rows;
    VRI_TRY(vri_store_centred_design(store, &d->design, &d->centre));
    VRI_TRY(vri_store_count(store, "chosen", &p, 1, d->design.p - 1));
    VRI_TRY(vri_store_places(store, "chosen", &d->chosen, p, d->design.p - 1));
    VRI_TRY(store_classes(store, d));
    const size_t count = d->classes.count, functions = vri_min_size(p, count - 1);
    VRI_TRY(vri_store_matrix(store, "whitening", &d->pooled.weights, p, p));
    VRI_TRY(vri_store_matrix(store, "whitened_means", &d->whitened_means, p, count));
    VRI_TRY(vri_store_matrix(store, "classifiers", &d->classifiers, p + 1, count));
    VRI_TRY(vri_store_texts(store, "function_names", &d->function_names, functions));
    VRI_TRY(vri_store_numbers(store, "eigenvalues", &d->eigenvalues, functions));
    VRI_TRY(vri_store_matrix(store, "coefficients", &d->raw, p, functions));
    VRI_TRY(vri_store_matrix(store, "centroids", &d->centroids, count, functions));
    return vri_discriminant_options(d)->quadratic ? store_quadratic(store, d, p) : VR_OK;
}

VRI_DEFINE_LOADING(discriminant, &vri_discriminant_procedure)
