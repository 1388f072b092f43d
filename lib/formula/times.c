/* Reads a variable of time as numbers. Months and quarters in text become their first days. */
#include "formula/times.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "expression/calendar.h"

enum { YEAR_DIGITS = 4, MONTHS_IN_QUARTER = 3, MONTHS_IN_YEAR = 12 };

static size_t leading_digits(const char *text)
{
    return strspn(text, "0123456789");
}

/* The first day of 2020-01, 2020M01 or 2020Q1, which may have a space or hyphen before its letter;
 * else NaN. */
static double first_day_of(const char *text)
{
    if (leading_digits(text) != YEAR_DIGITS)
        return NAN;
    const int year = (int)strtol(text, NULL, 10);

    const char *rest = text + YEAR_DIGITS;
    if (*rest == '-' || *rest == ' ')
        rest++;

    const bool is_quarter = *rest == 'Q' || *rest == 'q';
    if (is_quarter || *rest == 'M' || *rest == 'm')
        rest++;

    const size_t digits = leading_digits(rest);
    if (digits < 1 || digits > 2 || rest[digits] != '\0')
        return NAN;
    const int period = (int)strtol(rest, NULL, 10);

    const int month = is_quarter ? MONTHS_IN_QUARTER * (period - 1) + 1 : period;
    if (month < 1 || month > MONTHS_IN_YEAR)
        return NAN;
    return (double)vri_days_from_civil(year, month, 1);
}

bool vri_time_is_text(const vri_variable *time)
{
    return time->column && time->column->is_text;
}

vri_meaning vri_time_meaning(const vri_variable *time)
{
    if (vri_time_is_text(time))
        return VRI_DATE;
    return time->column ? time->column->meaning : VRI_PLAIN_NUMBER;
}

/* Replaces the codes of months and quarters by their first days. */
static vr_status read_periods(vr_context *ctx, const vri_timed_rows *source, vri_sample *times)
{
    double *days = VRI_SCRATCH(ctx, double, times->n);
    VRI_ALLOCATED(days);

    for (size_t i = 0; i < times->n; i++) {
        vri_number_text room;
        const char *text = vri_value_text(source->time->column, times->values[i], &room);
        const size_t row = source->rows ? source->rows[i] : i;

        days[i] = first_day_of(text);
        if (isnan(days[i]))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' has '%.40s' in row %zu, but a time must be a number, a date, "
                            "a month such as 2020-01 or a quarter such as 2020Q1",
                            times->name, text, vri_row_number(source->data, row));
    }

    times->values = days;
    return VR_OK;
}

/* A variable such as I(t^2) keeps its power apart from its program. */
static vr_status raise_to_power(vr_context *ctx, const vri_variable *time, vri_sample *times)
{
    if (time->lowest_power != time->highest_power)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%.120s' can only be a term of a model",
                        time->name);

    double *powers = VRI_SCRATCH(ctx, double, times->n);
    VRI_ALLOCATED(powers);
    for (size_t i = 0; i < times->n; i++)
        powers[i] = pow(times->values[i], time->highest_power);

    times->values = powers;
    return VR_OK;
}

vr_status vri_read_times(vr_context *ctx, const vri_timed_rows *source, vri_sample *out)
{
    const vri_variable *time = source->time;

    *out = (vri_sample){.name = time->name, .n = source->n};
    VRI_TRY(vri_evaluate_all(ctx, &time->program, source->rows, source->n, &out->values));

    if (vri_time_is_text(time))
        return read_periods(ctx, source, out);
    return time->highest_power == 1 ? VR_OK : raise_to_power(ctx, time, out);
}
