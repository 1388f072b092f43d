#include "report/scale.h"

#include <float.h>

#include "expression/calendar.h"

enum { DAY = 86400 };

void vri_scale_fit(vri_scale *scale, const vr_chart *chart, vr_axis axis)
{
    const vri_axis *a = axis == VR_AXIS_X ? &chart->x : &chart->y;
    double low = INFINITY, high = -INFINITY;
    for (const vri_layer *l = chart->layers; l && l < chart->layers + chart->layer_count; l++) {
        const double *ends[] = {axis == VR_AXIS_X ? l->x : l->y, axis == VR_AXIS_X ? l->x2 : l->y2};
        for (size_t k = 0; k < 2; k++)
            for (size_t i = 0; ends[k] && i < l->count; i++)
                if (isfinite(ends[k][i]))
                    low = fmin(low, ends[k][i]), high = fmax(high, ends[k][i]);
    }
    if (low > high)
        low = high = 0;
    const double size = fmax(fabs(low), fabs(high)), half_span = high / 2 - low / 2;
    const double margin = half_span > 1e-15 * size && half_span > 1e-305 ? half_span / 10
                          : size > 1e-305                                ? size / 10
                                                                         : 1;
    scale->low = a->categories ? -0.55 : fmax(low - margin, -DBL_MAX);
    scale->high = a->categories ? (double)a->category_count - 0.45 : fmin(high + margin, DBL_MAX);
}

double vri_scale_pixel(const vri_scale *scale, double value)
{
    const double share = (value / 2 - scale->low / 2) / (scale->high / 2 - scale->low / 2);
    return scale->from + share * (scale->to - scale->from);
}

/* The least of 1, 2 and 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least))), lead = least / power;
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

static vri_tick *add_tick(vri_scale *scale, double value)
{
    if (value < scale->low || value > scale->high || scale->tick_count == VRI_MAX_TICKS)
        return NULL;
    scale->ticks[scale->tick_count] = (vri_tick){.value = value};
    return &scale->ticks[scale->tick_count++];
}

static void number_ticks(vri_scale *scale, double step)
{
    const int top = (int)floor(log10(fmax(fabs(scale->low), fabs(scale->high)))),
              bottom = (int)floor(log10(step) + 1e-9);
    const bool fixed = (top < 7 || bottom < 3) && top < 15 && top > -5;
    for (int k = 0; k < VRI_MAX_TICKS; k++) {
        vri_tick *tick = add_tick(scale, (ceil(scale->low / step) + k) * step + 0.0);
        if (tick)
            vri_format(tick->number.text, sizeof tick->number.text, fixed ? "%.*f" : "%.*g",
                       fixed ? (bottom < 0 ? -bottom : 0) : top - bottom + 1, tick->value);
    }
}

static void month_ticks(vri_scale *scale, double unit, double least_days)
{
    const double least = least_days / 30.4;
    const int months = least <= 1   ? 1
                       : least <= 3 ? 3
                       : least <= 6 ? 6
                                    : 12 * (int)fmax(round_step(least / 12), 1);
    int year, month, day;
    vri_civil_from_days((int64_t)floor(scale->low / unit), &year, &month, &day);
    for (int k = 0, at = (12 * year + month - 1) / months * months; k < VRI_MAX_TICKS;
         k++, at += months) {
        vri_tick *tick =
            add_tick(scale, (double)vri_days_from_civil(at / 12, at % 12 + 1, 1) * unit);
        if (tick)
            vri_format(tick->number.text, sizeof tick->number.text, months < 12 ? "%d-%02d" : "%d",
                       at / 12, at % 12 + 1);
    }
}

static void clock_ticks(vri_scale *scale, vri_meaning meaning, double least)
{
    static const int steps[] = {1,        5,        15,        60,  300,     900,     3600,
                                3 * 3600, 6 * 3600, 12 * 3600, DAY, 2 * DAY, 7 * DAY, 14 * DAY};
    const double second = meaning == VRI_DATE ? 1.0 / DAY : 1;
    size_t i = 0;
    while (i + 1 < VRI_COUNT_OF(steps) &&
           (steps[i] * second < least || (meaning == VRI_DATE && steps[i] < DAY)))
        i++;
    const double step = meaning == VRI_DATE ? (double)steps[i] / DAY : steps[i];
    for (int k = 0; k < VRI_MAX_TICKS; k++) {
        vri_tick *tick = add_tick(scale, (ceil(scale->low / step) + k) * step);
        if (tick && meaning == VRI_DATE_TIME && step >= DAY)
            tick->number = vri_format_moment(tick->value / DAY, VRI_DATE);
        else if (tick)
            tick->number = vri_format_moment(tick->value, meaning);
    }
}

void vri_scale_choose_ticks(vri_scale *scale, const vri_axis *axis, size_t most)
{
    scale->tick_count = 0;
    most = vri_max_size(vri_min_size(most, VRI_MAX_TICKS), 2);
    if (axis->categories) {
        for (size_t i = 0; i < axis->category_count; i += vri_divide_up(axis->category_count, most))
            scale->ticks[scale->tick_count++] = (vri_tick){(double)i, axis->categories[i]};
        return;
    }
    const double least = scale->high / (double)most - scale->low / (double)most,
                 day = axis->meaning == VRI_DATE ? 1 : DAY;
    const bool on_calendar = axis->meaning && scale->low > -7e5 * day && scale->high < 3e6 * day;
    if (!on_calendar || (axis->meaning == VRI_TIME && least > 14 * day))
        number_ticks(scale, round_step(fmax(least, axis->whole ? 1 : 1e-306)));
    else if (least > 14 * day)
        month_ticks(scale, day, least / day);
    else
        clock_ticks(scale, axis->meaning, least);
}
