#include "timeseries/clock.h"

#include <math.h>

#include "dataset/calendar.h"
#include "kernel/sort.h"

typedef struct moment {
    double month, time_of_day; /* months count from the year 0 */
    int day;
    bool ends_month;
} moment;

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

static double reading(const vri_clock *clock, double time)
{
    return clock->day_of_month ? moment_of(clock, time).month : time;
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
        const double step = (reading(clock, times[i]) - clock->origin) / clock->spacing;
        const double off = fabs(step - round(step));
        worst = isnan(off) ? INFINITY : fmax(worst, off);
    }
    return worst;
}

/* Months differ in length, so they are counted by the calendar. Unless `exactly`, the day may
 * wander, as the first working day does. */
static bool fit_months(vri_clock *clock, const double *times, size_t n, bool exactly)
{
    if (clock->meaning != VRI_DATE && clock->meaning != VRI_DATE_TIME)
        return false;
    vri_clock monthly = *clock;
    bool all_end = true;
    for (size_t i = 0; i < n; i++) {
        if (i && times[i] - times[i - 1] < 25 * units_in_day(clock))
            return false;
        const moment m = moment_of(clock, times[i]);
        all_end = all_end && m.ends_month;
        monthly.day_of_month =
            exactly && monthly.day_of_month > m.day ? monthly.day_of_month : m.day;
        monthly.time_of_day = m.time_of_day;
    }
    for (size_t i = 0; exactly && i < n; i++) {
        const moment m = moment_of(clock, times[i]);
        if (m.day != monthly.day_of_month && !m.ends_month)
            return false;
    }
    monthly.day_of_month = all_end ? 31 : monthly.day_of_month;
    if (!monthly.day_of_month || fit_grid(&monthly, times, n) > 0)
        return false;
    *clock = monthly;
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

/* Times that were rounded, such as 1949.08, may be this share of a step off the grid. */
static const double slack = 0.1;

vr_status vri_clock_of(vr_context *ctx, const vri_frame *frame, vri_clock *out)
{
    const vri_variable *time = vri_frame_extra(frame, "time");
    *out = (vri_clock){.timed = time != NULL, .spacing = 1};
    if (!time)
        return VR_OK;
    vri_sample sample;
    double *times;
    const size_t n = frame->n;
    out->meaning = time->column ? time->column->meaning : VRI_PLAIN_NUMBER;
    VRI_TRY(vri_frame_sample(ctx, frame, time, &sample));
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
    const double off = fit_grid(out, times, n);
    if (off > 1e-6 && fit_months(out, times, n, false))
        return VR_OK;
    if (off > (out->meaning == VRI_DATE ? 1e-6 : slack))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is not evenly spaced; each interval must be a multiple of the "
                        "shortest",
                        time->name);
    const double steps = round((times[n - 1] - times[0]) / out->spacing) + 1;
    if (steps > 4 * (double)n)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is mostly gaps, with %zu rows over %.0f steps; look for a stray "
                        "time, or dates written as plain numbers",
                        time->name, n, steps);
    return VR_OK;
}

vr_status vri_clock_steps(vr_context *ctx, const vri_clock *clock, const vri_frame *frame,
                          double **steps)
{
    vri_sample times = {0};
    if (clock->timed)
        VRI_TRY(vri_frame_sample(ctx, frame, vri_frame_extra(frame, "time"), &times));
    *steps = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(*steps);
    for (size_t i = 0; i < frame->n; i++) {
        if (!times.values) {
            (*steps)[i] = (double)vri_frame_row(frame, i) - clock->origin;
            continue;
        }
        const double step = (reading(clock, times.values[i]) - clock->origin) / clock->spacing;
        (*steps)[i] = round(step);
        if (!(fabs(step - round(step)) <= slack))
            return vri_fail(ctx, VR_ERROR_DATA, "the time %s falls between the steps of the series",
                            time_text(clock, times.values[i]).text);
    }
    return VR_OK;
}

vri_number_text vri_clock_label(const vri_clock *clock, const vr_dataset *data, size_t step)
{
    const double at = clock->origin + (double)step * clock->spacing;
    if (!clock->timed)
        return vri_number_exact((double)vri_row_number(data, (size_t)at));
    if (!clock->day_of_month)
        return time_text(clock, at);
    const int year = (int)fmin(at / 12, 1e6), month = (int)fmod(at, 12) + 1;
    int day = clock->day_of_month;
    while (day > 28 && !vri_is_valid_date(year, month, day))
        day--;
    const double days = (double)vri_days_from_civil(year, month, day);
    return time_text(clock, days * units_in_day(clock) + clock->time_of_day);
}
