#include "hypothesis/hypothesis.h"

const vri_procedure *const vri_hypothesis_procedures[] = {
    &vri_z_test_procedure,          &vri_t_test_procedure,     &vri_variance_test_procedure,
    &vri_proportion_test_procedure, &vri_wilcoxon_procedure,   &vri_mann_whitney_procedure,
    &vri_kruskal_wallis_procedure,  &vri_friedman_procedure,   &vri_normality_procedure,
    &vri_ks_test_procedure,         &vri_chisq_test_procedure, &vri_crosstab_procedure,
    &vri_grubbs_procedure,          &vri_power_procedure,      NULL};
