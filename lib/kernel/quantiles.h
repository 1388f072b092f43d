/* Hyndman and Fan (1996), "Sample quantiles in statistical packages": their types 1 to 9. */
#ifndef VRI_QUANTILES_H
#define VRI_QUANTILES_H

#include "kernel/sample.h"

enum { VRI_DEFAULT_QUANTILE = 7 };

/* The p are from 0 to 1, in any order. Honours frequencies and skips NaN; gives NaN if no value is
 * left. Refuses infinite values. O(n) time, and it leaves nothing in scratch. */
vr_status vri_quantiles(vr_context *ctx, vri_sample x, const double *p, size_t count, int type,
                        double *out);

/* The same from what vri_ascending() or vri_tally() gives. */
vr_status vri_ascending_quantiles(vr_context *ctx, vri_sample ascending, const double *p,
                                  size_t count, int type, double *out);

/* The median of |x - centre|. */
vr_status vri_median_distance(vr_context *ctx, vri_sample ascending, double centre, double *out);

#endif
