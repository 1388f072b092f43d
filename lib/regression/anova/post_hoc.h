/* Multiple comparisons of one factor's marginal means. */
#ifndef VRI_POST_HOC_H
#define VRI_POST_HOC_H

#include "regression/anova/call.h"
#include "regression/anova/means.h"

/* Adds them to the table `post_hoc`, by the method in the options. `levels` names each mean. */
vr_status vri_anova_compare(const vri_anova_call *call, const vri_means *means, const char *factor,
                            const char *const *levels);

#endif
