/* The special functions behind the distributions. */
#ifndef VRI_SPECIAL_H
#define VRI_SPECIAL_H

#include "probability/tail.h"

/* lgamma(), without its global sign. */
double vri_log_gamma(double x);

/* log(Gamma(b + a) / Gamma(b)), which keeps its digits as a goes to 0. */
double vri_log_rising_factorial(double b, double a);

/* x^a exp(-x) / Gamma(a), for positive finite a and x. */
vri_scaled vri_gamma_term(double a, vri_dd x);

/* x^a (1 - x)^b / B(a, b) at x = u / (u + v). Taking the two parts, both positive, keeps the digits
 * of both x and 1 - x. */
vri_scaled vri_beta_term(double a, double b, vri_dd u, vri_dd v);

/* The regularised incomplete gamma and beta functions, P(a, x) and I_x(a, b), as lower tails. The
 * work grows as the cube root of the shapes. */
vri_tail vri_gamma_tail(double a, vri_dd x);
vri_tail vri_beta_tail(double a, double b, vri_dd u, vri_dd v);

#endif
