/* A stationary ARMA process whose innovations have variance 1, and two filters for it. Both use
 * Akaike's (1974) state, whose element i is the forecast i steps ahead. A table holds several
 * series side by side, a row for each step; they share the filter's gains. */
#ifndef VRI_ARMA_H
#define VRI_ARMA_H

#include "core/context.h"
#include "core/dd.h"

/* A term of a lag polynomial whose coefficient is not 0. */
typedef struct vri_tap {
    double weight;
    size_t back; /* how far back in a table's values it reaches */
} vri_tap;

typedef struct vri_arma {
    size_t p;
    size_t q;
    size_t r; /* the size of the state: the greater of p and q + 1 */

    /* x[t] = ar[1] x[t - 1] + ... + ma[0] e[t] + ma[1] e[t - 1] + ... */
    double *ar;
    double *ma;

    double *psi;        /* the response to one innovation, for lags 0 to r */
    double *covariance; /* for lags 0 to r */
    double *work;
    vri_tap *taps; /* more room to work in */
    vri_dd *precise_work;
} vri_arma;

/* White noise, with room for these orders. */
vr_status vri_arma_new(vr_context *ctx, vri_pool *pool, size_t p, size_t q, vri_arma *out);

/* Works out psi alone. */
void vri_arma_respond(vri_arma *arma);

/* Works out psi and the covariances. False unless the process is stationary. */
bool vri_arma_prepare(vri_arma *arma);

/* In place, between a[0..count) of 1 - a[0] B - ... and its partial autocorrelations, which all lie
 * inside (-1, 1) just when its roots lie outside the unit circle. The second says if they do. */
void vri_from_partials(double *a, size_t count);
bool vri_to_partials(double *a, size_t count);

typedef struct vri_series_table {
    double *values;
    size_t rows;
    size_t width;
} vri_series_table;

/* No one-step error varies less than the innovation, unless rounding has spoilt the filter. */
static inline bool vri_is_spoilt_variance(double variance)
{
    return !(variance > 1 - 1e-4);
}

/* Fills `errors` with the standardised one-step errors of a table with no gaps, in O(r) time a
 * value. Returns the log-determinant of their covariance, or NaN if rounding has spoilt it.
 * `work` has room for (rows + r + 1) (width + 1) + r values. */
double vri_arma_whiten(const vri_arma *arma, vri_series_table table, double *errors, double *work);

/* The errors from row `first` on, at least p, given those before it; any before row 0 are 0. */
void vri_arma_recurse(const vri_arma *arma, vri_series_table table, size_t first, double *errors);

/* Kalman's filter for a process whose differences are ARMA. It crosses gaps, in O(size^2) time a
 * step. The state ends with the last `lags` values, which are unknown to begin with. */
typedef struct vri_kalman {
    const vri_arma *arma;
    size_t lags;
    size_t size;        /* of the state */
    size_t width;       /* the series that are filtered side by side */
    const double *sums; /* x[t] = its difference + sums[0] x[t - 1] + ... */
    double *state;      /* size by width */
    double *variance;   /* of the state: the part that is finite */
    double *diffuse;    /* and the part that is infinite */
    double *gain;
    double *work;
    size_t unknown; /* values still to be spent on the start */
    size_t settled; /* steps for which the gain has not changed */
    double error_variance;
} vri_kalman;

vr_status vri_kalman_new(vr_context *ctx, vri_pool *pool, const vri_arma *arma, const double *sums,
                         size_t lags, size_t width, vri_kalman *out);
void vri_kalman_start(vri_kalman *filter);

/* The next value expected of the first series. */
double vri_kalman_expect(const vri_kalman *filter);

/* Takes a row, which is a gap if its last value is NaN. Fills in the one-step errors and returns
 * their variance; or returns 0 for a gap, and for a row that is spent on the start. */
double vri_kalman_step(vri_kalman *filter, const double *row, double *errors);

/* Looking ahead from a filter of one series. `weights` has room for `size` values. */
typedef struct vri_outlook {
    double *weights;
    size_t steps;
    double unforeseen; /* the variance that innovations to come add */
    double mean;
    double variance;
} vri_outlook;

void vri_kalman_look_further(const vri_kalman *filter, vri_outlook *outlook);

#endif
