/* Shapiro and Wilk's (1965) test of normality. W is the squared correlation of the ordered values
 * with a set of weights. The weights and the p-value are the approximations of Royston (1992),
 * "Approximating the Shapiro-Wilk W-test for non-normality", whose coefficients these are. */
#include "hypothesis/assumptions.h"
#include "hypothesis/rounding.h"
#include "kernel/moments.h"
#include "kernel/ranks.h"

/* How many of the outermost weights have a correction. */
static size_t corrected_weights(size_t n)
{
    if (n > 5)
        return 2;
    return n > 3 ? 1 : 0;
}

/* Fills weights[0..n), the largest first. They begin as Blom's normal scores; the outermost are
 * corrected by polynomials in u = 1 / sqrt(n); and the others are scaled so that the squares of all
 * sum to 1. The lower half mirrors the upper. */
static void fill_weights(size_t n, double *weights)
{
    const double u = 1 / sqrt((double)n);
    const double corrections[] = {
        u * (0.221157 + u * (-0.147981 + u * (-2.071190 + u * (4.434685 - u * 2.706056)))),
        u * (0.042981 + u * (-0.293762 + u * (-1.752461 + u * (5.682633 - u * 3.582633)))),
    };
    const size_t corrected = corrected_weights(n);

    double score_squares = 0;
    for (size_t i = 0; i < n / 2; i++) {
        weights[i] = vri_normal_quantile(((double)i + 0.625) / ((double)n + 0.25), VRI_UPPER);
        score_squares += 2 * weights[i] * weights[i];
    }

    double inner_score_squares = score_squares;
    double inner_weight_squares = 1;
    for (size_t i = 0; i < corrected; i++) {
        inner_score_squares -= 2 * weights[i] * weights[i];
        weights[i] = weights[i] / sqrt(score_squares) + corrections[i];
        inner_weight_squares -= 2 * weights[i] * weights[i];
    }

    for (size_t i = corrected; i < n / 2; i++)
        weights[i] *= sqrt(inner_weight_squares / inner_score_squares);
    for (size_t i = 0; i < n / 2; i++)
        weights[n - 1 - i] = -weights[i];
}

/* Exact for 3 values. For more, a transform of 1 - W is nearly normal, with a mean and a log SD
 * that are polynomials in n, or from 12 values in log n. */
static double p_value_of(double one_minus_w, double n)
{
    if (n == 3)
        return fmax(1 - 6 / M_PI * asin(sqrt(one_minus_w)), 0);

    if (n <= 11) {
        const double transformed = -log(0.459 * n - 2.273 - log(one_minus_w));
        const double mean = 0.5440 + n * (-0.39978 + n * (0.025054 - n * 0.0006714));
        const double sd = exp(1.3822 + n * (-0.77857 + n * (0.062767 - n * 0.0020322)));
        return vri_normal_tails((transformed - mean) / sd).upper;
    }

    const double log_n = log(n);
    const double mean = -1.5861 + log_n * (-0.31082 + log_n * (-0.083751 + log_n * 0.0038915));
    const double sd = exp(-0.4803 + log_n * (-0.082676 + log_n * 0.0030302));
    return vri_normal_tails((log(one_minus_w) - mean) / sd).upper;
}

/* Fills z with the standardised values, each as often as it counts. They are negated, so that they
 * descend as the weights do. */
static vr_status fill_ordered_scores(vr_context *ctx, vri_sample x, const vri_moments *moments,
                                     double *z)
{
    vri_sample tally;
    VRI_TRY(vri_tally(ctx, x, &tally));

    size_t next = 0;
    for (size_t i = 0; i < tally.n; i++) {
        const double score = (moments->mean - tally.values[i] + moments->mean_lo) / moments->sd;
        for (size_t copies = (size_t)vri_frequency(tally, i); copies > 0; copies--)
            z[next++] = score;
    }
    return VR_OK;
}

vr_status vri_shapiro_wilk(vr_context *ctx, vri_sample x, vri_test *out)
{
    const vri_moments moments = vri_moments_of(ctx, x);
    *out = VRI_UNDEFINED_TEST;
    if (moments.n < 3 || moments.n > VRI_SHAPIRO_WILK_MOST || !vri_varies(moments.min, moments.max))
        return VR_OK;

    const size_t n = (size_t)moments.n;
    double *weights = VRI_SCRATCH(ctx, double, n);
    double *z = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(weights && z);
    VRI_TRY(fill_ordered_scores(ctx, x, &moments, z));
    fill_weights(n, weights);

    double slope = 0;
    for (size_t i = 0; i < n / 2; i++)
        slope += weights[i] * (z[i] - z[n - 1 - i]);

    /* W is near 1, so 1 - W keeps its digits only if it is summed from the residuals. */
    double one_minus_w = 0;
    for (size_t i = 0; i < n; i++) {
        const double residual = z[i] - slope * weights[i];
        one_minus_w += residual * residual / (moments.n - 1);
    }

    out->statistic = 1 - one_minus_w;
    out->p_value = p_value_of(one_minus_w, moments.n);
    return VR_OK;
}
