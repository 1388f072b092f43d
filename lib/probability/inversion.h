/* The quantiles of any distribution, by a search on its tail. Each search ends after a bounded
 * number of steps, and gives NaN unless p is from 0 to 1. */
#ifndef VRI_PROBABILITY_INVERSION_H
#define VRI_PROBABILITY_INVERSION_H

#include "probability/tail.h"

/* The x whose tail on that side is p, for a continuous distribution on the positive numbers. */
double vri_positive_quantile(vri_tail_function tail, const double *parameters, double p,
                             vri_side side, double guess);

/* The least whole x from 0 to `most` that has P(X <= x) >= p; or on the upper side, P(X > x) <= p.
 */
double vri_whole_quantile(vri_tail_function tail, const double *parameters, double p, vri_side side,
                          double most);

#endif
