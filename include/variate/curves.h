/* Curve fitting and calibration. */
#ifndef VARIATE_CURVES_H
#define VARIATE_CURVES_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif
#endif
