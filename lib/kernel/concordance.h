/* Counting concordant pairs with a tree, in the manner of Christensen (2005), "Fast algorithms for
 * the calculation of Kendall's tau". */
#ifndef VRI_CONCORDANCE_H
#define VRI_CONCORDANCE_H

#include "kernel/dispatch.h"
#include "kernel/sort/sort.h"

enum { VRI_TREE_BITS = 3, VRI_TREE_BRANCHES = 1 << VRI_TREE_BITS, VRI_TREE_MAX_DEPTH = 11 };
enum { VRI_LEAF_RANKS = 64 };

/* A rank's digits lead down the tree; level 0 takes the last. Each branch holds the weight added to
 * its left, less that added to its right, within its own node. */
typedef struct vri_counting_tree {
    double *levels[VRI_TREE_MAX_DEPTH];
    int depth;

    /* If each rank comes once, with no weight, a bit can stand for it. The tree then counts whole
     * words of bits, and is small enough to stay in the cache. Otherwise NULL. */
    uint64_t *leaves;
} vri_counting_tree;

/* Concordant less discordant pairs. The rows and y_ranks are in order of x; the weights, unless
 * NULL, are by row. The tree starts as zeros. */
VRI_KERNEL(double, vri_concordance, const vri_counting_tree *tree, const vri_ranked_row *rows,
           const uint32_t *y_ranks, const double *weights, size_t n);

#endif
