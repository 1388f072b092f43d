/* The painters of descriptive statistics and hypothesis tests. */
#ifndef VRI_SAMPLE_CHARTS_H
#define VRI_SAMPLE_CHARTS_H

#include "procedure/charts/charts.h"

/* shapes.c */
vr_status vri_paint_describe(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_shape(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_boxes(vr_context *ctx, const vri_subject *subject, vr_report *report);

/* counts.c */
vr_status vri_paint_frequencies(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_crosstab(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_chisq_test(vr_context *ctx, const vri_subject *subject, vr_report *report);

/* pairs.c */
vr_status vri_paint_correlate(vr_context *ctx, const vri_subject *subject, vr_report *report);

/* densities.c */
vr_status vri_paint_distribution(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_z_test(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_t_test(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_proportion_test(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_variance_test(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_rank_anova(vr_context *ctx, const vri_subject *subject, vr_report *report);

/* The table's first test, which is referred to chi-square. */
void vri_draw_chisq_test(vr_report *report, const char *table);

#endif
