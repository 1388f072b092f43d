/* Kendall's score, the concordant pairs less the discordant, in O(n log n) time: Christensen
 * (2005), "Fast algorithms for the calculation of Kendall's tau".
 *
 * The rows are taken in order of x, and a tree holds the y ranks of those already passed. A row
 * adds its weight times its balance: the weight in the tree below its own y, less that above. Rows
 * with equal x are all scored before any of them enters the tree, so their pairs count nothing. */
#include "kernel/concordance.h"

#include "kernel/simd/vector.h"

enum { BRANCHES = VRI_TREE_BRANCHES, ROWS_AHEAD = 24 };

/* In the rank's node at each level, the branches to its left lose the weight and those to its right
 * gain it. A window on one row of signs does that without a test. */
static inline void add_to_tree(const vri_counting_tree *tree, size_t rank, vec weight)
{
    static const double signs[2 * BRANCHES - 1] = {-1, -1, -1, -1, -1, -1, -1, 0,
                                                   1,  1,  1,  1,  1,  1,  1};

    for (int level = 0; level < tree->depth; level++) {
        const size_t digit = rank % BRANCHES;
        const double *window = signs + (BRANCHES - 1 - digit);
        double *node = tree->levels[level] + (rank - digit);

        UNROLLED
        for (size_t b = 0; b < BRANCHES; b += LANES)
            store(node + b, multiply_add(weight, load(window + b), load(node + b)));

        rank >>= VRI_TREE_BITS;
    }
}

/* The weight below a rank, less that above it. */
static inline double balance(const vri_counting_tree *tree, size_t rank)
{
    double sum = 0;

    for (int level = 0; level < tree->depth; level++) {
        sum += tree->levels[level][rank];
        rank >>= VRI_TREE_BITS;
    }
    return sum;
}

/* The same within a leaf, where the bit at `place` itself is not yet set. */
static inline int64_t leaf_balance(uint64_t leaf, size_t place)
{
    const int all = __builtin_popcountll(leaf);
    const int above = __builtin_popcountll(leaf >> place);
    return all - 2 * above;
}

/* For distinct y and no weights: the tree counts leaves, and a leaf has a bit for each rank. */
static double score_with_leaves(vri_counting_tree tree, const vri_ranked_row *rows,
                                const uint32_t *y_ranks, size_t n)
{
    double between_leaves = 0;
    int64_t within_leaves = 0;

    size_t end = 0;
    for (size_t start = 0; start < n; start = end) {
        for (; end < n && rows[end].rank == rows[start].rank; end++) {
            const size_t leaf = y_ranks[end] / VRI_LEAF_RANKS;
            between_leaves += balance(&tree, leaf);
            within_leaves += leaf_balance(tree.leaves[leaf], y_ranks[end] % VRI_LEAF_RANKS);
        }

        for (size_t i = start; i < end; i++) {
            const size_t leaf = y_ranks[i] / VRI_LEAF_RANKS;
            add_to_tree(&tree, leaf, splat(1));
            tree.leaves[leaf] |= UINT64_C(1) << (y_ranks[i] % VRI_LEAF_RANKS);
        }
    }
    return between_leaves + (double)within_leaves;
}

static inline double weight_of(const double *weights, const vri_ranked_row *row)
{
    return weights ? weights[row->row] : 1;
}

double VRI_BUILD(vri_concordance)(const vri_counting_tree *tree, const vri_ranked_row *rows,
                                  const uint32_t *y_ranks, const double *weights, size_t n)
{
    /* The compiler can see that stores to the nodes do not change a copy. */
    const vri_counting_tree copy = *tree;
    if (copy.leaves)
        return score_with_leaves(copy, rows, y_ranks, n);

    double score = 0;

    size_t end = 0;
    for (size_t start = 0; start < n; start = end) {
        for (; end < n && rows[end].rank == rows[start].rank; end++) {
            /* The two lowest levels may be too large for the cache. */
            const size_t later_rank = y_ranks[vri_min_size(end + ROWS_AHEAD, n - 1)];
            const int second_level = copy.depth > 1 ? 1 : 0;
            __builtin_prefetch(copy.levels[0] + later_rank);
            __builtin_prefetch(copy.levels[second_level] + (later_rank >> VRI_TREE_BITS));

            score += weight_of(weights, &rows[end]) * balance(&copy, y_ranks[end]);
        }

        for (size_t i = start; i < end; i++)
            add_to_tree(&copy, y_ranks[i], splat(weight_of(weights, &rows[i])));
    }
    return score;
}
