/* acf, spectrum, stationarity, trend and decompose. R is version 4.2.2. */
#include "series_support.h"

TEST(correlations_agree_with_r) /* acf, pacf, Box.test, ccf */
{
    const vr_report *r = run("acf", nile(), "flow");
    assert_relative(cell(r, "acf", "20", "acf"), 0.1139783893782946, 1e-13);
    assert_relative(cell(r, "acf", "7", "pacf"), 0.060333068812880981, 1e-12);
    assert_relative(cell(r, "acf", "5", "statistic"), 63.971712348133273, 1e-13);
    r = run("acf", nile(), "flow + year", "lags=3");
    assert_relative(cell(r, "ccf", "-3", "ccf"), -0.40327552361487012, 1e-13);
    assert_relative(cell(r, "ccf", "2", "ccf"), -0.41906270374600835, 1e-13);
}

static vr_dataset *nile_with_gaps(void)
{
    double *x = values_of(nile());
    x[2] = x[39] = x[40] = x[76] = NAN;
    vr_dataset *data = series_of(x, 100);
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", values_of(airline()), 100));
    return data;
}

TEST(correlations_across_gaps_agree_with_r) /* acf, pacf and ccf with na.pass */
{
    const vr_report *r = run("acf", nile_with_gaps(), "x");
    assert_relative(cell(r, "acf", "9", "acf"), 0.14366196579338897, 1e-13);
    assert_relative(cell(r, "acf", "4", "pacf"), -0.024157927687733869, 1e-11);
    r = run("acf", nile_with_gaps(), "x + y", "lags=3");
    assert_relative(cell(r, "ccf", "-3", "ccf"), -0.31490434949443641, 1e-13);
    assert_relative(cell(r, "ccf", "2", "ccf"), -0.3419242801885804, 1e-13);
    r = run("acf", series_of((const double[]){1, NAN, 4, NAN, 2, NAN, 8}, 7), "x");
    assert_true(isnan(cell(r, "acf", "1", "acf")));
    assert_near(cell(r, "acf", "4", "df"), 2, 0);
}

TEST(ljung_box_keeps_its_size_when_a_third_of_the_steps_are_gaps)
{
    vri_random random = vri_random_seeded(3);
    double rejected = 0;
    for (uint64_t seed = 0; seed < 600; seed++) {
        double *x = simulate(seed, 200, 0, 0);
        for (size_t t = 0; t < 200; t++)
            x[t] = vri_random_normal(&random) > 0.43 ? NAN : x[t];
        rejected +=
            cell(run("acf", series_of(x, 200), "x", "lags=8"), "acf", "8", "p_value") < 0.05;
    }
    assert_near(rejected / 600, 0.05, 0.027); /* three standard errors */
}

TEST(unit_root_tests_keep_gaps_in_place) /* R: lm on the complete rows, and sums of its residuals */
{
    const vr_report *r =
        run("stationarity", nile_with_gaps(), "x", "deterministic=trend", "lags=1");
    assert_relative(cell(r, "tests", "ADF", "statistic"), -5.1232799142749821, 1e-12);
    assert_relative(cell(r, "tests", "KPSS", "statistic"), 0.36335113256894958, 1e-12);
    assert_refused(attempt("stationarity", nile_with_gaps(), "x", "lags=30"), VR_ERROR_DATA,
                   "too many gaps");
}

TEST(many_lags_by_fourier_match_few_by_direct_sums)
{
    const double *x = simulate(1, 1009, 0.8, 0);
    const double *y = simulate(2, 1009, 0.3, 0);
    double *few = doubles(201);
    double *many = doubles(2017);
    assert_ok(vr_ccf_array(ctx, x, y, 1009, 100, few));
    assert_ok(vr_ccf_array(ctx, x, y, 1009, 1008, many));
    for (size_t k = 0; k <= 200; k++)
        assert_near(many[908 + k], few[k], 1e-14);

    /* The autocorrelations of any centred series sum to -1/2. */
    double sum = 0;
    assert_ok(vr_acf_array(ctx, x, 1009, 1008, many, NULL));
    for (size_t k = 0; k < 1008; k++)
        sum += many[k];
    assert_near(sum, -0.5, 1e-12);
}

TEST(series_that_start_apart_are_correlated_where_they_overlap)
{
    assert_same_table(run("acf", csv("x,y\n9,\n1,2\n4,1\n2,7\n8,3\n,5\n"), "x + y"),
                      run("acf", csv("x,y\n1,2\n4,1\n2,7\n8,3\n"), "x + y"), "ccf", 0);
}

TEST(the_periodogram_agrees_with_r_at_a_prime_length_and_a_power_of_two) /* spec.pgram */
{
    double power[48];
    assert_ok(vr_spectrum_array(ctx, values_of(nile()), 97, power));
    assert_relative(power[0], 235227.51920458471, 1e-12);
    assert_relative(power[47], 19744.506400298924, 1e-12);
    assert_ok(vr_spectrum_array(ctx, values_of(nile()), 64, power));
    assert_relative(power[20], 4569.8901236780912, 1e-12);
    assert_near(cell(run("spectrum", airline(), "passengers"), "peaks", "1", "period"), 12, 0);
}

TEST(unit_root_tests_agree_with_r_and_the_published_tables)
{
    vr_stationarity_result r = {.size = sizeof r};
    assert_ok(vr_stationarity_array(ctx, values_of(nile()), 100,
                                    VR_OPTIONS(vr_stationarity_options, .lags = NUMBERS(0)), &r));
    /* urca's ur.df and ur.kpss */
    assert_relative(r.adf, -5.6646096949691911, 1e-12);
    assert_relative(r.kpss, 2.5264564549208774, 1e-12);
    assert_near(r.adf_critical, -2.86, 0.005);   /* Fuller (1976) */
    assert_near(r.kpss_critical, 0.46136, 5e-6); /* Anderson and Darling (1952) */

    const vr_report *trend = run("stationarity", nile(), "flow", "deterministic=trend", "lags=3");
    assert_relative(cell(trend, "tests", "ADF", "statistic"), -3.7843920756560938, 1e-12);
    assert_near(cell(trend, "tests", "ADF", "critical"), -3.41, 0.005);
    assert_near(cell(trend, "tests", "KPSS", "critical"), 0.148, 0.001); /* Hobijn et al. (2004) */
}

TEST(a_seasonal_exponential_trend_with_a_gap_agrees_with_r) /* lm and predict */
{
    double *x = values_of(airline());
    x[40] = NAN;
    const vr_report *r = run("trend", series_of(x, 144), "x", "model=exponential", "degree=2",
                             "period=12", "horizon=3");
    assert_relative(cell(r, "coefficients", "t^2", "std_error"), 2.6095061172140476e-06, 1e-10);
    assert_relative(cell(r, "forecasts", "3", "pred_high"), 564.07932325385832, 1e-11);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TEST(sens_slope_is_the_median_of_every_slope)
{
    enum { N = 200 };
    double *slopes = doubles(N * N / 2);
    for (uint64_t seed = 0; seed < 8; seed++) {
        double *x = simulate(seed, N, 0.5, 0);
        double s = 0;
        for (size_t t = 0; t < N; t++) /* odd seeds are full of ties */
            x[t] = seed % 2 ? round(x[t] + (seed > 4 ? (double)t : 0)) : x[t] + 1e9;
        x[7 + seed] = NAN;
        size_t count = 0;
        for (size_t j = 0; j < N; j++)
            for (size_t i = 0; i < j; i++)
                if (!isnan(x[j] - x[i])) {
                    slopes[count++] = (x[j] - x[i]) / (double)(j - i);
                    s += (x[j] > x[i]) - (x[j] < x[i]);
                }
        qsort(slopes, count, sizeof *slopes, ascending);
        const vr_report *r = run("trend", series_of(x, N), "x");
        assert_near(cell(r, "monotonic", NULL, "s"), s, 0);
        assert_near(cell(r, "monotonic", NULL, "slope"),
                    (slopes[count / 2] + slopes[(count - 1) / 2]) / 2, 0);
    }
}

TEST(moving_moments_forget_a_spike_and_a_gap)
{
    double x[40];
    double mean[40];
    double sd[40];
    for (size_t t = 0; t < 40; t++)
        x[t] = 1e9 + (double)t;
    x[10] = 1e90;
    x[11] = NAN;
    assert_ok(vr_moving_moments(ctx, x, 40, 5, mean, sd));
    require(isnan(mean[1]) && isnan(mean[13]) && isnan(sd[38]));
    assert_relative(mean[8], 2e89, 1e-15);
    for (size_t t = 14; t < 38; t++) {
        assert_near(mean[t], x[t], 0);
        assert_relative(sd[t], sqrt(2.5), 1e-15);
    }
}

TEST(decompositions_agree_with_r) /* decompose, and stl with s.window = 7 and 40 */
{
    double trend[144];
    double seasonal[144];
    double remainder[144];
    const double *x = values_of(airline());
    vr_decompose_options opt = {sizeof opt, .period = 12, .method = VR_DECOMPOSE_MULTIPLICATIVE};
    assert_ok(vr_decompose_array(ctx, x, 144, &opt, NULL, NULL, remainder));
    assert_relative(remainder[50], 1.0604644361877404, 1e-14);
    opt.method = VR_DECOMPOSE_STL;
    opt.window = 7;
    assert_ok(vr_decompose_array(ctx, x, 144, &opt, trend, seasonal, NULL));
    assert_relative(trend[143], 495.99209682648132, 1e-12);
    assert_relative(seasonal[1], -8.7800835420245953, 1e-12);
    opt.period = 7;
    opt.window = 40;
    assert_ok(vr_decompose_array(ctx, x, 144, &opt, NULL, NULL, remainder));
    assert_relative(remainder[139], 89.805167571213588, 1e-12);
}

TEST(shift_and_scale_change_nothing_that_has_no_unit)
{
    const char *moved = "I(1e12 - 1024 * flow)";
    assert_same_table(run("acf", nile(), "flow"), run("acf", nile(), moved), "acf", 1e-11);
    assert_same_table(run("stationarity", nile(), "flow"), run("stationarity", nile(), moved),
                      "tests", 1e-11);
}

TEST(the_number_of_threads_changes_nothing)
{
    const vr_dataset *data = series_of(simulate(4, 50000, 0.9, 0), 50000);
    const vr_report *trend = run("trend", data, "x", "degree=3", "period=7");
    const vr_report *tests = run("stationarity", data, "x");
    ctx->threads = 3;
    assert_same_table(run("trend", data, "x", "degree=3", "period=7"), trend, "coefficients", 0);
    assert_same_table(run("stationarity", data, "x"), tests, "tests", 0);
}

TEST(unfit_series_are_refused_with_the_cause)
{
    const vr_dataset *flat = csv("x\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n");
    const char *const procedures[] = {"acf",   "spectrum",     "stationarity", "trend",
                                      "arima", "holt-winters", "control-chart"};
    for (size_t i = 0; i < VRI_COUNT_OF(procedures); i++) {
        assert_refused(attempt(procedures[i], flat, "x"), VR_ERROR_DATA, "constant");
        assert_refused(attempt(procedures[i], csv("x\n1\n"), "x"), VR_ERROR_DATA, "too ");
        assert_refused(attempt(procedures[i], nile(), "I(flow * 1e200)"), VR_ERROR_DATA, "1e100");
    }
    assert_refused(attempt("acf", nile(), "flow", "lags=100"), VR_ERROR_DATA, "too short");
    assert_refused(attempt("spectrum", nile(), "year"), VR_ERROR_DATA, "straight line");
    assert_refused(attempt("stationarity", nile(), "year"), VR_ERROR_DATA, "exactly");
    assert_refused(attempt("decompose", nile(), "flow", "period=51"), VR_ERROR_DATA, "period");
    assert_refused(attempt("trend", nile(), "I(flow - 456)", "model=exponential"), VR_ERROR_DATA,
                   "at row 43");
}

TEST(faults_are_survived)
{
    const vr_dataset *data = series_of(simulate(3, 13, 0.5, 0), 13);
    assert_survives_faults("acf", data, "x", "lags=3");
    assert_survives_faults("spectrum", data, "x");
    assert_survives_faults("stationarity", data, "x", "deterministic=none");
    assert_survives_faults("trend", data, "x", "period=2", "horizon=2", "cases");
    assert_survives_faults("decompose", data, "x", "period=3", "method=stl", "cases");
}

RUN_TESTS(CASE(correlations_agree_with_r), CASE(correlations_across_gaps_agree_with_r),
          CASE(ljung_box_keeps_its_size_when_a_third_of_the_steps_are_gaps),
          CASE(unit_root_tests_keep_gaps_in_place),
          CASE(many_lags_by_fourier_match_few_by_direct_sums),
          CASE(series_that_start_apart_are_correlated_where_they_overlap),
          CASE(the_periodogram_agrees_with_r_at_a_prime_length_and_a_power_of_two),
          CASE(unit_root_tests_agree_with_r_and_the_published_tables),
          CASE(a_seasonal_exponential_trend_with_a_gap_agrees_with_r),
          CASE(sens_slope_is_the_median_of_every_slope),
          CASE(moving_moments_forget_a_spike_and_a_gap), CASE(decompositions_agree_with_r),
          CASE(shift_and_scale_change_nothing_that_has_no_unit),
          CASE(the_number_of_threads_changes_nothing),
          CASE(unfit_series_are_refused_with_the_cause), CASE(faults_are_survived))
