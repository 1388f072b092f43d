/* Moments and quartiles of 1e7 values, correlations at 1e5 x 200, and Kendall's tau of 1e6 pairs.
 * usage: descriptives DIR. The peers are in R and Python. */
#include "harness.h"

enum { VALUES = 10000000, ROWS = 100000, COLUMNS = 200, PAIRS = 1000000 };

static double *x, *r;

static double moments(vr_context *ctx)
{
    vr_moments_result m = {.size = sizeof m};
    must(ctx, vr_moments(ctx, x, VALUES, &m));
    return m.skewness * (m.n - 2) / sqrt(m.n * (m.n - 1)); /* the peers give g1 */
}

static double quartiles(vr_context *ctx)
{
    double q[3];
    must(ctx, vr_quantiles(ctx, x, VALUES, (const double[]){0.25, 0.5, 0.75}, 3, 7, q));
    return q[0];
}

static double correlations(vr_context *ctx)
{
    must(ctx, vr_correlation_matrix(ctx, x, ROWS, COLUMNS, VR_PEARSON, r));
    return r[1];
}

static double kendall(vr_context *ctx)
{
    vr_correlation_result tau = {.size = sizeof tau};
    must(ctx, vr_correlation(ctx, x, x + PAIRS, PAIRS,
                             VR_OPTIONS(vr_correlation_options, .method = VR_KENDALL), &tau));
    return tau.estimate;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    x = doubles((size_t)ROWS * COLUMNS), r = doubles((size_t)COLUMNS * COLUMNS);
    load(argv[1], "vector", x, VALUES);
    time_variate("moments", "arrays", moments, 1);
    time_variate("quartiles", "arrays", quartiles, 1);
    load(argv[1], "corr", x, (size_t)ROWS * COLUMNS);
    time_variate("corr", "arrays", correlations, 1);
    load(argv[1], "kendall", x, (size_t)2 * PAIRS);
    time_variate("kendall", "arrays", kendall, 1);
    return 0;
}
