/* Cleveland, Cleveland, McRae and Terpenning (1990), "STL: a seasonal-trend decomposition
 * procedure based on loess", with the settings that they recommend and no robustness weights. */
#include <string.h>

#include "timeseries/series.h"

enum { PASSES = 2 };

typedef struct smoother {
    size_t window; /* odd */
    size_t jump;   /* it is worked out at every jump-th point, and joined by lines */
    bool linear;   /* or locally constant */
} smoother;

static size_t next_odd(size_t count)
{
    return count | 1;
}

static smoother smoother_of(size_t window, bool linear)
{
    return (smoother){
        .window = next_odd(window),
        .jump = vri_divide_up(window, 10),
        .linear = linear,
    };
}

/* (1 - u^3)^3, taken as 1 or 0 within a thousandth of its ends. */
static double tricube(double u)
{
    if (u > 0.999)
        return 0;
    if (u <= 0.001)
        return 1;

    const double inner = 1 - u * u * u;
    return inner * inner * inner;
}

/* The tricube-weighted least-squares fit to the nearest values, at a place from -1 to n. */
static double loess_at(const double *y, size_t n, smoother s, double at)
{
    const size_t count = vri_min_size(s.window, n);
    const size_t half = s.window / 2;
    const size_t first = (size_t)fmin(fmax(at - (double)half, 0), (double)(n - count));

    /* A window that is longer than the series spreads its weights wider. */
    const size_t widening = (s.window - count) / 2;
    const double furthest = fmax(at - (double)first, (double)(first + count - 1) - at);
    const double bandwidth = furthest + (double)widening;

    double sum_w = 0;
    double sum_wx = 0;
    double sum_wxx = 0;
    double sum_wy = 0;
    double sum_wxy = 0;
    for (size_t t = first; t < first + count; t++) {
        const double x = (double)t - at;
        const double w = tricube(fabs(x) / bandwidth);

        sum_w += w;
        sum_wx += w * x;
        sum_wxx += w * x * x;
        sum_wy += w * y[t];
        sum_wxy += w * x * y[t];
    }

    const double mean_x = sum_wx / sum_w;
    const double mean_y = sum_wy / sum_w;
    const double variance_x = sum_wxx / sum_w - mean_x * mean_x;

    const bool is_too_narrow_for_slope = sqrt(variance_x) <= 0.001 * (double)(n - 1);
    if (!s.linear || is_too_narrow_for_slope)
        return mean_y;

    const double covariance = sum_wxy / sum_w - mean_x * mean_y;
    return mean_y - mean_x * covariance / variance_x;
}

static void loess(const double *y, size_t n, smoother s, double *out)
{
    out[0] = loess_at(y, n, s, 0);

    for (size_t from = 0; from + 1 < n; from += s.jump) {
        const size_t to = vri_min_size(from + s.jump, n - 1);
        out[to] = loess_at(y, n, s, (double)to);

        for (size_t t = from + 1; t < to; t++)
            out[t] = out[from] + (out[to] - out[from]) * (double)(t - from) / (double)(to - from);
    }
}

/* In place. Returns the new length. */
static size_t moving_average(double *y, size_t n, size_t window)
{
    vri_dd sum = {0};

    for (size_t t = 0; t < n; t++) {
        sum = vri_dd_add(sum, vri_dd_of(y[t]));
        if (t + 1 < window)
            continue;

        const size_t first = t + 1 - window;
        const double leaving = y[first];
        y[first] = sum.hi / (double)window;
        sum = vri_dd_sub(sum, vri_dd_of(leaving));
    }
    return n + 1 - window;
}

typedef struct decomposition {
    const double *x;
    size_t n;
    size_t period;
    double *cycles; /* the smoothed subseries, with a period more at each end */
    double *work;   /* as long */
    double *smooth; /* n values */
} decomposition;

/* Smooths each season's values across the cycles, less the trend unless that is NULL. */
static void smooth_subseries(const decomposition *d, const double *trend, smoother s)
{
    for (size_t season = 0; season < d->period; season++) {
        size_t count = 0;
        for (size_t t = season; t < d->n; t += d->period)
            d->work[count++] = d->x[t] - (trend ? trend[t] : 0);
        loess(d->work, count, s, d->smooth);

        double *subseries = d->cycles + season;
        subseries[0] = loess_at(d->work, count, s, -1);
        for (size_t k = 0; k < count; k++)
            subseries[(k + 1) * d->period] = d->smooth[k];
        subseries[(count + 1) * d->period] = loess_at(d->work, count, s, (double)count);
    }
}

/* Leaves in `smooth` whatever trend is in the cycles. The averages use up their extra ends. */
static void filter_low_pass(const decomposition *d)
{
    size_t length = d->n + 2 * d->period;
    memcpy(d->work, d->cycles, length * sizeof *d->work);

    length = moving_average(d->work, length, d->period);
    length = moving_average(d->work, length, d->period);
    length = moving_average(d->work, length, 3);
    loess(d->work, length, smoother_of(next_odd(d->period), true), d->smooth);
}

vr_status vri_stl(vr_context *ctx, const double *x, size_t n, size_t period, size_t window,
                  vri_components out)
{
    const decomposition d = {
        .x = x,
        .n = n,
        .period = period,
        .cycles = VRI_SCRATCH(ctx, double, n + 2 * period),
        .work = VRI_SCRATCH(ctx, double, n + 2 * period),
        .smooth = VRI_SCRATCH(ctx, double, n),
    };
    VRI_ALLOCATED(d.cycles && d.work && d.smooth);

    /* The paper's shortest window in which the trend does not compete with the seasons. */
    const size_t trend_window = (size_t)ceil(1.5 * (double)period / (1 - 1.5 / (double)window));
    const smoother trend_smoother = smoother_of(next_odd(trend_window), true);
    const smoother seasonal_smoother = smoother_of(window, false);

    for (int pass = 0; pass < PASSES; pass++) {
        smooth_subseries(&d, pass > 0 ? out.trend : NULL, seasonal_smoother);
        filter_low_pass(&d);

        for (size_t t = 0; t < n; t++) {
            out.seasonal[t] = d.cycles[t + period] - d.smooth[t];
            d.work[t] = x[t] - out.seasonal[t];
        }
        loess(d.work, n, trend_smoother, out.trend);
    }
    return VR_OK;
}
