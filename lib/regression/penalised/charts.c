/* The ridge trace, and the curve of GCV that chose a penalty from it. */
#include "analysis/charts.h"

#include "kernel/sort/sort.h"
#include "regression/penalised/ridge.h"

enum { MOST_NAMED_LINES = 8, MOST_LINES = 30 };

/* The horizontal axis of both charts. */
typedef struct penalty_scale {
    vri_axis axis;
    size_t *points; /* of the trace, from the least penalty */
    double *x;      /* where each of those stands */
    double chosen_x;
} penalty_scale;

static double position_of(const vri_ridge_point *point, bool is_logarithmic)
{
    return is_logarithmic ? log10(point->lambda) : point->df;
}

static vr_status find_scale(vr_context *ctx, const vr_ridge *ridge, penalty_scale *scale)
{
    const size_t count = ridge->point_count;
    double *lambdas = VRI_SCRATCH(ctx, double, count);
    scale->x = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(lambdas && scale->x);

    for (size_t i = 0; i < count; i++)
        lambdas[i] = ridge->trace[i].lambda;
    VRI_TRY(vri_order(ctx, lambdas, count, &scale->points));

    /* A penalty of 0 has no logarithm, and then the effective df serve. */
    const bool is_logarithmic = lambdas[scale->points[0]] > 0;
    scale->axis = (vri_axis){.title = is_logarithmic ? "log10 λ" : "Effective df"};
    scale->chosen_x = position_of(&ridge->trace[ridge->chosen], is_logarithmic);

    for (size_t i = 0; i < count; i++)
        scale->x[i] = position_of(&ridge->trace[scale->points[i]], is_logarithmic);
    return VR_OK;
}

/* The columns from the largest standardised coefficient down, and last those that have none. */
static vr_status rank_columns(vr_context *ctx, const vr_ridge *ridge, size_t **columns)
{
    double *keys = VRI_SCRATCH(ctx, double, ridge->design.p);
    VRI_ALLOCATED(keys);

    for (size_t j = 0; j < ridge->design.p; j++)
        keys[j] = -fabs(ridge->betas[j]);
    return vri_order(ctx, keys, ridge->design.p, columns);
}

static vr_status draw_trace(vr_context *ctx, const vr_ridge *ridge, const penalty_scale *scale,
                            vr_report *report)
{
    double *y = VRI_SCRATCH(ctx, double, ridge->point_count);
    VRI_ALLOCATED(y);

    size_t *columns;
    VRI_TRY(rank_columns(ctx, ridge, &columns));

    const size_t slope_count = ridge->design.p - 1;
    const char *title =
        slope_count > MOST_LINES ? "Ridge trace of the largest coefficients" : "Ridge trace";
    const vri_axis y_axis = {.title = "Standardised coefficient"};
    vr_chart *chart = vri_report_add_chart(report, "ridge trace", title, scale->axis, y_axis);

    for (size_t k = 0; k < slope_count && k < MOST_LINES; k++) {
        const size_t j = columns[k];
        if (isnan(ridge->betas[j]))
            break;

        const double to_standard_units = ridge->betas[j] / VRI_AT(ridge->path, ridge->chosen, j);
        for (size_t i = 0; i < ridge->point_count; i++)
            y[i] = to_standard_units * VRI_AT(ridge->path, scale->points[i], j);

        const bool is_named = k < MOST_NAMED_LINES;
        const vri_layer line = {
            .mark = VR_MARK_LINE,
            .count = ridge->point_count,
            .x = scale->x,
            .y = y,
            .series = is_named ? ridge->design.names[j] : NULL,
            .tone = is_named ? VRI_MAIN : VRI_GUIDE,
        };
        vri_chart_add(report, chart, line);
    }

    vri_chart_add_rule(report, chart, VR_MARK_VERTICAL, scale->chosen_x, VRI_GUIDE);
    return VR_OK;
}

static vr_status draw_gcv(vr_context *ctx, const vr_ridge *ridge, const penalty_scale *scale,
                          vr_report *report)
{
    const size_t count = ridge->point_count;
    double *gcv = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(gcv);
    for (size_t i = 0; i < count; i++)
        gcv[i] = ridge->trace[scale->points[i]].gcv;

    const vri_axis y_axis = {.title = "GCV"};
    vr_chart *chart = vri_draw_scatter(report, "gcv", "Generalised cross-validation", scale->axis,
                                       y_axis, scale->x, gcv, count);

    const vri_layer line = {.mark = VR_MARK_LINE, .count = count, .x = scale->x, .y = gcv};
    vri_chart_add(report, chart, line);
    vri_chart_add_rule(report, chart, VR_MARK_VERTICAL, scale->chosen_x, VRI_GUIDE);
    return VR_OK;
}

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_ridge *ridge = (const vr_ridge *)subject->model;
    if (ridge->point_count < 2)
        return VR_OK;

    penalty_scale scale;
    VRI_TRY(find_scale(ctx, ridge, &scale));
    VRI_TRY(draw_trace(ctx, ridge, &scale, report));
    return draw_gcv(ctx, ridge, &scale, report);
}

const vri_painting vri_ridge_charts = {.paint = paint};
