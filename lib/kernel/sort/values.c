/* A distribution sort in two levels. The first deals the values into runs of about equal length,
 * which fit in cache; within a run they are nearly uniform, so dealing again nearly sorts them. */
#include <math.h>
#include <string.h>

#include "kernel/sort/sort.h"

enum { FEW = 4096, BINS = 1 << 16, RUN = 4096, LONGEST_RUN = 1 << 18, CROWDED = 32 };
enum { RUNS_PER_PROGRESS = 256 };

/* Equal steps from the least value to the greatest. */
typedef struct grid {
    double least, scale;
    bool is_constant;
} grid;

/* Skips NaN. The scale is 0 if the range is too wide or narrow to divide. */
static grid grid_over(const double *values, size_t n, size_t steps)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < n; i++) {
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
    }
    const double scale = ((double)steps - 0.5) / (most - least);
    return (grid){least, isfinite(scale) ? scale : 0, least == most};
}

static uint32_t step_of(grid g, double value)
{
    return (uint32_t)((value - g.least) * g.scale);
}

/* For values that no grid suits. */
static vr_status sort_by_bits(vr_context *ctx, const double *values, size_t n, double *out)
{
    size_t *order;
    VRI_TRY(vri_order(ctx, values, n, &order));
    for (size_t i = 0; i < n; i++)
        out[i] = values[order[i]];
    vri_free(&ctx->scratch, order);
    return VR_OK;
}

static vr_status sort_run(vr_context *ctx, double *values, size_t n, double *spare, uint32_t *ends)
{
    const size_t steps = 2 * n;
    const grid g = grid_over(values, n, steps);
    if (g.is_constant)
        return VR_OK;
    if (g.scale == 0 || n > LONGEST_RUN) {
        double *copy = VRI_COPY(ctx, &ctx->scratch, values, n);
        VRI_ALLOCATED(copy);
        VRI_TRY(sort_by_bits(ctx, copy, n, values));
        vri_free(&ctx->scratch, copy);
        return VR_OK;
    }
    memset(ends, 0, (steps + 1) * sizeof *ends);
    for (size_t i = 0; i < n; i++)
        ends[step_of(g, values[i]) + 1]++;
    for (size_t b = 1; b < steps; b++)
        ends[b] += ends[b - 1];
    for (size_t i = 0; i < n; i++)
        spare[ends[step_of(g, values[i])]++] = values[i];

    for (size_t i = 0; i < n; i++) {
        size_t j = i;
        for (; j > 0 && values[j - 1] > spare[i]; j--)
            values[j] = values[j - 1];
        values[j] = spare[i];
        if (i - j > CROWDED) /* insertion would become quadratic */
            return sort_by_bits(ctx, spare, n, values);
    }
    return VR_OK;
}

vr_status vri_sorted(vr_context *ctx, const double *values, size_t n, double **sorted)
{
    double *out = *sorted = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(out);
    const grid g = n > FEW ? grid_over(values, n, BINS) : (grid){0, 0, false};
    if (g.scale == 0)
        return sort_by_bits(ctx, values, n, out);
    const vri_mark mark = vri_scratch_mark(ctx);
    size_t *places = VRI_SCRATCH(ctx, size_t, BINS); /* of each bin its count; then of each run */
    uint16_t *run_of = VRI_SCRATCH(ctx, uint16_t, BINS);
    VRI_ALLOCATED(places && run_of);
    for (size_t i = 0; i < n; i++)
        if (!isnan(values[i]))
            places[step_of(g, values[i])]++;

    size_t runs = 0, start = 0, length = 0, longest = 0;
    for (size_t bin = 0; bin < BINS; bin++) {
        run_of[bin] = (uint16_t)runs;
        length += places[bin];
        if (length >= RUN || bin == BINS - 1) {
            longest = vri_max_size(longest, vri_min_size(length, LONGEST_RUN));
            places[runs++] = start;
            start += length;
            length = 0;
        }
    }
    for (size_t i = 0, next_nan = start; i < n; i++)
        out[isnan(values[i]) ? next_nan++ : places[run_of[step_of(g, values[i])]]++] = values[i];

    double *spare = VRI_SCRATCH(ctx, double, longest);
    uint32_t *ends = VRI_SCRATCH(ctx, uint32_t, 2 * longest + 1);
    VRI_ALLOCATED(spare && ends);
    for (size_t run = 0, first = 0; run < runs; first = places[run++]) {
        if ((run + 1) % RUNS_PER_PROGRESS == 0)
            VRI_TRY(vri_progress(ctx, "sorting", (double)first / (double)n));
        if (places[run] > first)
            VRI_TRY(sort_run(ctx, out + first, places[run] - first, spare, ends));
    }
    vri_scratch_release(ctx, mark);
    return VR_OK;
}
