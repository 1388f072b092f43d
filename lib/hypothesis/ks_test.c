/* The Kolmogorov-Smirnov tests. D is the largest gap between a sample's distribution function and a
 * given one, or between those of two samples. Its null distributions are in kolmogorov.c. */
#include "hypothesis/arrays.h"
#include "hypothesis/hypothesis.h"
#include "hypothesis/kolmogorov.h"
#include "hypothesis/reporting.h"
#include "probability/family.h"

enum { MOST_EXACT = 500, MOST_EXACT_PAIRS = 10000000 };

static vr_status given_distribution(vr_context *ctx, const vr_ks_test_options *options,
                                    vri_distribution *out)
{
    if (options->parameters.count == 0)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "one sample needs the parameters of its distribution, not estimated from "
                        "it; normality has Lilliefors' test for that");

    VRI_TRY(vri_distribution_of(ctx, options->distribution, options->parameters, out));
    if (out->family->discrete)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the distribution must be continuous; for a discrete one, use chisq-test");
    return VR_OK;
}

typedef struct largest_gap {
    double d;
    double one_minus_d; /* with its own digits, for where it is tiny */
} largest_gap;

/* The sample's distribution function is furthest above the other just after one of its steps, and
 * furthest below just before one. */
static largest_gap gap_from(const vri_distribution *distribution, vri_sample ascending, double n,
                            int32_t alternative)
{
    largest_gap gap = {.d = 0, .one_minus_d = 1};
    double before = 0;

    for (size_t place = 0; place < ascending.n;) {
        const vri_tails tails = vri_distribution_tails(distribution, ascending.values[place]);
        const double after = before + vri_take_equal(ascending, &place);

        if (alternative != VR_LESS) {
            gap.d = fmax(gap.d, after / n - tails.lower);
            gap.one_minus_d = fmin(gap.one_minus_d, (n - after) / n + tails.lower);
        }
        if (alternative != VR_GREATER) {
            gap.d = fmax(gap.d, tails.lower - before / n);
            gap.one_minus_d = fmin(gap.one_minus_d, before / n + tails.upper);
        }
        before = after;
    }
    return gap;
}

static vr_status test_one(vr_context *ctx, vri_sample x, const vr_ks_test_options *options,
                          vr_test_result *out)
{
    const double n = vri_count_of(x);
    vri_distribution distribution;
    VRI_TRY(given_distribution(ctx, options, &distribution));
    VRI_TRY(vri_choose_exact(ctx, options->exact, n, n <= MOST_EXACT, "500 values", &out->exact));

    VRI_TRY(vri_ascending(ctx, x, &x));
    const largest_gap gap = gap_from(&distribution, x, n, options->alternative);
    out->statistic = gap.d;

    if (!out->exact) {
        out->p_value = vri_kolmogorov_limit_p(sqrt(n) * gap.d, options->alternative);
        return VR_OK;
    }

    /* So large a gap needs every value to lie within 1 - D of one end of the distribution. */
    const bool two_sided = options->alternative == VR_TWO_SIDED;
    if (gap.one_minus_d < fmin(1 / n, 0.5)) {
        out->p_value = (two_sided ? 2 : 1) * pow(gap.one_minus_d, n);
        return VR_OK;
    }

    return vri_kolmogorov_exact_p(ctx, (size_t)n, gap.d, two_sided, &out->p_value);
}

/* m n D, which is a whole number, for ascending samples that count m and n. `ties_end`, unless it
 * is NULL, is set at each count of the pooled values where a run of ties ends. */
static double scaled_gap_between(vri_sample x, vri_sample y, double m, double n,
                                 int32_t alternative, bool *ties_end)
{
    size_t x_place = 0;
    size_t y_place = 0;
    double x_passed = 0;
    double y_passed = 0;
    double largest = 0;

    while (x_place < x.n || y_place < y.n) {
        const double next_x = x_place < x.n ? x.values[x_place] : INFINITY;
        const double next_y = y_place < y.n ? y.values[y_place] : INFINITY;
        if (next_x <= next_y)
            x_passed += vri_take_equal(x, &x_place);
        if (next_y <= next_x)
            y_passed += vri_take_equal(y, &y_place);

        largest = fmax(largest, vri_directed_gap(x_passed * n - y_passed * m, alternative));
        if (ties_end)
            ties_end[(size_t)(x_passed + y_passed)] = true;
    }
    return fabs(largest); /* it may be -0 */
}

static vr_status test_two(vr_context *ctx, vri_sample x, vri_sample y,
                          const vr_ks_test_options *options, vr_test_result *out)
{
    if (options->parameters.count || options->distribution)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "distribution and parameters are for one sample, not two groups");

    const double m = vri_count_of(x);
    const double n = vri_count_of(y);
    VRI_TRY(vri_choose_exact(ctx, options->exact, fmax(m, n), m * n <= MOST_EXACT_PAIRS,
                             "groups whose sizes multiply to 10000000", &out->exact));

    bool *ties_end = NULL;
    if (out->exact) {
        ties_end = VRI_SCRATCH(ctx, bool, (size_t)(m + n) + 1);
        VRI_ALLOCATED(ties_end);
    }

    VRI_TRY(vri_ascending(ctx, x, &x));
    VRI_TRY(vri_ascending(ctx, y, &y));
    const double scaled_gap = scaled_gap_between(x, y, m, n, options->alternative, ties_end);
    out->statistic = scaled_gap / (m * n);

    if (out->exact)
        return vri_smirnov_exact_p(ctx, (size_t)m, (size_t)n, scaled_gap, ties_end,
                                   options->alternative, &out->p_value);

    const double effective_n = m * n / (m + n);
    out->p_value = vri_kolmogorov_limit_p(sqrt(effective_n) * out->statistic, options->alternative);
    return VR_OK;
}

static vr_status ks_test(vr_context *ctx, const vri_samples *samples, const void *options,
                         vr_test_result *out)
{
    *out = vri_blank_result(vri_count_of(samples->x) + vri_count_of(samples->y));

    if (samples->sampling == VRI_ONE_SAMPLE)
        return test_one(ctx, samples->x, options, out);
    return test_two(ctx, samples->x, samples->y, options, out);
}

static vr_status state_null(vr_context *ctx, vr_report *report, const vri_samples *samples,
                            const vr_ks_test_options *options, const char **null)
{
    if (samples->sampling == VRI_TWO_SAMPLES) {
        *null = vri_report_text(report, "%s for %s has the same distribution as for %s",
                                samples->name, samples->x.name, samples->y.name);
        return VR_OK;
    }

    vri_distribution distribution;
    VRI_TRY(given_distribution(ctx, options, &distribution));
    *null = vri_report_text(report, "%s has the distribution %s", samples->name,
                            vri_distribution_name(&distribution).text);
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    static const char *const alternatives[] = {
        [VR_TWO_SIDED] = "it does not",
        [VR_LESS] = "its distribution function is lower, so its values tend to be larger",
        [VR_GREATER] = "its distribution function is higher, so its values tend to be smaller",
    };
    static const vri_result_layout layout = {
        .table = "test",
        .title = "Test",
        .statistic = "D",
        .statistic_kind = VRI_FRACTION,
    };
    const vr_ks_test_options *options = resolved;

    vri_samples samples;
    vr_test_result result;
    VRI_TRY(vri_samples_of(ctx, frame, &samples));
    VRI_TRY(ks_test(ctx, &samples, options, &result));

    const char *null;
    VRI_TRY(state_null(ctx, report, &samples, options, &null));
    const char *method = result.exact ? "exact" : "approximate, by Kolmogorov's limit";
    vri_report_hypotheses(report, null, alternatives[options->alternative], method);
    vri_report_result(report, &layout, &result, NAN);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_ks_test_options,
    VRI_CHOICE(vr_ks_test_options, distribution, VRI_COMMON_DISTRIBUTIONS,
               "one sample's distribution, which must be continuous"),
    VRI_NUMBERS(vr_ks_test_options, parameters, VRI_MAX_PARAMETERS, VRI_FINITE,
                "its parameters, in R's order"),
    VRI_SWITCH(vr_ks_test_options, exact, "an exact p; by default up to 50 values a group"),
    VRI_ALTERNATIVE(vr_ks_test_options), VRI_FREQUENCIES(vr_ks_test_options),
    VRI_FILTER(vr_ks_test_options), VRI_REFERENCE(vr_ks_test_options));

const vri_procedure vri_ks_test_procedure = {
    .name = "ks-test",
    .title = "Kolmogorov-Smirnov test",
    .summary = "compare a sample with a distribution, or two groups",
    .usage = "'x' or 'x ~ g'",
    .options = &option_rows,
    .shapes = VRI_ONE | VRI_ONE_BY_ONE,
    .run = run,
};

vr_status vr_ks_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                     const vr_ks_test_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_ks_test_procedure, data, formula, options, report);
}

vr_status vr_ks_test_one_sample(vr_context *ctx, const double *x, size_t n,
                                const vr_ks_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_ks_test_procedure, ks_test, vri_one_array(x, n), options,
                           result);
}

vr_status vr_ks_test_two_sample(vr_context *ctx, const double *x, size_t nx, const double *y,
                                size_t ny, const vr_ks_test_options *options,
                                vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_ks_test_procedure, ks_test, vri_two_arrays(x, nx, y, ny),
                           options, result);
}
