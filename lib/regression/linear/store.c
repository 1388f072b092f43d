/* The records of a saved linear model. Their names and order are part of the file format. */
#include "model/saving.h"
#include "regression/linear/lm.h"

static vr_status store_sandwich(vri_store *store, vr_lm *lm)
{
    const size_t p = lm->fit.p;

    VRI_TRY(vri_store_precise(store, "sandwich", &lm->sandwich, vri_triangle_size(p)));
    VRI_TRY(vri_store_count(store, "lone_rows", &lm->leverage_one_count, 0, INT32_MAX / p));
    return vri_store_numbers(store, "lone_rows", &lm->leverage_one_rows,
                             lm->leverage_one_count * p);
}

vr_status vri_lm_store(vri_store *store, vr_model *model)
{
    vr_lm *lm = (vr_lm *)model;
    VRI_TRY(vri_lm_require_means(store->ctx, lm));

    VRI_TRY(vri_store_design(store, &lm->design));
    const size_t p = lm->design.p;
    VRI_TRY(vri_store_crossprod(store, &lm->sums, p + 1));
    VRI_TRY(vri_store_least_squares(store, &lm->fit, p));

    VRI_TRY(vri_store_optional_text(store, "weights", &lm->options.weights));
    VRI_TRY(VRI_STORE_FIELDS(store, "summary", vr_lm_summary, &lm->summary, n, bic));
    VRI_TRY(vri_store_numbers(store, "std_errors", &lm->std_errors, p));
    VRI_TRY(vri_store_number(store, "critical_t", &lm->critical_t));

    bool is_robust = lm->sandwich != NULL;
    VRI_TRY(vri_store_flag(store, "is_robust", &is_robust));
    return is_robust ? store_sandwich(store, lm) : VR_OK;
}
