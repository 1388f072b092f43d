/* Squared Euclidean distances, as the sum of (x[j] - y[j])^2, for the clustering methods. The
 * expansion |x|^2 - 2 x'y + |y|^2 would be quicker, but loses the digits of close points. */
#include "kernel/neighbours.h"

#include "kernel/simd/vector.h"

enum { VECTORS = VRI_TILE / LANES }; /* in a tile, with one point to a lane */

/* The squared distances from x to the points of the tile that starts at point `first`. */
static inline void measure_tile(const vri_tiled_points *points, size_t first, const double *x,
                                vec squares[VECTORS])
{
    const size_t p = points->p;
    const double *tile = points->values + first * p;

    UNROLLED
    for (size_t k = 0; k < VECTORS; k++)
        squares[k] = (vec){0};

    for (size_t j = 0; j < p; j++) {
        const vec coordinate = splat(x[j]);

        UNROLLED
        for (size_t k = 0; k < VECTORS; k++) {
            const vec gap = coordinate - load(tile + j * VRI_TILE + k * LANES);
            squares[k] = multiply_add(gap, gap, squares[k]);
        }
    }
}

static inline void store_tile(double *at, const vec squares[VECTORS])
{
    UNROLLED
    for (size_t k = 0; k < VECTORS; k++)
        store(at + k * LANES, squares[k]);
}

void VRI_BUILD(vri_squared_distances)(const vri_tiled_points *points, const double *x,
                                      double *squares)
{
    for (size_t first = 0; first < points->count; first += VRI_TILE) {
        vec tile_squares[VECTORS];
        measure_tile(points, first, x, tile_squares);
        store_tile(squares + first, tile_squares);
    }
}

void VRI_BUILD(vri_squared_distance_to_two)(const double *x, const double *a, const double *b,
                                            size_t p, double *squares)
{
    vec to_a = {0};
    vec to_b = {0};

    size_t j = 0;
    for (; j + LANES <= p; j += LANES) {
        const vec gap_a = load(x + j) - load(a + j);
        const vec gap_b = load(x + j) - load(b + j);
        to_a = multiply_add(gap_a, gap_a, to_a);
        to_b = multiply_add(gap_b, gap_b, to_b);
    }
    squares[0] = lane_sum(to_a);
    squares[1] = lane_sum(to_b);

    for (; j < p; j++) {
        squares[0] += (x[j] - a[j]) * (x[j] - a[j]);
        squares[1] += (x[j] - b[j]) * (x[j] - b[j]);
    }
}

/* Whether any point of the tile could cost less than `cost`. This multiplies where the cost itself
 * divides, which spares nearly every tile its divisions; a margin covers the different rounding. */
static inline bool may_cost_less(const vec squares[VECTORS], const double *spreads, size_t first,
                                 size_t self, double cost)
{
    const double margin = 1e-15;
    mask is_nearer = {0};

    UNROLLED
    for (size_t k = 0; k < VECTORS; k++) {
        const vec spread = spreads ? load(spreads + first + k * LANES) + spreads[self] : splat(1);
        is_nearer |= (mask)(squares[k] < spread * (cost * (1 + margin)));
    }
    return any_nonzero(is_nearer);
}

vri_neighbour VRI_BUILD(vri_nearest_point)(const vri_tiled_points *points, const double *spreads,
                                           size_t self, const double *x, vri_neighbour best)
{
    for (size_t first = 0; first < points->count && best.cost > 0; first += VRI_TILE) {
        vec tile_squares[VECTORS];
        measure_tile(points, first, x, tile_squares);
        if (!may_cost_less(tile_squares, spreads, first, self, best.cost))
            continue;

        double squares[VRI_TILE];
        store_tile(squares, tile_squares);

        for (size_t i = first; i < first + VRI_TILE; i++) {
            const double spread = spreads ? spreads[i] + spreads[self] : 1;
            const double cost = squares[i - first] / spread;

            if (cost < best.cost && i != self)
                best = (vri_neighbour){.index = i, .cost = cost};
        }
    }
    return best;
}
