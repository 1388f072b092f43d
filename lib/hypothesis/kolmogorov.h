/* The null distributions of the Kolmogorov-Smirnov statistic D. */
#ifndef VRI_KOLMOGOROV_H
#define VRI_KOLMOGOROV_H

#include <math.h>
#include <variate/analysis.h>

#include "core/context.h"

/* The part of a signed gap between distribution functions that the alternative looks for. */
static inline double vri_directed_gap(double gap, int32_t alternative)
{
    if (alternative == VR_TWO_SIDED)
        return fabs(gap);
    return alternative == VR_GREATER ? gap : -gap;
}

/* The p-value of x = sqrt(n) D, as n grows. */
double vri_kolmogorov_limit_p(double x, int32_t alternative);

/* For one sample of n. O(n^3) time. */
vr_status vri_kolmogorov_exact_p(vr_context *ctx, size_t n, double d, bool two_sided, double *p);

/* For samples of m and n, where `scaled_gap` is m n D. ties_end[k] says whether a run of ties ends
 * with the kth of the pooled values. O(m n) time. */
vr_status vri_smirnov_exact_p(vr_context *ctx, size_t m, size_t n, double scaled_gap,
                              const bool *ties_end, int32_t alternative, double *p);

#endif
