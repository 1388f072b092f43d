/* Mann (1945), "Nonparametric tests against trend"; Sen (1968), "Estimates of the regression
 * coefficient based on Kendall's tau". A pair of points has a slope below b just when x - b t puts
 * them out of time order, so slopes are counted by sorting, and never all listed. */
#include <float.h>
#include <string.h>

#include "kernel/sort/sort.h"
#include "timeseries/series.h"

typedef struct points {
    size_t n;
    double *t, *x, *room;
    size_t *counts;
    double range;
} points;

typedef struct cut {
    double slope, below; /* how many slopes are less */
    size_t *order;       /* of x - slope t */
} cut;

static vr_status cut_at(vr_context *ctx, const points *p, double slope, cut *out)
{
    for (size_t i = 0; i < p->n; i++)
        p->room[i] = p->x[i] - slope * p->t[i];
    *out = (cut){.slope = slope};
    VRI_TRY(vri_order(ctx, p->room, p->n, &out->order));

    uint64_t inversions = 0; /* by Fenwick's (1994) tree */
    memset(p->counts, 0, (p->n + 1) * sizeof *p->counts);
    for (size_t i = p->n; i-- > 0;) {
        for (size_t k = out->order[i]; k; k &= k - 1)
            inversions += p->counts[k];
        for (size_t k = out->order[i] + 1; k <= p->n; k += k & -k)
            p->counts[k]++;
    }
    out->below = (double)inversions;
    return VR_OK;
}

/* Sorting one cut's order into the other's swaps each pair whose slope lies between them. */
static size_t list_slopes(const points *p, cut low, cut high, double *slopes, size_t most)
{
    size_t *rank = p->counts, *order = low.order, count = 0;
    for (size_t i = 0; i < p->n; i++)
        rank[high.order[i]] = i;
    for (size_t i = 1; i < p->n; i++)
        for (size_t j = i; j && rank[order[j - 1]] > rank[order[j]] && count < most; j--) {
            const size_t a = order[j - 1], b = order[j];
            slopes[count++] = (p->x[b] - p->x[a]) / (p->t[b] - p->t[a]) + 0.0;
            order[j - 1] = b, order[j] = a;
        }
    return count;
}

/* The slope that has `rank` others before it. */
static vr_status select_slope(vr_context *ctx, const points *p, double rank, double *slope)
{
    const size_t most = 16 * p->n;
    const vri_mark start = vri_scratch_mark(ctx);
    cut low = {.slope = -2 * p->range}, high = {.slope = 3 * p->range, .below = INFINITY}, middle;
    /* Past this many halvings, the slopes that are left differ only by rounding. */
    for (int i = 0; i < 100 && 2 * (high.below - low.below) > (double)most &&
                    high.slope - low.slope > 4 * DBL_EPSILON * fabs(low.slope);
         i++) {
        VRI_TRY(vri_progress(ctx, "Sen's slope", i / 100.0));
        VRI_TRY(cut_at(ctx, p, (low.slope + high.slope) / 2, &middle));
        *(middle.below > rank ? &high : &low) = middle;
        vri_scratch_release(ctx, start);
    }
    double *slopes = VRI_SCRATCH(ctx, double, most), *sorted;
    VRI_ALLOCATED(slopes);
    VRI_TRY(cut_at(ctx, p, low.slope, &low));
    VRI_TRY(cut_at(ctx, p, high.slope, &high));
    const size_t count = list_slopes(p, low, high, slopes, most);
    VRI_TRY(vri_sorted(ctx, slopes, count, &sorted));
    *slope = sorted[count == most ? most / 2 : (size_t)fmin(rank - low.below, (double)count - 1)];
    vri_scratch_release(ctx, start);
    return VR_OK;
}

static vr_status find_slopes(vr_context *ctx, const points *p, double pairs, double margin,
                             vri_monotonic *out)
{
    double lower;
    VRI_TRY(select_slope(ctx, p, floor(pairs / 2), &out->slope));
    if (fmod(pairs, 2) == 0) {
        VRI_TRY(select_slope(ctx, p, pairs / 2 - 1, &lower));
        out->slope = (lower + out->slope) / 2;
    }
    const double outside = round((pairs - margin) / 2) - 1;
    out->conf_low = -INFINITY, out->conf_high = INFINITY;
    if (outside < 0)
        return VR_OK;
    VRI_TRY(select_slope(ctx, p, outside, &out->conf_low));
    return select_slope(ctx, p, pairs - 1 - outside, &out->conf_high);
}

vr_status vri_monotonic_trend(vr_context *ctx, const vri_series *x, bool with_slope,
                              double conf_level, vri_monotonic *out)
{
    double *room = VRI_SCRATCH(ctx, double, 3 * x->n);
    size_t *counts = VRI_SCRATCH(ctx, size_t, x->n + 1);
    VRI_ALLOCATED(room && counts);
    points p = {0, room, room + x->n, room + 2 * x->n, counts, x->greatest - x->least};

    for (size_t t = 0; t < x->n; t++)
        if (!isnan(x->values[t]))
            p.t[p.n] = (double)t, p.x[p.n++] = x->values[t];

    cut level;
    VRI_TRY(cut_at(ctx, &p, 0, &level));
    const double n = (double)p.n, pairs = n * (n - 1) / 2;
    double tied = 0, variance = pairs * (2 * n + 5) / 9;
    for (size_t i = 1, first = 0; i <= p.n; i++)
        if (i == p.n || p.x[level.order[i]] != p.x[level.order[first]]) {
            const double size = (double)(i - first);
            tied += size * (size - 1) / 2;
            variance -= size * (size - 1) * (2 * size + 5) / 18;
            first = i;
        }
    const double s = pairs - tied - 2 * level.below;
    const double z = s ? (s - copysign(1, s)) / sqrt(variance) : 0;
    *out = (vri_monotonic){.s = s,
                           .tau = s / sqrt(pairs * (pairs - tied)),
                           .statistic = z,
                           .p_value = vri_p_value(vri_normal_tails(z), VR_TWO_SIDED),
                           .critical = vri_t_critical(INFINITY, conf_level, VR_TWO_SIDED),
                           .slope = NAN,
                           .conf_low = NAN,
                           .conf_high = NAN};
    if (!with_slope)
        return VR_OK;
    if (p.range < fmin(fabs(x->least), fabs(x->greatest))) /* then this is exact */
        for (size_t i = 0; i < p.n; i++)
            p.x[i] -= x->least;
    const double z_critical = vri_t_critical(INFINITY, conf_level, VR_TWO_SIDED);
    return find_slopes(ctx, &p, pairs, z_critical * sqrt(variance), out);
}
