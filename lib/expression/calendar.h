/* The Gregorian calendar, extended to all years. Day 0 is 1970-01-01; months count from 1. */
#ifndef VRI_CALENDAR_H
#define VRI_CALENDAR_H

#include "core/number.h"

/* What a numeric column's values mean. Dates count from 1970-01-01, with no time zone. */
typedef enum vri_meaning {
    VRI_PLAIN_NUMBER,
    VRI_DATE,     /* days */
    VRI_TIME,     /* seconds */
    VRI_DATE_TIME /* seconds */
} vri_meaning;

enum { VRI_SECONDS_IN_DAY = 86400 };

int64_t vri_days_from_civil(int year, int month, int day);

/* The year must fit an int. */
void vri_civil_from_days(int64_t days, int *year, int *month, int *day);

bool vri_is_valid_date(int year, int month, int day);

/* True for a day in the years 0 to 9999, which ISO 8601 can spell. */
bool vri_is_calendar_day(double days);

/* ISO 8601: 2020-01-31, 14:05:00.25 or 2020-01-31T14:05:00, to the microsecond. A time may be
 * negative or pass 24 hours. What the calendar cannot spell is given as a number. */
vri_number_text vri_format_moment(double value, vri_meaning meaning);

/* Reads those forms, in the unit of `meaning`. Seconds are optional, and a space may replace T. */
bool vri_parse_iso_moment(vri_span text, vri_meaning meaning, double *value);

#endif
