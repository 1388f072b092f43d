/* Mann (1945), "Nonparametric tests against trend"; Sen (1968), "Estimates of the regression
 * coefficient based on Kendall's tau". A pair of points has a slope below b just when x - b t puts
 * them out of time order, so slopes are counted by sorting, and never all listed. */
#include <float.h>
#include <string.h>

#include "kernel/sort/sort.h"
#include "timeseries/series.h"

typedef struct points {
    size_t n;
    double *t;
    double *x;
    double range;   /* of x */
    double *room;   /* for n values */
    size_t *counts; /* room for n + 1 */
} points;

/* A trial slope, which divides the slopes of all the pairs in two. */
typedef struct cut {
    double slope;
    double below;  /* how many slopes are less */
    size_t *order; /* of x - slope t */
} cut;

/* The pairs that are out of order, by Fenwick's (1994) tree of counts. */
static uint64_t count_inversions(const size_t *order, size_t n, size_t *tree)
{
    uint64_t inversions = 0;
    memset(tree, 0, (n + 1) * sizeof *tree);

    for (size_t i = n; i-- > 0;) {
        for (size_t k = order[i]; k; k &= k - 1)
            inversions += tree[k];
        for (size_t k = order[i] + 1; k <= n; k += k & -k)
            tree[k]++;
    }
    return inversions;
}

static vr_status cut_at(vr_context *ctx, const points *p, double slope, cut *out)
{
    for (size_t i = 0; i < p->n; i++)
        p->room[i] = p->x[i] - slope * p->t[i];

    *out = (cut){.slope = slope};
    VRI_TRY(vri_order(ctx, p->room, p->n, &out->order));
    out->below = (double)count_inversions(out->order, p->n, p->counts);
    return VR_OK;
}

/* Sorting one cut's order into the other's, by insertion, swaps each pair whose slope lies between
 * them. Lists at most `most` of those slopes, and returns how many. */
static size_t list_slopes(const points *p, cut low, cut high, double *slopes, size_t most)
{
    size_t *rank = p->counts;
    for (size_t i = 0; i < p->n; i++)
        rank[high.order[i]] = i;

    size_t count = 0;
    for (size_t i = 1; i < p->n; i++) {
        for (size_t j = i; j > 0 && count < most; j--) {
            const size_t a = low.order[j - 1];
            const size_t b = low.order[j];
            if (rank[a] <= rank[b])
                break;

            /* Adding 0 turns a negative zero into a positive one. */
            slopes[count++] = (p->x[b] - p->x[a]) / (p->t[b] - p->t[a]) + 0.0;
            low.order[j - 1] = b;
            low.order[j] = a;
        }
    }
    return count;
}

/* Bisects until the slope of that rank is among few enough to list in `room` places, or until those
 * that are left differ only by rounding. The cuts' orders do not outlive it. */
static vr_status bracket_slope(vr_context *ctx, const points *p, double rank, size_t room, cut *low,
                               cut *high)
{
    enum { MOST_HALVINGS = 100 };
    const vri_mark start = vri_scratch_mark(ctx);

    *low = (cut){.slope = -2 * p->range};
    *high = (cut){.slope = 3 * p->range, .below = INFINITY};

    for (int i = 0; i < MOST_HALVINGS; i++) {
        const bool are_too_many = 2 * (high->below - low->below) > (double)room;
        const bool can_differ = high->slope - low->slope > 4 * DBL_EPSILON * fabs(low->slope);
        if (!are_too_many || !can_differ)
            break;

        cut middle;
        VRI_TRY(vri_progress(ctx, "Sen's slope", (double)i / MOST_HALVINGS));
        VRI_TRY(cut_at(ctx, p, (low->slope + high->slope) / 2, &middle));

        if (middle.below > rank)
            *high = middle;
        else
            *low = middle;
        vri_scratch_release(ctx, start);
    }
    return VR_OK;
}

/* The slope that has `rank` others before it. */
static vr_status select_slope(vr_context *ctx, const points *p, double rank, double *slope)
{
    const size_t room = 16 * p->n;
    const vri_mark start = vri_scratch_mark(ctx);

    cut low;
    cut high;
    VRI_TRY(bracket_slope(ctx, p, rank, room, &low, &high));
    VRI_TRY(cut_at(ctx, p, low.slope, &low));
    VRI_TRY(cut_at(ctx, p, high.slope, &high));

    double *slopes = VRI_SCRATCH(ctx, double, room);
    VRI_ALLOCATED(slopes);
    const size_t count = list_slopes(p, low, high, slopes, room);

    double *sorted;
    VRI_TRY(vri_sorted(ctx, slopes, count, &sorted));

    /* If they fill the room, they are all the same but for rounding. */
    const size_t place =
        count == room ? room / 2 : (size_t)fmin(rank - low.below, (double)count - 1);
    *slope = sorted[place];

    vri_scratch_release(ctx, start);
    return VR_OK;
}

/* Sen's slope is the median of the pairs' slopes. Its interval holds the middle `margin` of them.
 */
static vr_status find_slopes(vr_context *ctx, const points *p, double pairs, double margin,
                             vri_monotonic *out)
{
    VRI_TRY(select_slope(ctx, p, floor(pairs / 2), &out->slope));
    if (fmod(pairs, 2) == 0) {
        double lower;
        VRI_TRY(select_slope(ctx, p, pairs / 2 - 1, &lower));
        out->slope = (lower + out->slope) / 2;
    }

    const double outside = round((pairs - margin) / 2) - 1; /* on each side */
    if (outside < 0) {
        out->conf_low = -INFINITY;
        out->conf_high = INFINITY;
        return VR_OK;
    }

    VRI_TRY(select_slope(ctx, p, outside, &out->conf_low));
    return select_slope(ctx, p, pairs - 1 - outside, &out->conf_high);
}

static vr_status points_of(vr_context *ctx, const vri_series *x, points *p)
{
    *p = (points){
        .t = VRI_SCRATCH(ctx, double, x->n),
        .x = VRI_SCRATCH(ctx, double, x->n),
        .range = x->greatest - x->least,
        .room = VRI_SCRATCH(ctx, double, x->n),
        .counts = VRI_SCRATCH(ctx, size_t, x->n + 1),
    };
    VRI_ALLOCATED(p->t && p->x && p->room && p->counts);

    for (size_t t = 0; t < x->n; t++) {
        if (isnan(x->values[t]))
            continue;

        p->t[p->n] = (double)t;
        p->x[p->n] = x->values[t];
        p->n++;
    }
    return VR_OK;
}

/* Kendall's S, and what scales it. */
typedef struct kendall {
    double pairs;
    double tied_pairs;
    double s;
    double variance;
} kendall;

/* With no trend, var S = (f(n) - sum f(m)) / 18, where f(m) = m (m - 1) (2 m + 5) and the sum is
 * over the sizes m of the groups of tied values. */
static kendall kendall_of(const points *p, cut level)
{
    const double n = (double)p->n;
    kendall k = {.pairs = n * (n - 1) / 2};
    k.variance = k.pairs * (2 * n + 5) / 9;

    size_t first = 0; /* of a group of ties */
    for (size_t i = 1; i <= p->n; i++) {
        const bool is_tied = i < p->n && p->x[level.order[i]] == p->x[level.order[first]];
        if (is_tied)
            continue;

        const double m = (double)(i - first);
        k.tied_pairs += m * (m - 1) / 2;
        k.variance -= m * (m - 1) * (2 * m + 5) / 18;
        first = i;
    }

    k.s = k.pairs - k.tied_pairs - 2 * level.below;
    return k;
}

vr_status vri_monotonic_trend(vr_context *ctx, const vri_series *x, bool with_slope,
                              double conf_level, vri_monotonic *out)
{
    points p;
    cut level;
    VRI_TRY(points_of(ctx, x, &p));
    VRI_TRY(cut_at(ctx, &p, 0, &level));

    /* The correction for continuity moves S by 1 towards 0. */
    const kendall k = kendall_of(&p, level);
    const double z = k.s != 0 ? (k.s - copysign(1, k.s)) / sqrt(k.variance) : 0;

    *out = (vri_monotonic){
        .s = k.s,
        .tau = k.s / sqrt(k.pairs * (k.pairs - k.tied_pairs)),
        .statistic = z,
        .p_value = vri_p_value(vri_normal_tails(z), VR_TWO_SIDED),
        .critical = vri_t_critical(INFINITY, conf_level, VR_TWO_SIDED),
        .slope = NAN,
        .conf_low = NAN,
        .conf_high = NAN,
    };
    if (!with_slope)
        return VR_OK;

    /* A large level would cost x - slope t its digits, and taking it off is then exact. */
    const bool has_large_level = p.range < fmin(fabs(x->least), fabs(x->greatest));
    if (has_large_level)
        for (size_t i = 0; i < p.n; i++)
            p.x[i] -= x->least;

    return find_slopes(ctx, &p, k.pairs, out->critical * sqrt(k.variance), out);
}
