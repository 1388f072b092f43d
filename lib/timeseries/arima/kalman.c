/* Kalman's filter for an ARIMA process with gaps: Jones (1980), "Maximum likelihood fitting of ARMA
 * models to time series with missing observations", with the exact start of Koopman (1997), "Exact
 * initial Kalman filtering and smoothing for nonstationary time series models". */
#include <math.h>
#include <string.h>

#include "timeseries/arima/arma.h"

vr_status vri_kalman_new(vr_context *ctx, vri_pool *pool, const vri_arma *arma, const double *sums,
                         size_t lags, size_t width, vri_kalman *out)
{
    const size_t size = arma->r + lags;
    *out = (vri_kalman){.arma = arma, .lags = lags, .size = size, .width = width, .sums = sums};

    /* One block holds all five arrays. */
    const size_t work_size = 2 * (size + width);
    out->state = VRI_NEW(ctx, pool, double, size *width + size + 2 * size * size + work_size);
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

    /* Forecasts i and i + lag steps ahead covary as the values do, less the innovations to come. */
    for (size_t lag = 0; lag < arma->r; lag++) {
        double covariance = arma->covariance[lag];

        for (size_t i = 0; i + lag < arma->r; i++) {
            filter->variance[i * m + i + lag] = covariance;
            filter->variance[(i + lag) * m + i] = covariance;
            covariance -= arma->psi[i] * arma->psi[i + lag];
        }
    }

    /* Nothing is known of the values before the series. */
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

/* Moves each column of such a block one step on: it multiplies by the transition T. */
static void move_on(const vri_kalman *filter, double *block, size_t width)
{
    const size_t r = filter->arma->r;
    const size_t row_bytes = width * sizeof *block;

    double *newest_value = filter->work;
    observe(filter, block, width, newest_value);

    double *furthest_forecast = filter->work + width;
    memset(furthest_forecast, 0, row_bytes);
    for (size_t j = 1; j <= filter->arma->p; j++)
        add_multiple(furthest_forecast, filter->arma->ar[j], block + (r - j) * width, width);

    /* The forecasts come a step nearer. */
    memmove(block, block + width, (r - 1) * row_bytes);
    memcpy(block + (r - 1) * width, furthest_forecast, row_bytes);

    /* The past values go a step further back. */
    if (filter->lags) {
        memmove(block + (r + 1) * width, block + r * width, (filter->lags - 1) * row_bytes);
        memcpy(block + r * width, newest_value, row_bytes);
    }
}

static void transpose(double *square, size_t m)
{
    for (size_t i = 0; i < m; i++) {
        for (size_t j = 0; j < i; j++) {
            const double held = square[i * m + j];
            square[i * m + j] = square[j * m + i];
            square[j * m + i] = held;
        }
    }
}

/* P becomes T P T'. */
static void move_variance_on(const vri_kalman *filter, double *variance)
{
    move_on(filter, variance, filter->size);
    transpose(variance, filter->size);
    move_on(filter, variance, filter->size);
}

double vri_kalman_expect(const vri_kalman *filter)
{
    double expected = filter->state[0];
    for (size_t j = 0; j < filter->lags; j++)
        expected += filter->sums[j] * filter->state[(filter->arma->r + j) * filter->width];
    return expected;
}

/* Sets the gain K, and takes what the new value tells off the state's variance P. With M the
 * covariance of the state and the value, and F the value's variance, K = M / F and P -= K M'.
 * While the value has a diffuse variance, K comes from the diffuse parts of M and F. */
static void update_variance(vri_kalman *filter)
{
    const double least_diffuse = 1e-7;
    const double steady_tolerance = 1e-14;
    const size_t m = filter->size;
    double *gain = filter->gain;

    double *covariance = filter->work;
    double variance;
    observe(filter, filter->variance, m, covariance);
    observe(filter, covariance, 1, &variance);

    double diffuse = 0;
    if (filter->unknown) {
        observe(filter, filter->diffuse, m, gain);
        observe(filter, gain, 1, &diffuse);
    }

    const bool is_spent_on_start = diffuse > least_diffuse;
    for (size_t i = 0; i < m; i++)
        gain[i] = is_spent_on_start ? gain[i] / diffuse : covariance[i] / variance;

    for (size_t i = 0; i < m; i++) {
        add_multiple(filter->variance + i * m, -gain[i], covariance, m);

        if (is_spent_on_start) {
            add_multiple(filter->variance + i * m, variance * gain[i] - covariance[i], gain, m);
            add_multiple(filter->diffuse + i * m, -diffuse * gain[i], gain, m);
        }
    }

    if (is_spent_on_start)
        filter->unknown--;
    filter->error_variance = is_spent_on_start ? 0 : variance;

    const bool is_steady = fabs(filter->error_variance - 1) < steady_tolerance;
    filter->settled = is_steady ? filter->settled + 1 : 0;
}

/* Finds each series' one-step error, and moves its state by the gain times that. */
static void update_state(vri_kalman *filter, const double *row, double *errors)
{
    const size_t m = filter->size;
    const size_t width = filter->width;
    observe(filter, filter->state, width, errors);

    for (size_t c = 0; c < width; c++) {
        errors[c] = row[c] - errors[c];
        for (size_t i = 0; i < m; i++)
            filter->state[i * width + c] += filter->gain[i] * errors[c];
    }
}

double vri_kalman_step(vri_kalman *filter, const double *row, double *errors)
{
    const vri_arma *arma = filter->arma;
    const size_t m = filter->size;
    const bool is_gap = isnan(row[filter->width - 1]);
    const bool variance_changes = is_gap || filter->settled <= m;

    if (is_gap) {
        filter->settled = 0;
    } else {
        if (variance_changes)
            update_variance(filter);
        update_state(filter, row, errors);
    }

    move_on(filter, filter->state, filter->width);
    if (filter->unknown)
        move_variance_on(filter, filter->diffuse);

    /* The next innovation adds psi psi' to the variance. */
    if (variance_changes) {
        move_variance_on(filter, filter->variance);
        for (size_t i = 0; i < arma->r; i++)
            add_multiple(filter->variance + i * m, arma->psi[i], arma->psi, arma->r);
    }
    return is_gap ? 0 : filter->error_variance;
}

/* Multiplies the weights by T', but for the part that passes through the series' newest value.
 * Returns the weight of that value. */
static double carry_back(const vri_kalman *filter, double *weights)
{
    const size_t r = filter->arma->r;
    const size_t m = filter->size;
    const double of_furthest_forecast = weights[r - 1];
    const double of_newest_value = filter->lags ? weights[r] : 0;

    for (size_t i = r; i-- > 0;) {
        const double shifted = i ? weights[i - 1] : 0;
        weights[i] = shifted + filter->arma->ar[r - i] * of_furthest_forecast;
    }

    for (size_t i = r; i < m; i++)
        weights[i] = i + 1 < m ? weights[i + 1] : 0;
    return of_newest_value;
}

/* The weights w say how a later value depends on today's state a, whose variance is P. Its forecast
 * is w'a, with a variance of w'P w and what innovations to come add. Carrying the weights back a
 * step at a time needs no matrix to work in. */
void vri_kalman_look_further(const vri_kalman *filter, vri_outlook *outlook)
{
    const vri_arma *arma = filter->arma;
    const size_t m = filter->size;
    double *w = outlook->weights;

    double of_newest_value = 1;
    if (outlook->steps == 0) {
        memset(w, 0, m * sizeof *w);
    } else {
        double response = 0;
        for (size_t i = 0; i < arma->r; i++)
            response += w[i] * arma->psi[i];

        outlook->unforeseen += response * response;
        of_newest_value = carry_back(filter, w);
    }
    outlook->steps++;

    w[0] += of_newest_value;
    add_multiple(w + arma->r, of_newest_value, filter->sums, filter->lags);

    outlook->mean = 0;
    outlook->variance = outlook->unforeseen;
    for (size_t i = 0; i < m; i++) {
        outlook->mean += w[i] * filter->state[i];
        if (w[i] == 0)
            continue;

        for (size_t j = 0; j < m; j++)
            outlook->variance += w[i] * w[j] * filter->variance[i * m + j];
    }
}
