/* Bonferroni's adjustment of p-values, and its step-down form: Holm (1979), "A simple sequentially
 * rejective multiple test procedure". */
#include "analysis/adjust.h"

#include <math.h>

#include "kernel/sort/sort.h"

double vri_bonferroni(double p, double tests)
{
    return isnan(p) ? NAN : fmin(tests * p, 1);
}

/* Of m p-values, the ith smallest is multiplied by m - i + 1, and then raised to the largest
 * adjusted value before it, which keeps them in order. */
vr_status vri_holm(vr_context *ctx, const double *p, size_t count, double *adjusted)
{
    size_t *order; /* ascending, with the NaNs last */
    VRI_TRY(vri_order(ctx, p, count, &order));

    size_t tests = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(p[i]))
            tests++;

    double largest = 0;
    for (size_t i = 0; i < tests; i++) {
        largest = fmax(largest, vri_bonferroni(p[order[i]], (double)(tests - i)));
        adjusted[order[i]] = largest;
    }
    for (size_t i = tests; i < count; i++)
        adjusted[order[i]] = NAN;

    vri_free(&ctx->scratch, order);
    return VR_OK;
}
