/* Distances between the objects of a space: of one pair, from one to many, or of all pairs. */
#ifndef VRI_DISTANCES_H
#define VRI_DISTANCES_H

#include "kernel/neighbours.h"
#include "multivariate/space.h"

double vri_squared_distance(const double *a, const double *b, size_t p);

double vri_space_distance(const vri_space *space, size_t a, size_t b);

static inline size_t vri_pair_count(size_t n)
{
    return n * (n - 1) / 2;
}

/* The place of two different objects, in either order, in a list of all pairs. */
static inline size_t vri_pair(size_t a, size_t b)
{
    return a < b ? vri_pair_count(b) + a : vri_pair_count(a) + b;
}

/* Every distance, in scratch, where vri_pair() says. */
vr_status vri_space_distances(vr_context *ctx, const vri_space *space, double **out);

/* Room for `count` points, all at infinity. */
vr_status vri_tiled_points_new(vr_context *ctx, size_t count, size_t p, vri_tiled_points *out);
void vri_tiled_points_set(const vri_tiled_points *points, size_t i, const double *x);

/* A row of the distance matrix, which is filled faster than by vri_space_distance(). */
typedef struct vri_distance_row {
    const vr_context *ctx;
    const vri_space *space;
    const size_t *order;     /* the object at each place; NULL for their own order */
    vri_tiled_points points; /* in that order; no values unless the metric is Euclidean */
    double *distances;
} vri_distance_row;

vr_status vri_distance_row_new(vr_context *ctx, const vri_space *space, const size_t *order,
                               vri_distance_row *out);

/* Sets distances[first] to distances[end - 1], from an object to those at these places. */
void vri_distance_row_fill(const vri_distance_row *row, size_t object, size_t first, size_t end);

#endif
