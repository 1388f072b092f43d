/* The exact binomial test of one proportion, and the pooled z-test of two. */
#include "hypothesis/proportions.h"

#include "hypothesis/arrays.h"
#include "hypothesis/exact_counts.h"
#include "hypothesis/hypothesis.h"
#include "hypothesis/reporting.h"

typedef struct proportion {
    double n;
    double count; /* of ones */
    double share;
} proportion;

/* `name` is the variable's, for the message; NULL if the sample is the whole of one. */
static vr_status count_ones(vr_context *ctx, const char *name, vri_sample x, proportion *out)
{
    double count = 0;
    for (size_t i = 0; i < x.n; i++) {
        if (x.values[i] != 0 && x.values[i] != 1)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' must be 0 or 1, but has the value %g; a comparison such as "
                            "I(x == 2) gives 0 or 1",
                            name ? name : x.name, x.values[i]);
        count += vri_frequency(x, i) * x.values[i];
    }

    const double n = vri_count_of(x);
    *out = (proportion){.n = n, .count = count, .share = count / n};
    return VR_OK;
}

static double cohens_h(double first, double second)
{
    return 2 * (asin(sqrt(first)) - asin(sqrt(second)));
}

/* Clopper and Pearson (1934), "The use of confidence or fiducial limits illustrated in the case of
 * the binomial". A binomial tail is a beta distribution function of the proportion. */
static vri_interval clopper_pearson(proportion x, double conf_level, int32_t alternative)
{
    const double zeros = x.n - x.count;
    const double tail = vri_tail_share(conf_level, alternative);
    vri_interval interval = {.low = 0, .high = 1};

    if (x.count > 0 && alternative != VR_LESS)
        interval.low = vri_beta_quantile(tail, x.count, zeros + 1, VRI_LOWER);
    if (zeros > 0 && alternative != VR_GREATER)
        interval.high = vri_beta_quantile(tail, x.count + 1, zeros, VRI_UPPER);
    return interval;
}

static vr_status test_one(vr_context *ctx, proportion x, const vr_proportion_test_options *options,
                          vr_test_result *out)
{
    if (x.n > VRI_MOST_EXACT_COUNT)
        return vri_fail(ctx, VR_ERROR_LIMIT, "the binomial test is limited to %g trials",
                        VRI_MOST_EXACT_COUNT);

    const double null = vri_null_proportion(options);
    const vri_interval interval = clopper_pearson(x, options->conf_level, options->alternative);

    *out = vri_blank_result(x.n);
    out->estimate = x.share;
    out->std_error = sqrt(x.share * (x.n - x.count)) / x.n;
    out->statistic = x.count;
    out->p_value = vri_binomial_test(x.count, x.n, null, options->alternative);
    out->conf_low = interval.low;
    out->conf_high = interval.high;
    out->effect_size = cohens_h(x.share, null);
    out->exact = true;
    return VR_OK;
}

/* The distances from the share down and up to the ends of Wilson's score interval, for the normal
 * quantile z. */
static vri_interval wilson_margins(proportion x, double z)
{
    const double shift_of_centre = z * z * (0.5 - x.share) / (x.n + z * z);
    const double half_width = z * sqrt(x.share * (x.n - x.count) + z * z / 4) / (x.n + z * z);
    return (vri_interval){.low = half_width - shift_of_centre,
                          .high = half_width + shift_of_centre};
}

/* Method 10 of Newcombe (1998), "Interval estimation for the difference between independent
 * proportions": Wilson's margins add as standard errors do. z is negative for a one-sided interval
 * of less than 50%. */
static vri_interval newcombe_interval(proportion x, proportion y, double difference, double z,
                                      int32_t alternative)
{
    const vri_interval x_margins = wilson_margins(x, z);
    const vri_interval y_margins = wilson_margins(y, z);
    vri_interval interval = {.low = -1, .high = 1};

    if (alternative != VR_LESS)
        interval.low = difference - copysign(hypot(x_margins.low, y_margins.high), z);
    if (alternative != VR_GREATER)
        interval.high = difference + copysign(hypot(x_margins.high, y_margins.low), z);
    return interval;
}

/* From exact products, so that close shares lose no digits. */
static double difference_of_shares(proportion x, proportion y)
{
    const vri_dd first = vri_two_product(x.count, y.n);
    const vri_dd second = vri_two_product(y.count, x.n);
    return vri_dd_sub(first, second).hi / (x.n * y.n);
}

static vr_status test_two(vr_context *ctx, proportion x, proportion y,
                          const vr_proportion_test_options *options, vr_test_result *out)
{
    const double ones = x.count + y.count;
    const double n = x.n + y.n;
    if (options->p > 0)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'p' is for one sample, not two groups");
    if (ones == 0 || ones == n)
        return vri_fail(ctx, VR_ERROR_DATA, "the data are constant: both groups are all %d",
                        ones > 0);

    const int32_t alternative = options->alternative;
    const double difference = difference_of_shares(x, y);
    const double z =
        vri_normal_quantile(vri_tail_share(options->conf_level, alternative), VRI_UPPER);
    const vri_interval interval = newcombe_interval(x, y, difference, z, alternative);

    *out = vri_blank_result(n);
    out->estimate = difference;
    out->std_error = sqrt(ones * (n - ones) / (n * x.n * y.n)); /* from the pooled share */
    out->statistic = difference / out->std_error;
    out->p_value = vri_p_value(vri_normal_tails(out->statistic), alternative);
    out->critical = alternative == VR_LESS ? -z : z;
    out->conf_low = interval.low;
    out->conf_high = interval.high;
    out->effect_size = cohens_h(x.share, y.share);
    return VR_OK;
}

static vr_status count_and_test(vr_context *ctx, const vri_samples *samples,
                                const vr_proportion_test_options *options, proportion groups[2],
                                vr_test_result *out)
{
    VRI_TRY(count_ones(ctx, samples->name, samples->x, &groups[0]));
    if (samples->sampling == VRI_ONE_SAMPLE)
        return test_one(ctx, groups[0], options, out);

    VRI_TRY(count_ones(ctx, samples->name, samples->y, &groups[1]));
    return test_two(ctx, groups[0], groups[1], options, out);
}

vr_status vri_proportion_test(vr_context *ctx, const vri_samples *samples, const void *options,
                              vr_test_result *out)
{
    proportion groups[2];
    return count_and_test(ctx, samples, options, groups, out);
}

static void report_one(vr_report *report, const vri_samples *samples,
                       const vr_proportion_test_options *options, const vr_test_result *result)
{
    static const vri_result_layout layout = {
        .table = "test",
        .title = "Test",
        .estimate = "Proportion",
        .statistic = "Ones",
        .effect_size = "Cohen's h",
        .statistic_kind = VRI_COUNT,
    };

    vri_report_value_hypotheses(report, vri_quantity_name(report, "proportion", samples),
                                vri_null_proportion(options), options->alternative,
                                "exact binomial, with the Clopper-Pearson interval");
    vri_report_result(report, &layout, result, options->conf_level);
}

static const vri_table group_table =
    VRI_TABLE("groups", "Samples", VRI_COLUMN(proportion, n, "N", VRI_COUNT),
              VRI_COLUMN(proportion, count, "Ones", VRI_COUNT),
              VRI_COLUMN(proportion, share, "Proportion", VRI_FRACTION));

static bool has_small_expected_count(proportion x, proportion y)
{
    const double n = x.n + y.n;
    const double ones = x.count + y.count;
    const double rarer_outcome = fmin(ones, n - ones);
    const double smaller_group = fmin(x.n, y.n);
    return rarer_outcome * smaller_group < VRI_SMALL_EXPECTED * n;
}

static void report_two(vr_report *report, const vri_samples *samples, const proportion groups[2],
                       const vr_proportion_test_options *options, const vr_test_result *result)
{
    static const vri_result_layout layout = {
        .table = "test",
        .title = "Test",
        .estimate = "Difference",
        .statistic = "z",
        .effect_size = "Cohen's h",
        .statistic_kind = VRI_STATISTIC,
    };

    vri_report_value_hypotheses(report, vri_quantity_name(report, "proportion", samples), 0,
                                options->alternative,
                                "approximate pooled z, with Newcombe's score interval");
    vri_report_add_row(report, &group_table, samples->x.name, &groups[0]);
    vri_report_add_row(report, &group_table, samples->y.name, &groups[1]);
    vri_report_result(report, &layout, result, options->conf_level);

    if (has_small_expected_count(groups[0], groups[1]))
        vri_report_note(report, "small-expected",
                        "An expected count is below 5, so p is rough; crosstab gives Fisher's "
                        "exact test.");
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vri_operand *column = vri_program_column(&frame->formula.variables[0].program);
    if (column && column->is_text)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is text, but must be 0 or 1; a comparison such as I(x == "
                        "\"yes\") gives 0 or 1",
                        column->name);

    vri_samples samples;
    proportion groups[2];
    vr_test_result result;
    VRI_TRY(vri_samples_of(ctx, frame, &samples));
    VRI_TRY(count_and_test(ctx, &samples, options, groups, &result));

    if (samples.sampling == VRI_ONE_SAMPLE)
        report_one(report, &samples, options, &result);
    else
        report_two(report, &samples, groups, options, &result);
    return VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_proportion_test_options,
                    VRI_NUMBER(vr_proportion_test_options, p, 0, VRI_INSIDE(0, 1),
                               "one sample's proportion under the null hypothesis; 0.5 by default"),
                    VRI_GROUP_TEST_OPTIONS(vr_proportion_test_options));

const vri_procedure vri_proportion_test_procedure = {
    .name = "proportion-test",
    .title = "Test of proportions",
    .summary = "test one proportion or two",
    .usage = "'x' or 'x ~ g'",
    .options = &option_rows,
    .shapes = VRI_ONE | VRI_ONE_BY_ONE,
    .run = run,
};

vr_status vr_proportion_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                             const vr_proportion_test_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_proportion_test_procedure, data, formula, options, report);
}

vr_status vr_proportion_test_one_sample(vr_context *ctx, const double *x, size_t n,
                                        const vr_proportion_test_options *options,
                                        vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_proportion_test_procedure, vri_proportion_test,
                           vri_one_array(x, n), options, result);
}

vr_status vr_proportion_test_two_sample(vr_context *ctx, const double *x, size_t nx,
                                        const double *y, size_t ny,
                                        const vr_proportion_test_options *options,
                                        vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_proportion_test_procedure, vri_proportion_test,
                           vri_two_arrays(x, nx, y, ny), options, result);
}
