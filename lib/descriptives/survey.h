/* How a survey's whole sample was drawn, whatever part of it is being estimated. */
#ifndef VRI_SURVEY_H
#define VRI_SURVEY_H

#include <variate/descriptives.h>

#include "formula/frame.h"

/* Both count first-stage units: clusters, or else rows. */
typedef struct vri_survey_stratum {
    double sampled;
    double population; /* infinite if it is not given */
} vri_survey_stratum;

/* A row is a row of `frame`, unless it is said to be of the data. */
typedef struct vri_survey {
    vri_frame frame;         /* the rows for which the whole design is known */
    size_t *row_of_data_row; /* VRI_NOT_FOUND for one that is left out */

    vri_factor stratification; /* has no codes if there are no strata */
    vri_survey_stratum *strata;
    size_t stratum_count;

    bool is_clustered;
    size_t *units;   /* each row's first-stage unit; those of a stratum are consecutive */
    double *weights; /* each row's sampling weight, times its frequency */
    bool has_totals; /* the weights add up to the size of the population */
    double df;       /* units less strata */
} vri_survey;

/* Reads the design that the options name, into scratch. If the data are a part of a dataset, it
 * reads the whole. Refuses a design that can give no variance. */
vr_status vri_survey_open(vr_context *ctx, const vr_dataset *data,
                          const vr_estimate_options *options, vri_survey *out);

static inline size_t vri_survey_stratum_of(const vri_survey *survey, size_t row)
{
    const int32_t *codes = survey->stratification.codes;
    return codes ? (size_t)codes[row] : 0;
}

/* How many identical units the row's unit stands for: its frequency, unless it is in a cluster. */
static inline double vri_survey_unit_copies(const vri_survey *survey, size_t row)
{
    const double *frequencies = survey->frame.frequencies;
    return frequencies && !survey->is_clustered ? frequencies[row] : 1;
}

#endif
