/* A clock places rows on evenly spaced steps, by their time or else by their place in the data. */
#ifndef VRI_CLOCK_H
#define VRI_CLOCK_H

#include "formula/times.h"

typedef struct vri_clock {
    bool timed; /* false if it counts rows */
    vri_meaning meaning;

    /* Both are in rows, working days, months or the variable's own unit. */
    double origin;  /* step 0 */
    double spacing; /* one step */

    int day_of_month;   /* 0 unless it counts months; 31 means the last day */
    unsigned weekdays;  /* 0 unless it counts working days; then a bit for each, from Monday */
    double time_of_day; /* of every step, if it counts either */
} vri_clock;

/* Finds the spacing of the rows' times. Refuses times that repeat or are unevenly spaced. */
vr_status vri_clock_fit(vr_context *ctx, const vri_timed_rows *source, vri_clock *out);

/* Refuses a period of 7 where a week has fewer steps. */
vr_status vri_clock_check_period(vr_context *ctx, const vri_clock *clock, size_t period);

/* The rows' times, in the clock's units. */
vr_status vri_clock_read(vr_context *ctx, const vri_clock *clock, const vri_timed_rows *source,
                         vri_sample *out);

/* Where a time falls, in steps that need not be whole; NaN on a day of rest. */
double vri_clock_place(const vri_clock *clock, double time);

/* The step of a time: whole, and perhaps negative. NaN if it falls between steps. */
double vri_clock_step(const vri_clock *clock, double time);

/* A time as the user would write it. */
vri_number_text vri_clock_text(const vri_clock *clock, double time);

/* A step's value of the time variable; without one, its place in the data. */
double vri_clock_time(const vri_clock *clock, uint64_t step);

/* A step's date or time, or its row in the data. */
vri_number_text vri_clock_label(const vri_clock *clock, const vr_dataset *data, uint64_t step);

#endif
