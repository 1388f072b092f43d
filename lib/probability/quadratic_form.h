/* The distribution of a quadratic form in normal variables, as the Durbin-Watson test needs. */
#ifndef VRI_QUADRATIC_FORM_H
#define VRI_QUADRATIC_FORM_H

#include <stddef.h>

/* P(sum of weights[i] Z[i]^2 < 0) for independent standard normal Z, to about ten digits. */
double vri_quadratic_form_negative(const double *weights, size_t count);

#endif
