/* Distances between points that space.c has prepared for their metric. */
#include "multivariate/distances.h"

#define MOST_DISTANCE_BYTES 2e10

enum { CACHE_LINE = 8 }; /* in doubles */

double vri_squared_distance(const double *a, const double *b, size_t p)
{
    double sum = 0;
    for (size_t j = 0; j < p; j++)
        sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sum;
}

static double manhattan_distance(const double *a, const double *b, size_t p)
{
    double sum = 0;
    for (size_t j = 0; j < p; j++)
        sum += fabs(a[j] - b[j]);
    return sum;
}

static double chebyshev_distance(const double *a, const double *b, size_t p)
{
    double largest = 0;
    for (size_t j = 0; j < p; j++)
        largest = fmax(largest, fabs(a[j] - b[j]));
    return largest;
}

double vri_space_distance(const vri_space *space, size_t a, size_t b)
{
    if (space->is_matrix)
        return VRI_AT(space->points, b, a);

    const size_t p = space->points.rows;
    const double *x = vri_matrix_column(space->points, a);
    const double *y = vri_matrix_column(space->points, b);

    switch (space->metric) {
    case VR_METRIC_MANHATTAN:
        return manhattan_distance(x, y, p);
    case VR_METRIC_CHEBYSHEV:
        return chebyshev_distance(x, y, p);
    case VR_METRIC_SQUARED:
        return vri_squared_distance(x, y, p);
    case VR_METRIC_COSINE:
    case VR_METRIC_CORRELATION:
        return vri_squared_distance(x, y, p) / 2; /* the points have length 1 */
    default:
        return sqrt(vri_squared_distance(x, y, p));
    }
}

vr_status vri_space_distances(vr_context *ctx, const vri_space *space, double **out)
{
    const double n = (double)space->n;
    const double bytes = n * (n - 1) / 2 * sizeof(double);
    if (bytes > fmin(MOST_DISTANCE_BYTES, (double)(SIZE_MAX / 2)))
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the distances between %zu rows need %.3g GB, which is too much; ward, "
                        "single and centroid linkage do not store them",
                        space->n, bytes / 1e9);

    *out = VRI_SCRATCH(ctx, double, vri_pair_count(space->n));
    VRI_ALLOCATED(*out);

    for (size_t b = 1; b < space->n; b++) {
        for (size_t a = 0; a < b; a++)
            (*out)[vri_pair(a, b)] = vri_space_distance(space, b, a);
        VRI_TRY(vri_progress(ctx, "measuring distances", pow((double)(b + 1) / n, 2)));
    }
    return VR_OK;
}

vr_status vri_tiled_points_new(vr_context *ctx, size_t count, size_t p, vri_tiled_points *out)
{
    const size_t size = vri_tiled_room(count) * p;
    double *room = VRI_SCRATCH(ctx, double, size + CACHE_LINE);
    VRI_ALLOCATED(room);

    const size_t to_next_line = -(uintptr_t)room / sizeof *room % CACHE_LINE;
    *out = (vri_tiled_points){.values = room + to_next_line, .count = count, .p = p};
    for (size_t i = 0; i < size; i++)
        out->values[i] = INFINITY;
    return VR_OK;
}

void vri_tiled_points_set(const vri_tiled_points *points, size_t i, const double *x)
{
    for (size_t j = 0; j < points->p; j++)
        *vri_tiled_at(points, i, j) = x[j];
}

static size_t object_at(const vri_distance_row *row, size_t place)
{
    return row->order ? row->order[place] : place;
}

vr_status vri_distance_row_new(vr_context *ctx, const vri_space *space, const size_t *order,
                               vri_distance_row *out)
{
    *out = (vri_distance_row){
        .ctx = ctx,
        .space = space,
        .order = order,
        .distances = VRI_SCRATCH(ctx, double, vri_tiled_room(space->n)),
    };
    VRI_ALLOCATED(out->distances);
    if (space->is_matrix || space->metric != VR_METRIC_EUCLIDEAN)
        return VR_OK;

    VRI_TRY(vri_tiled_points_new(ctx, space->n, space->points.rows, &out->points));
    for (size_t i = 0; i < space->n; i++)
        vri_tiled_points_set(&out->points, i, vri_matrix_column(space->points, object_at(out, i)));
    return VR_OK;
}

void vri_distance_row_fill(const vri_distance_row *row, size_t object, size_t first, size_t end)
{
    double *distances = row->distances;
    if (!row->points.values) {
        for (size_t i = first; i < end; i++)
            distances[i] = vri_space_distance(row->space, object, object_at(row, i));
        return;
    }

    /* The kernel takes whole tiles. */
    const size_t start = first / VRI_TILE * VRI_TILE;
    const vri_tiled_points tiles = {
        .values = vri_tiled_at(&row->points, start, 0),
        .count = end - start,
        .p = row->points.p,
    };
    const double *point = vri_matrix_column(row->space->points, object);
    VRI_BEST(row->ctx, vri_squared_distances)(&tiles, point, distances + start);

    for (size_t i = first; i < end; i++)
        distances[i] = sqrt(distances[i]);
}
