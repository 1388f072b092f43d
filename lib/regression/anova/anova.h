#ifndef VRI_ANOVA_H
#define VRI_ANOVA_H

#include <variate/regression.h>

#include "analysis/analysis.h"
#include "analysis/inference.h"
#include "kernel/moments.h"
#include "regression/anova/sums_of_squares.h"

extern const vri_procedure vri_anova_procedure;

/* What the parts of one analysis share. */
typedef struct vri_anova_call {
    vr_context *ctx;
    const vr_anova_options *options;
    vr_report *report;
    double total;              /* the corrected total sum of squares */
    const vri_moments *groups; /* of the response by level, if the model is one factor alone */
    bool has_unknown_means;
} vri_anova_call;

/* One line of the table. */
typedef struct vri_variation {
    const char *name;
    double sum_sq, df;
} vri_variation;

/* These add lines to the table; an effect gets its sizes too, and gives its test. */
vri_test vri_anova_add_effect(const vri_anova_call *call, vri_variation effect,
                              vri_variation error);
void vri_anova_add_error(const vri_anova_call *call, vri_variation error);
void vri_anova_add_total(const vri_anova_call *call, double df, int32_t type);

/* Describes the cells, checks the assumptions, and sets call->groups. */
vr_status vri_anova_check(vri_anova_call *call, const vri_sums_of_squares *model);

vr_status vri_anova_repeated(vri_anova_call *call, const vri_frame *frame);

/* The marginal means of one term: for each combination of its factors in the model, the mean of
 * each of the model's responses, which in repeated measures are the within-subject levels. */
typedef struct vri_means {
    const char *name;
    const vri_sums_of_squares *model;
    size_t count, responses;
    const char **labels;
    vri_dd *functions; /* design.p for each combination; see vri_add_coefficient() */
} vri_means;

typedef struct vri_margin {
    const char *name;
    size_t factors;                     /* within subjects or not */
    vri_term term;                      /* those that are among the model's variables */
    const char *const *responses;       /* the levels of the rest; NULL if there is none */
    const vri_sums_of_squares *changes; /* optional: the fit to compare the responses in */
} vri_margin;

/* Reports the means, and compares them if they are one factor's. */
vr_status vri_anova_add_means(vri_anova_call *call, const vri_sums_of_squares *model,
                              const vri_margin *asked);

typedef struct vri_estimate {
    double value, std_error; /* NaN if the data do not determine it */
} vri_estimate;

/* Mean i less mean j of one factor. `work` has room for design.p values. */
vri_estimate vri_means_difference(const vr_context *ctx, const vri_means *means, size_t i, size_t j,
                                  vri_dd *work);

vr_status vri_anova_compare(const vri_anova_call *call, const vri_means *means);

/* Names one of the combinations of a term's levels, which are numbered with the last factor varying
 * fastest. `levels` may be NULL; otherwise each factor's level is set in it, by variable. */
const char *vri_name_combination(vr_report *report, const vri_design *design, const vri_term *term,
                                 size_t combination, int32_t *levels);

/* Whether a term of the design gets marginal means: it is of few factors, and no covariate. */
bool vri_anova_has_means(const vri_design *design, const vri_term *term);

#endif
