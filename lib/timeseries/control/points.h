/* The points of a control chart, from the rows of a frame. They live in scratch. */
#ifndef VRI_CONTROL_POINTS_H
#define VRI_CONTROL_POINTS_H

#include "timeseries/series.h"

/* A single value is a subgroup of one, and a gap is a subgroup of none. */
typedef struct vri_subgroup {
    double n;
    double least;
    double greatest;
    vri_dd sum;
    size_t row;         /* the number of its first row that has a value */
    const char *name;   /* NULL for a single value */
    bool past_baseline; /* the condition 'baseline_when' is false in one of its rows */
} vri_subgroup;

void vri_subgroup_add(vri_subgroup *group, double value);

typedef struct vri_control_points {
    const char *name;
    vri_extent extent; /* its clock is for single values */
    vri_subgroup *groups;
    double *places; /* each row's point; outside 0 to extent.n - 1 if it has none */
} vri_control_points;

vr_status vri_control_points_of(vr_context *ctx, const vri_frame *frame, vri_control_points *out);

/* The same for new rows, whose single values follow `steps` steps of a fitted clock. They need not
 * be evenly spaced: one gap stands for any steps that are skipped. */
vr_status vri_control_points_after(vr_context *ctx, const vri_frame *frame, const vri_clock *clock,
                                   double steps, vri_control_points *out);

/* The expected range of n standard normal values, d2. */
double vri_expected_range(double n);

#endif
