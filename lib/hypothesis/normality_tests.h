/* Tests of normality with the mean and SD estimated, other than Shapiro and Wilk's. */
#ifndef VRI_NORMALITY_TESTS_H
#define VRI_NORMALITY_TESTS_H

#include "kernel/moments.h"

typedef struct vri_normality_test {
    double statistic;
    double z; /* its normal deviate; NaN in a test that uses none */
    double p_value;
} vri_normality_test;

typedef struct vri_normality_tests {
    vri_normality_test lilliefors;
    vri_normality_test anderson_darling;
    vri_normality_test geary;
    vri_normality_test skewness;
    vri_normality_test kurtosis; /* its p is NaN if it is too low for the approximation */
    vri_normality_test jarque_bera;
    bool anderson_darling_p_is_bound;
} vri_normality_tests;

/* From the tally and the moments of a sample that varies. A test's p-value means nothing below its
 * own least n, which the caller must check. */
vri_normality_tests vri_test_normality(vri_sample tally, const vri_moments *moments);

#endif
