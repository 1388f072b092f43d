/* A fitted control chart. The doubles of these structs are saved in runs, so their order is fixed.
 */
#ifndef VRI_CONTROL_CHART_H
#define VRI_CONTROL_CHART_H

#include "timeseries/control/points.h"

enum { VRI_BELOW_CENTER, VRI_ABOVE_CENTER, VRI_CHART_SIDES };
enum { VRI_CHART_ZONES = 3 }; /* beyond 0, 1 and 2 standard errors */

/* All that a chart remembers of the points so far. */
typedef struct vri_monitor {
    int32_t chart; /* a vr_chart_kind */
    int32_t rules; /* a vr_chart_rules */
    double center;
    double sigma;

    double lambda;
    double average;  /* the EWMA, about the centre */
    double variance; /* of that, over sigma^2 */

    double lower_sum;
    double upper_sum;

    int32_t beyond[VRI_CHART_SIDES][VRI_CHART_ZONES]; /* a bit for each of the last 8 points */
} vri_monitor;

/* Charts the next point, which may be a gap. */
vr_control_point vri_monitor_step(vri_monitor *monitor, const vri_subgroup *group);

typedef struct vri_charted {
    vr_control_point point;
    size_t step;
    size_t row;
    const char *name; /* of its subgroup; NULL for a single value */
} vri_charted;

typedef struct vri_control_limits {
    double baseline; /* the points that set them */
    double center;
    double sigma;
    double lower;
    double upper;
} vri_control_limits;

struct vr_control_chart {
    vr_model model;
    bool has_subgroups;
    vri_extent extent; /* its clock is for single values */
    double observed;   /* values in all the points */
    vri_control_limits limits;
    vri_monitor now;
    uint64_t updates;    /* points charted since the fit */
    vri_charted *points; /* a loaded chart has only those that are listed */
    vri_charted *listed; /* in the report: subgroups, and values that signal */
    size_t listed_count;
};

/* Sets the chart's monitor going, with the centre and sigma of its options or of its baseline. */
vr_status vri_control_chart_start(vr_context *ctx, const vri_control_points *points,
                                  vr_control_chart *chart);

/* Gives each row the point that it belongs to. `out` has the rows of the frame, or of its data. */
vr_status vri_control_chart_list(vr_context *ctx, const vr_control_chart *chart,
                                 const vri_frame *frame, const vri_control_points *points,
                                 const vri_charted *results, vr_dataset *out);

vr_status vri_control_chart_report(vr_context *ctx, const vr_model *model, vr_report *report);
vr_status vri_control_chart_store(vri_store *store, vr_model *model);

#endif
