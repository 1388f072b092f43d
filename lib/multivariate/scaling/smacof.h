#ifndef VRI_SMACOF_H
#define VRI_SMACOF_H

#include "multivariate/space.h"

typedef struct vri_map_fit {
    double stress, s_stress, iterations;
    bool converged;
} vri_map_fit;

/* Improves a centred map, which has a row for each object, unless the method is classical; and
 * measures its fit to the dissimilarities, which are where vri_pair() says. */
vr_status vri_smacof(vr_context *ctx, const double *dissimilarities, const vr_mds_options *options,
                     vri_matrix map, vri_map_fit *fit);

/* The scratch that vri_smacof() takes for the pairs of n objects. */
size_t vri_smacof_bytes(size_t n, const vr_mds_options *options);

#endif
