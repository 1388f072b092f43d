/* Cleveland, Cleveland, McRae and Terpenning (1990), "STL: a seasonal-trend decomposition
 * procedure based on loess", with the settings that they recommend and no robustness weights. */
#include "timeseries/series.h"

typedef struct smoother {
    size_t window, jump; /* it is worked out at every jump-th point, and joined by lines */
    bool linear;         /* or locally constant */
} smoother;

static smoother smoother_of(size_t window, bool linear)
{
    return (smoother){window | 1, vri_divide_up(window, 10), linear};
}

/* The tricube-weighted fit at a place from -1 to n. */
static double loess_at(const double *y, size_t n, smoother s, double at)
{
    const size_t count = vri_min_size(s.window, n), half = s.window / 2;
    const size_t first = (size_t)fmin(fmax(at - (double)half, 0), (double)(n - count));
    const size_t widening = (s.window - count) / 2;
    const double reach =
        fmax(at - (double)first, (double)(first + count - 1) - at) + (double)widening;
    double total = 0, offsets = 0, squares = 0, values = 0, products = 0;
    for (size_t t = first; t < first + count; t++) {
        const double offset = (double)t - at, u = fabs(offset) / reach, inner = 1 - u * u * u;
        const double weight = u > 0.999 ? 0 : u > 0.001 ? inner * inner * inner : 1;
        total += weight, offsets += weight * offset, squares += weight * offset * offset;
        values += weight * y[t], products += weight * offset * y[t];
    }
    const double centre = offsets / total, spread = squares / total - centre * centre;
    const double mean = values / total;
    if (!s.linear || sqrt(spread) <= 0.001 * (double)(n - 1))
        return mean;
    return mean - centre * (products / total - centre * mean) / spread;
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
static size_t average(double *y, size_t n, size_t window)
{
    vri_dd sum = {0};
    for (size_t t = 0; t < n; t++) {
        sum = vri_dd_add(sum, vri_dd_of(y[t]));
        if (t + 1 < window)
            continue;
        const double leaving = y[t + 1 - window];
        y[t + 1 - window] = sum.hi / (double)window;
        sum = vri_dd_sub(sum, vri_dd_of(leaving));
    }
    return n + 1 - window;
}

vr_status vri_stl(vr_context *ctx, const double *x, size_t n, size_t period, size_t window,
                  vri_components out)
{
    const size_t trend_window = (size_t)ceil(1.5 * (double)period / (1 - 1.5 / (double)window));
    const smoother across_cycles = smoother_of(window, false);
    const size_t extended = n + 2 * period;
    double *cycles = VRI_SCRATCH(ctx, double, extended);
    double *work = VRI_SCRATCH(ctx, double, extended), *smooth = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(cycles && work && smooth);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t season = 0; season < period; season++) {
            size_t count = 0;
            for (size_t t = season; t < n; t += period)
                work[count++] = x[t] - (pass ? out.trend[t] : 0);
            loess(work, count, across_cycles, smooth);
            cycles[season] = loess_at(work, count, across_cycles, -1);
            for (size_t k = 0; k < count; k++)
                cycles[season + (k + 1) * period] = smooth[k];
            cycles[season + (count + 1) * period] =
                loess_at(work, count, across_cycles, (double)count);
        }
        for (size_t t = 0; t < extended; t++)
            work[t] = cycles[t];
        average(work, average(work, average(work, extended, period), period), 3);
        loess(work, n, smoother_of(period | 1, true), smooth);
        for (size_t t = 0; t < n; t++) {
            out.seasonal[t] = cycles[t + period] - smooth[t];
            work[t] = x[t] - out.seasonal[t];
        }
        loess(work, n, smoother_of(trend_window | 1, true), out.trend);
    }
    return VR_OK;
}
