/* Regression with seasonal ARIMA errors. */
#ifndef VRI_ARIMA_H
#define VRI_ARIMA_H

#include "formula/design.h"
#include "model/estimates.h"
#include "timeseries/arima/arma.h"
#include "timeseries/forecast.h"

enum { VRI_AR, VRI_MA, VRI_SAR, VRI_SMA, VRI_POLYNOMIALS };
enum {
    VRI_MOST_ORDER = 30,
    VRI_MOST_SEASONAL_ORDER = 5,
    VRI_MOST_DIFFERENCES = 3,
    VRI_MOST_TERMS = 2 * (VRI_MOST_ORDER + VRI_MOST_SEASONAL_ORDER),
    VRI_MOST_STATE = 1000
};

typedef struct vri_orders {
    size_t of[VRI_POLYNOMIALS];
    size_t d;
    size_t seasonal_d;
    size_t period; /* 1 if there is none */
    bool drift;    /* t = 1..n is one more regressor, after the others */
} vri_orders;

static inline bool vri_is_moving_average(size_t polynomial)
{
    return polynomial == VRI_MA || polynomial == VRI_SMA;
}

static inline size_t vri_term_count(const vri_orders *orders)
{
    return orders->of[VRI_AR] + orders->of[VRI_MA] + orders->of[VRI_SAR] + orders->of[VRI_SMA];
}

/* The longest lag of VRI_AR or VRI_MA, with its seasonal factor. */
static inline size_t vri_reach(const vri_orders *orders, size_t polynomial)
{
    return orders->of[polynomial] + orders->period * orders->of[polynomial + VRI_SAR];
}

static inline size_t vri_differenced_steps(const vri_orders *orders)
{
    return orders->d + orders->period * orders->seasonal_d;
}

/* The size of the Kalman filter's state. */
static inline size_t vri_state_size(const vri_orders *orders)
{
    return vri_max_size(vri_reach(orders, VRI_AR), vri_reach(orders, VRI_MA) + 1) +
           vri_differenced_steps(orders);
}

/* After differencing: enough to define the AICc, and for each lag to pair some values. */
static inline size_t vri_values_needed(const vri_orders *orders, size_t regressors)
{
    const size_t reach = vri_max_size(vri_reach(orders, VRI_AR), vri_reach(orders, VRI_MA));
    return vri_max_size(vri_term_count(orders) + regressors + 3, reach + 1);
}

/* data.c */

typedef struct vri_arima_data {
    vri_series y;
    vri_series_table table; /* the regressors, and last the series */
    bool intercept;
} vri_arima_data;

/* The data made ready for one differencing. The regressors that are kept are made orthonormal,
 * and the series is replaced by its residuals over their SD, so nothing later loses digits. */
typedef struct vri_arima_problem {
    const vri_arima_data *data;
    vri_series_table raw;    /* the data's table, with any drift before the series */
    vri_series_table table;  /* differenced already, unless there are gaps */
    const double *sums;      /* as the Kalman filter wants them */
    size_t lags;             /* the steps that differencing spends */
    size_t used;             /* the values that are left for the likelihood */
    vri_least_squares start; /* column 0 is the mean */
    double scale;
} vri_arima_problem;

vr_status vri_arima_problem_of(vr_context *ctx, const vri_arima_data *data,
                               const vri_orders *orders, vri_arima_problem *out);

/* What undoes the differencing, as the Kalman filter wants it; NULL if memory is short. */
const double *vri_arima_sums(vr_context *ctx, vri_pool *pool, const vri_orders *orders);

/* vri_arma_whiten() for a table with gaps; `errors` gets a row for each value that is used. */
double vri_whiten_with_gaps(vri_kalman *filter, vri_series_table table, double *errors);

/* maximum.c, polynomials.c and information.c */

/* The search runs over partial autocorrelations, those of an autoregression as inverse hyperbolic
 * tangents, so every point is stationary and invertible. */
typedef struct vri_arima_estimate {
    vri_orders orders;
    double point[VRI_MOST_TERMS];
    bool found;  /* the point has passed vri_is_optimum() */
    bool rising; /* towards a unit root, so this is no maximum */
    double log_likelihood;
    double aicc;
} vri_arima_estimate;

typedef enum vri_effort {
    VRI_FROM_ZERO = 1,
    VRI_FROM_LEAST_SQUARES = 2,
    VRI_FROM_EDGES = 4 /* where roots nearly cancel, or nearly reach the unit circle */
} vri_effort;

/* Climbs from each of these starts, and keeps the highest point, which may be the estimate as it
 * was. */
vr_status vri_arima_climb(vr_context *ctx, const vri_arima_problem *problem, unsigned effort,
                          vri_arima_estimate *estimate);

/* Each turns two of a point's polynomials into coefficients, in place. */
void vri_unfold_autoregressions(const vri_orders *orders, double *point);
void vri_unfold_moving_averages(const vri_orders *orders, double *point);

void vri_arima_coefficients(const vri_arima_estimate *estimate, double *coefficients);

/* Multiplies the seasonal factors in. */
void vri_arima_expand(const vri_orders *orders, const double *coefficients, vri_arma *arma);

/* Whether every root of each factor is further than this from the origin. */
bool vri_roots_beyond(const vri_arima_estimate *estimate, double radius);

/* The ARMA coefficients, each column of the design, and any drift. */
typedef struct vri_arima_inference {
    double *estimates; /* NaN for a column that is not used */
    double *std_errors;
    double *covariance; /* the lower triangle of a square, by rows; NULL in a loaded model */
    double sigma2;
    bool curved; /* false if the likelihood is flat, which leaves no standard errors */
} vri_arima_inference;

vr_status vri_arima_infer(vr_context *ctx, vri_pool *pool, const vri_arima_problem *problem,
                          const vri_arima_estimate *estimate, vri_arima_inference *out);

/* The fitted model */

typedef struct vri_arima_trial {
    vri_orders orders;
    double aicc;
    const char *verdict; /* NULL if it could be chosen */
} vri_arima_trial;

struct vr_arima {
    vri_forecaster base;
    vri_design design;
    vri_orders orders;
    bool has_mean;
    bool at_edge; /* a root is at the unit circle */
    vri_arima_inference inference;
    const char **names; /* of the coefficients, which leave out a mean that the model lacks */
    vr_arima_summary summary;
    vri_test ljung_box;
    size_t ljung_box_lags;
    vri_arima_trial *trials;
    size_t trial_count;
    vri_arma arma;
    vri_kalman filter;
};

/* The length of the inference's arrays, which have a place for the mean even if there is none. */
static inline size_t vri_estimate_count(const vr_arima *model)
{
    return vri_term_count(&model->orders) + model->design.p + (model->orders.drift ? 1 : 0);
}

/* Chooses the orders and drift that the options leave open, and lists the trials in the model. */
vr_status vri_arima_search(vr_context *ctx, const vri_arima_data *data, vr_arima *model,
                           vri_arima_problem *problem, vri_arima_estimate *best);

/* Fills in what follows from the orders, design and estimates: the coefficients' names, the
 * summary's orders, and a filter that has not started. */
vr_status vri_arima_assemble(vr_context *ctx, vr_arima *model);

/* Writes the regressors of the frame's row i to row places[i] of the table. */
vr_status vri_arima_read_regressors(vr_context *ctx, const vri_design *design,
                                    const vri_frame *frame, const double *places,
                                    vri_series_table table);

/* Runs the fitted model over the series, which leaves its filter ready for the next value, and
 * tests the residuals. */
vr_status vri_arima_run_filter(vr_context *ctx, const vri_arima_problem *problem, vr_arima *model);

vri_forecasting vri_arima_forecast;

/* The hooks of its vri_model_type. */
vr_status vri_arima_predict(vr_context *ctx, const vr_model *base, const vr_dataset *data,
                            vr_dataset *out);
void vri_arima_estimates(const vr_model *base, vri_estimates *out);

vr_status vri_arima_store(vri_store *store, vr_model *base);
vr_status vri_arima_report(vr_context *ctx, const vr_model *base, vr_report *report);

#endif
