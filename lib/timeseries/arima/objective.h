/* The likelihood of one order of model, as the search and the standard errors both evaluate it. */
#ifndef VRI_ARIMA_OBJECTIVE_H
#define VRI_ARIMA_OBJECTIVE_H

#include "timeseries/arima/arima.h"

/* It lives in scratch. */
typedef struct vri_arima_objective {
    const vri_arima_problem *problem;
    const vri_orders *orders;
    vri_arma arma;
    vri_kalman filter; /* set up only for a series with gaps */
    double *errors;    /* the standardised one-step errors of each column of the table */
    double *work;
    double *factor;   /* Cholesky's, of the products of the columns of errors */
    bool conditional; /* the sum of squares alone, from errors of 0 before the start */
} vri_arima_objective;

vr_status vri_arima_objective_new(vr_context *ctx, const vri_arima_problem *problem,
                                  const vri_orders *orders, vri_arima_objective *l);

/* Minus the log-likelihood per value, but for a constant; NaN unless the process is stationary. */
double vri_arima_evaluate(vri_arima_objective *l, const double *coefficients);

/* After an evaluation: the mean square that the regressors leave of the series' errors. */
double vri_arima_residual_variance(const vri_arima_objective *l);

#endif
