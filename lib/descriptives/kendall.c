/* Kendall (1945), "The treatment of ties in ranking problems". */
#include "descriptives/correlation.h"
#include "kernel/concordance.h"
#include "kernel/ranks.h"

/* Counts of ordered pairs and triples that are not all tied. */
typedef struct untied {
    double n, pairs, triples;
    size_t groups;
} untied;

static untied count_untied(vri_sample x, const vri_ranked_row *rows)
{
    const double n = (double)x.n;
    if (!x.frequencies && rows[x.n - 1].rank == x.n - 1)
        return (untied){n, n * (n - 1), n * (n - 1) * (n - 2), x.n};
    untied u = {0};
    for (size_t i = 0; i < x.n; u.groups++) {
        double ties = 0;
        for (; i < x.n && rows[i].rank == u.groups; i++)
            ties += vri_frequency(x, rows[i].row);
        u.pairs += 2 * u.n * ties;
        u.triples += 3 * u.n * ties * (u.n + ties - 2);
        u.n += ties;
    }
    return u;
}

/* Each node fills one cache line. */
static vr_status tree_new(vr_context *ctx, size_t ranks, bool once_each, vri_counting_tree *out)
{
    *out = (vri_counting_tree){0};
    if (once_each) {
        ranks = vri_divide_up(ranks, VRI_LEAF_RANKS);
        out->leaves = VRI_SCRATCH(ctx, uint64_t, ranks);
        VRI_ALLOCATED(out->leaves);
    }
    do {
        ranks = vri_divide_up(ranks, VRI_TREE_BRANCHES);
        double *room = VRI_SCRATCH(ctx, double, (ranks + 1) * VRI_TREE_BRANCHES);
        VRI_ALLOCATED(room);
        out->levels[out->depth++] = room + -(uintptr_t)room / sizeof *room % VRI_TREE_BRANCHES;
    } while (ranks > 1);
    return VR_OK;
}

vr_status vri_kendall(vr_context *ctx, vri_sample x, vri_sample y, vri_association *out)
{
    if (x.n > INT32_MAX)
        return vri_fail(ctx, VR_ERROR_LIMIT, "Kendall's tau takes at most %d rows", INT32_MAX);
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_ranked_row *rows = VRI_SCRATCH(ctx, vri_ranked_row, x.n);
    vri_ranked_row *spare = VRI_SCRATCH(ctx, vri_ranked_row, x.n);
    uint32_t *y_ranks = VRI_SCRATCH(ctx, uint32_t, x.n);
    VRI_ALLOCATED(rows && spare && y_ranks);
    VRI_TRY(vri_rank_rows(ctx, y.values, y.n, rows, spare));
    const untied b = count_untied(y, rows);
    for (size_t i = 0; i < y.n; i++)
        y_ranks[rows[i].row] = rows[i].rank;
    VRI_TRY(vri_rank_rows(ctx, x.values, x.n, rows, spare));
    const untied a = count_untied(x, rows);
    uint32_t *y_in_order = (uint32_t *)spare; /* fresh memory would cost more than this pass */
    for (size_t i = 0; i < x.n; i++)
        y_in_order[i] = y_ranks[rows[i].row];
    vri_free(&ctx->scratch, y_ranks);

    vri_counting_tree tree;
    VRI_TRY(tree_new(ctx, b.groups, b.groups == y.n && !y.frequencies, &tree));
    const double n = a.n, most = sqrt(a.pairs * b.pairs) / 2;
    const double tau =
        VRI_BEST(ctx, vri_concordance)(&tree, rows, y_in_order, x.frequencies, x.n) / most;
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
