/* Lloyd's iteration: each point goes to its nearest centre, and each centre to its points' mean.
 *
 * Bounds spare most of the distances: Hamerly (2010), "Making k-means even faster", with one more
 * for the second centre, as in Drake and Hamerly (2012). A point's margin over another centre is
 * how much nearer its own is. By the triangle inequality a margin shrinks by no more than the two
 * centres travel, so the point need not be measured again until they have used it up. */
#include "multivariate/cluster/lloyd.h"

#include "core/parallel.h"

enum {
    CHUNK = 16384,       /* points in a task */
    BATCH = 2048,        /* points that are tested together */
    PREFETCH_AHEAD = 12, /* in points */
    CACHE_LINE = 8,      /* in doubles */
    MAX_STEPS = 100000
};

typedef struct cluster {
    double size;
    double travel; /* of its centre, over all steps */
} cluster;

/* A point's margins when it was last measured. The travels at that time are added in, so that a
 * step need not rewrite them. */
typedef struct margins {
    double over_second;
    double over_rest;
    int32_t second; /* the second nearest centre */
} margins;

typedef struct move {
    uint32_t point; /* in its chunk */
    int32_t from;
} move;

/* What one thread works in. */
typedef struct workspace {
    double *squares; /* from one point to each centre */
    move *moves;
    size_t move_count;
} workspace;

typedef struct iteration {
    const vr_context *ctx;
    vri_matrix points;
    int32_t *labels; /* each point's cluster */
    margins *margins;
    double *safe_until; /* by point: the `travel` before which it cannot change cluster */

    vri_matrix centres;
    vri_tiled_points tiled_centres;
    vri_matrix sums; /* of each cluster's points */
    cluster *clusters;
    double travel; /* the sum over steps of the longest move of any centre */

    workspace *slots;
    size_t moved; /* points, in this step */
} iteration;

/* Unlike fmin(), this is one instruction. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

/* Whether both margins still hold. A step takes at most twice its longest move from either, which
 * says for how long they are sure to. */
static bool renew_margins(const iteration *state, size_t i)
{
    const margins *own = &state->margins[i];
    const double over_second = own->over_second - state->clusters[own->second].travel;
    const double over_rest = own->over_rest - state->travel;
    const double margin = lesser(over_second, over_rest) - state->clusters[state->labels[i]].travel;

    state->safe_until[i] = state->travel + margin / 2;
    return margin >= 0;
}

/* A point's two nearest centres, with their squared distances. */
typedef struct ranking {
    int32_t first;
    int32_t second;
    double first_sq;
    double second_sq;
    double over_rest; /* the margin over all the others */
} ranking;

/* In a tie, a stays first. */
static ranking rank_pair(int32_t a, int32_t b, double a_sq, double b_sq)
{
    if (b_sq < a_sq)
        return (ranking){.first = b, .second = a, .first_sq = b_sq, .second_sq = a_sq};
    return (ranking){.first = a, .second = b, .first_sq = a_sq, .second_sq = b_sq};
}

/* Of a count that is a multiple of 4. Separate minima do not wait for each other. */
static double least_of(const double *values, size_t count)
{
    double a = INFINITY;
    double b = INFINITY;
    double c = INFINITY;
    double d = INFINITY;

    for (size_t k = 0; k < count; k += 4) {
        a = lesser(a, values[k]);
        b = lesser(b, values[k + 1]);
        c = lesser(c, values[k + 2]);
        d = lesser(d, values[k + 3]);
    }
    return lesser(lesser(a, b), lesser(c, d));
}

/* Measures point i against every centre. It starts from the last two nearest, which mostly still
 * are. `squares` is room for the distances. */
static ranking rank_all(const iteration *state, size_t i, double *squares)
{
    const vri_tiled_points *centres = &state->tiled_centres;
    const double *point = vri_matrix_column(state->points, i);
    VRI_BEST(state->ctx, vri_squared_distances)(centres, point, squares);

    const int32_t own = state->labels[i];
    const int32_t second = state->margins[i].second;
    ranking best = rank_pair(own, second, squares[own], second == own ? INFINITY : squares[second]);
    squares[own] = INFINITY;
    squares[second] = INFINITY;

    for (;;) {
        const double third_sq = least_of(squares, vri_tiled_room(centres->count));
        if (third_sq >= best.second_sq) {
            best.over_rest = sqrt(third_sq) - sqrt(best.first_sq);
            return best;
        }

        int32_t third = 0;
        while (squares[third] != third_sq)
            third++;

        /* The one that it displaces joins the rest, and cannot return. */
        squares[third] = best.second_sq;
        best = rank_pair(best.first, third, best.first_sq, third_sq);
    }
}

/* Measures point i against its last two nearest only, while its margin over the rest holds. */
static ranking rank_two(const iteration *state, size_t i, double over_rest)
{
    const int32_t own = state->labels[i];
    const int32_t second = state->margins[i].second;
    const double *point = vri_matrix_column(state->points, i);
    const double *a = vri_matrix_column(state->centres, (size_t)own);
    const double *b = vri_matrix_column(state->centres, (size_t)second);

    double squares[2];
    VRI_BEST(state->ctx, vri_squared_distance_to_two)(point, a, b, state->points.rows, squares);

    ranking best = rank_pair(own, second, squares[0], squares[1]);
    best.over_rest = over_rest;
    return best;
}

static void reassign(const iteration *state, size_t i, workspace *work)
{
    const int32_t from = state->labels[i];
    const double over_rest =
        state->margins[i].over_rest - state->travel - state->clusters[from].travel;
    const ranking best =
        over_rest >= 0 ? rank_two(state, i, over_rest) : rank_all(state, i, work->squares);

    /* The move is always written, and counted only if it is one: a branch would be mispredicted. */
    work->moves[work->move_count] = (move){.point = (uint32_t)(i % CHUNK), .from = from};
    work->move_count += best.first != from;
    state->labels[i] = best.first;

    const double over_second = sqrt(best.second_sq) - sqrt(best.first_sq);
    const double own_travel = state->clusters[best.first].travel;
    state->margins[i] = (margins){
        .over_second = over_second + own_travel + state->clusters[best.second].travel,
        .over_rest = best.over_rest + own_travel + state->travel,
        .second = best.second,
    };
    state->safe_until[i] = state->travel + lesser(over_second, best.over_rest) / 2;
}

/* Lists the points from `first` to `end` that may change cluster, and counts them. Each of the two
 * tests filters the list without a branch. */
static size_t list_candidates(const iteration *state, size_t first, size_t end, size_t *list)
{
    size_t due = 0;
    for (size_t i = first; i < end; i++) {
        list[due] = i;
        due += state->safe_until[i] < state->travel;
    }

    size_t count = 0;
    for (size_t at = 0; at < due; at++) {
        list[count] = list[at];
        count += !renew_margins(state, list[at]);
    }
    return count;
}

/* It is inlined by force, as a compiler may drop a call that only prefetches. */
static inline __attribute__((always_inline)) void prefetch_point(vri_matrix points, size_t i)
{
    const size_t last = points.rows - 1;
    for (size_t j = 0; j < last + CACHE_LINE; j += CACHE_LINE)
        __builtin_prefetch(&VRI_AT(points, vri_min_size(j, last), i));
}

static void assign_chunk(void *user, size_t task, size_t slot)
{
    /* These are copies, which the stores below cannot alias. */
    const iteration state = *(const iteration *)user;
    workspace work = state.slots[slot];
    work.move_count = 0;

    size_t candidates[BATCH] = {0};
    const size_t end = vri_min_size(state.points.columns, (task + 1) * CHUNK);
    for (size_t first = task * CHUNK; first < end; first += BATCH) {
        const size_t count =
            list_candidates(&state, first, vri_min_size(end, first + BATCH), candidates);

        for (size_t at = 0; at < count + PREFETCH_AHEAD; at++) {
            if (at < count)
                prefetch_point(state.points, candidates[at]);
            if (at >= PREFETCH_AHEAD)
                reassign(&state, candidates[at - PREFETCH_AHEAD], &work);
        }
    }

    state.slots[slot].move_count = work.move_count;
}

static void forget_margins(const iteration *state, size_t i)
{
    state->safe_until[i] = -INFINITY;
    state->margins[i].over_rest = -INFINITY;
}

/* Adds point i to cluster k if the sign is 1, and takes it away if it is -1. */
static void count_point(const iteration *state, size_t i, size_t k, double sign)
{
    state->clusters[k].size += sign;
    for (size_t j = 0; j < state->points.rows; j++)
        VRI_AT(state->sums, j, k) += sign * VRI_AT(state->points, j, i);
}

static vr_status apply_moves(void *user, size_t task, size_t slot)
{
    iteration *state = user;
    const workspace *work = &state->slots[slot];

    for (size_t at = 0; at < work->move_count; at++) {
        const size_t i = task * CHUNK + work->moves[at].point;
        count_point(state, i, (size_t)work->moves[at].from, -1);
        count_point(state, i, (size_t)state->labels[i], 1);
    }

    state->moved += work->move_count;
    return VR_OK;
}

static double square_to_own_centre(const iteration *state, size_t i)
{
    const double *centre = vri_matrix_column(state->centres, (size_t)state->labels[i]);
    return vri_squared_distance(vri_matrix_column(state->points, i), centre, state->points.rows);
}

/* An empty cluster takes the point farthest from its centre, among those that can be spared. */
static void refill_cluster(iteration *state, size_t empty)
{
    size_t farthest = 0;
    double greatest = -1;
    for (size_t i = 0; i < state->points.columns; i++) {
        const double square = square_to_own_centre(state, i);
        const bool can_be_spared = state->clusters[state->labels[i]].size > 1;
        if (square > greatest && can_be_spared) {
            farthest = i;
            greatest = square;
        }
    }

    memset(vri_matrix_column(state->sums, empty), 0, state->points.rows * sizeof(double));
    count_point(state, farthest, (size_t)state->labels[farthest], -1);
    count_point(state, farthest, empty, 1);
    state->labels[farthest] = (int32_t)empty;
    forget_margins(state, farthest);
}

/* Sums afresh, without the rounding that moves leave behind. */
static void recount(const iteration *state)
{
    memset(state->sums.values, 0, state->sums.rows * state->sums.columns * sizeof(double));
    for (size_t k = 0; k < state->centres.columns; k++)
        state->clusters[k].size = 0;

    for (size_t i = 0; i < state->points.columns; i++)
        count_point(state, i, (size_t)state->labels[i], 1);
}

/* Moves each centre to its mean. Returns the fall in the sum of squares. */
static double move_centres(iteration *state)
{
    const size_t count = state->centres.columns;
    for (size_t k = 0; k < count; k++)
        if (state->clusters[k].size == 0)
            refill_cluster(state, k);

    double longest = 0;
    double gain = 0;
    for (size_t k = 0; k < count; k++) {
        cluster *own = &state->clusters[k];
        double *centre = vri_matrix_column(state->centres, k);

        double square = 0;
        for (size_t j = 0; j < state->centres.rows; j++) {
            const double mean = VRI_AT(state->sums, j, k) / own->size;
            square += pow(mean - centre[j], 2);
            centre[j] = mean;
        }
        vri_tiled_points_set(&state->tiled_centres, k, centre);

        own->travel += sqrt(square);
        longest = fmax(longest, sqrt(square));
        gain += own->size * square;
    }

    state->travel += longest;
    return gain;
}

/* Whether a gain is less than this share of the sum of squares. That sum only falls, so it is
 * measured again only when its last value says yes. */
static bool is_slight(const iteration *state, double gain, double share, double *sum_sq)
{
    if (share == 0 || gain >= share * *sum_sq)
        return false;

    *sum_sq = 0;
    for (size_t i = 0; i < state->points.columns; i++)
        *sum_sq += square_to_own_centre(state, i);
    return gain < share * *sum_sq;
}

/* Makes the rest of a state that has its points, centres and labels. */
static vr_status prepare(vr_context *ctx, iteration *state, size_t slots)
{
    const size_t n = state->points.columns;
    const size_t p = state->points.rows;
    const size_t count = state->centres.columns;

    state->margins = VRI_SCRATCH(ctx, margins, n);
    state->safe_until = VRI_SCRATCH(ctx, double, n);
    state->clusters = VRI_SCRATCH(ctx, cluster, count);
    state->slots = VRI_SCRATCH(ctx, workspace, slots);
    VRI_ALLOCATED(state->margins && state->safe_until && state->clusters && state->slots);

    for (size_t slot = 0; slot < slots; slot++) {
        workspace *work = &state->slots[slot];
        work->squares = VRI_SCRATCH(ctx, double, vri_tiled_room(count));
        work->moves = VRI_SCRATCH(ctx, move, vri_min_size(n, CHUNK));
        VRI_ALLOCATED(work->squares && work->moves);
    }

    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, p, count, &state->sums));
    VRI_TRY(vri_tiled_points_new(ctx, count, p, &state->tiled_centres));
    for (size_t k = 0; k < count; k++)
        vri_tiled_points_set(&state->tiled_centres, k, vri_matrix_column(state->centres, k));

    for (size_t i = 0; i < n; i++) {
        state->labels[i] = 0;
        forget_margins(state, i);
    }
    return VR_OK;
}

vr_status vri_lloyd(vr_context *ctx, vri_matrix points, vri_matrix centres, double least_gain,
                    int32_t *clusters)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const size_t tasks = vri_divide_up(points.columns, CHUNK);
    const size_t slots =
        vri_slots(ctx, tasks, CHUNK * sizeof(move) + centres.columns * sizeof(double));

    iteration state = {.ctx = ctx, .points = points, .centres = centres, .labels = clusters};
    VRI_TRY(prepare(ctx, &state, slots));

    /* The first assignment is summed whole, and later ones by their moves. */
    vri_job job = {
        .stage = "assigning rows",
        .tasks = tasks,
        .slots = slots,
        .user = &state,
        .work = assign_chunk,
    };
    VRI_TRY(vri_run_job(ctx, &job));
    recount(&state);
    job.merge = apply_moves;

    double sum_sq = INFINITY;
    for (int step = 0; step < MAX_STEPS; step++) {
        const double gain = move_centres(&state);
        state.moved = 0;
        VRI_TRY(vri_run_job(ctx, &job));

        if (state.moved == 0 || is_slight(&state, gain, least_gain, &sum_sq)) {
            recount(&state);
            move_centres(&state);
            vri_scratch_release(ctx, mark);
            return VR_OK;
        }
    }

    return vri_fail(ctx, VR_ERROR_CONVERGENCE, "the clusters did not settle in %d steps",
                    MAX_STEPS);
}
