/* Probabilities in a form that gives both tails, and their logs far past underflow. */
#ifndef VRI_TAIL_H
#define VRI_TAIL_H

#include <stdbool.h>

#include "core/dd.h"

typedef enum vri_side { VRI_LOWER, VRI_UPPER } vri_side;

/* The smaller of the two is computed directly, so it keeps its digits. */
typedef struct vri_tails {
    double lower; /* P(X <= x) */
    double upper; /* P(X > x) */
} vri_tails;

/* The number factor * exp(exponent). The exponent is a double-double: near 1e-300, rounding it to
 * a double would cost three digits. */
typedef struct vri_scaled {
    double factor;
    vri_dd exponent;
} vri_scaled;

/* One tail, from which the other follows without loss: either it is not near 1, or its factor is 1
 * and it is all in the exponent. */
typedef struct vri_tail {
    vri_side side;
    vri_scaled size;
} vri_tail;

/* The tail at x of a distribution with these parameters. */
typedef vri_tail (*vri_tail_function)(double x, const double *parameters);

static inline vri_side vri_other_side(vri_side side)
{
    return side == VRI_LOWER ? VRI_UPPER : VRI_LOWER;
}

static inline vri_scaled vri_scaled_of(double x)
{
    return (vri_scaled){.factor = x, .exponent = vri_dd_of(0)};
}

static inline vri_tail vri_tail_of(vri_side side, double p)
{
    return (vri_tail){.side = side, .size = vri_scaled_of(p)};
}

static inline vri_tail vri_tail_from_log(vri_side side, vri_dd log_p)
{
    return (vri_tail){.side = side, .size = {.factor = 1, .exponent = log_p}};
}

/* For arguments that are not valid. */
static inline vri_tail vri_undefined_tail(void)
{
    return vri_tail_of(VRI_LOWER, NAN);
}

/* For an x that has all of the distribution on one side of it. */
static inline vri_tail vri_tail_outside(bool is_above_all)
{
    return vri_tail_of(VRI_LOWER, is_above_all ? 1 : 0);
}

/* log(x / y) to about 18 digits, for positive finite x and y. */
vri_dd vri_log_ratio(vri_dd x, vri_dd y);

double vri_scaled_value(vri_scaled x);
double vri_scaled_log(vri_scaled x);

/* x / divisor, for a positive finite divisor of any size. */
vri_scaled vri_scaled_over(vri_scaled x, double divisor);

/* The probability on either side, its log, and both probabilities. */
vri_scaled vri_tail_on(vri_tail tail, vri_side side);
double vri_tail_log(vri_tail tail, vri_side side);
vri_tails vri_tails_of(vri_tail tail);

#endif
