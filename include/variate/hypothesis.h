/* Hypothesis tests. */
#ifndef VARIATE_HYPOTHESIS_H
#define VARIATE_HYPOTHESIS_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif
#endif
