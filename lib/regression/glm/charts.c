/* The charts of a generalised linear model: those of its deviance residuals and, for a binomial
 * response, the ROC curve. */
#include "kernel/sort/sort.h"
#include "regression/glm/glm.h"
#include "regression/residual_charts.h"

/* The share of the events (y) and of the non-events (x) whose fitted mean reaches a threshold, as
 * that falls through each distinct mean. The curve starts at the origin. */
static vr_status trace_roc(vr_context *ctx, const vri_glm_rows *rows, const double *means,
                           vri_layer *curve)
{
    const size_t n = rows->design.source.rows;
    double *x = VRI_SCRATCH(ctx, double, n + 1);
    double *y = VRI_SCRATCH(ctx, double, n + 1);
    VRI_ALLOCATED(x && y);

    size_t *order;
    VRI_TRY(vri_order(ctx, means, n, &order));

    size_t count = 1;
    double events = 0;
    double non_events = 0;
    for (size_t at = n; at-- > 0;) {
        const size_t i = order[at];
        const double trials = rows->weights ? rows->weights[i] : 1;
        events += trials * rows->y[i];
        non_events += trials * (1 - rows->y[i]);

        const bool is_last_of_tie = at == 0 || means[order[at - 1]] != means[i];
        if (is_last_of_tie) {
            x[count] = non_events;
            y[count] = events;
            count++;
        }
    }

    for (size_t k = 0; k < count; k++) {
        x[k] /= non_events;
        y[k] /= events;
    }

    *curve = (vri_layer){.mark = VR_MARK_LINE, .count = count, .x = x, .y = y};
    return VR_OK;
}

static vr_status draw_roc(vr_context *ctx, vr_report *report, const vri_glm_rows *rows,
                          const double *means)
{
    vri_layer curve;
    VRI_TRY(trace_roc(ctx, rows, means, &curve));

    const double ends[] = {0, 1};
    const vri_layer chance = {
        .mark = VR_MARK_LINE,
        .count = 2,
        .x = ends,
        .y = ends,
        .tone = VRI_GUIDE,
    };

    const vri_axis x_axis = {.title = "1 - specificity"};
    const vri_axis y_axis = {.title = "Sensitivity"};
    vr_chart *chart = vri_report_add_chart(report, "roc", "ROC curve", x_axis, y_axis);
    vri_chart_add(report, chart, chance);
    vri_chart_add(report, chart, curve);
    return VR_OK;
}

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_glm *glm = (const vr_glm *)subject->model;

    vri_residuals residuals;
    VRI_TRY(vri_residuals_of(ctx, subject, "deviance_residual", "Deviance residual", &residuals));

    if (glm->family->is_binomial) {
        vri_glm_rows rows;
        VRI_TRY(vri_glm_rows_of(ctx, glm, subject->frame, &rows));
        VRI_TRY(draw_roc(ctx, report, &rows, residuals.fitted));
    }
    return vri_draw_residuals(ctx, report, subject->frame, &residuals);
}

const vri_painting vri_glm_charts = {.paint = paint};
