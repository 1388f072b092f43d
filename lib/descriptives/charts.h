/* The painters of descriptive statistics and hypothesis tests. */
#ifndef VRI_SAMPLE_CHARTS_H
#define VRI_SAMPLE_CHARTS_H

#include "analysis/charts.h"

vr_status vri_paint_boxes(vr_context *ctx, const vri_subject *subject, vr_report *report);

/* The table's first test, which is referred to chi-square. */
void vri_draw_chisq_test(vr_report *report, const char *table);

#endif
