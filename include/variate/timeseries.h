/* Time series. */
#ifndef VARIATE_TIMESERIES_H
#define VARIATE_TIMESERIES_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif
#endif
