/* Descriptive statistics. */
#ifndef VARIATE_DESCRIPTIVES_H
#define VARIATE_DESCRIPTIVES_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif
#endif
