/* The likelihood-ratio or F test of two nested models of any kind. */
#include "core/string_set.h"
#include "model/estimates.h"

/* Well above what convergence leaves in a deviance, as a share of it and of the rows. */
#define DEVIANCE_TOLERANCE 1e-6

static vr_status require_nested(vr_context *ctx, const vri_estimates *smaller,
                                const vri_estimates *larger)
{
    vri_string_set names = {0};
    for (size_t place = 0; place < larger->count; place++) {
        size_t number;
        VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &names, vri_span_of(larger->names[place]),
                                   &number));
    }

    for (size_t place = 0; place < smaller->count; place++)
        if (vri_string_set_find(&names, vri_span_of(smaller->names[place])) == VRI_NOT_FOUND)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the models are not nested: the larger lacks '%.120s'",
                            smaller->names[place]);
    return VR_OK;
}

static vr_status require_comparable(vr_context *ctx, const vr_model *a, const vr_model *b)
{
    const vri_model_type *kind = a->procedure->model;

    if (!kind->require_comparable)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "there is no test of one %s model against another",
                        a->procedure->name);
    if (kind->require_comparable != b->procedure->model->require_comparable)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the models are of different kinds: %s and %s",
                        a->procedure->name, b->procedure->name);
    return kind->require_comparable(ctx, a, b);
}

static vr_status compare(vr_context *ctx, const vr_model *smaller, const vr_model *larger,
                         vr_model_comparison *comparison)
{
    VRI_REQUIRE(ctx, smaller);
    VRI_REQUIRE(ctx, larger);
    VRI_TRY(require_comparable(ctx, smaller, larger));

    const vri_estimates reduced = vri_estimates_of(smaller);
    const vri_estimates full = vri_estimates_of(larger);
    VRI_TRY(require_nested(ctx, &reduced, &full));

    const double df = reduced.df_residual - full.df_residual;
    if (df < 1)
        return vri_fail(ctx, VR_ERROR_DATA, "the larger model adds nothing to the other");

    /* Names cannot show that a predictor has other values in one fit, but a rise in deviance does.
     */
    const double rise = full.deviance - reduced.deviance;
    if (rise > DEVIANCE_TOLERANCE * (full.deviance + full.n))
        return vri_fail(
            ctx, VR_ERROR_DATA,
            "the larger model fits worse, so the two are not nested; fit both to the same data");

    const double statistic = fmax(reduced.deviance - full.deviance, 0) / full.dispersion;
    const vr_model_comparison result = {
        .size = sizeof result,
        .statistic = statistic,
        .df = df,
        .df_residual = full.df,
        .p_value = vri_deviance_p_value(statistic, df, full.df),
    };
    return vri_result_store(ctx, comparison, &result, sizeof result);
}

vr_status vr_model_compare(vr_context *ctx, const vr_model *smaller, const vr_model *larger,
                           vr_model_comparison *comparison)
{
    VRI_RETURN_SCOPED(ctx, compare(ctx, smaller, larger, comparison));
}

double vri_deviance_p_value(double scaled_fall, double df, double df_dispersion)
{
    if (isinf(df_dispersion))
        return vri_chisq_tails(scaled_fall, df).upper;
    return vri_f_tails(scaled_fall / df, df, df_dispersion).upper;
}
