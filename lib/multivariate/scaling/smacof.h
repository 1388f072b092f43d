/* Measuring and improving the fit of a map to dissimilarities. */
#ifndef VRI_SMACOF_H
#define VRI_SMACOF_H

#include "multivariate/distances.h"

typedef struct vri_map_fit {
    double stress;
    double s_stress;
} vri_map_fit;

/* Improves a centred map, which has a row for each object, unless the method is classical; and
 * measures its fit to the dissimilarities, which are where vri_pair() says. Fails with
 * VR_ERROR_CONVERGENCE if the stress does not settle. */
vr_status vri_smacof(vr_context *ctx, const double *dissimilarities, const vr_mds_options *options,
                     vri_matrix map, vri_map_fit *fit);

/* Between rows a and b of a map. */
static inline double vri_map_distance(vri_matrix map, size_t a, size_t b)
{
    double square = 0;
    for (size_t k = 0; k < map.columns; k++) {
        const double difference = VRI_AT(map, a, k) - VRI_AT(map, b, k);
        square += difference * difference;
    }
    return sqrt(square);
}

#endif
