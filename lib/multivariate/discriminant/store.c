/* The saved records of a discriminant analysis: what its predictions and getters need. */
#include "multivariate/common_store.h"
#include "multivariate/discriminant/discriminant.h"

/* Predictions give a class by its place among the names, so no two may be the same. */
static vr_status require_distinct_names(vri_store *store, const vri_levels *classes)
{
    vr_context *ctx = store->ctx;
    vri_string_set seen = {0};

    for (size_t k = 0; k < classes->count; k++) {
        size_t place;
        VRI_TRY(
            vri_string_set_add(ctx, &ctx->scratch, &seen, vri_span_of(classes->names[k]), &place));
        VRI_TRY(vri_store_require(store, "class_names", place == k));
    }
    return VR_OK;
}

static vr_status store_classes(vri_store *store, vr_discriminant *fit)
{
    vri_levels *classes = &fit->classes;
    VRI_TRY(vri_store_count(store, "classes", &classes->count, 2, VRI_MAX_GROUPS));
    VRI_TRY(vri_store_texts(store, "class_names", &classes->names, classes->count));
    if (store->loading)
        VRI_TRY(require_distinct_names(store, classes));

    return vri_store_numbers(store, "priors", &fit->priors, classes->count);
}

static vr_status store_linear(vri_store *store, vr_discriminant *fit, size_t p)
{
    const size_t count = fit->classes.count;
    VRI_TRY(vri_store_matrix(store, "whitening", &fit->pooled.weights, p, p));
    VRI_TRY(vri_store_matrix(store, "whitened_means", &fit->whitened_means, p, count));
    VRI_TRY(vri_store_matrix(store, "classifiers", &fit->classifiers, p + 1, count));

    const size_t functions = vri_min_size(p, count - 1);
    VRI_TRY(vri_store_texts(store, "function_names", &fit->function_names, functions));
    VRI_TRY(vri_store_numbers(store, "eigenvalues", &fit->eigenvalues, functions));
    VRI_TRY(vri_store_matrix(store, "coefficients", &fit->raw, p, functions));
    return vri_store_matrix(store, "centroids", &fit->centroids, count, functions);
}

static vr_status store_quadratic(vri_store *store, vr_discriminant *fit, size_t p)
{
    size_t count = fit->classes.count;
    VRI_TRY(vri_store_matrix(store, "class_offsets", &fit->class_offsets, p, count));
    VRI_TRY(VRI_STORE_LIST(store, "covariances", fit->separate, count));
    VRI_TRY(vri_store_require(store, "covariances", count == fit->classes.count));

    for (size_t k = 0; k < count; k++) {
        VRI_TRY(vri_store_matrix(store, "whitening", &fit->separate[k].weights, p, p));
        VRI_TRY(vri_store_number(store, "log_determinant", &fit->separate[k].log_det));
    }
    return VR_OK;
}

vr_status vri_discriminant_store(vri_store *store, vr_model *model)
{
    vr_discriminant *fit = (vr_discriminant *)model;
    VRI_TRY(vri_store_centred_design(store, &fit->design, &fit->centre));

    const size_t columns = fit->design.p - 1;
    size_t p = fit->raw.rows;
    VRI_TRY(vri_store_count(store, "chosen", &p, 1, columns));
    VRI_TRY(vri_store_places(store, "chosen", &fit->chosen, p, columns));

    VRI_TRY(store_classes(store, fit));
    VRI_TRY(store_linear(store, fit, p));
    return vri_discriminant_options(fit)->quadratic ? store_quadratic(store, fit, p) : VR_OK;
}
