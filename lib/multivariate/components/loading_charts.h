/* The charts that components, factors and canonical variates share. */
#ifndef VRI_LOADING_CHARTS_H
#define VRI_LOADING_CHARTS_H

#include "analysis/chart_columns.h"
#include "multivariate/scoring.h"

typedef struct vri_loadings {
    vri_matrix matrix; /* a row a variable */
    const char *const *variables;
    const char *const *components;
    bool are_standardised; /* then a full shade is 1 or more */
} vri_loadings;

/* `chance`, which may be NULL, has what parallel analysis compares the eigenvalues with. */
void vri_draw_scree(vr_report *report, const double *eigenvalues, const double *chance,
                    size_t count);

/* A grid of the loadings, shaded by their size. */
vr_status vri_draw_loadings(vr_context *ctx, vr_report *report, const char *name, const char *title,
                            const vri_loadings *loadings);

/* Of the first two components of the subject's vri_scoring_model, which must have two. `shares`
 * are theirs of the variance. */
vr_status vri_draw_biplot(vr_context *ctx, const vri_subject *subject, vr_report *report,
                          const vri_loadings *loadings, const double shares[2]);

#endif
