/* Building the tree of a hierarchical clustering. */
#ifndef VRI_LINKAGE_H
#define VRI_LINKAGE_H

#include "multivariate/distances.h"

/* Joins the clusters that hold objects a and b. */
typedef struct vri_join {
    size_t a;
    size_t b;
    double height;
} vri_join;

/* Each fills in n - 1 joins. Sorted stably by height they are in order, except under centroid
 * linkage, where they are in order as they stand. */
vr_status vri_agglomerate(vr_context *ctx, const vri_space *space, int32_t linkage,
                          vri_join *joins);
vr_status vri_divide(vr_context *ctx, const vri_space *space, vri_join *joins);

#endif
