/* The curves of all groups in one chart. */
#include <string.h>

#include "analysis/charts.h"

enum { MOST_GROUPS = 8 }; /* a colour for each */

static const vr_chart *curve_of(const vr_report *group)
{
    const vr_chart *chart = vr_report_chart(group, 0);
    return chart && !strcmp(chart->name, "curve") ? chart : NULL;
}

void vri_draw_group_curves(vr_report *report)
{
    vr_chart *all = NULL;
    for (size_t g = 0; report->group_count <= MOST_GROUPS && g < report->group_count; g++) {
        const vr_report *group = report->groups[g];
        const vr_chart *own = curve_of(group);
        if (!own)
            continue;
        const char *name = group->by_values[0], *by = group->by_names[0];
        for (size_t v = 1; v < group->by_count; v++) {
            name = vri_report_text(report, "%s, %s", name, group->by_values[v]);
            by = vri_report_text(report, "%s, %s", by, group->by_names[v]);
        }
        if (!all)
            all = vri_report_add_chart(report, "curves",
                                       vri_report_text(report, "Fitted curves by %s", by), own->x,
                                       own->y);
        for (size_t k = 0; k < 2; k++) { /* the data and the curve */
            vri_layer layer = own->layers[k];
            layer.series = name;
            vri_chart_add(report, all, layer);
        }
    }
}
