/* Fisher scoring with step halving, for any likelihood whose step is a weighted regression. */
#ifndef VRI_SCORING_H
#define VRI_SCORING_H

#include <variate/glm.h>

#include "analysis/inference.h"
#include "formula/design.h"
#include "kernel/linalg/least_squares.h"

/* What one block found. A NaN deviance means that the coefficients are out of range. */
typedef struct vri_tally {
    double deviance, pearson;
    /* The weighted squares of the linear predictor, whose rounding limits the fit. */
    double magnitude;
    double gain, loss; /* the most that `step` moves a row towards, and from, certainty */
} vri_tally;

/* The source gives the columns and last the working residual, with the working weights, at `beta`.
 * It gives zeros for a column that is `masked`, and fills in its block's tally. */
typedef struct vri_scoring vri_scoring;
struct vri_scoring {
    vri_source source;
    vr_context *ctx;
    const char *const *names; /* of the source's columns */
    const size_t *families;
    bool intercept;     /* the constant column is in use */
    const bool *masked; /* NULL if none is */
    /* Optional: called for each beta before the pass. It may return a penalty to add. */
    vr_status (*prepare)(vri_scoring *self, double *penalty);

    vri_dd *beta;
    const vri_dd *step; /* NULL unless the source should measure gain and loss */
    bool exact;         /* plain doubles would lose too many digits */
    bool is_newton;     /* the information is the curvature, and the dispersion is 1 */
    vri_tally *tallies;

    /* At the last beta; in scratch. */
    vri_tally total;
    double objective;
    vri_crossprod sums;
    vri_least_squares fit;
    int iterations;
    const char *separating; /* set with VR_ERROR_DATA: the column that runs off to infinity */
};

extern const double vri_zero_strip[VRI_BLOCK];

/* Allocates beta, which is zero, and the tallies. */
vr_status vri_scoring_open(vri_scoring *s);

/* One pass at beta, and its regression. The objective is NaN if beta is out of range. */
vr_status vri_scoring_evaluate(vri_scoring *s, vri_pool *pool);

/* Moves beta by Newton's step, with an earlier fit's inverse information times `scale` in place of
 * its own. That takes a pass of O(rows columns). *size is the step's decrement; one that is not
 * small is not taken. */
vr_status vri_scoring_step_cheaply(vri_scoring *s, const vri_least_squares *earlier, double scale,
                                   double *size);

/* From beta, which must be in range, to the maximum. The last regression goes in the pool. */
vr_status vri_scoring_maximise(vri_scoring *s, vri_pool *pool);

/* The linear predictor of a block, to the precision that the fit needs. `room` is two strips. */
const double *vri_scoring_combine(const vri_scoring *s, const vri_block *block,
                                  const vri_dd *coefficients, size_t count, double *room);

#endif
