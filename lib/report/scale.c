/* Chooses an axis's range, and ticks at round numbers, dates or times. Values are halved before
 * they are subtracted, so that a span from -1e308 to 1e308 does not overflow. */
#include "report/scale.h"

#include <float.h>

#include "expression/calendar.h"

enum {
    /* In seconds. */
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,

    LONGEST_STEP_IN_DAYS = 14, /* past this, ticks go by months */
    MONTHS_IN_YEAR = 12,
};

#define DAYS_IN_MONTH 30.4

/* The calendar serves from about the year 50 to 10000. These are days from 1970. */
#define FIRST_CALENDAR_DAY (-7e5)
#define LAST_CALENDAR_DAY 3e6

/* Any less, and a margin or a step would underflow. */
#define LEAST_SPAN 1e-305
#define LEAST_STEP 1e-306

#define CATEGORY_MARGIN 0.55

static void extend_to(vri_scale *scale, const double *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++) {
        if (isfinite(values[i])) {
            scale->low = fmin(scale->low, values[i]);
            scale->high = fmax(scale->high, values[i]);
        }
    }
}

/* A twentieth of the span; or, for values that are all but equal, a tenth of their size. */
static double margin_for(double low, double high)
{
    const double size = fmax(fabs(low), fabs(high));
    const double half_span = high / 2 - low / 2;
    const double rounding_error = 1e-15 * size;

    if (half_span > rounding_error && half_span > LEAST_SPAN)
        return half_span / 10;
    return size > LEAST_SPAN ? size / 10 : 1;
}

void vri_scale_fit(vri_scale *scale, const vr_chart *chart, vr_axis axis)
{
    const bool is_x = axis == VR_AXIS_X;
    const vri_axis *described = is_x ? &chart->x : &chart->y;
    if (described->categories) {
        scale->low = -CATEGORY_MARGIN;
        scale->high = (double)described->category_count - 1 + CATEGORY_MARGIN;
        return;
    }

    scale->low = INFINITY;
    scale->high = -INFINITY;
    for (size_t k = 0; k < chart->layer_count; k++) {
        const vri_layer *layer = &chart->layers[k];
        extend_to(scale, is_x ? layer->x : layer->y, layer->count);
        extend_to(scale, is_x ? layer->x2 : layer->y2, layer->count);
    }

    const bool has_no_values = scale->low > scale->high;
    if (has_no_values) {
        scale->low = 0;
        scale->high = 0;
    }

    const double margin = margin_for(scale->low, scale->high);
    scale->low = fmax(scale->low - margin, -DBL_MAX);
    scale->high = fmin(scale->high + margin, DBL_MAX);
}

double vri_scale_pixel(const vri_scale *scale, double value)
{
    const double share = (value / 2 - scale->low / 2) / (scale->high / 2 - scale->low / 2);
    return scale->from + share * (scale->to - scale->from);
}

/* The least of 1, 2 and 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least)));
    const double leading = least / power;

    if (leading <= 1)
        return power;
    if (leading <= 2)
        return 2 * power;
    return leading <= 5 ? 5 * power : 10 * power;
}

/* NULL if the value is off the axis, or there is no more room. */
static vri_tick *add_tick(vri_scale *scale, double value)
{
    if (value < scale->low || value > scale->high || scale->tick_count == VRI_MAX_TICKS)
        return NULL;

    vri_tick *tick = &scale->ticks[scale->tick_count++];
    *tick = (vri_tick){.value = value};
    return tick;
}

/* The multiples of the step on the axis, counted from 0. */
static double multiple_on_axis(const vri_scale *scale, double step, int k)
{
    return (ceil(scale->low / step) + k) * step;
}

static void add_number_ticks(vri_scale *scale, double step)
{
    /* The powers of ten of the labels' first and last digits. */
    const int first_power = (int)floor(log10(fmax(fabs(scale->low), fabs(scale->high))));
    const int last_power = (int)floor(log10(step) + 1e-9);

    const bool has_many_zeros = (first_power >= 7 && last_power >= 3) || first_power <= -5;
    const bool needs_exponent = has_many_zeros || first_power >= 15;
    const int digits = first_power - last_power + 1;
    const int decimals = last_power < 0 ? -last_power : 0;

    for (int k = 0; k < VRI_MAX_TICKS; k++) {
        vri_tick *tick = add_tick(scale, multiple_on_axis(scale, step, k) + 0.0); /* never -0 */
        if (!tick)
            continue;

        if (needs_exponent)
            vri_format(tick->number.text, sizeof tick->number.text, "%.*g", digits, tick->value);
        else
            vri_format(tick->number.text, sizeof tick->number.text, "%.*f", decimals, tick->value);
    }
}

/* A month, a quarter, half a year, or a round number of years. */
static int round_months(double least)
{
    if (least <= 1)
        return 1;
    if (least <= 3)
        return 3;
    if (least <= 6)
        return 6;
    return MONTHS_IN_YEAR * (int)fmax(round_step(least / MONTHS_IN_YEAR), 1);
}

/* `day_length` is in the units of the axis. */
static void add_month_ticks(vri_scale *scale, double day_length, double least_days)
{
    const int step = round_months(least_days / DAYS_IN_MONTH);

    int year;
    int month;
    int day;
    vri_civil_from_days((int64_t)floor(scale->low / day_length), &year, &month, &day);
    const int first = (MONTHS_IN_YEAR * year + month - 1) / step * step; /* months from year 0 */

    for (int k = 0; k < VRI_MAX_TICKS; k++) {
        const int months = first + k * step;
        year = months / MONTHS_IN_YEAR;
        month = months % MONTHS_IN_YEAR + 1;

        vri_tick *tick = add_tick(scale, (double)vri_days_from_civil(year, month, 1) * day_length);
        if (!tick)
            continue;

        if (step < MONTHS_IN_YEAR)
            vri_format(tick->number.text, sizeof tick->number.text, "%d-%02d", year, month);
        else
            vri_format(tick->number.text, sizeof tick->number.text, "%d", year);
    }
}

/* In the units of the axis, which are days for dates and otherwise seconds. */
static double round_duration(vri_meaning meaning, double least)
{
    static const int durations[] = {
        1,        5,        15,        MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR,
        3 * HOUR, 6 * HOUR, 12 * HOUR, DAY,    2 * DAY,    7 * DAY,     LONGEST_STEP_IN_DAYS * DAY};
    const double seconds_in_unit = meaning == VRI_DATE ? DAY : 1;

    double step = 0;
    for (size_t i = 0; i < VRI_COUNT_OF(durations); i++) {
        step = durations[i] / seconds_in_unit;
        if (step >= least && step >= 1)
            break;
    }
    return step;
}

static void add_clock_ticks(vri_scale *scale, vri_meaning meaning, double least_step)
{
    const double step = round_duration(meaning, least_step);
    const bool all_at_midnight = meaning == VRI_DATE_TIME && step >= DAY;

    for (int k = 0; k < VRI_MAX_TICKS; k++) {
        vri_tick *tick = add_tick(scale, multiple_on_axis(scale, step, k));
        if (!tick)
            continue;

        if (all_at_midnight)
            tick->number = vri_format_moment(tick->value / DAY, VRI_DATE);
        else
            tick->number = vri_format_moment(tick->value, meaning);
    }
}

static void add_category_ticks(vri_scale *scale, const vri_axis *axis, size_t most)
{
    const size_t step = vri_divide_up(axis->category_count, most);

    for (size_t i = 0; i < axis->category_count; i += step)
        scale->ticks[scale->tick_count++] =
            (vri_tick){.value = (double)i, .category = axis->categories[i]};
}

void vri_scale_choose_ticks(vri_scale *scale, const vri_axis *axis, size_t most)
{
    scale->tick_count = 0;
    most = vri_max_size(vri_min_size(most, VRI_MAX_TICKS), 2);
    if (axis->categories) {
        add_category_ticks(scale, axis, most);
        return;
    }

    const double least_step = scale->high / (double)most - scale->low / (double)most;
    const double day_length = axis->meaning == VRI_DATE ? 1 : DAY;
    const bool goes_by_months = least_step > LONGEST_STEP_IN_DAYS * day_length;
    const bool is_on_calendar = axis->meaning && scale->low > FIRST_CALENDAR_DAY * day_length &&
                                scale->high < LAST_CALENDAR_DAY * day_length;

    /* A time is a duration, which has no months. */
    if (!is_on_calendar || (axis->meaning == VRI_TIME && goes_by_months))
        add_number_ticks(scale, round_step(fmax(least_step, axis->whole ? 1 : LEAST_STEP)));
    else if (goes_by_months)
        add_month_ticks(scale, day_length, least_step / day_length);
    else
        add_clock_ticks(scale, axis->meaning, least_step);
}
