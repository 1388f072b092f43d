#include "hypothesis/assumptions.h"

#include "hypothesis/rounding.h"
#include "kernel/moments.h"
#include "kernel/quantiles.h"
#include "kernel/ranks.h"
#include "kernel/sort/sort.h"

/* Royston (1992), "Approximating the Shapiro-Wilk W-test for non-normality". Fills the weights of
 * the upper half of the order statistics, the largest first. */
static void shapiro_wilk_weights(size_t n, double *a)
{
    const double u = 1 / sqrt((double)n);
    const double corrections[] = {
        u * (0.221157 + u * (-0.147981 + u * (-2.071190 + u * (4.434685 - u * 2.706056)))),
        u * (0.042981 + u * (-0.293762 + u * (-1.752461 + u * (5.682633 - u * 3.582633))))};
    const size_t corrected = n > 5 ? 2 : n > 3;
    double squares = 0;
    for (size_t i = 0; i < n / 2; i++) {
        a[i] = vri_normal_quantile(((double)i + 0.625) / ((double)n + 0.25), VRI_UPPER);
        squares += 2 * a[i] * a[i];
    }
    double inner_squares = squares, inner_share = 1;
    for (size_t i = 0; i < corrected; i++) {
        inner_squares -= 2 * a[i] * a[i];
        a[i] = a[i] / sqrt(squares) + corrections[i];
        inner_share -= 2 * a[i] * a[i];
    }
    for (size_t i = corrected; i < n / 2; i++)
        a[i] *= sqrt(inner_share / inner_squares);
}

/* `misfit` is 1 - W. */
static double shapiro_wilk_p(double misfit, double n)
{
    if (n == 3)
        return fmax(1 - 6 / M_PI * asin(sqrt(misfit)), 0);
    if (n <= 11) {
        const double w = -log(0.459 * n - 2.273 - log(misfit));
        const double mean = 0.5440 + n * (-0.39978 + n * (0.025054 - n * 0.0006714));
        const double sd = exp(1.3822 + n * (-0.77857 + n * (0.062767 - n * 0.0020322)));
        return vri_normal_tails((w - mean) / sd).upper;
    }
    const double x = log(n), mean = -1.5861 + x * (-0.31082 + x * (-0.083751 + x * 0.0038915));
    const double sd = exp(-0.4803 + x * (-0.082676 + x * 0.0030302));
    return vri_normal_tails((log(misfit) - mean) / sd).upper;
}

vr_status vri_shapiro_wilk(vr_context *ctx, vri_sample x, vri_test *out)
{
    const vri_moments m = vri_moments_of(ctx, x);
    *out = VRI_UNDEFINED_TEST;
    if (m.n < 3 || m.n > VRI_SHAPIRO_WILK_MOST || !vri_varies(m.min, m.max))
        return VR_OK;
    const size_t n = (size_t)m.n;
    double *a = VRI_SCRATCH(ctx, double, n), *z = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(a && z);
    vri_sample tally;
    VRI_TRY(vri_tally(ctx, x, &tally));
    for (size_t v = 0, i = 0; v < tally.n; v++)
        for (size_t copies = (size_t)vri_frequency(tally, v); copies > 0; copies--)
            z[i++] = (m.mean - tally.values[v] + m.mean_lo) / m.sd; /* descending, like a */

    shapiro_wilk_weights(n, a);
    double slope = 0, misfit = 0;
    for (size_t i = 0; i < n / 2; i++) {
        a[n - 1 - i] = -a[i];
        slope += a[i] * (z[i] - z[n - 1 - i]);
    }
    for (size_t i = 0; i < n; i++)
        misfit += (z[i] - slope * a[i]) * (z[i] - slope * a[i]) / (m.n - 1);
    out->statistic = 1 - misfit;
    out->p_value = shapiro_wilk_p(misfit, m.n);
    return VR_OK;
}

/* Grubbs (1969), "Procedures for detecting outlying observations in samples". t compares the
 * suspect with the other values; found from G, it would lose its digits for a gross outlier. */
vr_status vri_grubbs(vr_context *ctx, vri_sample x, int32_t alternative, double conf_level,
                     vri_test *out, size_t *suspect)
{
    const vri_moments m = vri_moments_of(ctx, x);
    *out = VRI_UNDEFINED_TEST;
    *suspect = 0;
    if (m.n < 3 || !vri_varies(m.min, m.max))
        return VR_OK;
    const double n = m.n;
    const double above = m.max - m.mean - m.mean_lo, below = m.mean - m.min + m.mean_lo;
    const bool high = alternative == VR_TWO_SIDED ? above >= below : alternative == VR_GREATER;
    while (x.values[*suspect] != (high ? m.max : m.min))
        ++*suspect;

    double *others = VRI_COPY(ctx, &ctx->scratch, x.values, x.n);
    double *counts = VRI_SCRATCH(ctx, double, x.n);
    VRI_ALLOCATED(others && counts);
    for (size_t i = 0; i < x.n; i++)
        counts[i] = vri_frequency(x, i) - (i == *suspect);
    if (counts[*suspect] == 0)
        others[*suspect] = NAN;
    const double others_sd = vri_moments_of(ctx, (vri_sample){x.name, others, counts, x.n}).sd;

    const double distance = high ? above : below, t = distance / others_sd * sqrt(n / (n - 1));
    const double tests = alternative == VR_TWO_SIDED ? 2 * n : n;
    const double critical_t = vri_t_quantile((1 - conf_level) / tests, n - 2, VRI_UPPER);
    *out = (vri_test){distance / m.sd, n - 2, NAN, fmin(tests * vri_t_tails(t, n - 2).upper, 1),
                      (n - 1) / sqrt(n) * critical_t / hypot(sqrt(n - 2), critical_t)};
    return VR_OK;
}

/* Bartlett (1937), "Properties of sufficiency and statistical tests". */
vr_status vri_bartlett(vr_context *ctx, const vri_sample *groups, size_t count, double conf_level,
                       vri_test *out)
{
    vri_moments *m = VRI_SCRATCH(ctx, vri_moments, count);
    VRI_ALLOCATED(m);
    *out = VRI_UNDEFINED_TEST;
    double df = 0, reciprocals = 0, root_sum_sq = 0, chisq = 0;
    for (size_t g = 0; g < count; g++) {
        m[g] = vri_moments_of(ctx, groups[g]);
        if (count < 2 || !vri_varies(m[g].min, m[g].max))
            return VR_OK;
        df += m[g].n - 1;
        reciprocals += 1 / (m[g].n - 1);
        root_sum_sq = hypot(root_sum_sq, m[g].sd * sqrt(m[g].n - 1));
    }
    /* The terms r - 1 sum to zero; with them no term is negative, so nothing cancels. */
    for (size_t g = 0; g < count; g++) {
        const double log_ratio = 2 * log(m[g].sd / root_sum_sq * sqrt(df));
        chisq += (m[g].n - 1) * (expm1(log_ratio) - log_ratio);
    }
    const double k = (double)count - 1;
    *out = vri_chisq_test(chisq / (1 + (reciprocals - 1 / df) / (3 * k)), k, conf_level);
    return VR_OK;
}

/* The moments of the distances from the centre; their SD is 0 if only rounding parts them. */
static vr_status distances_of(vr_context *ctx, vri_sample x, vri_centre about, vri_moments *out)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    double *distances = VRI_SCRATCH(ctx, double, x.n), centre, remainder = 0;
    VRI_ALLOCATED(distances);
    if (about == VRI_ABOUT_MEDIAN) {
        VRI_TRY(vri_quantiles(ctx, x, (const double[]){0.5}, 1, VRI_DEFAULT_QUANTILE, &centre));
    } else {
        const vri_moments m = vri_moments_of(ctx, x);
        centre = m.mean;
        remainder = m.mean_lo;
    }
    for (size_t i = 0; i < x.n; i++)
        distances[i] = fabs(x.values[i] - centre - remainder);
    *out = vri_moments_of(ctx, (vri_sample){x.name, distances, x.frequencies, x.n});
    if (out->max - out->min <= 2 * DBL_EPSILON * (fabs(centre) + out->max))
        out->sd = 0;
    vri_scratch_release(ctx, mark);
    return VR_OK;
}

/* Levene (1960), "Robust tests for equality of variances": an ANOVA of the distances. */
vr_status vri_levene(vr_context *ctx, const vri_sample *groups, size_t count, vri_centre centre,
                     double conf_level, vri_test *out)
{
    vri_moments *m = VRI_SCRATCH(ctx, vri_moments, count);
    VRI_ALLOCATED(m);
    double n = 0, mean = 0, within = 0, between = 0; /* roots of sums of squares */
    for (size_t g = 0; g < count; g++) {
        VRI_TRY(distances_of(ctx, groups[g], centre, &m[g]));
        n += m[g].n;
        mean += (m[g].mean - mean) * (m[g].n / n);
        within = hypot(within, m[g].sd * sqrt(m[g].n - 1));
    }
    for (size_t g = 0; g < count; g++)
        between = hypot(between, (m[g].mean - mean) * sqrt(m[g].n));
    const double df = (double)count - 1, df2 = n - (double)count, ratio = between / within;
    *out = count > 1 && within > 0 ? vri_f_test(ratio * ratio * df2 / df, df, df2, conf_level)
                                   : VRI_UNDEFINED_TEST;
    return VR_OK;
}
