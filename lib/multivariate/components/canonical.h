#ifndef VRI_CANONICAL_H
#define VRI_CANONICAL_H

#include "multivariate/scatter.h"
#include "multivariate/scoring.h"

typedef struct vri_canonical_side {
    size_t first; /* among the variables of both sides */
    vri_scatter scatter;
    vri_matrix raw, standardised;
} vri_canonical_side;

struct vr_canonical {
    vri_scoring_model scoring;
    vri_canonical_side sides[2]; /* left and right */
    size_t count;
    double *correlations;
};

vr_status vri_canonical_store(vri_store *store, vr_model *model);

#endif
