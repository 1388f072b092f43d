/* Breaks at the global optimum. Separate lines come from dynamic programming (Bellman and Roth
 * 1969). A join lies on a data point, or where the separate lines cross (Hudson 1966); so joined
 * lines are found by branch and bound, since they never fit better than separate ones. */
#include <string.h>

#include "regression/curves/curve.h"

enum { MOST = VRI_MAX_ESTIMATED_BREAKS, MAX_VALUES = 20000, MAX_WORK = 200000000 };

typedef struct line {
    double weight, x, y, sxx, slope, rss; /* x and y are the means */
} line;

typedef struct search {
    vr_context *ctx;
    size_t n, count;
    const double *x, *y, *w;
    line *tails;   /* the line from each point to the last */
    double *bound; /* [k * n + i]: the least RSS from point i on, with k breaks */
    size_t *next;  /* where the second segment of that begins */
    line lines[MOST + 1];
    size_t cuts[MOST]; /* the first point after each break */
    double least, best[MOST];
    uint64_t work;
} search;

static double height(const line *l, double x)
{
    return l->y + l->slope * (x - l->x);
}

/* Of the line's heights at a and b, for unit variance. */
static double covariance(const line *l, double a, double b)
{
    return 1 / l->weight + (a - l->x) * (b - l->x) / l->sxx;
}

/* The RSS grows by a recursive residual, so nothing cancels. */
static void extend(line *l, const search *s, size_t i)
{
    const double x = s->x[i], w = s->w[i], error = s->y[i] - height(l, x);
    if (l->sxx > 0)
        l->rss += error * error / (1 / w + covariance(l, x, x));
    const double dx = x - l->x, share = w / (l->weight + w), gain = share * l->weight * dx;
    l->sxx += gain * dx;
    l->slope += l->sxx > 0 ? gain * error / l->sxx : 0;
    l->weight += w;
    l->x += share * dx;
    l->y += share * (s->y[i] - l->y);
}

static vr_status find_bounds(search *s)
{
    const size_t n = s->n;
    line tail = {0};
    for (size_t i = n; i--;) {
        extend(&tail, s, i);
        s->tails[i] = tail;
        s->bound[i] = i + 1 < n ? tail.rss : INFINITY;
        for (size_t k = 1; k <= s->count; k++)
            s->bound[k * n + i] = INFINITY;
        const size_t layers = s->count - (i > 0);
        if (layers && i % 256 == 0)
            VRI_TRY(vri_progress(s->ctx, "placing the breaks", 1 - (double)i / (double)n));
        line head = {0};
        for (size_t j = i; layers && j + 1 < n; j++) {
            extend(&head, s, j);
            for (size_t k = 1; j > i && k <= layers; k++)
                if (head.rss + s->bound[(k - 1) * n + j + 1] < s->bound[k * n + i]) {
                    s->bound[k * n + i] = head.rss + s->bound[(k - 1) * n + j + 1];
                    s->next[k * n + i] = j + 1;
                }
        }
    }
    return VR_OK;
}

/* Joins the lines at each knot that is not NaN, by Lagrange multipliers. Returns the rise in RSS.
 * The multipliers' equations are tridiagonal. */
static double join(const search *s, const double *knots, double *pull)
{
    double ratio[MOST + 1] = {0}, rise = 0, carried = 0, coupling = 0;
    for (size_t k = 0; k < s->count; k++) {
        const line *left = &s->lines[k], *right = left + 1;
        const double c = knots[k];
        if (isnan(c)) {
            pull[k] = carried = coupling = 0;
            continue;
        }
        const double pivot =
            covariance(left, c, c) + covariance(right, c, c) - (k ? coupling * ratio[k - 1] : 0);
        const double gap = height(left, c) - height(right, c) - coupling * carried;
        pull[k] = carried = gap / pivot;
        rise += gap * carried;
        coupling =
            k + 1 < s->count && !isnan(knots[k + 1]) ? -covariance(right, c, knots[k + 1]) : 0;
        ratio[k] = coupling / pivot;
    }
    for (size_t k = s->count - 1; k--;)
        pull[k] -= ratio[k] * pull[k + 1];
    return rise;
}

static double joined_height(const search *s, const double *knots, const double *pull, size_t k,
                            double x)
{
    const line *l = &s->lines[k];
    return height(l, x) -
           (k < s->count && !isnan(knots[k]) ? pull[k] * covariance(l, x, knots[k]) : 0) +
           (k && !isnan(knots[k - 1]) ? pull[k - 1] * covariance(l, x, knots[k - 1]) : 0);
}

/* If some free pair of lines does not cross within its gap, the best join is at one end of some
 * gap; so each is pinned in turn. Pinning only raises the RSS. */
static void try_joins(search *s, double rss, double *knots, size_t first_free)
{
    double pull[MOST] = {0}, breaks[MOST];
    const double total = rss + join(s, knots, pull);
    s->work += 4 * s->count;
    if (!(total < s->least))
        return;
    bool crossing = true;
    for (size_t k = 0; k < s->count; k++) {
        const double a = s->x[s->cuts[k] - 1], b = s->x[s->cuts[k]];
        const double at_a =
            joined_height(s, knots, pull, k, a) - joined_height(s, knots, pull, k + 1, a);
        const double at_b =
            joined_height(s, knots, pull, k, b) - joined_height(s, knots, pull, k + 1, b);
        breaks[k] = isnan(knots[k]) ? a + (b - a) * at_a / (at_a - at_b) : knots[k];
        crossing = crossing && breaks[k] >= a && breaks[k] <= b;
    }
    if (crossing) {
        s->least = total;
        memcpy(s->best, breaks, s->count * sizeof *breaks);
        return;
    }
    for (size_t k = first_free; k < s->count; k++) {
        for (size_t end = 0; end < 2; end++) {
            knots[k] = s->x[s->cuts[k] - end];
            try_joins(s, rss, knots, k + 1);
        }
        knots[k] = NAN;
    }
}

static void try_cuts(search *s, double rss)
{
    double knots[MOST];
    for (size_t k = 0; k < MOST; k++)
        knots[k] = NAN;
    s->lines[s->count] = s->tails[s->cuts[s->count - 1]];
    try_joins(s, rss + s->lines[s->count].rss, knots, 0);
}

static vr_status branch(search *s, size_t k, size_t first, double rss)
{
    line head = {0};
    for (size_t j = first; j + 1 < s->n && rss + head.rss < s->least; j++) {
        extend(&head, s, j);
        if (++s->work > MAX_WORK)
            return vri_fail(s->ctx, VR_ERROR_LIMIT,
                            "too many placings of %zu joined breaks fit about as well; lower "
                            "'count', or give 'breaks'",
                            s->count);
        if (j == first ||
            !(rss + head.rss + s->bound[(s->count - 1 - k) * s->n + j + 1] < s->least))
            continue;
        s->lines[k] = head;
        s->cuts[k] = j + 1;
        if (k + 1 == s->count) {
            try_cuts(s, rss + head.rss);
            continue;
        }
        if (!k)
            VRI_TRY(vri_progress(s->ctx, "joining the lines", (double)j / (double)s->n));
        VRI_TRY(branch(s, k + 1, j + 1, rss + head.rss));
    }
    return VR_OK;
}

static double *shifted(vr_context *ctx, const double *values, size_t n)
{
    double *copy = VRI_SCRATCH(ctx, double, n);
    for (size_t i = 0; copy && i < n; i++)
        copy[i] = values[i] - values[0];
    return copy;
}

vr_status vri_find_breaks(vr_context *ctx, const vri_points *groups, size_t count, bool continuous,
                          double *breaks)
{
    const size_t n = groups->n;
    if (n < 2 * (count + 1))
        return vri_fail(ctx, VR_ERROR_DATA, "too few distinct x: %zu, where %zu segments need %zu",
                        n, count + 1, 2 * (count + 1));
    if (count > 1 && n > MAX_VALUES)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "several breaks can be estimated among at most %d distinct x, not %zu; "
                        "round x, or give 'breaks'",
                        MAX_VALUES, n);
    search s = {ctx,
                n,
                count,
                groups->x,
                shifted(ctx, groups->y, n),
                groups->w,
                .tails = VRI_SCRATCH(ctx, line, n),
                .bound = VRI_SCRATCH(ctx, double, (count + 1) * n),
                .next = VRI_SCRATCH(ctx, size_t, (count + 1) * n),
                .least = INFINITY};
    VRI_ALLOCATED(s.y && s.tails && s.bound && s.next);
    VRI_TRY(find_bounds(&s));
    if (!isfinite(s.bound[count * n]))
        return vri_fail(ctx, VR_ERROR_DATA, "the data are too large or small; change their units");
    double rss = 0;
    for (size_t k = 0, first = 0; k < count; first = s.cuts[k++]) {
        s.cuts[k] = s.next[(count - k) * n + first];
        for (size_t i = first; i < s.cuts[k]; i++)
            extend(&s.lines[k], &s, i);
        rss += s.lines[k].rss;
        const double a = s.x[s.cuts[k] - 1], b = s.x[s.cuts[k]];
        s.best[k] = (a + b) / 2 < b ? (a + b) / 2 : a;
    }
    if (continuous) {
        try_cuts(&s, rss);
        VRI_TRY(branch(&s, 0, 0, 0));
    }
    memcpy(breaks, s.best, count * sizeof *breaks);
    return VR_OK;
}
