#include "analysis/saving.h"
#include "timeseries/control/control_chart.h"

static vr_status store_monitor(vri_store *store, vri_monitor *m)
{
    VRI_TRY(VRI_STORE_FIELDS(store, "process", vri_monitor, m, center, sigma));
    VRI_TRY(VRI_STORE_FIELDS(store, "ewma", vri_monitor, m, lambda, variance));
    VRI_TRY(VRI_STORE_FIELDS(store, "cusum", vri_monitor, m, lower_sum, upper_sum));
    for (size_t side = 0; side < VRI_COUNT_OF(m->beyond); side++)
        for (size_t zone = 0; zone < VRI_COUNT_OF(m->beyond[side]); zone++)
            VRI_TRY(vri_store_integer(store, side ? "recently_above" : "recently_below",
                                      &m->beyond[side][zone], 0, UINT8_MAX));
    return VR_OK;
}

static vr_status store_point(vri_store *store, const vr_control_chart *c, vri_charted *p)
{
    VRI_TRY(c->has_subgroups ? vri_store_text(store, "subgroup", &p->name)
                             : vri_store_count(store, "step", &p->step, 0, c->extent.n - 1));
    VRI_TRY(vri_store_count(store, "row", &p->row, 0, SIZE_MAX));
    VRI_TRY(VRI_STORE_FIELDS(store, "point", vr_control_point, &p->point, n, upper_sum));
    return vri_store_integer(store, "signals", &p->point.signals, 0,
                             2 * VR_SIGNAL_EIGHT_IN_A_ROW - 1);
}

vr_status vri_control_chart_store(vri_store *store, vr_model *model)
{
    vr_control_chart *c = (vr_control_chart *)model;
    const vr_control_chart_options *opt = model->options;
    if (store->loading)
        c->now = (vri_monitor){opt->chart, opt->rules};
    VRI_TRY(store_monitor(store, &c->now));
    VRI_TRY(vri_store_tally(store, "updates", &c->updates));
    VRI_TRY(vri_store_flag(store, "has_subgroups", &c->has_subgroups));
    if (!c->has_subgroups)
        VRI_TRY(vri_store_extent(store, model, &c->extent));
    VRI_TRY(vri_store_number(store, "observed", &c->observed));
    VRI_TRY(VRI_STORE_FIELDS(store, "limits", vri_control_limits, &c->limits, baseline, upper));
    VRI_TRY(VRI_STORE_LIST(store, "points", c->listed, c->listed_count));
    for (size_t i = 0; i < c->listed_count; i++)
        VRI_TRY(store_point(store, c, &c->listed[i]));
    return VR_OK;
}

VRI_DEFINE_LOADING(control_chart, &vri_control_chart_procedure)
