/* Finds the even spacing of a series' times, and converts between times and steps.
 *
 * A time is first turned into a reading: a count of months, a count of working days, or the time
 * itself. Readings are evenly spaced, so that step = (reading - origin) / spacing. */
#include "formula/clock.h"

#include <math.h>

#include "expression/calendar.h"
#include "kernel/sort/sort.h"

/* Times that were rounded, such as 1949.08, may be this share of a step off the grid. */
static const double rounded_time_tolerance = 0.1;

/* Any others are on the grid if they are within this share of a step of it. */
static const double exact_time_tolerance = 1e-6;

/* A series may have this many steps for each of its rows. */
static const double most_steps_per_row = 4;

/* An interval below this multiple of the shortest is one step; a longer one spans a gap. */
static const double longest_single_step = 1.5;

enum {
    MONTHS_IN_YEAR = 12,
    SHORTEST_MONTH = 28,
    LAST_DAY = 31,          /* as a day_of_month, the last day of any month */
    LATE_IN_MONTH = 25,     /* a last working day falls no earlier than this */
    LEAST_MONTHLY_GAP = 25, /* in days, between times that are a month apart */
    LATEST_YEAR = 1000000,  /* keeps a year within an int */
};

enum {
    WEEK = 7,
    FEWEST_WORKING_DAYS = 5,
    MONDAY_TO_FRIDAY = 0x1f, /* as a clock's weekdays */
    FIRST_MONDAY = 4,        /* 5 January 1970, in days since the 1st */
};

typedef struct calendar_time {
    double month; /* since January of the year 0; NaN if the time is outside the calendar */
    int day;      /* of the month */
    double time_of_day;
    bool ends_month;
} calendar_time;

static bool counts_days(const vri_clock *clock)
{
    return clock->meaning == VRI_DATE || clock->meaning == VRI_DATE_TIME;
}

static double units_in_day(const vri_clock *clock)
{
    return clock->meaning == VRI_DATE ? 1 : VRI_SECONDS_IN_DAY;
}

static calendar_time calendar_time_of(const vri_clock *clock, double time)
{
    const double days = floor(time / units_in_day(clock));
    if (!vri_is_calendar_day(days))
        return (calendar_time){.month = NAN};

    int year;
    int month;
    int day;
    vri_civil_from_days((int64_t)days, &year, &month, &day);

    return (calendar_time){
        .month = (double)MONTHS_IN_YEAR * year + month - 1,
        .day = day,
        .time_of_day = time - days * units_in_day(clock),
        .ends_month = !vri_is_valid_date(year, month, day + 1),
    };
}

/* The date, in days, of that day of a month; or of its last day, if the month is too short. */
static double day_in_month(double months_since_year_0, int day)
{
    const int year = (int)fmin(months_since_year_0 / MONTHS_IN_YEAR, LATEST_YEAR);
    const int month = (int)fmod(months_since_year_0, MONTHS_IN_YEAR) + 1;

    while (day > SHORTEST_MONTH && !vri_is_valid_date(year, month, day))
        day--;
    return (double)vri_days_from_civil(year, month, day);
}

static double weeks_since_first_monday(double day)
{
    return floor((day - FIRST_MONDAY) / WEEK);
}

/* Monday is 0. */
static int weekday_of(double day)
{
    return (int)(day - FIRST_MONDAY - WEEK * weeks_since_first_monday(day));
}

static bool is_working_day(unsigned weekdays, int weekday)
{
    return (weekdays >> weekday) & 1;
}

static int working_days_before(unsigned weekdays, int weekday)
{
    int count = 0;
    for (int earlier = 0; earlier < weekday; earlier++)
        count += is_working_day(weekdays, earlier);
    return count;
}

static int working_days_in_week(unsigned weekdays)
{
    return working_days_before(weekdays, WEEK);
}

/* Working days since the first Monday; NaN on a day of rest. */
static double working_day_of(const vri_clock *clock, double time)
{
    const double day = floor(time / units_in_day(clock));
    if (!vri_is_calendar_day(day))
        return NAN;

    const int weekday = weekday_of(day);
    if (!is_working_day(clock->weekdays, weekday))
        return NAN;

    return weeks_since_first_monday(day) * working_days_in_week(clock->weekdays) +
           working_days_before(clock->weekdays, weekday);
}

/* The inverse of working_day_of(): the date, in days, of that working day. */
static double day_of_working_day(unsigned weekdays, double working_day)
{
    const double in_week = working_days_in_week(weekdays);
    const double weeks = floor(working_day / in_week);
    const double earlier_in_week = working_day - weeks * in_week;

    int weekday = 0;
    while (working_days_before(weekdays, weekday + 1) <= earlier_in_week)
        weekday++;
    return FIRST_MONDAY + WEEK * weeks + weekday;
}

/* A time, in what the clock counts. */
static double reading_of(const vri_clock *clock, double time)
{
    if (clock->weekdays)
        return working_day_of(clock, time);
    if (clock->day_of_month)
        return calendar_time_of(clock, time).month;
    return time;
}

double vri_clock_place(const vri_clock *clock, double time)
{
    return (reading_of(clock, time) - clock->origin) / clock->spacing;
}

static double interval_before(const vri_clock *clock, const double *times, size_t i)
{
    return reading_of(clock, times[i]) - reading_of(clock, times[i - 1]);
}

/* How far off the grid the worst time is, as a share of a step. */
static double largest_grid_error(const vri_clock *clock, const double *times, size_t n)
{
    double largest = 0;
    for (size_t i = 1; i < n; i++) {
        const double place = vri_clock_place(clock, times[i]);
        const double error = fabs(place - round(place));
        largest = isnan(error) ? INFINITY : fmax(largest, error);
    }
    return largest;
}

/* Sets the origin and spacing, and returns the largest_grid_error().
 *
 * The mean of the shortest intervals is a rough step, good enough to count the steps in each
 * interval. The spacing is the whole span over that count, so that rounding does not add up. */
static double fit_grid(vri_clock *clock, const double *times, size_t n)
{
    clock->origin = reading_of(clock, times[0]);

    double shortest = INFINITY;
    for (size_t i = 1; i < n; i++)
        shortest = fmin(shortest, interval_before(clock, times, i));

    double single_step_sum = 0;
    double single_step_count = 0;
    for (size_t i = 1; i < n; i++) {
        const double interval = interval_before(clock, times, i);
        if (interval < longest_single_step * shortest) {
            single_step_sum += interval;
            single_step_count++;
        }
    }
    if (single_step_count == 0)
        return INFINITY;

    double steps = 0;
    for (size_t i = 1; i < n; i++)
        steps += round(interval_before(clock, times, i) * single_step_count / single_step_sum);

    clock->spacing = (reading_of(clock, times[n - 1]) - clock->origin) / steps;
    return largest_grid_error(clock, times, n);
}

static bool are_months_apart(const vri_clock *clock, const double *times, size_t n)
{
    for (size_t i = 1; i < n; i++)
        if (times[i] - times[i - 1] < LEAST_MONTHLY_GAP * units_in_day(clock))
            return false;
    return true;
}

/* The day of the month on which all the times fall, unless a month ends sooner. 0 if none. */
static int fixed_day_of_month(const vri_clock *clock, const double *times, size_t n)
{
    int latest = 0;
    bool all_end_months = true;
    for (size_t i = 0; i < n; i++) {
        const calendar_time date = calendar_time_of(clock, times[i]);
        all_end_months = all_end_months && date.ends_month;
        if (date.day > latest)
            latest = date.day;
    }
    if (all_end_months)
        return LAST_DAY;

    for (size_t i = 0; i < n; i++) {
        const calendar_time date = calendar_time_of(clock, times[i]);
        if (date.day != latest && !date.ends_month)
            return 0;
    }
    return latest;
}

/* A day of the month to stand for one that wanders, as the first or last working day does. */
static int wandering_day_of_month(const vri_clock *clock, const double *times, size_t n)
{
    int earliest = LAST_DAY;
    for (size_t i = 0; i < n; i++) {
        const int day = calendar_time_of(clock, times[i]).day;
        if (day < earliest)
            earliest = day;
    }
    return earliest >= LATE_IN_MONTH ? LAST_DAY : earliest;
}

typedef enum monthly_day { FIXED_DAY, WANDERING_DAY } monthly_day;

/* Months differ in length, so they are counted by the calendar. */
static bool fit_months(vri_clock *clock, const double *times, size_t n, monthly_day day)
{
    if (!counts_days(clock) || !are_months_apart(clock, times, n))
        return false;

    vri_clock monthly = *clock;
    monthly.time_of_day = calendar_time_of(clock, times[n - 1]).time_of_day;
    monthly.day_of_month = day == FIXED_DAY ? fixed_day_of_month(clock, times, n)
                                            : wandering_day_of_month(clock, times, n);
    if (!monthly.day_of_month || fit_grid(&monthly, times, n) > 0)
        return false;

    *clock = monthly;
    return true;
}

/* A bit for each day of the week that occurs. 0 unless the times are whole days apart. */
static unsigned weekdays_among(const vri_clock *clock, const double *times, size_t n)
{
    const double day_length = units_in_day(clock);

    unsigned weekdays = 0;
    for (size_t i = 0; i < n; i++) {
        const double day = floor(times[i] / day_length);
        if (!vri_is_calendar_day(day) || fmod(times[i] - times[0], day_length) != 0)
            return 0;
        weekdays |= 1U << weekday_of(day);
    }
    return weekdays;
}

/* Daily times that skip every weekend, or for four weeks some other day or two of each week. */
static bool fit_working_days(vri_clock *clock, const double *times, size_t n)
{
    if (!counts_days(clock))
        return false;

    const unsigned weekdays = weekdays_among(clock, times, n);
    const int in_week = working_days_in_week(weekdays);
    if (in_week < FEWEST_WORKING_DAYS || in_week == WEEK)
        return false;

    const double days_spanned = (times[n - 1] - times[0]) / units_in_day(clock);
    const int days_needed = weekdays == MONDAY_TO_FRIDAY ? WEEK - 1 : 4 * WEEK;
    if (days_spanned < days_needed)
        return false;

    vri_clock working = *clock;
    working.weekdays = weekdays;
    working.time_of_day = calendar_time_of(clock, times[0]).time_of_day;
    if (fit_grid(&working, times, n) > 0 || working.spacing != 1)
        return false;

    *clock = working;
    return true;
}

vri_number_text vri_clock_text(const vri_clock *clock, double time)
{
    if (clock->meaning != VRI_PLAIN_NUMBER)
        return vri_format_moment(time, clock->meaning);

    vri_number_text label;
    vri_format(label.text, sizeof label.text, "%.13g", time);
    return label;
}

/* Tries months, working days, a plain grid, and last months whose day wanders. The times are in
 * order and all different. False if nothing fits. */
static bool fit_spacing(vri_clock *clock, const double *times, size_t n)
{
    if (fit_months(clock, times, n, FIXED_DAY) || fit_working_days(clock, times, n))
        return true;

    const double off_grid = fit_grid(clock, times, n);
    if (off_grid <= exact_time_tolerance || fit_months(clock, times, n, WANDERING_DAY))
        return true;

    return clock->meaning != VRI_DATE && off_grid <= rounded_time_tolerance;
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
        .meaning = vri_time_meaning(source->time),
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
    const int in_week = working_days_in_week(clock->weekdays);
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
    const vri_clock given = {.meaning = vri_time_meaning(source->time)};

    if (vri_time_is_text(source->time) && !counts_days(clock))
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

    return fabs(place - step) <= rounded_time_tolerance ? step : NAN;
}

double vri_clock_time(const vri_clock *clock, uint64_t step)
{
    const double reading = clock->origin + (double)step * clock->spacing;
    if (!clock->weekdays && !clock->day_of_month)
        return reading;

    const double day = clock->weekdays ? day_of_working_day(clock->weekdays, reading)
                                       : day_in_month(reading, clock->day_of_month);
    return day * units_in_day(clock) + clock->time_of_day;
}

vri_number_text vri_clock_label(const vri_clock *clock, const vr_dataset *data, uint64_t step)
{
    const double time = vri_clock_time(clock, step);
    return clock->timed ? vri_clock_text(clock, time)
                        : vri_number_exact((double)vri_row_number(data, (size_t)time));
}
