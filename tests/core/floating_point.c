/* A host's floating-point environment neither harms a call nor changes its result, and the call
 * leaves it as it was. Each job runs in the default environment and then in others, and does no
 * arithmetic of its own, so that any trap or flag is the library's. */
#define _GNU_SOURCE /* NOLINT: for feenableexcept() */
#include <fenv.h>

#include "procedure/calls.h"

enum { ROWS = MOST_ROWS, LONG_ROWS = 40000, PATIENCE = 400 };

/* Where the hardware or the C library has no traps, this does nothing. */
static void trap_everything(void)
{
#ifdef __GLIBC__
    feenableexcept(FE_ALL_EXCEPT);
#endif
}

static int traps(void)
{
#ifdef __GLIBC__
    return fegetexcept();
#else
    return 0;
#endif
}

static void round_up_and_flush_to_zero(void)
{
    fesetround(FE_UPWARD);
    feraiseexcept(FE_DIVBYZERO);
#if defined(__x86_64__)
    const unsigned flush_to_zero = 0x8040;
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flush_to_zero);
#endif
}

static void keep_default(void)
{
}

/* All that a host can see of its environment, in one number. */
static uint64_t environment(void)
{
    uint64_t seen = (uint64_t)fegetround() ^ (uint64_t)traps() << 32;
    seen = seen * 31 + (uint64_t)fetestexcept(FE_ALL_EXCEPT);
#if defined(__x86_64__)
    seen = seen * 31 + __builtin_ia32_stmxcsr();
#endif
    return seen;
}

typedef struct trial {
    vr_context *ctx;
    const call *calls;
    const vr_dataset *data;
    const vr_dataset *long_data;
    const double *x;
    const double *y;

    uint64_t environment; /* the host's */
    uint64_t hash;        /* of all results so far */
    double out[3 * ROWS]; /* room for any result */
} trial;

/* A job runs in a child process, where what it prints is its failure. */
static void check_environment(const trial *t, const char *where)
{
    if (environment() != t->environment)
        printf("the environment has changed at %s\n", where);
}

static void record(trial *t, vr_status status, const char *what)
{
    check_environment(t, what);
    if (status != VR_OK)
        printf("%s: %s\n", what, vr_context_error(t->ctx));

    /* A result may be a struct that begins with its size. */
    digest(&t->hash, (const char *)t->out, sizeof t->out);
    memset(t->out, 0, sizeof t->out);
    memcpy(t->out, &(uint64_t){sizeof t->out}, sizeof(uint64_t));
}

/* Makes a call whose results go to t->out. */
#define CALL(function, ...) record(t, function(t->ctx, __VA_ARGS__), #function)
#define OUT ((void *)t->out)

static int hear_progress(void *user, const char *stage, double fraction)
{
    (void)fraction;
    check_environment(user, stage);
    return 0;
}

static int take_output(void *user, const char *bytes, size_t count)
{
    trial *t = user;
    check_environment(t, "writing");
    return digest(&t->hash, bytes, count);
}

static void run_and_write(trial *t, const call *c, const vr_dataset *data)
{
    vr_report *report;
    record(t, run_call(t->ctx, c, data, &report), c->line);
    CALL(vr_report_write, report, VR_FORMAT_JSON, take_output, t);
    CALL(vr_report_write, report, VR_FORMAT_HTML, take_output, t);
    vr_report_free(report);
}

static void call_by_name(trial *t)
{
    for (const call *c = t->calls; c->line; c++)
        run_and_write(t, c, t->data);

    call threaded;
    parse_call("lm x ~ log(y)", &threaded);
    run_and_write(t, &threaded, t->long_data);

    CALL(vr_help, "lm", take_output, t);
}

static void describe_arrays(trial *t)
{
    const double tiny[] = {1e-310, 3e-310, 8e-310};
    const double p[] = {0.1, 0.7};
    const vr_distribution *student =
        VR_OPTIONS(vr_distribution, .name = VR_DIST_T, .parameters = {3});

    CALL(vr_moments, t->x, ROWS, OUT);
    CALL(vr_quantiles, tiny, 3, p, 2, 7, OUT);
    CALL(vr_correlation, t->x, t->y, ROWS, NULL, OUT);
    CALL(vr_correlation_matrix, t->x, ROWS / 2, 2, VR_PEARSON, OUT);
    CALL(vr_lm_arrays, t->x, t->y, NULL, ROWS, 1, NULL, OUT, NULL, NULL);

    CALL(vr_distribution_apply, student, VR_LOWER_QUANTILE, p, 2, OUT);
    CALL(vr_distribution_draw, student, 1, ROWS, OUT);
    CALL(vr_qq_points, NULL, t->x, ROWS, OUT, t->out + ROWS);
}

static void test_arrays(trial *t)
{
    const double ones[] = {1, 0, 1, 1, 0, 1};
    const vr_numbers sigma = {.values = t->x, .count = 1};
    const vr_numbers normal = {.values = t->x, .count = 2};

    CALL(vr_z_test_one_sample, t->x, ROWS, VR_OPTIONS(vr_z_test_options, .sigma = sigma), OUT);
    CALL(vr_t_test_one_sample, t->x, ROWS, NULL, OUT);
    CALL(vr_t_test_paired, t->x, t->y, ROWS, NULL, OUT);
    CALL(vr_t_test_two_sample, t->x, ROWS, t->y, ROWS, NULL, OUT);
    CALL(vr_variance_test_two_sample, t->x, ROWS, t->y, ROWS, NULL, OUT);
    CALL(vr_grubbs_one_sample, t->x, ROWS, NULL, OUT);
    CALL(vr_proportion_test_one_sample, ones, 6, NULL, OUT);
    CALL(vr_proportion_test_two_sample, ones, 6, ones, 5, NULL, OUT);
    CALL(vr_wilcoxon_one_sample, t->x, ROWS, NULL, OUT);
    CALL(vr_wilcoxon_paired, t->x, t->y, ROWS, NULL, OUT);
    CALL(vr_mann_whitney_two_sample, t->x, ROWS, t->y, ROWS, NULL, OUT);
    CALL(vr_shapiro_wilk, t->x, ROWS, OUT);
    CALL(vr_ks_test_one_sample, t->x, ROWS, VR_OPTIONS(vr_ks_test_options, .parameters = normal),
         OUT);
    CALL(vr_ks_test_two_sample, t->x, ROWS, t->y, ROWS, NULL, OUT);
}

static void analyse_series(trial *t)
{
    CALL(vr_acf_array, t->x, ROWS, 3, OUT, t->out + ROWS);
    CALL(vr_ccf_array, t->x, t->y, ROWS, 3, OUT);
    CALL(vr_spectrum_array, t->x, ROWS, OUT);
    CALL(vr_stationarity_array, t->x, ROWS, NULL, OUT);
    CALL(vr_moving_moments, t->x, ROWS, 3, OUT, t->out + ROWS);
    CALL(vr_decompose_array, t->x, ROWS, VR_OPTIONS(vr_decompose_options, .period = 4), OUT,
         t->out + ROWS, t->out + 2 * ROWS);
}

static void update_and_forecast(trial *t)
{
    vr_trend *trend;
    CALL(vr_trend_fit_array, t->x, ROWS, NULL, &trend);
    CALL(vr_trend_forecast, trend, 2, OUT);
    vr_trend_free(trend);

    vr_holt_winters *smoothing;
    CALL(vr_holt_winters_fit_array, t->x, ROWS, NULL, &smoothing);
    CALL(vr_holt_winters_update, smoothing, 4.1);
    CALL(vr_holt_winters_forecast, smoothing, 2, OUT);
    vr_holt_winters_free(smoothing);

    vr_arima *arima;
    const vr_numbers order = {.values = (const double[]){1, 0, 0}, .count = 3};
    CALL(vr_arima_fit_array, t->x, ROWS, VR_OPTIONS(vr_arima_options, .order = order), &arima);
    CALL(vr_arima_get_coefficient, arima, 0, OUT);
    CALL(vr_arima_update, arima, 4.1, NULL);
    CALL(vr_arima_forecast, arima, 2, NULL, OUT);
    vr_arima_free(arima);

    vr_control_chart *chart;
    CALL(vr_control_chart_fit_array, t->x, ROWS, NULL, &chart);
    CALL(vr_control_chart_update, chart, t->y, 1, OUT);
    vr_control_chart_free(chart);
}

static void read_regressions(trial *t)
{
    vr_lm *lm;
    CALL(vr_lm_fit, t->data, "y ~ x", NULL, &lm);
    CALL(vr_lm_get_coefficient, lm, 1, OUT);
    CALL(vr_lm_get_covariance, lm, OUT);
    vr_lm_free(lm);

    vr_glm *smaller;
    vr_glm *larger;
    CALL(vr_glm_fit, t->data, "b ~ x", NULL, &smaller);
    CALL(vr_glm_fit, t->data, "b ~ x + z", NULL, &larger);
    CALL(vr_glm_get_coefficient, larger, 1, OUT);
    CALL(vr_glm_get_covariance, larger, OUT);
    CALL(vr_glm_compare, smaller, larger, OUT);
    vr_glm_free(smaller);
    vr_glm_free(larger);

    vr_multinomial *multinomial;
    CALL(vr_multinomial_fit, t->data, "k ~ x", NULL, &multinomial);
    CALL(vr_multinomial_get_coefficient, multinomial, 1, OUT);
    CALL(vr_multinomial_get_covariance, multinomial, OUT);
    vr_multinomial_free(multinomial);
}

static void calibrate(trial *t)
{
    const char standards[] = "x,y\n0,.11\n.1,.12\n.3,.2\n1,.52\n3,1.2\n10,1.8\n30,1.96\n100,2.01\n";
    vr_dataset *data;
    vr_curve *curve;
    CALL(vr_dataset_read_bytes, standards, strlen(standards), NULL, &data);
    CALL(vr_calibrate_fit, data, "y ~ x", VR_OPTIONS(vr_calibrate_options, .model = "4pl"), &curve);

    CALL(vr_curve_get_coefficient, curve, 1, OUT);
    CALL(vr_curve_get_covariance, curve, OUT);
    CALL(vr_curve_evaluate, curve, 2.2, OUT);
    CALL(vr_curve_invert, curve, 1.1, 1, 0, OUT);
    vr_curve_free(curve);
    vr_dataset_free(data);
}

static void accumulate(trial *t)
{
    vr_accumulator *sums;
    CALL(vr_accumulator_new_regression, (const char *[]){"x", "y"}, 2, &sums);
    CALL(vr_accumulator_add, sums, (const double[]){1.1, NAN});
    for (size_t i = 0; i < 300; i++) /* more than a block */
        CALL(vr_accumulator_add, sums, t->x + i % (ROWS - 1));
    CALL(vr_accumulator_add_weighted, sums, t->x, 0.3, 3);
    CALL(vr_accumulator_add_block, sums, (const double *[]){t->x, t->y}, ROWS, t->y, NULL);
    CALL(vr_accumulator_get_regression, sums, OUT, NULL, NULL);
    vr_accumulator_reset(sums);
    vr_accumulator_free(sums);
}

static void edit_dataset(trial *t)
{
    vr_dataset *data;
    CALL(vr_dataset_copy, t->data, &data);
    CALL(vr_dataset_add_rows, data, 1);
    CALL(vr_dataset_set_number, data, "x", 0, 1e-310);
    CALL(vr_dataset_set_text, data, "g", 0, "c");
    CALL(vr_dataset_label_number, data, "x", 0, "none");
    CALL(vr_dataset_label_text, data, "g", "c", "third");
    CALL(vr_dataset_add_missing_range, data, "x", 0, 0);
    CALL(vr_dataset_add_missing_text, data, "g", "c");
    CALL(vr_dataset_set_display, data, "x", VR_DISPLAY_FIXED, 3);

    for (size_t row = 0; row <= ROWS; row++) {
        char *shown = OUT;
        shown[0] = (char)vr_dataset_is_missing(data, 0, row);
        vr_dataset_display(data, 0, row, shown + 1, 40);
        record(t, VR_OK, "vr_dataset_display");
    }
    vr_dataset_free(data);
}

static void run_job(trial *t, void (*job)(trial *), void (*set_environment)(void))
{
    fesetenv(FE_DFL_ENV);
    set_environment();
    t->environment = environment();
    t->hash = 1;

    vr_pacer pacer = {.progress = hear_progress, .user = t};
    t->ctx = vr_context_new(VR_OPTIONS(vr_context_options, .threads = 3,
                                       .progress = vr_pacer_progress, .user = &pacer));
    record(t, VR_OK, "vr_context_new");
    job(t);
    vr_context_free(t->ctx);

    check_environment(t, "the end");
    fesetenv(FE_DFL_ENV);
}

static void call_typed(trial *t)
{
    describe_arrays(t);
    test_arrays(t);
    analyse_series(t);
    update_and_forecast(t);
    read_regressions(t);
    calibrate(t);
    accumulate(t);
    edit_dataset(t);
}

typedef struct plan {
    trial trial;
    void (*job)(trial *t);
} plan;

static void run_in_each_environment(const void *user)
{
    const plan *p = user;
    trial usual = p->trial;
    run_job(&usual, p->job, keep_default);

    void (*const others[])(void) = {trap_everything, round_up_and_flush_to_zero};
    for (size_t i = 0; i < VRI_COUNT_OF(others); i++) {
        trial other = p->trial;
        run_job(&other, p->job, others[i]);
        if (other.hash != usual.hash)
            printf("the results differ in environment %zu\n", i + 1);
    }
}

/* Enough rows for the library to start threads, some of them incomplete. */
static const vr_dataset *long_data(void)
{
    double *x = doubles(LONG_ROWS);
    double *y = doubles(LONG_ROWS);
    for (size_t i = 0; i < LONG_ROWS; i++) {
        x[i] = (double)(i % 17) / 7;
        y[i] = i % 1000 ? (double)(i % 13 + 1) / 3 : NAN;
    }

    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, data, "x", x, LONG_ROWS));
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", y, LONG_ROWS));
    return data;
}

static void assert_unaffected(void (*job)(trial *t))
{
    plan p = {.job = job};
    p.trial.calls = full_calls();
    p.trial.data = held_data(ordinary);
    p.trial.long_data = long_data();
    p.trial.x = vr_dataset_numbers(p.trial.data, 0);
    p.trial.y = vr_dataset_numbers(p.trial.data, 1);

    assert_string_equal(trouble_in_child(run_in_each_environment, &p, PATIENCE), "");
}

TEST(calls_by_name_are_unaffected)
{
    assert_unaffected(call_by_name);
}

TEST(typed_calls_are_unaffected)
{
    assert_unaffected(call_typed);
}

RUN_TESTS(CASE(calls_by_name_are_unaffected), CASE(typed_calls_are_unaffected))
