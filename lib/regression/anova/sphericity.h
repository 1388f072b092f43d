/* Sphericity: that a stratum's contrasts have equal variances and no correlation, as its F tests
 * suppose. */
#ifndef VRI_SPHERICITY_H
#define VRI_SPHERICITY_H

#include "analysis/inference.h"
#include "regression/anova/sums_of_squares.h"

typedef struct vri_sphericity {
    double mauchly_w; /* NaN, with its test, if there are fewer error df than contrasts */
    double statistic;
    double df;
    double p_value;
    double greenhouse_geisser;
    double huynh_feldt; /* it may be above 1 */
} vri_sphericity;

/* From the error sums of two or more orthonormal contrasts, whose trace is positive. */
vr_status vri_test_sphericity(vr_context *ctx, const vri_hypothesis *error, double trace,
                              vri_sphericity *out);

void vri_report_sphericity(vr_report *report, const char *stratum,
                           const vri_sphericity *sphericity);

/* Repeats an effect's F test with its df multiplied by each epsilon. */
void vri_report_corrected_test(vr_report *report, const char *effect, vri_test f,
                               const vri_sphericity *sphericity);

#endif
