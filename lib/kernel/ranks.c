#include "kernel/ranks.h"

#include <math.h>

#include "kernel/sort/sort.h"

double vri_count_of(vri_sample x)
{
    if (!x.frequencies)
        return (double)x.n;
    double count = 0;
    for (size_t i = 0; i < x.n; i++)
        count += x.frequencies[i];
    return count;
}

vr_status vri_refuse_infinite(vr_context *ctx, vri_sample x)
{
    for (size_t i = 0; i < x.n; i++)
        if (isinf(x.values[i]))
            return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is infinite in row %zu", x.name, i + 1);
    return VR_OK;
}

/* Moves `at` past the next group of equal values, and returns how many they count as. */
static double take_ties(vri_sample x, const size_t *order, size_t *at)
{
    const double value = x.values[order[*at]];
    double ties = 0;
    do
        ties += vri_frequency(x, order[(*at)++]);
    while (*at < x.n && x.values[order[*at]] == value);
    return ties;
}

vr_status vri_ranks(vr_context *ctx, vri_sample x, double **midranks, double *tie_sum)
{
    size_t *order;
    *midranks = VRI_SCRATCH(ctx, double, x.n);
    VRI_ALLOCATED(*midranks);
    VRI_TRY(vri_order(ctx, x.values, x.n, &order));
    double before = 0, cubes = 0;
    for (size_t start = 0, end = 0; start < x.n; start = end) {
        const double ties = take_ties(x, order, &end);
        const bool missing = isnan(x.values[order[start]]);
        for (size_t i = start; i < end; i++)
            (*midranks)[order[i]] = missing ? NAN : before + (ties + 1) / 2;
        before += ties;
        cubes += missing ? 0 : (ties - 1) * ties * (ties + 1);
    }
    if (tie_sum)
        *tie_sum = cubes;
    vri_free(&ctx->scratch, order);
    return VR_OK;
}

vr_status vri_tally(vr_context *ctx, vri_sample x, vri_sample *distinct)
{
    size_t *order, count = 0;
    double *values = VRI_SCRATCH(ctx, double, x.n), *counts = VRI_SCRATCH(ctx, double, x.n);
    VRI_ALLOCATED(values && counts);
    VRI_TRY(vri_order(ctx, x.values, x.n, &order));
    for (size_t at = 0; at < x.n && !isnan(x.values[order[at]]);) {
        values[count] = x.values[order[at]] + 0.0; /* -0 becomes 0 */
        counts[count] = take_ties(x, order, &at);
        count += counts[count] > 0;
    }
    vri_free(&ctx->scratch, order);
    *distinct = (vri_sample){x.name, values, counts, count};
    return VR_OK;
}

vr_status vri_ascending(vr_context *ctx, vri_sample x, vri_sample *out)
{
    if (x.frequencies)
        return vri_tally(ctx, x, out);
    double *sorted;
    VRI_TRY(vri_sorted(ctx, x.values, x.n, &sorted));
    while (x.n > 0 && isnan(sorted[x.n - 1]))
        x.n--;
    *out = (vri_sample){x.name, sorted, NULL, x.n};
    return VR_OK;
}
