#include "expression/calendar.h"

#include <math.h>
#include <string.h>

enum { DAYS_IN_400_YEARS = 146097, DAYS_BEFORE_1970 = 719528, DAYS_BEFORE_10000 = 3652425 };

static int64_t divide_down(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

/* Years are taken to begin in March, so that the leap day is last and five months have 153 days. */
int64_t vri_days_from_civil(int year, int month, int day)
{
    const int64_t y = (int64_t)year - (month <= 2), months = ((int64_t)month + 9) % 12;
    const int64_t leap_days = divide_down(y, 4) - divide_down(y, 100) + divide_down(y, 400);
    const int64_t first_of_march = 365 * y + leap_days + 31 + 29 - DAYS_BEFORE_1970;
    return first_of_march + (153 * months + 2) / 5 + day - 1;
}

void vri_civil_from_days(int64_t days, int *year, int *month, int *day)
{
    /* A year of average length is never more than one out. */
    *year = (int)divide_down((days + DAYS_BEFORE_1970) * 400, DAYS_IN_400_YEARS) + 1;
    while (vri_days_from_civil(*year, 1, 1) > days)
        --*year;
    *month = (int)((days - vri_days_from_civil(*year, 1, 1)) / 32) + 1;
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

static void format_clock(char *text, size_t size, int64_t seconds, int microseconds)
{
    size_t used = vri_format(text, size, "%02d:%02d:%02d.%06d", (int)(seconds / 3600),
                             (int)(seconds / 60 % 60), (int)(seconds % 60), microseconds);
    while (text[used - 1] == '0')
        used--;
    text[used - (text[used - 1] == '.')] = '\0';
}

vri_number_text vri_format_moment(double value, vri_meaning meaning)
{
    const double exact = meaning == VRI_DATE   ? value * VRI_SECONDS_IN_DAY
                         : meaning == VRI_TIME ? fabs(value)
                                               : value;
    if (meaning == VRI_PLAIN_NUMBER || !vri_is_calendar_day(exact / VRI_SECONDS_IN_DAY))
        return vri_number_exact(value + 0.0);
    const int rounded = (int)nearbyint((exact - floor(exact)) * 1e6);
    int64_t seconds = (int64_t)floor(exact) + rounded / 1000000;

    vri_number_text out = {"-"};
    size_t used = value < 0;
    if (meaning != VRI_TIME) {
        const int64_t days = divide_down(seconds, VRI_SECONDS_IN_DAY);
        int year, month, day;
        vri_civil_from_days(days, &year, &month, &day);
        used = vri_format(out.text, sizeof out.text, "%04d-%02d-%02d", year, month, day);
        if (meaning == VRI_DATE && value == floor(value))
            return out;
        out.text[used++] = 'T';
        seconds -= days * VRI_SECONDS_IN_DAY;
    }
    format_clock(out.text + used, sizeof out.text - used, seconds, rounded % 1000000);
    return out;
}

/* Each of these takes what it reads off the front of the text. */

static bool take_one_of(vri_span *text, const char *marks)
{
    if (!text->length || !*text->start || !strchr(marks, *text->start))
        return false;
    *text = (vri_span){text->start + 1, text->length - 1};
    return true;
}

static bool take_digits(vri_span *text, int least, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && take_one_of(text, "0123456789"); count++)
        *value = *value * 10 + (text->start[-1] - '0');
    return count >= least;
}

static bool take_date(vri_span *text, double *days)
{
    int year, month, day;
    if (!take_digits(text, 4, 4, &year) || !take_one_of(text, "-") ||
        !take_digits(text, 2, 2, &month) || !take_one_of(text, "-") ||
        !take_digits(text, 2, 2, &day) || !vri_is_valid_date(year, month, day))
        return false;
    *days = (double)vri_days_from_civil(year, month, day);
    return true;
}

static bool take_clock(vri_span *text, double *seconds)
{
    int hour, minute, second = 0, fraction = 0;
    if (!take_digits(text, 1, 8, &hour) || !take_one_of(text, ":") ||
        !take_digits(text, 2, 2, &minute))
        return false;
    double scale = 1;
    if (take_one_of(text, ":")) {
        if (!take_digits(text, 2, 2, &second))
            return false;
        const bool has_fraction = take_one_of(text, ".");
        const size_t before = text->length;
        if (has_fraction && !take_digits(text, 1, 9, &fraction))
            return false;
        scale = pow(10, (double)(before - text->length));
    }
    *seconds = 3600.0 * hour + 60 * minute + second + fraction / scale;
    return minute < 60 && second < 60;
}

bool vri_parse_iso_moment(vri_span text, vri_meaning meaning, double *value)
{
    double days, seconds = 0;
    if (meaning == VRI_TIME) {
        const bool negative = take_one_of(&text, "-");
        if (!take_clock(&text, &seconds))
            return false;
        *value = negative ? -seconds : seconds;
        return !text.length;
    }
    if (meaning == VRI_PLAIN_NUMBER || !take_date(&text, &days) ||
        (take_one_of(&text, "T ") && !take_clock(&text, &seconds)))
        return false;
    *value = meaning == VRI_DATE ? days + seconds / VRI_SECONDS_IN_DAY
                                 : days * VRI_SECONDS_IN_DAY + seconds;
    return !text.length && seconds < VRI_SECONDS_IN_DAY;
}
