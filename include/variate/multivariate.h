/* Multivariate analysis. */
#ifndef VARIATE_MULTIVARIATE_H
#define VARIATE_MULTIVARIATE_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif
#endif
