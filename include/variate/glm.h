/* Generalised linear models. */
#ifndef VARIATE_GLM_H
#define VARIATE_GLM_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum vr_family {
    VR_FAMILY_BINOMIAL = 0,
    VR_FAMILY_POISSON = 1,
    VR_FAMILY_GAMMA = 2,
    VR_FAMILY_GAUSSIAN = 3,
    VR_FAMILY_INVERSE_GAUSSIAN = 4
} vr_family;

typedef enum vr_link {
    VR_LINK_CANONICAL = 0, /* logit, log, inverse, identity and 1/mu^2, in the families' order */
    VR_LINK_LOGIT = 1,
    VR_LINK_PROBIT = 2,
    VR_LINK_CLOGLOG = 3,
    VR_LINK_CAUCHIT = 4,
    VR_LINK_LOG = 5,
    VR_LINK_IDENTITY = 6,
    VR_LINK_SQRT = 7,
    VR_LINK_INVERSE = 8,
    VR_LINK_INVERSE_SQUARE = 9
} vr_link;

typedef enum vr_intervals {
    VR_INTERVALS_AUTO = 0,
    VR_INTERVALS_WALD = 1,   /* the estimate, give or take a multiple of its standard error */
    VR_INTERVALS_PROFILE = 2 /* the values that a likelihood-ratio test would not reject */
} vr_intervals;

typedef struct vr_glm_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *offset; /* a variable or expression on the scale of the linear predictor */
    const char *trials; /* binomial: the response then counts successes */
    const char *weights;
    const char *frequencies;
    const char *filter;
    const char *reference;
    int32_t family;         /* a vr_family */
    int32_t link;           /* a vr_link */
    int32_t firth;          /* non-zero: Firth's penalised logistic regression */
    int32_t term_tests;     /* a vr_switch: refit without each term; default yes, unless slow */
    int32_t classification; /* a vr_switch: binomial AUC, Hosmer-Lemeshow and table; default yes */
    int32_t reserved;
    int32_t intervals; /* a vr_intervals; by default Wald's, and with Firth's penalty the profile */
    int32_t reserved2;
} vr_glm_options;

/** NaN where undefined. The pseudo R-squareds are for binomial and multinomial models. */
typedef struct vr_glm_summary {
    uint64_t size; /* set this to sizeof the struct first */
    double n, df_model, df_residual;
    double deviance, null_deviance;
    double pearson, dispersion; /* the dispersion is 1 for binomial and Poisson models */
    double statistic, p_value;  /* of all the predictors, as in vr_glm_comparison */
    double log_likelihood, aic, bic;
    double cox_snell, nagelkerke, mcfadden, auc;
    double iterations;
} vr_glm_summary;

/** A fitted generalised linear model. It does not point into its data, and many threads may read
 * it. */
typedef struct vr_glm vr_glm;

/** Fits by Newton's method, to about nine digits. O(rows columns^2) time a step, and
 *  O(rows + columns^2) memory. Fails with VR_ERROR_DATA for a response outside the family's range
 *  and for separation, and with VR_ERROR_CONVERGENCE if the likelihood has no inner maximum.
 *  Free *glm with vr_glm_free(). */
VR_API vr_status vr_glm_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                            const vr_glm_options *options, vr_glm **glm);
VR_API void vr_glm_free(vr_glm *glm);

/** The same handle if the model is a vr_glm, and otherwise NULL. */
VR_API vr_glm *vr_model_as_glm(const vr_model *model);

/** Loads what vr_model_save() wrote of a vr_glm. Free *glm with vr_glm_free(). */
VR_API vr_status vr_glm_load(vr_context *ctx, const char *path, vr_glm **glm);
VR_API vr_status vr_glm_load_bytes(vr_context *ctx, const void *bytes, size_t size, vr_glm **glm);

/** Free *report with vr_report_free(). */
VR_API vr_status vr_glm_report(vr_context *ctx, const vr_glm *glm, vr_report **report);

/** The measures of fit, and the test of all the predictors. */
VR_API vr_status vr_glm_get_summary(vr_context *ctx, const vr_glm *glm, vr_glm_summary *summary);

/** Coefficients are in the report's order: the intercept, if any, and then the terms. */
VR_API size_t vr_glm_coefficient_count(const vr_glm *glm);
VR_API const char *vr_glm_coefficient_name(const vr_glm *glm, size_t place);
VR_API vr_status vr_glm_get_coefficient(vr_context *ctx, const vr_glm *glm, size_t place,
                                        vr_coefficient *coefficient);

/** Fills the count x count covariance matrix of the coefficients. */
VR_API vr_status vr_glm_get_covariance(vr_context *ctx, const vr_glm *glm, double *covariance);

/** For each row: fitted, std_error, conf_low and conf_high for the mean (a probability, for a
 *  binomial model); and link, link_std_error, link_low and link_high for the linear predictor.
 *  NaN where the row has no prediction. Free *predictions with vr_dataset_free(). */
VR_API vr_status vr_glm_predict(vr_context *ctx, const vr_glm *glm, const vr_dataset *newdata,
                                vr_dataset **predictions);

/** Residuals and influence for each row used, given the data that the model was fitted to.
 *  Free *cases with vr_dataset_free(). */
VR_API vr_status vr_glm_cases(vr_context *ctx, const vr_glm *glm, const vr_dataset *data,
                              vr_dataset **cases);

typedef struct vr_glm_comparison {
    uint64_t size;        /* set this to sizeof the struct first */
    double statistic, df; /* the change in deviance over the dispersion */
    double p_value;       /* from chi-square; or from F, if the dispersion is estimated */
} vr_glm_comparison;

/** The likelihood-ratio test of the terms that `larger` adds to `smaller`. Fails with VR_ERROR_DATA
 *  unless both have the same rows in the same order, the same response, family and link, and the
 * larger has every coefficient of the smaller and more; and with VR_ERROR_ARGUMENT if either has
 * Firth's penalty. */
VR_API vr_status vr_glm_compare(vr_context *ctx, const vr_glm *smaller, const vr_glm *larger,
                                vr_glm_comparison *comparison);

typedef struct vr_multinomial_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *weights;
    const char *frequencies;
    const char *filter;
    const char *reference;
    int32_t term_tests; /* a vr_switch: refit without each term; default yes, unless slow */
    int32_t reserved;
} vr_multinomial_options;

/** A fitted multinomial model. It does not point into its data, and many threads may read it. */
typedef struct vr_multinomial vr_multinomial;

/** Logistic regression of each class against the first, for "class ~ terms". Fails as vr_glm_fit()
 *  does. Free *model with vr_multinomial_free(). */
VR_API vr_status vr_multinomial_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                                    const vr_multinomial_options *options, vr_multinomial **model);
VR_API void vr_multinomial_free(vr_multinomial *model);

/** The same handle if the model is a vr_multinomial, and otherwise NULL. */
VR_API vr_multinomial *vr_model_as_multinomial(const vr_model *model);

/** Loads what vr_model_save() wrote of a vr_multinomial. Free *model with vr_multinomial_free(). */
VR_API vr_status vr_multinomial_load(vr_context *ctx, const char *path, vr_multinomial **model);
VR_API vr_status vr_multinomial_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                           vr_multinomial **model);

/** Free *report with vr_report_free(). */
VR_API vr_status vr_multinomial_report(vr_context *ctx, const vr_multinomial *model,
                                       vr_report **report);

/** The measures of fit, and the test of all the predictors. */
VR_API vr_status vr_multinomial_get_summary(vr_context *ctx, const vr_multinomial *model,
                                            vr_glm_summary *summary);

/** Coefficients run through the terms for the second class, then the third: "class: term". */
VR_API size_t vr_multinomial_coefficient_count(const vr_multinomial *model);
VR_API const char *vr_multinomial_coefficient_name(const vr_multinomial *model, size_t place);
VR_API vr_status vr_multinomial_get_coefficient(vr_context *ctx, const vr_multinomial *model,
                                                size_t place, vr_coefficient *coefficient);

/** Fills the count x count covariance matrix of the coefficients. */
VR_API vr_status vr_multinomial_get_covariance(vr_context *ctx, const vr_multinomial *model,
                                               double *covariance);

/** For each row: the most probable class, and "probability CLASS" for each class.
 *  Free *predictions with vr_dataset_free(). */
VR_API vr_status vr_multinomial_predict(vr_context *ctx, const vr_multinomial *model,
                                        const vr_dataset *newdata, vr_dataset **predictions);

#ifdef __cplusplus
}
#endif
#endif
