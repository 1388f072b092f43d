/* Distributions whose tails are averages of simpler tails. Every term of the average is positive
 * and is kept as a log, so a small tail keeps its digits. */
#ifndef VRI_MIXTURE_H
#define VRI_MIXTURE_H

#include "probability/tail.h"

/* The log of the tail on one side, for whatever `mixture` describes. */
typedef double (*vri_log_tail_function)(void *mixture, vri_side side);

/* Computes the tail on the side that should be the smaller; and the other, if that one is near 1.
 */
vri_tail vri_smaller_tail(vri_log_tail_function log_tail, void *mixture, vri_side likely_side);

/* The tail at x of Y / S, where Y has the tail function `known_sd`, and S is an independent
 * estimate of an SD of 1 with df degrees of freedom, which may be infinite. */
vri_tail vri_studentised_tail(vri_tail_function known_sd, double x, const double *parameters,
                              double df);

#endif
