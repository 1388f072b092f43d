/* The z and t tests. Student (1908), "The probable error of a mean"; Welch (1947), "The
 * generalization of 'Student's' problem when several different population variances are involved".
 */
#include "hypothesis/hypothesis.h"
#include "hypothesis/rounding.h"
#include "kernel/moments.h"

/* A mean, or a difference of means, with what is needed to test it. */
typedef struct mean_estimate {
    vri_dd value;
    double n, std_error, df;
    double sd; /* the unit of the effect size */
} mean_estimate;

static vri_dd mean_of(const vri_moments *m)
{
    return (vri_dd){m->mean, m->mean_lo};
}

static vr_status test_estimate(vr_context *ctx, const mean_estimate *e, double mu,
                               double conf_level, int32_t alternative, vr_test_result *out)
{
    const double excess = vri_dd_sub(e->value, vri_dd_of(mu)).hi, t = excess / e->std_error;
    if (!isfinite(excess) || !isfinite(e->std_error) || e->std_error == 0)
        return vri_fail(ctx, VR_ERROR_DATA, "the values are too large or small; rescale them");
    const vri_interval ci =
        vri_t_interval(e->value.hi, e->std_error, e->df, conf_level, alternative);
    const double critical = vri_t_critical(e->df, conf_level, alternative);
    *out = (vr_test_result){.size = sizeof *out,
                            .n = e->n,
                            .estimate = e->value.hi,
                            .std_error = e->std_error,
                            .statistic = t,
                            .df = isinf(e->df) ? NAN : e->df,
                            .p_value = vri_p_value(vri_t_tails(t, e->df), alternative),
                            .critical = alternative == VR_LESS ? -critical : critical,
                            .conf_low = ci.low,
                            .conf_high = ci.high,
                            .effect_size = excess / e->sd,
                            .exact = true};
    return VR_OK;
}

static vr_status z_estimate(vr_context *ctx, const vri_samples *s, const vr_z_test_options *opt,
                            mean_estimate *e)
{
    const bool two = s->sampling == VRI_TWO_SAMPLES;
    if (!opt->sigma.count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the z-test needs sigma, the known SD; if it is not known, use t-test");
    if (opt->sigma.count > 1 && !two)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "one sample takes one sigma, not two");
    const double sigma = opt->sigma.values[0], other = opt->sigma.values[opt->sigma.count - 1];
    const vri_moments x = vri_moments_of(ctx, s->x);
    *e = (mean_estimate){mean_of(&x), x.n, sigma / sqrt(x.n), INFINITY, sigma};
    if (two) {
        const vri_moments y = vri_moments_of(ctx, s->y);
        *e = (mean_estimate){vri_dd_sub(e->value, mean_of(&y)), x.n + y.n,
                             hypot(e->std_error, other / sqrt(y.n)), INFINITY,
                             hypot(sigma, other) / sqrt(2)};
    }
    return VR_OK;
}

static vr_status z_test(vr_context *ctx, const vri_samples *s, const void *options,
                        vr_test_result *out)
{
    const vr_z_test_options *opt = options;
    mean_estimate e;
    VRI_TRY(z_estimate(ctx, s, opt, &e));
    return test_estimate(ctx, &e, opt->mu, opt->conf_level, opt->alternative, out);
}

static vr_status estimate_mean(vr_context *ctx, const vri_samples *s, mean_estimate *out)
{
    vri_sample x;
    VRI_TRY(vri_single_sample(ctx, s, &x));
    const vri_moments m = vri_moments_of(ctx, x);
    if (m.n < 2)
        return vri_fail(ctx, VR_ERROR_DATA, "too few values: '%.120s' has 1, and a t-test needs 2",
                        x.name);
    bool varies = false;
    for (size_t i = 1; i < x.n && !varies; i++)
        varies =
            fabs(x.values[i] - x.values[0]) > vri_single_rounding(s, i) + vri_single_rounding(s, 0);
    if (!varies)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is constant; it must vary for a t-test",
                        x.name);
    *out = (mean_estimate){mean_of(&m), m.n, m.sd / sqrt(m.n), m.n - 1, m.sd};
    return VR_OK;
}

static double root_sum_sq(const vri_moments *m)
{
    return m->n > 1 ? m->sd * sqrt(m->n - 1) : 0;
}

static vr_status estimate_difference(vr_context *ctx, const vri_samples *s, int32_t variance,
                                     mean_estimate *out)
{
    const vri_moments x = vri_moments_of(ctx, s->x), y = vri_moments_of(ctx, s->y);
    const double n = x.n + y.n;
    if (n < 3 || (variance == VR_WELCH && fmin(x.n, y.n) < 2))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few values: the group '%.120s' has 1, which gives it no variance",
                        x.n < 2 ? s->x.name : s->y.name);
    if (!vri_varies(x.min, x.max) && !vri_varies(y.min, y.max))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' and '%.120s' are both constant; one must vary for a t-test",
                        s->x.name, s->y.name);
    const double pooled_sd = hypot(root_sum_sq(&x), root_sum_sq(&y)) / sqrt(n - 2);
    *out = (mean_estimate){vri_dd_sub(mean_of(&x), mean_of(&y)), n,
                           pooled_sd * sqrt(1 / x.n + 1 / y.n), n - 2, pooled_sd};
    if (variance == VR_WELCH) {
        const double x_error = x.sd / sqrt(x.n), y_error = y.sd / sqrt(y.n);
        out->std_error = hypot(x_error, y_error);
        out->df = 1 / (pow(x_error / out->std_error, 4) / (x.n - 1) +
                       pow(y_error / out->std_error, 4) / (y.n - 1));
    }
    return VR_OK;
}

static vr_status t_estimate(vr_context *ctx, const vri_samples *s, const vr_t_test_options *opt,
                            mean_estimate *e)
{
    const bool two = s->sampling == VRI_TWO_SAMPLES;
    if (opt->paired != VR_AUTO && (opt->paired == VR_YES) != (s->sampling == VRI_PAIRED))
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "the option 'paired' does not fit these samples; pairs are written 'a + b'");
    if (opt->variance == VR_POOLED && !two)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "variance=pooled needs two independent groups, as in 'x ~ g'");
    return two ? estimate_difference(ctx, s, opt->variance, e) : estimate_mean(ctx, s, e);
}

static vr_status t_test(vr_context *ctx, const vri_samples *s, const void *options,
                        vr_test_result *out)
{
    const vr_t_test_options *opt = options;
    mean_estimate e;
    VRI_TRY(t_estimate(ctx, s, opt, &e));
    VRI_TRY(test_estimate(ctx, &e, opt->mu, opt->conf_level, opt->alternative, out));
    out->exact = s->sampling != VRI_TWO_SAMPLES || opt->variance == VR_POOLED;
    return VR_OK;
}

static vr_status report_means(vr_context *ctx, vr_report *report, const vri_samples *s,
                              const mean_estimate *e, double mu, double conf_level,
                              int32_t alternative)
{
    const bool one = s->sampling == VRI_ONE_SAMPLE;
    const vri_result_layout layout = {
        "test",      "Test",       one ? "Mean" : "Mean difference", isinf(e->df) ? "z" : "t",
        "Cohen's d", VRI_STATISTIC};
    vr_test_result result;
    VRI_TRY(test_estimate(ctx, e, mu, conf_level, alternative, &result));
    vri_report_groups(ctx, report, (const vri_sample[]){s->x, s->y}, one ? 1 : 2);
    vri_report_result(report, &layout, &result, conf_level);
    vri_report_cohens_d(report, &result, e->std_error / e->sd, conf_level, alternative);
    return VR_OK;
}

static vr_status run_z_test(vr_context *ctx, const vri_frame *frame, const void *options,
                            vr_report *report)
{
    const vr_z_test_options *opt = options;
    vri_samples s;
    mean_estimate e;
    VRI_TRY(vri_samples_of(ctx, frame, &s));
    VRI_TRY(z_estimate(ctx, &s, opt, &e));
    vri_report_value_hypotheses(report, vri_quantity_name(report, "mean", &s), opt->mu,
                                opt->alternative, "z with a known SD, exact for normal data");
    return report_means(ctx, report, &s, &e, opt->mu, opt->conf_level, opt->alternative);
}

/* "a + b" as independent samples, so that a gap in one variable costs the other nothing. */
static vr_status unpair(vr_context *ctx, const vri_frame *frame, const void *options,
                        vr_report *report, vri_samples *s)
{
    vri_procedure keeping_gaps = vri_t_test_procedure;
    vri_frame whole;
    keeping_gaps.keeps_missing = true;
    VRI_TRY(vri_frame_open(ctx, &keeping_gaps, frame->data, frame->text, options, &whole));
    VRI_TRY(vri_samples_of(ctx, &whole, s));
    s->sampling = VRI_TWO_SAMPLES;
    s->name = NULL;
    if (whole.n > frame->n)
        vri_report_lead(report, "unpaired",
                        "The samples are not paired, so each also keeps its values in the rows "
                        "where the other is missing.");
    return vri_samples_complete(ctx, s);
}

static const char *t_method(const vri_samples *s, int32_t variance)
{
    if (s->sampling != VRI_TWO_SAMPLES)
        return s->sampling == VRI_PAIRED ? "paired t, exact for normal differences"
                                         : "Student's t, exact for normal data";
    return variance == VR_POOLED ? "Student's t, exact for normal data with equal variances"
                                 : "Welch's approximate t, which allows unequal variances";
}

static vr_status run_t_test(vr_context *ctx, const vri_frame *frame, const void *options,
                            vr_report *report)
{
    const vr_t_test_options *opt = options;
    vri_samples s;
    mean_estimate e;
    VRI_TRY(frame->shape == VRI_PAIR && opt->paired == VR_NO ? unpair(ctx, frame, opt, report, &s)
                                                             : vri_samples_of(ctx, frame, &s));
    VRI_TRY(t_estimate(ctx, &s, opt, &e));
    vri_report_value_hypotheses(report, vri_quantity_name(report, "mean", &s), opt->mu,
                                opt->alternative, t_method(&s, opt->variance));
    VRI_TRY(report_means(ctx, report, &s, &e, opt->mu, opt->conf_level, opt->alternative));
    if (s.sampling != VRI_TWO_SAMPLES)
        return VR_OK;
    return vri_report_variance_tests(ctx, report, (const vri_sample[]){s.x, s.y}, 2, VR_TWO_SIDED,
                                     opt->conf_level);
}

#define MU(T) VRI_NUMBER(T, mu, 0, VRI_FINITE, "the mean or difference under the null hypothesis")

static const vri_options z_options = VRI_OPTION_ROWS(
    vr_z_test_options, MU(vr_z_test_options),
    VRI_NUMBERS(vr_z_test_options, sigma, 2, VRI_POSITIVE, "the known SD, or one for each group"),
    VRI_GROUP_TEST_OPTIONS(vr_z_test_options));

static const vri_options t_options = VRI_OPTION_ROWS(
    vr_t_test_options, MU(vr_t_test_options),
    VRI_CHOICE(vr_t_test_options, variance, "welch|pooled", "the variance, for two groups"),
    VRI_SWITCH(vr_t_test_options, paired, "whether 'a + b' are pairs, as they are by default"),
    VRI_GROUP_TEST_OPTIONS(vr_t_test_options));

const vri_procedure vri_z_test_procedure = {.name = "z-test",
                                            .title = "z-test",
                                            .summary = "test one mean or two, with a known SD",
                                            .usage = "'x' or 'x ~ g'",
                                            .options = &z_options,
                                            .shapes = VRI_ONE | VRI_ONE_BY_ONE,
                                            .run = run_z_test};

const vri_procedure vri_t_test_procedure = {.name = "t-test",
                                            .title = "t-test",
                                            .summary = "test one mean, two means or pairs",
                                            .usage = "'x', 'x ~ g' or 'a + b'",
                                            .options = &t_options,
                                            .shapes = VRI_ONE | VRI_PAIR | VRI_ONE_BY_ONE,
                                            .run = run_t_test};

vr_status vr_z_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                    const vr_z_test_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_z_test_procedure, data, formula, options, report);
}

vr_status vr_z_test_one_sample(vr_context *ctx, const double *x, size_t n,
                               const vr_z_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_z_test_procedure, z_test, vri_one_array(x, n), options,
                           result);
}

vr_status vr_z_test_two_sample(vr_context *ctx, const double *x, size_t nx, const double *y,
                               size_t ny, const vr_z_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_z_test_procedure, z_test, vri_two_arrays(x, nx, y, ny),
                           options, result);
}

vr_status vr_t_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                    const vr_t_test_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_t_test_procedure, data, formula, options, report);
}

vr_status vr_t_test_one_sample(vr_context *ctx, const double *x, size_t n,
                               const vr_t_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_t_test_procedure, t_test, vri_one_array(x, n), options,
                           result);
}

vr_status vr_t_test_paired(vr_context *ctx, const double *x, const double *y, size_t n,
                           const vr_t_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_t_test_procedure, t_test, vri_paired_arrays(x, y, n), options,
                           result);
}

vr_status vr_t_test_two_sample(vr_context *ctx, const double *x, size_t nx, const double *y,
                               size_t ny, const vr_t_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_t_test_procedure, t_test, vri_two_arrays(x, nx, y, ny),
                           options, result);
}
