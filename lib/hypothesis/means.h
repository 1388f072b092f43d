/* What the z and t tests share: once a mean has its standard error, they differ only in df. */
#ifndef VRI_HYPOTHESIS_MEANS_H
#define VRI_HYPOTHESIS_MEANS_H

#include "hypothesis/results.h"
#include "hypothesis/samples.h"
#include "kernel/moments.h"

/* A mean, or a difference of means. */
typedef struct vri_mean_estimate {
    vri_dd value;
    double n;
    double std_error;
    double df; /* infinite if the SD is known */
    double sd; /* the unit of the effect size */
} vri_mean_estimate;

typedef struct vri_mean_hypothesis {
    double mu;
    double conf_level;
    int32_t alternative;
} vri_mean_hypothesis;

/* With the digits that a difference of close means needs. */
static inline vri_dd vri_exact_mean(const vri_moments *moments)
{
    return (vri_dd){.hi = moments->mean, .lo = moments->mean_lo};
}

vr_status vri_test_mean(vr_context *ctx, const vri_mean_estimate *estimate,
                        vri_mean_hypothesis hypothesis, vr_test_result *out);

/* Tests the estimate, and adds the hypotheses and the tables `groups`, `test` and `effect`. */
vr_status vri_report_mean_test(vr_context *ctx, vr_report *report, const vri_samples *samples,
                               const vri_mean_estimate *estimate, vri_mean_hypothesis hypothesis,
                               const char *method);

#define VRI_NULL_MEAN(T)                                                                           \
    VRI_NUMBER(T, mu, 0, VRI_FINITE, "the mean or difference under the null hypothesis")

/* The two tests as vri_test_functions. */
vr_status vri_z_test(vr_context *ctx, const vri_samples *samples, const void *options,
                     vr_test_result *out);
vr_status vri_t_test(vr_context *ctx, const vri_samples *samples, const void *options,
                     vr_test_result *out);

/* The samples of a t-test. If "a + b" are not paired, each keeps its values in the rows where the
 * other is missing, which the frame has dropped. */
vr_status vri_t_test_samples(vr_context *ctx, const vri_frame *frame,
                             const vr_t_test_options *options, vri_samples *out,
                             bool *has_more_rows);

#endif
