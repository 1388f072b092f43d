/* The binomial test, and Fisher's (1935) exact test of a 2 x 2 table. Each walks outwards from the
 * mode of a count's distribution by the ratio of successive probabilities, and so needs no
 * factorials. The weights that it finds are proportional to the probabilities. */
#include "hypothesis/exact_counts.h"

/* A binomial distribution, or the hypergeometric one of the first cell of a 2 x 2 table. */
typedef struct count_distribution {
    bool is_binomial;
    double mode;
    double trials; /* in a table, the first row's total */

    /* Binomial: */
    double odds;

    /* Hypergeometric: */
    double column_total;
    double last_cell_excess; /* the last cell less the first, which the totals fix */
} count_distribution;

/* P(k + 1) / P(k) */
static double next_ratio(const count_distribution *distribution, double k)
{
    const double ratio = (distribution->trials - k) / (k + 1);
    if (distribution->is_binomial)
        return ratio * distribution->odds;
    return ratio * (distribution->column_total - k) / (distribution->last_cell_excess + k + 1);
}

/* The mode's weight is large, so that tails down to the least double keep their digits. */
static const double mode_weight = 0x1p600;
static const double least_weight = 0x1p-600;

/* Past either end of the distribution, the weight is 0. */
typedef struct outcome {
    double k;
    double weight;
} outcome;

static outcome step_up(const count_distribution *distribution, outcome from)
{
    return (outcome){.k = from.k + 1, .weight = from.weight * next_ratio(distribution, from.k)};
}

static outcome step_down(const count_distribution *distribution, outcome from)
{
    return (outcome){.k = from.k - 1, .weight = from.weight / next_ratio(distribution, from.k - 1)};
}

/* The weights of the outcomes that are as extreme as the one observed, and of the others. */
typedef struct weight_sums {
    outcome observed;
    int32_t alternative;
    double extreme;
    double rest;
} weight_sums;

static bool is_extreme(const weight_sums *sums, outcome candidate)
{
    if (sums->alternative == VR_LESS)
        return candidate.k <= sums->observed.k;
    if (sums->alternative == VR_GREATER)
        return candidate.k >= sums->observed.k;
    return candidate.weight <= sums->observed.weight * (1 + VRI_EQUALLY_LIKELY);
}

static void add_outcome(weight_sums *sums, outcome candidate)
{
    if (is_extreme(sums, candidate))
        sums->extreme += candidate.weight;
    else
        sums->rest += candidate.weight;
}

static double p_value_of(const count_distribution *distribution, double observed,
                         int32_t alternative)
{
    const outcome mode = {.k = distribution->mode, .weight = mode_weight};

    outcome at = mode;
    while (at.k != observed && at.weight > least_weight)
        at = observed > mode.k ? step_up(distribution, at) : step_down(distribution, at);

    weight_sums sums = {
        .observed = {.k = observed, .weight = at.weight},
        .alternative = alternative,
    };
    for (at = mode; at.weight > least_weight; at = step_down(distribution, at))
        add_outcome(&sums, at);
    for (at = step_up(distribution, mode); at.weight > least_weight; at = step_up(distribution, at))
        add_outcome(&sums, at);

    return sums.extreme / (sums.extreme + sums.rest);
}

double vri_binomial_test(double successes, double trials, double p, int32_t alternative)
{
    const count_distribution binomial = {
        .is_binomial = true,
        .mode = fmin(floor((trials + 1) * p), trials),
        .trials = trials,
        .odds = p / (1 - p),
    };
    return p_value_of(&binomial, successes, alternative);
}

double vri_fisher_fourfold(const vri_counts *table, int32_t alternative)
{
    const double row_total = table->row_totals[0];
    const double column_total = table->column_totals[0];
    const double last_cell_excess = table->n - row_total - column_total;

    /* Rounding must not put the mode where a cell would be negative. */
    const double mode = floor((row_total + 1) * (column_total + 1) / (table->n + 2));
    const double least = -last_cell_excess;
    const double most = fmin(row_total, column_total);

    const count_distribution hypergeometric = {
        .mode = fmin(fmax(mode, least), most),
        .trials = row_total,
        .column_total = column_total,
        .last_cell_excess = last_cell_excess,
    };
    return p_value_of(&hypergeometric, vri_count_at(table, 0, 0), alternative);
}
