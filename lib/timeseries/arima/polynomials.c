/* The four lag polynomials of a seasonal ARMA model, in the backshift B and the period s:
 *
 *     (1 - ar(B)) (1 - sar(B^s)) x[t] = (1 + ma(B)) (1 + sma(B^s)) e[t]
 *
 * A search describes each by its partial autocorrelations, after Jones (1980), "Maximum likelihood
 * fitting of ARMA models to time series with missing observations". */
#include <string.h>

#include "timeseries/arima/arima.h"

void vri_unfold_autoregressions(const vri_orders *orders, double *point)
{
    for (size_t polynomial = 0; polynomial < VRI_POLYNOMIALS; polynomial++) {
        const size_t order = orders->of[polynomial];

        if (!vri_is_moving_average(polynomial)) {
            for (size_t j = 0; j < order; j++)
                point[j] = tanh(point[j]);
            vri_from_partials(point, order);
        }
        point += order;
    }
}

void vri_unfold_moving_averages(const vri_orders *orders, double *point)
{
    for (size_t polynomial = 0; polynomial < VRI_POLYNOMIALS; polynomial++) {
        const size_t order = orders->of[polynomial];

        if (vri_is_moving_average(polynomial)) {
            vri_from_partials(point, order);
            for (size_t j = 0; j < order; j++)
                point[j] = -point[j];
        }
        point += order;
    }
}

void vri_arima_coefficients(const vri_arima_estimate *estimate, double *coefficients)
{
    memcpy(coefficients, estimate->point, vri_term_count(&estimate->orders) * sizeof(double));
    vri_unfold_moving_averages(&estimate->orders, coefficients);
    vri_unfold_autoregressions(&estimate->orders, coefficients);
}

void vri_arima_expand(const vri_orders *orders, const double *coefficients, vri_arma *arma)
{
    const double *plain = coefficients;
    const double *seasonal = coefficients + orders->of[VRI_AR] + orders->of[VRI_MA];

    for (size_t polynomial = VRI_AR; polynomial <= VRI_MA; polynomial++) {
        const size_t order = orders->of[polynomial];
        const size_t seasonal_order = orders->of[polynomial + VRI_SAR];
        const double cross_sign = polynomial == VRI_AR ? -1 : 1;

        double *product = polynomial == VRI_AR ? arma->ar : arma->ma;
        memset(product + 1, 0, arma->r * sizeof *product);
        memcpy(product + 1, plain, order * sizeof *product);

        for (size_t i = 0; i < seasonal_order; i++) {
            double *from_season = product + (i + 1) * orders->period;

            from_season[0] += seasonal[i];
            for (size_t j = 0; j < order; j++)
                from_season[j + 1] += seasonal[i] * (cross_sign * plain[j]);
        }

        plain += order;
        seasonal += seasonal_order;
    }
}

/* The roots of a(z) lie beyond the radius just when those of a(radius z) lie beyond 1. */
bool vri_roots_beyond(const vri_arima_estimate *estimate, double radius)
{
    double coefficients[VRI_MOST_TERMS];
    vri_arima_coefficients(estimate, coefficients);

    double *a = coefficients;
    for (size_t polynomial = 0; polynomial < VRI_POLYNOMIALS; polynomial++) {
        const size_t order = estimate->orders.of[polynomial];
        const double sign = vri_is_moving_average(polynomial) ? -1 : 1;

        for (size_t j = 0; j < order; j++)
            a[j] *= sign * pow(radius, (double)j + 1);
        if (!vri_to_partials(a, order))
            return false;

        a += order;
    }
    return true;
}
