/* The test, confidence interval and critical value of one correlation. Intervals come from Fisher's
 * z = atanh(r). */
#include "analysis/inference.h"
#include "descriptives/correlation.h"

enum { EXACT_BELOW = 50, MOST_PAIRS = (EXACT_BELOW - 1) * (EXACT_BELOW - 2) / 2 };

static double rows_needed(const vri_association *pair)
{
    return 3 + pair->controls;
}

bool vri_association_is_testable(const vri_association *pair)
{
    return !isnan(pair->r) && pair->n >= rows_needed(pair);
}

vr_status vri_refuse_association(vr_context *ctx, const vri_association *pair, const char *x,
                                 const char *y)
{
    if (pair->n < rows_needed(pair))
        return vri_fail(
            ctx, VR_ERROR_DATA,
            "too few rows: '%.120s' and '%.120s' share %.0f, and a correlation needs %.0f", x, y,
            pair->n, rows_needed(pair));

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

    /* Each step takes the mean of the last m values, as a difference of running sums. */
    for (size_t m = 2; m <= n; m++) {
        for (size_t k = 1; k <= last; k++)
            at_most[k] += at_most[k - 1];
        for (size_t k = last + 1; k-- > 0;)
            at_most[k] = (at_most[k] - (k >= m ? at_most[k - m] : 0)) / (double)m;
    }
}

/* tau = 1 - 2 inversions / pairs. Its distribution is symmetric, so half of it is enough. */
static void test_tau_exactly(const vr_correlation_options *options, vr_correlation_result *out)
{
    const size_t n = (size_t)out->n;
    const size_t pairs = n * (n - 1) / 2;
    const size_t half = pairs / 2;

    double at_most[MOST_PAIRS / 2 + 1];
    count_inversions(n, half, at_most);

    /* The fewer of the concordant and the discordant pairs. */
    const double share = (1 - fabs(out->estimate)) / 2;
    const size_t fewer = vri_min_size((size_t)round(share * (double)pairs), half);
    const double near_tail = at_most[fewer];
    const double far_tail = 1 - (fewer ? at_most[fewer - 1] : 0);

    const bool is_positive = out->estimate > 0;
    const vri_tails tails = {
        .lower = is_positive ? far_tail : near_tail,
        .upper = is_positive ? near_tail : far_tail,
    };
    out->p_value = vri_p_value(tails, options->alternative);

    const double alpha = vri_tail_share(options->conf_level, options->alternative);
    out->critical = NAN;
    for (size_t k = 0; k <= half && at_most[k] <= alpha; k++)
        out->critical = 1 - 2 * (double)k / (double)pairs;
}

/* The variance of Fisher's z; for ranks, from Fieller, Hartley and Pearson (1957), "Tests for rank
 * correlation coefficients". */
static double fisher_variance(int32_t method, double n)
{
    if (method == VR_KENDALL)
        return n > 4 ? 0.437 / (n - 4) : NAN;

    const double factor = method == VR_SPEARMAN ? 1.06 : 1;
    return n > 3 ? factor / (n - 3) : NAN;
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
