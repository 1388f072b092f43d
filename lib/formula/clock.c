#include "formula/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "expression/calendar.h"
#include "kernel/sort/sort.h"

/* Times that were rounded, such as 1949.08, may be this share of a step off the grid. */
static const double slack = 0.1;

/* Any others are on the grid if they are within this share of a step of it. */
static const double grid_rounding = 1e-6;

/* A series may have this many steps for each of its rows. */
static const double most_steps_per_row = 4;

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

vri_number_text vri_clock_text(const vri_clock *clock, double time)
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

static vri_meaning meaning_of(const vri_variable *time)
{
    if (is_text(time))
        return VRI_DATE;
    return time->column ? time->column->meaning : VRI_PLAIN_NUMBER;
}

/* Replaces the codes of months and quarters by their first days. */
static vr_status read_periods(vr_context *ctx, const vri_timed_rows *source, vri_sample *times)
{
    double *days = VRI_SCRATCH(ctx, double, times->n);
    VRI_ALLOCATED(days);

    for (size_t i = 0; i < times->n; i++) {
        vri_number_text room;
        const char *text = vri_value_text(source->time->column, times->values[i], &room);
        const size_t row = source->rows ? source->rows[i] : i;

        days[i] = first_day_of(text);
        if (isnan(days[i]))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' has '%.40s' in row %zu, but a time must be a number, a date, "
                            "a month such as 2020-01 or a quarter such as 2020Q1",
                            times->name, text, vri_row_number(source->data, row));
    }

    times->values = days;
    return VR_OK;
}

/* A variable such as I(t^2) keeps its power apart from its program. */
static vr_status raise_to_power(vr_context *ctx, const vri_variable *time, vri_sample *times)
{
    if (time->lowest_power != time->highest_power)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%.120s' can only be a term of a model",
                        time->name);

    double *powers = VRI_SCRATCH(ctx, double, times->n);
    VRI_ALLOCATED(powers);
    for (size_t i = 0; i < times->n; i++)
        powers[i] = pow(times->values[i], time->highest_power);

    times->values = powers;
    return VR_OK;
}

vr_status vri_read_times(vr_context *ctx, const vri_timed_rows *source, vri_sample *out)
{
    const vri_variable *time = source->time;

    *out = (vri_sample){.name = time->name, .n = source->n};
    VRI_TRY(vri_evaluate_all(ctx, &time->program, source->rows, source->n, &out->values));

    if (is_text(time))
        return read_periods(ctx, source, out);
    return time->highest_power == 1 ? VR_OK : raise_to_power(ctx, time, out);
}

/* Tries months, working days, a plain grid, and last months whose day wanders. The times are in
 * order and all different. False if nothing fits. */
static bool fit_spacing(vri_clock *clock, const double *times, size_t n)
{
    if (fit_months(clock, times, n, true) || fit_working_days(clock, times, n))
        return true;

    const double off_grid = fit_grid(clock, times, n);
    if (off_grid <= grid_rounding || fit_months(clock, times, n, false))
        return true;

    return clock->meaning != VRI_DATE && off_grid <= slack;
}

vr_status vri_clock_fit(vr_context *ctx, const vri_timed_rows *source, vri_clock *out)
{
    const char *name = source->time->name;
    const size_t n = source->n;

    vri_sample unsorted;
    double *times;
    VRI_TRY(vri_read_times(ctx, source, &unsorted));
    VRI_TRY(vri_sorted(ctx, unsorted.values, n, &times));

    *out = (vri_clock){
        .timed = true,
        .meaning = meaning_of(source->time),
        .origin = n ? times[0] : 0,
        .spacing = 1,
    };
    if (n < 2)
        return VR_OK;

    for (size_t i = 1; i < n; i++)
        if (times[i] == times[i - 1])
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' has the duplicate %s; keep one row for each time, or "
                            "separate the series with 'by' or 'filter'",
                            name, vri_clock_text(out, times[i]).text);

    if (!fit_spacing(out, times, n))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is not evenly spaced; each interval must be a multiple of the "
                        "shortest",
                        name);

    const double steps = round(vri_clock_place(out, times[n - 1])) + 1;
    if (steps > most_steps_per_row * (double)n)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is mostly gaps, with %zu rows over %.0f steps; look for a stray "
                        "time, or dates written as plain numbers",
                        name, n, steps);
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
vr_status vri_clock_read(vr_context *ctx, const vri_clock *clock, const vri_timed_rows *source,
                         vri_sample *out)
{
    static const char *const kinds[] = {"plain numbers", "dates", "times of day",
                                        "dates with times"};
    const vri_clock given = {.meaning = meaning_of(source->time)};

    if (is_text(source->time) && !counts_days(clock))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is text, but numbers are needed",
                        source->time->name);

    VRI_TRY(vri_read_times(ctx, source, out));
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

double vri_clock_step(const vri_clock *clock, double time)
{
    const double place = vri_clock_place(clock, time);
    const double step = round(place);

    return fabs(place - step) <= slack ? step : NAN;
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
    return clock->timed ? vri_clock_text(clock, time)
                        : vri_number_exact((double)vri_row_number(data, (size_t)time));
}
