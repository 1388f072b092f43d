/* The objects that are clustered or scaled: points with a metric, or a matrix of distances. */
#ifndef VRI_SPACE_H
#define VRI_SPACE_H

#include "multivariate/common.h"

typedef struct vri_space_options {
    vr_numbers variable_weights;
    int32_t metric;
    bool standardize;
    bool distances;
} vri_space_options;

/* The options that every analysis of a space has, and those of one that takes any metric. */
#define VRI_SCALING_ROWS(T)                                                                        \
    VRI_FLAG(T, standardize, "first give each variable mean 0 and SD 1"),                          \
        VRI_NUMBERS(T, variable_weights, 0, VRI_POSITIVE,                                          \
                    "each multiplies its variable's squared differences")
#define VRI_DISTANCE_ROWS(T)                                                                       \
    VRI_CHOICE(T, metric, "euclidean|squared|manhattan|chebyshev|cosine|correlation|mahalanobis",  \
               "the distance between rows"),                                                       \
        VRI_FLAG(T, distances, "the variables are a matrix of distances"), VRI_SCALING_ROWS(T),    \
        VRI_VARIABLE(T, label, "a variable that names the rows")

typedef struct vri_space {
    vri_design design;
    size_t n;
    int32_t metric;
    bool is_matrix;
    vri_matrix points; /* a column an object: its coordinates, or its distances */
    vri_dd *centre;    /* a coordinate starts as (x - centre) scale */
    double *scales;
} vri_space;

/* The design, centre and scales go in `pool`, and the points in scratch. */
vr_status vri_space_open(vr_context *ctx, vri_pool *pool, const vri_frame *frame,
                         const vri_space_options *options, vri_space *out);

/* As vri_require_matrix_room(), for the copy of the rows that a space holds; or for the distances
 * between them, if those are to be stored and are larger. */
vr_status vri_space_require_room(vr_context *ctx, const vri_frame *frame, bool stores_distances);

/* By the option label, or where there is none, by a matrix's variables or the rows' numbers. */
vr_status vri_name_rows(vr_context *ctx, vri_pool *pool, const vri_frame *frame, bool is_matrix,
                        const char ***names);

#endif
