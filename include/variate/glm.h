/* Generalised linear models. */
#ifndef VARIATE_GLM_H
#define VARIATE_GLM_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif
#endif
