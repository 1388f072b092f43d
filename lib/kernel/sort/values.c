/* Sorts values by distribution, in two levels: Dobosiewicz (1978), "Sorting by distributive
 * partitioning". The first deals the values into runs of about equal length, which fit in the
 * cache. Within a run they are nearly uniform, so dealing again nearly sorts them, and insertion
 * does the rest. */
#include <math.h>
#include <string.h>

#include "kernel/sort/sort.h"

enum {
    MOST_FOR_RADIX_SORT = 4096, /* so few values do not repay the histogram */
    HISTOGRAM_BINS = 1 << 16,
    LEAST_RUN = 4096,      /* a run takes whole bins until it has this many values */
    LONGEST_RUN = 1 << 18, /* that is dealt again; a longer one goes to the radix sort */
    BINS_PER_VALUE = 2,    /* within a run */
    LONGEST_INSERTION = 32,
    RUNS_BETWEEN_PROGRESS = 256,
};

/* Bins of equal width, from the least value to the greatest. */
typedef struct bin_grid {
    double least;
    double scale; /* bins in a unit; 0 if the range is too wide or too narrow to divide */
    bool is_constant;
} bin_grid;

/* Skips NaN. */
static bin_grid grid_over(const double *values, size_t n, size_t bins)
{
    double least = INFINITY;
    double greatest = -INFINITY;
    for (size_t i = 0; i < n; i++) {
        least = values[i] < least ? values[i] : least;
        greatest = values[i] > greatest ? values[i] : greatest;
    }

    /* The greatest value falls in the middle of the last bin, so rounding cannot take it out. */
    const double scale = ((double)bins - 0.5) / (greatest - least);

    return (bin_grid){
        .least = least,
        .scale = isfinite(scale) ? scale : 0,
        .is_constant = least == greatest,
    };
}

static uint32_t bin_of(bin_grid grid, double value)
{
    return (uint32_t)((value - grid.least) * grid.scale);
}

/* For values that no grid suits. `out` is another array. */
static vr_status radix_sort(vr_context *ctx, const double *values, size_t n, double *out)
{
    size_t *order;
    VRI_TRY(vri_order(ctx, values, n, &order));

    for (size_t i = 0; i < n; i++)
        out[i] = values[order[i]];

    vri_free(&ctx->scratch, order);
    return VR_OK;
}

static vr_status radix_sort_in_place(vr_context *ctx, double *values, size_t n)
{
    double *copy = VRI_COPY(ctx, &ctx->scratch, values, n);
    VRI_ALLOCATED(copy);
    VRI_TRY(radix_sort(ctx, copy, n, values));

    vri_free(&ctx->scratch, copy);
    return VR_OK;
}

/* The second level: one run */

/* A counting sort by bin. `places` has room for bins + 1. */
static void deal_into_bins(const double *values, size_t n, bin_grid grid, size_t bins,
                           uint32_t *places, double *out)
{
    memset(places, 0, (bins + 1) * sizeof *places);
    for (size_t i = 0; i < n; i++)
        places[bin_of(grid, values[i]) + 1]++;
    for (size_t bin = 1; bin < bins; bin++)
        places[bin] += places[bin - 1];

    for (size_t i = 0; i < n; i++) {
        const uint32_t place = places[bin_of(grid, values[i])]++;
        out[place] = values[i];
    }
}

/* Gives up, with false, once a value moves so far that the time could become quadratic. */
static bool insertion_sort(const double *values, size_t n, double *out)
{
    for (size_t i = 0; i < n; i++) {
        size_t j = i;
        for (; j > 0 && out[j - 1] > values[i]; j--)
            out[j] = out[j - 1];
        out[j] = values[i];

        if (i - j > LONGEST_INSERTION)
            return false;
    }
    return true;
}

static vr_status sort_run(vr_context *ctx, double *values, size_t n, double *spare,
                          uint32_t *places)
{
    const size_t bins = BINS_PER_VALUE * n;
    const bin_grid grid = grid_over(values, n, bins);
    if (grid.is_constant)
        return VR_OK;
    if (grid.scale == 0 || n > LONGEST_RUN)
        return radix_sort_in_place(ctx, values, n);

    deal_into_bins(values, n, grid, bins, places, spare);
    if (insertion_sort(spare, n, values))
        return VR_OK;
    return radix_sort(ctx, spare, n, values);
}

/* The first level: all the values */

typedef struct run_plan {
    size_t count;
    size_t longest;       /* up to LONGEST_RUN */
    size_t valid_count;   /* of values that are not NaN */
    uint16_t *run_of_bin; /* of the histogram */
    size_t *next_places;  /* by run: its start until the values are dealt, and then its end */
} run_plan;

static vr_status plan_runs(vr_context *ctx, const double *values, size_t n, bin_grid grid,
                           run_plan *out)
{
    size_t *bin_counts = VRI_SCRATCH(ctx, size_t, HISTOGRAM_BINS);
    uint16_t *run_of_bin = VRI_SCRATCH(ctx, uint16_t, HISTOGRAM_BINS);
    VRI_ALLOCATED(bin_counts && run_of_bin);

    for (size_t i = 0; i < n; i++)
        if (!isnan(values[i]))
            bin_counts[bin_of(grid, values[i])]++;

    /* Each run's start can overwrite a count that has been read. */
    run_plan plan = {.run_of_bin = run_of_bin, .next_places = bin_counts};
    size_t length = 0;

    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
        run_of_bin[bin] = (uint16_t)plan.count;
        length += bin_counts[bin];

        if (length >= LEAST_RUN || bin == HISTOGRAM_BINS - 1) {
            plan.longest = vri_max_size(plan.longest, vri_min_size(length, LONGEST_RUN));
            plan.next_places[plan.count++] = plan.valid_count;
            plan.valid_count += length;
            length = 0;
        }
    }

    *out = plan;
    return VR_OK;
}

static void deal_into_runs(const double *values, size_t n, bin_grid grid, const run_plan *plan,
                           double *out)
{
    size_t next_nan_place = plan->valid_count;

    for (size_t i = 0; i < n; i++) {
        if (isnan(values[i])) {
            out[next_nan_place++] = values[i];
        } else {
            const size_t run = plan->run_of_bin[bin_of(grid, values[i])];
            out[plan->next_places[run]++] = values[i];
        }
    }
}

static vr_status sort_each_run(vr_context *ctx, const run_plan *plan, double *values, size_t n)
{
    double *spare = VRI_SCRATCH(ctx, double, plan->longest);
    uint32_t *places = VRI_SCRATCH(ctx, uint32_t, 1 + BINS_PER_VALUE * plan->longest);
    VRI_ALLOCATED(spare && places);

    size_t start = 0;
    for (size_t run = 0; run < plan->count; run++) {
        if ((run + 1) % RUNS_BETWEEN_PROGRESS == 0)
            VRI_TRY(vri_progress(ctx, "sorting", (double)start / (double)n));

        const size_t end = plan->next_places[run];
        if (end > start)
            VRI_TRY(sort_run(ctx, values + start, end - start, spare, places));
        start = end;
    }
    return VR_OK;
}

vr_status vri_sorted(vr_context *ctx, const double *values, size_t n, double **sorted)
{
    double *out = VRI_SCRATCH(ctx, double, n);
    *sorted = out;
    VRI_ALLOCATED(out);

    if (n <= MOST_FOR_RADIX_SORT)
        return radix_sort(ctx, values, n, out);

    const bin_grid grid = grid_over(values, n, HISTOGRAM_BINS);
    if (grid.scale == 0)
        return radix_sort(ctx, values, n, out);

    const vri_mark mark = vri_scratch_mark(ctx);
    run_plan plan;
    VRI_TRY(plan_runs(ctx, values, n, grid, &plan));
    deal_into_runs(values, n, grid, &plan, out);
    VRI_TRY(sort_each_run(ctx, &plan, out, n));

    vri_scratch_release(ctx, mark);
    return VR_OK;
}
