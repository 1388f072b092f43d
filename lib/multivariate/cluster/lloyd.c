/* Lloyd's iteration, with bounds that spare most distances: Hamerly (2010), "Making k-means even
 * faster", and one more for the second centre, as in Drake and Hamerly (2012). */
#include "multivariate/cluster/lloyd.h"

#include <string.h>

#include "core/parallel.h"

enum { CHUNK = 16384, BATCH = 2048, AHEAD = 12, MAX_STEPS = 100000 };

typedef struct cluster {
    double size;
    double travel; /* of its centre, over all steps */
} cluster;

/* By how much a point's own centre was nearer than others. The travels at that time are added in,
 * so that a step need not rewrite the leads. */
typedef struct bounds {
    double over_rival, over_rest;
    int32_t rival; /* the second nearest centre */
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
    double *safe_until; /* by point: the `travel` before which it cannot change cluster */
    double travel;      /* the sum over steps of the longest move of any centre */
    cluster *clusters;
    workspace *slots;
    size_t moved;
} lloyd;

/* Whether the leads still hold. A step takes at most twice its longest move from either. */
static bool is_safe(const lloyd *l, size_t i)
{
    const bounds *b = &l->bounds[i];
    const double over_rival = b->over_rival - l->clusters[b->rival].travel;
    const double over_rest = b->over_rest - l->travel;
    const double lead =
        (over_rival < over_rest ? over_rival : over_rest) - l->clusters[l->labels[i]].travel;
    l->safe_until[i] = l->travel + lead / 2;
    return lead >= 0;
}

typedef struct ranking {
    int32_t own, rival;
    double own_sq, rival_sq, over_rest;
} ranking;

/* In a tie the point's own centre stays first. */
static ranking rank_pair(int32_t own, int32_t rival, double own_sq, double rival_sq)
{
    return rival_sq < own_sq ? (ranking){rival, own, rival_sq, own_sq}
                             : (ranking){own, rival, own_sq, rival_sq};
}

/* Of a count that is a multiple of 4. Separate minima do not wait for each other. */
static double least_of(const double *values, size_t count)
{
    double a = INFINITY, b = INFINITY, c = INFINITY, d = INFINITY;
    for (const double *v = values; v < values + count; v += 4) {
        a = a < v[0] ? a : v[0], b = b < v[1] ? b : v[1];
        c = c < v[2] ? c : v[2], d = d < v[3] ? d : v[3];
    }
    a = a < b ? a : b, c = c < d ? c : d;
    return a < c ? a : c;
}

/* Starts from the last two nearest, which mostly still are. */
static ranking rank_all(const lloyd *l, size_t i, double *squares)
{
    const int32_t own = l->labels[i], rival = l->bounds[i].rival;
    VRI_BEST(l->ctx, vri_squared_distances)(&l->tiled, &VRI_AT(l->points, 0, i), squares);
    ranking r = rank_pair(own, rival, squares[own], rival == own ? INFINITY : squares[rival]);
    squares[own] = squares[rival] = INFINITY;
    for (;;) {
        const double third = least_of(squares, vri_tiled_room(l->tiled.count));
        if (third >= r.rival_sq) {
            r.over_rest = sqrt(third) - sqrt(r.own_sq);
            return r;
        }
        int32_t k = 0;
        while (squares[k] != third)
            k++;
        squares[k] = r.rival_sq; /* the one that it displaces joins the rest, and cannot return */
        r = rank_pair(r.own, k, r.own_sq, third);
    }
}

static ranking rank_two(const lloyd *l, size_t i, double over_rest)
{
    const int32_t own = l->labels[i], rival = l->bounds[i].rival;
    double squares[2];
    VRI_BEST(l->ctx, vri_squared_distance_to_two)
    (&VRI_AT(l->points, 0, i), &VRI_AT(l->centres, 0, (size_t)own),
     &VRI_AT(l->centres, 0, (size_t)rival), l->points.rows, squares);
    ranking r = rank_pair(own, rival, squares[0], squares[1]);
    r.over_rest = over_rest;
    return r;
}

static void reassign(const lloyd *l, size_t i, workspace *w)
{
    const int32_t from = l->labels[i];
    const double over_rest = l->bounds[i].over_rest - l->travel - l->clusters[from].travel;
    const ranking r = over_rest >= 0 ? rank_two(l, i, over_rest) : rank_all(l, i, w->squares);
    const double over_rival = sqrt(r.rival_sq) - sqrt(r.own_sq), travel = l->clusters[r.own].travel;
    w->moves[w->move_count] = (move){(uint32_t)(i % CHUNK), from};
    w->move_count += r.own != from;
    l->labels[i] = r.own;
    l->bounds[i] = (bounds){over_rival + travel + l->clusters[r.rival].travel,
                            r.over_rest + travel + l->travel, r.rival};
    l->safe_until[i] = l->travel + (over_rival < r.over_rest ? over_rival : r.over_rest) / 2;
}

/* Each test sifts a batch without branching, and the rows that are left can be fetched ahead. */
static void assign_chunk(void *user, size_t task, size_t slot)
{
    const lloyd shared = *(const lloyd *)user, *l = &shared; /* a copy, which stores cannot alias */
    const size_t end = vri_min_size(l->points.columns, (task + 1) * CHUNK);
    workspace w = l->slots[slot];
    size_t doubtful[BATCH] = {0};
    w.move_count = 0;
    for (size_t first = task * CHUNK; first < end; first += BATCH) {
        size_t due = 0, count = 0;
        for (size_t i = first; i < vri_min_size(end, first + BATCH); i++) {
            doubtful[due] = i;
            due += l->safe_until[i] < l->travel;
        }
        for (size_t at = 0; at < due; at++) {
            doubtful[count] = doubtful[at];
            count += !is_safe(l, doubtful[at]);
        }
        for (size_t at = 0; at < count + AHEAD; at++) {
            for (size_t j = 0; at < count && j < l->points.rows + 7; j += 8)
                __builtin_prefetch(
                    &VRI_AT(l->points, vri_min_size(j, l->points.rows - 1), doubtful[at]));
            if (at >= AHEAD)
                reassign(l, doubtful[at - AHEAD], &w);
        }
    }
    l->slots[slot].move_count = w.move_count;
}

static void forget_bounds(const lloyd *l, size_t i)
{
    l->safe_until[i] = l->bounds[i].over_rest = -INFINITY;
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

static double own_square(const lloyd *l, size_t i)
{
    return vri_squared_distance(&VRI_AT(l->points, 0, i),
                                &VRI_AT(l->centres, 0, (size_t)l->labels[i]), l->points.rows);
}

/* An empty cluster takes the point farthest from its centre, among those that can be spared. */
static void refill(lloyd *l, size_t empty)
{
    size_t farthest = 0;
    double most = -1;
    for (size_t i = 0; i < l->points.columns; i++) {
        const double square = own_square(l, i);
        if (square > most && l->clusters[l->labels[i]].size > 1)
            farthest = i, most = square;
    }
    memset(&VRI_AT(l->sums, 0, empty), 0, l->points.rows * sizeof(double));
    count_point(l, farthest, (size_t)l->labels[farthest], -1);
    count_point(l, farthest, empty, 1);
    l->labels[farthest] = (int32_t)empty;
    forget_bounds(l, farthest);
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

/* Gives the fall in the sum of squares. */
static double move_centres(lloyd *l)
{
    const size_t count = l->centres.columns;
    double longest = 0, gain = 0;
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
        longest = fmax(longest, sqrt(square));
        gain += l->clusters[k].size * square;
    }
    l->travel += longest;
    return gain;
}

/* The sum of squares only falls, so it is measured again only when the last one would do. */
static bool is_slight(const lloyd *l, double gain, double share, double *sum_sq)
{
    if (share == 0 || gain >= share * *sum_sq)
        return false;
    *sum_sq = 0;
    for (size_t i = 0; i < l->points.columns; i++)
        *sum_sq += own_square(l, i);
    return gain < share * *sum_sq;
}

double vri_lloyd_footprint(const vr_context *ctx, size_t n)
{
    const size_t moves = vri_min_size(n, CHUNK) * sizeof(move);
    const double slots = (double)vri_slots(ctx, vri_divide_up(n, CHUNK), moves);
    return (double)n + ((double)n * sizeof(bounds) + slots * (double)moves) / sizeof(double);
}

vr_status vri_lloyd(vr_context *ctx, vri_matrix points, vri_matrix centres, double least_gain,
                    int32_t *clusters)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const size_t n = points.columns, count = centres.columns, tasks = vri_divide_up(n, CHUNK);
    const size_t slots = vri_slots(ctx, tasks, CHUNK * sizeof(move) + count * sizeof(double));
    lloyd l = {.ctx = ctx,
               .points = points,
               .centres = centres,
               .labels = clusters,
               .bounds = VRI_SCRATCH(ctx, bounds, n),
               .safe_until = VRI_SCRATCH(ctx, double, n),
               .clusters = VRI_SCRATCH(ctx, cluster, count),
               .slots = VRI_SCRATCH(ctx, workspace, slots)};
    VRI_ALLOCATED(l.bounds && l.safe_until && l.clusters && l.slots);
    for (workspace *w = l.slots; w < l.slots + slots; w++) {
        w->squares = VRI_SCRATCH(ctx, double, vri_tiled_room(count));
        w->moves = VRI_SCRATCH(ctx, move, vri_min_size(n, CHUNK));
        VRI_ALLOCATED(w->squares && w->moves);
    }
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, points.rows, count, &l.sums));
    VRI_TRY(vri_tiled_points_new(ctx, count, points.rows, &l.tiled));
    for (size_t k = 0; k < count; k++)
        vri_tiled_points_set(&l.tiled, k, &VRI_AT(centres, 0, k));
    for (size_t i = 0; i < n; i++)
        clusters[i] = 0, forget_bounds(&l, i);

    vri_job job = {"assigning rows", tasks, slots, &l, assign_chunk, NULL};
    VRI_TRY(vri_run_job(ctx, &job));
    job.merge = apply_moves;
    recount(&l);
    double sum_sq = INFINITY;
    for (int step = 0; step < MAX_STEPS; step++) {
        const double gain = move_centres(&l);
        l.moved = 0;
        VRI_TRY(vri_run_job(ctx, &job));
        if (!l.moved || is_slight(&l, gain, least_gain, &sum_sq)) {
            recount(&l);
            move_centres(&l);
            vri_scratch_release(ctx, mark);
            return VR_OK;
        }
    }
    return vri_fail(ctx, VR_ERROR_CONVERGENCE, "the clusters did not settle in %d steps",
                    MAX_STEPS);
}
