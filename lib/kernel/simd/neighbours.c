#include "kernel/neighbours.h"

#include "kernel/simd/vector.h"

enum { VECTORS = VRI_TILE / LANES };

static inline void measure_tile(const double *tile, const double *x, size_t p, vec *squares)
{
    UNROLLED for (size_t k = 0; k < VECTORS; k++) squares[k] = (vec){0};
    for (size_t j = 0; j < p; j++) {
        const vec coordinate = splat(x[j]);
        UNROLLED for (size_t k = 0; k < VECTORS; k++)
        {
            const vec gap = coordinate - load(tile + j * VRI_TILE + k * LANES);
            squares[k] = multiply_add(gap, gap, squares[k]);
        }
    }
}

void VRI_BUILD(vri_squared_distances)(const vri_tiled_points *points, const double *x,
                                      double *squares)
{
    for (size_t first = 0; first < points->count; first += VRI_TILE) {
        vec sums[VECTORS];
        measure_tile(points->values + first * points->p, x, points->p, sums);
        UNROLLED for (size_t k = 0; k < VECTORS; k++) store(squares + first + k * LANES, sums[k]);
    }
}

void VRI_BUILD(vri_squared_distance_to_two)(const double *x, const double *a, const double *b,
                                            size_t p, double *squares)
{
    vec to_a = {0}, to_b = {0};
    size_t j = 0;
    for (; j + LANES <= p; j += LANES) {
        const vec from_a = load(x + j) - load(a + j), from_b = load(x + j) - load(b + j);
        to_a = multiply_add(from_a, from_a, to_a);
        to_b = multiply_add(from_b, from_b, to_b);
    }
    squares[0] = lane_sum(to_a), squares[1] = lane_sum(to_b);
    for (; j < p; j++) {
        squares[0] += (x[j] - a[j]) * (x[j] - a[j]);
        squares[1] += (x[j] - b[j]) * (x[j] - b[j]);
    }
}

vri_neighbour VRI_BUILD(vri_nearest_point)(const vri_tiled_points *points, const double *spreads,
                                           size_t self, const double *x, vri_neighbour best)
{
    for (size_t first = 0; first < points->count && best.cost > 0; first += VRI_TILE) {
        vec sums[VECTORS];
        measure_tile(points->values + first * points->p, x, points->p, sums);
        mask nearer = {0}; /* a generous test, which spares nearly every tile its divisions */
        UNROLLED for (size_t k = 0; k < VECTORS; k++)
        {
            const vec spread =
                spreads ? load(spreads + first + k * LANES) + spreads[self] : splat(1);
            nearer |= (mask)(sums[k] < spread * (best.cost * (1 + 1e-15)));
        }
        if (!any_nonzero(nearer))
            continue;
        double squares[VRI_TILE];
        UNROLLED for (size_t k = 0; k < VECTORS; k++) store(squares + k * LANES, sums[k]);
        for (size_t i = first; i < first + VRI_TILE; i++) {
            const double cost = squares[i - first] / (spreads ? spreads[i] + spreads[self] : 1);
            if (cost < best.cost && i != self)
                best = (vri_neighbour){i, cost};
        }
    }
    return best;
}
