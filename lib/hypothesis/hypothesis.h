/* The procedures of this folder. Each test is a function from samples (samples.h) to a result
 * (results.h). Its public calls give it a frame's samples and report the result (reporting.h), or
 * give it the caller's arrays (arrays.h). */
#ifndef VRI_HYPOTHESIS_H
#define VRI_HYPOTHESIS_H

#include <variate/hypothesis.h>

#include "analysis/analysis.h"

extern const vri_procedure vri_chisq_test_procedure;
extern const vri_procedure vri_crosstab_procedure;
extern const vri_procedure vri_friedman_procedure;
extern const vri_procedure vri_grubbs_procedure;
extern const vri_procedure vri_kruskal_wallis_procedure;
extern const vri_procedure vri_ks_test_procedure;
extern const vri_procedure vri_mann_whitney_procedure;
extern const vri_procedure vri_normality_procedure;
extern const vri_procedure vri_power_procedure;
extern const vri_procedure vri_proportion_test_procedure;
extern const vri_procedure vri_t_test_procedure;
extern const vri_procedure vri_variance_test_procedure;
extern const vri_procedure vri_wilcoxon_procedure;
extern const vri_procedure vri_z_test_procedure;

/* The option rows of a test that may compare two groups. */
#define VRI_GROUP_TEST_OPTIONS(T)                                                                  \
    VRI_ALTERNATIVE(T), VRI_CONF_LEVEL(T), VRI_FREQUENCIES(T), VRI_FILTER(T), VRI_REFERENCE(T)

#endif
