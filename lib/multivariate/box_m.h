/* Box's test that groups share a covariance matrix. */
#ifndef VRI_BOX_M_H
#define VRI_BOX_M_H

#include "multivariate/scatter.h"

/* Adds the table "box_m", or a note if a group's matrix is singular. */
vr_status vri_report_box_m(vr_context *ctx, const vri_grouped_scatter *scatter, double conf_level,
                           vr_report *report);

#endif
