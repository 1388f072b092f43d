/* One climb of a generalised linear model's likelihood, from a start to the top of its peak. */
#ifndef VRI_GLM_CLIMB_H
#define VRI_GLM_CLIMB_H

#include "regression/glm/start.h"

/* The tolerance where only the height of a peak is wanted, which it gives to about this much. */
#define VRI_HEIGHT_TOLERANCE 1e-10

/* Where a climb ended. */
typedef struct vri_glm_peak {
    vri_dd *beta;
    double objective; /* the deviance, plus any penalty */
    double totals[VRI_ROW_TOTALS];
    double margin; /* from the edge of the range, outside which all the rows lie */
    size_t rank;
    int steps;
} vri_glm_peak;

/* What all the climbs of one fit share. */
typedef struct vri_glm_climber {
    double centre;    /* a mean that the link can give, near the mean response */
    double tolerance; /* as in vri_newton */
    bool allows_edge; /* only the height is wanted, and the edge has one too */

    double first_margin;
    double last_margin;
    double stiffness; /* the least curvature outside a margin, times the margin */
} vri_glm_climber;

/* Refuses a response whose mean the link cannot give. */
vr_status vri_glm_climber_open(const vri_glm_problem *q, vri_glm_climber *out);

/* Climbs from peak->beta. Even with VR_ERROR_CONVERGENCE, the objective says how high it got. */
vr_status vri_glm_climb(const vri_glm_climber *climber, vri_glm_problem *q, vri_glm_peak *peak);

/* For a concave likelihood, which needs only one start: climbs from the better of the first two. */
vr_status vri_glm_climb_once(const vri_glm_climber *climber, const vri_glm_starts *starts,
                             vri_glm_peak *peak);

#endif
