/* The saved records that multivariate models share. */
#include "multivariate/common_store.h"

vr_status vri_store_centred_design(vri_store *store, vri_design *design, vri_dd **centre)
{
    VRI_TRY(vri_store_design(store, design));

    const bool has_only_predictors = design->p > 1 && design->p == design->column_count;
    VRI_TRY(vri_store_require(store, "columns", has_only_predictors));

    return vri_store_precise(store, "centre", centre, design->p - 1);
}

vr_status vri_store_scoring(vri_store *store, vri_scoring_model *model)
{
    if (!store->loading && !model->centre)
        return vri_fail(store->ctx, VR_ERROR_ARGUMENT,
                        "a model fitted to a matrix has no means, so it cannot score rows and is "
                        "not saved; write its report");

    VRI_TRY(vri_store_centred_design(store, &model->design, &model->centre));

    const size_t variables = model->design.p - 1;
    size_t scores = model->weights.columns;
    VRI_TRY(vri_store_count(store, "scores", &scores, 1, variables));
    VRI_TRY(vri_store_texts(store, "score_names", &model->score_names, scores));
    return vri_store_matrix(store, "weights", &model->weights, variables, scores);
}
