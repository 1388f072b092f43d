/* Linear models: regression, the choice of terms, and analysis of variance. */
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
    int32_t n;           /* non-zero: the data are the correlation or covariance matrix of n rows */
    int32_t reserved;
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

/** The fields of a vr_coefficient, and the standardised estimate and collinearity.
 *  All NaN for a column that is aliased, and for the intercept of a fit to a matrix. */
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

/** The same handle if the model is a vr_lm, and otherwise NULL. */
VR_API vr_lm *vr_model_as_lm(const vr_model *model);

/** Loads what vr_model_save() wrote of a vr_lm. Free *lm with vr_lm_free(). */
VR_API vr_status vr_lm_load(vr_context *ctx, const char *path, vr_lm **lm);
VR_API vr_status vr_lm_load_bytes(vr_context *ctx, const void *bytes, size_t size, vr_lm **lm);

/** Free *report with vr_report_free(). */
VR_API vr_status vr_lm_report(vr_context *ctx, const vr_lm *lm, vr_report **report);

/** The measures of fit, and the test of all the predictors. */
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
 *  from newdata, or is 1 if that lacks the variable. Fails for a level that the fit did not see,
 *  and for a fit to a matrix. Free *predictions with vr_dataset_free(). */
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

typedef struct vr_lm_comparison {
    uint64_t size;          /* set this to sizeof the struct first */
    double sum_sq;          /* by how much the larger model lowers the residual sum of squares */
    double df, df_residual; /* its further coefficients, and its residual df */
    double statistic, p_value;
    double r_squared_change;
} vr_lm_comparison;

/** The partial F test of the terms that `larger` adds to `smaller`, as R's anova(smaller, larger).
 *  `data` is what both were fitted to: it is read again to check that they are nested, however
 *  their formulas are spelt. Fails with VR_ERROR_DATA if they are not, or if they differ in their
 *  rows, response or weights; and with VR_ERROR_ARGUMENT if either has a robust covariance. */
VR_API vr_status vr_lm_compare(vr_context *ctx, const vr_lm *smaller, const vr_lm *larger,
                               const vr_dataset *data, vr_lm_comparison *comparison);

typedef enum vr_selection {
    VR_SELECTION_STEPWISE = 0,
    VR_SELECTION_FORWARD = 1,
    VR_SELECTION_BACKWARD = 2,
    VR_SELECTION_ENTER = 3,
    VR_SELECTION_REMOVE = 4
} vr_selection;

typedef enum vr_criterion {
    VR_CRITERION_P = 0,
    VR_CRITERION_AIC = 1,
    VR_CRITERION_BIC = 2
} vr_criterion;

typedef struct vr_stepwise_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double p_in;   /* a term enters if its p is below this; default 0.05 */
    double p_out;  /* and leaves if its p is above this, which must exceed p_in; default 0.10 */
    double conf_level;
    vr_numbers blocks; /* for VR_SELECTION_ENTER: how many terms enter at each step */
    const char *force; /* a comma-separated list of terms that are always in the model */
    const char *weights;
    const char *frequencies;
    const char *filter;
    const char *reference;
    const char *reserved;
    int32_t method;      /* a vr_selection */
    int32_t criterion;   /* a vr_criterion */
    int32_t covariance;  /* a vr_covariance, for the chosen model but not for the steps */
    int32_t diagnostics; /* non-zero: check the chosen model's assumptions, for the report */
    int32_t n;           /* as in vr_lm_options */
    int32_t reserved2;
} vr_stepwise_options;

/** Chooses among a formula's terms, on the rows that are complete on all of them. A factor moves as
 *  one term, and an interaction is in the model only with its margins. *lm is the chosen model,
 *  which every vr_lm function takes; its report also has the steps and the excluded terms.
 *  O(rows columns^2) time for one pass over the rows, and O(columns^2) for each step.
 *  Free *lm with vr_lm_free(). */
VR_API vr_status vr_stepwise_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                                 const vr_stepwise_options *options, vr_lm **lm);

typedef struct vr_subsets_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    const char *weights;
    const char *frequencies;
    const char *filter;
    const char *force; /* a comma-separated list of terms that are in every subset */
    int32_t best;      /* how many subsets of each size to list, up to 100; default 1 */
    int32_t reserved;
} vr_subsets_options;

/** The subsets of each number of terms that leave the least residual sum of squares, by branch and
 *  bound. Fails with VR_ERROR_LIMIT for more than 40 terms that are not forced, and with
 *  VR_ERROR_DATA unless the full model has a residual df. Free *report with vr_report_free(). */
VR_API vr_status vr_subsets(vr_context *ctx, const vr_dataset *data, const char *formula,
                            const vr_subsets_options *options, vr_report **report);

typedef struct vr_ridge_options {
    uint64_t size;     /* sizeof this struct; VR_OPTIONS() sets it */
    vr_numbers lambda; /* the penalties to try; by default the one of least GCV is searched for */
    const char *weights;
    const char *frequencies;
    const char *filter;
    const char *reference;
} vr_ridge_options;

/** A fitted ridge regression. It does not point into its data, and many threads may read it. */
typedef struct vr_ridge vr_ridge;

/** Ridge regression on predictors scaled to a mean square of 1, as in MASS's lm.ridge(), at the
 *  penalty of least generalised cross-validation. There may be more columns than rows.
 *  O(rows columns^2 + columns^3) time. Free *ridge with vr_ridge_free(). */
VR_API vr_status vr_ridge_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                              const vr_ridge_options *options, vr_ridge **ridge);
VR_API void vr_ridge_free(vr_ridge *ridge);

/** The same handle if the model is a vr_ridge, and otherwise NULL. */
VR_API vr_ridge *vr_model_as_ridge(const vr_model *model);

/** Loads what vr_model_save() wrote of a vr_ridge. Free *ridge with vr_ridge_free(). */
VR_API vr_status vr_ridge_load(vr_context *ctx, const char *path, vr_ridge **ridge);
VR_API vr_status vr_ridge_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                     vr_ridge **ridge);

/** The coefficients in the original units, the fit, and the trace. Free *report with
 *  vr_report_free(). */
VR_API vr_status vr_ridge_report(vr_context *ctx, const vr_ridge *ridge, vr_report **report);

/** Coefficients are in the report's order: the intercept, if any, and then the terms. */
VR_API size_t vr_ridge_coefficient_count(const vr_ridge *ridge);
VR_API const char *vr_ridge_coefficient_name(const vr_ridge *ridge, size_t place);

/** Fills in the count estimates, in the original units; that of a constant predictor is 0. Being
 *  shrunken, they have no tests or intervals. */
VR_API vr_status vr_ridge_get_estimates(vr_context *ctx, const vr_ridge *ridge, double *estimates);

/** The column `fitted`, for each row of newdata. Free *predictions with vr_dataset_free(). */
VR_API vr_status vr_ridge_predict(vr_context *ctx, const vr_ridge *ridge, const vr_dataset *newdata,
                                  vr_dataset **predictions);

typedef enum vr_post_hoc {
    VR_POST_HOC_NONE = 0,
    VR_POST_HOC_TUKEY = 1,
    VR_POST_HOC_SCHEFFE = 2,
    VR_POST_HOC_BONFERRONI = 3,
    VR_POST_HOC_HOLM = 4,
    VR_POST_HOC_GAMES_HOWELL = 5, /* for one factor alone; the variances may differ */
    VR_POST_HOC_DUNNETT = 6       /* each level against the first */
} vr_post_hoc;

typedef struct vr_anova_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *subject; /* for repeated measures: the variable that says whose row it is */
    const char *weights;
    const char *frequencies;
    const char *filter;
    const char *reference;
    const char *reserved;
    int32_t type;     /* of sums of squares: 1, 2 or 3; by default 3, or 2 with an empty cell */
    int32_t post_hoc; /* a vr_post_hoc */
} vr_anova_options;

/** Analysis of variance or covariance for a formula such as "y ~ a * b + x", with effect sizes,
 *  marginal means and checks of the assumptions. O(rows columns^2) time. Fails with VR_ERROR_DATA
 *  if the response is constant, a factor has one level, or no df is left for the error.
 *  Free *report with vr_report_free(). */
VR_API vr_status vr_anova(vr_context *ctx, const vr_dataset *data, const char *formula,
                          const vr_anova_options *options, vr_report **report);

#ifdef __cplusplus
}
#endif
#endif
