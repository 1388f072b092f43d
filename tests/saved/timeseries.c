#include "saved.h"

#define AIRLINE "examples/data/airpassengers.csv"
#define NILE "examples/data/nile.csv"
#define NEW_MONTHS "month\n1961-03-01\n1961-01-01\n1962-06-01\n"
#define NEW_FLOWS "year,flow\n1972,700\n1971,1500\n1973,\n1974,900\n"

static void assert_text(const vr_dataset *rows, const char *name, size_t row, const char *wanted)
{
    size_t variable;
    assert_ok(vr_dataset_find(ctx, rows, name, &variable));
    const char *text = vr_dataset_text(rows, variable, row);
    assert_string_equal(text ? text : "", wanted);
}

static vr_model *reloaded(const void *model)
{
    const saved_bytes s = saved(model);
    vr_model *copy;
    return held_model(vr_model_load_bytes(ctx, s.bytes, s.size, &copy), &copy);
}

static vr_model *fitted_to(const char *procedure, const char *data, const char *const *options)
{
    vr_model *model;
    return held_model(vr_fit(ctx, procedure, csv(data), "x", options, &model), &model);
}

/* R 4.2.2: exp(predict(lm(log(AirPassengers) ~ t + I(t^2) + month), interval = "prediction")) */
TEST(a_trend_gives_dated_forecasts)
{
    const saved_case c = {"trend",    "trend",
                          AIRLINE,    "passengers",
                          NEW_MONTHS, {"model=exponential", "degree=2", "period=12", "time=month"}};
    const vr_dataset *rows = predicted(assert_saves(&c), NEW_MONTHS);
    assert_text(rows, "time", 0, "1961-03-01");
    assert_relative(value_of(rows, "forecast", 0), 509.26232473409937, 1e-12);
    assert_relative(value_of(rows, "pred_high", 2), 682.12322814262029, 1e-12);
}

/* R 4.2.2: predict(HoltWinters(AirPassengers, 0.3, seasonal = "mult"), 18), optimised closely;
 * and predict(HoltWinters(Nile, 0.3, 0.1, FALSE), 4, TRUE) */
TEST(smoothing_keeps_its_seasons)
{
    saved_case c = {"holt-winters",
                    "holt-winters",
                    AIRLINE,
                    "passengers",
                    NEW_MONTHS,
                    {"trend", "seasonal=multiplicative", "period=12", "time=month", "alpha=0.3"}};
    const vr_dataset *rows = predicted(assert_saves(&c), NEW_MONTHS);
    assert_text(rows, "time", 2, "1962-06-01");
    assert_relative(value_of(rows, "forecast", 2), 616.68295119237575, 1e-6);

    c = (saved_case){"holt", "holt-winters", NILE,
                     "flow", NEW_FLOWS,      {"trend", "alpha=0.3", "beta=0.1"}};
    rows = predicted(assert_saves(&c), NEW_FLOWS);
    assert_relative(value_of(rows, "pred_low", 3), 385.12244445723627, 1e-12);
}

/* R 4.2.2: predict(arima(log(AirPassengers), c(0, 1, 1), c(0, 1, 1), kappa = 1e9), 18), optimised
 * to reltol = 1e-14. R's start is only nearly diffuse. */
TEST(a_seasonal_arima_keeps_its_state_and_getters)
{
    const saved_case c = {
        "arima",    "arima",
        AIRLINE,    "log(passengers)",
        NEW_MONTHS, {"order=0,1,1", "seasonal=0,1,1", "period=12", "time=month", "horizon=2"}};
    const vr_model *model = assert_saves(&c);
    const vr_dataset *rows = predicted(model, NEW_MONTHS);
    assert_text(rows, "time", 1, "1961-01-01");
    assert_relative(value_of(rows, "forecast", 2), 6.4650272369245601, 1e-6);
    assert_relative(value_of(rows, "std_error", 2), 0.11462260497315048, 1e-4);

    vr_arima_summary summary = {.size = sizeof summary};
    assert_ok(vr_arima_get_summary(ctx, (const vr_arima *)model, &summary));
    require(summary.n == 131 && summary.order[2] == 1 && summary.seasonal[1] == 1);
    assert_string_equal(vr_arima_coefficient_name((const vr_arima *)model, 1), "sma1");
}

/* R 4.2.2: predict(arima(flow, c(1, 0, 0), xreg = cbind(year > 1898, year - 1920.5)), ...), with
 * 1913 and 1968 missing. */
TEST(arima_keeps_its_regressors_across_gaps)
{
    const saved_case c = {"arima-regression",
                          "arima",
                          NILE,
                          "flow ~ factor(year > 1898) + I(year - mean(year))",
                          "year\n1973\n1971\n",
                          {"order=1,0,0", "time=year", "filter=year != 1913 & year != 1968"}};
    const vr_dataset *rows = predicted(assert_saves(&c), c.newdata);
    assert_text(rows, "time", 0, "1973");
    assert_relative(value_of(rows, "forecast", 0), 880.06742877484783, 1e-6);
}

/* R 4.2.2: forecast::auto.arima(Nile) is ARIMA(1,1,1); predict(arima(Nile, c(1, 1, 1)), 4) */
TEST(a_chosen_order_keeps_its_search)
{
    const saved_case c = {"arima-chosen", "arima", NILE, "flow", NEW_FLOWS};
    const vr_model *model = assert_saves(&c);
    assert_relative(value_of(predicted(model, NEW_FLOWS), "forecast", 3), 841.74108313783336, 1e-5);
    assert_contains(rendered(reported(model), VR_FORMAT_TEXT), "chosen");
}

TEST(a_trend_or_drift_that_was_chosen_is_kept)
{
    const char *const procedures[] = {"arima", "holt-winters"};
    const char *const choices[] = {"with drift, by", "a linear trend"};

    for (size_t i = 0; i < VRI_COUNT_OF(procedures); i++) {
        const saved_case c = {"", procedures[i], NILE, "I(flow + 40 * year)"};
        const vr_model *original = fitted(&c);
        const vr_model *copy = reloaded(original);
        const char *report = rendered(reported(copy), VR_FORMAT_TEXT);

        assert_contains(report, choices[i]);
        assert_string_equal(report, rendered(reported(original), VR_FORMAT_TEXT));
        assert_same_rows(predicted(copy, NEW_FLOWS), predicted(original, NEW_FLOWS), 0);
        assert_survives_forgery(saved(original), NEW_FLOWS);
    }
}

/* R 4.2.2, from the definitions: m = mean(Nile[1:27]), s = mean(abs(diff(Nile[1:27]))) * sqrt(pi) /
 * 2, and the recursions over c(Nile, 1500, 700). */
TEST(each_chart_judges_new_readings)
{
    saved_case c = {"shewhart", "control-chart",
                    NILE,       "flow",
                    NEW_FLOWS,  {"time=year", "baseline=27", "rules=western-electric"}};
    const vr_dataset *rows = predicted(assert_saves(&c), NEW_FLOWS);
    assert_relative(value_of(rows, "upper", 0), 1480.3121845563846, 1e-13);
    assert_text(rows, "signal", 0, "below the lower limit; 2 of 3 beyond 2 SE; 4 of 5 beyond 1 SE");
    assert_text(rows, "signal", 1, "above the upper limit");
    assert_text(rows, "signal", 3, "");

    c.fixture = "ewma";
    c.options[2] = "chart=ewma";
    assert_relative(value_of(predicted(assert_saves(&c), NEW_FLOWS), "statistic", 0),
                    905.64286475478241, 1e-13);

    c.fixture = "cusum";
    c.options[2] = "chart=cusum";
    assert_relative(value_of(predicted(assert_saves(&c), NEW_FLOWS), "lower_sum", 0),
                    -102.78472894439015, 1e-13);
}

/* R 4.2.2: the mean, plus 3 / sqrt(2) mean ranges over d2(4) = 12 atan(sqrt(2)) / pi^1.5 */
TEST(a_chart_of_subgroups_takes_new_ones_of_any_size)
{
    const saved_case c = {"subgroups", "control-chart", "examples/data/orthodont.csv",
                          "distance ~ Subject", "Subject,distance\nA,31\nB,24\nA,33\n"};
    const vr_dataset *rows = predicted(assert_saves(&c), c.newdata);
    assert_relative(value_of(rows, "upper", 0), 28.58358691129629, 1e-13);
    assert_text(rows, "signal", 2, "above the upper limit");
}

/* Thursday 2 January 2020 to Friday 10 January, without the weekend. */
#define WORKING_DAYS                                                                               \
    "day,x\n2020-01-02,1\n2020-01-03,2\n2020-01-06,1\n2020-01-07,3\n2020-01-08,2\n2020-01-09,4\n"  \
    "2020-01-10,3\n"

TEST(a_loaded_clock_dates_new_rows_or_refuses_them)
{
    const char *const by_day[] = {"time=day", NULL};
    vr_dataset *rows;
    const vr_model *model = reloaded(fitted_to("holt-winters", WORKING_DAYS, by_day));
    assert_text(predicted(model, "other\n0\n"), "time", 0, "2020-01-13");
    assert_text(predicted(model, "day\n2020-01-14T00:00:00\n"), "time", 0, "2020-01-14");
    assert_refused(vr_model_predict(ctx, model, csv("day\n20200114\n"), &rows), VR_ERROR_DATA,
                   "had dates");
    assert_refused(vr_model_predict(ctx, model, csv("day\n2020-01-10\n"), &rows), VR_ERROR_DATA,
                   "not in the future");

    const char *hourly = "day,x\n2020-01-01T20:00,1\n2020-01-01T21:00,3\n2020-01-01T22:00,4\n";
    model = reloaded(fitted_to("trend", hourly, by_day));
    const vr_dataset *midnight = predicted(model, "day\n2020-01-02\n");
    assert_text(midnight, "time", 0, "2020-01-02T00:00:00");
    assert_relative(value_of(midnight, "forecast", 0), 8.0 / 3 + 3 * 1.5, 1e-14);
}

/* The chart ends with seven points above its centre. */
TEST(a_run_carries_on_unless_a_step_is_skipped)
{
    const char *const options[] = {"time=day", "center=0", "sigma=9", "rules=western-electric",
                                   NULL};
    const char *run_of_8 = "8 in a row on one side";
    const vr_model *chart = reloaded(fitted_to("control-chart", WORKING_DAYS, options));
    assert_text(predicted(chart, "x\n1\n"), "signal", 0, run_of_8);
    assert_text(predicted(chart, "x,other\n,0\n1,0\n"), "signal", 1, "");
    assert_text(predicted(chart, "day,x\n2020-01-14,1\n"), "signal", 0, "");
    const vr_dataset *rows = predicted(chart, "day,x\n2020-01-13,1\n2020-01-15,1\n2020-01-20,30\n");
    assert_text(rows, "signal", 0, run_of_8);
    assert_text(rows, "signal", 1, "");
    assert_text(rows, "signal", 2, "above the upper limit");

    vr_dataset *none;
    assert_refused(vr_model_predict(ctx, chart, csv("day,x\n2020-01-13,1\n2020-01-13,2\n"), &none),
                   VR_ERROR_DATA, "duplicate");
    const saved_case centred = {"", "control-chart", NILE, "I(flow - mean(flow))"};
    assert_refused(vr_model_predict(ctx, fitted(&centred), csv(NEW_FLOWS), &none), VR_ERROR_FORMULA,
                   "mean()");
}

TEST(lags_in_new_rows_take_the_steps_of_a_loaded_clock)
{
    /* Every other year alone would pass for a series with steps of two. */
    const saved_case changes = {"", "control-chart", NILE, "diff(flow)", "", {"time=year"}};
    const vr_model *chart = reloaded(fitted(&changes));
    const vr_dataset *rows = predicted(chart, "year,flow\n1972,700\n1974,10\n1971,900\n");
    assert_near(value_of(rows, "statistic", 0), -200, 0);
    require(isnan(value_of(rows, "statistic", 1)));

    rows = predicted(chart, "year,flow\n1972,700\n1974,10\n");
    require(isnan(value_of(rows, "statistic", 1)));

    /* R 4.2.2: coef(lm(Nile[-1] ~ Nile[-100])) */
    const saved_case lagged = {
        "", "arima", NILE, "flow ~ lag(flow)", "", {"time=year", "order=0,0,0"}};
    const vr_model *arima = reloaded(fitted(&lagged));
    const double intercept = 452.76675076073656;
    const double slope = 0.50431593480659098;
    rows = predicted(arima, "year,flow\n1972,\n1970,740\n1971,1000\n");
    assert_relative(value_of(rows, "forecast", 0), intercept + slope * 1000, 1e-12);
    assert_relative(value_of(rows, "forecast", 2), intercept + slope * 740, 1e-12);
    require(isnan(value_of(rows, "forecast", 1)));

    vr_dataset *none;
    assert_refused(vr_model_predict(ctx, arima, csv("year,flow\n1971,1\n"), &none), VR_ERROR_DATA,
                   "add the earlier rows");
}

typedef struct streams {
    vr_arima *arima;
    vr_holt_winters *smoother;
    vr_control_chart *chart;
} streams;

typedef struct results {
    vr_forecast arima[3], smoother[3];
    vr_control_point point;
} results;

static void take(streams s, double value, results *out)
{
    *out = (results){.point.size = sizeof out->point};
    assert_ok(vr_arima_update(ctx, s.arima, value, NULL));
    assert_ok(vr_arima_forecast(ctx, s.arima, 3, NULL, out->arima));
    assert_ok(vr_holt_winters_update(ctx, s.smoother, value));
    assert_ok(vr_holt_winters_forecast(ctx, s.smoother, 3, out->smoother));
    assert_ok(vr_control_chart_update(ctx, s.chart, &value, 1, &out->point));
}

static streams reloaded_streams(streams from)
{
    streams to;
    saved_bytes s = saved(VR_MODEL(from.arima));
    assert_ok(vr_arima_load_bytes(ctx, s.bytes, s.size, &to.arima));
    s = saved(VR_MODEL(from.smoother));
    assert_ok(vr_holt_winters_load_bytes(ctx, s.bytes, s.size, &to.smoother));
    s = saved(VR_MODEL(from.chart));
    assert_ok(vr_control_chart_load_bytes(ctx, s.bytes, s.size, &to.chart));
    return to;
}

static void free_streams(streams s)
{
    vr_arima_free(s.arima);
    vr_holt_winters_free(s.smoother);
    vr_control_chart_free(s.chart);
}

static void assert_same_report(const void *a, const void *b)
{
    assert_string_equal(rendered(reported(a), VR_FORMAT_JSON),
                        rendered(reported(b), VR_FORMAT_JSON));
}

/* One set is saved and loaded before every step: in gaps, and as the filter's gain settles. */
TEST(updates_carry_on_bit_for_bit)
{
    const double *x = vr_dataset_numbers(file(AIRLINE), 1);
    const vr_numbers order = {(const double[]){1, 1, 0}, 3};
    const vr_control_chart_options charts[] = {{sizeof *charts, .rules = VR_RULES_WESTERN_ELECTRIC},
                                               {sizeof *charts, .chart = VR_CHART_EWMA},
                                               {sizeof *charts, .chart = VR_CHART_CUSUM}};
    for (size_t k = 0; k < VRI_COUNT_OF(charts); k++) {
        streams original;
        assert_ok(
            vr_arima_fit_array(ctx, x, 50,
                               VR_OPTIONS(vr_arima_options, .order = order,
                                          .seasonal = {order.values, k ? 3 : 0}, .period = 12),
                               &original.arima));
        assert_ok(
            vr_holt_winters_fit_array(ctx, x, 50,
                                      VR_OPTIONS(vr_holt_winters_options, .trend = 1,
                                                 .seasonal = (int32_t)k, .period = k ? 12 : 0),
                                      &original.smoother));
        assert_ok(vr_control_chart_fit_array(ctx, x, 50, &charts[k], &original.chart));
        streams copy = reloaded_streams(original);
        for (size_t t = 50; t < 144; t++) {
            const streams next = reloaded_streams(copy);
            const double value = t == 52 || t == 53 || t == 140 ? NAN : x[t];
            results wanted;
            results got;
            free_streams(copy);
            take(copy = next, value, &got);
            take(original, value, &wanted);
            assert_memory_equal(&got, &wanted, sizeof got);
        }
        assert_same_report(copy.arima, original.arima);
        assert_same_report(copy.smoother, original.smoother);
        assert_same_report(copy.chart, original.chart);
        free_streams(copy);
        free_streams(original);
    }
}

TEST(a_long_silence_is_refused_until_the_next_value)
{
    vr_holt_winters *smoother = (vr_holt_winters *)fitted_to("holt-winters", WORKING_DAYS, NULL);
    vr_forecast next;
    for (int t = 0; t <= 10000; t++)
        assert_ok(vr_holt_winters_update(ctx, smoother, NAN));
    smoother = (vr_holt_winters *)reloaded(smoother);
    assert_refused(vr_holt_winters_forecast(ctx, smoother, 1, &next), VR_ERROR_LIMIT, "no value");
    assert_ok(vr_holt_winters_update(ctx, smoother, 2));
    assert_ok(vr_holt_winters_forecast(ctx, smoother, 1, &next));
}

TEST(a_loader_takes_only_its_own_kind)
{
    vr_trend *trend;
    assert_refused(vr_trend_load(ctx, "tests/saved/v1/arima.variate", &trend), VR_ERROR_FILE,
                   "arima");
    assert_ok(vr_trend_load(ctx, "tests/saved/v1/trend.variate", &trend));
    vr_trend_free(trend);
}

RUN_TESTS(CASE(a_trend_gives_dated_forecasts), CASE(smoothing_keeps_its_seasons),
          CASE(a_seasonal_arima_keeps_its_state_and_getters),
          CASE(arima_keeps_its_regressors_across_gaps), CASE(a_chosen_order_keeps_its_search),
          CASE(a_trend_or_drift_that_was_chosen_is_kept), CASE(each_chart_judges_new_readings),
          CASE(a_chart_of_subgroups_takes_new_ones_of_any_size),
          CASE(a_loaded_clock_dates_new_rows_or_refuses_them),
          CASE(a_run_carries_on_unless_a_step_is_skipped),
          CASE(lags_in_new_rows_take_the_steps_of_a_loaded_clock),
          CASE(updates_carry_on_bit_for_bit), CASE(a_long_silence_is_refused_until_the_next_value),
          CASE(a_loader_takes_only_its_own_kind))
