/* Tests of normality, with the mean and SD estimated. */
#include "hypothesis/assumptions.h"
#include "hypothesis/hypothesis.h"
#include "hypothesis/rounding.h"
#include "kernel/moments.h"
#include "probability/family.h"

enum { MOST_POINTS = 10000000 };

/* z is the normal deviate of the statistic, in the tests that use one. */
typedef struct test_row {
    double statistic, z, p_value;
} test_row;

static test_row by_deviate(double statistic, double z)
{
    return (test_row){statistic, z, vri_p_value(vri_normal_tails(z), VR_TWO_SIDED)};
}

/* Upper tails of sqrt(n) D, each with its quantile as a + b / sqrt(n) + c / n. The rows are the
 * output of lilliefors_table.py. */
static const struct {
    double tail, a, b, c;
} lilliefors_table[] = {
    {0.999, 0.3269, -0.1171, -0.0611}, {0.99, 0.3741, -0.1139, -0.0698},
    {0.95, 0.4303, -0.1536, 0.0046},   {0.9, 0.4654, -0.1737, 0.0323},
    {0.8, 0.5112, -0.1677, -0.0096},   {0.7, 0.5482, -0.1566, -0.0646},
    {0.6, 0.5819, -0.1379, -0.1290},   {0.5, 0.6158, -0.1213, -0.1857},
    {0.4, 0.6535, -0.1189, -0.2122},   {0.3, 0.6982, -0.1388, -0.1901},
    {0.25, 0.7244, -0.1511, -0.1776},  {0.2, 0.7545, -0.1597, -0.1818},
    {0.15, 0.7896, -0.1559, -0.2172},  {0.125, 0.8101, -0.1454, -0.2568},
    {0.1, 0.8346, -0.1399, -0.2918},   {0.075, 0.8645, -0.1271, -0.3442},
    {0.05, 0.9040, -0.1048, -0.4288},  {0.025, 0.9738, -0.1303, -0.4480},
    {0.01, 1.0592, -0.1636, -0.4863},
};

/* Dallal and Wilkinson (1986), "An analytic approximation to the distribution of Lilliefors's test
 * statistic for normality", which holds up to 0.1. */
static double lilliefors_p(double d, double n)
{
    const double m = fmin(n, 100), x = d * pow(n / m, 0.49) * sqrt(m + 2.78019);
    const double p = exp(x * (2.99587 - 7.01256 * x) - 0.122119 + 0.974598 / sqrt(m) + 1.67997 / m);
    if (p <= 0.1)
        return p;
    const double root = sqrt(n), scaled = d * root;
    double last_quantile = 0, last_tail = 1;
    for (size_t i = 0; i < VRI_COUNT_OF(lilliefors_table); i++) {
        const double tail = lilliefors_table[i].tail;
        const double quantile =
            lilliefors_table[i].a + lilliefors_table[i].b / root + lilliefors_table[i].c / n;
        if (scaled <= quantile)
            return tail + (last_tail - tail) * (quantile - scaled) / (quantile - last_quantile);
        last_quantile = quantile;
        last_tail = tail;
    }
    return last_tail;
}

/* Stephens' formulas, in D'Agostino and Stephens (1986), "Goodness-of-fit techniques". Far out,
 * the last of them turns upwards, so it stops at this adjusted statistic. */
static const double anderson_darling_end = 10;

static double anderson_darling_p(double adjusted)
{
    const double a = fmin(adjusted, anderson_darling_end);
    if (a < 0.2)
        return -expm1(-13.436 + a * (101.14 - 223.73 * a));
    if (a < 0.34)
        return -expm1(-8.318 + a * (42.796 - 59.938 * a));
    return a < 0.6 ? exp(0.9177 - a * (4.279 + 1.38 * a)) : exp(1.2937 - a * (5.709 - 0.0186 * a));
}

/* D'Agostino (1970), "Transformation to normality of the null distribution of g1". */
static test_row skewness_test(double g1, double n)
{
    const double variance = 6 * (n - 2) / ((n + 1) * (n + 3));
    const double kurtosis =
        36 * (n - 7) * (n * n + 2 * n - 5) / ((n - 2) * (n + 5) * (n + 7) * (n + 9));
    const double w = 2 * kurtosis / (sqrt(4 + 2 * kurtosis) + 2); /* his W^2 - 1 */
    return by_deviate(g1, asinh(g1 * sqrt(w / (2 * variance))) / sqrt(log1p(w) / 2));
}

/* Anscombe and Glynn (1983), "Distribution of the kurtosis statistic b2 for normal samples". */
static test_row kurtosis_test(double g2, double n)
{
    const double variance = 24 * n * (n - 2) * (n - 3) / ((n + 1) * (n + 1) * (n + 3) * (n + 5));
    const double skew = 6 * (n * n - 5 * n + 2) / ((n + 7) * (n + 9)) *
                        sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)));
    const double a = 6 + 8 / skew * (2 / skew + sqrt(1 + 4 / (skew * skew))), c = 2 / (9 * a);
    const double base = 1 + (g2 + 6 / (n + 1)) / sqrt(variance) * sqrt(2 / (a - 4));
    return by_deviate(g2, base > 0 ? (1 - c - cbrt((1 - 2 / a) / base)) / sqrt(c) : NAN);
}

/* Bonett and Seier (2002), "A test of normality with high uniform power". */
static test_row geary_test(double ratio, double n)
{
    return by_deviate(ratio, sqrt(n + 2) * (-13.29 * log(ratio) - 3) / 3.54);
}

typedef struct distances {
    double lilliefors, anderson_darling, mean_deviation; /* the last in SDs */
} distances;

static distances distances_from_normal(vri_sample tally, const vri_moments *m)
{
    const double n = m->n;
    distances d = {0, 0, 0};
    vri_dd sum = vri_dd_of(-n);
    double before = 0;
    for (size_t i = 0; i < tally.n; i++) {
        const double count = tally.frequencies[i], middle = 2 * before + count;
        const double z = (tally.values[i] - m->mean - m->mean_lo) / m->sd;
        const vri_tail tail = vri_normal_tail(vri_dd_of(z));
        const double lower = vri_tails_of(tail).lower;
        d.lilliefors = fmax(d.lilliefors, fmax(lower - before / n, (before + count) / n - lower));
        d.mean_deviation += count * fabs(z) / n;
        const double logs = middle * vri_tail_log(tail, VRI_LOWER) +
                            (2 * n - middle) * vri_tail_log(tail, VRI_UPPER);
        sum = vri_dd_sub(sum, vri_dd_of(count * logs / n));
        before += count;
    }
    d.anderson_darling = sum.hi;
    return d;
}

static const vri_table test_table =
    VRI_TABLE("tests", "Tests", VRI_COLUMN(test_row, statistic, "Statistic", VRI_FRACTION),
              VRI_COLUMN(test_row, z, "z", VRI_STATISTIC),
              VRI_COLUMN(test_row, p_value, "p", VRI_PROBABILITY));

static void add_test(vr_report *report, const char *label, test_row row, double n, double least)
{
    if (n < least) {
        row.z = row.p_value = NAN;
        vri_report_note(report, "undefined", "%s needs %.0f values for a p-value.", label, least);
    } else if (isnan(row.p_value)) {
        vri_report_note(report, "undefined",
                        "%s has no p-value: it is below any that its approximation allows a "
                        "normal sample.",
                        label);
    }
    vri_report_add_row(report, &test_table, label, &row);
}

static void add_tests(vr_report *report, vri_sample tally, const vri_moments *m)
{
    const distances d = distances_from_normal(tally, m);
    const double n = m->n, adjusted = d.anderson_darling * (1 + 0.75 / n + 2.25 / (n * n));
    const double jarque_bera = n * (m->g1 * m->g1 / 6 + m->g2 * m->g2 / 24);
    add_test(report, "Lilliefors", (test_row){d.lilliefors, NAN, lilliefors_p(d.lilliefors, n)}, n,
             5);
    add_test(report, "Anderson-Darling",
             (test_row){d.anderson_darling, NAN, anderson_darling_p(adjusted)}, n, 8);
    add_test(report, "Geary's ratio", geary_test(d.mean_deviation * sqrt(n / (n - 1)), n), n, 8);
    add_test(report, "Skewness", skewness_test(m->g1, n), n, 8);
    add_test(report, "Excess kurtosis", kurtosis_test(m->g2, n), n, 5);
    add_test(report, "Jarque-Bera",
             (test_row){jarque_bera, NAN, vri_chisq_tails(jarque_bera, 2).upper}, n, 3);
    if (adjusted > anderson_darling_end)
        vri_report_note(report, "p-bound", "The Anderson-Darling p is an upper bound.");
}

static vr_status add_points(vr_context *ctx, vr_report *report, vri_sample tally, double n)
{
    typedef struct point {
        double observed, theoretical;
    } point;
    const vri_table layout =
        VRI_TABLE("qq", "Q-Q points", VRI_COLUMN(point, observed, "Observed", VRI_REAL),
                  VRI_COLUMN(point, theoretical, "Normal quantile", VRI_REAL));
    vri_distribution normal;
    VRI_TRY(vri_distribution_of(ctx, VR_DIST_NORMAL, (vr_numbers){NULL, 0}, &normal));
    for (size_t i = 0, rank = 1; i < tally.n; i++)
        for (size_t copies = (size_t)tally.frequencies[i]; copies > 0; copies--, rank++) {
            char label[24];
            vri_format(label, sizeof label, "%zu", rank);
            const point row = {tally.values[i], vri_qq_quantile(&normal, (double)rank, n)};
            vri_report_add_row(report, &layout, label, &row);
        }
    return VR_OK;
}

static vr_status check_sample(vr_context *ctx, const char *name, const vri_moments *m)
{
    if (m->n < 3)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few values: '%.120s' has %.0f, and a test of normality needs 3", name,
                        m->n);
    if (!vri_varies(m->min, m->max))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is constant; it must vary for a test of normality", name);
    return VR_OK;
}

static vr_status shapiro_wilk(vr_context *ctx, const vri_samples *s, const void *options,
                              vr_test_result *out)
{
    (void)options;
    const vri_moments m = vri_moments_of(ctx, s->x);
    vri_test test;
    VRI_TRY(check_sample(ctx, s->name, &m));
    if (m.n > VRI_SHAPIRO_WILK_MOST)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the Shapiro-Wilk test is limited to %d values, and '%.120s' has %.0f; "
                        "normality gives the other tests",
                        VRI_SHAPIRO_WILK_MOST, s->name, m.n);
    VRI_TRY(vri_shapiro_wilk(ctx, s->x, &test));
    *out = vri_result_of(m.n, test);
    out->exact = m.n == 3;
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_normality_options *opt = options;
    vri_samples s;
    vri_sample tally;
    VRI_TRY(vri_samples_of(ctx, frame, &s));
    const vri_moments m = vri_moments_of(ctx, s.x);
    VRI_TRY(check_sample(ctx, s.name, &m));
    if (opt->cases && m.n > MOST_POINTS)
        return vri_fail(ctx, VR_ERROR_LIMIT, "Q-Q points are limited to %d values", MOST_POINTS);
    vri_report_hypotheses(report,
                          vri_report_text(report, "%s comes from a normal distribution", s.name),
                          "it does not", "every p is an approximation");
    if (opt->shapiro_wilk != VR_NO && m.n > VRI_SHAPIRO_WILK_MOST) {
        vri_report_note(report, "no-shapiro-wilk",
                        "Shapiro-Wilk is left out, as its p-value holds for up to %d values.",
                        VRI_SHAPIRO_WILK_MOST);
    } else if (opt->shapiro_wilk != VR_NO) {
        vr_test_result w;
        VRI_TRY(shapiro_wilk(ctx, &s, NULL, &w));
        add_test(report, "Shapiro-Wilk", (test_row){w.statistic, NAN, w.p_value}, m.n, 3);
    }
    VRI_TRY(vri_tally(ctx, s.x, &tally));
    add_tests(report, tally, &m);
    return opt->cases ? add_points(ctx, report, tally, m.n) : VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_normality_options,
                    VRI_SWITCH(vr_normality_options, shapiro_wilk,
                               "that test, for up to 5000 values; on by default"),
                    VRI_FLAG(vr_normality_options, cases, "add the Q-Q points"),
                    VRI_FREQUENCIES(vr_normality_options), VRI_FILTER(vr_normality_options));

const vri_procedure vri_normality_procedure = {.name = "normality",
                                               .title = "Tests of normality",
                                               .summary = "Shapiro-Wilk and six other tests",
                                               .usage = "'x'",
                                               .options = &option_rows,
                                               .shapes = VRI_ONE,
                                               .run = run};

vr_status vr_shapiro_wilk(vr_context *ctx, const double *x, size_t n, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_normality_procedure, shapiro_wilk, vri_one_array(x, n), NULL,
                           result);
}

vr_status vr_normality(vr_context *ctx, const vr_dataset *data, const char *formula,
                       const vr_normality_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_normality_procedure, data, formula, options, report);
}
