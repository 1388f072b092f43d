/* The breaks of a piecewise line, at the global least-squares optimum, and their intervals. */
#ifndef VRI_BREAKS_H
#define VRI_BREAKS_H

#include "regression/curves/joins.h"
#include "regression/curves/points.h"

typedef struct vri_break_search vri_break_search;

/* Finds the `count` breaks of least RSS, with two distinct x or more in each segment. `groups` are
 * the distinct x in order, and must last as long as *out, which is in scratch. */
vr_status vri_find_breaks(vr_context *ctx, const vri_points *groups, size_t count, bool continuous,
                          double *breaks, vri_break_search **out);

/* After a search for joined lines: the lowest and highest place of each break, among all fits whose
 * RSS is within `allowed_rise` of the least. They are NaN if those fits are too many to visit. */
vr_status vri_profile_breaks(vri_break_search *search, double allowed_rise,
                             vri_interval *intervals);

#endif
