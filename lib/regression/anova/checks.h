/* The checks of the assumptions of an analysis of variance. */
#ifndef VRI_ANOVA_CHECKS_H
#define VRI_ANOVA_CHECKS_H

#include "regression/anova/call.h"
#include "regression/anova/sums_of_squares.h"

/* Adds the table `checks`, unless the model fits perfectly. */
vr_status vri_anova_check_assumptions(const vri_anova_call *call, const vri_sums_of_squares *model,
                                      const vri_cells *cells);

#endif
