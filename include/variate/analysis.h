/* What the options and results of many analyses share. */
#ifndef VARIATE_ANALYSIS_H
#define VARIATE_ANALYSIS_H

#include <variate/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A field of one of these names means the same in every options struct:
 *
 *   conf_level   between 0 and 1; default 0.95
 *   alternative  a vr_alternative
 *   filter       an expression; only rows where it is true are used
 *   frequencies  a variable of whole numbers: the result is that of repeating each row
 *   weights      a variable or expression of precision weights, as in R's lm()
 *   reference    "variable=level, ...": the level that comes first
 *   seed         the same seed gives the same draws on every platform
 *
 * Rows with a missing value in a variable that is used are left out. */

typedef enum vr_alternative { VR_TWO_SIDED = 0, VR_LESS = 1, VR_GREATER = 2 } vr_alternative;

/** A model's coefficient, with Wald's two-sided test and interval: on t if the model estimates its
 *  error variance with a known df, and else on the normal. All NaN if it is aliased. */
typedef struct vr_coefficient {
    uint64_t size; /* set this to sizeof the struct first */
    double estimate, std_error, statistic, p_value, conf_low, conf_high;
} vr_coefficient;

/** The coefficients of a model of any kind, in the order of its report. A kind that has none, such
 * as pca, has a count of 0. A name is lent by the model, and is NULL past the last. */
VR_API size_t vr_model_coefficient_count(const vr_model *model);
VR_API const char *vr_model_coefficient_name(const vr_model *model, size_t place);
VR_API vr_status vr_model_get_coefficient(vr_context *ctx, const vr_model *model, size_t place,
                                          vr_coefficient *coefficient);

/** Fills the count x count covariance matrix of the coefficients, with NaN for one that is aliased.
 *  Fails with VR_ERROR_ARGUMENT for a model that has none, such as ridge. */
VR_API vr_status vr_model_get_covariance(vr_context *ctx, const vr_model *model,
                                         double *covariance);

typedef struct vr_likelihood {
    uint64_t size;     /* set this to sizeof the struct first */
    double n;          /* the observations that it is of */
    double parameters; /* those that were estimated, with any variance or dispersion */
    double log_likelihood, aic, bic;
} vr_likelihood;

/** Fails with VR_ERROR_ARGUMENT for a model that has no likelihood. */
VR_API vr_status vr_model_get_likelihood(vr_context *ctx, const vr_model *model,
                                         vr_likelihood *likelihood);

typedef struct vr_model_comparison {
    uint64_t size;      /* set this to sizeof the struct first */
    double statistic;   /* the fall in deviance, over the larger model's dispersion */
    double df;          /* how many coefficients the larger adds */
    double df_residual; /* of that dispersion; infinite if it is not estimated */
    double p_value; /* of statistic / df as an F, which with infinite df is the chi-square test */
} vr_model_comparison;

/** Tests what `larger` adds to `smaller`, by likelihood ratio or F. Fails with VR_ERROR_DATA unless
 *  both were fitted to the same responses, and the larger has every coefficient of the smaller and
 *  more; and with VR_ERROR_ARGUMENT if they are of different kinds, or a kind with no such test. */
VR_API vr_status vr_model_compare(vr_context *ctx, const vr_model *smaller, const vr_model *larger,
                                  vr_model_comparison *comparison);

#ifdef __cplusplus
}
#endif
#endif
