/* Hsu (1992), "The factor analytic approach to simultaneous inference in the general linear model".
 * The loadings l minimise the sum of (r[i][j] - l[i] l[j])^2 over the correlations r off the
 * diagonal. Each in turn is set to its least-squares value given the others,
 *
 *     l[i] = sum of r[i][j] l[j] / sum of l[j]^2, over all j but i.
 *
 * For comparisons with one control in a one-way layout, the fit is exact. */
#include "regression/anova/common_factor.h"

#include <math.h>

enum { MOST_PASSES = 5000 };

static const double settled_change = 1e-13;

/* Dunnett's distribution keeps its accuracy up to this. */
static const double largest_loading = 0.9999;

/* Loadings that were all 0 would never move. */
static const double least_starting_correlation = 0.01;

static double best_loading(vri_matrix correlations, const double *loadings, size_t i)
{
    double products = 0;
    double squares = 0;
    for (size_t j = 0; j < correlations.rows; j++) {
        if (j == i)
            continue;
        products += VRI_AT(correlations, j, i) * loadings[j];
        squares += loadings[j] * loadings[j];
    }

    if (!(squares > 0))
        return 0;
    return fmax(fmin(products / squares, largest_loading), -largest_loading);
}

/* Updates each loading once, and gives the largest change. */
static double improve_loadings(vri_matrix correlations, double *loadings)
{
    double change = 0;
    for (size_t i = 0; i < correlations.rows; i++) {
        const double next = best_loading(correlations, loadings, i);
        change = fmax(change, fabs(next - loadings[i]));
        loadings[i] = next;
    }
    return change;
}

static double largest_residual(vri_matrix correlations, const double *loadings)
{
    double largest = 0;
    for (size_t j = 0; j < correlations.rows; j++)
        for (size_t i = 0; i < j; i++)
            largest = fmax(largest, fabs(VRI_AT(correlations, i, j) - loadings[i] * loadings[j]));
    return largest;
}

double vri_fit_common_factor(vri_matrix correlations, double *loadings)
{
    const size_t count = correlations.rows;

    /* The start is exact if all the correlations are equal. */
    for (size_t i = 0; i < count; i++) {
        const double with_next = fabs(VRI_AT(correlations, i, (i + 1) % count));
        loadings[i] = sqrt(fmax(with_next, least_starting_correlation));
    }

    for (int pass = 0; pass < MOST_PASSES; pass++)
        if (improve_loadings(correlations, loadings) <= settled_change)
            break;

    return largest_residual(correlations, loadings);
}
