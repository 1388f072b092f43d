/* The marginal means of one term, as functions of a model's coefficients. */
#ifndef VRI_ANOVA_MEANS_H
#define VRI_ANOVA_MEANS_H

#include "regression/anova/estimable.h"

/* For each combination of the term's factors, the mean of each of the model's responses, which in
 * repeated measures are the conditions within subjects. The responses vary fastest. */
typedef struct vri_means {
    const vri_sums_of_squares *model;
    size_t count; /* combinations times responses */
    size_t responses;
    vri_dd *functions; /* design.p coordinates for each combination */
} vri_means;

/* The combinations of a term's levels are numbered with its last factor varying fastest. */

/* How many there are; 0 if the term has a covariate. */
double vri_count_combinations(const vri_design *design, const vri_term *term);

/* Sets levels[k] to the level that the term's k-th factor has in one of them. */
void vri_combination_levels(const vri_design *design, const vri_term *term, size_t combination,
                            size_t *levels);

/* The means of a term of factors, in scratch. With no factor, they are the grand means. */
vr_status vri_means_of(vr_context *ctx, const vri_sums_of_squares *model, const vri_term *term,
                       vri_means *out);

vri_estimate vri_means_estimate(const vr_context *ctx, const vri_means *means, size_t i);

/* Mean i less mean j, where the means are of one factor, between subjects or within them. `work`
 * has room for design.p values. */
vri_estimate vri_means_difference(const vr_context *ctx, const vri_means *means, size_t i, size_t j,
                                  vri_dd *work);

#endif
