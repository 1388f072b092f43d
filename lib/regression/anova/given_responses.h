/* A source of predictors, and after them responses that are held in memory. */
#ifndef VRI_GIVEN_RESPONSES_H
#define VRI_GIVEN_RESPONSES_H

#include "kernel/linalg/block.h"
#include "kernel/linalg/matrix.h"

typedef struct vri_given_responses {
    vri_source source;
    const vri_source *predictors;
    vri_matrix hi; /* a column for each response */
    vri_matrix lo; /* their low parts; it may have no values */
} vri_given_responses;

/* The result points to all three. */
vri_given_responses vri_with_responses(const vri_source *predictors, vri_matrix hi, vri_matrix lo);

#endif
