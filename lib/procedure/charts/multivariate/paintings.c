#include "procedure/charts/multivariate/painters.h"

const vri_painting vri_multivariate_paintings[] = {{"discriminant", vri_paint_discriminant},
                                                   {"canonical", vri_paint_canonical},
                                                   {"pca", vri_paint_pca},
                                                   {"factor", vri_paint_factor},
                                                   {"hclust", vri_paint_hclust},
                                                   {"kmeans", vri_paint_kmeans},
                                                   {"mds", vri_paint_mds},
                                                   {NULL}};
