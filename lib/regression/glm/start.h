/* Where the search for a generalised linear model's maximum may start. Each start is a weighted
 * regression of the link of some guess at the means. */
#ifndef VRI_GLM_START_H
#define VRI_GLM_START_H

#include "kernel/random.h"
#include "regression/glm/problem.h"

/* The starts in order. From the last on, each number is another start through a few rows. */
enum {
    VRI_START_NEAR_RESPONSES, /* each mean is its response, drawn a quarter of the way to the centre
                               */
    VRI_START_FLAT,           /* each mean is the centre */
    VRI_START_TRIMMED,        /* as the first, without the rows of high leverage */
    VRI_START_AT_RESPONSES,
    VRI_START_UNWEIGHTED, /* the same, with no regard to the variance */
    VRI_START_FEW_ROWS
};

typedef struct vri_glm_starts {
    vri_glm_problem *q;
    double centre;      /* the mean response */
    const vri_dd *held; /* the held coefficients, with 0 for the others */

    /* The first two starts come from one regression, whose weights are mild. So it is also what
     * decides which columns are aliased. */
    vri_row_sums sums;
    vri_least_squares factor;
} vri_glm_starts;

/* Makes the first regression, and marks in the problem the columns that it finds aliased. */
vr_status vri_glm_starts_open(vri_glm_problem *q, double centre, const vri_dd *held,
                              vri_glm_starts *out);

vr_status vri_glm_start(const vri_glm_starts *starts, size_t number, vri_dd *beta);

/* The start that comes nearest to a multiple of a fit's linear predictor, with the held
 * coefficients as they are. At a multiple of 1, it is where the fit's own quadratic has its
 * restricted maximum. Unless `jitter` is NULL, it is then moved at random by a few standard errors
 * of a dispersion of 1. */
vr_status vri_glm_start_from_fit(const vri_glm_starts *starts, const vri_dd *fit, double multiple,
                                 vri_random *jitter, vri_dd *beta);

#endif
