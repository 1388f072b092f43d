/* The Mann-Whitney test at 1e6 + 1e6. Its peers are in R and Python, and give only the p-value.
 * usage: hypothesis DIR */
#include "harness.h"

static const size_t n = 1000000;
static double *values;

static double mann_whitney(vr_context *ctx, vr_switch estimate)
{
    vr_test_result result = {.size = sizeof result};
    must(ctx, vr_mann_whitney_two_sample(ctx, values, n, values + n, n,
                                         VR_OPTIONS(vr_rank_test_options, .estimate = estimate),
                                         &result));
    return result.p_value;
}

static double test_alone(vr_context *ctx)
{
    return mann_whitney(ctx, VR_NO);
}

static double test_and_estimate(vr_context *ctx)
{
    return mann_whitney(ctx, VR_YES);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    values = doubles(2 * n);
    load(argv[1], "mann-whitney", values, 2 * n);
    time_variate("mann-whitney", "arrays", test_alone, 1);
    time_variate("mann-whitney", "arrays, with Hodges-Lehmann interval", test_and_estimate, 1);
    return 0;
}
