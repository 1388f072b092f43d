/* The classical trend and seasons of a series, and the strength of a component. */
#include "timeseries/series.h"

/* Kendall and Stuart (1983), "The Advanced Theory of Statistics", volume 3, chapter 46. The trend
 * is the moving mean of a period, and a season is the mean of its values about the trend. */
vr_status vri_classical_components(vr_context *ctx, const double *x, size_t n, size_t period,
                                   bool multiplicative, vri_components out)
{
    VRI_TRY(vri_moving_moments(ctx, x, n, period, out.trend, NULL));

    double mean_season = 0;
    for (size_t season = 0; season < period; season++) {
        double sum = 0;
        double count = 0;
        for (size_t t = season; t < n; t += period) {
            if (isnan(out.trend[t]))
                continue;

            sum += vri_without_component(x[t], out.trend[t], multiplicative);
            count++;
        }

        out.seasonal[season] = sum / count;
        mean_season += out.seasonal[season] / (double)period;
    }

    /* The seasons average 0, or 1, and repeat. */
    for (size_t t = 0; t < period; t++)
        out.seasonal[t] = vri_without_component(out.seasonal[t], mean_season, multiplicative);
    for (size_t t = period; t < n; t++)
        out.seasonal[t] = out.seasonal[t - period];
    return VR_OK;
}

/* Welford's (1962) running sum of squares about the mean. */
typedef struct spread {
    double count;
    double mean;
    double sum_sq;
} spread;

static void add_value(spread *s, double value)
{
    const double deviation = value - s->mean;

    s->count++;
    s->mean += deviation / s->count;
    s->sum_sq += deviation * (value - s->mean);
}

/* 1 - var(remainder) / var(part + remainder): Wang, Smith and Hyndman (2006),
 * "Characteristic-based clustering for time series data". */
double vri_strength(const double *part, const double *remainder, size_t n)
{
    spread alone = {0};
    spread with_part = {0};

    for (size_t t = 0; t < n; t++) {
        const double sum = remainder[t] + part[t];
        if (isnan(sum))
            continue;

        add_value(&alone, remainder[t]);
        add_value(&with_part, sum);
    }
    return fmax(0, 1 - alone.sum_sq / with_part.sum_sq);
}
