/* Probabilities in a form that gives both tails, and their logs far past underflow. */
#ifndef VRI_TAIL_H
#define VRI_TAIL_H

#include <stdbool.h>

#include "core/dd.h"

typedef enum vri_side { VRI_LOWER, VRI_UPPER } vri_side;

/* P(X <= x) and P(X > x). The smaller is computed directly, so it keeps its digits. */
typedef struct vri_tails {
    double lower, upper;
} vri_tails;

/* factor exp(exponent). Near 1e-300, rounding the exponent to a double would cost three digits. */
typedef struct vri_scaled {
    double factor;
    vri_dd exponent;
} vri_scaled;

/* One tail, from which the other follows without loss: either it is not near 1, or it is all in
 * the exponent. */
typedef struct vri_tail {
    vri_side side;
    vri_scaled size;
} vri_tail;

static inline vri_side vri_other_side(vri_side side)
{
    return side == VRI_LOWER ? VRI_UPPER : VRI_LOWER;
}

static inline vri_scaled vri_scaled_of(double x)
{
    return (vri_scaled){x, {0, 0}};
}

static inline vri_tail vri_tail_of(vri_side side, double p)
{
    return (vri_tail){side, vri_scaled_of(p)};
}

/* log(x / y) to about 18 digits, for positive finite x and y. */
vri_dd vri_log_ratio(vri_dd x, vri_dd y);

double vri_scaled_value(vri_scaled x);
double vri_scaled_log(vri_scaled x);

/* x / divisor, for a positive finite divisor of any size. */
vri_scaled vri_scaled_over(vri_scaled x, double divisor);

vri_scaled vri_tail_on(vri_tail tail, vri_side side);
double vri_tail_log(vri_tail tail, vri_side side);
vri_tails vri_tails_of(vri_tail tail);

/* A tail of a distribution with these parameters. */
typedef vri_tail (*vri_tail_function)(double x, const double *parameters);

/* The x whose tail on that side is p, for a continuous distribution on the positive numbers; and
 * the least whole x up to `most` that has P(X <= x) >= p, or P(X > x) <= p. Both searches end. */
double vri_positive_quantile(vri_tail_function tail, const double *parameters, double p,
                             vri_side side, double guess);
double vri_whole_quantile(vri_tail_function tail, const double *parameters, double p, vri_side side,
                          double most);

#endif
