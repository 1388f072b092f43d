/* Time series.
 *
 * Rows are consecutive steps, unless the option `time` names a date or number that places them.
 * Daily dates that always skip the same one or two days of the week count working days.
 * A missing value, a filtered row or an absent date is a gap, and is never closed up. Gaps before
 * the first value and after the last are dropped. In the forms that take an array, NaN is a gap,
 * and the array's name in options is "x". Values must be within 1e100.
 *
 * A model does not point into its data. Many threads may read one that nobody changes.
 * The _load functions read what vr_model_save() wrote. A loaded model does all that the original
 * did, from where its updates had reached, except give cases and an ARIMA model's covariance.
 * A model's _predict gives a forecast for each row of newdata. Its rows are the next steps, or are
 * placed by the `time` variable if it has that.
 * Free reports with vr_report_free(), and cases and predictions with vr_dataset_free(). */
#ifndef VARIATE_TIMESERIES_H
#define VARIATE_TIMESERIES_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One step of a forecast, with its prediction interval. */
typedef struct vr_forecast {
    double forecast, std_error, pred_low, pred_high;
} vr_forecast;

/* Autocorrelation */

typedef struct vr_acf_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *time;
    const char *filter;
    int32_t lags; /* default 10 log10(n) */
    int32_t reserved;
} vr_acf_options;

/** Autocorrelations of "x", or cross-correlations of "x + y". O(n log n) time. Gaps stay in
 *  place, and a lag with no pair of values gives NaN. */
VR_API vr_status vr_acf(vr_context *ctx, const vr_dataset *data, const char *formula,
                        const vr_acf_options *options, vr_report **report);

/** Fills acf[0..lags) for lags 1 onwards. `pacf` may be NULL; it is NaN past lag 5000. */
VR_API vr_status vr_acf_array(vr_context *ctx, const double *x, size_t n, size_t lags, double *acf,
                              double *pacf);

/** Fills ccf[0..2 lags] with the correlation of x[t + k] and y[t], for k from -lags to lags. */
VR_API vr_status vr_ccf_array(vr_context *ctx, const double *x, const double *y, size_t n,
                              size_t lags, double *ccf);

/* The spectrum */

typedef struct vr_spectrum_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    const char *time;
    const char *filter;
} vr_spectrum_options;

/** The periodogram of "x" about a straight line, and its peaks. O(n log n) time. Refuses gaps. */
VR_API vr_status vr_spectrum(vr_context *ctx, const vr_dataset *data, const char *formula,
                             const vr_spectrum_options *options, vr_report **report);

/** Fills power[0..n/2) for the frequencies 1/n, 2/n and so on. Refuses a NaN anywhere. */
VR_API vr_status vr_spectrum_array(vr_context *ctx, const double *x, size_t n, double *power);

/* Stationarity */

typedef enum vr_deterministic {
    VR_DETERMINISTIC_CONSTANT = 0,
    VR_DETERMINISTIC_TREND = 1,
    VR_DETERMINISTIC_NONE = 2
} vr_deterministic;

typedef struct vr_stationarity_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    vr_numbers lags; /* one number, which may be 0; default the cube root of n - 1 */
    const char *time;
    const char *filter;
    int32_t deterministic; /* a vr_deterministic */
    int32_t reserved;
} vr_stationarity_options;

typedef struct vr_stationarity_result {
    uint64_t size; /* set this to sizeof the struct first */
    double n, lags;
    double adf, adf_p_value, adf_critical;    /* the null hypothesis is a unit root */
    double kpss, kpss_p_value, kpss_critical; /* it is stationarity; NaN with no constant */
} vr_stationarity_result;

/** The augmented Dickey-Fuller and KPSS tests. O(n lags^2) time. Gaps stay in place. */
VR_API vr_status vr_stationarity(vr_context *ctx, const vr_dataset *data, const char *formula,
                                 const vr_stationarity_options *options, vr_report **report);
VR_API vr_status vr_stationarity_array(vr_context *ctx, const double *x, size_t n,
                                       const vr_stationarity_options *options,
                                       vr_stationarity_result *result);

/* Trends */

typedef enum vr_trend_model { VR_TREND_POLYNOMIAL = 0, VR_TREND_EXPONENTIAL = 1 } vr_trend_model;

typedef struct vr_trend_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    const char *time;
    const char *filter;
    int32_t model;   /* a vr_trend_model */
    int32_t degree;  /* default 1 */
    int32_t period;  /* steps in a seasonal cycle; default none */
    int32_t window;  /* of the moving mean and SD among the cases; default the period */
    int32_t horizon; /* steps that the report forecasts */
    int32_t sen;     /* a vr_switch: Sen's slope; by default, up to 20000 values */
} vr_trend_options;

/** Its coefficients, covariance and likelihood are read with the vr_model_ getters. Those of an
 *  exponential trend are of the logarithms, so its AIC cannot be set beside a polynomial's. */
typedef struct vr_trend vr_trend;

/** Fits powers of t = 1..n and seasonal terms by least squares, and tests for a monotonic trend. */
VR_API vr_status vr_trend_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                              const vr_trend_options *options, vr_trend **model);
VR_API vr_status vr_trend_fit_array(vr_context *ctx, const double *x, size_t n,
                                    const vr_trend_options *options, vr_trend **model);
VR_API void vr_trend_free(vr_trend *model);
VR_API vr_status vr_trend_load(vr_context *ctx, const char *path, vr_trend **model);
VR_API vr_status vr_trend_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                     vr_trend **model);
VR_API vr_status vr_trend_report(vr_context *ctx, const vr_trend *model, vr_report **report);
VR_API vr_status vr_trend_cases(vr_context *ctx, const vr_trend *model, const vr_dataset *data,
                                vr_dataset **cases);

/** The same handle if the model is a vr_trend, and otherwise NULL. */
VR_API vr_trend *vr_model_as_trend(const vr_model *model);

/** The trend's forecast for each row of newdata. */
VR_API vr_status vr_trend_predict(vr_context *ctx, const vr_trend *model, const vr_dataset *newdata,
                                  vr_dataset **predictions);

/** Fills forecasts[0..horizon), for the steps after the last value. */
VR_API vr_status vr_trend_forecast(vr_context *ctx, const vr_trend *model, size_t horizon,
                                   vr_forecast *forecasts);

/** Fills mean[0..n) and sd[0..n), which may be NULL, for centred windows; an even window has half
 *  weights at its ends. They are NaN where the window holds a gap or passes an end. Each depends
 *  on its own window alone. O(n) time. */
VR_API vr_status vr_moving_moments(vr_context *ctx, const double *x, size_t n, size_t window,
                                   double *mean, double *sd);

/* Seasonal decomposition */

typedef enum vr_decompose_method {
    VR_DECOMPOSE_ADDITIVE = 0,
    VR_DECOMPOSE_MULTIPLICATIVE = 1,
    VR_DECOMPOSE_STL = 2
} vr_decompose_method;

typedef struct vr_decompose_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    const char *time;
    const char *filter;
    int32_t period; /* steps in a seasonal cycle; required */
    int32_t method; /* a vr_decompose_method */
    int32_t window; /* cycles in STL's seasonal smoother; default 11 */
    int32_t reserved;
} vr_decompose_options;

typedef struct vr_decompose vr_decompose;

/** Needs two full periods, and STL a value more. O(n) time. Refuses gaps. */
VR_API vr_status vr_decompose_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                                  const vr_decompose_options *options, vr_decompose **model);
VR_API void vr_decompose_free(vr_decompose *model);
VR_API vr_status vr_decompose_report(vr_context *ctx, const vr_decompose *model,
                                     vr_report **report);
VR_API vr_status vr_decompose_cases(vr_context *ctx, const vr_decompose *model,
                                    const vr_dataset *data, vr_dataset **cases);

/** The same handle if the model is a vr_decompose, and otherwise NULL. */
VR_API vr_decompose *vr_model_as_decompose(const vr_model *model);

/** Fills three arrays of n, any of which may be NULL. */
VR_API vr_status vr_decompose_array(vr_context *ctx, const double *x, size_t n,
                                    const vr_decompose_options *options, double *trend,
                                    double *seasonal, double *remainder);

/* Exponential smoothing */

typedef enum vr_seasonality {
    VR_SEASONALITY_NONE = 0,
    VR_SEASONALITY_ADDITIVE = 1,
    VR_SEASONALITY_MULTIPLICATIVE = 2
} vr_seasonality;

typedef struct vr_holt_winters_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    vr_numbers alpha, beta, gamma; /* one number each, from 0 to 1; by default, estimated */
    const char *time;
    const char *filter;
    int32_t trend;    /* any value but 0: smooth a slope too. See also use_trend */
    int32_t seasonal; /* a vr_seasonality */
    int32_t period;   /* steps in a seasonal cycle */
    int32_t horizon;  /* steps that the report forecasts */
    /* A vr_switch, for when `trend` is 0: by default the data choose, and VR_NO leaves the slope
     * out. It is what the option `trend` sets by name. */
    int32_t use_trend;
    int32_t reserved;
} vr_holt_winters_options;

/** vr_model_get_coefficient() gives the smoothing weights, which have no standard errors. */
typedef struct vr_holt_winters vr_holt_winters;

/** With seasons, the first two periods must have no gap. O(n) time. Fails with
 *  VR_ERROR_CONVERGENCE if no minimum is found. */
VR_API vr_status vr_holt_winters_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                                     const vr_holt_winters_options *options,
                                     vr_holt_winters **model);
VR_API vr_status vr_holt_winters_fit_array(vr_context *ctx, const double *x, size_t n,
                                           const vr_holt_winters_options *options,
                                           vr_holt_winters **model);
VR_API void vr_holt_winters_free(vr_holt_winters *model);
VR_API vr_status vr_holt_winters_load(vr_context *ctx, const char *path, vr_holt_winters **model);
VR_API vr_status vr_holt_winters_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                            vr_holt_winters **model);
VR_API vr_status vr_holt_winters_report(vr_context *ctx, const vr_holt_winters *model,
                                        vr_report **report);
VR_API vr_status vr_holt_winters_cases(vr_context *ctx, const vr_holt_winters *model,
                                       const vr_dataset *data, vr_dataset **cases);

/** The same handle if the model is a vr_holt_winters, and otherwise NULL. */
VR_API vr_holt_winters *vr_model_as_holt_winters(const vr_model *model);

/** The smoother's forecast for each row of newdata, from where its updates have reached. */
VR_API vr_status vr_holt_winters_predict(vr_context *ctx, const vr_holt_winters *model,
                                         const vr_dataset *newdata, vr_dataset **predictions);

/** Takes the next value, or NaN for a gap, in fixed time. The weights stay as fitted. A value that
 *  is refused changes nothing. Neither this nor the forecast allocates. After over 10000 gaps in a
 *  row, forecasts are refused until the next value. */
VR_API vr_status vr_holt_winters_update(vr_context *ctx, vr_holt_winters *model, double value);
VR_API vr_status vr_holt_winters_forecast(vr_context *ctx, const vr_holt_winters *model,
                                          size_t horizon, vr_forecast *forecasts);

/* ARIMA */

typedef struct vr_arima_options {
    uint64_t size; /* sizeof this struct; VR_OPTIONS() sets it */
    double conf_level;
    vr_numbers order;    /* p, d, q; by default, chosen */
    vr_numbers seasonal; /* P, D, Q; chosen if there is a period but no order, else none */
    const char *time;
    const char *filter;
    int32_t period;  /* steps in a seasonal cycle */
    int32_t horizon; /* steps that the report forecasts */
    /* A vr_switch: whether t = 1..n is a regressor, which needs d + D of at most 1. By default it
     * is chosen with the order if d + D is 1, and a given order has none. */
    int32_t drift;
    int32_t reserved;
} vr_arima_options;

typedef struct vr_arima_summary {
    uint64_t size; /* set this to sizeof the struct first */
    double n;      /* values in the likelihood: those observed, less the differencing */
    double sigma2, log_likelihood, aic, aicc, bic;
    int32_t order[3], seasonal[3];
} vr_arima_summary;

typedef struct vr_arima vr_arima;

/** Fits "x", or "x ~ regressors" with ARIMA errors, by exact maximum likelihood. The estimates are
 *  stationary and invertible. Fails with VR_ERROR_CONVERGENCE if no maximum is found. */
VR_API vr_status vr_arima_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                              const vr_arima_options *options, vr_arima **model);
VR_API vr_status vr_arima_fit_array(vr_context *ctx, const double *x, size_t n,
                                    const vr_arima_options *options, vr_arima **model);
VR_API void vr_arima_free(vr_arima *model);
VR_API vr_status vr_arima_load(vr_context *ctx, const char *path, vr_arima **model);
VR_API vr_status vr_arima_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                     vr_arima **model);
VR_API vr_status vr_arima_report(vr_context *ctx, const vr_arima *model, vr_report **report);
VR_API vr_status vr_arima_cases(vr_context *ctx, const vr_arima *model, const vr_dataset *data,
                                vr_dataset **cases);
VR_API vr_status vr_arima_get_summary(vr_context *ctx, const vr_arima *model,
                                      vr_arima_summary *summary);

/** The same handle if the model is a vr_arima, and otherwise NULL. */
VR_API vr_arima *vr_model_as_arima(const vr_model *model);

/** Coefficients are in the report's order: ar, ma, sar, sma, the mean, regressors and drift.
 *  vr_model_get_covariance() gives their covariance, but a loaded model has only their SEs. */
VR_API size_t vr_arima_coefficient_count(const vr_arima *model);
VR_API const char *vr_arima_coefficient_name(const vr_arima *model, size_t place);
VR_API vr_status vr_arima_get_coefficient(vr_context *ctx, const vr_arima *model, size_t place,
                                          vr_coefficient *coefficient);

/** A forecast for each row of newdata, which holds the future regressors. Its rows are the next
 *  steps, or are placed by the `time` variable if it has that. Then it may also have the earlier
 *  rows that lag() and diff() need, whose forecasts are NaN. */
VR_API vr_status vr_arima_predict(vr_context *ctx, const vr_arima *model, const vr_dataset *newdata,
                                  vr_dataset **predictions);

/** Takes the next value, or NaN for a gap, in fixed time. The coefficients stay as fitted.
 *  `regressors` has a value for each coefficient of a regressor, or is NULL if there are none;
 *  a drift needs none. A value that is refused changes nothing. Allocates nothing. */
VR_API vr_status vr_arima_update(vr_context *ctx, vr_arima *model, double value,
                                 const double *regressors);

/** `regressors` has such a row for each step. It works in the model's memory, so it allocates
 *  nothing, and no other thread may use the model meanwhile. */
VR_API vr_status vr_arima_forecast(vr_context *ctx, vr_arima *model, size_t horizon,
                                   const double *regressors, vr_forecast *forecasts);

/* Control charts */

typedef enum vr_chart_kind {
    VR_CHART_SHEWHART = 0,
    VR_CHART_EWMA = 1,
    VR_CHART_CUSUM = 2
} vr_chart_kind;

typedef enum vr_chart_rules { VR_RULES_LIMITS = 0, VR_RULES_WESTERN_ELECTRIC = 1 } vr_chart_rules;

/** The rules that a point breaks, as bits. */
typedef enum vr_signal {
    VR_SIGNAL_ABOVE = 1,        /* the upper limit */
    VR_SIGNAL_BELOW = 2,        /* the lower limit */
    VR_SIGNAL_TWO_OF_THREE = 4, /* beyond 2 standard errors, on one side */
    VR_SIGNAL_FOUR_OF_FIVE = 8, /* beyond 1 standard error, on one side */
    VR_SIGNAL_EIGHT_IN_A_ROW = 16
} vr_signal;

typedef struct vr_control_chart_options {
    uint64_t size;     /* sizeof this struct; VR_OPTIONS() sets it */
    double lambda;     /* EWMA's weight on the newest point; default 0.2 */
    double sigma;      /* the SD of one value, if known */
    vr_numbers center; /* one number, if known */
    const char *time;
    const char *filter;
    const char *baseline_when; /* an expression: limits come from the rows where it is true */
    const void *reserved;
    int32_t baseline; /* limits come from this many first points; by default, from all */
    int32_t chart;    /* a vr_chart_kind */
    int32_t rules;    /* a vr_chart_rules, for a Shewhart chart */
    int32_t reserved2;
} vr_control_chart_options;

typedef struct vr_control_point {
    uint64_t size;               /* set this to sizeof the struct first */
    double n, value;             /* the subgroup's size and mean */
    double statistic;            /* the mean, the EWMA, or the CUSUM that is further from 0 */
    double lower, upper;         /* the limits on the statistic */
    double lower_sum, upper_sum; /* of a CUSUM, in standard errors; the lower is negative */
    int32_t signals;             /* vr_signal bits; 0 if in control */
    int32_t reserved;
} vr_control_point;

typedef struct vr_control_chart vr_control_chart;

/** Charts "x", or the subgroup means of "x ~ subgroup". O(n) time. */
VR_API vr_status vr_control_chart_fit(vr_context *ctx, const vr_dataset *data, const char *formula,
                                      const vr_control_chart_options *options,
                                      vr_control_chart **model);
VR_API vr_status vr_control_chart_fit_array(vr_context *ctx, const double *x, size_t n,
                                            const vr_control_chart_options *options,
                                            vr_control_chart **model);
VR_API void vr_control_chart_free(vr_control_chart *model);
VR_API vr_status vr_control_chart_load(vr_context *ctx, const char *path, vr_control_chart **model);
VR_API vr_status vr_control_chart_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                             vr_control_chart **model);
VR_API vr_status vr_control_chart_report(vr_context *ctx, const vr_control_chart *model,
                                         vr_report **report);
VR_API vr_status vr_control_chart_cases(vr_context *ctx, const vr_control_chart *model,
                                        const vr_dataset *data, vr_dataset **cases);

/** The same handle if the model is a vr_control_chart, and otherwise NULL. */
VR_API vr_control_chart *vr_model_as_control_chart(const vr_model *model);

/** Carries the chart on over the rows of newdata, and leaves the model as it is. */
VR_API vr_status vr_control_chart_predict(vr_context *ctx, const vr_control_chart *model,
                                          const vr_dataset *newdata, vr_dataset **predictions);

/** Charts the next subgroup, or single value if n is 1, against the fitted limits. NaNs are left
 *  out. A subgroup that is refused changes nothing. O(n) time; allocates nothing. */
VR_API vr_status vr_control_chart_update(vr_context *ctx, vr_control_chart *model,
                                         const double *values, size_t n, vr_control_point *point);

#ifdef __cplusplus
}
#endif
#endif
