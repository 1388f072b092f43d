/* The records of a saved control chart: its monitor, its limits and the points that it lists. */
#include "model/saving.h"
#include "timeseries/control/control_chart.h"

static vr_status store_monitor(vri_store *store, vri_monitor *monitor)
{
    VRI_TRY(VRI_STORE_FIELDS(store, "process", vri_monitor, monitor, center, sigma));
    VRI_TRY(VRI_STORE_FIELDS(store, "ewma", vri_monitor, monitor, lambda, variance));
    VRI_TRY(VRI_STORE_FIELDS(store, "cusum", vri_monitor, monitor, lower_sum, upper_sum));

    for (size_t side = 0; side < VRI_CHART_SIDES; side++) {
        const char *name = side == VRI_ABOVE_CENTER ? "recently_above" : "recently_below";

        for (size_t zone = 0; zone < VRI_CHART_ZONES; zone++)
            VRI_TRY(vri_store_integer(store, name, &monitor->beyond[side][zone], 0, UINT8_MAX));
    }

    return VR_OK;
}

static vr_status store_point(vri_store *store, const vr_control_chart *chart, vri_charted *charted)
{
    const int32_t every_signal = 2 * VR_SIGNAL_EIGHT_IN_A_ROW - 1;

    if (chart->has_subgroups)
        VRI_TRY(vri_store_text(store, "subgroup", &charted->name));
    else
        VRI_TRY(vri_store_count(store, "step", &charted->step, 0, chart->extent.n - 1));

    VRI_TRY(vri_store_count(store, "row", &charted->row, 0, SIZE_MAX));
    VRI_TRY(VRI_STORE_FIELDS(store, "point", vr_control_point, &charted->point, n, upper_sum));
    return vri_store_integer(store, "signals", &charted->point.signals, 0, every_signal);
}

vr_status vri_control_chart_store(vri_store *store, vr_model *model)
{
    vr_control_chart *chart = (vr_control_chart *)model;
    const vr_control_chart_options *opt = model->options;

    if (store->loading)
        chart->now = (vri_monitor){.chart = opt->chart, .rules = opt->rules};
    VRI_TRY(store_monitor(store, &chart->now));
    VRI_TRY(vri_store_tally(store, "updates", &chart->updates));

    VRI_TRY(vri_store_flag(store, "has_subgroups", &chart->has_subgroups));
    if (!chart->has_subgroups)
        VRI_TRY(vri_store_extent(store, model, &chart->extent));
    VRI_TRY(vri_store_number(store, "observed", &chart->observed));
    VRI_TRY(VRI_STORE_FIELDS(store, "limits", vri_control_limits, &chart->limits, baseline, upper));

    VRI_TRY(VRI_STORE_LIST(store, "points", chart->listed, chart->listed_count));
    for (size_t i = 0; i < chart->listed_count; i++)
        VRI_TRY(store_point(store, chart, &chart->listed[i]));
    return VR_OK;
}
