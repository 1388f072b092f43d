/* The saved records that curves share; core/store.h gives the rules. */
#include "regression/curves/curve_store.h"

#include "regression/curves/equation.h"

vr_status vri_store_curve(vri_store *store, vr_curve *curve)
{
    VRI_TRY(vri_store_expression(store, &curve->source, &curve->binding));
    VRI_TRY(vri_store_optional_text(store, "x_name", &curve->x_name));
    VRI_TRY(vri_store_integer(store, "x_power", &curve->x_power, 0, VRI_MAX_POWER));
    VRI_TRY(VRI_STORE_FIELDS(store, "x_range", vr_curve, curve, x_low, x_high));
    VRI_TRY(vri_store_optional_text(store, "weights", &curve->weights));

    VRI_TRY(vri_store_number(store, "conf_level", &curve->conf_level));
    VRI_TRY(VRI_STORE_FIELDS(store, "summary", vr_curve_summary, &curve->summary, n,
                             quantification_limit));

    VRI_TRY(vri_store_count(store, "parameters", &curve->p, 0, VRI_MAX_CURVE_PARAMETERS));
    VRI_TRY(vri_store_texts(store, "names", (const char ***)&curve->names, curve->p));
    VRI_TRY(vri_store_numbers(store, "estimates", &curve->estimates, curve->p));
    return vri_store_numbers(store, "covariance_root", &curve->root, curve->p * curve->p);
}

vr_status vri_store_basis_fit(vri_store *store, vr_curve *curve)
{
    if (store->loading)
        curve->at = vri_basis_at;

    VRI_TRY(vri_store_require(store, "x_name", curve->x_name));
    return vri_store_least_squares(store, &curve->linear, curve->basis.count);
}

vr_status vri_store_equation(vri_store *store, vr_curve *curve)
{
    VRI_TRY(vri_store_text(store, "equation", &curve->equation));
    if (!store->loading)
        return VR_OK;

    const bool has_room_for_x = curve->p < VRI_MAX_CURVE_PARAMETERS;
    VRI_TRY(vri_store_require(store, "equation", curve->x_name && has_room_for_x));

    const vr_status status =
        vri_curve_set_equation(store->ctx, store->pool, curve->equation, curve);
    if (status == VR_ERROR_MEMORY)
        return status;
    return vri_store_require(store, "equation", status == VR_OK);
}
