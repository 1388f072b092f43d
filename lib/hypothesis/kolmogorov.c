/* The Kolmogorov-Smirnov tests. The exact p-values sum the chance of each way to cross the
 * boundary, and never subtract from 1, so small ones keep their digits. */
#include "hypothesis/rank_tests.h"
#include "probability/family.h"

enum { MOST_EXACT = 500, MOST_EXACT_PAIRS = 10000000 };

/* The part of a signed gap between distribution functions that the alternative looks for. */
static double directed(double gap, int32_t alternative)
{
    return alternative == VR_TWO_SIDED ? fabs(gap) : alternative == VR_GREATER ? gap : -gap;
}

/* Kolmogorov's limit at x = sqrt(n) D, by whichever of his two series is quick. */
static double limiting_p(double x, int32_t alternative)
{
    if (alternative != VR_TWO_SIDED || x == 0)
        return exp(-2 * x * x);
    double sum = 0;
    for (int k = 6; k >= 1; k--)
        sum =
            x < 1 ? sum + exp(-pow((2 * k - 1) * M_PI / x, 2) / 8) : exp(-2 * k * k * x * x) - sum;
    return x < 1 ? 1 - sqrt(2 * M_PI) / x * sum : 2 * sum;
}

/* mass[k] is the chance that k of n uniform points are passed. Moves on by a share of what is left
 * of the unit interval, in which each point not yet passed falls independently. */
static void advance(double *mass, size_t n, double share, double *powers)
{
    powers[0] = 1;
    for (size_t k = 1; k <= n; k++)
        powers[k] = powers[k - 1] * (1 - share);
    for (size_t k = n; k-- > 0;) {
        double term = mass[k];
        for (size_t j = 1; k + j <= n && term > 0; j++) {
            term *= share * (double)(n - k - j + 1) / (double)j;
            mass[k + j] += term * powers[n - k - j];
        }
        mass[k] *= powers[n - k];
    }
}

/* Noé (1972), "The calculation of distributions of two-sided Kolmogorov-Smirnov type statistics".
 * The gap reaches d if i points lie below i / n - d, or at most j below j / n + d. One side has the
 * same distribution as the other. */
static vr_status one_sample_p(vr_context *ctx, size_t n, double d, bool two_sided, double *p)
{
    double *mass = VRI_SCRATCH(ctx, double, n + 1), *powers = VRI_SCRATCH(ctx, double, n + 1);
    VRI_ALLOCATED(mass && powers);
    mass[0] = 1;
    double at = 0, crossed = 0;
    for (size_t i = 1, j = 0;;) {
        const double too_many = i <= n ? (double)i / (double)n - d : 1;
        const double too_few = two_sided ? (double)j / (double)n + d : 1;
        const double next = fmin(too_many, too_few);
        if (next >= 1)
            break;
        if (next > at)
            advance(mass, n, (next - at) / (1 - at), powers);
        at = fmax(at, next);
        const size_t first = next == too_many ? i++ : 0, last = next == too_many ? n : j++;
        for (size_t k = first; k <= last; k++) {
            crossed += mass[k];
            mass[k] = 0;
        }
    }
    *p = d > 0 ? fmin(crossed, 1) : 1;
    return VR_OK;
}

static vr_status null_distribution(vr_context *ctx, const vr_ks_test_options *opt,
                                   vri_distribution *out)
{
    if (!opt->parameters.count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "one sample needs the parameters of its distribution, not estimated from "
                        "it; normality has Lilliefors' test for that");
    VRI_TRY(vri_distribution_of(ctx, opt->distribution, opt->parameters, out));
    if (out->family->discrete)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the distribution must be continuous; for a discrete one, use chisq-test");
    return VR_OK;
}

static vr_status test_one(vr_context *ctx, vri_sample x, const vr_ks_test_options *opt,
                          vr_test_result *out)
{
    const double n = vri_count_of(x);
    vri_distribution null;
    VRI_TRY(null_distribution(ctx, opt, &null));
    VRI_TRY(vri_choose_exact(ctx, opt->exact, n, n <= MOST_EXACT, "500 values", &out->exact));
    VRI_TRY(vri_ascending(ctx, x, &x));
    const bool looks_up = opt->alternative != VR_LESS, looks_down = opt->alternative != VR_GREATER;
    double d = 0, before = 0, complement = 1; /* 1 - d, where that is tiny */
    for (size_t i = 0; i < x.n;) {
        const vri_tails tails = vri_distribution_tails(&null, x.values[i]);
        const double after = before + vri_take_equal(x, &i);
        if (looks_up) {
            d = fmax(d, after / n - tails.lower);
            complement = fmin(complement, (n - after) / n + tails.lower);
        }
        if (looks_down) {
            d = fmax(d, tails.lower - before / n);
            complement = fmin(complement, before / n + tails.upper);
        }
        before = after;
    }
    out->statistic = d;
    if (!out->exact)
        out->p_value = limiting_p(sqrt(n) * d, opt->alternative);
    else if (complement < fmin(1 / n, 0.5)) /* every point must lie at one end */
        out->p_value = (looks_up + looks_down) * pow(complement, n);
    else
        VRI_TRY(one_sample_p(ctx, (size_t)n, d, looks_up && looks_down, &out->p_value));
    return VR_OK;
}

/* Every order of the pooled values is a path through an m by n lattice, and the gap is seen only
 * where a run of ties ends. Schröer and Trenkler (1995), "Exact and randomization distributions of
 * Kolmogorov-Smirnov tests two or three samples". `gap` is m n D. */
static vr_status two_sample_p(vr_context *ctx, size_t m, size_t n, double gap, const bool *run_ends,
                              int32_t alternative, double *p)
{
    double *mass = VRI_SCRATCH(ctx, double, n + 1), crossed = 0;
    VRI_ALLOCATED(mass);
    mass[0] = 1;
    for (size_t i = 0; i <= m; i++)
        for (size_t j = i == 0; j <= n; j++) {
            const double from_x = i ? mass[j] * (double)(m - i + 1) : 0;
            const double from_y = j ? mass[j - 1] * (double)(n - j + 1) : 0;
            mass[j] = (from_x + from_y) / (double)(m + n - i - j + 1);
            if (run_ends[i + j] &&
                directed((double)(i * n) - (double)(j * m), alternative) >= gap) {
                crossed += mass[j];
                mass[j] = 0;
            }
        }
    *p = gap > 0 ? fmin(crossed, 1) : 1;
    return VR_OK;
}

static vr_status test_two(vr_context *ctx, vri_sample x, vri_sample y,
                          const vr_ks_test_options *opt, vr_test_result *out)
{
    const double m = vri_count_of(x), n = vri_count_of(y);
    if (opt->parameters.count || opt->distribution)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "distribution and parameters are for one sample, not two groups");
    VRI_TRY(vri_choose_exact(ctx, opt->exact, fmax(m, n), m * n <= MOST_EXACT_PAIRS,
                             "groups whose sizes multiply to 10000000", &out->exact));
    VRI_TRY(vri_ascending(ctx, x, &x));
    VRI_TRY(vri_ascending(ctx, y, &y));
    bool *run_ends = VRI_SCRATCH(ctx, bool, out->exact ? (size_t)(m + n) + 1 : 0);
    VRI_ALLOCATED(run_ends);
    double gap = 0, x_passed = 0, y_passed = 0;
    for (size_t i = 0, j = 0; i < x.n || j < y.n;) {
        const double a = i < x.n ? x.values[i] : INFINITY, b = j < y.n ? y.values[j] : INFINITY;
        x_passed += a <= b ? vri_take_equal(x, &i) : 0;
        y_passed += b <= a ? vri_take_equal(y, &j) : 0;
        gap = fmax(gap, directed(x_passed * n - y_passed * m, opt->alternative));
        if (out->exact)
            run_ends[(size_t)(x_passed + y_passed)] = true;
    }
    out->statistic = fabs(gap) / (m * n);
    if (out->exact)
        return two_sample_p(ctx, (size_t)m, (size_t)n, gap, run_ends, opt->alternative,
                            &out->p_value);
    out->p_value = limiting_p(sqrt(m * n / (m + n)) * out->statistic, opt->alternative);
    return VR_OK;
}

static vr_status ks_test(vr_context *ctx, const vri_samples *s, const void *options,
                         vr_test_result *out)
{
    *out = vri_blank_result(vri_count_of(s->x) + vri_count_of(s->y));
    return s->sampling == VRI_ONE_SAMPLE ? test_one(ctx, s->x, options, out)
                                         : test_two(ctx, s->x, s->y, options, out);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    static const char *const alternatives[] = {
        "it does not", "its distribution function is lower, so its values tend to be larger",
        "its distribution function is higher, so its values tend to be smaller"};
    static const vri_result_layout layout = {"test", "Test", NULL, "D", NULL, VRI_FRACTION};
    const vr_ks_test_options *opt = options;
    vri_samples s;
    vr_test_result result;
    const char *null;
    VRI_TRY(vri_samples_of(ctx, frame, &s));
    VRI_TRY(ks_test(ctx, &s, opt, &result));
    if (s.sampling == VRI_ONE_SAMPLE) {
        vri_distribution distribution;
        VRI_TRY(null_distribution(ctx, opt, &distribution));
        null = vri_report_text(report, "%s has the distribution %s", s.name,
                               vri_distribution_name(&distribution).text);
    } else {
        null = vri_report_text(report, "%s for %s has the same distribution as for %s", s.name,
                               s.x.name, s.y.name);
    }
    vri_report_hypotheses(report, null, alternatives[opt->alternative],
                          result.exact ? "exact" : "approximate, by Kolmogorov's limit");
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
    .run = run};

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
