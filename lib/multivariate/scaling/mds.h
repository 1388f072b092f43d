/* A fitted multidimensional scaling, as its charts read it. */
#ifndef VRI_MDS_H
#define VRI_MDS_H

#include "multivariate/scaling/smacof.h"

struct vr_mds {
    vr_model model;
    vri_matrix map;      /* a row an object */
    const char **labels; /* of the objects */
    vri_map_fit fit;

    /* The largest eigenvalues of classical scaling. */
    size_t eigenvalue_count;
    double *eigenvalues;
    double absolute_sum; /* of them all */
    const char **dimension_names;
};

static inline vri_space_options vri_mds_space_options(const vr_mds_options *options)
{
    return (vri_space_options){
        .variable_weights = options->variable_weights,
        .metric = options->metric,
        .standardize = options->standardize,
        .distances = options->distances,
    };
}

#endif
