/* Hypothesis tests.
 *
 * vr_NAME() takes a dataset and gives a report: free it with vr_report_free(). It fails with
 * VR_ERROR_FORMULA for a formula of another shape.
 *
 * vr_NAME_one_sample(), _paired() and _two_sample() take the caller's arrays, which they do not
 * change, and fill a vr_test_result. They leave out NaNs (of pairs, the whole pair). They fail with
 * VR_ERROR_ARGUMENT for the options that name variables: frequencies, filter and reference.
 *
 * Differences are first minus second. Infinite values, and data that leave the statistic undefined,
 * give VR_ERROR_DATA. Asking for an exact test past its limit gives VR_ERROR_LIMIT. Time and memory
 * are O(n), except for exact p-values. */
#ifndef VARIATE_HYPOTHESIS_H
#define VARIATE_HYPOTHESIS_H

#include <variate/probability.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A field that a test does not have is NaN. A one-sided interval is open at one end. */
typedef struct vr_test_result {
    uint64_t size; /* set this to sizeof the struct first */
    double n;      /* values in all groups, or pairs */
    double estimate, std_error;
    double statistic, df, p_value;
    double critical; /* the statistic's critical value at conf_level */
    double conf_low, conf_high;
    double effect_size;
    int32_t exact; /* zero if the p-value is a large-sample approximation */
    int32_t reserved;
} vr_test_result;

/* Means */

typedef struct vr_z_test_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double mu;     /* the mean, or difference of means, under the null hypothesis */
    double conf_level;
    vr_numbers sigma; /* required: the known SD, or one for each group */
    const char *frequencies, *filter, *reference;
    const void *reserved;
    int32_t alternative;
    int32_t reserved2;
} vr_z_test_options;

/** The test of a mean with a known SD, on "x" or "x ~ g". effect_size is in SDs. */
VR_API vr_status vr_z_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                           const vr_z_test_options *options, vr_report **report);

/** That the mean of x[0..n) is mu. Fails with VR_ERROR_ARGUMENT unless there is one sigma. */
VR_API vr_status vr_z_test_one_sample(vr_context *ctx, const double *x, size_t n,
                                      const vr_z_test_options *options, vr_test_result *result);

/** That the means of two independent samples differ by mu. */
VR_API vr_status vr_z_test_two_sample(vr_context *ctx, const double *x, size_t nx, const double *y,
                                      size_t ny, const vr_z_test_options *options,
                                      vr_test_result *result);

typedef enum vr_variance { VR_WELCH = 0, VR_POOLED = 1 } vr_variance;

typedef struct vr_t_test_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double mu;     /* the mean, or difference of means, under the null hypothesis */
    double conf_level;
    const char *frequencies, *filter, *reference;
    const void *reserved;
    int32_t alternative;
    int32_t variance; /* a vr_variance, for two groups */
    int32_t paired;   /* a vr_switch: whether "a + b" are pairs; default yes */
    int32_t reserved2;
} vr_t_test_options;

/** Student's or Welch's test, on "x", "x ~ g" or "a + b". effect_size is Cohen's d; the
 *  report also has its interval. */
VR_API vr_status vr_t_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                           const vr_t_test_options *options, vr_report **report);

/** That the mean of x[0..n) is mu, as R's t.test(x). It needs two values that differ. */
VR_API vr_status vr_t_test_one_sample(vr_context *ctx, const double *x, size_t n,
                                      const vr_t_test_options *options, vr_test_result *result);

/** That the mean of x[i] - y[i] is mu. It needs two differences that differ. */
VR_API vr_status vr_t_test_paired(vr_context *ctx, const double *x, const double *y, size_t n,
                                  const vr_t_test_options *options, vr_test_result *result);

/** That the means of two independent samples differ by mu. One of them must vary, and Welch's test
 *  needs two values in each. */
VR_API vr_status vr_t_test_two_sample(vr_context *ctx, const double *x, size_t nx, const double *y,
                                      size_t ny, const vr_t_test_options *options,
                                      vr_test_result *result);

/* Variances and outliers */

typedef struct vr_variance_test_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *frequencies, *filter, *reference;
    const void *reserved;
    int32_t alternative;
    int32_t reserved2;
} vr_variance_test_options;

/** The F, Bartlett, Levene and Brown-Forsythe tests, on "x ~ g". Each group needs two values.
 *  `alternative` is the F test's, which is given only for two groups. */
VR_API vr_status vr_variance_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                                  const vr_variance_test_options *options, vr_report **report);

/** The F test. The estimate is var(x) / var(y); df is the numerator's, and the denominator's is
 *  n - df - 2. A two-sided `critical` is the one on the statistic's side of 1. */
VR_API vr_status vr_variance_test_two_sample(vr_context *ctx, const double *x, size_t nx,
                                             const double *y, size_t ny,
                                             const vr_variance_test_options *options,
                                             vr_test_result *result);

typedef struct vr_grubbs_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *frequencies, *filter;
    int32_t alternative; /* greater tests the maximum, and less the minimum */
    int32_t reserved;
} vr_grubbs_options;

/** Grubbs' test for one outlier, on "x". The estimate is the suspect value. */
VR_API vr_status vr_grubbs(vr_context *ctx, const vr_dataset *data, const char *formula,
                           const vr_grubbs_options *options, vr_report **report);

/** The same on x[0..n), which needs three values, not all equal. */
VR_API vr_status vr_grubbs_one_sample(vr_context *ctx, const double *x, size_t n,
                                      const vr_grubbs_options *options, vr_test_result *result);

/* Proportions and counts */

typedef struct vr_proportion_test_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double p;      /* one sample's proportion under the null hypothesis; default 0.5 */
    double conf_level;
    const char *frequencies, *filter, *reference;
    const void *reserved;
    int32_t alternative;
    int32_t reserved2;
} vr_proportion_test_options;

/** The exact binomial test on "x", whose statistic is the count of ones; or the pooled z-test on
 *  "x ~ g". x must be 0 or 1. effect_size is Cohen's h. */
VR_API vr_status vr_proportion_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                                    const vr_proportion_test_options *options, vr_report **report);

/** That the share of ones in x[0..n) is p, with Clopper and Pearson's interval. A value other than
 *  0 or 1 fails with VR_ERROR_DATA. */
VR_API vr_status vr_proportion_test_one_sample(vr_context *ctx, const double *x, size_t n,
                                               const vr_proportion_test_options *options,
                                               vr_test_result *result);

/** That two independent samples of 0 and 1 have the same share of ones, with Newcombe's interval.
 *  Fails with VR_ERROR_ARGUMENT if p is set. */
VR_API vr_status vr_proportion_test_two_sample(vr_context *ctx, const double *x, size_t nx,
                                               const double *y, size_t ny,
                                               const vr_proportion_test_options *options,
                                               vr_test_result *result);

typedef struct vr_chisq_test_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    vr_numbers expected; /* shares in level order; default equal */
    const char *frequencies, *filter;
} vr_chisq_test_options;

/** Pearson's test of fit of the levels of "x" to the expected shares. Fails with VR_ERROR_ARGUMENT
 *  unless they are as many as the levels, and sum to 1. vr_run() also takes "level=share". */
VR_API vr_status vr_chisq_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                               const vr_chisq_test_options *options, vr_report **report);

typedef struct vr_crosstab_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *frequencies, *filter, *reference;
    const void *reserved;
    int32_t alternative; /* of Fisher's test in a 2 x 2 table */
    int32_t exact;       /* a vr_switch: Fisher's test; by default, where it is quick */
    int32_t paired;      /* a vr_switch: add McNemar's test and kappa; default no */
    int32_t reserved2;
} vr_crosstab_options;

/** The table of "a + b", with tests and measures of association. Each needs two levels, or with
 *  `paired` one of them does. Paired levels are matched by label. Fails with VR_ERROR_DATA if none
 *  match, and with VR_ERROR_LIMIT for more than 1,000,000 cells. */
VR_API vr_status vr_crosstab(vr_context *ctx, const vr_dataset *data, const char *formula,
                             const vr_crosstab_options *options, vr_report **report);

/* Ranks */

typedef struct vr_rank_test_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double mu;     /* the centre, or shift, under the null hypothesis */
    double conf_level;
    const char *frequencies, *filter, *reference;
    const void *reserved;
    int32_t alternative;
    int32_t exact;    /* a vr_switch; by default, up to 50 values a group */
    int32_t estimate; /* a vr_switch: the Hodges-Lehmann estimate and interval; default yes */
    int32_t reserved2;
} vr_rank_test_options;

/** The signed-rank test, on "x" or the pairs "a + b". The statistic is V, and effect_size the
 *  rank-biserial r. Exact for at most 500 differences that are not zero. */
VR_API vr_status vr_wilcoxon(vr_context *ctx, const vr_dataset *data, const char *formula,
                             const vr_rank_test_options *options, vr_report **report);

/** That x[0..n) is symmetric about mu. It needs one value that is not mu. */
VR_API vr_status vr_wilcoxon_one_sample(vr_context *ctx, const double *x, size_t n,
                                        const vr_rank_test_options *options,
                                        vr_test_result *result);

/** The same of the differences x[i] - y[i]. */
VR_API vr_status vr_wilcoxon_paired(vr_context *ctx, const double *x, const double *y, size_t n,
                                    const vr_rank_test_options *options, vr_test_result *result);

/** The rank-sum test, on "x ~ g". The statistic is the first group's U, and effect_size the
 *  rank-biserial r. Exact while the product of the sizes is at most 20,000. */
VR_API vr_status vr_mann_whitney(vr_context *ctx, const vr_dataset *data, const char *formula,
                                 const vr_rank_test_options *options, vr_report **report);

/** That x is distributed as y + mu, as R's wilcox.test(x, y). Not every value may be tied. */
VR_API vr_status vr_mann_whitney_two_sample(vr_context *ctx, const double *x, size_t nx,
                                            const double *y, size_t ny,
                                            const vr_rank_test_options *options,
                                            vr_test_result *result);

typedef struct vr_rank_anova_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *frequencies, *filter;
} vr_rank_anova_options;

/** That the groups of "x ~ g" have one distribution. Up to 100 groups, the report has Dunn's
 *  comparisons too. */
VR_API vr_status vr_kruskal_wallis(vr_context *ctx, const vr_dataset *data, const char *formula,
                                   const vr_rank_anova_options *options, vr_report **report);

/** That the conditions "a + b + c" rank alike, where each row is a subject. It needs two
 *  conditions and two subjects. */
VR_API vr_status vr_friedman(vr_context *ctx, const vr_dataset *data, const char *formula,
                             const vr_rank_anova_options *options, vr_report **report);

/* Distributions */

typedef struct vr_normality_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    const char *frequencies, *filter;
    int32_t shapiro_wilk; /* a vr_switch; default yes */
    int32_t cases;        /* non-zero: add the Q-Q points */
} vr_normality_options;

/** Seven tests of the normality of "x", which needs three values, not all equal. Above 5,000
 *  values, Shapiro-Wilk is left out, with a note. */
VR_API vr_status vr_normality(vr_context *ctx, const vr_dataset *data, const char *formula,
                              const vr_normality_options *options, vr_report **report);

/** Shapiro and Wilk's W of x[0..n), which needs three values, not all equal. It treats the array as
 *  the calls above do. Fails with VR_ERROR_LIMIT for more than 5,000. */
VR_API vr_status vr_shapiro_wilk(vr_context *ctx, const double *x, size_t n,
                                 vr_test_result *result);

typedef struct vr_ks_test_options {
    uint64_t size;         /* sizeof this struct; VR_OPTIONS() sets it */
    vr_numbers parameters; /* required for one sample, and not estimated from it */
    const char *frequencies, *filter, *reference;
    const void *reserved;
    int32_t distribution; /* for one sample: a continuous vr_distribution_name; default normal */
    int32_t alternative;  /* of the distribution function, as in R: greater means smaller values */
    int32_t exact;        /* a vr_switch; by default, up to 50 values a group */
    int32_t reserved2;
} vr_ks_test_options;

/** The Kolmogorov-Smirnov test, on "x" or "x ~ g". Exact for at most 500 values in one sample, or
 *  while the product of two sizes is at most 10,000,000. */
VR_API vr_status vr_ks_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                            const vr_ks_test_options *options, vr_report **report);

/** That x[0..n) has the distribution in the options. Fails with VR_ERROR_ARGUMENT if it is discrete
 *  or has no parameters given. */
VR_API vr_status vr_ks_test_one_sample(vr_context *ctx, const double *x, size_t n,
                                       const vr_ks_test_options *options, vr_test_result *result);

/** That two independent samples have one distribution. Fails with VR_ERROR_ARGUMENT if the options
 *  name a distribution. */
VR_API vr_status vr_ks_test_two_sample(vr_context *ctx, const double *x, size_t nx, const double *y,
                                       size_t ny, const vr_ks_test_options *options,
                                       vr_test_result *result);

/* Power */

typedef enum vr_power_test { VR_POWER_T = 0, VR_POWER_Z = 1, VR_POWER_F = 2 } vr_power_test;

/** Set two of effect, n and power; the third is found. */
typedef struct vr_power_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double effect; /* Cohen's d, or his f for the F test */
    double n;      /* in each group */
    double power;
    double alpha;   /* the significance level; default 0.05 */
    int32_t test;   /* a vr_power_test */
    int32_t groups; /* default 2; 1 for one sample or pairs */
    int32_t alternative;
    int32_t reserved;
} vr_power_options;

typedef struct vr_power_result {
    uint64_t size; /* set this to sizeof the struct first */
    double effect, n, power, type_2_error;
    double n_whole, n_total; /* n rounded up, and that times the groups */
    double alpha, critical;
} vr_power_result;

/** The power, sample size or detectable effect of a z, t or one-way F test. Fails with
 *  VR_ERROR_ARGUMENT unless just two of them are set, and with VR_ERROR_LIMIT if the answer is an n
 *  past 1e12 or an effect past 10,000. */
VR_API vr_status vr_power(vr_context *ctx, const vr_power_options *options, vr_report **report);

/** The same as numbers, with no report. Allocates nothing. */
VR_API vr_status vr_power_solve(vr_context *ctx, const vr_power_options *options,
                                vr_power_result *result);

#ifdef __cplusplus
}
#endif
#endif
