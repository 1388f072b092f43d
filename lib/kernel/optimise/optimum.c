#include "kernel/optimise/optimum.h"

/* A thousandth of a standard error, as in Bates and Watts (1981), "A relative offset orthogonality
 * convergence criterion for nonlinear least squares". */
#define NEGLIGIBLE_DISTANCE 1e-3

bool vri_is_optimum(vri_search_end end)
{
    const double allowed = NEGLIGIBLE_DISTANCE * NEGLIGIBLE_DISTANCE + end.rounding;
    const bool is_level = end.decrement >= 0 && end.decrement <= allowed;
    const bool did_no_harm = end.last_rise <= allowed;

    return is_level && did_no_harm;
}

vr_status vri_require_optimum(vr_context *ctx, vri_search_end end, const char *advice)
{
    if (vri_is_optimum(end))
        return VR_OK;

    return vri_fail(ctx, VR_ERROR_CONVERGENCE, "the fit did not converge; %s", advice);
}
