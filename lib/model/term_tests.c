/* Tests of a model's terms by refitting: Fox (2016), "Applied Regression Analysis and Generalized
 * Linear Models", on the principle of marginality. */
#include <string.h>

#include "model/restriction.h"

vr_status vri_refit_restricted(vr_context *ctx, const vri_refitter *refitter,
                               vri_restriction restriction, vri_restricted_fit *out)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const vr_status status = refitter->refit(refitter->user, restriction, out);
    vri_scratch_release(ctx, mark);

    if (status != VR_ERROR_DATA && status != VR_ERROR_CONVERGENCE)
        return status;

    *out = (vri_restricted_fit){.objective = NAN, .rank = NAN};
    return VR_OK;
}

/* Holds a term's coefficients, in every equation. */
static void hold_term(const vri_design *design, size_t term, size_t count, bool *is_held)
{
    const size_t unused = !design->intercept;
    const size_t per_equation = design->p - unused;

    for (size_t first = 0; first < count; first += per_equation)
        for (size_t j = 0; j < design->terms[term].count; j++)
            is_held[first + design->terms[term].first + j - unused] = true;
}

/* Holds the terms that contain this one, and says whether there are any. */
static bool hold_higher_terms(const vri_design *design, size_t term, size_t count, bool *is_held)
{
    bool has_any = false;

    for (size_t other = term + 1; other < design->term_count; other++) {
        if (vri_term_contains(&design->terms[other].term, &design->terms[term].term)) {
            hold_term(design, other, count, is_held);
            has_any = true;
        }
    }
    return has_any;
}

vr_status vri_likelihood_ratio_tests(vr_context *ctx, const vri_refitter *refitter, vri_test *tests)
{
    const vri_estimates estimates = vri_estimates_of(refitter->model);
    const vri_design *design = estimates.design;
    bool *is_held = VRI_SCRATCH(ctx, bool, estimates.count);
    VRI_ALLOCATED(is_held);
    const vri_restriction restriction = {.is_held = is_held};

    for (size_t term = 0; term < design->term_count; term++) {
        memset(is_held, false, estimates.count * sizeof *is_held);

        vri_restricted_fit with = refitter->full;
        if (hold_higher_terms(design, term, estimates.count, is_held))
            VRI_TRY(vri_refit_restricted(ctx, refitter, restriction, &with));

        vri_restricted_fit without;
        hold_term(design, term, estimates.count, is_held);
        VRI_TRY(vri_refit_restricted(ctx, refitter, restriction, &without));

        const double df = with.rank - without.rank;
        const double chisq = fmax(without.objective - with.objective, 0) / refitter->dispersion;
        tests[term] = vri_chisq_test(df > 0 ? chisq : NAN, df, estimates.conf_level);
    }
    return VR_OK;
}
