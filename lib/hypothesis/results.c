/* The first steps of every test's result. */
#include "hypothesis/results.h"

vr_test_result vri_blank_result(double n)
{
    return (vr_test_result){
        .size = sizeof(vr_test_result),
        .n = n,
        .estimate = NAN,
        .std_error = NAN,
        .statistic = NAN,
        .df = NAN,
        .p_value = NAN,
        .critical = NAN,
        .conf_low = NAN,
        .conf_high = NAN,
        .effect_size = NAN,
    };
}

vr_test_result vri_result_of(double n, vri_test test)
{
    vr_test_result result = vri_blank_result(n);
    result.statistic = test.statistic;
    result.df = test.df;
    result.p_value = test.p_value;
    result.critical = test.critical;
    return result;
}

vr_status vri_choose_exact(vr_context *ctx, int32_t asked, double largest_group, bool within_limit,
                           const char *limit, int32_t *exact)
{
    if (asked == VR_AUTO)
        *exact = largest_group <= VRI_EXACT_BY_DEFAULT;
    else
        *exact = asked == VR_YES;

    if (*exact && !within_limit)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the exact test is limited to %s; leave out the exact option", limit);
    return VR_OK;
}
