/* Two tests of whether a series has a unit root. Said and Dickey (1984), "Testing for unit roots in
 * autoregressive-moving average models of unknown order"; Kwiatkowski, Phillips, Schmidt and Shin
 * (1992), "Testing the null hypothesis of stationarity against the alternative of a unit root". */
#include "timeseries/series.h"

/* The augmented Dickey-Fuller test */

/* MacKinnon (1994), "Approximate asymptotic distribution functions for unit-root and cointegration
 * tests": the normal deviate of p is a polynomial in tau on each side of a joint. */
typedef struct response_surface {
    double least; /* tau for which it holds */
    double joint;
    double most;
    double below[4]; /* coefficients, from the constant */
    double above[4];
} response_surface;

static const response_surface surfaces[] = {
    [VR_DETERMINISTIC_CONSTANT] =
        {
            .least = -18.83,
            .joint = -1.61,
            .most = 2.74,
            .below = {2.1659, 1.4412, 0.038269},
            .above = {1.7339, 0.93202, -0.12745, -0.010368},
        },
    [VR_DETERMINISTIC_TREND] =
        {
            .least = -16.18,
            .joint = -2.89,
            .most = 0.7,
            .below = {3.2512, 1.6047, 0.049588},
            .above = {2.5261, 0.61654, -0.37956, -0.060285},
        },
    [VR_DETERMINISTIC_NONE] =
        {
            .least = -19.04,
            .joint = -1.04,
            .most = 1e9,
            .below = {0.6344, 1.2378, 0.032496},
            .above = {0.4797, 0.93557, -0.06999, 0.033066},
        },
};

double vri_dickey_fuller_p(double tau, int32_t deterministic)
{
    const response_surface *surface = &surfaces[deterministic];
    if (tau > surface->most)
        return 1;

    tau = fmax(tau, surface->least);
    const double *c = tau <= surface->joint ? surface->below : surface->above;
    const double deviate = c[0] + tau * (c[1] + tau * (c[2] + tau * c[3]));

    return vri_normal_tails(deviate).lower;
}

static bool is_complete(const double *const *columns, size_t count, size_t row)
{
    for (size_t j = 0; j < count; j++)
        if (isnan(columns[j][row]))
            return false;
    return true;
}

/* Leaves the regression only those rows that touch no gap. */
static vr_status keep_complete_rows(vr_context *ctx, const double **columns, size_t count,
                                    size_t *rows)
{
    size_t *complete = VRI_SCRATCH(ctx, size_t, *rows);
    VRI_ALLOCATED(complete);

    size_t kept = 0;
    for (size_t i = 0; i < *rows; i++)
        if (is_complete(columns, count, i))
            complete[kept++] = i;

    for (size_t j = 0; j < count; j++) {
        double *column = VRI_SCRATCH(ctx, double, kept + 1);
        VRI_ALLOCATED(column);

        for (size_t i = 0; i < kept; i++)
            column[i] = columns[j][complete[i]];
        columns[j] = column;
    }

    *rows = kept;
    return VR_OK;
}

/* tau is the t statistic of x[t - 1] when the change x[t] - x[t - 1] is regressed on it, on the
 * `lags` changes before it, and on any constant and trend. */
vr_status vri_dickey_fuller(vr_context *ctx, const vri_series *x, size_t lags,
                            int32_t deterministic, double *tau)
{
    double *changes = VRI_SCRATCH(ctx, double, x->n);
    double *steps = VRI_SCRATCH(ctx, double, x->n);
    const double **columns = VRI_SCRATCH(ctx, const double *, lags + 3);
    VRI_ALLOCATED(changes && steps && columns);

    for (size_t t = 0; t + 1 < x->n; t++) {
        changes[t] = x->values[t + 1] - x->values[t];
        steps[t] = (double)t;
    }

    size_t count = 0;
    if (deterministic == VR_DETERMINISTIC_TREND)
        columns[count++] = steps;
    for (size_t k = 0; k < lags; k++)
        columns[count++] = changes + k;
    columns[count++] = x->values + lags;
    const size_t level = count; /* among the coefficients, which count from 1 */
    columns[count++] = changes + lags;

    size_t rows = x->n - 1 - lags;
    if (x->extent.gaps)
        VRI_TRY(keep_complete_rows(ctx, columns, count, &rows));
    if (rows < lags + 5)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' has too many gaps for %zu lags: only %zu steps follow %zu "
                        "values in a row; ask for fewer lags",
                        x->name, lags, rows, lags + 1);

    const bool has_constant = deterministic != VR_DETERMINISTIC_NONE;
    vri_least_squares fit;
    VRI_TRY(vri_regress_columns(ctx, columns, count, rows, has_constant, &fit));

    const double sd = sqrt(fit.rss / (double)(rows - fit.rank));
    const bool is_only_rounding = sd <= 1e-15 * fmax(x->greatest, -x->least);
    if (!fit.kept[level] || is_only_rounding)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' follows its own past exactly, so it has no noise to test",
                        x->name);

    *tau = fit.coefficients[level].hi / (sd * vri_least_squares_unit_error(&fit, level));
    return VR_OK;
}

/* The KPSS test */

/* The statistic is sum S[t]^2 / (n^2 s^2), where S holds the running sums of the residuals. s^2 is
 * their long-run variance, from autocovariances with Bartlett's weights 1 - k / (lags + 1). */
vr_status vri_kpss(vr_context *ctx, const double *x, size_t n, size_t lags, bool about_line,
                   double *statistic)
{
    double *residuals = VRI_SCRATCH(ctx, double, n);
    double *products = VRI_SCRATCH(ctx, double, lags + 1);
    VRI_ALLOCATED(residuals && products);

    double long_run_sum = vri_centre_series(x, n, about_line, residuals); /* n s^2 */
    if (long_run_sum == 0) {
        *statistic = NAN;
        return VR_OK;
    }

    VRI_TRY(vri_lagged_products(ctx, residuals, residuals, n, lags, products));
    for (size_t k = 1; k <= lags; k++)
        long_run_sum += 2 * (1 - (double)k / ((double)lags + 1)) * products[k];

    double count = 0;
    double running_sum = 0;
    double squares = 0;
    for (size_t t = 0; t < n; t++) {
        if (isnan(x[t]))
            continue;

        count++;
        running_sum += residuals[t];
        squares += running_sum * running_sum;
    }

    *statistic = squares / (count * long_run_sum);
    return VR_OK;
}

/* The k-th positive root of tan(x) = x, by fixed-point iteration. */
static double tangent_root(double k)
{
    enum { ITERATIONS = 14 };

    double x = (k + 0.5) * M_PI;
    for (int i = 0; i < ITERATIONS; i++)
        x = k * M_PI + atan(x);
    return x;
}

/* D(u^2), from Nabeya and Tanaka (1988). */
static double fredholm_determinant(double u, bool about_line)
{
    if (about_line)
        return 12 * (2 - u * sin(u) - 2 * cos(u)) / (u * u * u * u);
    return sin(u) / u;
}

/* The integral of 2 exp(-statistic u^2 / 2) / (pi u sqrt(-D)) over the k-th stretch of u where the
 * determinant D is negative. Chebyshev nodes suit the poles at its ends. */
static double smirnov_term(double statistic, int k, bool about_line)
{
    enum { NODES = 128 };
    const double low = (about_line ? 2 * k : 2 * k - 1) * M_PI;
    const double high = about_line ? 2 * tangent_root(k) : low + M_PI;
    const double half_width = (high - low) / 2;

    double sum = 0;
    for (int i = 0; i < NODES; i++) {
        const double angle = M_PI * (i + 0.5) / NODES;
        const double u = low + half_width * (1 - cos(angle));
        const double determinant = fredholm_determinant(u, about_line);

        sum += 2 * exp(-statistic * u * u / 2) * half_width * sin(angle) /
               (NODES * u * sqrt(-determinant));
    }
    return sum;
}

/* The upper tail of the limiting distribution, by Smirnov's (1936) alternating series. */
double vri_kpss_p(double statistic, int32_t deterministic)
{
    const double least_with_tail = 1e-3; /* below this, p rounds to 1 */
    const double negligible = 1e-17;
    if (statistic < least_with_tail)
        return 1;

    double p = 0;
    double term = 1;
    for (int k = 1; term > negligible * fabs(p); k++) {
        term = smirnov_term(statistic, k, deterministic != VR_DETERMINISTIC_CONSTANT);
        p += k % 2 ? term : -term;
    }
    return fmin(p, 1);
}
