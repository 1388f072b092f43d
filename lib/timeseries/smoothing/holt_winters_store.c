#include "analysis/saving.h"
#include "timeseries/smoothing/holt_winters.h"

static vr_status store_smoothing(vri_store *store, vri_smoothing *s)
{
    VRI_TRY(vri_store_in_place(store, "weights", s->weights, VRI_SMOOTHING_WEIGHTS));
    VRI_TRY(vri_store_number(store, "level", &s->level));
    VRI_TRY(vri_store_number(store, "slope", &s->slope));
    VRI_TRY(vri_store_flag(store, "is_multiplicative", &s->multiplicative));
    VRI_TRY(vri_store_count(store, "period", &s->period, 1, VRI_MAX_PERIOD));
    VRI_TRY(vri_store_numbers(store, "seasons", &s->seasons, s->period));
    VRI_TRY(vri_store_count(store, "next_season", &s->next_season, 0, s->period - 1));
    return vri_store_tally(store, "gaps_since_value", &s->gaps);
}

vr_status vri_holt_winters_store(vri_store *store, vr_model *model)
{
    vr_holt_winters *hw = (vr_holt_winters *)model;
    VRI_TRY(vri_store_forecaster(store, &hw->base, vri_holt_winters_forecast));
    VRI_TRY(VRI_STORE_FIELDS(store, "errors", vr_holt_winters, hw, n, relative_sd));
    return store_smoothing(store, &hw->now);
}

VRI_DEFINE_LOADING(holt_winters, &vri_holt_winters_procedure)
