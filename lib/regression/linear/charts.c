/* The charts of a linear model, which are those of its residuals. */
#include "regression/linear/lm.h"
#include "regression/residual_charts.h"

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    /* Under weights, raw residuals are not expected to have equal spread. */
    const bool is_weighted = subject->frame->weights != NULL;
    const char *column = is_weighted ? "standardized" : "residual";
    const char *title = is_weighted ? "Standardised residual" : "Residual";

    vri_residuals residuals;
    VRI_TRY(vri_residuals_of(ctx, subject, column, title, &residuals));

    /* Only the predictors that are in the model are drawn. */
    vri_frame narrowed = *subject->frame;
    VRI_TRY(vri_lm_narrow_frame(ctx, (const vr_lm *)subject->model, &narrowed));
    return vri_draw_residuals(ctx, report, &narrowed, &residuals);
}

const vri_painting vri_lm_charts = {.paint = paint};
