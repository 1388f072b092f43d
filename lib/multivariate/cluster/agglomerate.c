/* Agglomeration, after Müllner (2011), "Modern hierarchical, agglomerative clustering algorithms".
 */
#include "multivariate/cluster/linkage.h"

/* Clusters, each named by one of its objects. Those that remain fill the first `count` places.
 * Under Ward's and centroid linkage, costs are squared heights. */
typedef struct forest {
    const vr_context *ctx;
    int32_t linkage;
    size_t count;
    size_t *names, *places; /* of places; of names */
    double *sizes;          /* by name */
    double *costs;          /* by pair of names; or NULL, and then the next three serve */
    vri_tiled_points centroids;
    double *spreads; /* by place: 1 / (2 size), for Ward's cost */
    double *x;
} forest;

static bool is_squared(int32_t linkage)
{
    return linkage == VR_LINKAGE_WARD || linkage == VR_LINKAGE_CENTROID;
}

static vr_status plant(vr_context *ctx, const vri_space *space, int32_t linkage, forest *f)
{
    const size_t n = space->n, p = space->points.rows;
    *f = (forest){ctx,
                  linkage,
                  n,
                  VRI_SCRATCH(ctx, size_t, n),
                  VRI_SCRATCH(ctx, size_t, n),
                  VRI_SCRATCH(ctx, double, n)};
    VRI_ALLOCATED(f->names && f->places && f->sizes);
    for (size_t i = 0; i < n; i++)
        f->names[i] = f->places[i] = i, f->sizes[i] = 1;
    if (space->is_matrix || !is_squared(linkage)) {
        VRI_TRY(vri_space_distances(ctx, space, &f->costs));
        for (size_t at = 0; is_squared(linkage) && at < vri_pair(0, n); at++)
            f->costs[at] *= f->costs[at];
        return VR_OK;
    }
    VRI_TRY(vri_tiled_points_new(ctx, n, p, &f->centroids));
    f->spreads = VRI_SCRATCH(ctx, double, vri_tiled_room(n));
    f->x = VRI_SCRATCH(ctx, double, p);
    VRI_ALLOCATED(f->spreads && f->x);
    for (size_t i = 0; i < n; i++) {
        vri_tiled_points_set(&f->centroids, i, &VRI_AT(space->points, 0, i));
        f->spreads[i] = 0.5;
    }
    return VR_OK;
}

/* The cluster nearest to `name`, if it is nearer than `best`. */
static vri_neighbour nearest(const forest *f, size_t name, vri_neighbour best)
{
    if (f->costs) {
        for (size_t place = 0; place < f->count; place++) {
            const size_t other = f->names[place];
            if (other != name && f->costs[vri_pair(name, other)] < best.cost)
                best = (vri_neighbour){other, f->costs[vri_pair(name, other)]};
        }
        return best;
    }
    for (size_t j = 0; j < f->centroids.p; j++)
        f->x[j] = *vri_tiled_at(&f->centroids, f->places[name], j);
    const vri_neighbour found = VRI_BEST(f->ctx, vri_nearest_point)(
        &f->centroids, f->linkage == VR_LINKAGE_WARD ? f->spreads : NULL, f->places[name], f->x,
        best);
    return found.cost < best.cost ? (vri_neighbour){f->names[found.index], found.cost} : best;
}

/* Lance and Williams (1967): the cost from `other` to the union of a and b. */
static double cost_to_union(const forest *f, size_t a, size_t b, size_t other)
{
    const double to_a = f->costs[vri_pair(a, other)], to_b = f->costs[vri_pair(b, other)];
    const double between = f->costs[vri_pair(a, b)];
    const double na = f->sizes[a], nb = f->sizes[b], n = f->sizes[other], both = na + nb;
    switch (f->linkage) {
    case VR_LINKAGE_COMPLETE:
        return fmax(to_a, to_b);
    case VR_LINKAGE_AVERAGE:
        return (na * to_a + nb * to_b) / both;
    case VR_LINKAGE_CENTROID:
        return (na * to_a + nb * to_b - na * nb * between / both) / both;
    default:
        return ((na + n) * to_a + (nb + n) * to_b - n * between) / (both + n);
    }
}

/* The union takes a's name, and the last cluster takes b's place. */
static void unite(forest *f, size_t a, size_t b)
{
    const size_t kept = f->places[a], freed = f->places[b], last = f->count - 1;
    const double size = f->sizes[a] + f->sizes[b], share = f->sizes[b] / size;
    if (f->costs) {
        for (const size_t *other = f->names; other <= f->names + last; other++)
            if (*other != a && *other != b)
                f->costs[vri_pair(a, *other)] = cost_to_union(f, a, b, *other);
    } else {
        const vri_tiled_points *c = &f->centroids;
        for (size_t j = 0; j < c->p; j++) {
            double *x = vri_tiled_at(c, kept, j);
            *x += (*vri_tiled_at(c, freed, j) - *x) * share;
            *vri_tiled_at(c, freed, j) = *vri_tiled_at(c, last, j);
            *vri_tiled_at(c, last, j) = INFINITY;
        }
        f->spreads[kept] = 0.5 / size;
        f->spreads[freed] = f->spreads[last];
    }
    f->sizes[a] = size, f->sizes[b] = 0;
    f->names[freed] = f->names[last];
    f->places[f->names[last]] = freed;
    f->centroids.count = f->count = last;
}

static vr_status tell_progress(vr_context *ctx, size_t done, size_t n)
{
    return vri_progress(ctx, "joining clusters", (double)(done + 1) / (double)(n - 1));
}

/* Follows nearest neighbours until two are each other's: Murtagh (1983). */
static vr_status follow_chain(vr_context *ctx, forest *f, vri_join *joins)
{
    const size_t n = f->count;
    vri_neighbour *chain = VRI_SCRATCH(ctx, vri_neighbour, n); /* costs are from the link before */
    bool *linked = VRI_SCRATCH(ctx, bool, n);
    VRI_ALLOCATED(chain && linked);
    size_t length = 0;
    for (size_t done = 0; done + 1 < n; done++) {
        vri_neighbour next = {f->names[0], INFINITY};
        do {
            if (!length || next.cost < INFINITY)
                chain[length++] = next, linked[next.index] = true;
            const vri_neighbour tip = chain[length - 1]; /* if none is nearer, it finds itself */
            next = nearest(f, tip.index, tip);
        } while (!linked[next.index]);
        const vri_neighbour tip = chain[--length];
        const size_t before = chain[--length].index;
        linked[before] = false;
        joins[done] = (vri_join){before, tip.index, tip.cost};
        unite(f, before, tip.index);
        VRI_TRY(tell_progress(ctx, done, n));
    }
    return VR_OK;
}

/* Centroids may come closer by joining, which a chain cannot follow. Each cluster remembers its
 * nearest as of when it last looked. Of any pair, the later to look has seen the other; so the
 * least cost remembered is the least of all, once its neighbour is known to be unchanged. */
static vr_status join_closest(vr_context *ctx, forest *f, vri_join *joins)
{
    const size_t n = f->count;
    const vri_neighbour none = {0, INFINITY};
    vri_neighbour *neighbours = VRI_SCRATCH(ctx, vri_neighbour, n);
    double *seen_sizes = VRI_SCRATCH(ctx, double, n); /* 0 until the cluster has looked */
    VRI_ALLOCATED(neighbours && seen_sizes);
    for (size_t done = 0; done + 1 < n;) {
        size_t a = f->names[0];
        for (size_t place = 1; place < f->count && seen_sizes[a] > 0; place++) {
            const size_t other = f->names[place];
            a = seen_sizes[other] == 0 || neighbours[other].cost < neighbours[a].cost ? other : a;
        }
        const size_t b = neighbours[a].index;
        if (seen_sizes[a] > 0 && seen_sizes[a] == f->sizes[b]) {
            joins[done++] = (vri_join){a, b, neighbours[a].cost};
            unite(f, a, b);
            seen_sizes[a] = 0;
        } else {
            neighbours[a] = nearest(f, a, none);
            seen_sizes[a] = f->sizes[neighbours[a].index];
        }
        VRI_TRY(tell_progress(ctx, done, n + 1));
    }
    return VR_OK;
}

/* Single linkage is the minimum spanning tree: Gower and Ross (1969), by Prim's method. */
static vr_status span(vr_context *ctx, const vri_space *space, vri_join *joins)
{
    const size_t n = space->n;
    for (size_t i = 1; i < n; i++) /* each object outside the tree, and its shortest way in */
        joins[i - 1] = (vri_join){0, i, INFINITY};
    for (size_t done = 0, newest = 0; done + 1 < n; newest = joins[done++].b) {
        size_t shortest = done;
        for (size_t i = done; i + 1 < n; i++) {
            const double d = vri_space_distance(space, newest, joins[i].b);
            if (d < joins[i].height)
                joins[i].a = newest, joins[i].height = d;
            shortest = joins[i].height < joins[shortest].height ? i : shortest;
        }
        const vri_join chosen = joins[shortest];
        joins[shortest] = joins[done];
        joins[done] = chosen;
        VRI_TRY(tell_progress(ctx, done, n));
    }
    return VR_OK;
}

vr_status vri_agglomerate(vr_context *ctx, const vri_space *space, int32_t linkage, vri_join *joins)
{
    if (linkage == VR_LINKAGE_SINGLE)
        return span(ctx, space, joins);
    if (is_squared(linkage) && space->metric != VR_METRIC_EUCLIDEAN &&
        space->metric != VR_METRIC_SQUARED)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "ward and centroid linkage need the metric euclidean or squared; choose "
                        "another linkage");
    forest f;
    VRI_TRY(plant(ctx, space, linkage, &f));
    VRI_TRY((linkage == VR_LINKAGE_CENTROID ? join_closest : follow_chain)(ctx, &f, joins));
    for (size_t i = 0; is_squared(linkage) && i + 1 < space->n; i++)
        if (space->metric == VR_METRIC_EUCLIDEAN)
            joins[i].height = sqrt(joins[i].height);
    return VR_OK;
}
