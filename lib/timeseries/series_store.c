/* The saved records that models of series share. */
#include "timeseries/forecast.h"

/* Doubles count steps exactly to here. */
#define MOST_STEPS (UINT64_C(1) << 52)

/* No count of months or of working days in the calendar is greater. */
static bool is_calendar_count(double count)
{
    return fabs(count) < 1e7 && count == floor(count);
}

static bool keeps_time(const vri_clock *clock)
{
    if (clock->weekdays)
        return is_calendar_count(clock->origin) && clock->spacing == 1;

    if (clock->day_of_month)
        return is_calendar_count(clock->origin) && clock->origin >= 0 &&
               is_calendar_count(clock->spacing) && clock->spacing >= 1;

    return isfinite(clock->origin) && clock->spacing > 0;
}

static vr_status store_clock(vri_store *store, vri_clock *clock)
{
    enum { LAST_DAY_OF_MONTH = 31, EVERY_WEEKDAY = 0x7f };
    int32_t meaning = (int32_t)clock->meaning;
    int32_t day = clock->day_of_month;
    int32_t weekdays = (int32_t)clock->weekdays;

    VRI_TRY(vri_store_integer(store, "time_meaning", &meaning, VRI_PLAIN_NUMBER, VRI_DATE_TIME));
    VRI_TRY(vri_store_number(store, "time_origin", &clock->origin));
    VRI_TRY(vri_store_number(store, "time_spacing", &clock->spacing));
    VRI_TRY(vri_store_number(store, "time_of_day", &clock->time_of_day));
    VRI_TRY(vri_store_integer(store, "day_of_month", &day, 0, LAST_DAY_OF_MONTH));
    VRI_TRY(vri_store_integer(store, "weekdays", &weekdays, 0, EVERY_WEEKDAY));

    if (store->loading) {
        clock->timed = true;
        clock->meaning = (vri_meaning)meaning;
        clock->day_of_month = day;
        clock->weekdays = (unsigned)weekdays;
    }
    return vri_store_require(store, "time_spacing", keeps_time(clock));
}

vr_status vri_store_extent(vri_store *store, const vr_model *model, vri_extent *extent)
{
    VRI_TRY(vri_store_count(store, "fitted_steps", &extent->n, 1, SIZE_MAX));
    VRI_TRY(vri_store_require(store, "fitted_steps", (double)extent->n < MOST_STEPS));
    VRI_TRY(vri_store_count(store, "gaps", &extent->gaps, 0, extent->n - 1));

    const bool timed = vri_option_text(model->procedure->options, model->options, "time");
    return timed ? store_clock(store, &extent->clock) : VR_OK;
}

vr_status vri_store_forecaster(vri_store *store, vri_forecaster *model, vri_forecasting *forecast)
{
    if (store->loading)
        model->forecast = forecast;

    VRI_TRY(vri_store_extent(store, &model->series.model, &model->series.extent));
    VRI_TRY(vri_store_tally(store, "steps", &model->steps));
    VRI_TRY(vri_store_require(store, "steps",
                              model->steps >= model->series.extent.n && model->steps < MOST_STEPS));

    VRI_TRY(vri_store_number(store, "conf_level", &model->conf_level));
    return vri_store_number(store, "critical_value", &model->critical);
}
