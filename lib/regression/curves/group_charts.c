/* The curves of all the groups of `by` in one chart, made from the layers of their own charts. */
#include <string.h>

#include "analysis/charts.h"

enum {
    MOST_GROUPS = 8,  /* a colour for each */
    SHARED_LAYERS = 2 /* a group's chart begins with its data and its curve */
};

/* NULL if the group has none. */
static const vr_chart *curve_chart_of(const vr_report *group)
{
    const vr_chart *chart = vr_report_chart(group, 0);
    return chart && strcmp(chart->name, "curve") == 0 ? chart : NULL;
}

static const char *join_with_commas(vr_report *report, const char *const *texts, size_t count)
{
    const char *joined = texts[0];
    for (size_t k = 1; k < count; k++)
        joined = vri_report_text(report, "%s, %s", joined, texts[k]);
    return joined;
}

void vri_draw_group_curves(vr_report *report)
{
    if (report->group_count > MOST_GROUPS)
        return;

    vr_chart *combined = NULL;
    for (size_t g = 0; g < report->group_count; g++) {
        const vr_report *group = report->groups[g];
        const vr_chart *own = curve_chart_of(group);
        if (!own)
            continue;

        if (!combined) {
            const char *variables = join_with_commas(report, group->by_names, group->by_count);
            const char *title = vri_report_text(report, "Fitted curves by %s", variables);
            combined = vri_report_add_chart(report, "curves", title, own->x, own->y);
        }

        const char *series = join_with_commas(report, group->by_values, group->by_count);
        for (size_t k = 0; k < SHARED_LAYERS; k++) {
            vri_layer layer = own->layers[k];
            layer.series = series;
            vri_chart_add(report, combined, layer);
        }
    }
}
