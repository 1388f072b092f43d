/* Kendall's tau-b, and its standard deviation under independence: Kendall (1945), "The treatment of
 * ties in ranking problems", Biometrika 33, 239-251. O(n log n) time.
 *
 *     tau = S / (sqrt(Px Py) / 2)
 *     var(S) = (Tx Ty / (9 (n - 2)) + Px Py / 2) / (n (n - 1))
 *
 * S is the number of concordant pairs less the discordant. Px and Tx count the ordered pairs and
 * triples of rows whose x are not all equal; Py and Ty do the same for y. */
#include "descriptives/correlation.h"
#include "kernel/concordance.h"
#include "kernel/ranks.h"

typedef struct untied_counts {
    double n;
    double pairs;   /* P */
    double triples; /* T */
    size_t distinct_values;
} untied_counts;

/* The rows are in order of x. */
static untied_counts count_untied(vri_sample x, const vri_ranked_row *rows)
{
    const bool has_no_ties = !x.frequencies && rows[x.n - 1].rank == x.n - 1;
    if (has_no_ties) {
        const double n = (double)x.n;
        return (untied_counts){
            .n = n,
            .pairs = n * (n - 1),
            .triples = n * (n - 1) * (n - 2),
            .distinct_values = x.n,
        };
    }

    untied_counts counts = {0};
    size_t i = 0;
    while (i < x.n) {
        double ties = 0;
        for (; i < x.n && rows[i].rank == counts.distinct_values; i++)
            ties += vri_frequency(x, rows[i].row);

        /* The new pairs and triples have both this value and a lower one. */
        const double below = counts.n;
        counts.pairs += 2 * below * ties;
        counts.triples += 3 * below * ties * (below + ties - 2);
        counts.n += ties;
        counts.distinct_values++;
    }
    return counts;
}

/* The first place in `room` at which a node fills exactly one cache line. */
static double *align_to_node(double *room)
{
    const uintptr_t doubles_to_boundary = -(uintptr_t)room / sizeof *room % VRI_TREE_BRANCHES;
    return room + doubles_to_boundary;
}

/* An empty tree, in scratch. `once_each` promises that every rank will come once, unweighted. */
static vr_status tree_new(vr_context *ctx, size_t ranks, bool once_each, vri_counting_tree *out)
{
    *out = (vri_counting_tree){0};

    size_t nodes = ranks;
    if (once_each) {
        nodes = vri_divide_up(ranks, VRI_LEAF_RANKS);
        out->leaves = VRI_SCRATCH(ctx, uint64_t, nodes);
        VRI_ALLOCATED(out->leaves);
    }

    do {
        nodes = vri_divide_up(nodes, VRI_TREE_BRANCHES);
        const size_t doubles = (nodes + 1) * VRI_TREE_BRANCHES; /* a spare node, for alignment */
        double *room = VRI_SCRATCH(ctx, double, doubles);
        VRI_ALLOCATED(room);

        out->levels[out->depth] = align_to_node(room);
        out->depth++;
    } while (nodes > 1);
    return VR_OK;
}

/* Both variables, as ranks. The arrays are in scratch, and in order of x. */
typedef struct ranked_pairs {
    const vri_ranked_row *rows;
    const uint32_t *y_ranks;
    untied_counts x;
    untied_counts y;
} ranked_pairs;

static vr_status rank_pairs(vr_context *ctx, vri_sample x, vri_sample y, ranked_pairs *out)
{
    vri_ranked_row *rows = VRI_SCRATCH(ctx, vri_ranked_row, x.n);
    vri_ranked_row *spare = VRI_SCRATCH(ctx, vri_ranked_row, x.n);
    uint32_t *y_rank_of_row = VRI_SCRATCH(ctx, uint32_t, x.n);
    VRI_ALLOCATED(rows && spare && y_rank_of_row);

    VRI_TRY(vri_rank_rows(ctx, y.values, y.n, rows, spare));
    out->y = count_untied(y, rows);
    for (size_t i = 0; i < y.n; i++)
        y_rank_of_row[rows[i].row] = rows[i].rank;

    VRI_TRY(vri_rank_rows(ctx, x.values, x.n, rows, spare));
    out->x = count_untied(x, rows);

    uint32_t *y_ranks = (uint32_t *)spare; /* fresh memory would cost more than this pass */
    for (size_t i = 0; i < x.n; i++)
        y_ranks[i] = y_rank_of_row[rows[i].row];
    vri_free(&ctx->scratch, y_rank_of_row);

    out->rows = rows;
    out->y_ranks = y_ranks;
    return VR_OK;
}

static vri_association tau_b(double s, const untied_counts *x, const untied_counts *y)
{
    const double n = x->n;
    const double denominator = sqrt(x->pairs * y->pairs) / 2;
    const double tau = s / denominator;

    const double from_triples = x->triples * y->triples / (9 * (n - 2));
    const double from_pairs = x->pairs * y->pairs / 2;
    const double variance_of_s = (from_triples + from_pairs) / (n * (n - 1));

    return (vri_association){
        .n = n,
        .r = fabs(tau) > 1 ? copysign(1, tau) : tau, /* rounding may take it past 1 */
        .covariance = NAN,
        .null_sd = sqrt(variance_of_s) / denominator,
        .tied = (double)vri_min_size(x->distinct_values, y->distinct_values) < n,
    };
}

vr_status vri_kendall(vr_context *ctx, vri_sample x, vri_sample y, vri_association *out)
{
    if (x.n > INT32_MAX)
        return vri_fail(ctx, VR_ERROR_LIMIT, "Kendall's tau takes at most %d rows", INT32_MAX);

    const vri_mark mark = vri_scratch_mark(ctx);
    ranked_pairs ranked;
    VRI_TRY(rank_pairs(ctx, x, y, &ranked));

    const bool y_has_no_ties = ranked.y.distinct_values == y.n && !y.frequencies;
    vri_counting_tree tree;
    VRI_TRY(tree_new(ctx, ranked.y.distinct_values, y_has_no_ties, &tree));

    const double s =
        VRI_BEST(ctx, vri_concordance)(&tree, ranked.rows, ranked.y_ranks, x.frequencies, x.n);
    *out = tau_b(s, &ranked.x, &ranked.y);

    vri_scratch_release(ctx, mark);
    return VR_OK;
}
