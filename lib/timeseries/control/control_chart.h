/* A fitted control chart. */
#ifndef VRI_CONTROL_CHART_H
#define VRI_CONTROL_CHART_H

#include "timeseries/series.h"

/* All that a chart remembers of the points so far. */
typedef struct vri_monitor {
    int32_t chart, rules;
    double center, sigma, lambda;
    double average, variance; /* the EWMA about the centre, and its variance over sigma^2 */
    double lower_sum, upper_sum;
    /* By side, and by 0, 1 or 2 standard errors: a bit for each of the last 8 points. */
    int32_t beyond[2][3];
} vri_monitor;

typedef struct vri_charted {
    vr_control_point point;
    size_t step, row;
    const char *name; /* of its subgroup; NULL for a single value */
} vri_charted;

typedef struct vri_control_limits {
    double baseline; /* the points that set them */
    double center, sigma, lower, upper;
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

vr_status vri_control_chart_store(vri_store *store, vr_model *model);

#endif
