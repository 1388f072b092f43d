#include "regression/curves/local.h"

enum { NODES = 16, SHORTEST_RUN = 48 };

/* Weights, and weights times y less the run's first, at the nodes. Run r has halves 2r and 2r+1. */
typedef struct vri_run {
    double w[NODES], wy[NODES];
} vri_run;

/* clang-format off */
static const double nodes[NODES] = { /* cos((2 k + 1) pi / 32) */
    0.9951847266721969, 0.9569403357322088, 0.881921264348355, 0.773010453362737,
    0.6343932841636455, 0.4713967368259978, 0.29028467725446233, 0.09801714032956077,
    -0.09801714032956077, -0.29028467725446233, -0.4713967368259978, -0.6343932841636455,
    -0.773010453362737, -0.881921264348355, -0.9569403357322088, -0.9951847266721969};
/* clang-format on */

static const struct {
    double peak, variance;
} kernels[] = {{0.3989422804014327, 1}, {0.75, 0.2},
               {0.5, 1.0 / 3},          {1, 1.0 / 6},
               {0.9375, 1.0 / 7},       {70.0 / 81, 35.0 / 243}};

double vri_kernel_sd(int32_t kernel)
{
    return sqrt(kernels[kernel].variance);
}

/* Shares a point at t, between -1 and 1, among the nodes, by barycentric Lagrange interpolation. */
static void spread(vri_run *run, double t, double w, double wy)
{
    double shares[NODES], total = 0;
    for (size_t k = 0; k < NODES; k++) {
        const double sine = fabs(nodes[(k + NODES / 2) % NODES]), gap = t - nodes[k];
        shares[k] = (k % 2 ? -sine : sine) / (gap == 0 ? 1e-100 : gap);
        total += shares[k];
    }
    for (size_t k = 0; k < NODES; k++) {
        run->w[k] += w * (shares[k] / total);
        run->wy[k] += wy * (shares[k] / total);
    }
}

static void build(vri_smoother *s, size_t r, size_t first, size_t end)
{
    const double *x = s->points.x, *y = s->points.y, *w = s->points.w;
    const double half = (x[end - 1] - x[first]) / 2;
    const size_t cuts[] = {first, first + (end - first) / 2, end};
    for (size_t side = 0; side < 2; side++) {
        const size_t from = cuts[side], to = cuts[side + 1];
        if (to - from < SHORTEST_RUN) {
            for (size_t i = from; i < to; i++)
                spread(&s->runs[r], (x[i] - x[first]) / half - 1, w[i], w[i] * (y[i] - y[first]));
            continue;
        }
        build(s, 2 * r + side, from, to);
        const vri_run *part = &s->runs[2 * r + side];
        for (size_t k = 0; k < NODES; k++) {
            const double offset = (x[from] - x[first]) + (x[to - 1] - x[from]) / 2 * (1 + nodes[k]);
            spread(&s->runs[r], offset / half - 1, part->w[k],
                   part->wy[k] + part->w[k] * (y[from] - y[first]));
        }
    }
}

vr_status vri_smoother_index(vr_context *ctx, vri_pool *pool, vri_smoother *smoother)
{
    size_t count = 1;
    for (size_t i = 0; i < smoother->points.n; i++)
        smoother->total_weight += smoother->points.w[i];
    for (size_t length = smoother->points.n; length >= SHORTEST_RUN; length -= length / 2)
        count *= 2;
    smoother->runs = VRI_NEW(ctx, pool, vri_run, count);
    VRI_ALLOCATED(smoother->runs);
    if (count > 1)
        build(smoother, 1, 0, smoother->points.n);
    return VR_OK;
}

/* Sums are about the nearest point, so that they keep their digits where it outweighs the rest. */
typedef struct query {
    const vri_smoother *smoother;
    double x, near_x, near_y;
    double near_u, reach; /* in bandwidths */
    size_t skip;
    double k[3], kk[3], ky[2]; /* kernel, its square, and kernel times y, by powers of distance */
} query;

/* The Gaussian is relative to the nearest point, so that it does not vanish far from the data. */
static double kernel_at(const query *q, double d)
{
    const double u = fabs(q->near_u + d), cube = 1 - u * u * u;
    switch (q->smoother->kernel) {
    case VR_KERNEL_GAUSSIAN:
        return exp(-d * (q->near_u + d / 2));
    case VR_KERNEL_EPANECHNIKOV:
        return fmax(1 - u * u, 0);
    case VR_KERNEL_UNIFORM:
        return 1;
    case VR_KERNEL_TRIANGULAR:
        return fmax(1 - u, 0);
    case VR_KERNEL_BIWEIGHT:
        return (1 - u * u) * (1 - u * u);
    default:
        return fmax(cube * cube * cube, 0);
    }
}

static void add(query *q, double offset, double w, double wy)
{
    const double d = offset / q->smoother->bandwidth, k = kernel_at(q, d), kw = k * w;
    q->k[0] += kw, q->k[1] += kw * d, q->k[2] += kw * d * d;
    q->kk[0] += k * kw, q->kk[1] += k * kw * d, q->kk[2] += k * kw * d * d;
    q->ky[0] += k * wy, q->ky[1] += k * wy * d;
}

/* Whether a polynomial can follow the kernel from u = a to b. */
static bool is_smooth(const query *q, double a, double b)
{
    const double farthest = fmax(-a, b);
    if (q->smoother->kernel == VR_KERNEL_GAUSSIAN)
        return (b - a) * fmax(farthest, 3) <= 4;
    return farthest < 1 && a * b >= 0 && b - a <= 0.5;
}

static void visit(query *q, size_t r, size_t first, size_t end)
{
    const double *x = q->smoother->points.x, *y = q->smoother->points.y, *w = q->smoother->points.w;
    const double h = q->smoother->bandwidth, a = (x[first] - q->x) / h, b = (x[end - 1] - q->x) / h;
    if (a > q->reach || b < -q->reach)
        return;
    if (end - first < SHORTEST_RUN) {
        for (size_t i = first; i < end; i++)
            if (i != q->skip && fabs(x[i] - q->x) / h <= q->reach)
                add(q, x[i] - q->near_x, w[i], w[i] * (y[i] - q->near_y));
    } else if (is_smooth(q, a, b) && (q->skip < first || q->skip >= end)) {
        const vri_run *run = &q->smoother->runs[r];
        for (size_t k = 0; k < NODES; k++)
            add(q, (x[first] - q->near_x) + (x[end - 1] - x[first]) / 2 * (1 + nodes[k]), run->w[k],
                run->wy[k] + run->w[k] * (y[first] - q->near_y));
    } else {
        visit(q, 2 * r, first, first + (end - first) / 2);
        visit(q, 2 * r + 1, first + (end - first) / 2, end);
    }
}

/* The Gaussian reaches until its weight is 1e-20 of the second nearest point's. */
static query aim(const vri_smoother *s, double x, size_t skip)
{
    const vri_points *p = &s->points;
    size_t low = 0, nearest = 0;
    for (size_t high = p->n; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (p->x[middle] < x)
            low = middle + 1;
        else
            high = middle;
    }
    double least = INFINITY, second = INFINITY;
    for (size_t i = low > 3 ? low - 3 : 0; i < vri_min_size(low + 3, p->n); i++) {
        const double distance = i == skip ? INFINITY : fabs(p->x[i] - x);
        second = fmin(second, fmax(least, distance));
        nearest = distance < least || (distance == least && p->x[i] < x) ? i : nearest;
        least = fmin(least, distance);
    }
    return (query){.smoother = s,
                   .x = x,
                   .near_x = p->x[nearest],
                   .near_y = p->y[nearest],
                   .near_u = (p->x[nearest] - x) / s->bandwidth,
                   .reach = s->kernel == VR_KERNEL_GAUSSIAN
                                ? hypot((s->linear ? second : least) / s->bandwidth, 9.6)
                                : 1,
                   .skip = skip};
}

vri_local vri_local_fit(const vri_smoother *s, double x, size_t skip)
{
    query q = aim(s, x, skip);
    visit(&q, 1, 0, s->points.n);
    const double scale = s->kernel == VR_KERNEL_GAUSSIAN ? exp(-q.near_u * q.near_u / 2) : 1;
    const double density =
        kernels[s->kernel].peak * scale * q.k[0] / s->bandwidth / s->total_weight;

    /* A row at distance d has the weight kernel times (level + tilt d). */
    const double centre = q.k[1] / q.k[0], sxx = q.k[2] - centre * q.k[1],
                 from = -q.near_u - centre;
    const bool alone = q.near_u == 0 && q.k[2] < 1e-140;
    const double tilt = !s->linear || alone ? 0 : sxx > 1e-140 ? from / sxx : NAN;
    const double level = 1 / q.k[0] - tilt * centre;
    if (!(q.k[0] > 0))
        return (vri_local){NAN, NAN, NAN, density};
    const double variance = level * level * q.kk[0] + tilt * (2 * level * q.kk[1] + tilt * q.kk[2]);
    return (vri_local){q.near_y + level * q.ky[0] + tilt * q.ky[1], fabs(variance),
                       (level - tilt * q.near_u) / scale, density};
}
