/* Location, spread and shape of one sample. Skewness and kurtosis are G1 and G2 of Joanes and Gill
 * (1998), "Comparing measures of sample skewness and kurtosis", The Statistician 47, 183-189. */
#include "descriptives/description.h"

#include <float.h>

#include "analysis/inference.h"
#include "descriptives/centres.h"
#include "kernel/moments.h"
#include "kernel/quantiles.h"
#include "kernel/ranks.h"

enum { VALUES_PER_TRIMMED = 20 }; /* 5% are trimmed from each end */

/* Of n values from a normal distribution. */
static double skewness_std_error(double n)
{
    if (n <= 2)
        return NAN;
    return sqrt(6 * n * (n - 1) / ((n - 2) * (n + 1) * (n + 3)));
}

/* Likewise. */
static double kurtosis_std_error(double n)
{
    if (n <= 3)
        return NAN;
    return 2 * skewness_std_error(n) * sqrt((n * n - 1) / ((n - 3) * (n + 5)));
}

static vri_description describe_moments(const vri_moments *moments, double conf_level)
{
    const double n = moments->n;
    const double mean = moments->mean;
    const double sd = moments->sd;

    const double std_error = sd / sqrt(n);
    const vri_interval interval = vri_t_interval(mean, std_error, n - 1, conf_level, VR_TWO_SIDED);

    return (vri_description){
        .n = n,
        .sum = moments->sum,
        .mean = mean,
        .std_error = std_error,
        .conf_low = interval.low,
        .conf_high = interval.high,
        .min = moments->min,
        .max = moments->max,
        .variance = moments->variance,
        .sd = sd,
        .population_variance = moments->m2,
        .population_sd = n == 1 ? 0 : sd * sqrt((n - 1) / n),
        .cv = mean != 0 ? sd / mean : NAN,
        .range = moments->max - moments->min,
        .skewness = vri_skewness(moments),
        .skewness_se = skewness_std_error(n),
        .kurtosis = vri_kurtosis(moments),
        .kurtosis_se = kurtosis_std_error(n),
    };
}

/* The median is the usual one, whatever the type of the quartiles. */
static vr_status add_order_statistics(vr_context *ctx, vri_sample ascending, int quantile_type,
                                      vri_description *out)
{
    const double quarters[] = {0.25, 0.75};
    double quartiles[2];
    VRI_TRY(vri_ascending_quantiles(ctx, ascending, quarters, 2, quantile_type, quartiles));
    out->q1 = quartiles[0];
    out->q3 = quartiles[1];
    out->iqr = out->q3 - out->q1;

    const double half = 0.5;
    VRI_TRY(vri_ascending_quantiles(ctx, ascending, &half, 1, VRI_DEFAULT_QUANTILE, &out->median));
    return vri_median_distance(ctx, ascending, out->median, &out->mad);
}

/* Needs the count and the median. */
static vr_status add_other_means(vr_context *ctx, vri_sample ascending, vri_description *out)
{
    const double dropped = floor(out->n / VALUES_PER_TRIMMED);

    VRI_TRY(vri_trimmed_mean(ctx, ascending, dropped, &out->trimmed_mean));
    VRI_TRY(vri_geometric_mean(ctx, ascending, out->median, &out->geometric_mean));
    return vri_harmonic_mean(ctx, ascending, &out->harmonic_mean);
}

/* An overflow to infinity, or a variance that has underflowed, would pass for an answer. */
static void blank_out_of_range(vri_description *sample)
{
    const bool varies = sample->min < sample->max;
    if (varies && sample->population_variance < DBL_MIN) {
        sample->variance = NAN;
        sample->population_variance = NAN;
        sample->is_out_of_range = true;
    }

    double *const may_overflow[] = {
        &sample->sd,
        &sample->std_error,
        &sample->conf_low,
        &sample->conf_high,
        &sample->sum,
        &sample->variance,
        &sample->population_variance,
        &sample->population_sd,
        &sample->cv,
        &sample->range,
        &sample->iqr,
    };
    for (size_t i = 0; i < VRI_COUNT_OF(may_overflow); i++) {
        if (isinf(*may_overflow[i])) {
            *may_overflow[i] = NAN;
            sample->is_out_of_range = true;
        }
    }
}

vr_status vri_describe_sample(vr_context *ctx, vri_sample x, vri_sample ascending,
                              const vr_describe_options *options, vri_description *out)
{
    const vri_moments moments = vri_moments_of(ctx, x);
    *out = describe_moments(&moments, options->conf_level);
    out->missing = vri_count_of(x) - moments.n;

    VRI_TRY(add_order_statistics(ctx, ascending, options->quantile_type, out));
    VRI_TRY(add_other_means(ctx, ascending, out));

    blank_out_of_range(out);
    return VR_OK;
}
