/* Agglomerative clustering, which joins the two nearest clusters until one is left. The algorithms
 * are those of Müllner (2011), "Modern hierarchical, agglomerative clustering algorithms". */
#include "multivariate/cluster/linkage.h"

/* Clusters, each named by one of its objects. Those that remain fill the first `count` places.
 * The cost of joining two is the height of that join; or under Ward's and centroid linkage, its
 * square. */
typedef struct cluster_set {
    const vr_context *ctx;
    int32_t linkage;
    size_t count;
    size_t *names;  /* by place */
    size_t *places; /* by name */
    double *sizes;  /* by name; 0 once it is joined to another */

    double *costs; /* by pair of names; or NULL, and then they come from the centroids */

    vri_tiled_points centroids; /* by place */
    double *spreads; /* by place: 1 / (2 size). Ward's cost is d^2 over the sum of two of these */
    double *point;   /* room for one centroid */
} cluster_set;

static bool has_squared_costs(int32_t linkage)
{
    return linkage == VR_LINKAGE_WARD || linkage == VR_LINKAGE_CENTROID;
}

static vr_status store_costs(vr_context *ctx, const vri_space *space, cluster_set *set)
{
    VRI_TRY(vri_space_distances(ctx, space, &set->costs));

    if (has_squared_costs(set->linkage))
        for (size_t at = 0; at < vri_pair_count(space->n); at++)
            set->costs[at] *= set->costs[at];
    return VR_OK;
}

static vr_status store_centroids(vr_context *ctx, const vri_space *space, cluster_set *set)
{
    VRI_TRY(vri_tiled_points_new(ctx, space->n, space->points.rows, &set->centroids));
    set->spreads = VRI_SCRATCH(ctx, double, vri_tiled_room(space->n));
    set->point = VRI_SCRATCH(ctx, double, space->points.rows);
    VRI_ALLOCATED(set->spreads && set->point);

    for (size_t i = 0; i < space->n; i++) {
        vri_tiled_points_set(&set->centroids, i, vri_matrix_column(space->points, i));
        set->spreads[i] = 0.5;
    }
    return VR_OK;
}

/* Each object starts as a cluster by itself. */
static vr_status start_clusters(vr_context *ctx, const vri_space *space, int32_t linkage,
                                cluster_set *set)
{
    const size_t n = space->n;
    *set = (cluster_set){
        .ctx = ctx,
        .linkage = linkage,
        .count = n,
        .names = VRI_SCRATCH(ctx, size_t, n),
        .places = VRI_SCRATCH(ctx, size_t, n),
        .sizes = VRI_SCRATCH(ctx, double, n),
    };
    VRI_ALLOCATED(set->names && set->places && set->sizes);

    for (size_t i = 0; i < n; i++) {
        set->names[i] = i;
        set->places[i] = i;
        set->sizes[i] = 1;
    }

    const bool has_centroids = !space->is_matrix && has_squared_costs(linkage);
    return has_centroids ? store_centroids(ctx, space, set) : store_costs(ctx, space, set);
}

static vri_neighbour nearest_by_costs(const cluster_set *set, size_t name, vri_neighbour best)
{
    for (size_t place = 0; place < set->count; place++) {
        const size_t other = set->names[place];
        if (other == name)
            continue;

        const double cost = set->costs[vri_pair(name, other)];
        if (cost < best.cost)
            best = (vri_neighbour){.index = other, .cost = cost};
    }
    return best;
}

static vri_neighbour nearest_by_centroids(const cluster_set *set, size_t name, vri_neighbour best)
{
    const size_t place = set->places[name];
    for (size_t j = 0; j < set->centroids.p; j++)
        set->point[j] = *vri_tiled_at(&set->centroids, place, j);

    const double *spreads = set->linkage == VR_LINKAGE_WARD ? set->spreads : NULL;
    const vri_neighbour found =
        VRI_BEST(set->ctx, vri_nearest_point)(&set->centroids, spreads, place, set->point, best);
    if (found.cost < best.cost)
        return (vri_neighbour){.index = set->names[found.index], .cost = found.cost};
    return best;
}

/* The name of the cluster nearest to `name`, if it is nearer than `best`; and otherwise `best`. */
static vri_neighbour nearest(const cluster_set *set, size_t name, vri_neighbour best)
{
    return set->costs ? nearest_by_costs(set, name, best) : nearest_by_centroids(set, name, best);
}

/* Lance and Williams (1967): the cost from `other` to the union of a and b. */
static double cost_to_union(const cluster_set *set, size_t a, size_t b, size_t other)
{
    const double to_a = set->costs[vri_pair(a, other)];
    const double to_b = set->costs[vri_pair(b, other)];
    const double between = set->costs[vri_pair(a, b)];

    const double n_a = set->sizes[a];
    const double n_b = set->sizes[b];
    const double n_other = set->sizes[other];
    const double n_union = n_a + n_b;

    switch (set->linkage) {
    case VR_LINKAGE_COMPLETE:
        return fmax(to_a, to_b);
    case VR_LINKAGE_AVERAGE:
        return (n_a * to_a + n_b * to_b) / n_union;
    case VR_LINKAGE_CENTROID:
        return (n_a * to_a + n_b * to_b - n_a * n_b * between / n_union) / n_union;
    default: /* Ward's */
        return ((n_a + n_other) * to_a + (n_b + n_other) * to_b - n_other * between) /
               (n_union + n_other);
    }
}

static void unite_costs(cluster_set *set, size_t a, size_t b)
{
    for (size_t place = 0; place < set->count; place++) {
        const size_t other = set->names[place];
        if (other != a && other != b)
            set->costs[vri_pair(a, other)] = cost_to_union(set, a, b, other);
    }
}

static void unite_centroids(cluster_set *set, size_t a, size_t b)
{
    const size_t kept = set->places[a];
    const size_t freed = set->places[b];
    const size_t last = set->count - 1;
    const double size = set->sizes[a] + set->sizes[b];
    const double share_of_b = set->sizes[b] / size;

    vri_tiled_points *centroids = &set->centroids;
    for (size_t j = 0; j < centroids->p; j++) {
        double *at_kept = vri_tiled_at(centroids, kept, j);
        double *at_freed = vri_tiled_at(centroids, freed, j);
        double *at_last = vri_tiled_at(centroids, last, j);

        *at_kept += (*at_freed - *at_kept) * share_of_b;
        *at_freed = *at_last;
        *at_last = INFINITY;
    }

    centroids->count = last;
    set->spreads[kept] = 0.5 / size;
    set->spreads[freed] = set->spreads[last];
}

/* The union takes a's name, and the last cluster takes b's place. */
static void unite(cluster_set *set, size_t a, size_t b)
{
    if (set->costs)
        unite_costs(set, a, b);
    else
        unite_centroids(set, a, b);

    set->sizes[a] += set->sizes[b];
    set->sizes[b] = 0;

    const size_t freed = set->places[b];
    const size_t moved = set->names[set->count - 1];
    set->names[freed] = moved;
    set->places[moved] = freed;
    set->count--;
}

static vr_status report_joins(vr_context *ctx, size_t done, size_t all)
{
    return vri_progress(ctx, "joining clusters", (double)done / (double)all);
}

/* Each cluster in a chain is the nearest to the one before, and has the cost of that link. */
typedef struct neighbour_chain {
    vri_neighbour *links;
    size_t length;
    bool *is_linked; /* by name */
} neighbour_chain;

static void add_link(neighbour_chain *chain, vri_neighbour link)
{
    chain->links[chain->length] = link;
    chain->length++;
    chain->is_linked[link.index] = true;
}

/* Follows nearest neighbours until the last two are each other's. */
static void extend_chain(const cluster_set *set, neighbour_chain *chain)
{
    if (chain->length == 0)
        add_link(chain, (vri_neighbour){.index = set->names[0], .cost = INFINITY});

    for (;;) {
        /* If none is nearer than the link before, the tip finds itself. */
        const vri_neighbour tip = chain->links[chain->length - 1];
        const vri_neighbour next = nearest(set, tip.index, tip);
        if (chain->is_linked[next.index])
            return;
        add_link(chain, next);
    }
}

/* Murtagh (1983), "A survey of recent advances in hierarchical clustering algorithms". Two clusters
 * that are each other's nearest may be joined at once, and the rest of the chain stays true. */
static vr_status join_by_chain(vr_context *ctx, cluster_set *set, vri_join *joins)
{
    const size_t n = set->count;
    neighbour_chain chain = {
        .links = VRI_SCRATCH(ctx, vri_neighbour, n),
        .is_linked = VRI_SCRATCH(ctx, bool, n),
    };
    VRI_ALLOCATED(chain.links && chain.is_linked);

    for (size_t done = 0; done + 1 < n; done++) {
        extend_chain(set, &chain);

        const vri_neighbour tip = chain.links[chain.length - 1];
        const size_t before = chain.links[chain.length - 2].index;
        chain.length -= 2;
        chain.is_linked[before] = false;

        joins[done] = (vri_join){.a = before, .b = tip.index, .height = tip.cost};
        unite(set, before, tip.index);
        VRI_TRY(report_joins(ctx, done + 1, n - 1));
    }
    return VR_OK;
}

/* What a cluster found when it last searched for its nearest. */
typedef struct last_search {
    vri_neighbour neighbour;
    double neighbour_size; /* at that time; 0 if there has been no search */
} last_search;

/* A cluster that has not searched, or if there is none, the one that found the least cost. */
static size_t next_candidate(const cluster_set *set, const last_search *searches)
{
    size_t best = set->names[0];
    for (size_t place = 0; place < set->count; place++) {
        const size_t name = set->names[place];
        if (searches[name].neighbour_size == 0)
            return name;
        if (searches[name].neighbour.cost < searches[best].neighbour.cost)
            best = name;
    }
    return best;
}

/* Centroids may come closer by joining, which a chain cannot follow. Of any pair of clusters, the
 * later to search has seen the other; so the least cost found is the least of all, once its
 * neighbour is known to be unchanged. */
static vr_status join_closest(vr_context *ctx, cluster_set *set, vri_join *joins)
{
    const size_t n = set->count;
    last_search *searches = VRI_SCRATCH(ctx, last_search, n);
    VRI_ALLOCATED(searches);

    size_t done = 0;
    while (done + 1 < n) {
        const size_t a = next_candidate(set, searches);
        last_search *search = &searches[a];
        const size_t b = search->neighbour.index;

        const bool is_current =
            search->neighbour_size > 0 && search->neighbour_size == set->sizes[b];
        if (is_current) {
            joins[done] = (vri_join){.a = a, .b = b, .height = search->neighbour.cost};
            done++;
            unite(set, a, b);
            search->neighbour_size = 0;
        } else {
            search->neighbour = nearest(set, a, (vri_neighbour){.cost = INFINITY});
            search->neighbour_size = set->sizes[search->neighbour.index];
        }
        VRI_TRY(report_joins(ctx, done, n - 1));
    }
    return VR_OK;
}

/* Single linkage is the minimum spanning tree: Gower and Ross (1969), by Prim's method. Each join
 * that is not yet done holds an object outside the tree, and its shortest way in. */
static vr_status join_by_spanning_tree(vr_context *ctx, const vri_space *space, vri_join *joins)
{
    const size_t count = space->n - 1;
    for (size_t i = 0; i < count; i++)
        joins[i] = (vri_join){.a = 0, .b = i + 1, .height = INFINITY};

    size_t newest = 0;
    for (size_t done = 0; done < count; done++) {
        size_t shortest = done;
        for (size_t i = done; i < count; i++) {
            const double distance = vri_space_distance(space, newest, joins[i].b);
            if (distance < joins[i].height) {
                joins[i].a = newest;
                joins[i].height = distance;
            }
            if (joins[i].height < joins[shortest].height)
                shortest = i;
        }

        const vri_join chosen = joins[shortest];
        joins[shortest] = joins[done];
        joins[done] = chosen;
        newest = chosen.b;
        VRI_TRY(report_joins(ctx, done + 1, count));
    }
    return VR_OK;
}

vr_status vri_agglomerate(vr_context *ctx, const vri_space *space, int32_t linkage, vri_join *joins)
{
    if (linkage == VR_LINKAGE_SINGLE)
        return join_by_spanning_tree(ctx, space, joins);

    const bool is_euclidean = space->metric == VR_METRIC_EUCLIDEAN;
    if (has_squared_costs(linkage) && !is_euclidean && space->metric != VR_METRIC_SQUARED)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "ward and centroid linkage need the metric euclidean or squared; choose "
                        "another linkage");

    cluster_set set;
    VRI_TRY(start_clusters(ctx, space, linkage, &set));
    if (linkage == VR_LINKAGE_CENTROID)
        VRI_TRY(join_closest(ctx, &set, joins));
    else
        VRI_TRY(join_by_chain(ctx, &set, joins));

    if (has_squared_costs(linkage) && is_euclidean)
        for (size_t i = 0; i + 1 < space->n; i++)
            joins[i].height = sqrt(joins[i].height);
    return VR_OK;
}
