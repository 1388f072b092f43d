#include "cells.h"
#include "expression/calendar.h"

TEST(the_calendar_agrees_with_counting_days_one_by_one)
{
    const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int64_t days = -135505; /* R: as.numeric(as.Date("1599-01-01")) */
    for (int year = 1599; year <= 2101; year++)
        for (int month = 1; month <= 12; month++) {
            const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            const int length = lengths[month - 1] + (leap && month == 2);
            require(vri_is_valid_date(year, month, length) &&
                    !vri_is_valid_date(year, month, length + 1));
            for (int day = 1; day <= length; day++, days++) {
                int y;
                int m;
                int d;
                vri_civil_from_days(days, &y, &m, &d);
                require(y == year && m == month && d == day);
                require(vri_days_from_civil(year, month, day) == days);
            }
        }
}

/* R: as.numeric() of as.Date() and of as.POSIXct(tz = "UTC"). */
TEST(moments_are_written_and_read_as_iso_8601)
{
    const struct {
        const char *text;
        double value;
        vri_meaning meaning;
    } cases[] = {{"2020-01-31", 18292, VRI_DATE},
                 {"9999-12-31", 2932896, VRI_DATE},
                 {"0000-01-01", -719528, VRI_DATE},
                 {"2020-01-31T14:05:00", 1580479500, VRI_DATE_TIME},
                 {"1969-12-31T23:59:59.75", -0.25, VRI_DATE_TIME},
                 {"-00:01:30", -90, VRI_TIME},
                 {"100:00:10", 360010, VRI_TIME}};
    double value;
    for (size_t i = 0; i < VRI_COUNT_OF(cases); i++) {
        const vri_number_text text = vri_format_moment(cases[i].value, cases[i].meaning);
        assert_string_equal(text.text, cases[i].text);
        require(vri_parse_iso_moment(vri_span_of(cases[i].text), cases[i].meaning, &value));
        assert_near(value, cases[i].value, 0);
    }
    const vri_number_text huge = vri_format_moment(1e300, VRI_DATE);
    assert_string_equal(huge.text, "1e+300");
    require(!vri_parse_iso_moment(vri_span_of("2021-02-29"), VRI_DATE, &value));
    require(!vri_parse_iso_moment(vri_span_of("2021-02-01 25:00"), VRI_DATE_TIME, &value));
}

static vr_dataset *visits(void)
{
    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, data, "d", (double[]){18291, 18292, 18321, NAN}, 4));
    assert_ok(vr_dataset_compute(ctx, data, "t", "d * 86400 + 3600"));
    assert_ok(vr_dataset_set_type(ctx, data, "d", VR_TYPE_DATE));
    assert_ok(vr_dataset_set_type(ctx, data, "t", VR_TYPE_DATE_TIME));
    return data;
}

/* R: format(as.Date("2020-01-30") + c(0, 1, 30), "%F %u") gives Thursday, Friday and Saturday. */
TEST(expressions_know_dates)
{
    const char *const cases[][2] = {{"d", "2020-01-30|2020-01-31|2020-02-29|"},
                                    {"d >= '2020-01-31'", "0|1|1|"},
                                    {"'2020-01-31 01:00' == t", "0|1|0|"},
                                    {"t < '2020-01-31'", "1|0|0|"},
                                    {"d + 1", "2020-01-31|2020-02-01|2020-03-01|"},
                                    {"d - '2020-01-01'", "29|30|59|"},
                                    {"lag(d)", "|2020-01-30|2020-01-31|2020-02-29"},
                                    {"diff(d)", "|1|29|"},
                                    {"d > mean(d)", "0|0|1|"},
                                    {"date(t) == d", "1|1|1|"},
                                    {"year(t) + month(t) / 4", "2020.25|2020.25|2020.5|"},
                                    {"weekday(d) * quarter(d)", "4|5|6|"},
                                    {"date(2021, 3, day(d))", "2021-03-30|2021-03-31|2021-03-29|"},
                                    {"ifelse(day(d) > 30, NA, d)", "2020-01-30||2020-02-29|"}};
    vr_dataset *data = visits();
    for (size_t i = 0; i < VRI_COUNT_OF(cases); i++) {
        assert_ok(vr_dataset_compute(ctx, data, "y", cases[i][0]));
        assert_cells(data, "y", cases[i][1]);
    }
    assert_ok(vr_dataset_recode(ctx, data, "y", "d", "lo..'2020-01-31' = 1, else = 2"));
    assert_cells(data, "y", "1|1|2|");
}

TEST(slips_with_dates_are_refused)
{
    const char *const cases[][2] = {{"d > 2020-01-31", "quote a date"},
                                    {"d > '31/01/2020'", "is not a date"},
                                    {"t - d", "mixes"},
                                    {"d == t", "mixes"},
                                    {"year(d - d)", "needs a date"}};
    vr_dataset *data = visits();
    for (size_t i = 0; i < VRI_COUNT_OF(cases); i++)
        assert_refused(vr_dataset_filter(ctx, data, cases[i][0]), VR_ERROR_FORMULA, cases[i][1]);
}

RUN_TESTS(CASE(the_calendar_agrees_with_counting_days_one_by_one),
          CASE(moments_are_written_and_read_as_iso_8601), CASE(expressions_know_dates),
          CASE(slips_with_dates_are_refused))
