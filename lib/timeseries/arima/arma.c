/* The moments of a stationary ARMA process, and its one-step errors in a series with no gaps.
 * Brockwell and Davis (1991), "Time Series: Theory and Methods", chapters 3 and 5. */
#include "timeseries/arima/arma.h"

#include <math.h>
#include <string.h>

vr_status vri_arma_new(vr_context *ctx, vri_pool *pool, size_t p, size_t q, vri_arma *out)
{
    const size_t r = vri_max_size(p, q + 1);
    const size_t length = r + 1;

    /* Four arrays of that length, and three more to work in. */
    double *room = VRI_NEW(ctx, pool, double, 7 * length);
    vri_tap *taps = VRI_NEW(ctx, pool, vri_tap, p + q);
    vri_dd *precise_work = VRI_NEW(ctx, pool, vri_dd, 3 * length);
    VRI_ALLOCATED(room && taps && precise_work);

    *out = (vri_arma){
        .p = p,
        .q = q,
        .r = r,
        .ar = room,
        .ma = room + length,
        .psi = room + 2 * length,
        .covariance = room + 3 * length,
        .work = room + 4 * length,
        .taps = taps,
        .precise_work = precise_work,
    };
    out->ma[0] = 1;
    return VR_OK;
}

/* Levinson's (1947) step from order k to k + 1: a[j] -= a[k] a[k - 1 - j], where a[k] is the new
 * partial autocorrelation. */
static void step_up(double *a, size_t k)
{
    for (size_t j = 0; 2 * j < k; j++) {
        const double near = a[j];
        const double far = a[k - 1 - j];

        a[j] = near - a[k] * far;
        a[k - 1 - j] = far - a[k] * near;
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

        /* Undoes step_up(). */
        const double scale = 1 / ((1 - a[k]) * (1 + a[k]));
        for (size_t j = 0; 2 * j < k; j++) {
            const double near = a[j];
            const double far = a[k - 1 - j];

            a[j] = (near + a[k] * far) * scale;
            a[k - 1 - j] = (far + a[k] * near) * scale;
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

/* Fills g[0..r + q] with the autocovariances of the autoregression alone. Its variance is
 * 1 / prod(1 - partial^2), and the Yule-Walker equations of each order give the next lag. */
static bool autoregression_covariances(const vri_arma *arma, double *a, double *g)
{
    const size_t p = arma->p;

    memcpy(a, arma->ar + 1, p * sizeof *a);
    if (!vri_to_partials(a, p))
        return false;

    g[0] = 1;
    for (size_t k = 0; k < p; k++)
        g[0] /= (1 - a[k]) * (1 + a[k]);

    for (size_t k = 1; k <= arma->r + arma->q; k++) {
        if (k <= p)
            step_up(a, k - 1);

        g[k] = 0;
        for (size_t j = 0; j < vri_min_size(k, p); j++)
            g[k] += a[j] * g[k - 1 - j];
    }
    return true;
}

/* Near a unit root the autoregression's covariances are huge, and a moving average that nearly
 * cancels the root leaves only their last digits. So past this variance the same sums are taken in
 * double-double; in doubles the likelihood would be too noisy to climb. */
static const double most_plain_variance = 100;

/* a[j] = (a[j] + weight a[k - 1 - j]) / divisor for j < k: Levinson's step, up or down. */
static void precise_step(vri_dd *a, size_t k, vri_dd weight, vri_dd divisor)
{
    for (size_t j = 0; 2 * j < k; j++) {
        const vri_dd near = a[j];
        const vri_dd far = a[k - 1 - j];

        a[j] = vri_dd_div(vri_dd_add(near, vri_dd_mul(weight, far)), divisor);
        a[k - 1 - j] = vri_dd_div(vri_dd_add(far, vri_dd_mul(weight, near)), divisor);
    }
}

/* As autoregression_covariances(). */
static bool precise_autoregression_covariances(const vri_arma *arma, vri_dd *a, vri_dd *g)
{
    const vri_dd one = vri_dd_of(1);
    const size_t p = arma->p;

    for (size_t k = 0; k < p; k++)
        a[k] = vri_dd_of(arma->ar[k + 1]);

    g[0] = one;
    for (size_t k = p; k-- > 0;) {
        const vri_dd unexplained = vri_dd_sub(one, vri_dd_mul(a[k], a[k]));
        if (!(unexplained.hi > 0))
            return false;

        precise_step(a, k, a[k], unexplained);
        g[0] = vri_dd_div(g[0], unexplained);
    }

    for (size_t k = 1; k <= arma->r + arma->q; k++) {
        if (k <= p)
            precise_step(a, k - 1, vri_dd_negate(a[k - 1]), one);

        g[k] = vri_dd_of(0);
        for (size_t j = 0; j < vri_min_size(k, p); j++)
            g[k] = vri_dd_add(g[k], vri_dd_mul(a[j], g[k - 1 - j]));
    }
    return true;
}

/* The sums of vri_arma_prepare(). */
static bool precise_covariances(vri_arma *arma)
{
    const size_t q = arma->q;

    vri_dd *g = arma->precise_work + arma->r;
    if (!precise_autoregression_covariances(arma, arma->precise_work, g))
        return false;

    vri_dd *c = arma->precise_work;
    for (size_t j = 0; j <= q; j++) {
        c[j] = vri_dd_of(0);
        for (size_t i = j; i <= q; i++)
            c[j] = vri_dd_add(c[j], vri_two_product(arma->ma[i], arma->ma[i - j]));
    }

    for (size_t k = 0; k <= arma->r; k++) {
        vri_dd sum = vri_dd_mul(c[0], g[k]);
        for (size_t j = 1; j <= q; j++) {
            const size_t distance = k > j ? k - j : j - k;
            sum = vri_dd_add(sum, vri_dd_mul(c[j], vri_dd_add(g[k + j], g[distance])));
        }
        arma->covariance[k] = sum.hi;
    }
    return true;
}

/* covariance[k] = sum c[j] g[k + j] for j from -q to q, where c and g are the autocovariances of
 * the moving average and of the autoregression, each alone. */
bool vri_arma_prepare(vri_arma *arma)
{
    const size_t q = arma->q;
    const size_t r = arma->r;

    double *g = arma->work + r;
    if (!autoregression_covariances(arma, arma->work, g))
        return false;
    vri_arma_respond(arma);

    if (q > 0 && g[0] > most_plain_variance)
        return precise_covariances(arma);

    memset(arma->covariance, 0, (r + 1) * sizeof *arma->covariance);
    for (size_t j = 0; j <= q; j++) {
        double c = 0;
        for (size_t i = j; i <= q; i++)
            c += arma->ma[i] * arma->ma[i - j];
        if (c == 0)
            continue;

        for (size_t k = 0; k <= r; k++) {
            const size_t distance = k > j ? k - j : j - k;
            const double mirrored = j ? g[distance] : 0;
            arma->covariance[k] += c * (g[k + j] + mirrored);
        }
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
            taps[count++] = (vri_tap){.weight = coefficients[j], .back = j * width};
    return count;
}

/* e[t] = x[t] - sum ar[j] x[t - j] - sum ma[j] e[t - j]. Each error waits for the one before it, so
 * two series are run at once: x with errors e, and y with errors f. An odd one is run twice. */
void vri_arma_recurse(const vri_arma *arma, vri_series_table table, size_t first, double *errors)
{
    const size_t width = table.width;
    const size_t end = table.rows * width;

    /* Lag 1 of the moving average has no tap, so that the last error can stay in a register. */
    vri_tap *ar_taps = arma->taps;
    vri_tap *ma_taps = ar_taps + list_taps(arma->ar, 1, arma->p, width, ar_taps);
    const vri_tap *taps_end = ma_taps + list_taps(arma->ma, 2, arma->q, width, ma_taps);
    const double ma1 = arma->ma[1];

    for (size_t c = 0; c < width; c += 2) {
        const size_t partner = c + 1 < width ? c + 1 : c;
        const double *x = table.values + c;
        const double *y = table.values + partner;
        double *e = errors + c;
        double *f = errors + partner;

        const vri_tap *reached = ma_taps; /* taps from here on reach before row 0 */
        double last_e = first ? e[(first - 1) * width] : 0;
        double last_f = first ? f[(first - 1) * width] : 0;

        for (size_t i = first * width; i < end; i += width) {
            double rest_of_x = x[i];
            double rest_of_y = y[i];
            for (const vri_tap *tap = ar_taps; tap < ma_taps; tap++) {
                rest_of_x -= tap->weight * x[i - tap->back];
                rest_of_y -= tap->weight * y[i - tap->back];
            }

            while (reached < taps_end && reached->back <= i)
                reached++;
            for (const vri_tap *tap = ma_taps; tap < reached; tap++) {
                rest_of_x -= tap->weight * e[i - tap->back];
                rest_of_y -= tap->weight * f[i - tap->back];
            }

            last_e = rest_of_x - ma1 * last_e;
            last_f = rest_of_y - ma1 * last_f;
            e[i] = last_e;
            f[i] = last_f;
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
 * of rank 1, so one vector L stands for it. With the gain K, the one-step variance v, the
 * transition T and the ratio a = L[0] / v, a step is
 *
 *     K' = K - a T L,    L' = T L - a K,    v' = v (1 - a^2)
 *
 * When L fades, the model's own recursion takes over. */
double vri_arma_whiten(const vri_arma *arma, vri_series_table table, double *errors, double *work)
{
    const double steady_tolerance = 1e-7;
    const double largest_product = 1e100;

    const size_t r = arma->r;
    const size_t width = table.width;
    const size_t length = table.rows + r + 1; /* of an array that a state slides along */

    double *restrict gain = work;
    double *change = work + r;
    double *states = change + length;
    memcpy(gain, arma->covariance + 1, r * sizeof *gain);
    memcpy(change, gain, r * sizeof *gain);
    for (size_t c = 0; c < width; c++)
        memset(states + c * length, 0, r * sizeof *states);

    double variance = arma->covariance[0];
    double log_determinant = 0;
    double product = 1; /* of the variances that are not yet in it, which saves logarithms */
    size_t settled = 0; /* steps since the change faded */

    size_t t = 0;
    for (; t < table.rows; t++) {
        const bool is_changing = settled <= r || fabs(variance - 1) > steady_tolerance;
        if (!is_changing)
            break;
        if (vri_is_spoilt_variance(variance))
            return NAN;

        const double precision = 1 / variance;
        const double root_precision = sqrt(precision);
        for (size_t c = 0; c < width; c++) {
            double *restrict state = states + c * length + t;
            const double error = table.values[t * width + c] - state[0];
            const double weighted_error = error * precision;
            errors[t * width + c] = error * root_precision;

            extend(arma, state);
            for (size_t i = 0; i < r; i++)
                state[i + 1] += gain[i] * weighted_error;
        }

        product *= variance;
        if (product > largest_product) {
            log_determinant += log(product);
            product = 1;
        }

        if (settled || has_faded(change, r)) {
            settled++;
            continue;
        }

        const double ratio = change[0] * precision;
        extend(arma, change);
        change++;
        for (size_t i = 0; i < r; i++) {
            const double old_gain = gain[i];
            gain[i] -= ratio * change[i];
            change[i] -= ratio * old_gain;
        }
        variance *= (1 - ratio) * (1 + ratio);
    }

    if (t < table.rows)
        vri_arma_recurse(arma, table, t, errors);
    return log_determinant + log(product);
}
