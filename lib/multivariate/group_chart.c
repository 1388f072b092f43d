/* A scatter plot of groups: in a colour each if they are few, and otherwise with named centres. */
#include "multivariate/group_chart.h"

enum { MOST_CENTRES_NAMED = 200 };

static void add_centres(vr_report *report, vr_chart *chart, const vri_grouped_points *points,
                        bool is_coloured)
{
    const size_t groups = points->centres.rows;
    const double *x = &VRI_AT(points->centres, 0, 0);
    const double *y = &VRI_AT(points->centres, 0, 1);

    const vri_layer centres = {
        .mark = VR_MARK_POINTS,
        .count = groups,
        .x = x,
        .y = y,
        .series = is_coloured ? "Centres" : NULL,
        .tone = VRI_ACCENT,
    };
    vri_chart_add(report, chart, centres);

    const vri_layer names = {
        .mark = VR_MARK_LABELS,
        .count = groups,
        .x = x,
        .y = y,
        .texts = points->names,
    };
    if (!is_coloured && groups <= MOST_CENTRES_NAMED)
        vri_chart_add(report, chart, names);
}

vr_status vri_chart_add_groups(vr_context *ctx, vr_report *report, vr_chart *chart,
                               const vri_grouped_points *points)
{
    double *x = VRI_SCRATCH(ctx, double, points->n);
    double *y = VRI_SCRATCH(ctx, double, points->n);
    VRI_ALLOCATED(x && y);

    const bool is_coloured = points->centres.rows <= VRI_MOST_COLOURS;
    const size_t layers = is_coloured ? points->centres.rows : 1;
    for (size_t k = 0; k < layers; k++) {
        vri_layer layer = {
            .mark = VR_MARK_POINTS,
            .x = x,
            .y = y,
            .series = is_coloured ? points->names[k] : NULL,
        };

        for (size_t i = 0; i < points->n; i++) {
            const int32_t group = points->codes[i];
            const bool belongs = is_coloured ? group == (int32_t)k : group >= 0;
            if (belongs) {
                x[layer.count] = points->x[i];
                y[layer.count] = points->y[i];
                layer.count++;
            }
        }
        vri_chart_add(report, chart, layer);
    }

    add_centres(report, chart, points, is_coloured);
    return VR_OK;
}
