/* A fitted canonical correlation, as its report and charts read it. */
#ifndef VRI_CANONICAL_H
#define VRI_CANONICAL_H

#include "multivariate/scatter.h"
#include "multivariate/scoring.h"

/* Of the formula's '~'. */
enum { VRI_LEFT_SIDE, VRI_RIGHT_SIDE, VRI_SIDES };

typedef struct vri_canonical_side {
    const char *name; /* "left" or "right" */
    size_t first;     /* among the variables of both sides, where the right comes first */
    vri_scatter scatter;
    vri_matrix raw; /* coefficients: a column a variate */
    vri_matrix standardised;
    const char **variate_names;
} vri_canonical_side;

struct vr_canonical {
    vri_scoring_model scoring;
    vri_canonical_side sides[VRI_SIDES];
    size_t count; /* of pairs of variates */
    double *correlations;
};

/* The correlations of a side's variables with its variates, in scratch. */
vr_status vri_canonical_loadings(vr_context *ctx, const vri_canonical_side *side,
                                 vri_matrix *loadings);

vr_status vri_canonical_report(vr_context *ctx, const vr_model *model, vr_report *report);

#endif
