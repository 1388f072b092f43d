/* Kendall (1945), "The treatment of ties in ranking problems", by a counting tree in the manner of
 * Christensen (2005), "Fast algorithms for the calculation of Kendall's tau". */
#include "descriptives/correlation.h"
#include "descriptives/ranks.h"
#include "kernel/sort.h"

enum { DIGIT_BITS = 3, BRANCHES = 1 << DIGIT_BITS, MAX_DEPTH = 22, AHEAD = 16 };

/* A rank's digits lead down the tree. Each branch holds the weight added to its left, less that
 * added to its right, within its own node. */
typedef struct tree {
    double *levels[MAX_DEPTH];
    int depth;
} tree;

static vr_status tree_new(vr_context *ctx, size_t ranks, tree *out)
{
    *out = (tree){0};
    do {
        ranks = vri_divide_up(ranks, BRANCHES);
        out->levels[out->depth] = VRI_SCRATCH(ctx, double, ranks *BRANCHES);
        VRI_ALLOCATED(out->levels[out->depth++]);
    } while (ranks > 1);
    return VR_OK;
}

static void tree_add(const tree *t, size_t rank, double weight)
{
    static const double signs[2 * BRANCHES - 1] = {-1, -1, -1, -1, -1, -1, -1, 0,
                                                   1,  1,  1,  1,  1,  1,  1};
    for (int level = 0; level < t->depth; level++, rank >>= DIGIT_BITS) {
        const size_t digit = rank % BRANCHES;
        double *node = t->levels[level] + (rank - digit);
#pragma GCC unroll 8
        for (size_t branch = 0; branch < BRANCHES; branch++)
            node[branch] += weight * signs[BRANCHES - 1 - digit + branch];
    }
}

/* The weight below a rank, less that above it. */
static double tree_balance(const tree *t, size_t rank)
{
    double balance = 0;
    for (int level = 0; level < t->depth; level++, rank >>= DIGIT_BITS)
        balance += t->levels[level][rank];
    return balance;
}

/* Counts of ordered pairs and triples that are not all tied. */
typedef struct untied {
    double n, pairs, triples;
    size_t groups;
} untied;

/* Numbers the distinct values from 0. Row order[i] gets ranks[i]. */
static untied rank_densely(vri_sample x, const size_t *order, size_t *ranks)
{
    untied u = {0};
    for (size_t i = 0; i < x.n; u.groups++) {
        const double value = x.values[order[i]];
        double ties = 0;
        for (; i < x.n && x.values[order[i]] == value; i++) {
            __builtin_prefetch(x.values + order[vri_min_size(i + AHEAD, x.n - 1)]);
            ties += vri_frequency(x, order[i]);
            ranks[i] = u.groups;
        }
        u.pairs += 2 * u.n * ties;
        u.triples += 3 * u.n * ties * (u.n + ties - 2);
        u.n += ties;
    }
    return u;
}

/* Concordant less discordant pairs. The rows come in order of x, and each meets those before its
 * group of ties. */
static double score_of(const tree *t, vri_sample x, const size_t *order, const size_t *x_ranks,
                       const size_t *y_ranks)
{
    double score = 0;
    for (size_t i = 0, added = 0; i < x.n; i++) {
        __builtin_prefetch(t->levels[0] + y_ranks[vri_min_size(i + AHEAD, x.n - 1)]);
        for (; x_ranks[added] < x_ranks[i]; added++)
            tree_add(t, y_ranks[added], vri_frequency(x, order[added]));
        score += vri_frequency(x, order[i]) * tree_balance(t, y_ranks[i]);
    }
    return score;
}

vr_status vri_kendall(vr_context *ctx, vri_sample x, vri_sample y, vri_association *out)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    size_t *order, *y_ranks = VRI_SCRATCH(ctx, size_t, x.n),
                   *by_row = VRI_SCRATCH(ctx, size_t, x.n);
    VRI_ALLOCATED(y_ranks && by_row);
    VRI_TRY(vri_order(ctx, y.values, y.n, &order));
    const untied b = rank_densely(y, order, y_ranks);
    for (size_t i = 0; i < y.n; i++)
        by_row[order[i]] = y_ranks[i];
    vri_free(&ctx->scratch, order);
    VRI_TRY(vri_order(ctx, x.values, x.n, &order));
    for (size_t i = 0; i < x.n; i++)
        y_ranks[i] = by_row[order[i]];
    size_t *x_ranks = by_row;
    const untied a = rank_densely(x, order, x_ranks);

    tree t;
    VRI_TRY(tree_new(ctx, b.groups, &t));
    const double n = a.n, most = sqrt(a.pairs * b.pairs) / 2;
    const double tau = score_of(&t, x, order, x_ranks, y_ranks) / most;
    const double variance =
        (a.triples * b.triples / (9 * (n - 2)) + a.pairs * b.pairs / 2) / (n * (n - 1));
    *out = (vri_association){.n = n,
                             .r = fabs(tau) > 1 ? copysign(1, tau) : tau,
                             .covariance = NAN,
                             .null_sd = sqrt(variance) / most,
                             .tied = (double)vri_min_size(a.groups, b.groups) < n};
    vri_scratch_release(ctx, mark);
    return VR_OK;
}
