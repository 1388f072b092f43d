/* Linear regression. */
#ifndef VARIATE_REGRESSION_H
#define VARIATE_REGRESSION_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum vr_covariance {
    VR_COVARIANCE_CLASSICAL = 0,
    VR_COVARIANCE_HC0 = 1, /* White's */
    VR_COVARIANCE_HC1 = 2,
    VR_COVARIANCE_HC2 = 3,
    VR_COVARIANCE_HC3 = 4,
    VR_COVARIANCE_HAC = 5 /* Newey and West's */
} vr_covariance;

typedef struct vr_lm_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *weights;
    const char *frequencies;
    const char *filter;
    const char *reference;
    int32_t covariance;  /* a vr_covariance, for standard errors, tests and intervals */
    int32_t diagnostics; /* non-zero: check the model's assumptions, for the report */
} vr_lm_options;

/** Without an intercept, sums of squares are about zero, as in R. NaN where undefined. */
typedef struct vr_lm_summary {
    uint64_t size; /* set this to sizeof the struct first */
    double n;
    double df_model, df_residual;
    double model_sum_sq, rss, residual_sd;
    double r, r_squared, adjusted_r_squared;
    double statistic, p_value; /* the classical F test of all the predictors */
    double log_likelihood, aic, bic;
} vr_lm_summary;

/** All NaN for a column that is aliased. */
typedef struct vr_lm_coefficient {
    uint64_t size; /* set this to sizeof the struct first */
    double estimate, std_error, statistic, p_value, conf_low, conf_high;
    double beta, tolerance, vif;
} vr_lm_coefficient;

/** A fitted linear model. It does not point into its data, and many threads may read it. */
typedef struct vr_lm vr_lm;

/** Fits a formula such as "y ~ a * b + log(x)" by least squares. A column that earlier ones
 *  determine is left out. O(rows columns^2) time and O(columns^2) memory, and a few numbers a row
 *  for factors, left-out rows and diagnostics. Fails with VR_ERROR_DATA if the response is constant
 *  or there are no more rows than coefficients. Free *lm with vr_lm_free(). */
VR_API vr_status vr_lm_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                           const vr_lm_options *options, vr_lm **lm);
VR_API void vr_lm_free(vr_lm *lm);

/** Free *report with vr_report_free(). */
VR_API vr_status vr_lm_report(vr_context *ctx, const vr_lm *lm, vr_report **report);

VR_API vr_status vr_lm_get_summary(vr_context *ctx, const vr_lm *lm, vr_lm_summary *summary);

/** Coefficients are in the report's order: the intercept, if any, and then the terms. */
VR_API size_t vr_lm_coefficient_count(const vr_lm *lm);
VR_API const char *vr_lm_coefficient_name(const vr_lm *lm, size_t place);
VR_API vr_status vr_lm_get_coefficient(vr_context *ctx, const vr_lm *lm, size_t place,
                                       vr_lm_coefficient *coefficient);

/** Fills the count x count covariance matrix of the coefficients. */
VR_API vr_status vr_lm_get_covariance(vr_context *ctx, const vr_lm *lm, double *covariance);

/** For each row of newdata: fitted, std_error, conf_low and conf_high for the mean, and pred_low
 *  and pred_high for a new observation. They are NaN where a predictor is missing, or where the
 *  row needs a coefficient that was aliased. A weighted fit adds the column weight, which it takes
 *  from newdata, or is 1 if that lacks the variable. Fails for a level that the fit did not see.
 *  Free *predictions with vr_dataset_free(). */
VR_API vr_status vr_lm_predict(vr_context *ctx, const vr_lm *lm, const vr_dataset *newdata,
                               vr_dataset **predictions);

/** Residuals and influence for each row used, given the data that the model was fitted to.
 *  Free *cases with vr_dataset_free(). */
VR_API vr_status vr_lm_cases(vr_context *ctx, const vr_lm *lm, const vr_dataset *data,
                             vr_dataset **cases);

typedef struct vr_lm_arrays_options {
    uint64_t size;     /* sizeof this struct; VR_OPTIONS() sets it */
    int32_t intercept; /* a vr_switch; default yes */
    int32_t by_rows;   /* non-zero: x[i * k + j] is row i of predictor j; default x[j * n + i] */
} vr_lm_arrays_options;

/** Regresses y[0..n) on k predictors, as vr_lm_fit() does. Rows with a NaN are left out.
 *  `estimates` and `std_errors` take k + 1 values, the intercept first, or k without one.
 *  `weights`, `std_errors` and `summary` may be NULL. */
VR_API vr_status vr_lm_arrays(vr_context *ctx, const double *x, const double *y,
                              const double *weights, size_t n, size_t k,
                              const vr_lm_arrays_options *options, double *estimates,
                              double *std_errors, vr_lm_summary *summary);

#ifdef __cplusplus
}
#endif
#endif
