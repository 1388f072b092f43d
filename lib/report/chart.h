/* A chart as data. Like the rest of a report, these calls copy their input and do not fail; each
 * accepts a NULL chart. */
#ifndef VRI_CHART_H
#define VRI_CHART_H

#include "core/writer.h"
#include "report/report.h"

typedef struct vri_axis {
    const char *title;
    const char *const *categories; /* if set, they stand at 0, 1, ...; on y, from the top down */
    size_t category_count;
    vri_meaning meaning; /* dates get calendar ticks */
    bool whole;          /* ticks only at whole numbers */
} vri_axis;

typedef enum vri_tone {
    VRI_MAIN,   /* the first colour of the palette; or the series' own */
    VRI_ACCENT, /* what to look at: a fitted curve, a signal */
    VRI_GUIDE   /* grey, and dashed if it is a line */
} vri_tone;

/* The arrays that a mark uses are as vr_mark says; the others are NULL. A NULL x counts from 1.
 * Points that are not finite are left out, and break a line or a band. */
typedef struct vri_layer {
    vr_mark mark;
    size_t count;
    const double *x;
    const double *y;
    const double *x2;
    const double *y2;
    const double *shades; /* for bars: from -1 to 1, shown as colour */
    const char *const *texts;
    const char *series; /* layers of one series share a colour and an entry in the legend */
    vri_tone tone;
} vri_layer;

struct vr_chart {
    const char *name;
    const char *title;
    vri_axis x;
    vri_axis y;
    bool equal_scales; /* a map: one unit is as long on both axes */
    vri_layer *layers;
    size_t layer_count;
};

/* The name is made fit for a file, and different from the report's others. */
vr_chart *vri_report_add_chart(vr_report *report, const char *name, const char *title, vri_axis x,
                               vri_axis y);

/* Many points are thinned to one in each small cell, so outliers stay; a long line or band keeps
 * the extremes of each short stretch. O(count) time. */
void vri_chart_add(vr_report *report, vr_chart *chart, vri_layer layer);

/* A line across the chart: VR_MARK_HORIZONTAL or VR_MARK_VERTICAL. */
void vri_chart_add_rule(vr_report *report, vr_chart *chart, vr_mark mark, double at, vri_tone tone);

vr_status vri_render_svg(vr_context *ctx, const vr_chart *chart, vri_writer *out);

#endif
