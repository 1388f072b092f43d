/* The procedure normality. Its methods are in shapiro_wilk.c and normality_tests.c. */
#include "hypothesis/arrays.h"
#include "hypothesis/assumptions.h"
#include "hypothesis/hypothesis.h"
#include "hypothesis/normality_tests.h"
#include "hypothesis/reporting.h"
#include "hypothesis/rounding.h"
#include "probability/family.h"

enum { MOST_QQ_POINTS = 10000000 };

static vr_status check_sample(vr_context *ctx, const char *name, const vri_moments *moments)
{
    if (moments->n < 3)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few values: '%.120s' has %.0f, and a test of normality needs 3", name,
                        moments->n);
    if (!vri_varies(moments->min, moments->max))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is constant; it must vary for a test of normality", name);
    return VR_OK;
}

static vr_status shapiro_wilk(vr_context *ctx, const vri_samples *samples, const void *options,
                              vr_test_result *out)
{
    (void)options;
    const vri_moments moments = vri_moments_of(ctx, samples->x);
    VRI_TRY(check_sample(ctx, samples->name, &moments));
    if (moments.n > VRI_SHAPIRO_WILK_MOST)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the Shapiro-Wilk test is limited to %d values, and '%.120s' has %.0f; "
                        "normality gives the other tests",
                        VRI_SHAPIRO_WILK_MOST, samples->name, moments.n);

    vri_test test;
    VRI_TRY(vri_shapiro_wilk(ctx, samples->x, &test));

    *out = vri_result_of(moments.n, test);
    out->exact = moments.n == 3;
    return VR_OK;
}

static const vri_table test_table = VRI_TABLE(
    "tests", "Tests", VRI_COLUMN(vri_normality_test, statistic, "Statistic", VRI_FRACTION),
    VRI_COLUMN(vri_normality_test, z, "z", VRI_STATISTIC),
    VRI_COLUMN(vri_normality_test, p_value, "p", VRI_PROBABILITY));

/* Below `least_n` values, the test has only its statistic. */
static void add_test(vr_report *report, const char *label, vri_normality_test test, double n,
                     double least_n)
{
    if (n < least_n) {
        test.z = NAN;
        test.p_value = NAN;
        vri_report_note(report, "undefined", "%s needs %.0f values for a p-value.", label, least_n);
    } else if (isnan(test.p_value)) {
        vri_report_note(report, "undefined",
                        "%s has no p-value: it is below any that its approximation allows a "
                        "normal sample.",
                        label);
    }

    vri_report_add_row(report, &test_table, label, &test);
}

static vr_status add_shapiro_wilk(vr_context *ctx, vr_report *report, vri_sample x, double n)
{
    if (n > VRI_SHAPIRO_WILK_MOST) {
        vri_report_note(report, "no-shapiro-wilk",
                        "Shapiro-Wilk is left out, as its p-value holds for up to %d values.",
                        VRI_SHAPIRO_WILK_MOST);
        return VR_OK;
    }

    vri_test test;
    VRI_TRY(vri_shapiro_wilk(ctx, x, &test));

    const vri_normality_test row = {.statistic = test.statistic, .z = NAN, .p_value = test.p_value};
    add_test(report, "Shapiro-Wilk", row, n, 3);
    return VR_OK;
}

static void add_other_tests(vr_report *report, vri_sample tally, const vri_moments *moments)
{
    const vri_normality_tests tests = vri_test_normality(tally, moments);
    const double n = moments->n;

    add_test(report, "Lilliefors", tests.lilliefors, n, 5);
    add_test(report, "Anderson-Darling", tests.anderson_darling, n, 8);
    add_test(report, "Geary's ratio", tests.geary, n, 8);
    add_test(report, "Skewness", tests.skewness, n, 8);
    add_test(report, "Excess kurtosis", tests.kurtosis, n, 5);
    add_test(report, "Jarque-Bera", tests.jarque_bera, n, 3);

    if (tests.anderson_darling_p_is_bound)
        vri_report_note(report, "p-bound", "The Anderson-Darling p is an upper bound.");
}

typedef struct qq_point {
    double observed;
    double theoretical;
} qq_point;

static const vri_table qq_table =
    VRI_TABLE("qq", "Q-Q points", VRI_COLUMN(qq_point, observed, "Observed", VRI_REAL),
              VRI_COLUMN(qq_point, theoretical, "Normal quantile", VRI_REAL));

static vr_status add_qq_points(vr_context *ctx, vr_report *report, vri_sample tally, double n)
{
    const vr_numbers standard = {0};
    vri_distribution normal;
    VRI_TRY(vri_distribution_of(ctx, VR_DIST_NORMAL, standard, &normal));

    size_t rank = 0;
    for (size_t i = 0; i < tally.n; i++) {
        for (size_t copies = (size_t)tally.frequencies[i]; copies > 0; copies--) {
            rank++;
            const qq_point point = {
                .observed = tally.values[i],
                .theoretical = vri_qq_quantile(&normal, (double)rank, n),
            };

            char label[24];
            vri_format(label, sizeof label, "%zu", rank);
            vri_report_add_row(report, &qq_table, label, &point);
        }
    }
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    const vr_normality_options *options = resolved;
    vri_samples samples;
    VRI_TRY(vri_samples_of(ctx, frame, &samples));

    const vri_moments moments = vri_moments_of(ctx, samples.x);
    VRI_TRY(check_sample(ctx, samples.name, &moments));
    if (options->cases && moments.n > MOST_QQ_POINTS)
        return vri_fail(ctx, VR_ERROR_LIMIT, "Q-Q points are limited to %d values", MOST_QQ_POINTS);

    const char *null = vri_report_text(report, "%s comes from a normal distribution", samples.name);
    vri_report_hypotheses(report, null, "it does not", "every p is an approximation");
    if (options->shapiro_wilk != VR_NO)
        VRI_TRY(add_shapiro_wilk(ctx, report, samples.x, moments.n));

    vri_sample tally;
    VRI_TRY(vri_tally(ctx, samples.x, &tally));
    add_other_tests(report, tally, &moments);

    if (options->cases)
        VRI_TRY(add_qq_points(ctx, report, tally, moments.n));
    return VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_normality_options,
                    VRI_SWITCH(vr_normality_options, shapiro_wilk,
                               "that test, for up to 5000 values; on by default"),
                    VRI_FLAG(vr_normality_options, cases, "add the Q-Q points"),
                    VRI_FREQUENCIES(vr_normality_options), VRI_FILTER(vr_normality_options));

const vri_procedure vri_normality_procedure = {
    .name = "normality",
    .title = "Tests of normality",
    .summary = "Shapiro-Wilk and six other tests",
    .usage = "'x'",
    .options = &option_rows,
    .shapes = VRI_ONE,
    .run = run,
};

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
