/* How each package counts time.
 *
 *            from         a date                      a time or a date-time
 *     SPSS   1582-10-14   seconds                     seconds
 *     SAS    1960-01-01   days                        seconds
 *     Stata  1960-01-01   days, or longer periods     milliseconds
 *
 * See "Date and time formats" in the SPSS Command Syntax Reference, "About SAS date, time, and
 * datetime values" in the SAS Language Reference, and "[D] Datetime" in the Stata manuals. */
#include "io/readstat/time_scale.h"

#include <math.h>

enum {
    DAYS_FROM_1582_TO_1970 = 141428,
    DAYS_FROM_1960_TO_1970 = 3653,
    STATA_FIRST_YEAR = 1960,
    LAST_CALENDAR_YEAR = 9999,
    MONTHS_IN_YEAR = 12,
    STATA_WEEKS_IN_YEAR = 52, /* counted from 1 January; the last has 8 or 9 days */
    DAYS_IN_WEEK = 7,
    MILLISECONDS_IN_SECOND = 1000
};

/* The months that began just after a leap second (IERS Bulletin C). */
static const struct {
    int year;
    int month;
} leap_seconds[] = {
    {1972, 7}, {1973, 1}, {1974, 1}, {1975, 1}, {1976, 1}, {1977, 1}, {1978, 1},
    {1979, 1}, {1980, 1}, {1981, 7}, {1982, 7}, {1983, 7}, {1985, 7}, {1988, 1},
    {1990, 1}, {1991, 1}, {1992, 7}, {1993, 7}, {1994, 7}, {1996, 1}, {1997, 7},
    {1999, 1}, {2006, 1}, {2009, 1}, {2012, 7}, {2015, 7}, {2017, 1},
};

vri_time_scale vri_time_scale_of(vri_file_format format, vri_meaning meaning)
{
    if (meaning == VRI_PLAIN_NUMBER)
        return (vri_time_scale){.scale = 1};

    const bool is_spss = vri_is_spss(format);
    const double origin_days = is_spss ? DAYS_FROM_1582_TO_1970 : DAYS_FROM_1960_TO_1970;
    if (meaning == VRI_DATE) {
        const double units_in_day = is_spss ? VRI_SECONDS_IN_DAY : 1;
        return (vri_time_scale){.scale = units_in_day, .origin = origin_days * units_in_day};
    }

    const double units_in_second = format == VRI_FILE_DTA ? MILLISECONDS_IN_SECOND : 1;
    if (meaning == VRI_TIME)
        return (vri_time_scale){.scale = units_in_second};

    return (vri_time_scale){
        .scale = units_in_second,
        .origin = origin_days * VRI_SECONDS_IN_DAY * units_in_second,
    };
}

/* The first day of a period, where period 0 is the first of 1960. */
static double period_start(int period, int periods_in_year)
{
    const int years = (int)floor((double)period / periods_in_year);
    const int year = STATA_FIRST_YEAR + years;
    const int within_year = period - years * periods_in_year;

    if (periods_in_year == STATA_WEEKS_IN_YEAR)
        return (double)vri_days_from_civil(year, 1, 1) + DAYS_IN_WEEK * within_year;

    const int month = 1 + within_year * (MONTHS_IN_YEAR / periods_in_year);
    return (double)vri_days_from_civil(year, month, 1);
}

/* The period that holds this count of periods, or the nearest that the calendar has. */
static int calendar_period(double periods, int periods_in_year)
{
    const double first = -STATA_FIRST_YEAR * periods_in_year;
    const double last = (LAST_CALENDAR_YEAR + 1 - STATA_FIRST_YEAR) * periods_in_year - 1;
    return (int)fmin(fmax(floor(periods), first), last);
}

/* A fraction of a period becomes that share of its days, so different numbers stay different. */
static double days_from_periods(double periods, int periods_in_year)
{
    const int period = calendar_period(periods, periods_in_year);
    const double start = period_start(period, periods_in_year);
    const double length = period_start(period + 1, periods_in_year) - start;

    return start + (periods - period) * length;
}

static double periods_from_days(double days, int periods_in_year)
{
    const double days_in_mean_year = 365.2425;
    const double estimate = (days + DAYS_FROM_1960_TO_1970) / days_in_mean_year * periods_in_year;

    /* The estimate is less than one period out. */
    int period = calendar_period(estimate, periods_in_year);
    if (days < period_start(period, periods_in_year))
        period--;
    else if (days >= period_start(period + 1, periods_in_year))
        period++;

    const double start = period_start(period, periods_in_year);
    const double length = period_start(period + 1, periods_in_year) - start;
    return period + (days - start) / length;
}

/* The midnight that ended leap second i, in a package's units that leave leap seconds out. */
static double leap_midnight(const vri_time_scale *scale, size_t i)
{
    const int64_t day = vri_days_from_civil(leap_seconds[i].year, leap_seconds[i].month, 1);
    return (double)day * VRI_SECONDS_IN_DAY * scale->scale + scale->origin;
}

/* Our clock has no 23:59:60, so a leap second itself is read as 23:59:59. */
static double remove_leap_seconds(const vri_time_scale *scale, double moment)
{
    for (size_t i = 0; i < VRI_COUNT_OF(leap_seconds); i++)
        if (moment >= leap_midnight(scale, i))
            moment -= scale->scale;

    return moment;
}

static double add_leap_seconds(const vri_time_scale *scale, double moment)
{
    double passed = 0;
    for (size_t i = 0; i < VRI_COUNT_OF(leap_seconds); i++)
        if (moment >= leap_midnight(scale, i))
            passed++;

    return moment + passed * scale->scale;
}

double vri_time_from_file(const vri_time_scale *scale, double theirs)
{
    if (!isfinite(theirs))
        return theirs;
    if (scale->periods_in_year)
        return days_from_periods(theirs, scale->periods_in_year);

    if (scale->counts_leap_seconds)
        theirs = remove_leap_seconds(scale, theirs);
    return (theirs - scale->origin) / scale->scale;
}

double vri_time_to_file(const vri_time_scale *scale, double ours)
{
    const bool changes_nothing = scale->scale == 1 && scale->origin == 0;
    if (changes_nothing || !isfinite(ours))
        return ours;
    if (scale->periods_in_year)
        return periods_from_days(ours, scale->periods_in_year);

    const double theirs = ours * scale->scale + scale->origin;
    return scale->counts_leap_seconds ? add_leap_seconds(scale, theirs) : theirs;
}
