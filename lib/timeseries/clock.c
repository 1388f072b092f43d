#include "timeseries/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "expression/calendar.h"
#include "kernel/sort/sort.h"

typedef struct moment {
    double month, time_of_day; /* months count from the year 0 */
    int day;
    bool ends_month;
} moment;

static bool counts_days(const vri_clock *clock)
{
    return clock->meaning == VRI_DATE || clock->meaning == VRI_DATE_TIME;
}

static double units_in_day(const vri_clock *clock)
{
    return clock->meaning == VRI_DATE ? 1 : VRI_SECONDS_IN_DAY;
}

static moment moment_of(const vri_clock *clock, double time)
{
    const double days = floor(time / units_in_day(clock));
    if (!vri_is_calendar_day(days))
        return (moment){.month = NAN};
    int year, month, day;
    vri_civil_from_days((int64_t)days, &year, &month, &day);
    return (moment){12.0 * year + month - 1, time - days * units_in_day(clock), day,
                    !vri_is_valid_date(year, month, day + 1)};
}

enum { WEEK = 7, MONDAY_TO_FRIDAY = 0x1f, FIRST_MONDAY = 4 /* 5 January 1970 */ };

static int weekday_of(double day)
{
    return (int)(day - FIRST_MONDAY - WEEK * floor((day - FIRST_MONDAY) / WEEK));
}

static int working_days_before(unsigned weekdays, int weekday)
{
    int count = 0;
    for (int d = 0; d < weekday; d++)
        count += (int)(weekdays >> d & 1);
    return count;
}

/* Working days since the first Monday; NaN on a day of rest. */
static double working_day_of(const vri_clock *clock, double time)
{
    const double day = floor(time / units_in_day(clock));
    if (!vri_is_calendar_day(day) || !(clock->weekdays >> weekday_of(day) & 1))
        return NAN;
    return floor((day - FIRST_MONDAY) / WEEK) * working_days_before(clock->weekdays, WEEK) +
           working_days_before(clock->weekdays, weekday_of(day));
}

static double day_of_working_day(unsigned weekdays, double count)
{
    const double in_week = working_days_before(weekdays, WEEK), weeks = floor(count / in_week);
    int weekday = 0;
    while (working_days_before(weekdays, weekday + 1) <= count - weeks * in_week)
        weekday++;
    return FIRST_MONDAY + WEEK * weeks + weekday;
}

static double reading(const vri_clock *clock, double time)
{
    if (clock->weekdays)
        return working_day_of(clock, time);
    return clock->day_of_month ? moment_of(clock, time).month : time;
}

double vri_clock_place(const vri_clock *clock, double time)
{
    return (reading(clock, time) - clock->origin) / clock->spacing;
}

/* Sets the spacing from the shortest intervals, and tells how far off its grid the worst time is,
 * as a share of a step. */
static double fit_grid(vri_clock *clock, const double *times, size_t n)
{
    double least = INFINITY, total = 0, count = 0, steps = 0, worst = 0;
    clock->origin = reading(clock, times[0]);
    for (size_t i = 1; i < n; i++)
        least = fmin(least, reading(clock, times[i]) - reading(clock, times[i - 1]));
    for (size_t i = 1; i < n; i++) {
        const double interval = reading(clock, times[i]) - reading(clock, times[i - 1]);
        if (interval < 1.5 * least)
            total += interval, count++;
    }
    if (!count)
        return INFINITY;
    for (size_t i = 1; i < n; i++)
        steps += round((reading(clock, times[i]) - reading(clock, times[i - 1])) * count / total);
    clock->spacing = (reading(clock, times[n - 1]) - clock->origin) / steps;
    for (size_t i = 1; i < n; i++) {
        const double step = vri_clock_place(clock, times[i]);
        const double off = fabs(step - round(step));
        worst = isnan(off) ? INFINITY : fmax(worst, off);
    }
    return worst;
}

/* Months differ in length, so they are counted by the calendar. Unless `exactly`, the day may
 * wander, as the first or last working day does. */
static bool fit_months(vri_clock *clock, const double *times, size_t n, bool exactly)
{
    if (!counts_days(clock))
        return false;
    vri_clock monthly = *clock;
    bool all_end = true;
    int earliest = 31;
    for (size_t i = 0; i < n; i++) {
        if (i && times[i] - times[i - 1] < 25 * units_in_day(clock))
            return false;
        const moment m = moment_of(clock, times[i]);
        all_end = all_end && m.ends_month;
        earliest = m.day < earliest ? m.day : earliest;
        monthly.day_of_month = m.day > monthly.day_of_month ? m.day : monthly.day_of_month;
        monthly.time_of_day = m.time_of_day;
    }
    for (size_t i = 0; exactly && i < n; i++) {
        const moment m = moment_of(clock, times[i]);
        if (m.day != monthly.day_of_month && !m.ends_month)
            return false;
    }
    if (!exactly)
        monthly.day_of_month = earliest >= 25 ? 31 : earliest;
    monthly.day_of_month = all_end ? 31 : monthly.day_of_month;
    if (!monthly.day_of_month || fit_grid(&monthly, times, n) > 0)
        return false;
    *clock = monthly;
    return true;
}

/* Daily times that skip every weekend, or for four weeks some other day or two of each week. */
static bool fit_working_days(vri_clock *clock, const double *times, size_t n)
{
    if (!counts_days(clock))
        return false;
    const double unit = units_in_day(clock), span = (times[n - 1] - times[0]) / unit;
    unsigned seen = 0;
    for (size_t i = 0; i < n; i++) {
        const double day = floor(times[i] / unit);
        if (!vri_is_calendar_day(day) || fmod(times[i] - times[0], unit) != 0)
            return false;
        seen |= 1U << weekday_of(day);
    }
    const int in_week = working_days_before(seen, WEEK);
    if (in_week < 5 || in_week == WEEK || span < (seen == MONDAY_TO_FRIDAY ? 6 : 4 * WEEK))
        return false;
    vri_clock working = *clock;
    working.weekdays = seen;
    working.time_of_day = moment_of(clock, times[0]).time_of_day;
    if (fit_grid(&working, times, n) > 0 || working.spacing != 1)
        return false;
    *clock = working;
    return true;
}

static vri_number_text time_text(const vri_clock *clock, double time)
{
    vri_number_text label;
    if (clock->meaning != VRI_PLAIN_NUMBER)
        return vri_format_moment(time, clock->meaning);
    vri_format(label.text, sizeof label.text, "%.13g", time);
    return label;
}

/* The first day of 2020-01, 2020M01 or 2020Q1, which may have a space or hyphen before its letter;
 * else NaN. */
static double first_day_of(const char *text)
{
    static const char digits[] = "0123456789";
    if (strspn(text, digits) != 4)
        return NAN;
    const char *rest = text + 4 + (text[4] == '-' || text[4] == ' ');
    const bool quarter = *rest == 'Q' || *rest == 'q';
    rest += quarter || *rest == 'M' || *rest == 'm';
    const size_t length = strspn(rest, digits);
    if (length < 1 || length > 2 || rest[length])
        return NAN;
    const int year = (int)strtol(text, NULL, 10), part = (int)strtol(rest, NULL, 10);
    const int month = quarter ? 3 * part - 2 : part;
    return month >= 1 && month <= 12 ? (double)vri_days_from_civil(year, month, 1) : NAN;
}

static bool is_text(const vri_variable *time)
{
    return time->column && time->column->is_text;
}

vr_status vri_read_times(vr_context *ctx, const vri_frame *frame, bool accept_text, vri_sample *out)
{
    const vri_variable *time = vri_frame_extra(frame, "time");
    if (!is_text(time) || !accept_text)
        return vri_frame_sample(ctx, frame, time, out);
    double *days = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(days);
    *out = (vri_sample){.name = time->name, .n = frame->n};
    VRI_TRY(vri_evaluate_all(ctx, &time->program, frame->rows, frame->n, &out->values));
    for (size_t i = 0; i < frame->n; i++) {
        vri_number_text room;
        const char *text = vri_value_text(time->column, out->values[i], &room);
        days[i] = first_day_of(text);
        if (isnan(days[i]))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' has '%.40s' in row %zu, but a time must be a number, a date, "
                            "a month such as 2020-01 or a quarter such as 2020Q1",
                            time->name, text, vri_frame_row_number(frame, i));
    }
    out->values = days;
    return VR_OK;
}

/* Times that were rounded, such as 1949.08, may be this share of a step off the grid. */
static const double slack = 0.1;

static vri_meaning meaning_of(const vri_variable *time)
{
    if (is_text(time))
        return VRI_DATE;
    return time->column ? time->column->meaning : VRI_PLAIN_NUMBER;
}

vr_status vri_clock_of(vr_context *ctx, const vri_frame *frame, vri_clock *out)
{
    const vri_variable *time = vri_frame_extra(frame, "time");
    *out = (vri_clock){.timed = time != NULL, .spacing = 1};
    if (!time)
        return vri_require_unbroken_rows(ctx, frame->data);
    vri_sample sample;
    double *times;
    const size_t n = frame->n;
    out->meaning = meaning_of(time);
    VRI_TRY(vri_read_times(ctx, frame, true, &sample));
    VRI_TRY(vri_sorted(ctx, sample.values, n, &times));
    for (size_t i = 1; i < n; i++)
        if (times[i] == times[i - 1])
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' has the duplicate %s; keep one row for each time, or "
                            "separate the series with 'by' or 'filter'",
                            time->name, time_text(out, times[i]).text);
    out->origin = times[0];
    if (n < 2 || fit_months(out, times, n, true))
        return VR_OK;
    const double off = fit_working_days(out, times, n) ? 0 : fit_grid(out, times, n);
    if (off > 1e-6 && fit_months(out, times, n, false))
        return VR_OK;
    if (off > (out->meaning == VRI_DATE ? 1e-6 : slack))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is not evenly spaced; each interval must be a multiple of the "
                        "shortest",
                        time->name);
    const double steps = round((reading(out, times[n - 1]) - out->origin) / out->spacing) + 1;
    if (steps > 4 * (double)n)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is mostly gaps, with %zu rows over %.0f steps; look for a stray "
                        "time, or dates written as plain numbers",
                        time->name, n, steps);
    return VR_OK;
}

vr_status vri_clock_check_period(vr_context *ctx, const vri_clock *clock, size_t period)
{
    const int in_week = working_days_before(clock->weekdays, WEEK);
    if (in_week && period == WEEK)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the dates have %d working days a week, so a weekly cycle is period=%d",
                        in_week, in_week);
    return VR_OK;
}

/* New data may have dates where the series had dates with times, or the reverse. */
vr_status vri_clock_read(vr_context *ctx, const vri_clock *clock, const vri_frame *frame,
                         vri_sample *out)
{
    static const char *const kinds[] = {"plain numbers", "dates", "times of day",
                                        "dates with times"};
    const vri_clock given = {.meaning = meaning_of(vri_frame_extra(frame, "time"))};
    VRI_TRY(vri_read_times(ctx, frame, counts_days(clock), out));
    if (given.meaning == clock->meaning)
        return VR_OK;
    if (!counts_days(clock) || !counts_days(&given))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' has %s here, but had %s in the fit",
                        out->name, kinds[given.meaning], kinds[clock->meaning]);
    double *times = VRI_SCRATCH(ctx, double, out->n);
    VRI_ALLOCATED(times);
    for (size_t i = 0; i < out->n; i++)
        times[i] = out->values[i] * units_in_day(clock) / units_in_day(&given);
    out->values = times;
    return VR_OK;
}

vr_status vri_clock_steps(vr_context *ctx, const vri_clock *clock, const vri_frame *frame,
                          double **steps)
{
    vri_sample times = {0};
    if (clock->timed)
        VRI_TRY(vri_clock_read(ctx, clock, frame, &times));
    *steps = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(*steps);
    for (size_t i = 0; i < frame->n; i++) {
        if (!times.values) {
            (*steps)[i] = (double)vri_frame_row(frame, i) - clock->origin;
            continue;
        }
        const double step = vri_clock_place(clock, times.values[i]);
        (*steps)[i] = round(step);
        if (!(fabs(step - round(step)) <= slack))
            return vri_fail(ctx, VR_ERROR_DATA, "the time %s falls between the steps of the series",
                            time_text(clock, times.values[i]).text);
    }
    return VR_OK;
}

double vri_clock_time(const vri_clock *clock, uint64_t step)
{
    const double at = clock->origin + (double)step * clock->spacing;
    if (clock->weekdays)
        return day_of_working_day(clock->weekdays, at) * units_in_day(clock) + clock->time_of_day;
    if (!clock->day_of_month)
        return at;
    const int year = (int)fmin(at / 12, 1e6), month = (int)fmod(at, 12) + 1;
    int day = clock->day_of_month;
    while (day > 28 && !vri_is_valid_date(year, month, day))
        day--;
    return (double)vri_days_from_civil(year, month, day) * units_in_day(clock) + clock->time_of_day;
}

vri_number_text vri_clock_label(const vri_clock *clock, const vr_dataset *data, uint64_t step)
{
    const double time = vri_clock_time(clock, step);
    return clock->timed ? time_text(clock, time)
                        : vri_number_exact((double)vri_row_number(data, (size_t)time));
}
