/* Dates and times, between our numbers (days or seconds from 1970) and a package's. */
#ifndef VRI_TIME_SCALE_H
#define VRI_TIME_SCALE_H

#include "expression/calendar.h"
#include "io/file.h"

/* A package's number is ours * scale + origin, but for the two special cases of Stata. */
typedef struct vri_time_scale {
    double scale;
    double origin;
    int periods_in_year;      /* if not 0, it counts weeks, months, quarters or halves from 1960 */
    bool counts_leap_seconds; /* %tC */
} vri_time_scale;

/* The package's usual scale for this meaning. For plain numbers it changes nothing. */
vri_time_scale vri_time_scale_of(vri_file_format format, vri_meaning meaning);

/* A period is read as its first day. NaN and infinities pass through both. */
double vri_time_from_file(const vri_time_scale *scale, double theirs);
double vri_time_to_file(const vri_time_scale *scale, double ours);

#endif
