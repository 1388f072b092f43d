#include "timeseries/arima/arma.h"

#include <math.h>
#include <string.h>

vr_status vri_arma_new(vr_context *ctx, vri_pool *pool, size_t p, size_t q, vri_arma *out)
{
    const size_t r = vri_max_size(p, q + 1), each = r + 1;
    double *room = VRI_NEW(ctx, pool, double, 7 * each);
    vri_tap *taps = VRI_NEW(ctx, pool, vri_tap, p + q);
    VRI_ALLOCATED(room && taps);
    *out = (vri_arma){
        p, q, r, room, room + each, room + 2 * each, room + 3 * each, room + 4 * each, taps};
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

void vri_arma_respond(vri_arma *arma)
{
    for (size_t k = 0; k <= arma->r; k++) {
        arma->psi[k] = arma->ma[k];
        for (size_t j = 1; j <= vri_min_size(k, arma->p); j++)
            arma->psi[k] += arma->ar[j] * arma->psi[k - j];
    }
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
    vri_arma_respond(arma);
    memset(arma->covariance, 0, (r + 1) * sizeof *arma->covariance);
    for (size_t j = 0; j <= q; j++) {
        double weight = 0;
        for (size_t i = j; i <= q; i++)
            weight += arma->ma[i] * arma->ma[i - j];
        for (size_t k = 0; weight && k <= r; k++)
            arma->covariance[k] += weight * (alone[k + j] + (j ? alone[k > j ? k - j : j - k] : 0));
    }
    return true;
}

/* A seasonal model skips most lags, so only those that it has are listed. */
static size_t list_taps(const double *coefficients, size_t from, size_t to, size_t width,
                        vri_tap *taps)
{
    size_t count = 0;
    for (size_t j = from; j <= to; j++)
        if (coefficients[j] != 0)
            taps[count++] = (vri_tap){coefficients[j], j * width};
    return count;
}

/* Each error waits for the one before it, so two series are run at once. */
void vri_arma_recurse(const vri_arma *arma, vri_series_table table, size_t first, double *errors)
{
    const size_t width = table.width, end = table.rows * width;
    const vri_tap *ar = arma->taps, *ma = ar + list_taps(arma->ar, 1, arma->p, width, arma->taps);
    const vri_tap *all = ma + list_taps(arma->ma, 2, arma->q, width, arma->taps + (ma - ar));
    const double nearest = arma->ma[1];
    for (size_t c = 0; c < width; c += 2) {
        const size_t beside = c + 1 < width;
        const double *x = table.values + c, *y = x + beside;
        double *e = errors + c, *f = e + beside;
        const vri_tap *reached = ma;
        double last_e = first ? e[(first - 1) * width] : 0,
               last_f = first ? f[(first - 1) * width] : 0;
        for (size_t i = first * width; i < end; i += width) {
            double a = x[i], b = y[i];
            for (const vri_tap *tap = ar; tap < ma; tap++)
                a -= tap->weight * x[i - tap->back], b -= tap->weight * y[i - tap->back];
            while (reached < all && reached->back <= i)
                reached++;
            for (const vri_tap *tap = ma; tap < reached; tap++)
                a -= tap->weight * e[i - tap->back], b -= tap->weight * f[i - tap->back];
            e[i] = last_e = a - nearest * last_e;
            f[i] = last_f = b - nearest * last_f;
        }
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
