/* Euclidean distances from one point to many. */
#ifndef VRI_NEIGHBOURS_H
#define VRI_NEIGHBOURS_H

#include "kernel/dispatch.h"

enum { VRI_TILE = 16 };

/* Points in tiles of VRI_TILE, each tile a coordinate at a time. Spare places hold infinity. */
typedef struct vri_tiled_points {
    double *values;
    size_t count;
    size_t p; /* coordinates of each */
} vri_tiled_points;

/* The count, rounded up to whole tiles. */
static inline size_t vri_tiled_room(size_t count)
{
    return vri_divide_up(count, VRI_TILE) * VRI_TILE;
}

/* Coordinate j of point i. */
static inline double *vri_tiled_at(const vri_tiled_points *points, size_t i, size_t j)
{
    const size_t tile = i / VRI_TILE;
    const size_t place_in_tile = i % VRI_TILE;
    return points->values + (tile * points->p + j) * VRI_TILE + place_in_tile;
}

typedef struct vri_neighbour {
    size_t index;
    double cost;
} vri_neighbour;

/* The squared distance from x to each point. `squares` needs vri_tiled_room() for them. */
VRI_KERNEL(void, vri_squared_distances, const vri_tiled_points *points, const double *x,
           double *squares);

/* The squared distances from x to a and to b, which have p coordinates each. */
VRI_KERNEL(void, vri_squared_distance_to_two, const double *x, const double *a, const double *b,
           size_t p, double *squares);

/* The point of least cost from point `self`, which is at x, if that is below best.cost; else
 * `best`. The cost is the squared distance, over the sum of the two `spreads` if they are given. */
VRI_KERNEL(vri_neighbour, vri_nearest_point, const vri_tiled_points *points, const double *spreads,
           size_t self, const double *x, vri_neighbour best);

#endif
