/* Midranks and tallies of equal values, from one sort: Lehmann (1975), "Nonparametrics", section
 * 1.4. A group of t equal values that follows b others has the midrank b + (t + 1) / 2. */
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

/* A group of equal values. Each NaN is a group of its own. */
typedef struct tie_group {
    double value;
    double count; /* the sum of their frequencies */
    size_t end;   /* the place in the order that follows them */
} tie_group;

static inline tie_group tie_group_at(vri_sample x, const size_t *order, size_t start)
{
    tie_group ties = {.value = x.values[order[start]], .end = start};

    do {
        ties.count += vri_frequency(x, order[ties.end]);
        ties.end++;
    } while (ties.end < x.n && x.values[order[ties.end]] == ties.value);
    return ties;
}

vr_status vri_ranks(vr_context *ctx, vri_sample x, double **midranks, double *tie_sum)
{
    *midranks = VRI_SCRATCH(ctx, double, x.n);
    VRI_ALLOCATED(*midranks);

    size_t *order;
    VRI_TRY(vri_order(ctx, x.values, x.n, &order));

    double count_before = 0;
    double tie_terms = 0;
    size_t start = 0;
    while (start < x.n) {
        const tie_group ties = tie_group_at(x, order, start);
        const bool is_missing = isnan(ties.value);
        const double t = ties.count;

        const double midrank = is_missing ? NAN : count_before + (t + 1) / 2;
        for (size_t i = start; i < ties.end; i++)
            (*midranks)[order[i]] = midrank;

        if (!is_missing)
            tie_terms += (t - 1) * t * (t + 1);
        count_before += t;
        start = ties.end;
    }

    if (tie_sum)
        *tie_sum = tie_terms;
    vri_free(&ctx->scratch, order);
    return VR_OK;
}

vr_status vri_tally(vr_context *ctx, vri_sample x, vri_sample *distinct)
{
    double *values = VRI_SCRATCH(ctx, double, x.n);
    double *counts = VRI_SCRATCH(ctx, double, x.n);
    VRI_ALLOCATED(values && counts);

    size_t *order;
    VRI_TRY(vri_order(ctx, x.values, x.n, &order));

    /* The NaNs come last. */
    size_t n = 0;
    size_t start = 0;
    while (start < x.n && !isnan(x.values[order[start]])) {
        const tie_group ties = tie_group_at(x, order, start);

        if (ties.count > 0) {
            values[n] = ties.value + 0.0; /* -0 becomes 0 */
            counts[n] = ties.count;
            n++;
        }
        start = ties.end;
    }

    vri_free(&ctx->scratch, order);
    *distinct = (vri_sample){.name = x.name, .values = values, .frequencies = counts, .n = n};
    return VR_OK;
}

vr_status vri_ascending(vr_context *ctx, vri_sample x, vri_sample *out)
{
    if (x.frequencies)
        return vri_tally(ctx, x, out);

    double *sorted;
    VRI_TRY(vri_sorted(ctx, x.values, x.n, &sorted));

    size_t valid_count = x.n;
    while (valid_count > 0 && isnan(sorted[valid_count - 1]))
        valid_count--;

    *out = (vri_sample){.name = x.name, .values = sorted, .n = valid_count};
    return VR_OK;
}
