/* A smooth function of several variables, perhaps within bounds, and the search along a line that
 * its minimisers share. */
#ifndef VRI_OBJECTIVE_H
#define VRI_OBJECTIVE_H

#include "core/context.h"

/* Scale the problem so that the variables and the curvature are of order 1: divide a
 * log-likelihood by n. Every field after `deviance_scale` may be left zero. */
typedef struct vri_objective {
    size_t count;
    double (*value)(const double *x, void *user); /* NaN or infinite where x is not allowed */
    void *user;

    /* What turns a change in the value into one in -2 log L: 2n for minus the mean log-likelihood,
     * and n for the log of a sum of n squares. */
    double deviance_scale;

    /* Always follows a call of value() at the same x. If NULL, differences are used. */
    void (*gradient)(const double *x, double *slope, void *user);
    const double *lower; /* each may hold infinities; x never leaves them */
    const double *upper;
    double tolerance; /* BFGS's, on the fall still to come over 1 + |value|; default 1e-9 */
    size_t max_steps; /* default 200 + 20 count */
} vri_objective;

typedef struct vri_minimum {
    double value;
    bool converged; /* it has passed vri_is_optimum() */
} vri_minimum;

/* The nearest value to x that variable j may take. */
double vri_within_bounds(const vri_objective *f, size_t j, double x);

/* The bound that variable j would meet by going down this slope; perhaps infinite. */
double vri_bound_downhill(const vri_objective *f, size_t j, double slope);

/* The points x + length direction, each brought within the bounds. */
typedef struct vri_line {
    const double *x;
    double value;        /* at x */
    const double *slope; /* the gradient at x */
    const double *direction;
} vri_line;

/* The greatest move of a variable for a length of 1, relative to its size if that is over 1. */
double vri_line_reach(const vri_objective *f, const vri_line *line);

/* Puts the point at this length in `next`, and returns the value there. */
double vri_line_value(const vri_objective *f, const vri_line *line, double length, double *next);

/* Finds a point that is clearly lower, with a length of at most 1 and a reach of at most
 * `most_reach`. Puts it in `next` and returns its value, or returns NaN if there is none. */
double vri_line_descend(const vri_objective *f, const vri_line *line, double most_reach,
                        double *next);

#endif
