/* The confidence interval of Cohen's d. */
#ifndef VRI_COHENS_D_H
#define VRI_COHENS_D_H

#include "hypothesis/results.h"

/* From a z or t test, whose standard error is `std_error_in_sds`. An end is NaN if d is too large
 * for it to be found. */
vri_interval vri_cohens_d_interval(const vr_test_result *test, double std_error_in_sds,
                                   double conf_level, int32_t alternative);

#endif
