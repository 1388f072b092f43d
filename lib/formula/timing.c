/* Orders the rows of a dataset by their steps in time, for lag() and diff(). */
#include "formula/timing.h"

#include <math.h>

#include "kernel/sort/sort.h"

/* Binds a copy of a variable, and gives its value in every row. */
static vr_status evaluate_copy(vr_context *ctx, const vri_scope *scope,
                               const vri_variable *variable, vri_variable *copy,
                               const double **values)
{
    *copy = *variable;
    VRI_TRY(vri_variable_bind(ctx, scope, copy));
    return vri_evaluate_all(ctx, &copy->program, NULL, scope->rows, values);
}

/* The rows that have a time. `time` gets the bound variable, to which they point. */
static vr_status find_timed_rows(vr_context *ctx, const vri_timing *timing, vri_variable *time,
                                 vri_timed_rows *out)
{
    const vri_scope scope = vri_dataset_scope(timing->data);
    const double *times;
    VRI_TRY(evaluate_copy(ctx, &scope, timing->time, time, &times));

    size_t *rows = VRI_SCRATCH(ctx, size_t, scope.rows);
    VRI_ALLOCATED(rows);

    *out = (vri_timed_rows){.data = timing->data, .time = time, .rows = rows};
    for (size_t row = 0; row < scope.rows; row++)
        if (isfinite(times[row]))
            rows[out->n++] = row;
    return VR_OK;
}

/* Those of the timed rows that the filter keeps. Any lags in the filter look at all of them. */
static vr_status apply_filter(vr_context *ctx, const vri_timing *timing, const vri_timed_rows *all,
                              vri_timed_rows *kept)
{
    *kept = *all;
    if (!timing->filter)
        return VR_OK;

    vri_timing unfiltered = {.data = timing->data, .time = timing->time, .clock = timing->clock};
    const vri_scope scope = vri_timed_scope(&unfiltered);
    vri_variable filter;
    const double *passes;
    VRI_TRY(evaluate_copy(ctx, &scope, timing->filter, &filter, &passes));

    size_t *rows = VRI_SCRATCH(ctx, size_t, all->n);
    VRI_ALLOCATED(rows);

    kept->rows = rows;
    kept->n = 0;
    for (size_t i = 0; i < all->n; i++) {
        const size_t row = all->rows[i];
        const bool is_kept = fabs(passes[row]) > 0; /* neither false nor missing */
        if (is_kept)
            rows[kept->n++] = row;
    }
    return VR_OK;
}

/* Lists the rows that fall on the clock's steps, earliest first. */
static vr_status sort_by_step(vr_context *ctx, const vri_clock *clock, const vri_timed_rows *source,
                              vri_time_order *out)
{
    vri_sample times;
    VRI_TRY(vri_clock_read(ctx, clock, source, &times));

    size_t *order;
    VRI_TRY(vri_order(ctx, times.values, times.n, &order));

    size_t *rows = VRI_SCRATCH(ctx, size_t, times.n);
    double *steps = VRI_SCRATCH(ctx, double, times.n);
    VRI_ALLOCATED(rows && steps);

    size_t count = 0;
    for (size_t k = 0; k < times.n; k++) {
        rows[count] = source->rows[order[k]];
        steps[count] = vri_clock_step(clock, times.values[order[k]]);
        if (!isnan(steps[count]))
            count++;
    }

    *out = (vri_time_order){.rows = rows, .steps = steps, .count = count};
    return VR_OK;
}

/* The first row that has the step of another, or VRI_NOT_FOUND. */
static size_t first_duplicate(const vri_time_order *order)
{
    for (size_t k = 1; k < order->count; k++)
        if (order->steps[k] == order->steps[k - 1])
            return order->rows[k];
    return VRI_NOT_FOUND;
}

static vr_status find_order(vr_context *ctx, const vri_timing *timing, vri_time_order *out)
{
    vri_variable time;
    vri_timed_rows all;
    vri_timed_rows kept;
    VRI_TRY(find_timed_rows(ctx, timing, &time, &all));
    VRI_TRY(apply_filter(ctx, timing, &all, &kept));

    vri_clock clock;
    if (timing->clock)
        clock = *timing->clock;
    else
        VRI_TRY(vri_clock_fit(ctx, &kept, &clock));

    /* A filter may be there to remove a row whose time is unreadable, such as "Total". */
    const vr_status status = sort_by_step(ctx, &clock, &all, out);
    const bool is_one_series = status == VR_OK && first_duplicate(out) == VRI_NOT_FOUND;
    const bool filter_cannot_help = status != VR_OK && status != VR_ERROR_DATA;
    if (is_one_series || filter_cannot_help)
        return status;

    VRI_TRY(sort_by_step(ctx, &clock, &kept, out));
    const size_t duplicate = first_duplicate(out);
    if (duplicate != VRI_NOT_FOUND)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' has a duplicate in row %zu; keep one row for each time",
                        time.name, vri_row_number(timing->data, duplicate));
    return VR_OK;
}

static vr_status order_in_time(vr_context *ctx, void *user, vri_time_order *out)
{
    vri_timing *timing = user;

    if (!timing->order.rows) {
        const vr_status status = find_order(ctx, timing, out);
        if (status == VR_ERROR_DATA)
            return vri_fail(ctx, status, "lag() and diff() follow the time, but %s", ctx->error);
        VRI_TRY(status);
        timing->order = *out;
    }

    *out = timing->order;
    return VR_OK;
}

vri_scope vri_timed_scope(vri_timing *timing)
{
    vri_scope scope = vri_dataset_scope(timing->data);

    if (timing->time) {
        scope.order_in_time = order_in_time;
        scope.timing = timing;
    }
    return scope;
}
