/* The permutation test of Spearman's rho: Pitman (1937), "Significance tests which may be applied
 * to samples from any populations. II. The correlation coefficient test".
 *
 * A row's score is twice its midrank less n + 1, which is a whole number. With S the sum of the
 * products of the two variables' scores, rho = S / sqrt(Sxx Syy), and only S changes when one
 * variable is permuted. Under independence, each distinct order of its scores is equally likely. */
#include "descriptives/spearman.h"

#include <stdlib.h>

#include "kernel/ranks.h"

enum { MOST_ROWS = VRI_SPEARMAN_EXACT_BELOW - 1 };

typedef struct rank_scores {
    size_t n;
    int values[MOST_ROWS]; /* ascending at first */
    int sum_of_squares;
    int orders; /* how many distinct ones they have */
} rank_scores;

typedef struct vri_spearman_distribution {
    double scale; /* sqrt(Sxx Syy) */
    int largest;  /* no S is larger in size */
    int orders;
    int *counts; /* of the orders that give S, at counts[largest + S] */
} null_distribution;

vr_status vri_tie_pattern_of(vr_context *ctx, vri_sample x, vri_tie_pattern *out)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_sample distinct;
    VRI_TRY(vri_tally(ctx, x, &distinct));

    unsigned pattern = 0;
    unsigned next_bit = 1;
    for (size_t i = 0; i < distinct.n; i++) {
        next_bit <<= (unsigned)vri_frequency(distinct, i);
        pattern |= next_bit >> 1;
    }

    *out = (vri_tie_pattern)pattern;
    vri_scratch_release(ctx, mark);
    return VR_OK;
}

static rank_scores scores_of(vri_tie_pattern pattern)
{
    int n = 0;
    while (pattern >> n)
        n++;

    rank_scores scores = {.n = (size_t)n, .orders = 1};
    int run_start = 0;
    for (int place = 0; place < n; place++) {
        /* This builds up n! over the product of the runs' factorials. */
        scores.orders = scores.orders * (place + 1) / (place - run_start + 1);

        const bool run_ends = (pattern >> place) & 1;
        if (!run_ends)
            continue;

        const int score = run_start + place + 1 - n;
        for (; run_start <= place; run_start++) {
            scores.values[run_start] = score;
            scores.sum_of_squares += score * score;
        }
    }
    return scores;
}

static void swap(int *values, size_t i, size_t j)
{
    const int held = values[i];
    values[i] = values[j];
    values[j] = held;
}

/* Steps to the next distinct order, as a dictionary would list them. False after the last. */
static bool next_order(int *values, size_t n)
{
    size_t tail = n - 1; /* the values from here on descend */
    while (tail > 0 && values[tail - 1] >= values[tail])
        tail--;
    if (tail == 0)
        return false;

    size_t next_larger = n - 1;
    while (values[next_larger] <= values[tail - 1])
        next_larger--;
    swap(values, tail - 1, next_larger);

    for (size_t last = n - 1; tail < last; last--) {
        swap(values, tail, last);
        tail++;
    }
    return true;
}

static vr_status count_orders(vr_context *ctx, vri_tie_pattern x, vri_tie_pattern y,
                              null_distribution *out)
{
    /* Either variable may be permuted, so take the one with fewer orders. */
    const rank_scores x_scores = scores_of(x);
    const rank_scores y_scores = scores_of(y);
    const bool x_has_fewer = x_scores.orders < y_scores.orders;
    const rank_scores fixed = x_has_fewer ? y_scores : x_scores;
    rank_scores permuted = x_has_fewer ? x_scores : y_scores;

    const double scale = sqrt(fixed.sum_of_squares * permuted.sum_of_squares);
    const int largest = (int)scale;
    int *counts = VRI_SCRATCH(ctx, int, 2 * (size_t)largest + 1);
    VRI_ALLOCATED(counts);

    do {
        int s = 0;
        for (size_t i = 0; i < fixed.n; i++)
            s += fixed.values[i] * permuted.values[i];
        counts[largest + s]++;
    } while (next_order(permuted.values, permuted.n));

    *out = (null_distribution){
        .scale = scale,
        .largest = largest,
        .orders = permuted.orders,
        .counts = counts,
    };
    return VR_OK;
}

/* Counting takes milliseconds, and many pairs of variables share their patterns. */
static vr_status find_distribution(vr_context *ctx, vri_spearman_cache *cache, vri_tie_pattern x,
                                   vri_tie_pattern y, null_distribution *out)
{
    char key[sizeof "65535 65535"];
    vri_format(key, sizeof key, "%d %d", x < y ? x : y, x < y ? y : x);

    const size_t known = cache->keys.count;
    size_t place;
    VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &cache->keys, vri_span_of(key), &place));
    if (place == known) {
        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, cache->distributions, known + 1));
        VRI_TRY(count_orders(ctx, x, y, &cache->distributions[place]));
    }

    *out = cache->distributions[place];
    return VR_OK;
}

/* How far S goes in the direction of the alternative. */
static int extremity(int s, int32_t alternative)
{
    if (alternative == VR_TWO_SIDED)
        return abs(s);
    return alternative == VR_GREATER ? s : -s;
}

/* The orders whose S has this extremity. */
static int orders_at(const null_distribution *null, int level, int32_t alternative)
{
    const int positive = null->counts[null->largest + level];
    const int negative = null->counts[null->largest - level];

    if (alternative == VR_TWO_SIDED)
        return level == 0 ? positive : positive + negative;
    return alternative == VR_GREATER ? positive : negative;
}

/* Ties can make the distribution lopsided. The two-sided p is the chance of a rho as large in size,
 * and not twice a tail, so that one critical value serves for both signs. */
vr_status vri_test_spearman_exactly(vr_context *ctx, vri_spearman_cache *cache, vri_tie_pattern x,
                                    vri_tie_pattern y, const vr_correlation_options *options,
                                    vr_correlation_result *result)
{
    null_distribution null;
    VRI_TRY(find_distribution(ctx, cache, x, y, &null));

    const int32_t alternative = options->alternative;
    const int observed = extremity((int)lround(result->estimate * null.scale), alternative);
    const int least = alternative == VR_TWO_SIDED ? 0 : -null.largest;

    /* A p of exactly 0.1 is significant at 0.9, although 1 - 0.9 rounds to less. */
    const double alpha = (1 - options->conf_level) * (1 + 1e-12);

    int as_extreme = 0;
    result->critical = NAN;
    for (int level = null.largest; level >= least; level--) {
        const int orders = orders_at(&null, level, alternative);
        as_extreme += orders;

        const double p = (double)as_extreme / null.orders;
        if (level == observed)
            result->p_value = p;
        if (orders > 0 && p <= alpha)
            result->critical =
                level == observed ? copysign(result->estimate, level) : level / null.scale;
    }
    return VR_OK;
}
