/* Placing rows in time. */
#include "dataset/dataset.h"
#include "expression/calendar.h"
#include "series_support.h"

/* The values 1, 4, 9 and so on, at these times. */
static vr_dataset *dated(const char *list, vri_meaning meaning)
{
    double times[16];
    double x[16];
    size_t n = 0;
    for (vri_span rest = vri_span_of(list), item; vri_next_item(&rest, ' ', &item); n++) {
        require(vri_parse_iso_moment(item, meaning, &times[n]));
        x[n] = (double)((n + 1) * (n + 1));
    }
    vr_dataset *data = series_of(x, n);
    assert_ok(vr_dataset_add_numbers(ctx, data, "when", times, n));
    data->columns[1]->meaning = meaning;
    return data;
}

static void assert_next(const char *list, vri_meaning meaning, const char *next, const char *gaps)
{
    const vr_report *r = run("trend", dated(list, meaning), "x", "time=when", "horizon=1");
    assert_string_equal(vr_table_row_label(vr_report_table(r, "forecasts"), 0), next);
    assert_contains(rendered(r, VR_FORMAT_TEXT), gaps);
}

TEST(forecasts_carry_on_the_calendar)
{
    assert_next("2023-10-01 2023-11-01 2023-12-01", VRI_DATE, "2024-01-01", "no gaps");
    assert_next("2023-10-31 2023-11-30 2024-01-31", VRI_DATE, "2024-02-29", "1 gap");
    assert_next("2022-12-30 2023-01-30 2023-02-28", VRI_DATE, "2023-03-30", "no gaps");
    assert_next("2023-03-31 2023-06-30 2023-09-30", VRI_DATE, "2023-12-31", "no gaps");
    assert_next("2021-07-01 2022-07-01 2023-07-01", VRI_DATE, "2024-07-01", "no gaps");
    assert_next("2023-12-01 2024-01-02 2024-02-01", VRI_DATE, "2024-03-01", "no gaps");
    assert_next("2024-01-01 2024-01-29 2024-02-26", VRI_DATE, "2024-03-25", "no gaps");
    assert_next("2024-01-29 2024-01-01 2024-01-08", VRI_DATE, "2024-02-05", "2 gaps");
    assert_next("2024-01-01T21:00 2024-01-01T22:00 2024-01-01T23:00", VRI_DATE_TIME,
                "2024-01-02T00:00:00", "no gaps");
}

TEST(working_days_skip_weekends_but_not_holidays)
{
    const char *days = "2024-03-25 2024-03-26 2024-03-27 2024-03-28 2024-04-01 2024-04-02 "
                       "2024-04-03 2024-04-04 2024-04-05"; /* no Good Friday */
    assert_next(days, VRI_DATE, "2024-04-08",
                "10 working days from 2024-03-25 to 2024-04-05, with 1 gap");
    assert_next("1969-12-25 1969-12-26 1969-12-29 1969-12-30 1969-12-31", VRI_DATE, "1970-01-01",
                "no gaps");
    assert_next(
        "2024-01-08T16:00 2024-01-09T16:00 2024-01-10T16:00 2024-01-11T16:00 2024-01-12T16:00 "
        "2024-01-19T16:00",
        VRI_DATE_TIME, "2024-01-22T16:00:00", "4 gaps");
    assert_next("2024-01-08 2024-01-09 2024-01-10 2024-01-11 2024-01-12", VRI_DATE, "2024-01-13",
                "5 steps");
    assert_refused(attempt("holt-winters", dated(days, VRI_DATE), "x", "time=when", "period=7",
                           "seasonal=additive"),
                   VR_ERROR_ARGUMENT, "period=5");
    assert_next("2023-03-31 2023-04-28 2023-05-31 2023-07-31 2023-09-29", VRI_DATE, "2023-10-31",
                "from 2023-03-31");
}

TEST(months_and_quarters_may_be_text)
{
    const char *const files[] = {"t,x\n2020-12,4\n2020-09,1\n2020-10,3\n",
                                 "t,x\n2020M9,1\n2020M10,3\n2020M12,4\n",
                                 "t,x\n2020Q1,1\n2020-Q2,3\n2020 Q4,4\n"};
    for (size_t i = 0; i < VRI_COUNT_OF(files); i++) {
        const vr_report *r = run("trend", csv(files[i]), "x", "time=t", "horizon=1");
        /* The line through (1, 1), (2, 3) and (4, 4), at 5. */
        assert_relative(cell(r, "forecasts", "2021-01-01", "forecast"), 36.0 / 7, 1e-14);
    }
    const vr_report *chart = run(
        "control-chart", csv("t,x\n2020M10,1\n2020M10,3\n2020M9,4\n2020M9,7\n"), "x ~ t", "time=t");
    assert_string_equal(vr_table_row_label(vr_report_table(chart, "subgroups"), 0), "2020M9");
    assert_refused(attempt("trend", csv("t,x\n2020Q3,1\n2020Q4,3\n2020Q5,4\n"), "x", "time=t"),
                   VR_ERROR_DATA, "'2020Q5' in row 3");
}

TEST(times_that_fit_no_grid_are_refused)
{
    assert_refused(
        attempt("trend", dated("2024-01-01 2024-01-02 2024-01-01", VRI_DATE), "x", "time=when"),
        VR_ERROR_DATA, "duplicate 2024-01-01");
    assert_refused(
        attempt("trend", dated("2024-01-01 2024-01-08 2024-01-16", VRI_DATE), "x", "time=when"),
        VR_ERROR_DATA, "not evenly spaced");
    assert_refused(attempt("trend", csv("m,x\n202011,1\n202012,3\n202101,2\n"), "x", "time=m"),
                   VR_ERROR_DATA, "mostly gaps");
}

TEST(a_gap_is_the_same_however_it_arises)
{
    const vr_dataset *blank = csv("t,x\n1,3\n2,5\n3,\n4,4\n5,9\n6,8\n");
    const vr_dataset *absent = csv("t,x\n6,8\n1,3\n4,4\n2,5\n5,9\n");
    const vr_dataset *undated = csv("t,x\n1,3\n2,5\n,7\n4,4\n5,9\n6,8\n");
    const vr_dataset *rounded = csv("t,x\n1949,3\n1949.08,5\n1949.25,4\n1949.33,9\n1949.42,8\n");
    const vr_report *wanted = run("trend", blank, "x");
    assert_relative(cell(wanted, "coefficients", "t", "estimate"), 1.0232558139534886,
                    1e-14); /* R's lm */
    assert_near(cell(wanted, "rows", NULL, "missing"), 1, 0);
    assert_contains(rendered(wanted, VR_FORMAT_TEXT), "Rows: 5 used; left out: 1 with missing");
    assert_same_table(run("trend", absent, "x", "time=t"), wanted, "coefficients", 0);
    assert_same_table(run("trend", undated, "x", "time=t"), wanted, "coefficients", 0);
    assert_same_table(run("trend", undated, "x", "filter=x != 7"), wanted, "coefficients", 0);
    assert_same_table(run("trend", rounded, "x", "time=t"), wanted, "coefficients", 0);
    assert_refused(attempt("spectrum", undated, "x", "filter=x != 7"), VR_ERROR_DATA,
                   "gap at row 3");
    assert_refused(attempt("spectrum", absent, "x", "time=t"), VR_ERROR_DATA, "gap at 3");
    assert_near(cell(run("trend", absent, "x", "time=t", "cases"), "cases", "1", "fitted"),
                cell(run("trend", blank, "x", "cases"), "cases", "6", "fitted"), 0);
}

TEST(new_rows_are_placed_by_their_time_if_they_have_one)
{
    vr_arima *model;
    vr_dataset *out;
    vr_forecast f[3];
    assert_ok(vr_arima_fit(ctx, nile(), "flow",
                           VR_OPTIONS(vr_arima_options, .order = NUMBERS(1, 0, 0), .time = "year"),
                           &model));
    assert_ok(vr_arima_forecast(ctx, model, 3, NULL, f));
    assert_ok(vr_arima_predict(ctx, model, csv("year\n1973\n1971\n"), &out));
    assert_near(vr_dataset_numbers(out, 0)[0], f[2].forecast, 0);
    vr_dataset_free(out);
    assert_ok(vr_arima_predict(ctx, model, csv("other\n0\n0\n"), &out));
    assert_near(vr_dataset_numbers(out, 0)[1], f[1].forecast, 0);
    vr_dataset_free(out);
    assert_refused(vr_arima_predict(ctx, model, csv("year\n1970\n"), &out), VR_ERROR_DATA,
                   "not in the future");
    vr_arima_free(model);
}

/* Squares at steps 1 to 9 but for 5, in no order, with their lags and changes written out. */
#define SHUFFLED_SQUARES                                                                           \
    "t,x,lagged,change,second\n7,49,36,13,\n2,4,1,3,\n9,81,64,17,2\n1,1,,,\n4,16,9,7,2\n"          \
    "6,36,,,\n3,9,4,5,2\n8,64,49,15,2\n"

TEST(lags_follow_the_time_and_see_its_gaps)
{
    const vr_dataset *data = csv(SHUFFLED_SQUARES);
    const char *const twins[][2] = {
        {"lag(x)", "lagged"},
        {"diff(x)", "change"},
        {"I(t + diff(diff(x)))", "I(t + second)"},
    };

    for (size_t i = 0; i < VRI_COUNT_OF(twins); i++)
        assert_same_table(run("trend", data, twins[i][0], "time=t"),
                          run("trend", data, twins[i][1], "time=t"), "fit", 0);

    /* Two steps back from 6 is 4, across the gap. */
    const vr_report *cases = run("trend", data, "lag(x, 2)", "time=t", "cases");
    assert_near(cell(cases, "cases", "6", "observed"), 16, 0);

    assert_same_table(run("trend", data, "x", "time=t", "filter=diff(x) > 4"),
                      run("trend", data, "x", "time=t", "filter=change > 4"), "fit", 0);
    assert_same_table(run("arima", data, "x ~ lag(x)", "time=t", "order=0,0,0"),
                      run("arima", data, "x ~ lagged", "time=t", "order=0,0,0"), "fit", 0);
    assert_survives_faults("trend", data, "diff(x)", "time=t", "filter=lag(x) > 1");
}

TEST(a_filtered_row_lends_its_value_only_to_its_own_series)
{
    const vr_report *later = run("trend", csv(SHUFFLED_SQUARES), "diff(x)", "time=t", "filter=t>2");
    assert_near(cell(later, "fit", NULL, "n"), 5, 0);

    /* Site 1 lacks step 4, and changes by 2, 3, 5 and 7. */
    const vr_dataset *sites = csv("site,t,x\n1,7,32\n2,4,90\n1,1,1\n2,3,70\n1,3,6\n1,2,3\n"
                                  "2,2,75\n1,5,20\n1,6,25\n2,1,60\n2,5,81\n");
    const vr_report *first = run("trend", sites, "diff(x)", "time=t", "filter=site == 1");
    const vr_report *wanted = run("trend", csv("t,x\n2,2\n3,3\n6,5\n7,7\n"), "x", "time=t");
    assert_same_table(first, wanted, "coefficients", 0);

    const vr_report *groups = run("trend", sites, "diff(x)", "time=t", "by=site");
    assert_same_table(vr_report_group(groups, 0), wanted, "coefficients", 0);

    assert_refused(attempt("trend", sites, "x", "time=t", "filter=site == 1 & diff(x) > 0"),
                   VR_ERROR_DATA, "duplicate");
}

TEST(lags_count_months_and_working_days)
{
    const char *const calendars[] = {
        "2024-01-31 2024-02-29 2024-03-31 2024-04-30 2024-05-31 2024-06-30",
        "2024-01-04 2024-01-05 2024-01-08 2024-01-09 2024-01-10 2024-01-11",
    };

    /* The changes in the squares are 3, 5, 7, 9 and 11. */
    for (size_t i = 0; i < VRI_COUNT_OF(calendars); i++) {
        const vr_report *r = run("trend", dated(calendars[i], VRI_DATE), "diff(x)", "time=when");
        assert_near(cell(r, "fit", NULL, "n"), 5, 0);
        assert_relative(cell(r, "coefficients", "t", "estimate"), 2, 1e-14);
    }
}

RUN_TESTS(CASE(forecasts_carry_on_the_calendar), CASE(working_days_skip_weekends_but_not_holidays),
          CASE(months_and_quarters_may_be_text), CASE(times_that_fit_no_grid_are_refused),
          CASE(a_gap_is_the_same_however_it_arises),
          CASE(new_rows_are_placed_by_their_time_if_they_have_one),
          CASE(lags_follow_the_time_and_see_its_gaps),
          CASE(a_filtered_row_lends_its_value_only_to_its_own_series),
          CASE(lags_count_months_and_working_days))
