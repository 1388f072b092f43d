/* A model that the caller gives as a C function of x. */
#ifndef VRI_CALLBACK_H
#define VRI_CALLBACK_H

#include "regression/curves/curve.h"

/* The value of options->function at x, and its gradient by the p parameters b. */
double vri_callback_value(const vr_nls_options *options, size_t p, const double *b, double x,
                          double *gradient);

/* The `at` of a curve whose options have such a function. */
vr_curve_point vri_callback_at(const vr_curve *curve, double x, double weight);

#endif
