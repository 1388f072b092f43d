/* Analysis of variance for repeated measures. */
#ifndef VRI_REPEATED_MEASURES_H
#define VRI_REPEATED_MEASURES_H

#include "formula/frame.h"
#include "regression/anova/call.h"

/* Fills the report, from a frame that has a row for each measurement and the role "subject". */
vr_status vri_anova_repeated(vri_anova_call *call, const vri_frame *frame);

#endif
