/* The response as it was observed in each cell, with no model. */
#ifndef VRI_ANOVA_OBSERVED_H
#define VRI_ANOVA_OBSERVED_H

#include "regression/anova/call.h"
#include "regression/anova/sums_of_squares.h"

/* Adds the table of cells. If the model is one factor alone, it also adds Welch's test and sets
 * call->groups. The rows must have no weights. */
vr_status vri_anova_describe_cells(vri_anova_call *call, const vri_sums_of_squares *model,
                                   const vri_cells *cells);

#endif
