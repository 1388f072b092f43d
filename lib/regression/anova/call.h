/* What the parts of one analysis of variance share. */
#ifndef VRI_ANOVA_CALL_H
#define VRI_ANOVA_CALL_H

#include <variate/regression.h>

#include "kernel/moments.h"
#include "regression/anova/results.h"
#include "report/report.h"

typedef struct vri_anova_call {
    vr_context *ctx;
    const vr_anova_options *options;
    vr_report *report;
    vri_anova_results *results;

    double total_sum_sq;       /* about the mean */
    const vri_moments *groups; /* of the response by level, if the model is one factor alone */
    bool has_unknown_means;    /* the data do not determine some marginal mean */
} vri_anova_call;

#endif
