/* Jones (1980), "Maximum likelihood fitting of ARMA models to time series with missing
 * observations", with the exact start of Koopman (1997), "Exact initial Kalman filtering and
 * smoothing for nonstationary time series models". */
#include <math.h>
#include <string.h>

#include "timeseries/arima/arma.h"

vr_status vri_kalman_new(vr_context *ctx, vri_pool *pool, const vri_arma *arma, const double *sums,
                         size_t lags, size_t width, vri_kalman *out)
{
    const size_t size = arma->r + lags;
    *out = (vri_kalman){.arma = arma, .lags = lags, .size = size, .width = width, .sums = sums};
    out->state = VRI_NEW(ctx, pool, double, size *(width + 1 + 2 * size) + 2 * (size + width));
    VRI_ALLOCATED(out->state);
    out->gain = out->state + size * width;
    out->variance = out->gain + size;
    out->diffuse = out->variance + size * size;
    out->work = out->diffuse + size * size;
    return VR_OK;
}

void vri_kalman_start(vri_kalman *filter)
{
    const vri_arma *arma = filter->arma;
    const size_t m = filter->size;
    memset(filter->state, 0, (size_t)(filter->work - filter->state) * sizeof(double));
    for (size_t lag = 0; lag < arma->r; lag++) {
        double covariance = arma->covariance[lag];
        for (size_t i = 0; i + lag < arma->r; i++) {
            filter->variance[i * m + i + lag] = filter->variance[(i + lag) * m + i] = covariance;
            covariance -= arma->psi[i] * arma->psi[i + lag];
        }
    }
    for (size_t i = arma->r; i < m; i++)
        filter->diffuse[i * m + i] = 1;
    filter->unknown = filter->lags;
    filter->settled = 0;
}

static void add_multiple(double *restrict y, double a, const double *restrict x, size_t count)
{
    for (size_t i = 0; a && i < count; i++)
        y[i] += a * x[i];
}

/* What each column of a block, which has a row for each element of the state, makes the series. */
static void observe(const vri_kalman *filter, const double *block, size_t width, double *out)
{
    for (size_t c = 0; c < width; c++)
        out[c] = block[c];
    for (size_t j = 0; j < filter->lags; j++)
        add_multiple(out, filter->sums[j], block + (filter->arma->r + j) * width, width);
}

/* Moves each column of such a block one step on. */
static void move_on(const vri_kalman *filter, double *block, size_t width)
{
    const size_t r = filter->arma->r, row = width * sizeof *block;
    double *newest = filter->work, *furthest = filter->work + width;
    observe(filter, block, width, newest);
    memset(furthest, 0, row);
    for (size_t j = 1; j <= filter->arma->p; j++)
        add_multiple(furthest, filter->arma->ar[j], block + (r - j) * width, width);
    memmove(block, block + width, (r - 1) * row);
    memcpy(block + (r - 1) * width, furthest, row);
    if (!filter->lags)
        return;
    memmove(block + (r + 1) * width, block + r * width, (filter->lags - 1) * row);
    memcpy(block + r * width, newest, row);
}

static void move_variance_on(const vri_kalman *filter, double *variance)
{
    const size_t m = filter->size;
    move_on(filter, variance, m);
    for (size_t i = 0; i < m; i++)
        for (size_t j = 0; j < i; j++) {
            const double held = variance[i * m + j];
            variance[i * m + j] = variance[j * m + i], variance[j * m + i] = held;
        }
    move_on(filter, variance, m);
}

double vri_kalman_expect(const vri_kalman *filter)
{
    double expected = filter->state[0];
    for (size_t j = 0; j < filter->lags; j++)
        expected += filter->sums[j] * filter->state[(filter->arma->r + j) * filter->width];
    return expected;
}

/* Sets the gain, and takes what the new value tells off the state's variance. */
static void learn(vri_kalman *filter)
{
    const size_t m = filter->size;
    double *gain = filter->gain, *covariance = filter->work, variance, diffuse = 0;
    observe(filter, filter->variance, m, covariance);
    observe(filter, covariance, 1, &variance);
    if (filter->unknown) {
        observe(filter, filter->diffuse, m, gain);
        observe(filter, gain, 1, &diffuse);
    }
    const bool spent = diffuse > 1e-7;
    for (size_t i = 0; i < m; i++)
        gain[i] = spent ? gain[i] / diffuse : covariance[i] / variance;
    for (size_t i = 0; i < m; i++) {
        add_multiple(filter->variance + i * m, -gain[i], covariance, m);
        if (!spent)
            continue;
        add_multiple(filter->variance + i * m, variance * gain[i] - covariance[i], gain, m);
        add_multiple(filter->diffuse + i * m, -diffuse * gain[i], gain, m);
    }
    filter->unknown -= spent;
    filter->error_variance = spent ? 0 : variance;
    filter->settled = fabs(filter->error_variance - 1) < 1e-14 ? filter->settled + 1 : 0;
}

double vri_kalman_step(vri_kalman *filter, const double *row, double *errors)
{
    const size_t m = filter->size, width = filter->width;
    const bool gap = isnan(row[width - 1]), changing = gap || filter->settled <= m;
    if (gap)
        filter->settled = 0;
    else if (changing)
        learn(filter);
    if (!gap) {
        observe(filter, filter->state, width, errors);
        for (size_t c = 0; c < width; c++) {
            errors[c] = row[c] - errors[c];
            for (size_t i = 0; i < m; i++)
                filter->state[i * width + c] += filter->gain[i] * errors[c];
        }
    }
    move_on(filter, filter->state, width);
    if (filter->unknown)
        move_variance_on(filter, filter->diffuse);
    if (changing) {
        const vri_arma *arma = filter->arma;
        move_variance_on(filter, filter->variance);
        for (size_t i = 0; i < arma->r; i++)
            add_multiple(filter->variance + i * m, arma->psi[i], arma->psi, arma->r);
    }
    return gap ? 0 : filter->error_variance;
}

/* The weights say how a later value depends on today's state. Carrying them back a step at a time
 * needs no matrix to work in. */
void vri_kalman_look_further(const vri_kalman *filter, vri_outlook *outlook)
{
    const vri_arma *arma = filter->arma;
    const size_t r = arma->r, m = filter->size;
    double *w = outlook->weights, by_value = 1;
    if (!outlook->steps++) {
        memset(w, 0, m * sizeof *w);
    } else {
        double response = 0;
        for (size_t i = 0; i < r; i++)
            response += w[i] * arma->psi[i];
        outlook->unforeseen += response * response;
        const double by_furthest = w[r - 1];
        by_value = filter->lags ? w[r] : 0;
        for (size_t i = r; i-- > 0;)
            w[i] = (i ? w[i - 1] : 0) + arma->ar[r - i] * by_furthest;
        for (size_t i = r; i < m; i++)
            w[i] = i + 1 < m ? w[i + 1] : 0;
    }
    w[0] += by_value;
    add_multiple(w + r, by_value, filter->sums, filter->lags);

    outlook->mean = 0, outlook->variance = outlook->unforeseen;
    for (size_t i = 0; i < m; i++) {
        outlook->mean += w[i] * filter->state[i];
        for (size_t j = 0; w[i] && j < m; j++)
            outlook->variance += w[i] * w[j] * filter->variance[i * m + j];
    }
}
