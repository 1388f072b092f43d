/* Loads a curve of any kind. It stands apart from curve_store.c, so that a program that fits one
 * kind does not link them all. */
#include "regression/curves/curve.h"

VRI_DEFINE_LOADING(curve, &vri_curves_procedure, &vri_nls_procedure, &vri_piecewise_procedure,
                   &vri_smooth_procedure, &vri_calibrate_procedure)
