/* The painters of models, other than lm and glm. */
#ifndef VRI_MODEL_CHARTS_H
#define VRI_MODEL_CHARTS_H

#include "procedure/charts/charts.h"

vr_status vri_paint_ridge(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_anova(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_curve(vr_context *ctx, const vri_subject *subject, vr_report *report);

#endif
