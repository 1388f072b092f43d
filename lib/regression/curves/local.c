/* Local constant and local linear regression, and the kernel density. Wand and Jones (1995),
 * "Kernel Smoothing", chapters 2 and 5; local.h describes the tree that makes them fast. */
#include "regression/curves/local.h"

#include <math.h>

enum {
    NODES = 16,
    SHORTEST_RUN = 48, /* fewer points than this are summed one by one */
    ROOT_RUN = 1,      /* run r has the halves 2r and 2r + 1 */
    NEIGHBOURS = 3     /* on each side of x, among which are the two nearest that are not skipped */
};

/* The Gaussian kernel falls to 1e-20 within this many bandwidths. */
#define GAUSSIAN_REACH 9.6

/* A weighted sum of squared distances below this is taken as 0. */
#define NO_SPREAD 1e-140

/* A run of points, as masses at the Chebyshev nodes of its range. */
typedef struct vri_run {
    double w[NODES];
    double wy[NODES]; /* weight times y, where y is less that of the run's first point */
} vri_run;

/* clang-format off */
static const double nodes[NODES] = { /* cos((2 k + 1) pi / 32) */
    0.9951847266721969, 0.9569403357322088, 0.881921264348355, 0.773010453362737,
    0.6343932841636455, 0.4713967368259978, 0.29028467725446233, 0.09801714032956077,
    -0.09801714032956077, -0.29028467725446233, -0.4713967368259978, -0.6343932841636455,
    -0.773010453362737, -0.881921264348355, -0.9569403357322088, -0.9951847266721969};
/* clang-format on */

static const struct {
    double peak; /* the density at 0 */
    double variance;
} kernels[] = {
    [VR_KERNEL_GAUSSIAN] = {.peak = 0.3989422804014327, .variance = 1},
    [VR_KERNEL_EPANECHNIKOV] = {.peak = 0.75, .variance = 0.2},
    [VR_KERNEL_UNIFORM] = {.peak = 0.5, .variance = 1.0 / 3},
    [VR_KERNEL_TRIANGULAR] = {.peak = 1, .variance = 1.0 / 6},
    [VR_KERNEL_BIWEIGHT] = {.peak = 0.9375, .variance = 1.0 / 7},
    [VR_KERNEL_TRICUBE] = {.peak = 70.0 / 81, .variance = 35.0 / 243},
};

double vri_kernel_sd(int32_t kernel)
{
    return sqrt(kernels[kernel].variance);
}

/* The tree */

/* The points from `first` up to `end`, and their place in the tree. */
typedef struct subtree {
    size_t run;
    size_t first;
    size_t end;
} subtree;

static subtree whole_tree(const vri_smoother *smoother)
{
    return (subtree){.run = ROOT_RUN, .first = 0, .end = smoother->points.n};
}

static subtree left_half(subtree tree)
{
    const size_t middle = tree.first + (tree.end - tree.first) / 2;
    return (subtree){.run = 2 * tree.run, .first = tree.first, .end = middle};
}

static subtree right_half(subtree tree)
{
    return (subtree){.run = 2 * tree.run + 1, .first = left_half(tree).end, .end = tree.end};
}

static bool is_leaf(subtree tree)
{
    return tree.end - tree.first < SHORTEST_RUN;
}

static double half_width(const double *x, subtree tree)
{
    return (x[tree.end - 1] - x[tree.first]) / 2;
}

/* Where node k of a run lies, measured from `origin`. */
static double node_offset(const double *x, subtree tree, size_t k, double origin)
{
    return (x[tree.first] - origin) + half_width(x, tree) * (1 + nodes[k]);
}

/* Shares a mass at t, between -1 and 1, among the nodes, by barycentric Lagrange interpolation
 * (Berrut and Trefethen 2004). Node k's share is in proportion to (-1)^k sin(angle k) / (t - node
 * k), where the node is the cosine of that angle. */
static void spread(vri_run *run, double t, double w, double wy)
{
    const double on_node = 1e-100; /* a gap that gives that node the whole mass */
    double shares[NODES];
    double total = 0;

    for (size_t k = 0; k < NODES; k++) {
        const double sine = fabs(nodes[(k + NODES / 2) % NODES]);
        const double gap = t - nodes[k];

        shares[k] = (k % 2 ? -sine : sine) / (gap == 0 ? on_node : gap);
        total += shares[k];
    }

    for (size_t k = 0; k < NODES; k++) {
        run->w[k] += w * (shares[k] / total);
        run->wy[k] += wy * (shares[k] / total);
    }
}

/* Adds one half of a run to its masses: that half's points if it is a leaf, and else its nodes. */
static void absorb_half(vri_smoother *smoother, subtree whole, subtree half)
{
    const double *x = smoother->points.x;
    const double *y = smoother->points.y;
    const double *w = smoother->points.w;
    const double first_x = x[whole.first];
    const double first_y = y[whole.first];
    const double radius = half_width(x, whole);
    vri_run *run = &smoother->runs[whole.run];

    if (is_leaf(half)) {
        for (size_t i = half.first; i < half.end; i++)
            spread(run, (x[i] - first_x) / radius - 1, w[i], w[i] * (y[i] - first_y));
        return;
    }

    const vri_run *part = &smoother->runs[half.run];
    for (size_t k = 0; k < NODES; k++) {
        const double wy = part->wy[k] + part->w[k] * (y[half.first] - first_y);
        spread(run, node_offset(x, half, k, first_x) / radius - 1, part->w[k], wy);
    }
}

static void build(vri_smoother *smoother, subtree tree)
{
    if (is_leaf(tree))
        return;

    build(smoother, left_half(tree));
    build(smoother, right_half(tree));
    absorb_half(smoother, tree, left_half(tree));
    absorb_half(smoother, tree, right_half(tree));
}

vr_status vri_smoother_index(vr_context *ctx, vri_pool *pool, vri_smoother *smoother)
{
    for (size_t i = 0; i < smoother->points.n; i++)
        smoother->total_weight += smoother->points.w[i];

    /* The right half is never the shorter, so it leads to the deepest level. */
    size_t run_count = 1;
    for (subtree tree = whole_tree(smoother); !is_leaf(tree); tree = right_half(tree))
        run_count *= 2;

    smoother->runs = VRI_NEW(ctx, pool, vri_run, run_count);
    VRI_ALLOCATED(smoother->runs);

    build(smoother, whole_tree(smoother));
    return VR_OK;
}

/* Kernel sums */

/* The sums for a fit at x. They are about the nearest point, so that they keep their digits where
 * it outweighs the rest. */
typedef struct local_sums {
    const vri_smoother *smoother;
    double x;
    size_t skip;
    double reach; /* of the kernel from x, in bandwidths */

    double nearest_x;
    double nearest_y;
    double nearest_u; /* its signed distance from x, in bandwidths */

    /* Element j is a sum of w d^j, for the weight w and the distance d from the nearest point in
     * bandwidths: times the kernel, times its square, and times the kernel and y - nearest_y. */
    double kernel[3];
    double kernel_squared[3];
    double kernel_y[2];
} local_sums;

/* The kernel over its peak, d bandwidths from the nearest point. The Gaussian is over its value at
 * that point instead, so that it does not vanish far from the data. */
static double kernel_at(const local_sums *sums, double d)
{
    const double u = fabs(sums->nearest_u + d);

    switch (sums->smoother->kernel) {
    case VR_KERNEL_GAUSSIAN:
        return exp(-d * (sums->nearest_u + d / 2));
    case VR_KERNEL_EPANECHNIKOV:
        return fmax(1 - u * u, 0);
    case VR_KERNEL_UNIFORM:
        return 1;
    case VR_KERNEL_TRIANGULAR:
        return fmax(1 - u, 0);
    case VR_KERNEL_BIWEIGHT:
        return (1 - u * u) * (1 - u * u);
    default: {
        const double base = 1 - u * u * u; /* tricube */
        return fmax(base * base * base, 0);
    }
    }
}

/* Adds a mass that lies `offset` from the nearest point. */
static void add_mass(local_sums *sums, double offset, double w, double wy)
{
    const double d = offset / sums->smoother->bandwidth;
    const double kernel = kernel_at(sums, d);
    const double weighted = kernel * w;

    sums->kernel[0] += weighted;
    sums->kernel[1] += weighted * d;
    sums->kernel[2] += weighted * d * d;

    sums->kernel_squared[0] += kernel * weighted;
    sums->kernel_squared[1] += kernel * weighted * d;
    sums->kernel_squared[2] += kernel * weighted * d * d;

    sums->kernel_y[0] += kernel * wy;
    sums->kernel_y[1] += kernel * wy * d;
}

static void add_points(local_sums *sums, subtree tree)
{
    const vri_points *points = &sums->smoother->points;
    const double bandwidth = sums->smoother->bandwidth;

    for (size_t i = tree.first; i < tree.end; i++) {
        const bool is_in_reach = fabs(points->x[i] - sums->x) / bandwidth <= sums->reach;
        if (i == sums->skip || !is_in_reach)
            continue;

        const double w = points->w[i];
        add_mass(sums, points->x[i] - sums->nearest_x, w, w * (points->y[i] - sums->nearest_y));
    }
}

static void add_nodes(local_sums *sums, subtree tree)
{
    const vri_points *points = &sums->smoother->points;
    const vri_run *run = &sums->smoother->runs[tree.run];
    const double y_shift = points->y[tree.first] - sums->nearest_y;

    for (size_t k = 0; k < NODES; k++)
        add_mass(sums, node_offset(points->x, tree, k, sums->nearest_x), run->w[k],
                 run->wy[k] + run->w[k] * y_shift);
}

/* Whether a polynomial through the nodes can follow the kernel from u = low to u = high. */
static bool kernel_is_smooth(int32_t kernel, double low, double high)
{
    const double width = high - low;
    const double farthest = fmax(-low, high);

    /* The slope of the Gaussian's log is -u, so a run must be narrower the farther out it is. */
    if (kernel == VR_KERNEL_GAUSSIAN)
        return width * fmax(farthest, 3) <= 4;

    /* The others have corners at -1 and 1, and some at 0. */
    return farthest < 1 && low * high >= 0 && width <= 0.5;
}

static void add_subtree(local_sums *sums, subtree tree)
{
    const vri_smoother *smoother = sums->smoother;
    const double low = (smoother->points.x[tree.first] - sums->x) / smoother->bandwidth;
    const double high = (smoother->points.x[tree.end - 1] - sums->x) / smoother->bandwidth;
    if (low > sums->reach || high < -sums->reach)
        return;

    const bool holds_skipped = sums->skip >= tree.first && sums->skip < tree.end;
    if (is_leaf(tree)) {
        add_points(sums, tree);
    } else if (!holds_skipped && kernel_is_smooth(smoother->kernel, low, high)) {
        add_nodes(sums, tree);
    } else {
        add_subtree(sums, left_half(tree));
        add_subtree(sums, right_half(tree));
    }
}

/* The first point at or above x; n if there is none. */
static size_t first_not_below(const vri_points *points, double x)
{
    size_t low = 0;
    size_t high = points->n;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (points->x[middle] < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Empty sums, about the nearest point that is not skipped. */
static local_sums start_sums(const vri_smoother *smoother, double x, size_t skip)
{
    const vri_points *points = &smoother->points;
    const size_t place = first_not_below(points, x);
    const size_t first = place > NEIGHBOURS ? place - NEIGHBOURS : 0;
    const size_t end = vri_min_size(place + NEIGHBOURS, points->n);

    size_t nearest = 0;
    double least_distance = INFINITY;
    double second_distance = INFINITY;
    for (size_t i = first; i < end; i++) {
        const double distance = i == skip ? INFINITY : fabs(points->x[i] - x);

        /* Far from the data, distances round to the same; then the last below x is the nearest. */
        if (distance < least_distance || (distance == least_distance && points->x[i] < x))
            nearest = i;
        second_distance = fmin(second_distance, fmax(least_distance, distance));
        least_distance = fmin(least_distance, distance);
    }

    /* The Gaussian reaches until it is negligible beside the last point that the fit needs. */
    const double needed = smoother->linear ? second_distance : least_distance;
    const bool is_gaussian = smoother->kernel == VR_KERNEL_GAUSSIAN;

    return (local_sums){
        .smoother = smoother,
        .x = x,
        .skip = skip,
        .reach = is_gaussian ? hypot(needed / smoother->bandwidth, GAUSSIAN_REACH) : 1,
        .nearest_x = points->x[nearest],
        .nearest_y = points->y[nearest],
        .nearest_u = (points->x[nearest] - x) / smoother->bandwidth,
    };
}

/* The fit */

/* For a local line, (d at x - centre) / Sdd, where the centre and Sdd are the kernel-weighted mean
 * and sum of squares of d. It is 0 for a local mean, and NaN if the slope is needed and unknown. */
static double tilt_of(const local_sums *sums, double centre)
{
    const bool is_on_lone_point = sums->nearest_u == 0 && sums->kernel[2] < NO_SPREAD;
    if (!sums->smoother->linear || is_on_lone_point)
        return 0;

    const double sum_of_squares = sums->kernel[2] - centre * sums->kernel[1];
    return sum_of_squares > NO_SPREAD ? (-sums->nearest_u - centre) / sum_of_squares : NAN;
}

/* The fitted value is a weighted sum of the y, in which a row at distance d has its own weight,
 * times the kernel, times level + tilt d. That is Wand and Jones's equation 5.4. */
vri_local vri_local_fit(const vri_smoother *smoother, double x, size_t skip)
{
    local_sums sums = start_sums(smoother, x, skip);
    add_subtree(&sums, whole_tree(smoother));

    /* What kernel_at() divided the Gaussian by. */
    const double u = sums.nearest_u;
    const double scale = smoother->kernel == VR_KERNEL_GAUSSIAN ? exp(-u * u / 2) : 1;

    const double density = kernels[smoother->kernel].peak * scale * sums.kernel[0] /
                           smoother->bandwidth / smoother->total_weight;
    if (!(sums.kernel[0] > 0))
        return (vri_local){.fitted = NAN, .variance = NAN, .leverage = NAN, .density = density};

    const double centre = sums.kernel[1] / sums.kernel[0];
    const double tilt = tilt_of(&sums, centre);
    const double level = 1 / sums.kernel[0] - tilt * centre;

    const double *squared = sums.kernel_squared;
    const double variance =
        level * level * squared[0] + tilt * (2 * level * squared[1] + tilt * squared[2]);

    return (vri_local){
        .fitted = sums.nearest_y + level * sums.kernel_y[0] + tilt * sums.kernel_y[1],
        .variance = fabs(variance),
        .leverage = (level - tilt * u) / scale,
        .density = density,
    };
}
