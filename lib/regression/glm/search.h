/* Finding the maximum of a generalised linear model's likelihood. */
#ifndef VRI_GLM_SEARCH_H
#define VRI_GLM_SEARCH_H

#include "regression/glm/climb.h"

/* All of it is in scratch. */
typedef struct vri_glm_maximum {
    vri_glm_peak peak;
    bool has_several_peaks;

    /* Each aliased column of the expected information holds the combination of columns that
     * vanishes, and `products` give that its scale. */
    vri_least_squares information;
    vri_crossprod products;
} vri_glm_maximum;

/* Fails with VR_ERROR_DATA for separation, and with VR_ERROR_CONVERGENCE if the likelihood is
 * greatest on the edge of the mean's range or no maximum is found. Where there may be several
 * peaks, `start` is one more to climb from; it may be NULL. */
vr_status vri_glm_maximise(vr_context *ctx, const vri_glm_rows *rows, bool firth,
                           const vri_dd *start, vri_glm_maximum *out);

/* Some columns of a model, held at given values. */
typedef struct vri_glm_restriction {
    const vri_glm_maximum *full;
    const bool *is_held;
    const vri_dd *start; /* it has the held values; if it is NULL they are zero */
    bool is_local;       /* the peak nearest to the start will do */
} vri_glm_restriction;

/* The same under a restriction. Only its height is used, so a maximum on the edge is a result. */
vr_status vri_glm_maximise_within(vr_context *ctx, const vri_glm_rows *rows, bool firth,
                                  vri_glm_restriction restriction, vri_glm_peak *out);

#endif
