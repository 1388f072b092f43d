/* Descriptive statistics. */
#ifndef VARIATE_DESCRIPTIVES_H
#define VARIATE_DESCRIPTIVES_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* On plain arrays, which the caller owns and which are not changed. NaNs are left out, and a
 * statistic that the values leave undefined is NaN. Each call fails with VR_ERROR_DATA if a value
 * is infinite or there are too few. */

typedef struct vr_moments_result {
    uint64_t size; /* set this to sizeof the struct first */
    double n, missing, sum, mean, min, max;
    double variance, sd;       /* divided by n - 1 */
    double skewness, kurtosis; /* G1 and the excess G2, as SPSS and Excel give them */
} vr_moments_result;

/** The moments and range of x[0..n), which needs one value. A large mean costs no digits. One pass;
 *  with one thread, it allocates nothing. */
VR_API vr_status vr_moments(vr_context *ctx, const double *x, size_t n, vr_moments_result *result);

/** out[k] is the quantile of x[0..n) at p[k], for k < count. `type` is R's, from 1 to 9; 0 means 7.
 *  x need not be sorted. O(n) time and memory. Fails with VR_ERROR_ARGUMENT for another type, or a
 *  p outside 0 to 1. */
VR_API vr_status vr_quantiles(vr_context *ctx, const double *x, size_t n, const double *p,
                              size_t count, int32_t type, double *out);

typedef enum vr_correlation_method {
    VR_PEARSON = 0,
    VR_SPEARMAN = 1,
    VR_KENDALL = 2 /* tau-b, in O(n log n) time */
} vr_correlation_method;

typedef struct vr_correlation_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    int32_t method; /* a vr_correlation_method; default VR_PEARSON */
    int32_t alternative;
} vr_correlation_options;

typedef struct vr_correlation_result {
    uint64_t size; /* set this to sizeof the struct first */
    double n, estimate, conf_low, conf_high;
    double statistic, df; /* t; for Kendall's tau, z and NaN */
    double p_value;
    double critical;   /* the size that a correlation must reach to be significant */
    double covariance; /* NaN unless the method is VR_PEARSON */
} vr_correlation_result;

/** The correlation of x[0..n) and y[0..n) with its test, as R's cor.test(). It needs three complete
 *  pairs, in which both vary. Spearman's test is exact below 10 pairs, ties included. O(n) memory
 * at most. */
VR_API vr_status vr_correlation(vr_context *ctx, const double *x, const double *y, size_t n,
                                const vr_correlation_options *options,
                                vr_correlation_result *result);

/** Fills the k by k matrix r from k columns of n values, stored one column after another. Each
 *  pair uses the rows that are complete for it. `method` is a vr_correlation_method.
 *  O(n k^2) time. It needs two rows, and fails with VR_ERROR_LIMIT for more than 30,000 columns. */
VR_API vr_status vr_correlation_matrix(vr_context *ctx, const double *x, size_t n, size_t k,
                                       int32_t method, double *r);

/* On a dataset. A row with a missing value still counts for the variables that it has. Each call
 * fails with VR_ERROR_FORMULA for a formula of another shape, and with VR_ERROR_DATA if a value is
 * infinite or no row is left. Free *report with vr_report_free(). */

typedef struct vr_describe_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    vr_numbers quantiles;  /* probabilities, for quantiles beyond the quartiles */
    vr_numbers parameters; /* of the Q-Q distribution */
    const char *frequencies, *filter;
    int32_t quantile_type; /* R's, from 1 to 9; default 7 */
    int32_t qq;            /* for Q-Q points, 1 + a vr_distribution_name; default none */
} vr_describe_options;

/** Location, spread and shape of "x + y", or of "x + y ~ g" in each group. It sorts a copy of
 *  one variable at a time, in O(n) time. Fails with VR_ERROR_DATA for text. */
VR_API vr_status vr_describe(vr_context *ctx, const vr_dataset *data, const char *formula,
                             const vr_describe_options *options, vr_report **report);

typedef struct vr_frequencies_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    const char *frequencies, *filter;
    int32_t bins; /* of equal width; by default each value has its own row */
    int32_t reserved;
} vr_frequencies_options;

/** Counts and shares of the values of "x", or of each of "x + y", which may be text unless there
 * are bins. O(n) time and memory, and a sort of the distinct values. */
VR_API vr_status vr_frequencies(vr_context *ctx, const vr_dataset *data, const char *formula,
                                const vr_frequencies_options *options, vr_report **report);

typedef enum vr_deletion { VR_PAIRWISE = 0, VR_LISTWISE = 1 } vr_deletion;

typedef struct vr_correlate_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *control; /* "a,b": variables to hold fixed, for partial correlations */
    const char *frequencies, *filter;
    const void *reserved;
    int32_t method;  /* a vr_correlation_method; default VR_PEARSON */
    int32_t missing; /* a vr_deletion; default VR_PAIRWISE */
    int32_t alternative;
    int32_t reserved2;
} vr_correlate_options;

/** The correlations among "a + b + c", with their tests. O(n k^2) time for k variables. Fails with
 *  VR_ERROR_LIMIT for more than 2,000, with VR_ERROR_DATA if no pair has a correlation, and with
 *  VR_ERROR_ARGUMENT for controls with Kendall's tau. */
VR_API vr_status vr_correlate(vr_context *ctx, const vr_dataset *data, const char *formula,
                              const vr_correlate_options *options, vr_report **report);

typedef struct vr_estimate_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    /* Variables. Clusters are nested in strata. `population` holds the number of units (or of
     * clusters) in the row's stratum; without sampling_weights, the weights are N / n. */
    const char *strata, *cluster, *population, *sampling_weights;
    const char *frequencies;
    const char *filter; /* chooses a domain: the design still comes from all rows */
} vr_estimate_options;

/** The population mean and total of "x", or of each of "x + y", from a survey sample. O(n) time and
 *  memory. Fails with VR_ERROR_DATA for a stratum that has too few units for a variance, or more
 *  than its population. */
VR_API vr_status vr_estimate(vr_context *ctx, const vr_dataset *data, const char *formula,
                             const vr_estimate_options *options, vr_report **report);

#ifdef __cplusplus
}
#endif
#endif
