/* Curve fitting and calibration. Five analyses each give a vr_curve.
 *
 * Free a curve with vr_curve_free(), reports with vr_report_free(), and cases and predictions with
 * vr_dataset_free(). */
#ifndef VARIATE_CURVES_H
#define VARIATE_CURVES_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A fitted curve. It does not point into its data, and many threads may read it. */
typedef struct vr_curve vr_curve;

typedef struct vr_curves_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *models; /* "power,exponential"; default all 13 */
    const char *weights;
    const char *frequencies;
    const char *filter;
    int32_t refine; /* non-zero: go on from each linearised fit to true least squares */
    int32_t reserved;
} vr_curves_options;

/** Fits named curves to "y ~ x", leaving out any that the data rule out. The report compares them
 *  all; otherwise the handle acts as the one of least residual SD on the scale of y. O(rows). */
VR_API vr_status vr_curves_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                               const vr_curves_options *options, vr_curve **curve);

/** A model's value at x. Unless `gradient` is NULL, it stores there the derivative by each
 *  parameter. It returns NaN where the model is undefined. */
typedef double (*vr_curve_fn)(void *user, double x, const double *parameters, double *gradient);

typedef struct vr_nls_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *start; /* "a=1, b=0.5": the parameters, in order; at most 64 */
    const char *lower; /* bounds, written like start */
    const char *upper;
    const char *model; /* a named model, such as "4pl"; it needs no start */
    const char *weights;
    const char *frequencies;
    const char *filter;
    vr_curve_fn function; /* the model, in C; it and `user` must last as long as the handle */
    void *user;
    void *reserved;
    int32_t has_gradient;   /* non-zero if `function` gives one; else central differences do */
    int32_t max_iterations; /* default 2000 */
} vr_nls_options;

/** Nonlinear least squares for "y ~ a * exp(b * x)"; or for "y ~ x", with a named model or a
 *  function. O(rows parameters^2) time an iteration. Fails with VR_ERROR_DATA if the start is not
 *  finite or a parameter is not identified, and with VR_ERROR_CONVERGENCE short of a minimum. */
VR_API vr_status vr_nls_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                            const vr_nls_options *options, vr_curve **curve);

typedef struct vr_piecewise_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    vr_numbers breaks; /* ascending, at most 20; a row on a break belongs to the left */
    const char *weights;
    const char *frequencies;
    const char *filter;
    void *reserved;
    int32_t count;      /* of breaks to estimate, at most 6; default 1 if none is given */
    int32_t continuous; /* a vr_switch; default yes */
} vr_piecewise_options;

/** Lines in segments of "y ~ x". Estimated breaks are at the global optimum: O(rows) time for one,
 *  and O(distinct x^2) or more for several. Fails with VR_ERROR_LIMIT if that is too long. */
VR_API vr_status vr_piecewise_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                                  const vr_piecewise_options *options, vr_curve **curve);

typedef enum vr_kernel {
    VR_KERNEL_GAUSSIAN = 0,
    VR_KERNEL_EPANECHNIKOV = 1,
    VR_KERNEL_UNIFORM = 2,
    VR_KERNEL_TRIANGULAR = 3,
    VR_KERNEL_BIWEIGHT = 4,
    VR_KERNEL_TRICUBE = 5
} vr_kernel;

typedef enum vr_local_fit { VR_LOCAL_LINEAR = 0, VR_LOCAL_CONSTANT = 1 } vr_local_fit;

typedef struct vr_smooth_options {
    uint64_t size;    /* sizeof this struct; VR_OPTIONS() sets it */
    double bandwidth; /* the Gaussian's SD, or another kernel's half-width; default chosen */
    double conf_level;
    vr_numbers at; /* where the report shows the curve; default 21 even steps */
    const char *weights;
    const char *frequencies;
    const char *filter;
    void *reserved;
    int32_t kernel; /* a vr_kernel */
    int32_t degree; /* a vr_local_fit */
} vr_smooth_options;

/** Kernel regression of "y ~ x", or the density of "x". O(rows) memory, which the handle keeps;
 *  each point of the curve then takes O(log rows) time. */
VR_API vr_status vr_smooth_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                               const vr_smooth_options *options, vr_curve **curve);

typedef enum vr_weighting {
    VR_WEIGHTING_NONE = 0,
    VR_WEIGHTING_INVERSE_X = 1,
    VR_WEIGHTING_INVERSE_X_SQUARED = 2
} vr_weighting;

typedef struct vr_calibrate_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    double response_weight; /* of one measurement; default that of standards at the same x */
    vr_numbers response;    /* measurements for the report to turn into x */
    const char *model;      /* "linear" (the default), "quadratic" or a named model of nls */
    const char *weights;
    const char *frequencies;
    const char *filter;
    int32_t weighting;  /* a vr_weighting, in place of weights */
    int32_t replicates; /* how many measurements each response is the mean of; default 1 */
} vr_calibrate_options;

/** Fits "response ~ amount" to standards, for vr_curve_invert(). */
VR_API vr_status vr_calibrate_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                                  const vr_calibrate_options *options, vr_curve **curve);

typedef struct vr_curve_inverse {
    uint64_t size; /* set this to sizeof the struct first */
    double estimate;
    double std_error;
    double conf_low;
    double conf_high;
    int32_t extrapolated; /* non-zero outside the standards' range */
    int32_t reserved;
} vr_curve_inverse;

/** The x that gives a response, which is the mean of `replicates` measurements, each of this
 *  weight; a weight of 0 means that of standards at the same x. Allocates nothing. The curve must
 *  be from vr_calibrate_fit(). Fails with VR_ERROR_DATA unless just one x gives the response. */
VR_API vr_status vr_curve_invert(vr_context *ctx, const vr_curve *curve, double response,
                                 size_t replicates, double weight, vr_curve_inverse *inverse);

/** On the scale of y. NaN where undefined, or where the analysis has no such thing. */
typedef struct vr_curve_summary {
    uint64_t size; /* set this to sizeof the struct first */
    double n;
    double df_residual;
    double rss;
    double residual_sd;
    double r_squared;         /* 1 - RSS/TSS */
    double correlation_index; /* its root */
    double bandwidth;         /* of a smooth */
    double detection_limit;   /* of a calibration, as is the next */
    double quantification_limit;
} vr_curve_summary;

typedef struct vr_curve_point {
    uint64_t size; /* set this to sizeof the struct first */
    double fitted;
    double std_error;
    double conf_low; /* for the mean */
    double conf_high;
    double pred_low; /* for a new observation */
    double pred_high;
} vr_curve_point;

/** Frees the curve of any of the five analyses. */
VR_API void vr_curve_free(vr_curve *curve);

/** The same handle if the model is a vr_curve, and otherwise NULL. */
VR_API vr_curve *vr_model_as_curve(const vr_model *model);

/** Loads what vr_model_save() wrote of a vr_curve, from a file or from memory. */
VR_API vr_status vr_curve_load(vr_context *ctx, const char *path, vr_curve **curve);
VR_API vr_status vr_curve_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                     vr_curve **curve);

/** The tables and notes of the analysis that fitted it. */
VR_API vr_status vr_curve_report(vr_context *ctx, const vr_curve *curve, vr_report **report);

/** How well it fits; and a smooth's bandwidth, or a calibration's limits. */
VR_API vr_status vr_curve_get_summary(vr_context *ctx, const vr_curve *curve,
                                      vr_curve_summary *summary);

/** Coefficients are in the report's order. A smooth has none. An estimated join has its
 *  profile interval, and the others have Wald's. */
VR_API size_t vr_curve_coefficient_count(const vr_curve *curve);
VR_API const char *vr_curve_coefficient_name(const vr_curve *curve, size_t place);
VR_API vr_status vr_curve_get_coefficient(vr_context *ctx, const vr_curve *curve, size_t place,
                                          vr_coefficient *coefficient);

/** Fills in the count estimates alone, which is quicker than their tests and intervals. */
VR_API vr_status vr_curve_get_estimates(vr_context *ctx, const vr_curve *curve, double *estimates);

/** Fills the count x count covariance matrix of the coefficients. */
VR_API vr_status vr_curve_get_covariance(vr_context *ctx, const vr_curve *curve,
                                         double *covariance);

/** The curve at x, for a new observation of weight 1. Allocates nothing. Fails with VR_ERROR_DATA
 *  where the curve is undefined. A model written as an expression needs vr_curve_predict(). */
VR_API vr_status vr_curve_evaluate(vr_context *ctx, const vr_curve *curve, double x,
                                   vr_curve_point *point);

/** The fields of vr_curve_point for each row of newdata, NaN where undefined; and, for a curve in
 *  one variable, `extrapolated`. A weighted fit takes weights from newdata, or 1 if that lacks the
 *  variable. A calibration that is given responses and no x gives the fields of vr_curve_inverse.
 */
VR_API vr_status vr_curve_predict(vr_context *ctx, const vr_curve *curve, const vr_dataset *newdata,
                                  vr_dataset **predictions);

/** Fitted values and residuals, given the data that the curve was fitted to. Fails with
 *  VR_ERROR_DATA for any other data. */
VR_API vr_status vr_curve_cases(vr_context *ctx, const vr_curve *curve, const vr_dataset *data,
                                vr_dataset **cases);

#ifdef __cplusplus
}
#endif
#endif
