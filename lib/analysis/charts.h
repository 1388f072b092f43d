/* Each analysis's charts. They stand apart from the analyses, so that a program which draws none
 * links none. A painter runs after the analysis, and reads its model or the report's typed results.
 * Charts of distributions and of raw variables are in density_charts.h and sample_charts.h. */
#ifndef VRI_CHARTS_H
#define VRI_CHARTS_H

#include "analysis/analysis.h"
#include "report/chart.h"

/* The most charts of one kind in a report, where there is one for each variable. */
enum { VRI_CHARTS_OF_A_KIND = 12 };

typedef struct vri_painting {
    vri_painter paint;
    /* Optional: after the groups of `by` have their own charts, it draws them together. */
    void (*paint_groups)(vr_report *report);
    bool takes_matrix; /* it can do without the rows, if the data are a covariance matrix */
} vri_painting;

/* An axis with the variable's label, or else its name, and its calendar. */
vri_axis vri_variable_axis(const vri_variable *variable);

/* A new chart of points. A NULL x counts from 1. */
vr_chart *vri_draw_scatter(vr_report *report, const char *name, const char *title, vri_axis x_axis,
                           vri_axis y_axis, const double *x, const double *y, size_t n);

/* A Q-Q chart with the line through the quartiles; a NULL reference is the normal. NaNs are left
 * out. Past 3,000 values, the ranks that are shown thin out towards the middle. */
struct vri_distribution;
vr_status vri_draw_qq(vr_context *ctx, vr_report *report, const char *name, vri_axis y_axis,
                      vri_sample x, const struct vri_distribution *reference);

/* Bars of density between round numbers, closed on the right. NULL if the values do not vary. */
vr_chart *vri_draw_histogram(vr_context *ctx, vr_report *report, const char *name,
                             const char *title, vri_axis axis, vri_sample x);

/* Tukey's box for each sample, from quantiles of that type. */
vr_status vri_draw_boxes(vr_context *ctx, vr_report *report, vri_axis x_axis, vri_axis y_axis,
                         const vri_sample *samples, size_t count, int quantile_type);

/* The axis, with these categories. */
vri_axis vri_category_axis(vri_axis axis, const char *const *categories, size_t count);

/* NaN if the table, which may be NULL, has no such cell. */
double vri_named_cell(const vr_table *table, size_t row, const char *column);

/* Data that give no chart are no error: this passes on only lack of memory, and cancellation. */
vr_status vri_chart_is_optional(vr_status status);

/* If the report's few groups have fitted curves, draws them together. */
void vri_draw_group_curves(vr_report *report);

#endif
