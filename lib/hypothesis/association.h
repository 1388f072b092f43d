/* Measures of association in a two-way table, whose variables must both vary. */
#ifndef VRI_ASSOCIATION_H
#define VRI_ASSOCIATION_H

#include "hypothesis/contingency.h"

/* A measure from -1 to 1, with its large-sample variance. */
typedef struct vri_measure {
    double estimate;
    double variance;
} vri_measure;

/* The measures that take the levels in no order. */
typedef struct vri_nominal_measures {
    double phi; /* it has a sign in a 2 x 2 table */
    double cramers_v;
    double tschuprows_t;
    double contingency_coefficient;
} vri_nominal_measures;

/* `pearson` is the table's chi-square. */
vri_nominal_measures vri_nominal_measures_of(const vri_counts *table, double pearson);

/* The measures that take the levels in the order of the table. */
typedef struct vri_ordinal_measures {
    vri_measure gamma;
    vri_measure tau_b;
} vri_ordinal_measures;

vr_status vri_ordinal_measures_of(vr_context *ctx, const vri_counts *table,
                                  vri_ordinal_measures *out);

typedef struct vri_odds_ratio {
    double estimate;
    double log_std_error; /* infinite if a count is 0 */
} vri_odds_ratio;

/* Of a 2 x 2 table. */
vri_odds_ratio vri_odds_ratio_of(const vri_counts *table);

#endif
