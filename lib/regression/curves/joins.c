/* The best places for separate lines to meet. Hudson (1966) shows that each join is either free,
 * where its two lines cross of their own accord, or pinned to an end of its range. */
#include "regression/curves/joins.h"

#include <math.h>

/* A choice of joins to pin, and the Lagrange multipliers that make the lines meet there. */
typedef struct pinning {
    double knots[VRI_MAX_ESTIMATED_BREAKS]; /* NaN for a free join */
    double multipliers[VRI_MAX_ESTIMATED_BREAKS];
} pinning;

static bool is_pinned(const pinning *pins, size_t k)
{
    return !isnan(pins->knots[k]);
}

/* Solves V m = g for the multipliers m, and returns the rise in RSS, g' V^-1 g. g holds the gaps
 * between the lines' heights at the knots, and V is their covariance. Only neighbouring gaps share
 * a line, so V is tridiagonal, and is solved by elimination and back substitution. */
static double solve_multipliers(const vri_join_problem *problem, pinning *pins)
{
    double ratios[VRI_MAX_ESTIMATED_BREAKS] = {0}; /* of each coupling to its pivot */
    double coupling = 0; /* the covariance of this gap with the one before */
    double rise = 0;

    for (size_t k = 0; k < problem->count; k++) {
        if (!is_pinned(pins, k)) {
            pins->multipliers[k] = 0;
            coupling = 0;
            continue;
        }

        const vri_line *left = &problem->lines[k];
        const vri_line *right = left + 1;
        const double knot = pins->knots[k];

        double pivot =
            vri_line_covariance(left, knot, knot) + vri_line_covariance(right, knot, knot);
        double gap = vri_line_height(left, knot) - vri_line_height(right, knot);
        if (k > 0) {
            pivot -= coupling * ratios[k - 1];
            gap -= coupling * pins->multipliers[k - 1];
        }
        pins->multipliers[k] = gap / pivot;
        rise += gap * pins->multipliers[k];

        const bool next_is_pinned = k + 1 < problem->count && is_pinned(pins, k + 1);
        coupling = next_is_pinned ? -vri_line_covariance(right, knot, pins->knots[k + 1]) : 0;
        ratios[k] = coupling / pivot;
    }

    for (size_t k = problem->count - 1; k--;)
        pins->multipliers[k] -= ratios[k] * pins->multipliers[k + 1];
    return rise;
}

/* The height of line k at x, once the pins at its two ends have pulled it. */
static double pulled_height(const vri_join_problem *problem, const pinning *pins, size_t k,
                            double x)
{
    const vri_line *line = &problem->lines[k];
    double height = vri_line_height(line, x);

    if (k < problem->count && is_pinned(pins, k))
        height -= pins->multipliers[k] * vri_line_covariance(line, x, pins->knots[k]);
    if (k > 0 && is_pinned(pins, k - 1))
        height += pins->multipliers[k - 1] * vri_line_covariance(line, x, pins->knots[k - 1]);
    return height;
}

/* Where lines k and k + 1 meet, which for a free join may be outside its range. */
static double meeting_point(const vri_join_problem *problem, const pinning *pins, size_t k)
{
    if (is_pinned(pins, k))
        return pins->knots[k];

    const double low = problem->ranges[k].low;
    const double high = problem->ranges[k].high;
    const double gap_at_low =
        pulled_height(problem, pins, k, low) - pulled_height(problem, pins, k + 1, low);
    const double gap_at_high =
        pulled_height(problem, pins, k, high) - pulled_height(problem, pins, k + 1, high);

    return low + (high - low) * gap_at_low / (gap_at_low - gap_at_high);
}

/* Tries these pins. If a free pair of lines does not cross within its range, each join from
 * `first_free` on is pinned in turn to each end. Pinning only raises the RSS. */
static size_t try_pins(const vri_join_problem *problem, pinning *pins, size_t first_free,
                       vri_joins *best)
{
    size_t tried = 1;
    const double rss = problem->separate_rss + solve_multipliers(problem, pins);
    if (!(rss < best->rss))
        return tried;

    vri_joins joins = {.rss = rss};
    bool all_in_range = true;
    for (size_t k = 0; k < problem->count && all_in_range; k++) {
        joins.at[k] = meeting_point(problem, pins, k);
        all_in_range =
            joins.at[k] >= problem->ranges[k].low && joins.at[k] <= problem->ranges[k].high;
    }
    if (all_in_range) {
        *best = joins;
        return tried;
    }

    for (size_t k = first_free; k < problem->count; k++) {
        pins->knots[k] = problem->ranges[k].high;
        tried += try_pins(problem, pins, k + 1, best);

        pins->knots[k] = problem->ranges[k].low;
        tried += try_pins(problem, pins, k + 1, best);

        pins->knots[k] = NAN;
    }
    return tried;
}

size_t vri_improve_joins(const vri_join_problem *problem, vri_joins *best)
{
    pinning pins = {0};
    for (size_t k = 0; k < VRI_MAX_ESTIMATED_BREAKS; k++)
        pins.knots[k] = NAN;

    return try_pins(problem, &pins, 0, best);
}
