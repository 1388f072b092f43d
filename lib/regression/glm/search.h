/* Finding the maximum of a generalised linear model's likelihood. */
#ifndef VRI_GLM_SEARCH_H
#define VRI_GLM_SEARCH_H

#include "regression/glm/problem.h"

/* All of it is in scratch. */
typedef struct vri_glm_maximum {
    vri_dd *beta;
    double objective; /* the deviance, plus any penalty */
    double totals[VRI_ROW_TOTALS];
    double margin; /* from the edge of the range, outside which all the rows lie */
    size_t rank;
    int steps;

    /* The rest is set only by vri_glm_maximise(). Each aliased column of the expected information
     * holds the combination of columns that vanishes, and `products` give that its scale. */
    vri_least_squares information;
    vri_crossprod products;
} vri_glm_maximum;

/* Fails with VR_ERROR_DATA for separation, and with VR_ERROR_CONVERGENCE if the likelihood is
 * greatest on the edge of the mean's range or no maximum is found. */
vr_status vri_glm_maximise(vr_context *ctx, const vri_glm_rows *rows, bool firth,
                           vri_glm_maximum *out);

/* The same with some columns held, for a model whose full fit is known. They are held at zero,
 * unless `from` gives their values and a start for the others. */
vr_status vri_glm_maximise_within(vr_context *ctx, const vri_glm_rows *rows, bool firth,
                                  const bool *was_kept, const bool *is_held, const vri_dd *from,
                                  vri_glm_maximum *out);

#endif
