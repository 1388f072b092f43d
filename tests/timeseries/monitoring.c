/* holt-winters and control-chart. R is version 4.2.2. */
#include "series_support.h"

TEST(smoothing_agrees_with_r) /* HoltWinters and predict */
{
    const vr_report *r =
        run("holt-winters", airline(), "passengers", "period=12", "seasonal=additive", "alpha=0.3",
            "gamma=0.5", "trend=false", "horizon=14");
    assert_relative(cell(r, "forecasts", "14", "pred_low"), 378.26967171669685, 1e-12);
    r = run("holt-winters", airline(), "passengers", "period=12", "seasonal=multiplicative",
            "trend");
    assert_relative(cell(r, "fit", NULL, "rss"), 16570.777750077297, 1e-9);
}

/* The series follow the model's own recursions. An error's SD is 2, or 2% of the prediction. */
static void assert_multiplicative_coverage(bool growing)
{
    enum { RUNS = 1000, N = 120, HORIZON = 8, PERIOD = 4 };
    const vr_holt_winters_options *opt =
        VR_OPTIONS(vr_holt_winters_options, .alpha = NUMBERS(0.3), .beta = NUMBERS(0.02),
                   .gamma = NUMBERS(0.3), .trend = 1, .period = PERIOD,
                   .seasonal = VR_SEASONALITY_MULTIPLICATIVE);
    vri_random random = vri_random_seeded(1);
    double covered[HORIZON] = {0};
    for (int i = 0; i < RUNS; i++) {
        double x[N + HORIZON];
        double seasons[] = {0.5, 1, 1.6, 0.9};
        double level = 100;
        double slope = 0.5;
        for (size_t t = 0; t < N + HORIZON; t++) {
            double *season = &seasons[t % PERIOD];
            const double mean = (level + slope) * *season;
            x[t] = mean + vri_random_normal(&random) * (growing ? 0.02 * mean : 2);
            const double change = 0.3 * (x[t] - mean) / *season;
            level += slope + change;
            slope += 0.02 * change;
            *season += 0.3 * (x[t] / level - *season);
        }
        vr_holt_winters *model;
        vr_forecast f[HORIZON];
        assert_ok(vr_holt_winters_fit_array(ctx, x, N, opt, &model));
        assert_ok(vr_holt_winters_forecast(ctx, model, HORIZON, f));
        for (size_t h = 0; h < HORIZON; h++)
            covered[h] += f[h].pred_low < x[N + h] && x[N + h] < f[h].pred_high;
        vr_holt_winters_free(model);
    }
    for (size_t h = 0; h < HORIZON; h++)
        assert_near(covered[h] / RUNS, 0.95, 0.025);
}

TEST(multiplicative_intervals_cover_in_every_season)
{
    assert_multiplicative_coverage(false);
    assert_multiplicative_coverage(true);
}

TEST(updates_give_what_fitting_the_whole_series_gives)
{
    double *x = values_of(airline());
    x[120] = NAN;
    const vr_holt_winters_options *opt = VR_OPTIONS(
        vr_holt_winters_options, .alpha = NUMBERS(0.3), .beta = NUMBERS(0), .gamma = NUMBERS(0.5),
        .trend = 1, .period = 12, .seasonal = VR_SEASONALITY_MULTIPLICATIVE);
    vr_holt_winters *whole;
    vr_holt_winters *part;
    vr_forecast a[3];
    vr_forecast b[3];
    assert_ok(vr_holt_winters_fit_array(ctx, x, 144, opt, &whole));
    assert_ok(vr_holt_winters_fit_array(ctx, x, 101, opt, &part));
    assert_refused(vr_holt_winters_update(ctx, part, 0), VR_ERROR_DATA, "positive");
    for (size_t t = 101; t < 144; t++)
        assert_ok(vr_holt_winters_update(ctx, part, x[t]));
    assert_ok(vr_holt_winters_forecast(ctx, whole, 3, a));
    assert_ok(vr_holt_winters_forecast(ctx, part, 3, b));
    assert_near(a[2].forecast, b[2].forecast, 0);

    assert_ok(vr_holt_winters_update(ctx, part, NAN)); /* a gap brings nothing but time */
    assert_ok(vr_holt_winters_forecast(ctx, part, 2, a));
    assert_relative(a[1].pred_high, b[2].pred_high, 1e-14);
    vr_holt_winters_free(whole);
    vr_holt_winters_free(part);
}

TEST(options_that_would_do_nothing_are_refused)
{
    assert_refused(attempt("holt-winters", nile(), "flow", "period=4"), VR_ERROR_ARGUMENT,
                   "seasonal");
    assert_refused(attempt("holt-winters", nile(), "flow", "beta=0.1", "trend=false"),
                   VR_ERROR_ARGUMENT, "trend");
    assert_refused(attempt("control-chart", nile(), "flow", "lambda=0.1"), VR_ERROR_ARGUMENT,
                   "ewma");
    assert_refused(attempt("control-chart", nile(), "flow", "baseline_when=20"), VR_ERROR_DATA,
                   "true or false");
}

/* d2 is 2 / sqrt(pi) for two values, and 3 / sqrt(pi) for three. */
TEST(sigma_comes_from_ranges_that_span_no_gap)
{
    const vr_report *r =
        run("control-chart", series_of((const double[]){1, 3, NAN, 50, 54}, 5), "x");
    assert_relative(cell(r, "limits", NULL, "sigma"), 1.5 * sqrt(M_PI), 1e-14);
    r = run("control-chart", csv("g,x\nb,1\nb,5\na,2\nb,7\na,6\nc,9\n"), "x ~ g");
    assert_relative(cell(r, "limits", NULL, "sigma"), 2 * sqrt(M_PI), 1e-14);
    assert_relative(cell(r, "subgroups", "b", "upper"), 5 + 6 * sqrt(M_PI / 3), 1e-14);
    assert_string_equal(vr_table_row_label(vr_report_table(r, "subgroups"), 0), "b");
}

TEST(limits_from_a_baseline_signal_later_rows)
{
    const vr_report *r = run("control-chart", nile(), "flow", "baseline=27");
    /* R: mean(x) - 3 * mean(abs(diff(x))) * sqrt(pi) / 2 */
    assert_relative(cell(r, "limits", NULL, "lower"), 715.02114877694896, 1e-13);
    assert_string_equal(vr_table_row_label(vr_report_table(r, "signals"), 0), "32");
    assert_contains(rendered(r, VR_FORMAT_TEXT), "below the lower limit");
    assert_same_table(r, run("control-chart", nile(), "flow", "baseline_when=year < 1898"),
                      "signals", 0);
}

static void assert_signals(int32_t kind, int32_t rules, vr_numbers values, int32_t wanted)
{
    vr_control_chart *chart;
    vr_control_point point = {.size = sizeof point};
    assert_ok(vr_control_chart_fit_array(ctx, (const double[]){0}, 1,
                                         VR_OPTIONS(vr_control_chart_options, .center = NUMBERS(0),
                                                    .sigma = 1, .chart = kind, .rules = rules),
                                         &chart));
    for (size_t i = 0; i < values.count; i++) {
        assert_ok(vr_control_chart_update(ctx, chart, &values.values[i], 1, &point));
        assert_int_equal(point.signals, i + 1 == values.count ? wanted : 0);
    }
    vr_control_chart_free(chart);
}

TEST(each_rule_signals_at_its_last_point_and_no_sooner)
{
    const int32_t western = VR_RULES_WESTERN_ELECTRIC;
    assert_signals(VR_CHART_SHEWHART, 0, NUMBERS(2.9, 3, -3.1), VR_SIGNAL_BELOW);
    assert_signals(VR_CHART_SHEWHART, western, NUMBERS(2.5, -2.5, 2.5), VR_SIGNAL_TWO_OF_THREE);
    assert_signals(VR_CHART_SHEWHART, western, NUMBERS(-1.5, -1.5, 0, -1.5, -1.5),
                   VR_SIGNAL_FOUR_OF_FIVE);
    assert_signals(VR_CHART_SHEWHART, western, NUMBERS(1, NAN, 1, 1, 1, 1, 1, 1, 1, 1),
                   VR_SIGNAL_EIGHT_IN_A_ROW);
    assert_signals(VR_CHART_CUSUM, 0, NUMBERS(2, 2, NAN, 2, 2), VR_SIGNAL_ABOVE);
    /* The averages 0.4, 0.72 and 0.976 meet the limits 0.768, 0.859 and 0.912. */
    assert_signals(VR_CHART_EWMA, 0, NUMBERS(2, 2, 2), VR_SIGNAL_ABOVE);
}

static void *count_allocation(void *count, size_t bytes)
{
    ++*(size_t *)count;
    return malloc(bytes);
}

static void release(__attribute__((unused)) void *count, void *memory)
{
    free(memory);
}

static void assert_streams_without_allocating(bool loaded)
{
    size_t count = 0;
    vr_context *own = vr_context_new(VR_OPTIONS(vr_context_options, .allocate = count_allocation,
                                                .release = release, .user = &count));
    vr_arima *arima;
    vr_holt_winters *smoother;
    vr_control_chart *chart;
    vr_forecast f[2];
    vr_control_point point = {.size = sizeof point};
    const double *x = values_of(nile());
    if (loaded) {
        assert_ok(vr_arima_load(own, "tests/saved/v1/arima.variate", &arima));
        assert_ok(vr_holt_winters_load(own, "tests/saved/v1/holt-winters.variate", &smoother));
        assert_ok(vr_control_chart_load(own, "tests/saved/v1/ewma.variate", &chart));
    } else {
        assert_ok(vr_arima_fit_array(own, x, 50, NULL, &arima));
        assert_ok(vr_holt_winters_fit_array(own, x, 50, NULL, &smoother));
        assert_ok(vr_control_chart_fit_array(own, x, 50, NULL, &chart));
    }
    const size_t before = count;
    require(before > 0);
    for (size_t t = 50; t < 100; t++) {
        assert_ok(vr_arima_update(own, arima, x[t], NULL));
        assert_ok(vr_arima_forecast(own, arima, 2, NULL, f));
        assert_ok(vr_holt_winters_update(own, smoother, x[t]));
        assert_ok(vr_holt_winters_forecast(own, smoother, 2, f));
        assert_ok(vr_control_chart_update(own, chart, &x[t], 1, &point));
    }
    assert_int_equal(count, before);
    vr_arima_free(arima);
    vr_holt_winters_free(smoother);
    vr_control_chart_free(chart);
    vr_context_free(own);
}

TEST(streaming_allocates_nothing)
{
    assert_streams_without_allocating(false);
    assert_streams_without_allocating(true);
}

TEST(faults_are_survived)
{
    const vr_dataset *data = csv("g,x\n1,3\n1,5\n2,4\n2,9\n3,28\n3,29\n");
    assert_survives_faults("holt-winters", data, "x", "period=2", "seasonal=additive", "alpha=0.5",
                           "horizon=1", "cases");
    assert_survives_faults("control-chart", data, "x ~ g", "chart=cusum", "time=g", "cases");
}

static double second_of(vr_status status, vr_dataset *const *predictions, const char *column)
{
    size_t place;
    assert_ok(status);
    assert_ok(vr_dataset_find(ctx, *predictions, column, &place));
    const double value = vr_dataset_numbers(*predictions, place)[1];
    vr_dataset_free(*predictions);
    return value;
}

TEST(each_model_predicts_the_rows_of_new_data)
{
    const double x[] = {3, 5, 7, 9, 11};
    const vr_dataset *later = csv("x\n13\n15\n");
    vr_dataset *rows;
    vr_trend *trend;
    vr_holt_winters *holt;
    vr_control_chart *chart;
    assert_ok(vr_trend_fit_array(ctx, x, 5, NULL, &trend));
    assert_ok(vr_holt_winters_fit_array(ctx, x, 5, VR_OPTIONS(vr_holt_winters_options, .trend = 1),
                                        &holt));
    assert_ok(vr_control_chart_fit_array(ctx, x, 5,
                                         VR_OPTIONS(vr_control_chart_options, .sigma = 1), &chart));
    assert_near(second_of(vr_trend_predict(ctx, trend, later, &rows), &rows, "forecast"), 15,
                1e-13);
    assert_near(second_of(vr_holt_winters_predict(ctx, holt, later, &rows), &rows, "forecast"), 15,
                1e-13);
    assert_near(second_of(vr_control_chart_predict(ctx, chart, later, &rows), &rows, "upper"), 10,
                1e-13);
    vr_trend_free(trend);
    vr_holt_winters_free(holt);
    vr_control_chart_free(chart);
}

RUN_TESTS(CASE(smoothing_agrees_with_r), CASE(multiplicative_intervals_cover_in_every_season),
          CASE(updates_give_what_fitting_the_whole_series_gives),
          CASE(options_that_would_do_nothing_are_refused),
          CASE(sigma_comes_from_ranges_that_span_no_gap),
          CASE(limits_from_a_baseline_signal_later_rows),
          CASE(each_rule_signals_at_its_last_point_and_no_sooner),
          CASE(streaming_allocates_nothing), CASE(faults_are_survived),
          CASE(each_model_predicts_the_rows_of_new_data))
