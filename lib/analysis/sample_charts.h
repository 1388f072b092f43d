/* Charts of a frame's variables as they are: their shapes, and their counts. */
#ifndef VRI_SAMPLE_CHARTS_H
#define VRI_SAMPLE_CHARTS_H

#include "analysis/charts.h"
#include "probability/family.h"

/* A histogram with density curves, a Q-Q chart and a box plot; or nothing, for a constant. A NULL
 * reference is the normal. */
vr_status vri_draw_shape(vr_context *ctx, vr_report *report, const vri_frame *frame,
                         const vri_variable *variable, int quantile_type,
                         const vri_distribution *reference);

/* A box for each group of the formula's first term. */
vr_status vri_draw_group_boxes(vr_context *ctx, vr_report *report, const vri_frame *frame,
                               const vri_variable *variable, int quantile_type);

enum { VRI_MOST_BAR_CATEGORIES = 26, VRI_MOST_BAR_SERIES = 8 };

/* Counts at the levels of a variable, in one series or in several side by side. */
typedef struct vri_bar_chart {
    const char *title;
    const vri_variable *variable;
    const char *const *categories;
    size_t category_count;
    const char *const *series; /* their names, if there are several */
    size_t series_count;
    const double *counts; /* one series after another */
} vri_bar_chart;

/* Draws nothing if there are too many categories or series. */
void vri_draw_bars(vr_report *report, const vri_bar_chart *bars);

#endif
