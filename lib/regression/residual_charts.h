/* The diagnostic charts that any regression draws from its residuals. */
#ifndef VRI_RESIDUAL_CHARTS_H
#define VRI_RESIDUAL_CHARTS_H

#include "analysis/charts.h"

/* Each array has a value for every row that the model was fitted to. */
typedef struct vri_residuals {
    const double *row_numbers;
    const double *observed;
    const double *fitted;
    const double *residuals; /* of the kind that is drawn */
    const char *title;       /* of that kind */
    const double *studentized;
    const double *leverage;
    const double *cooks_d;
} vri_residuals;

/* Takes them from the model's cases, in scratch. `column` names the residuals to draw. */
vr_status vri_residuals_of(vr_context *ctx, const vri_subject *subject, const char *column,
                           const char *title, vri_residuals *out);

/* Draws them against the fitted values, normal quantiles, row order, leverage, and each of the
 * frame's predictors. */
vr_status vri_draw_residuals(vr_context *ctx, vr_report *report, const vri_frame *frame,
                             const vri_residuals *residuals);

#endif
