/* Numbering, cutting and ordering a tree of clusters, with the disjoint sets of Tarjan (1975). */
#include "multivariate/cluster/tree.h"

#include "kernel/sort/sort.h"

enum { NO_PARENT = 0 }; /* no merge makes cluster 0 */

/* The largest cluster so far that holds this one. The path to it is halved on the way. */
static size_t find_root(size_t *parents, size_t cluster)
{
    while (parents[cluster] != NO_PARENT) {
        const size_t grandparent = parents[parents[cluster]];
        if (grandparent != NO_PARENT)
            parents[cluster] = grandparent;
        cluster = parents[cluster];
    }
    return cluster;
}

vr_status vri_tree_of_joins(vr_context *ctx, vri_pool *pool, const vri_join *joins, size_t n,
                            bool are_in_order, vri_tree *tree)
{
    double *keys = VRI_SCRATCH(ctx, double, n);
    size_t *parents = VRI_SCRATCH(ctx, size_t, 2 * n);
    VRI_ALLOCATED(keys && parents);

    size_t *order;
    for (size_t i = 0; i + 1 < n; i++)
        keys[i] = are_in_order ? (double)i : joins[i].height;
    VRI_TRY(vri_order(ctx, keys, n - 1, &order));

    tree->n = n;
    VRI_TRY(vri_matrix_new(ctx, pool, VRI_MERGE_FIELDS, n - 1, &tree->merges));
    for (size_t i = 0; i + 1 < n; i++) {
        const vri_join *join = &joins[order[i]];
        const size_t a = find_root(parents, join->a);
        const size_t b = find_root(parents, join->b);
        parents[a] = n + i;
        parents[b] = n + i;

        double *merge = vri_matrix_column(tree->merges, i);
        merge[VRI_MERGE_LEFT] = (double)vri_min_size(a, b);
        merge[VRI_MERGE_RIGHT] = (double)vri_max_size(a, b);
        merge[VRI_MERGE_HEIGHT] = join->height;
        merge[VRI_MERGE_SIZE] = (double)(vri_tree_size(tree, a) + vri_tree_size(tree, b));
    }
    return VR_OK;
}

vr_status vri_tree_check_cut(vr_context *ctx, const vri_tree *tree, size_t count)
{
    /* Rows at one point are joined first. */
    size_t distinct = tree->n;
    for (size_t i = 0; i + 1 < tree->n && vri_tree_height(tree, i) == 0; i++)
        distinct--;

    if (count < 1 || count > distinct)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "cannot make %zu clusters: the %zu rows have %zu distinct points", count,
                        tree->n, distinct);
    return VR_OK;
}

vr_status vri_tree_cut(vr_context *ctx, const vri_tree *tree, size_t count, int32_t **clusters)
{
    const size_t n = tree->n;
    size_t *parents = VRI_SCRATCH(ctx, size_t, 2 * n);
    int32_t *numbers = VRI_SCRATCH(ctx, int32_t, 2 * n); /* by root: from 1, or 0 if unseen */
    *clusters = VRI_SCRATCH(ctx, int32_t, n);
    VRI_ALLOCATED(parents && numbers && *clusters);

    for (size_t i = 0; i < n - count; i++) {
        parents[vri_tree_left(tree, i)] = n + i;
        parents[vri_tree_right(tree, i)] = n + i;
    }

    int32_t seen = 0;
    for (size_t i = 0; i < n; i++) {
        const size_t root = find_root(parents, i);
        if (numbers[root] == 0) {
            seen++;
            numbers[root] = seen;
        }
        (*clusters)[i] = numbers[root] - 1;
    }
    return VR_OK;
}

vr_status vri_tree_order_leaves(vr_context *ctx, const vri_tree *tree, vri_leaf_order *order)
{
    const size_t n = tree->n;
    order->leaves = VRI_SCRATCH(ctx, size_t, n);
    order->starts = VRI_SCRATCH(ctx, size_t, 2 * n);
    VRI_ALLOCATED(order->leaves && order->starts);

    /* From the root down, each cluster shares its run between its children. */
    for (size_t i = n - 1; i-- > 0;) {
        const size_t left = vri_tree_left(tree, i);
        order->starts[left] = order->starts[n + i];
        order->starts[vri_tree_right(tree, i)] = order->starts[left] + vri_tree_size(tree, left);
    }

    for (size_t i = 0; i < n; i++)
        order->leaves[order->starts[i]] = i;
    return VR_OK;
}
