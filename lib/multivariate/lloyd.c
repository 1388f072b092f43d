/* Lloyd's iteration, with the bounds of Hamerly (2010), "Making k-means even faster". */
#include "multivariate/lloyd.h"

#include <string.h>

#include "core/parallel.h"

enum { CHUNK = 16384, BATCH = 512, MAX_STEPS = 100000 };

typedef struct cluster {
    double size;
    double travel;       /* of its centre, over all steps */
    double other_travel; /* over all steps, of the other centre that moved most */
    double clearance;    /* half the way to the nearest other centre */
} cluster;

/* A point's bounds are kept net of its cluster's travels, so a step need not rewrite them. */
typedef struct bounds {
    double upper; /* on the distance to its centre, less `travel` */
    double lower; /* on the distance to any other, plus `other_travel` */
} bounds;

typedef struct move {
    uint32_t point; /* in its chunk */
    int32_t from;
} move;

typedef struct workspace {
    double *squares;
    move *moves;
    size_t move_count;
} workspace;

typedef struct lloyd {
    const vr_context *ctx;
    vri_matrix points, centres, sums;
    vri_tiled_points tiled;
    int32_t *labels;
    bounds *bounds;
    cluster *clusters;
    workspace *slots;
    size_t moved;
} lloyd;

/* Measures a point against every centre. In a tie it stays where it is. */
static void reassign(const lloyd *l, size_t i, workspace *w)
{
    const int32_t from = l->labels[i];
    int32_t to = from;
    VRI_BEST(l->ctx, vri_squared_distances)(&l->tiled, &VRI_AT(l->points, 0, i), w->squares);
    double least = w->squares[from], second = INFINITY;
    w->squares[from] = INFINITY;
    for (size_t k = 0; k < l->tiled.count; k++)
        second = w->squares[k] < second ? w->squares[k] : second;
    if (second < least) {
        for (to = 0; w->squares[to] != second;)
            to++;
        w->squares[to] = least;
        least = second, second = INFINITY;
        for (size_t k = 0; k < l->tiled.count; k++)
            second = w->squares[k] < second ? w->squares[k] : second;
        w->moves[w->move_count++] = (move){(uint32_t)(i % CHUNK), from};
    }
    l->labels[i] = to;
    l->bounds[i] =
        (bounds){sqrt(least) - l->clusters[to].travel, sqrt(second) + l->clusters[to].other_travel};
}

static void assign_chunk(void *user, size_t task, size_t slot)
{
    const lloyd *l = user;
    const size_t end = vri_min_size(l->points.columns, (task + 1) * CHUNK);
    workspace w = l->slots[slot];
    w.move_count = 0;
    for (size_t first = task * CHUNK; first < end; first += BATCH) {
        size_t doubtful[BATCH], count = 0; /* listed first, so that their rows can be prefetched */
        for (size_t i = first; i < vri_min_size(end, first + BATCH); i++) {
            const cluster *c = &l->clusters[l->labels[i]];
            const double upper = l->bounds[i].upper + c->travel;
            doubtful[count] = i;
            count += (upper > c->clearance) & (upper > l->bounds[i].lower - c->other_travel);
        }
        for (size_t at = 0; at < count; at++) {
            const double *ahead = &VRI_AT(l->points, 0, doubtful[vri_min_size(at + 6, count - 1)]);
            for (size_t j = 0; j < l->points.rows; j += 8)
                __builtin_prefetch(ahead + j);
            __builtin_prefetch(ahead + l->points.rows - 1);
            reassign(l, doubtful[at], &w);
        }
    }
    l->slots[slot].move_count = w.move_count;
}

static void count_point(const lloyd *l, size_t i, size_t k, double sign)
{
    l->clusters[k].size += sign;
    for (size_t j = 0; j < l->points.rows; j++)
        VRI_AT(l->sums, j, k) += sign * VRI_AT(l->points, j, i);
}

static vr_status apply_moves(void *user, size_t task, size_t slot)
{
    lloyd *l = user;
    const workspace *w = &l->slots[slot];
    for (const move *m = w->moves; m < w->moves + w->move_count; m++) {
        const size_t i = task * CHUNK + m->point;
        count_point(l, i, (size_t)m->from, -1);
        count_point(l, i, (size_t)l->labels[i], 1);
    }
    l->moved += w->move_count;
    return VR_OK;
}

/* An empty cluster takes the point farthest from its centre, among those that can be spared. */
static void refill(lloyd *l, size_t empty)
{
    size_t farthest = 0;
    double most = -1;
    for (size_t i = 0; i < l->points.columns; i++) {
        const size_t k = (size_t)l->labels[i];
        const double square = vri_squared_distance(&VRI_AT(l->points, 0, i),
                                                   &VRI_AT(l->centres, 0, k), l->points.rows);
        if (square > most && l->clusters[k].size > 1)
            farthest = i, most = square;
    }
    memset(&VRI_AT(l->sums, 0, empty), 0, l->points.rows * sizeof(double));
    count_point(l, farthest, (size_t)l->labels[farthest], -1);
    count_point(l, farthest, empty, 1);
    l->labels[farthest] = (int32_t)empty;
    l->bounds[farthest] = (bounds){INFINITY, 0};
}

/* Sums afresh, without the rounding that moves leave behind. */
static void recount(const lloyd *l)
{
    memset(l->sums.values, 0, l->sums.rows * l->sums.columns * sizeof(double));
    for (size_t k = 0; k < l->centres.columns; k++)
        l->clusters[k].size = 0;
    for (size_t i = 0; i < l->points.columns; i++)
        count_point(l, i, (size_t)l->labels[i], 1);
}

static void move_centres(lloyd *l)
{
    const size_t count = l->centres.columns;
    double longest = 0, second = 0, *squares = l->slots->squares;
    size_t fastest = 0;
    for (size_t k = 0; k < count; k++)
        if (l->clusters[k].size == 0)
            refill(l, k);
    for (size_t k = 0; k < count; k++) {
        double square = 0;
        for (size_t j = 0; j < l->centres.rows; j++) {
            const double mean = VRI_AT(l->sums, j, k) / l->clusters[k].size;
            square += pow(mean - VRI_AT(l->centres, j, k), 2);
            VRI_AT(l->centres, j, k) = mean;
        }
        vri_tiled_points_set(&l->tiled, k, &VRI_AT(l->centres, 0, k));
        l->clusters[k].travel += sqrt(square);
        second = fmax(second, fmin(longest, sqrt(square)));
        if (sqrt(square) > longest)
            longest = sqrt(square), fastest = k;
    }
    for (size_t k = 0; k < count; k++) {
        cluster *c = &l->clusters[k];
        VRI_BEST(l->ctx, vri_squared_distances)(&l->tiled, &VRI_AT(l->centres, 0, k), squares);
        double least = INFINITY;
        for (size_t other = 0; other < count; other++)
            least = other != k && squares[other] < least ? squares[other] : least;
        c->clearance = sqrt(least) / 2;
        c->other_travel += k == fastest ? second : longest;
    }
}

vr_status vri_lloyd(vr_context *ctx, vri_matrix points, vri_matrix centres, int32_t *clusters)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const size_t n = points.columns, count = centres.columns, tasks = vri_divide_up(n, CHUNK);
    const size_t slots = vri_slots(ctx, tasks, CHUNK * sizeof(move) + count * sizeof(double));
    lloyd l = {.ctx = ctx,
               .points = points,
               .centres = centres,
               .labels = clusters,
               .bounds = VRI_SCRATCH(ctx, bounds, n),
               .clusters = VRI_SCRATCH(ctx, cluster, count),
               .slots = VRI_SCRATCH(ctx, workspace, slots)};
    VRI_ALLOCATED(l.bounds && l.clusters && l.slots);
    for (workspace *w = l.slots; w < l.slots + slots; w++) {
        w->squares = VRI_SCRATCH(ctx, double, vri_tiled_room(count) + VRI_TILE);
        w->moves = VRI_SCRATCH(ctx, move, vri_min_size(n, CHUNK));
        VRI_ALLOCATED(w->squares && w->moves);
    }
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, points.rows, count, &l.sums));
    VRI_TRY(vri_tiled_points_new(ctx, count, points.rows, &l.tiled));
    for (size_t k = 0; k < count; k++)
        vri_tiled_points_set(&l.tiled, k, &VRI_AT(centres, 0, k));
    for (size_t i = 0; i < n; i++)
        clusters[i] = 0, l.bounds[i].upper = INFINITY;

    vri_job job = {"assigning rows", tasks, slots, &l, assign_chunk, NULL};
    VRI_TRY(vri_run_job(ctx, &job));
    job.merge = apply_moves;
    recount(&l);
    for (int step = 0; step < MAX_STEPS; step++) {
        move_centres(&l);
        l.moved = 0;
        VRI_TRY(vri_run_job(ctx, &job));
        if (!l.moved) {
            recount(&l);
            move_centres(&l);
            vri_scratch_release(ctx, mark);
            return VR_OK;
        }
    }
    return vri_fail(ctx, VR_ERROR_CONVERGENCE, "the clusters did not settle in %d steps",
                    MAX_STEPS);
}
