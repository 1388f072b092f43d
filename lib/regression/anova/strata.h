/* The strata of a repeated-measures design. Each set of within-subject factors has one, with its
 * own error; that of the empty set is the stratum between subjects. */
#ifndef VRI_STRATA_H
#define VRI_STRATA_H

#include "regression/anova/subjects.h"

/* Besides its own factors, a stratum tests the terms that cross just those with something between
 * subjects. In y ~ g * t, the stratum of t tests t and g:t. */
typedef struct vri_stratum {
    const char *name;
    vri_term within;
    vri_frame frame;               /* a row a subject; its terms are the parts between, such as g */
    const vri_design_term **terms; /* the whole terms, such as g:t, numbered as those parts are */
} vri_stratum;

/* All three of these give their results in scratch. */

vr_status vri_stratum_open(vr_context *ctx, const vri_repeated *data, const char *name,
                           vri_term within, vri_stratum *out);

/* For tests: each subject's orthonormal contrasts among the levels of the stratum's factors. */
vr_status vri_stratum_contrasts(vr_context *ctx, const vri_repeated *data,
                                const vri_stratum *stratum, vri_matrix *out);

/* For means: each subject's average at each combination of those levels. */
vr_status vri_stratum_averages(vr_context *ctx, const vri_repeated *data,
                               const vri_stratum *stratum, vri_matrix *out);

#endif
