/* The marginal means of an analysis of variance, as its charts read them. They live in the report's
 * pool. */
#ifndef VRI_ANOVA_RESULTS_H
#define VRI_ANOVA_RESULTS_H

#include "formula/term_algebra.h"

enum { VRI_MOST_MEANS_FACTORS = 3 };

/* All NaN if the data do not determine it. */
typedef struct vri_marginal_mean {
    double estimate;
    double std_error;
    double df;
    double conf_low;
    double conf_high;
} vri_marginal_mean;

typedef struct vri_means_factor {
    const char **levels;
    size_t level_count;
    size_t stride; /* among the means, from one of its levels to the next */
} vri_means_factor;

/* A mean for each combination of the levels of a term's factors. */
typedef struct vri_term_means {
    vri_term term; /* its variables are numbered as in the analysis's formula */
    vri_means_factor factors[VRI_MOST_MEANS_FACTORS]; /* in the term's order */
    vri_marginal_mean *means;
} vri_term_means;

typedef struct vri_anova_results {
    vri_term_means *terms; /* only those that have means */
    size_t term_count;
} vri_anova_results;

#endif
