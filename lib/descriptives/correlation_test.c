#include "analysis/inference.h"
#include "descriptives/correlation.h"

enum { EXACT_BELOW = 50, MOST_PAIRS = (EXACT_BELOW - 1) * (EXACT_BELOW - 2) / 2 };

bool vri_association_is_testable(const vri_association *pair)
{
    return !isnan(pair->r) && pair->n >= 3 + pair->controls;
}

vr_status vri_refuse_association(vr_context *ctx, const vri_association *pair, const char *x,
                                 const char *y)
{
    if (pair->n < 3 + pair->controls)
        return vri_fail(
            ctx, VR_ERROR_DATA,
            "too few rows: '%.120s' and '%.120s' share %.0f, and a correlation needs %.0f", x, y,
            pair->n, 3 + pair->controls);
    return vri_fail(ctx, VR_ERROR_DATA,
                    "'%.120s' or '%.120s' is constant in the rows that they share%s", x, y,
                    pair->controls > 0 ? ", once the controls are held fixed" : "");
}

bool vri_kendall_is_exact(const vri_association *pair)
{
    return pair->n < EXACT_BELOW && !pair->tied;
}

/* at_most[k] is the chance of up to k inversions in a random order of n, for k up to `last`. Item m
 * adds from 0 to m - 1 of them: Kendall (1938), "A new measure of rank correlation". */
static void count_inversions(size_t n, size_t last, double *at_most)
{
    for (size_t k = 0; k <= last; k++)
        at_most[k] = 1;
    for (size_t m = 2; m <= n; m++) {
        for (size_t k = 1; k <= last; k++)
            at_most[k] += at_most[k - 1];
        for (size_t k = last + 1; k-- > 0;)
            at_most[k] = (at_most[k] - (k >= m ? at_most[k - m] : 0)) / (double)m;
    }
}

static void test_tau_exactly(const vr_correlation_options *opt, vr_correlation_result *out)
{
    double at_most[MOST_PAIRS / 2 + 1];
    const size_t n = (size_t)out->n, pairs = n * (n - 1) / 2;
    const size_t fewer =
        vri_min_size((size_t)round((1 - fabs(out->estimate)) / 2 * (double)pairs), pairs / 2);
    count_inversions(n, pairs / 2, at_most);
    const double near = at_most[fewer], far = 1 - (fewer ? at_most[fewer - 1] : 0);
    out->p_value = vri_p_value(out->estimate > 0 ? (vri_tails){far, near} : (vri_tails){near, far},
                               opt->alternative);
    const double alpha = vri_tail_share(opt->conf_level, opt->alternative);
    out->critical = NAN;
    for (size_t k = 0; k <= pairs / 2 && at_most[k] <= alpha; k++)
        out->critical = 1 - 2 * (double)k / (double)pairs;
}

/* The variance of Fisher's z; for ranks, from Fieller, Hartley and Pearson (1957), "Tests for rank
 * correlation coefficients". */
static double fisher_variance(int32_t method, double n)
{
    const double spare = n - (method == VR_KENDALL ? 4 : 3);
    return spare > 0 ? (method == VR_KENDALL    ? 0.437
                        : method == VR_SPEARMAN ? 1.06
                                                : 1) /
                           spare
                     : NAN;
}

static double critical_t(vri_correlation_tester *tester, double df)
{
    if (df != tester->df) {
        tester->df = df;
        tester->critical_t =
            vri_t_critical(df, tester->options.conf_level, tester->options.alternative);
    }
    return tester->critical_t;
}

/* For Pearson's r and Spearman's rho: t = r sqrt(df / (1 - r^2)). */
static void test_by_t(vri_correlation_tester *tester, const vri_association *pair,
                      vr_correlation_result *out)
{
    const double df = pair->n - 2 - pair->controls;
    const double t = critical_t(tester, df);

    out->statistic = pair->r * sqrt(df / pair->unexplained);
    out->df = df;
    out->p_value = vri_p_value(vri_t_tails(out->statistic, df), tester->options.alternative);
    out->critical = t / sqrt(df + t * t);
}

/* For Kendall's tau: z is tau over its SD under independence. */
static void test_by_z(vri_correlation_tester *tester, const vri_association *pair,
                      vr_correlation_result *out)
{
    out->statistic = pair->r / pair->null_sd;
    out->p_value = vri_p_value(vri_t_tails(out->statistic, INFINITY), tester->options.alternative);
    out->critical = critical_t(tester, INFINITY) * pair->null_sd;
}

vr_status vri_correlation_test(vr_context *ctx, vri_correlation_tester *tester,
                               const vri_association *pair, vr_correlation_result *out)
{
    *out = (vr_correlation_result){
        .size = sizeof *out,
        .n = pair->n,
        .estimate = NAN,
        .conf_low = NAN,
        .conf_high = NAN,
        .statistic = NAN,
        .df = NAN,
        .p_value = NAN,
        .critical = NAN,
        .covariance = pair->covariance,
    };
    if (!vri_association_is_testable(pair))
        return VR_OK;

    const vr_correlation_options *options = &tester->options;
    const double z_error = sqrt(fisher_variance(options->method, pair->n - pair->controls));
    const vri_interval z = vri_t_interval(atanh(pair->r), z_error, INFINITY, options->conf_level,
                                          options->alternative);
    out->estimate = pair->r;
    out->conf_low = tanh(z.low);
    out->conf_high = tanh(z.high);

    if (options->method == VR_KENDALL) {
        test_by_z(tester, pair, out);
        if (vri_kendall_is_exact(pair))
            test_tau_exactly(options, out);
        return VR_OK;
    }

    test_by_t(tester, pair, out);
    if (pair->x_ties)
        return vri_test_spearman_exactly(ctx, &tester->spearman, pair->x_ties, pair->y_ties,
                                         options, out);
    return VR_OK;
}
