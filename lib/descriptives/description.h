/* The statistics that describe one sample. Any that the values do not determine is NaN. */
#ifndef VRI_DESCRIPTION_H
#define VRI_DESCRIPTION_H

#include <variate/descriptives.h>

#include "kernel/sample.h"

typedef struct vri_description {
    double n;
    double missing;
    double sum;

    double mean;
    double std_error;
    double conf_low;
    double conf_high;
    double trimmed_mean; /* without 5% of the values at each end */
    double geometric_mean;
    double harmonic_mean;

    double min;
    double q1;
    double median;
    double q3;
    double max;

    double variance; /* with the divisor n - 1 */
    double sd;
    double population_variance; /* with the divisor n */
    double population_sd;
    double cv; /* sd / mean */
    double range;
    double iqr;
    double mad; /* the median absolute deviation from the median */

    double skewness;
    double skewness_se;
    double kurtosis; /* excess: 0 for the normal distribution */
    double kurtosis_se;

    bool is_out_of_range; /* some statistic is NaN because a double cannot hold it */
} vri_description;

/* `ascending` is what vri_ascending() gives for x. Of the options, it takes the confidence level
 * and the type of the quartiles. */
vr_status vri_describe_sample(vr_context *ctx, vri_sample x, vri_sample ascending,
                              const vr_describe_options *options, vri_description *out);

#endif
