/* The exact Gaussian likelihood, with the variance and the regression concentrated out: Harvey and
 * Phillips (1979), "Maximum likelihood estimation of regression models with autoregressive-moving
 * average disturbances". But for a constant,
 *
 *     -log L / n = (log(S / n) + log det V / n) / 2
 *
 * where V is the covariance of the n values for innovations of variance 1, and S is the residual
 * sum of squares of the regression after V has been whitened out of every column. */
#include "timeseries/arima/objective.h"

#include <string.h>

#include "kernel/linalg/definite.h"

vr_status vri_arima_objective_new(vr_context *ctx, const vri_arima_problem *problem,
                                  const vri_orders *orders, vri_arima_objective *l)
{
    const size_t rows = problem->table.rows;
    const size_t width = problem->table.width;

    *l = (vri_arima_objective){.problem = problem, .orders = orders};
    VRI_TRY(vri_arma_new(ctx, &ctx->scratch, vri_reach(orders, VRI_AR), vri_reach(orders, VRI_MA),
                         &l->arma));

    l->errors = VRI_SCRATCH(ctx, double, rows *width);
    l->work = VRI_SCRATCH(ctx, double, (rows + l->arma.r + 1) * (width + 1) + l->arma.r);
    l->factor = VRI_SCRATCH(ctx, double, width *width);
    VRI_ALLOCATED(l->errors && l->work && l->factor);

    /* Only gaps need the full Kalman filter. */
    if (!problem->data->y.extent.gaps)
        return VR_OK;
    return vri_kalman_new(ctx, &ctx->scratch, &l->arma, problem->sums, problem->lags, width,
                          &l->filter);
}

/* Fills in the standardised one-step errors of each column. Returns the log-determinant of their
 * covariance, or NaN unless the process is stationary. */
static double whiten(vri_arima_objective *l)
{
    const vri_series_table table = l->problem->table;

    if (l->conditional) {
        memset(l->errors, 0, l->arma.p * table.width * sizeof *l->errors);
        vri_arma_recurse(&l->arma, table, l->arma.p, l->errors);
        return 0;
    }

    if (!vri_arma_prepare(&l->arma))
        return NAN;
    if (l->filter.arma)
        return vri_whiten_with_gaps(&l->filter, table, l->errors);
    return vri_arma_whiten(&l->arma, table, l->errors, l->work);
}

double vri_arima_residual_variance(const vri_arima_objective *l)
{
    const size_t width = l->problem->table.width;
    const double root = l->factor[width * width - 1];

    return root * root / (double)l->problem->used;
}

double vri_arima_evaluate(vri_arima_objective *l, const double *coefficients)
{
    const size_t width = l->problem->table.width;
    const size_t n = l->problem->used;

    vri_arima_expand(l->orders, coefficients, &l->arma);
    const double log_determinant = whiten(l);
    if (isnan(log_determinant))
        return NAN;

    for (size_t i = 0; i < width; i++)
        for (size_t j = 0; j <= i; j++)
            l->factor[i * width + j] = vri_strided_dot(l->errors + i, l->errors + j, n, width);
    if (vri_definite_factor(l->factor, width) < width)
        return NAN;

    return (log(vri_arima_residual_variance(l)) + log_determinant / (double)n) / 2;
}
