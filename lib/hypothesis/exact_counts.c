#include "hypothesis/exact_counts.h"

#include <math.h>

/* A unimodal distribution with P(k + 1) / P(k) = odds (a - k) (b - k) / ((k + 1) (c + k + 1)): the
 * hypergeometric; or, without the factors of b and c, the binomial. */
typedef struct count_law {
    double a, b, c, odds;
    bool is_binomial;
    double mode;
} count_law;

static double next_ratio(const count_law *law, double k)
{
    const double ratio = (law->a - k) / (k + 1);
    return law->is_binomial ? ratio * law->odds : ratio * (law->b - k) / (law->c + k + 1);
}

/* The mode's weight is large, so that tails down to the least double keep their digits. */
static const double mode_weight = 0x1p600, least_weight = 0x1p-600;

typedef struct outcome {
    double k, weight;
} outcome;

/* Past the end of the support, the weight is 0. */
static outcome step_from(const count_law *law, outcome o, int direction)
{
    return direction > 0 ? (outcome){o.k + 1, o.weight * next_ratio(law, o.k)}
                         : (outcome){o.k - 1, o.weight / next_ratio(law, o.k - 1)};
}

static double count_test(const count_law *law, double observed, int32_t alternative)
{
    const outcome mode = {law->mode, mode_weight};
    outcome seen = mode;
    while (seen.k != observed && seen.weight > least_weight)
        seen = step_from(law, seen, observed > mode.k ? 1 : -1);
    double extreme = 0, rest = 0;
    for (int direction = -1; direction <= 1; direction += 2)
        for (outcome o = direction < 0 ? mode : step_from(law, mode, 1); o.weight > least_weight;
             o = step_from(law, o, direction)) {
            const bool is_extreme = alternative == VR_LESS ? o.k <= observed
                                    : alternative == VR_GREATER
                                        ? o.k >= observed
                                        : o.weight <= seen.weight * (1 + VRI_EQUALLY_LIKELY);
            *(is_extreme ? &extreme : &rest) += o.weight;
        }
    return extreme / (extreme + rest);
}

double vri_binomial_test(double successes, double trials, double p, int32_t alternative)
{
    const count_law law = {.a = trials,
                           .odds = p / (1 - p),
                           .is_binomial = true,
                           .mode = fmin(floor((trials + 1) * p), trials)};
    return count_test(&law, successes, alternative);
}

double vri_fisher_fourfold(const vri_counts *table, int32_t alternative)
{
    const double a = table->row_totals[0], b = table->column_totals[0], c = table->n - a - b;
    const double mode = floor((a + 1) * (b + 1) / (table->n + 2));
    const count_law law = {.a = a, .b = b, .c = c, .mode = fmin(fmax(mode, -c), fmin(a, b))};
    return count_test(&law, table->counts[0], alternative);
}
