/* The special functions behind the distributions. */
#ifndef VRI_SPECIAL_H
#define VRI_SPECIAL_H

#include "core/dd.h"

/* P(X <= x) and P(X > x). The smaller is computed directly, so it keeps its digits. */
typedef struct vri_tails {
    double lower, upper;
} vri_tails;

/* lgamma(), without its global sign. */
double vri_log_gamma(double x);

/* The regularised incomplete gamma function and its complement. */
vri_tails vri_incomplete_gamma(double a, double x);

/* The regularised incomplete beta function at x = u / (u + v), and its complement. Taking the two
 * parts keeps the digits of both x and 1 - x. */
vri_tails vri_incomplete_beta(double a, double b, vri_dd u, vri_dd v);

#endif
