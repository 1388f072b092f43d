/* What the tests share: one or two samples, from a frame or from arrays, and their report. */
#ifndef VRI_HYPOTHESIS_H
#define VRI_HYPOTHESIS_H

#include <variate/hypothesis.h>

#include "analysis/analysis.h"
#include "analysis/inference.h"
#include "kernel/ranks.h"

extern const vri_procedure vri_z_test_procedure, vri_t_test_procedure, vri_variance_test_procedure,
    vri_proportion_test_procedure, vri_wilcoxon_procedure, vri_mann_whitney_procedure,
    vri_kruskal_wallis_procedure, vri_friedman_procedure, vri_normality_procedure,
    vri_ks_test_procedure, vri_chisq_test_procedure, vri_crosstab_procedure, vri_grubbs_procedure,
    vri_power_procedure;

/* Rank and Kolmogorov-Smirnov tests are exact by default up to this size of group. */
enum { VRI_EXACT_BY_DEFAULT = 50 };

/* The option rows of a test that may compare two groups. */
#define VRI_GROUP_TEST_OPTIONS(T)                                                                  \
    VRI_ALTERNATIVE(T), VRI_CONF_LEVEL(T), VRI_FREQUENCIES(T), VRI_FILTER(T), VRI_REFERENCE(T)

typedef enum vri_sampling { VRI_ONE_SAMPLE, VRI_PAIRED, VRI_TWO_SAMPLES } vri_sampling;

/* Finite values, and at least one in each sample. */
typedef struct vri_samples {
    vri_sampling sampling;
    vri_sample x, y;
    const char *name; /* of what is tested: "x" or "a - b"; NULL for two separate variables */
} vri_samples;

/* Drops the NaNs, copying only if there are any. Refuses infinite values and an empty sample. */
vr_status vri_samples_complete(vr_context *ctx, vri_samples *samples);

/* The samples of "x", "a + b" or "x ~ g", where g must have two levels. */
vr_status vri_samples_of(vr_context *ctx, const vri_frame *frame, vri_samples *out);

/* The sample and groups of "x ~ g", where g must have from two to `most` levels. */
vr_status vri_groups_of(vr_context *ctx, const vri_frame *frame, size_t most, vri_sample *x,
                        vri_factor *groups);

/* One sample as it is, or the differences of pairs. */
vr_status vri_single_sample(vr_context *ctx, const vri_samples *samples, vri_sample *out);

/* How far the single sample's value i may be from the number that was meant. */
double vri_single_rounding(const vri_samples *samples, size_t i);

/* The decision that an `exact` option leaves to the sizes. `limit` completes "is limited to". */
vr_status vri_choose_exact(vr_context *ctx, int32_t asked, double largest_group, bool within_limit,
                           const char *limit, int32_t *exact);

/* A result with every statistic undefined; and one with only those of a test. */
vr_test_result vri_blank_result(double n);
vr_test_result vri_result_of(double n, vri_test test);

/* A test sets the fields that it has. Its options are resolved. */
typedef vr_status (*vri_test_function)(vr_context *ctx, const vri_samples *samples,
                                       const void *options, vr_test_result *out);

/* The whole body of a public call on arrays. */
vr_status vri_test_arrays(vr_context *ctx, const vri_procedure *procedure, vri_test_function test,
                          vri_samples arrays, const void *options, vr_test_result *result);
vri_samples vri_one_array(const double *x, size_t n);
vri_samples vri_paired_arrays(const double *x, const double *y, size_t n);
vri_samples vri_two_arrays(const double *x, size_t nx, const double *y, size_t ny);

/* States the null hypothesis, the alternative and the method, above the tables. */
void vri_report_hypotheses(vr_report *report, const char *null, const char *alternative,
                           const char *method);

/* The same, where the null hypothesis is that `quantity` is `value`. */
void vri_report_value_hypotheses(vr_report *report, const char *quantity, double value,
                                 int32_t alternative, const char *method);

/* "the mean of x", or "the mean of x in a minus that in b". */
const char *vri_quantity_name(vr_report *report, const char *quantity, const vri_samples *samples);

/* How a result is shown. The columns that a test does not have are left out. */
typedef struct vri_result_layout {
    const char *table, *title;
    const char *estimate, *statistic, *effect_size; /* headings */
    vri_kind statistic_kind;
} vri_result_layout;

void vri_report_result(vr_report *report, const vri_result_layout *layout,
                       const vr_test_result *result, double conf_level);

/* The table `test`, for a statistic that is referred to chi-square. */
void vri_report_chisq_result(vr_report *report, const char *statistic, const char *effect, double n,
                             vri_test test, double effect_size);

/* The table `effect`: Cohen's d of a z or t test, with its interval. `unit` is the test's standard
 * error in SDs. */
void vri_report_cohens_d(vr_report *report, const vr_test_result *test, double unit,
                         double conf_level, int32_t alternative);

/* The table `groups`: each one's size, mean, SD and standard error. */
void vri_report_groups(vr_context *ctx, vr_report *report, const vri_sample *groups, size_t count);

/* The table `variances`: the F test of two groups, and Bartlett's and Levene's tests. */
vr_status vri_report_variance_tests(vr_context *ctx, vr_report *report, const vri_sample *groups,
                                    size_t count, int32_t alternative, double conf_level);

#endif
