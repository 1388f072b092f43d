/* Day counts, and their spellings in ISO 8601. */
#include "expression/calendar.h"

#include <math.h>
#include <string.h>

enum {
    /* Counted from 1 January of the year 0, which was a leap year. */
    DAYS_BEFORE_FIRST_MARCH = 31 + 29,
    DAYS_BEFORE_1970 = 719528,
    DAYS_BEFORE_10000 = 3652425,

    DAYS_IN_400_YEARS = 146097,
    DAYS_IN_5_MONTHS = 153,
    SECONDS_IN_HOUR = 3600,
    MICROSECONDS_IN_SECOND = 1000000
};

/* Division by a positive b, rounded down and not towards zero. */
static int64_t divide_down(int64_t a, int64_t b)
{
    return a / b - (a % b < 0 ? 1 : 0);
}

/* Years are taken to begin in March, so that the leap day is last and the months' lengths repeat
 * after five. */
int64_t vri_days_from_civil(int year, int month, int day)
{
    const int64_t years = (int64_t)year - (month <= 2 ? 1 : 0);
    const int64_t months_since_march = ((int64_t)month + 9) % 12;

    const int64_t leap_days =
        divide_down(years, 4) - divide_down(years, 100) + divide_down(years, 400);
    const int64_t first_of_march =
        365 * years + leap_days + DAYS_BEFORE_FIRST_MARCH - DAYS_BEFORE_1970;

    return first_of_march + (DAYS_IN_5_MONTHS * months_since_march + 2) / 5 + day - 1;
}

void vri_civil_from_days(int64_t days, int *year, int *month, int *day)
{
    /* A year of average length is never more than one out, so start above and come down. */
    *year = (int)divide_down((days + DAYS_BEFORE_1970) * 400, DAYS_IN_400_YEARS) + 1;
    while (vri_days_from_civil(*year, 1, 1) > days)
        --*year;

    /* Months of 32 days give the right one, or the one before it. */
    const int64_t days_into_year = days - vri_days_from_civil(*year, 1, 1);
    *month = (int)(days_into_year / 32) + 1;
    if (*month < 12 && vri_days_from_civil(*year, *month + 1, 1) <= days)
        ++*month;

    *day = (int)(days - vri_days_from_civil(*year, *month, 1)) + 1;
}

bool vri_is_valid_date(int year, int month, int day)
{
    if (month < 1 || month > 12 || day < 1 || day > 31)
        return false;

    return month == 12 ||
           vri_days_from_civil(year, month, day) < vri_days_from_civil(year, month + 1, 1);
}

bool vri_is_calendar_day(double days)
{
    return days >= -DAYS_BEFORE_1970 && days < DAYS_BEFORE_10000 - DAYS_BEFORE_1970;
}

/* Writing */

/* 14:05:00.25, with no more decimals than it needs. */
static void format_clock(char *text, size_t size, int64_t seconds, int microseconds)
{
    const int hour = (int)(seconds / SECONDS_IN_HOUR);
    const int minute = (int)(seconds / 60 % 60);
    const int second = (int)(seconds % 60);
    size_t used = vri_format(text, size, "%02d:%02d:%02d.%06d", hour, minute, second, microseconds);

    while (text[used - 1] == '0')
        used--;
    if (text[used - 1] == '.')
        used--;
    text[used] = '\0';
}

static size_t format_date(char *text, size_t size, int64_t days)
{
    int year;
    int month;
    int day;
    vri_civil_from_days(days, &year, &month, &day);

    return vri_format(text, size, "%04d-%02d-%02d", year, month, day);
}

/* The seconds to be spelled. A time's sign is written apart from them. */
static double seconds_of(double value, vri_meaning meaning)
{
    if (meaning == VRI_DATE)
        return value * VRI_SECONDS_IN_DAY;
    return meaning == VRI_TIME ? fabs(value) : value;
}

vri_number_text vri_format_moment(double value, vri_meaning meaning)
{
    const double exact = seconds_of(value, meaning);
    if (meaning == VRI_PLAIN_NUMBER || !vri_is_calendar_day(exact / VRI_SECONDS_IN_DAY))
        return vri_number_exact(value + 0.0); /* the sum turns -0 into 0 */

    /* The fraction may round up to a whole second. */
    const int rounded = (int)nearbyint((exact - floor(exact)) * MICROSECONDS_IN_SECOND);
    const int microseconds = rounded % MICROSECONDS_IN_SECOND;
    int64_t seconds = (int64_t)floor(exact) + rounded / MICROSECONDS_IN_SECOND;

    vri_number_text out = {""};
    size_t used = 0;
    if (meaning != VRI_TIME) {
        const int64_t days = divide_down(seconds, VRI_SECONDS_IN_DAY);
        used = format_date(out.text, sizeof out.text, days);
        if (meaning == VRI_DATE && value == floor(value))
            return out;

        out.text[used++] = 'T';
        seconds -= days * VRI_SECONDS_IN_DAY;
    } else if (value < 0) {
        out.text[used++] = '-';
    }

    format_clock(out.text + used, sizeof out.text - used, seconds, microseconds);
    return out;
}

/* Reading. Each of these takes what it reads off the front of the text. */

static bool take_one_of(vri_span *text, const char *marks)
{
    if (!text->length || !*text->start || !strchr(marks, *text->start))
        return false;

    text->start++;
    text->length--;
    return true;
}

static bool take_digits(vri_span *text, int least, int most, int *value)
{
    int count = 0;
    *value = 0;

    while (count < most && take_one_of(text, "0123456789")) {
        *value = *value * 10 + (text->start[-1] - '0');
        count++;
    }
    return count >= least;
}

/* A mark and then two digits, like the -01 of a date. */
static bool take_field(vri_span *text, const char *mark, int *value)
{
    return take_one_of(text, mark) && take_digits(text, 2, 2, value);
}

static bool take_date(vri_span *text, double *days)
{
    int year;
    int month;
    int day;
    const bool is_complete = take_digits(text, 4, 4, &year) && take_field(text, "-", &month) &&
                             take_field(text, "-", &day);
    if (!is_complete || !vri_is_valid_date(year, month, day))
        return false;

    *days = (double)vri_days_from_civil(year, month, day);
    return true;
}

/* The decimals of a second, if there are any. */
static bool take_fraction(vri_span *text, double *fraction)
{
    if (!take_one_of(text, "."))
        return true;

    const size_t before = text->length;
    int digits;
    if (!take_digits(text, 1, 9, &digits))
        return false;

    *fraction = digits / pow(10, (double)(before - text->length));
    return true;
}

static bool take_clock(vri_span *text, double *seconds)
{
    int hour;
    int minute;
    if (!take_digits(text, 1, 8, &hour) || !take_field(text, ":", &minute))
        return false;

    int second = 0;
    double fraction = 0;
    const bool has_seconds = take_one_of(text, ":");
    if (has_seconds && !(take_digits(text, 2, 2, &second) && take_fraction(text, &fraction)))
        return false;

    *seconds = (double)SECONDS_IN_HOUR * hour + 60 * minute + second + fraction;
    return minute < 60 && second < 60;
}

static bool parse_time(vri_span text, double *value)
{
    const bool is_negative = take_one_of(&text, "-");
    double seconds;
    if (!take_clock(&text, &seconds))
        return false;

    *value = is_negative ? -seconds : seconds;
    return !text.length;
}

bool vri_parse_iso_moment(vri_span text, vri_meaning meaning, double *value)
{
    if (meaning == VRI_TIME)
        return parse_time(text, value);

    double days;
    if (meaning == VRI_PLAIN_NUMBER || !take_date(&text, &days))
        return false;

    double seconds = 0;
    const bool has_clock = take_one_of(&text, "T ");
    if (has_clock && !take_clock(&text, &seconds))
        return false;

    *value = meaning == VRI_DATE ? days + seconds / VRI_SECONDS_IN_DAY
                                 : days * VRI_SECONDS_IN_DAY + seconds;
    return !text.length && seconds < VRI_SECONDS_IN_DAY;
}
