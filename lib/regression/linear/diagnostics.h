/* The tables that the option `diagnostics` adds to a linear model's report. */
#ifndef VRI_LM_DIAGNOSTICS_H
#define VRI_LM_DIAGNOSTICS_H

#include "regression/linear/lm.h"

/* Each predictor's correlations with the response, share of R² and elasticity. */
vr_status vri_lm_report_shares(vr_context *ctx, const vr_lm *lm, vr_report *report);

/* Estimates of R² in the population and in a new sample. */
void vri_lm_report_validity(const vr_lm *lm, vr_report *report);

/* Condition indices and variance proportions, of the columns as they are or centred. */
vr_status vri_lm_report_collinearity(vr_context *ctx, const vr_lm *lm, bool centred,
                                     vr_report *report);

#endif
