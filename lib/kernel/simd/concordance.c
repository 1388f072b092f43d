#include "kernel/concordance.h"

#include "kernel/simd/vector.h"

enum { BRANCHES = VRI_TREE_BRANCHES, AHEAD = 24 };

static inline void add(const vri_counting_tree *tree, size_t rank, vec weight)
{
    static const double signs[2 * BRANCHES - 1] = {-1, -1, -1, -1, -1, -1, -1, 0,
                                                   1,  1,  1,  1,  1,  1,  1};
    for (int level = 0; level < tree->depth; level++, rank >>= VRI_TREE_BITS) {
        const size_t digit = rank % BRANCHES;
        double *node = tree->levels[level] + (rank - digit);
        UNROLLED
        for (size_t b = 0; b < BRANCHES; b += LANES)
            store(node + b,
                  multiply_add(weight, load(signs + (BRANCHES - 1 - digit + b)), load(node + b)));
    }
}

/* The weight below a rank, less that above it. */
static inline double balance(const vri_counting_tree *tree, size_t rank)
{
    double sum = 0;
    for (int level = 0; level < tree->depth; level++, rank >>= VRI_TREE_BITS)
        sum += tree->levels[level][rank];
    return sum;
}

static inline int64_t leaf_balance(uint64_t leaf, size_t place)
{
    return __builtin_popcountll(leaf) - 2 * __builtin_popcountll(leaf >> place);
}

static double count_with_leaves(vri_counting_tree t, const vri_ranked_row *rows,
                                const uint32_t *y_ranks, size_t n)
{
    double score = 0;
    int64_t within_leaves = 0;
    for (size_t start = 0, end = 0; start < n; start = end) {
        for (; end < n && rows[end].rank == rows[start].rank; end++) {
            const size_t leaf = y_ranks[end] / VRI_LEAF_RANKS;
            score += balance(&t, leaf);
            within_leaves += leaf_balance(t.leaves[leaf], y_ranks[end] % VRI_LEAF_RANKS);
        }
        for (size_t i = start; i < end; i++) {
            const size_t leaf = y_ranks[i] / VRI_LEAF_RANKS;
            add(&t, leaf, splat(1));
            t.leaves[leaf] |= UINT64_C(1) << y_ranks[i] % VRI_LEAF_RANKS;
        }
    }
    return score + (double)within_leaves;
}

/* Each row meets the rows before its own group of ties. */
double VRI_BUILD(vri_concordance)(const vri_counting_tree *tree, const vri_ranked_row *rows,
                                  const uint32_t *y_ranks, const double *weights, size_t n)
{
    const vri_counting_tree t = *tree; /* a copy, which the stores cannot be thought to change */
    if (t.leaves)
        return count_with_leaves(t, rows, y_ranks, n);
    double score = 0;
    for (size_t start = 0, end = 0; start < n; start = end) {
        for (; end < n && rows[end].rank == rows[start].rank; end++) {
            const size_t soon = y_ranks[vri_min_size(end + AHEAD, n - 1)];
            __builtin_prefetch(t.levels[0] + soon);
            __builtin_prefetch(t.levels[t.depth > 1] + (soon >> VRI_TREE_BITS));
            score += (weights ? weights[rows[end].row] : 1) * balance(&t, y_ranks[end]);
        }
        for (size_t i = start; i < end; i++)
            add(&t, y_ranks[i], splat(weights ? weights[rows[i].row] : 1));
    }
    return score;
}
