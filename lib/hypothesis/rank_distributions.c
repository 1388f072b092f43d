/* Counts the permutation distributions of rank statistics one rank at a time, which allows for
 * ties: Streitberg and Röhmel (1986), "Exact distributions for permutation and rank tests". */
#include "hypothesis/rank_distributions.h"

static size_t doubled_rank_at(const size_t *doubled_ranks, size_t i)
{
    return doubled_ranks ? doubled_ranks[i] : 2 * (i + 1);
}

/* Each rank in turn joins the sum with probability one half. All n halves are taken first. */
vr_status vri_signed_rank_distribution(vr_context *ctx, const size_t *doubled_ranks, size_t n,
                                       vri_rank_distribution *out)
{
    double *mass = VRI_SCRATCH(ctx, double, (n + 1) * n + 1);
    VRI_ALLOCATED(mass);
    mass[0] = ldexp(1, -(int)n);

    size_t largest_sum = 0;
    for (size_t i = 0; i < n; i++) {
        const size_t rank = doubled_rank_at(doubled_ranks, i);
        for (size_t sum = largest_sum + 1; sum-- > 0;)
            mass[sum + rank] += mass[sum];
        largest_sum += rank;
    }

    *out = (vri_rank_distribution){.mass = mass, .count = largest_sum + 1};
    return VR_OK;
}

/* Row k of `ways`, which is `width` long, counts the ways to choose k of the ranks so far by twice
 * their U, and largest[k] is its last place in use. The kth rank chosen adds its excess over k to
 * U. Rows that the remaining ranks could not bring up to `chosen` are passed over. */
static void count_choices(const size_t *doubled_ranks, size_t rank_count, size_t chosen,
                          size_t width, double *ways, size_t *largest)
{
    ways[0] = 1;

    for (size_t i = 0; i < rank_count; i++) {
        const size_t rank = doubled_rank_at(doubled_ranks, i);
        const size_t remaining = rank_count - 1 - i;

        for (size_t k = vri_min_size(i + 1, chosen); k > 0 && k + remaining >= chosen; k--) {
            const double *from = ways + (k - 1) * width;
            double *to = ways + k * width;
            const size_t first = 2 * k > rank ? 2 * k - rank : 0; /* a midrank may be below k */

            for (size_t s = first; s <= largest[k - 1]; s++)
                to[s + rank - 2 * k] += from[s];
            largest[k] = largest[k - 1] + rank - 2 * k;
        }
    }
}

/* Either group's U has the other's distribution reversed, so the smaller group is chosen. */
vr_status vri_rank_sum_distribution(vr_context *ctx, const size_t *doubled_ranks, size_t m,
                                    size_t n, vri_rank_distribution *out)
{
    const size_t chosen = vri_min_size(m, n);
    const size_t width = 2 * m * n + 1;
    double *ways = VRI_SCRATCH(ctx, double, (chosen + 1) * width);
    double *mass = VRI_SCRATCH(ctx, double, width);
    size_t *largest = VRI_SCRATCH(ctx, size_t, chosen + 1);
    VRI_ALLOCATED(ways && mass && largest);

    count_choices(doubled_ranks, m + n, chosen, width, ways, largest);

    const double *counts = ways + chosen * width;
    double total = 0;
    for (size_t s = 0; s < width; s++)
        total += counts[s];

    const bool is_reversed = m > n;
    for (size_t s = 0; s < width; s++)
        mass[s] = counts[is_reversed ? width - 1 - s : s] / total;

    vri_free(&ctx->scratch, ways);
    *out = (vri_rank_distribution){.mass = mass, .count = width};
    return VR_OK;
}

/* Each tail includes the value observed, and is summed from its small end. */
double vri_rank_exact_p(vri_rank_distribution null, double statistic, int32_t alternative)
{
    const size_t observed = (size_t)(2 * statistic);
    vri_tails tails = {0};

    for (size_t s = 0; s <= observed; s++)
        tails.lower += null.mass[s];
    for (size_t s = null.count; s-- > observed;)
        tails.upper += null.mass[s];

    return fmin(vri_p_value(tails, alternative), 1);
}

double vri_rank_normal_p(double excess, double variance, int32_t alternative)
{
    const double sd = sqrt(variance);
    const vri_tails tails = {
        .lower = vri_normal_tails((excess + 0.5) / sd).lower,
        .upper = vri_normal_tails((excess - 0.5) / sd).upper,
    };
    return vri_p_value(tails, alternative);
}
