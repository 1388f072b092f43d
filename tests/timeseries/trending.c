/* Trends and drifts, given or chosen from the data. R is version 4.2.2. */
#include "series_support.h"

static vr_dataset *rising_nile(void)
{
    double *x = values_of(nile());
    for (size_t t = 0; t < 100; t++)
        x[t] += 40 * (double)(t + 1);
    return series_of(x, 100);
}

static const char *text_of(const vr_report *report)
{
    return rendered(report, VR_FORMAT_TEXT);
}

/* arima(diff(y, 12), c(1, 0, 0)), whose mean is 12 drifts; and predict() with xreg = 1:144. */
TEST(a_drift_is_a_change_per_step)
{
    const vr_report *r = run("arima", airline(), "log(passengers)", "order=1,0,0", "seasonal=0,1,0",
                             "period=12", "drift", "horizon=14");

    assert_relative(cell(r, "coefficients", "drift", "estimate"), 9.74658580453785e-3, 1e-6);
    assert_relative(cell(r, "coefficients", "drift", "std_error"), 1.10255297759211e-3, 1e-3);
    assert_near(cell(r, "fit", NULL, "log_likelihood"), 229.323646681517, 1e-8);
    assert_relative(cell(r, "forecasts", "14", "forecast"), 6.1744460882092485, 1e-6);
    assert_relative(cell(r, "forecasts", "14", "std_error"), 0.0817102549891952, 1e-5);
}

TEST(a_drift_needs_at_most_one_difference)
{
    /* lm(Nile ~ seq(100)) */
    const vr_report *line = run("arima", nile(), "flow", "order=0,0,0", "drift");
    assert_relative(cell(line, "coefficients", "(Intercept)", "estimate"), 1056.4224242424243,
                    1e-13);
    assert_relative(cell(line, "coefficients", "drift", "estimate"), -2.71430543054305, 1e-13);

    assert_refused(attempt("arima", nile(), "flow", "order=0,2,1", "drift"), VR_ERROR_ARGUMENT,
                   "at most 1");
}

/* forecast 8.20: auto.arima(approximation = FALSE) */
TEST(the_search_chooses_a_drift_unless_told)
{
    const vr_report *r = run("arima", rising_nile(), "x");
    assert_contains(text_of(r), "ARIMA(1,1,1) with drift");
    assert_near(cell(r, "fit", NULL, "aicc"), 1268.06258023043, 1e-3);

    require(!strstr(text_of(run("arima", rising_nile(), "x", "drift=false")), "drift"));
    require(!strstr(text_of(run("arima", rising_nile(), "x", "order=1,1,1")), "drift"));
}

TEST(the_search_adds_no_drift_to_a_regressor_that_counts_steps)
{
    const vr_report *r =
        run("arima", airline(), "log(passengers) ~ I(12 * year(month) + month(month))",
            "seasonal=0,1,0", "period=12");
    require(!strstr(text_of(r), "drift"));
}

/* A random walk's drift is its mean change, here 2, and it carries on through updates and gaps. */
TEST(a_loaded_drift_carries_on)
{
    const double x[] = {1, 4, NAN, 6, 10, 11};
    vr_arima *fitted;
    assert_ok(vr_arima_fit_array(
        ctx, x, VRI_COUNT_OF(x),
        VR_OPTIONS(vr_arima_options, .order = NUMBERS(0, 1, 0), .drift = VR_YES), &fitted));
    assert_ok(vr_arima_update(ctx, fitted, 20, NULL));

    unsigned char bytes[4096];
    size_t size;
    vr_arima *loaded;
    assert_ok(vr_model_save_bytes(ctx, VR_MODEL(fitted), bytes, sizeof bytes, &size));
    assert_ok(vr_arima_load_bytes(ctx, bytes, size, &loaded));
    vr_arima_free(fitted);

    vr_forecast f[2];
    assert_ok(vr_arima_update(ctx, loaded, NAN, NULL));
    assert_ok(vr_arima_forecast(ctx, loaded, 2, NULL, f));
    vr_arima_free(loaded);
    assert_relative(f[1].forecast, 20 + 3 * 2, 1e-14);
}

TEST(smoothing_chooses_a_trend_unless_told)
{
    const vr_report *chosen = run("holt-winters", rising_nile(), "x");
    assert_same_table(chosen, run("holt-winters", rising_nile(), "x", "trend"), "state", 0);
    require(has_note(chosen, "trend"));

    assert_contains(text_of(run("holt-winters", nile(), "flow")), "no trend");
    assert_contains(text_of(run("holt-winters", rising_nile(), "x", "trend=false")), "no trend");
    assert_contains(text_of(run("holt-winters", nile(), "flow", "beta=0.1")), "a linear trend");
    assert_survives_faults("holt-winters", csv("x\n1\n3\n4\n7\n9\n10\n13\n15\n"), "x");
}

TEST(a_trend_starts_across_a_gap)
{
    const vr_dataset *line = csv("t,x\n1,2\n4,8\n5,10\n6,12\n7,14\n8,16\n9,18\n");
    const vr_report *r = run("holt-winters", line, "x", "time=t", "horizon=1");
    assert_relative(cell(r, "forecasts", "10", "forecast"), 20, 1e-14);
}

/* The field is a flag, so the number of VR_NO means yes in it. */
TEST(any_value_of_the_field_trend_asks_for_one)
{
    const int32_t values[] = {1, VR_NO, -1};

    for (size_t i = 0; i < VRI_COUNT_OF(values); i++) {
        vr_holt_winters_options options = {.trend = values[i]};
        options.size = offsetof(vr_holt_winters_options, use_trend);

        vr_holt_winters *model;
        vr_forecast f[2];
        assert_ok(vr_holt_winters_fit_array(ctx, values_of(nile()), 100, &options, &model));
        assert_ok(vr_holt_winters_forecast(ctx, model, 2, f));
        vr_holt_winters_free(model);
        require(f[1].forecast != f[0].forecast);
    }
}

/* Of 150 series, 3 standard errors of the share covered are 0.053. */
static void assert_default_intervals_cover(const char *procedure, double drift)
{
    enum { SERIES = 150, N = 60, HORIZON = 12 };

    double covered = 0;
    for (uint64_t seed = 0; seed < SERIES; seed++) {
        double *x = simulate(seed, N + HORIZON, 1, 0);
        for (size_t t = 0; t < N + HORIZON; t++)
            x[t] += drift * (double)t;

        const vr_report *r = run(procedure, series_of(x, N), "x", "horizon=12");
        const double outcome = x[N + HORIZON - 1];
        covered += cell(r, "forecasts", "12", "pred_low") < outcome &&
                   outcome < cell(r, "forecasts", "12", "pred_high");
    }
    assert_near(covered / SERIES, 0.95, 0.053);
}

TEST(default_intervals_cover_with_and_without_a_drift)
{
    assert_default_intervals_cover("holt-winters", 0);
    assert_default_intervals_cover("holt-winters", 1);
    assert_default_intervals_cover("arima", 1);
}

/* R 4.2.2: vcov, logLik and AIC of lm(flow ~ t), for t = 1:100. */
TEST(the_generic_getters_of_a_trend_agree_with_r)
{
    vr_trend *trend;
    assert_ok(vr_trend_fit(ctx, nile(), "flow", NULL, &trend));

    double covariance[4];
    vr_likelihood likelihood = {.size = sizeof likelihood};
    assert_int_equal(vr_model_coefficient_count(VR_MODEL(trend)), 2);
    assert_ok(vr_model_get_covariance(ctx, VR_MODEL(trend), covariance));
    assert_ok(vr_model_get_likelihood(ctx, VR_MODEL(trend), &likelihood));
    vr_trend_free(trend);

    assert_relative(covariance[0], 920.3751664261, 1e-11);
    assert_relative(covariance[1], -13.73694278248, 1e-11);
    assert_near(likelihood.log_likelihood, -642.314684155, 1e-8);
    assert_near(likelihood.aic, 1290.629368311, 1e-8);
}

TEST(the_coefficients_of_a_smoother_are_the_weights_in_use)
{
    vr_holt_winters *smoother;
    assert_ok(vr_holt_winters_fit(ctx, airline(), "passengers",
                                  VR_OPTIONS(vr_holt_winters_options, .alpha = NUMBERS(0.5),
                                             .gamma = NUMBERS(0.25), .use_trend = VR_NO,
                                             .seasonal = VR_SEASONALITY_ADDITIVE, .period = 12),
                                  &smoother));

    vr_coefficient weight = {.size = sizeof weight};
    assert_int_equal(vr_model_coefficient_count(VR_MODEL(smoother)), 2);
    assert_string_equal(vr_model_coefficient_name(VR_MODEL(smoother), 1), "gamma");
    assert_ok(vr_model_get_coefficient(ctx, VR_MODEL(smoother), 1, &weight));
    vr_holt_winters_free(smoother);

    assert_true(weight.estimate == 0.25);
    assert_true(isnan(weight.std_error) && isnan(weight.p_value));
}

RUN_TESTS(CASE(the_generic_getters_of_a_trend_agree_with_r),
          CASE(the_coefficients_of_a_smoother_are_the_weights_in_use),
          CASE(a_drift_is_a_change_per_step), CASE(a_drift_needs_at_most_one_difference),
          CASE(the_search_chooses_a_drift_unless_told),
          CASE(the_search_adds_no_drift_to_a_regressor_that_counts_steps),
          CASE(a_loaded_drift_carries_on), CASE(smoothing_chooses_a_trend_unless_told),
          CASE(a_trend_starts_across_a_gap), CASE(any_value_of_the_field_trend_asks_for_one),
          CASE(default_intervals_cover_with_and_without_a_drift))
