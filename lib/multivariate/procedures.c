#include "multivariate/common.h"

const vri_procedure *const vri_multivariate_procedures[] = {
    &vri_hotelling,   &vri_manova, &vri_discriminant,
    &vri_canonical,   &vri_pca,    &vri_factor_analysis,
    &vri_reliability, &vri_hclust, &vri_kmeans,
    &vri_mds,         NULL};
