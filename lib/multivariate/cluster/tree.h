/* The tree of a hierarchical clustering. Its n leaves are clusters 0 to n - 1, and merge i makes
 * cluster n + i, as in SciPy's linkage matrix. */
#ifndef VRI_TREE_H
#define VRI_TREE_H

#include "multivariate/cluster/linkage.h"

/* The rows of the linkage matrix. */
enum { VRI_MERGE_LEFT, VRI_MERGE_RIGHT, VRI_MERGE_HEIGHT, VRI_MERGE_SIZE, VRI_MERGE_FIELDS };

typedef struct vri_tree {
    size_t n;
    vri_matrix merges; /* a column a merge */
} vri_tree;

static inline size_t vri_tree_left(const vri_tree *tree, size_t merge)
{
    return (size_t)VRI_AT(tree->merges, VRI_MERGE_LEFT, merge);
}

static inline size_t vri_tree_right(const vri_tree *tree, size_t merge)
{
    return (size_t)VRI_AT(tree->merges, VRI_MERGE_RIGHT, merge);
}

static inline double vri_tree_height(const vri_tree *tree, size_t merge)
{
    return VRI_AT(tree->merges, VRI_MERGE_HEIGHT, merge);
}

static inline size_t vri_tree_size(const vri_tree *tree, size_t cluster)
{
    return cluster < tree->n ? 1 : (size_t)VRI_AT(tree->merges, VRI_MERGE_SIZE, cluster - tree->n);
}

/* From n - 1 joins, which are sorted by height unless they are in order already. */
vr_status vri_tree_of_joins(vr_context *ctx, vri_pool *pool, const vri_join *joins, size_t n,
                            bool are_in_order, vri_tree *tree);

/* Refuses a cut that would part rows at one point. */
vr_status vri_tree_check_cut(vr_context *ctx, const vri_tree *tree, size_t count);

/* Undoes the last merges, whatever their heights, to leave `count` clusters. Gives each leaf's, in
 * scratch, numbered from 0 as they first appear. */
vr_status vri_tree_cut(vr_context *ctx, const vri_tree *tree, size_t count, int32_t **clusters);

/* An order of the leaves in which every cluster is a run of them. */
typedef struct vri_leaf_order {
    size_t *leaves; /* by place */
    size_t *starts; /* by cluster: the place of its first leaf */
} vri_leaf_order;

/* In scratch. */
vr_status vri_tree_order_leaves(vr_context *ctx, const vri_tree *tree, vri_leaf_order *order);

#endif
