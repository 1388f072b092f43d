/* A fitted hierarchical clustering, as its report and charts read it. */
#ifndef VRI_HCLUST_H
#define VRI_HCLUST_H

#include "multivariate/cluster/tree.h"
#include "multivariate/fingerprint.h"

struct vr_hclust {
    vr_model model;
    vri_space space;
    vri_tree tree;
    size_t clusters;    /* into which the tree is cut; or 0 */
    const char **names; /* of the rows; NULL unless the option label is set */
    vri_fingerprint fingerprint;
};

vr_status vri_hclust_report(vr_context *ctx, const vr_model *model, vr_report *report);

#endif
