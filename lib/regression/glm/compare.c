/* The likelihood-ratio test of two nested models. */
#include <string.h>

#include "regression/glm/glm.h"

static bool has_coefficient(const vr_glm *glm, const char *name)
{
    for (size_t j = 0; j < vr_glm_coefficient_count(glm); j++)
        if (!strcmp(vr_glm_coefficient_name(glm, j), name))
            return true;
    return false;
}

vr_status vr_glm_compare(vr_context *ctx, const vr_glm *smaller, const vr_glm *larger,
                         vr_glm_comparison *comparison)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE(ctx, smaller);
    VRI_REQUIRE(ctx, larger);
    const vr_glm_summary *a = &smaller->core.summary, *b = &larger->core.summary;
    const bool nulls_agree = smaller->core.first != larger->core.first ||
                             fabs(a->null_deviance - b->null_deviance) <= 1e-8 * b->null_deviance;
    if (vri_glm_options(smaller)->firth || vri_glm_options(larger)->firth)
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "Firth fits have different penalties; see the larger one's tests of its terms");
    if (smaller->family != larger->family || smaller->link != larger->link || a->n != b->n ||
        !nulls_agree)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the models differ in their rows, response, family, link or offset");
    for (size_t j = 0; j < vr_glm_coefficient_count(smaller); j++)
        if (!has_coefficient(larger, vr_glm_coefficient_name(smaller, j)))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the models are not nested: the larger lacks '%.120s'",
                            vr_glm_coefficient_name(smaller, j));
    const double df = a->df_residual - b->df_residual,
                 chisq = fmax(a->deviance - b->deviance, 0) / b->dispersion;
    if (df < 1)
        return vri_fail(ctx, VR_ERROR_DATA, "the larger model adds nothing to the other");
    const vr_glm_comparison test = {sizeof test, chisq, df,
                                    vri_likelihood_p(&larger->core, chisq, df)};
    return vri_result_store(ctx, comparison, &test, sizeof test);
}
