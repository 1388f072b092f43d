/* The table of an analysis of variance, a line at a time, with the sizes of its effects. */
#ifndef VRI_ANOVA_EFFECTS_H
#define VRI_ANOVA_EFFECTS_H

#include "analysis/inference.h"
#include "regression/anova/call.h"
#include "regression/anova/sums_of_squares.h"

/* A source of variation: one line of the table. */
typedef struct vri_variation {
    const char *name;
    double sum_sq;
    double df;
} vri_variation;

/* Adds an effect's line and its sizes, and gives its test. */
vri_test vri_anova_add_effect(const vri_anova_call *call, vri_variation effect,
                              vri_variation error);

void vri_anova_add_error(const vri_anova_call *call, vri_variation error);

/* Adds the last line, and puts the type of the sums of squares in the title. */
void vri_anova_add_total(const vri_anova_call *call, double df, int32_t type);

/* The whole table of a model with one error term, and the measures of its fit. */
void vri_anova_add_model(const vri_anova_call *call, const vri_sums_of_squares *model);

#endif
