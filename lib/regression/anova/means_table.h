/* The table of marginal means. */
#ifndef VRI_ANOVA_MEANS_TABLE_H
#define VRI_ANOVA_MEANS_TABLE_H

#include "regression/anova/call.h"
#include "regression/anova/sums_of_squares.h"

/* A term whose means are wanted. */
typedef struct vri_margin {
    const char *name;
    vri_term term;    /* all its factors, numbered as in the analysis's formula */
    vri_term between; /* those that are not repeated, numbered as in the model's design */

    /* For repeated measures, where the model has a response for each combination of `within`. */
    vri_term within;                    /* numbered as `term` is */
    const vri_design *long_design;      /* which has their levels */
    const vri_sums_of_squares *changes; /* optional: the fit in which to compare the responses */
} vri_margin;

/* Whether a term of the design gets marginal means: it is of few factors, and no covariate. */
bool vri_anova_has_means(const vri_design *design, const vri_term *term);

/* Adds the means to the results and the report, and compares them if they are one factor's. */
vr_status vri_anova_add_means(vri_anova_call *call, const vri_sums_of_squares *model,
                              const vri_margin *margin);

#endif
