/* The forms in which the named models are searched, each with its grid of starting shapes. */
#ifndef VRI_FAMILIES_H
#define VRI_FAMILIES_H

#include "regression/curves/starts.h"

extern const vri_curve_family vri_exponential_family;
extern const vri_curve_family vri_gauss_family;
extern const vri_curve_family vri_gompertz_family;
extern const vri_curve_family vri_verhulst_family;
extern const vri_curve_family vri_richards_family;
extern const vri_curve_family vri_log_logistic_family;
extern const vri_curve_family vri_shifted_power_family;
extern const vri_curve_family vri_pole_family;
extern const vri_curve_family vri_saturation_family;
extern const vri_curve_family vri_pearl_reed_family;
extern const vri_curve_family vri_yield_family;
extern const vri_curve_family vri_logistic_family;
extern const vri_curve_family vri_hill_family;
extern const vri_curve_family vri_skewed_hill_family;
extern const vri_curve_family vri_power_ratio_family;
extern const vri_curve_family vri_weibull_family;
extern const vri_curve_family vri_cubic_ratio_family;
extern const vri_curve_family vri_quadratic_ratio_family;

#endif
