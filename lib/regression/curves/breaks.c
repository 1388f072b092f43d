/* Searches over the ways to cut ascending points into segments.
 *
 * Separate lines come from dynamic programming (Bellman and Roth 1969, "Curve fitting by segmented
 * straight lines"). Joined lines never fit better than separate ones, so the same table bounds a
 * branch-and-bound search for them. That search also visits every fit near the best, which gives
 * the profile intervals of Hinkley (1971), "Inference in two-phase regression". */
#include "regression/curves/breaks.h"

#include <string.h>

#include "kernel/optimise/search.h"

enum {
    MAX_DISTINCT_X = 20000, /* for several breaks, whose table takes O(n^2) time */
    MAX_WORK = 200000000,   /* of one search, in points added to a line */
    WORK_PER_JOIN = 4,
    PROGRESS_STEP = 256
};

struct vri_break_search {
    vr_context *ctx;
    size_t n;
    const double *x;
    const double *y; /* less the first, which keeps the digits of a response far from 0 */
    const double *w;

    /* Separate lines. Both tables are indexed [k * n + i], for the points from i on with k breaks.
     */
    vri_line *tails; /* the one line from each point to the last */
    double *least_rss;
    size_t *second_segment; /* the point where it begins */

    /* Branch and bound, which calls `visit` for each set of cuts that may be below the ceiling. */
    vri_join_problem cuts;
    double ceiling;
    void (*visit)(vri_break_search *search);
    uint64_t work;

    vri_joins best;
    vri_interval *intervals;
};

static void add_point(vri_line *line, const vri_break_search *search, size_t i)
{
    vri_line_extend(line, search->x[i], search->y[i], search->w[i]);
}

/* Separate lines */

/* Fills the tables for the points from `first` on, by Bellman's recursion:
 * least(k, first) = the minimum over j of RSS(first..j) + least(k - 1, j + 1). */
static void tabulate_from(vri_break_search *search, size_t first, size_t most_breaks)
{
    const size_t n = search->n;
    vri_line head = {0};

    add_point(&head, search, first);
    for (size_t last = first + 1; last + 1 < n; last++) {
        add_point(&head, search, last);

        for (size_t k = 1; k <= most_breaks; k++) {
            const double rss = head.rss + search->least_rss[(k - 1) * n + last + 1];
            if (rss < search->least_rss[k * n + first]) {
                search->least_rss[k * n + first] = rss;
                search->second_segment[k * n + first] = last + 1;
            }
        }
    }
}

static vr_status tabulate_separate_lines(vri_break_search *search)
{
    const size_t n = search->n;
    const size_t count = search->cuts.count;
    vri_line tail = {0};

    for (size_t first = n; first--;) {
        add_point(&tail, search, first);
        search->tails[first] = tail;

        const bool has_two_points = first + 1 < n;
        search->least_rss[first] = has_two_points ? tail.rss : INFINITY;
        for (size_t k = 1; k <= count; k++)
            search->least_rss[k * n + first] = INFINITY;

        /* Past the first point, one break has been used to get there. */
        const size_t most_breaks = first > 0 ? count - 1 : count;
        if (most_breaks == 0)
            continue;

        if (first % PROGRESS_STEP == 0)
            VRI_TRY(vri_progress(search->ctx, "placing the breaks", 1 - (double)first / (double)n));
        tabulate_from(search, first, most_breaks);
    }
    return VR_OK;
}

/* Puts break k in the gap before the point `next`. */
static void cut_before(vri_break_search *search, size_t k, size_t next)
{
    search->cuts.ranges[k] = (vri_interval){.low = search->x[next - 1], .high = search->x[next]};
}

/* Completes the cuts with the line from `first` on. `rss` is that of the lines before it. */
static void end_with_tail(vri_break_search *search, size_t first, double rss)
{
    search->cuts.lines[search->cuts.count] = search->tails[first];
    search->cuts.separate_rss = rss + search->tails[first].rss;
}

/* Reads the best cuts from the tables, and puts each break midway in its gap. */
static void take_best_separate_lines(vri_break_search *search)
{
    vri_join_problem *cuts = &search->cuts;
    size_t first = 0;
    double rss = 0;

    for (size_t k = 0; k < cuts->count; k++) {
        const size_t next = search->second_segment[(cuts->count - k) * search->n + first];
        for (size_t i = first; i < next; i++)
            add_point(&cuts->lines[k], search, i);
        rss += cuts->lines[k].rss;
        cut_before(search, k, next);

        /* A row on a break belongs to the left, so the middle must not round up to the next x. */
        const vri_interval gap = cuts->ranges[k];
        const double middle = (gap.low + gap.high) / 2;
        search->best.at[k] = middle < gap.high ? middle : gap.low;
        first = next;
    }
    end_with_tail(search, first, rss);
}

/* Joined lines */

static bool is_exhausted(const vri_break_search *search)
{
    return search->work > MAX_WORK;
}

/* Tries each end for segment k, which begins at `first`. `rss` is that of the segments before. */
static vr_status branch(vri_break_search *search, size_t k, size_t first, double rss)
{
    const size_t n = search->n;
    const size_t later_breaks = search->cuts.count - 1 - k;
    const double *least_rss_after = search->least_rss + later_breaks * n;
    vri_line head = {0};

    add_point(&head, search, first);
    for (size_t next = first + 2; next < n && rss + head.rss < search->ceiling; next++) {
        add_point(&head, search, next - 1);
        search->work++;
        if (is_exhausted(search))
            break;
        if (!(rss + head.rss + least_rss_after[next] < search->ceiling))
            continue;

        search->cuts.lines[k] = head;
        cut_before(search, k, next);
        if (later_breaks == 0) {
            end_with_tail(search, next, rss + head.rss);
            search->visit(search);
            continue;
        }

        if (k == 0)
            VRI_TRY(vri_progress(search->ctx, "joining the lines", (double)next / (double)n));
        VRI_TRY(branch(search, k + 1, next, rss + head.rss));
    }
    return VR_OK;
}

static void improve_joins(vri_break_search *search, const vri_join_problem *cuts, vri_joins *best)
{
    search->work += WORK_PER_JOIN * cuts->count * vri_improve_joins(cuts, best);
}

static void lower_the_ceiling(vri_break_search *search)
{
    improve_joins(search, &search->cuts, &search->best);
    search->ceiling = search->best.rss;
}

static vr_status find_best_joins(vri_break_search *search)
{
    search->best.rss = INFINITY;
    search->visit = lower_the_ceiling;

    lower_the_ceiling(search); /* the best separate lines give a first one */
    VRI_TRY(branch(search, 0, 0, 0));

    if (is_exhausted(search))
        return vri_fail(search->ctx, VR_ERROR_LIMIT,
                        "too many placings of %zu joined breaks fit about as well; lower "
                        "'count', or give 'breaks'",
                        search->cuts.count);
    return VR_OK;
}

static vr_status open_search(vr_context *ctx, const vri_points *groups, size_t count,
                             vri_break_search *search)
{
    const size_t n = groups->n;
    double *y = VRI_SCRATCH(ctx, double, n);
    *search = (vri_break_search){
        .ctx = ctx,
        .n = n,
        .x = groups->x,
        .y = y,
        .w = groups->w,
        .tails = VRI_SCRATCH(ctx, vri_line, n),
        .least_rss = VRI_SCRATCH(ctx, double, (count + 1) * n),
        .second_segment = VRI_SCRATCH(ctx, size_t, (count + 1) * n),
        .cuts.count = count,
    };
    VRI_ALLOCATED(y && search->tails && search->least_rss && search->second_segment);

    for (size_t i = 0; i < n; i++)
        y[i] = groups->y[i] - groups->y[0];
    return VR_OK;
}

vr_status vri_find_breaks(vr_context *ctx, const vri_points *groups, size_t count, bool continuous,
                          double *breaks, vri_break_search **out)
{
    const size_t n = groups->n;
    const size_t segments = count + 1;
    if (n < 2 * segments)
        return vri_fail(ctx, VR_ERROR_DATA, "too few distinct x: %zu, where %zu segments need %zu",
                        n, segments, 2 * segments);
    if (count > 1 && n > MAX_DISTINCT_X)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "several breaks can be estimated among at most %d distinct x, not %zu; "
                        "round x, or give 'breaks'",
                        MAX_DISTINCT_X, n);

    vri_break_search *search = VRI_SCRATCH(ctx, vri_break_search, 1);
    VRI_ALLOCATED(search);
    VRI_TRY(open_search(ctx, groups, count, search));

    VRI_TRY(tabulate_separate_lines(search));
    if (!isfinite(search->least_rss[count * n]))
        return vri_fail(ctx, VR_ERROR_DATA, "the data are too large or small; change their units");

    take_best_separate_lines(search);
    if (continuous)
        VRI_TRY(find_best_joins(search));

    memcpy(breaks, search->best.at, count * sizeof *breaks);
    *out = search;
    return VR_OK;
}

/* Profile intervals */

/* One break, to be moved towards one end of its gap while the others take their best places. */
typedef struct moved_break {
    vri_break_search *search;
    size_t k;
    double end;
} moved_break;

/* The least RSS with the break between x and that end, less the ceiling. It rises steadily as x
 * nears the end, which the profile itself need not do. */
static double excess_beyond(double x, void *user)
{
    const moved_break *moved = user;
    vri_join_problem cuts = moved->search->cuts;
    vri_joins joins = {.rss = INFINITY};

    cuts.ranges[moved->k] = (vri_interval){.low = fmin(x, moved->end), .high = fmax(x, moved->end)};
    improve_joins(moved->search, &cuts, &joins);
    return joins.rss - moved->search->ceiling;
}

/* How far break k can go towards `end` within the ceiling, given that it can be at `from`. */
static double farthest_place(vri_break_search *search, size_t k, double from, double end)
{
    moved_break moved = {.search = search, .k = k, .end = end};
    if (excess_beyond(end, &moved) <= 0)
        return end;

    const double root = vri_find_root(excess_beyond, &moved, from, end);
    return isnan(root) ? from : root; /* no root: `from` is on the ceiling, to rounding */
}

static void widen_intervals(vri_break_search *search)
{
    const vri_join_problem *cuts = &search->cuts;
    vri_interval *intervals = search->intervals;

    bool could_widen = false;
    for (size_t k = 0; k < cuts->count; k++)
        if (cuts->ranges[k].low < intervals[k].low || cuts->ranges[k].high > intervals[k].high)
            could_widen = true;
    if (!could_widen)
        return;

    vri_joins joins = {.rss = search->ceiling};
    improve_joins(search, cuts, &joins);
    if (!(joins.rss < search->ceiling))
        return;

    for (size_t k = 0; k < cuts->count; k++) {
        const vri_interval gap = cuts->ranges[k];
        vri_interval *interval = &intervals[k];

        if (gap.low < interval->low)
            interval->low = fmin(interval->low, farthest_place(search, k, joins.at[k], gap.low));
        if (gap.high > interval->high)
            interval->high = fmax(interval->high, farthest_place(search, k, joins.at[k], gap.high));
    }
}

vr_status vri_profile_breaks(vri_break_search *search, double allowed_rise, vri_interval *intervals)
{
    const size_t count = search->cuts.count;
    const size_t n = search->n;

    for (size_t k = 0; k < count; k++)
        intervals[k] = (vri_interval){.low = search->best.at[k], .high = search->best.at[k]};

    search->intervals = intervals;
    search->ceiling = search->best.rss + allowed_rise;
    search->visit = widen_intervals;
    search->work = 0;
    VRI_TRY(branch(search, 0, 0, 0));

    /* A line through the one outermost point fits it exactly, wherever in its gap the break is. */
    if (intervals[0].low <= search->x[1])
        intervals[0].low = search->x[0];
    if (intervals[count - 1].high >= search->x[n - 2])
        intervals[count - 1].high = search->x[n - 1];

    for (size_t k = 0; is_exhausted(search) && k < count; k++)
        intervals[k] = (vri_interval){.low = NAN, .high = NAN};
    return VR_OK;
}
