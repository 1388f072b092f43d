#include "timeseries/arma.h"

#include <math.h>
#include <string.h>

vr_status vri_arma_new(vr_context *ctx, vri_pool *pool, size_t p, size_t q, vri_arma *out)
{
    const size_t r = vri_max_size(p, q + 1), each = r + 1;
    double *room = VRI_NEW(ctx, pool, double, 7 * each);
    VRI_ALLOCATED(room);
    *out =
        (vri_arma){p, q, r, room, room + each, room + 2 * each, room + 3 * each, room + 4 * each};
    out->ma[0] = 1;
    return VR_OK;
}

/* Levinson's (1947) step from order k to k + 1. */
static void step_up(double *a, size_t k)
{
    for (size_t j = 0; 2 * j < k; j++) {
        const double near = a[j], far = a[k - 1 - j];
        a[j] = near - a[k] * far, a[k - 1 - j] = far - a[k] * near;
    }
}

void vri_from_partials(double *a, size_t count)
{
    for (size_t k = 1; k < count; k++)
        step_up(a, k);
}

bool vri_to_partials(double *a, size_t count)
{
    for (size_t k = count; k-- > 0;) {
        if (!(fabs(a[k]) < 1))
            return false;
        const double scale = 1 / ((1 - a[k]) * (1 + a[k]));
        for (size_t j = 0; 2 * j < k; j++) {
            const double near = a[j], far = a[k - 1 - j];
            a[j] = (near + a[k] * far) * scale, a[k - 1 - j] = (far + a[k] * near) * scale;
        }
    }
    return true;
}

/* The covariances are those of the autoregression alone, smoothed by those of the moving average.
 */
bool vri_arma_prepare(vri_arma *arma)
{
    const size_t p = arma->p, q = arma->q, r = arma->r;
    double *a = arma->work, *alone = arma->work + r;
    memcpy(a, arma->ar + 1, p * sizeof *a);
    if (!vri_to_partials(a, p))
        return false;
    alone[0] = 1;
    for (size_t k = 0; k < p; k++)
        alone[0] /= (1 - a[k]) * (1 + a[k]);
    for (size_t k = 1; k <= r + q; k++) {
        if (k <= p)
            step_up(a, k - 1);
        alone[k] = 0;
        for (size_t j = 0; j < vri_min_size(k, p); j++)
            alone[k] += a[j] * alone[k - 1 - j];
    }
    for (size_t k = 0; k <= r; k++) {
        arma->covariance[k] = 0;
        arma->psi[k] = arma->ma[k];
        for (size_t j = 1; j <= vri_min_size(k, p); j++)
            arma->psi[k] += arma->ar[j] * arma->psi[k - j];
    }
    for (size_t j = 0; j <= q; j++) {
        double weight = 0;
        for (size_t i = j; i <= q; i++)
            weight += arma->ma[i] * arma->ma[i - j];
        for (size_t k = 0; weight && k <= r; k++)
            arma->covariance[k] += weight * (alone[k + j] + (j ? alone[k > j ? k - j : j - k] : 0));
    }
    return true;
}

void vri_arma_recurse(const vri_arma *arma, vri_series_table table, size_t first, double *errors)
{
    const size_t width = table.width, from = first * width, end = table.rows * width;
    const double *restrict x = table.values;
    double *restrict e = errors;
    memcpy(e + from, x + from, (end - from) * sizeof *e);
    for (size_t j = 1; j <= arma->p; j++) {
        const double a = arma->ar[j];
        for (size_t i = a ? from : end; i < end; i++)
            e[i] -= a * x[i - j * width];
    }
    if (!arma->q)
        return;
    const double nearest = arma->ma[1];
    size_t next = 2; /* a seasonal model skips most lags */
    while (next <= arma->q && !arma->ma[next])
        next++;
    for (size_t i = vri_max_size(from, width); i < end; i++) {
        double error = e[i];
        for (size_t j = next; j <= arma->q && j * width <= i; j++)
            error -= arma->ma[j] * e[i - j * width];
        e[i] = error - nearest * e[i - width];
    }
}

/* A state slides along its array: what follows it is the autoregression's forecast. */
static void extend(const vri_arma *arma, double *state)
{
    double next = 0;
    for (size_t j = 1; j <= arma->p; j++)
        next += arma->ar[j] * state[arma->r - j];
    state[arma->r] = next;
}

static bool has_faded(const double *change, size_t r)
{
    for (size_t i = 0; i < r; i++)
        if (fabs(change[i]) > 1e-9)
            return false;
    return true;
}

/* Morf, Sidhu and Kailath (1974), "Some new algorithms for recursive estimation in constant,
 * linear, discrete-time systems". From a stationary start the state's variance changes by a matrix
 * of rank 1, so one vector stands for it. When that fades, the model's own recursion takes over. */
double vri_arma_whiten(const vri_arma *arma, vri_series_table table, double *errors, double *work)
{
    const size_t r = arma->r, width = table.width, length = table.rows + r + 1;
    double *restrict gain = work, *change = work + r, *states = change + length;
    double variance = arma->covariance[0], product = 1, log_determinant = 0;
    memcpy(gain, arma->covariance + 1, r * sizeof *gain);
    memcpy(change, gain, r * sizeof *gain);
    for (size_t c = 0; c < width; c++)
        memset(states + c * length, 0, r * sizeof *states);

    size_t t = 0, settled = 0;
    for (; t < table.rows && (settled <= r || fabs(variance - 1) > 1e-7); t++) {
        if (!(variance > 1 - 1e-4))
            return NAN;
        const double precision = 1 / variance, root = sqrt(precision);
        for (size_t c = 0; c < width; c++) {
            double *restrict state = states + c * length + t;
            const double error = table.values[t * width + c] - state[0], pull = error * precision;
            errors[t * width + c] = error * root;
            extend(arma, state);
            for (size_t i = 0; i < r; i++)
                state[i + 1] += gain[i] * pull;
        }
        if ((product *= variance) > 1e100)
            log_determinant += log(product), product = 1;
        if (settled || has_faded(change, r)) {
            settled++;
            continue;
        }
        const double ratio = change[0] * precision;
        extend(arma, change++);
        for (size_t i = 0; i < r; i++) {
            const double old = gain[i];
            gain[i] -= ratio * change[i];
            change[i] -= ratio * old;
        }
        variance *= (1 - ratio) * (1 + ratio);
    }
    if (t < table.rows)
        vri_arma_recurse(arma, table, t, errors);
    return log_determinant + log(product);
}
