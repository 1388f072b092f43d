#ifndef VRI_GAPS_H
#define VRI_GAPS_H

#include "analysis/analysis.h"

/* For a frame that keeps missing values: has the report's line on rows say how many have any. */
vr_status vri_report_gaps(vr_context *ctx, const vri_frame *frame, vr_report *report);

#endif
