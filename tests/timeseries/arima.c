/* Expected values are from R 4.2.2's arima with reltol = 1e-14, unless another source is named. */
#include "series_support.h"

TEST(the_airline_model_agrees_with_r) /* on the differenced series */
{
    const vr_report *r =
        run("arima", airline(), "log(passengers)", "order=0,1,1", "seasonal=0,1,1", "period=12");
    assert_relative(cell(r, "coefficients", "sma1", "estimate"), -0.55693587299424518, 1e-5);
    assert_relative(cell(r, "coefficients", "ma1", "std_error"), 0.089644400416136721, 1e-4);
    assert_near(cell(r, "fit", NULL, "log_likelihood"), 244.69648683281724, 1e-7);
    assert_relative(cell(r, "residuals", "Ljung-Box", "statistic"), 23.91498703914699, 1e-5);
}

TEST(regressors_with_gaps_and_differences_agree_with_r) /* with kappa = 1e9 */
{
    double *x = values_of(airline());
    double step[144];
    for (size_t t = 0; t < 144; t++) {
        x[t] = log(x[t]);
        step[t] = t >= 60;
    }
    x[4] = x[70] = x[71] = x[142] = NAN;
    vr_dataset *data = series_of(x, 144);
    assert_ok(vr_dataset_add_numbers(ctx, data, "step", step, 144));
    vr_arima *model;
    vr_arima_summary summary = {.size = sizeof summary};
    vr_coefficient b = {.size = sizeof b};
    vr_forecast f[2];
    assert_ok(vr_arima_fit(ctx, data, "x ~ step",
                           VR_OPTIONS(vr_arima_options, .order = NUMBERS(1, 1, 0),
                                      .seasonal = NUMBERS(0, 1, 1), .period = 12),
                           &model));
    assert_ok(vr_arima_get_summary(ctx, model, &summary));
    assert_ok(vr_arima_get_coefficient(ctx, model, 2, &b));
    assert_string_equal(vr_arima_coefficient_name(model, 2), "step");
    assert_refused(vr_arima_forecast(ctx, model, 2, NULL, f), VR_ERROR_DATA, "'step' is missing");
    assert_ok(vr_arima_forecast(ctx, model, 2, (const double[]){1, 0}, f));
    vr_arima_free(model);
    assert_near(summary.log_likelihood, 234.33407451119439, 1e-4);
    assert_relative(b.estimate, -0.042743458565122287, 1e-4);
    /* From the dense Gaussian likelihood, in R, since kappa adds noise to the Hessian of arima. */
    assert_relative(b.std_error, 0.0318864134, 1e-6);
    assert_relative(f[1].forecast, 6.0942711909687937, 1e-6);
    assert_relative(f[1].std_error, 0.044710926454282506, 1e-5);
}

/* arima(flow, c(2, 0, 0), xreg = year >= 1899): var.coef, logLik, AIC and BIC. R's Hessian is by
 * differences with a step of 1e-3. */
TEST(the_generic_getters_agree_with_r)
{
    enum { AR1, AR2, INTERCEPT, STEP, COUNT };
    vr_arima *arima;
    assert_ok(vr_arima_fit(ctx, nile(), "flow ~ I((year >= 1899) * 1)",
                           VR_OPTIONS(vr_arima_options, .order = NUMBERS(2, 0, 0)), &arima));
    const vr_model *model = VR_MODEL(arima);

    vr_coefficient step = {.size = sizeof step};
    vr_likelihood likelihood = {.size = sizeof likelihood};
    double covariance[COUNT * COUNT];
    assert_int_equal(vr_model_coefficient_count(model), COUNT);
    assert_string_equal(vr_model_coefficient_name(model, AR2), "ar2");
    assert_ok(vr_model_get_coefficient(ctx, model, STEP, &step));
    assert_ok(vr_model_get_covariance(ctx, model, covariance));
    assert_ok(vr_model_get_likelihood(ctx, model, &likelihood));
    vr_arima_free(arima);

    assert_relative(step.estimate, -248.798786376, 1e-6);
    assert_relative(covariance[AR1 * COUNT + AR2], -0.00151508226023, 1e-3);
    assert_relative(covariance[AR1 * COUNT + STEP], -0.0839168860362, 1e-3);
    assert_relative(covariance[INTERCEPT * COUNT + STEP], -730.008462623, 1e-4);
    assert_relative(covariance[STEP * COUNT + STEP], 1014.97049154, 1e-4);

    assert_near(likelihood.log_likelihood, -624.486314454, 1e-7);
    assert_near(likelihood.aic, 1258.97262891, 1e-6);
    assert_near(likelihood.bic, 1271.99847984, 1e-6);
}

TEST(a_loaded_model_has_standard_errors_but_no_covariance)
{
    vr_arima *fitted;
    assert_ok(vr_arima_fit(ctx, nile(), "flow",
                           VR_OPTIONS(vr_arima_options, .order = NUMBERS(0, 1, 1)), &fitted));

    static char bytes[1 << 15];
    size_t size;
    vr_arima *loaded;
    assert_ok(vr_model_save_bytes(ctx, VR_MODEL(fitted), bytes, sizeof bytes, &size));
    assert_ok(vr_arima_load_bytes(ctx, bytes, size, &loaded));

    double variance;
    vr_coefficient ma = {.size = sizeof ma};
    assert_ok(vr_model_get_covariance(ctx, VR_MODEL(fitted), &variance));
    assert_ok(vr_model_get_coefficient(ctx, VR_MODEL(loaded), 0, &ma));
    assert_relative(ma.std_error, sqrt(variance), 1e-15);
    assert_refused(vr_model_get_covariance(ctx, VR_MODEL(loaded), &variance), VR_ERROR_ARGUMENT,
                   "no covariance");

    vr_arima_free(fitted);
    vr_arima_free(loaded);
}

TEST(a_random_walk_has_its_closed_form)
{
    const vr_report *r = run("arima", csv("x\n1\n3\n2\n6\n4\n"), "x", "order=0,1,0", "horizon=4");
    assert_relative(cell(r, "fit", NULL, "sigma2"), 25.0 / 4, 1e-15);
    assert_relative(cell(r, "forecasts", "4", "forecast"), 4, 1e-15);
    assert_relative(cell(r, "forecasts", "4", "std_error"), 5, 1e-15);
}

TEST(shift_and_scale_leave_the_arma_terms_alone)
{
    const vr_report *plain = run("arima", nile(), "flow ~ year", "order=1,0,1");
    const vr_report *moved =
        run("arima", nile(), "I((flow + 1e12) / 2^70) ~ I(year + 1e10)", "order=1,0,1");
    assert_relative(cell(moved, "coefficients", "ma1", "estimate"),
                    cell(plain, "coefficients", "ma1", "estimate"), 1e-7);
    assert_relative(cell(moved, "coefficients", "I(year + 1e10)", "statistic"),
                    cell(plain, "coefficients", "year", "statistic"), 1e-6);
}

TEST(too_much_differencing_stays_invertible_and_is_noted)
{
    const vr_report *r = run("arima", series_of(simulate(1, 200, 0, 0), 200), "x", "order=0,2,1");
    const double ma = cell(r, "coefficients", "ma1", "estimate");
    require(ma > -1 && ma < -0.999 && has_note(r, "unit_root"));
}

TEST(a_regressor_that_differencing_removes_is_named)
{
    const vr_report *r = run("arima", nile(), "flow ~ I(year / 12)", "order=0,2,1");
    require(has_note(r, "aliased"));
    assert_same_table(r, run("arima", nile(), "flow", "order=0,2,1"), "fit", 1e-12);
}

TEST(the_automatic_order_is_that_of_auto_arima) /* forecast 8.20 */
{
    const vr_report *r = run("arima", nile(), "flow");
    assert_near(cell(r, "search", "(1,1,1)", "aicc"), 1267.507395130986, 1e-3);
    assert_contains(rendered(r, VR_FORMAT_TEXT), "ARIMA(1,1,1)");
}

TEST(updates_follow_the_closed_form_of_an_autoregression)
{
    vr_arima *model;
    vr_coefficient ar = {.size = sizeof ar};
    vr_coefficient mean = {.size = sizeof mean};
    vr_forecast before;
    vr_forecast after;
    assert_ok(vr_arima_fit_array(ctx, values_of(nile()), 100,
                                 VR_OPTIONS(vr_arima_options, .order = NUMBERS(1, 0, 0)), &model));
    assert_ok(vr_arima_get_coefficient(ctx, model, 0, &ar));
    assert_ok(vr_arima_get_coefficient(ctx, model, 1, &mean));
    assert_ok(vr_arima_forecast(ctx, model, 1, NULL, &before));
    assert_ok(vr_arima_update(ctx, model, 1500, NULL));
    assert_refused(vr_arima_update(ctx, model, INFINITY, NULL), VR_ERROR_DATA, "infinite");
    assert_ok(vr_arima_update(ctx, model, NAN, NULL));
    assert_ok(vr_arima_forecast(ctx, model, 1, NULL, &after));
    vr_arima_free(model);
    assert_relative(after.forecast, mean.estimate + pow(ar.estimate, 2) * (1500 - mean.estimate),
                    1e-14);
    assert_relative(after.std_error, before.std_error * hypot(1, ar.estimate), 1e-14);
}

/* Of 600 independent series, 3 standard errors of the share covered are 0.027. */
TEST(intervals_cover_about_95_percent)
{
    enum { SERIES = 600, N = 150, HORIZON = 5 };
    double covered[HORIZON] = {0};
    for (uint64_t seed = 0; seed < SERIES; seed++) {
        const size_t d = seed % 2;
        double *x = simulate(seed, N + HORIZON, 0.5, 0.4);
        for (size_t t = 1; d && t < N + HORIZON; t++)
            x[t] += x[t - 1];
        vr_arima *model;
        vr_forecast f[HORIZON];
        assert_ok(vr_arima_fit_array(
            ctx, x, N, VR_OPTIONS(vr_arima_options, .order = NUMBERS(1, (double)d, 1)), &model));
        assert_ok(vr_arima_forecast(ctx, model, HORIZON, NULL, f));
        vr_arima_free(model);
        for (size_t h = 0; h < HORIZON; h++)
            covered[h] += x[N + h] > f[h].pred_low && x[N + h] < f[h].pred_high;
    }
    for (size_t h = 0; h < HORIZON; h++)
        assert_near(covered[h] / SERIES, 0.95, 0.027);
}

TEST(impossible_models_are_refused_with_the_cause)
{
    assert_refused(attempt("arima", nile(), "flow", "order=1,0"), VR_ERROR_ARGUMENT, "three whole");
    assert_refused(attempt("arima", nile(), "flow", "seasonal=0,1,1"), VR_ERROR_ARGUMENT, "period");
    assert_refused(attempt("arima", nile(), "flow", "order=0,0,0", "seasonal=0,1,1", "period=60"),
                   VR_ERROR_DATA, "too short");
    assert_refused(attempt("arima", nile(), "flow", "seasonal=0,1,1", "period=600"), VR_ERROR_LIMIT,
                   "limit");
    assert_refused(attempt("arima", nile(), "flow ~ year", "horizon=2"), VR_ERROR_ARGUMENT,
                   "newdata");
    assert_refused(attempt("arima", nile(), "year"), VR_ERROR_DATA, "constant after differencing");
    assert_refused(attempt("arima", nile(), "flow ~ I(2 * flow)"), VR_ERROR_DATA, "exactly");
    assert_refused(attempt("arima", nile(), "sin(year)", "order=2,0,0"), VR_ERROR_CONVERGENCE,
                   "did not converge");
    double *x = values_of(nile());
    for (size_t t = 1; t < 100; t += 4)
        x[t] = NAN;
    assert_refused(
        attempt("arima", series_of(x, 100), "x", "order=0,0,0", "seasonal=0,1,0", "period=4"),
        VR_ERROR_DATA, "every cycle");
}

TEST(faults_are_survived)
{
    const vr_dataset *data = csv("t,x\n1,3\n2,5\n3,\n4,4\n5,9\n6,8\n7,2\n8,6\n9,7\n");
    assert_survives_faults("arima", data, "x ~ t", "order=1,1,0", "time=t", "cases");
    assert_survives_faults("arima", csv("x\n3\n5\n4\n9\n2\n"), "x", "horizon=1");
}

/* The series is made up. Its maximum is from Nelder and Mead's search on the exact likelihood,
 * written apart from the library in quadruple precision. The MA nearly cancels a unit root there.
 */
TEST(a_maximum_beside_a_cancelled_unit_root_is_found)
{
    const vr_dataset *data = file("tests/timeseries/cancelled_root.csv");
    const vr_report *r = run("arima", data, "y", "order=3,0,2");
    assert_near(cell(r, "fit", NULL, "log_likelihood"), -294.63080, 1e-5);
}

TEST(the_cases_of_another_series_are_refused)
{
    const vr_dataset *fitted = csv("x\n1\n4\n2\n8\n5\n7\n6\n9\n");
    const vr_dataset *other = csv("x\n1\n4\n2\n8\n5\n7\n6\n3\n");
    const char *const procedures[] = {"arima", "trend", "holt-winters", "control-chart"};

    for (size_t k = 0; k < VRI_COUNT_OF(procedures); k++) {
        vr_model *model;
        vr_dataset *cases;
        assert_ok(vr_fit(ctx, procedures[k], fitted, "x", NULL, &model));
        assert_refused(vr_model_cases(ctx, model, other, &cases), VR_ERROR_DATA, "not the data");
        vr_model_free(model);
    }
}

TEST(the_cases_of_a_series_at_other_times_are_refused)
{
    const vr_dataset *fitted = csv("t,x\n1,1\n2,4\n3,2\n4,8\n5,5\n");
    const vr_dataset *later = csv("t,x\n11,3\n12,5\n13,9\n14,7\n15,6\n");
    const char *const options[] = {"time=t", NULL};
    vr_model *model;
    vr_dataset *cases;

    assert_ok(vr_fit(ctx, "trend", fitted, "x", options, &model));
    assert_refused(vr_model_cases(ctx, model, later, &cases), VR_ERROR_DATA, "not the data");
    vr_model_free(model);
}

RUN_TESTS(CASE(the_cases_of_a_series_at_other_times_are_refused),
          CASE(a_maximum_beside_a_cancelled_unit_root_is_found),
          CASE(the_cases_of_another_series_are_refused), CASE(the_airline_model_agrees_with_r),
          CASE(regressors_with_gaps_and_differences_agree_with_r),
          CASE(the_generic_getters_agree_with_r),
          CASE(a_loaded_model_has_standard_errors_but_no_covariance),
          CASE(a_random_walk_has_its_closed_form), CASE(shift_and_scale_leave_the_arma_terms_alone),
          CASE(too_much_differencing_stays_invertible_and_is_noted),
          CASE(a_regressor_that_differencing_removes_is_named),
          CASE(the_automatic_order_is_that_of_auto_arima),
          CASE(updates_follow_the_closed_form_of_an_autoregression),
          CASE(intervals_cover_about_95_percent),
          CASE(impossible_models_are_refused_with_the_cause), CASE(faults_are_survived))
