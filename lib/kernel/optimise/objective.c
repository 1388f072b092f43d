/* Backtracking as in Nocedal and Wright (2006), "Numerical Optimization", chapter 3. */
#include "kernel/optimise/objective.h"

#include <math.h>

/* Armijo's condition: a step must gain this share of what the slope promises. */
static const double sufficient_share = 1e-4;

/* A shorter move is lost in the rounding of the variables. */
static const double least_reach = 1e-13;

double vri_within_bounds(const vri_objective *f, size_t j, double x)
{
    if (f->lower)
        x = fmax(x, f->lower[j]);
    if (f->upper)
        x = fmin(x, f->upper[j]);
    return x;
}

double vri_bound_downhill(const vri_objective *f, size_t j, double slope)
{
    return vri_within_bounds(f, j, slope > 0 ? -INFINITY : INFINITY);
}

double vri_line_reach(const vri_objective *f, const vri_line *line)
{
    double reach = 0;
    for (size_t j = 0; j < f->count; j++)
        reach = fmax(reach, fabs(line->direction[j]) / fmax(fabs(line->x[j]), 1));
    return reach;
}

double vri_line_value(const vri_objective *f, const vri_line *line, double length, double *next)
{
    for (size_t j = 0; j < f->count; j++)
        next[j] = vri_within_bounds(f, j, line->x[j] + length * line->direction[j]);
    return f->value(next, f->user);
}

double vri_line_descend(const vri_objective *f, const vri_line *line, double most_reach,
                        double *next)
{
    const double reach = vri_line_reach(f, line);
    double length = fmin(1, most_reach / reach);

    while (length * reach > least_reach) {
        const double value = vri_line_value(f, line, length, next);
        const double change = value - line->value;

        double promised = 0;
        for (size_t j = 0; j < f->count; j++)
            promised += line->slope[j] * (next[j] - line->x[j]);

        if (isfinite(value) && change < 0 && change <= sufficient_share * promised)
            return value;

        /* Go back to the bottom of the parabola, but keep from a tenth to a half of the step. */
        const double bottom = promised / (2 * (promised - change));
        length *= fmin(0.5, fmax(0.1, bottom));
    }
    return NAN;
}
