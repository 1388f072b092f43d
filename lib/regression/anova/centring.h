/* The design of an analysis of variance: sum-to-zero contrasts, and centred covariates. */
#ifndef VRI_ANOVA_CENTRING_H
#define VRI_ANOVA_CENTRING_H

#include "regression/anova/sums_of_squares.h"

/* Fills in the design, rows and points of a model that has its frame. `flags` are the design's;
 * with VRI_WITHOUT_RESPONSES, even a covariate that meets no factor is centred. */
vr_status vri_open_centred_design(vr_context *ctx, vri_sums_of_squares *model, unsigned flags);

#endif
