/* What follows from fitting a model again with some of its coefficients held: tests of its terms,
 * and profile intervals. Coefficients are numbered as in its vri_estimates. */
#ifndef VRI_RESTRICTION_H
#define VRI_RESTRICTION_H

#include "formula/design.h"
#include "model/estimates.h"

typedef struct vri_restriction {
    const bool *is_held;
    /* NULL to hold them at zero, and search afresh for the others. Otherwise it has the held values
     * and a start for the others, which the result replaces. */
    vri_dd *coefficients;
    bool is_local; /* if the likelihood has several peaks, the one nearest that start will do */
} vri_restriction;

/* The least objective that was found, which is the deviance plus any penalty. */
typedef struct vri_restricted_fit {
    double objective;
    double rank;
} vri_restricted_fit;

/* A model while its rows are at hand. */
typedef struct vri_refitter {
    const vr_model *model;
    const vri_dd *coefficients; /* of the full fit */
    vri_restricted_fit full;
    double dispersion;

    void *user;
    vr_status (*refit)(void *user, vri_restriction restriction, vri_restricted_fit *out);
} vri_refitter;

/* Leaves nothing in scratch. Where there is no maximum, the result is NaN and not an error. */
vr_status vri_refit_restricted(vr_context *ctx, const vri_refitter *refitter,
                               vri_restriction restriction, vri_restricted_fit *out);

/* Likelihood-ratio tests of type 2, one for each term of the design: each is tested after all the
 * others that do not contain it. A model of several equations has the design's columns for each in
 * turn. */
vr_status vri_likelihood_ratio_tests(vr_context *ctx, const vri_refitter *refitter,
                                     vri_test *tests);

/* A coefficient's profile-likelihood interval, and the likelihood-ratio test that it is zero. */
typedef struct vri_profile {
    double low;
    double high;
    double p_value;
} vri_profile;

/* Fills in one for each coefficient. */
vr_status vri_profile_coefficients(vr_context *ctx, const vri_refitter *refitter,
                                   vri_profile *profiles);

#endif
