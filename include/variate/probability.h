/* Distributions and random numbers. */
#ifndef VARIATE_PROBABILITY_H
#define VARIATE_PROBABILITY_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif
#endif
