/* The points of a control chart: single values on their steps, or subgroups in order. */
#include "timeseries/control/points.h"

#include "kernel/sort/sort.h"

void vri_subgroup_add(vri_subgroup *group, double value)
{
    if (isnan(value))
        return;

    group->least = group->n ? fmin(group->least, value) : value;
    group->greatest = group->n ? fmax(group->greatest, value) : value;
    group->sum = vri_dd_add(group->sum, vri_dd_of(value));
    group->n++;
}

/* Tippett (1925): the integral of the chance that x lies within the sample. The integrand is smooth
 * and even, so the trapezium rule is exact to rounding. */
double vri_expected_range(double n)
{
    enum { NODES = 160 }; /* on each side of 0, which reach to 10 */
    const double step = 1.0 / 16;

    double sum = 0;
    for (int k = NODES; k >= 0; k--) {
        const double above = vri_normal_tails(k * step).upper;
        const double any_above = -expm1(n * log1p(-above));
        const double all_above = pow(above, n);

        sum += (k ? 2 : 1) * (any_above - all_above);
    }

    return sum * step;
}

/* In order of first appearance, in time if the rows have one. */
static vr_status place_subgroups(vr_context *ctx, const vri_frame *frame, vri_control_points *out)
{
    vri_factor factor;
    VRI_TRY(vri_frame_factor(ctx, frame, &frame->formula.variables[1], &factor));

    const vri_timed_rows source = vri_timed_rows_of(frame);
    size_t *order = NULL;
    if (source.time) {
        vri_sample times;
        VRI_TRY(vri_read_times(ctx, &source, &times));
        VRI_TRY(vri_order(ctx, times.values, times.n, &order));
    }

    size_t *numbers = VRI_SCRATCH(ctx, size_t, factor.levels.count); /* from 1, once seen */
    out->places = VRI_SCRATCH(ctx, double, frame->n);
    out->groups = VRI_SCRATCH(ctx, vri_subgroup, factor.levels.count);
    VRI_ALLOCATED(numbers && out->places && out->groups);

    for (size_t k = 0; k < frame->n; k++) {
        const size_t i = order ? order[k] : k;
        const int32_t level = factor.codes[i];

        if (level >= 0 && !numbers[level]) {
            out->groups[out->extent.n].name = factor.levels.names[level];
            numbers[level] = ++out->extent.n;
        }
        out->places[i] = level < 0 ? -1 : (double)numbers[level] - 1;
    }
    return VR_OK;
}

static vr_status place_values(vr_context *ctx, const vri_frame *frame, vri_control_points *out)
{
    vri_series x;
    VRI_TRY(vri_series_read(ctx, frame, 0, &x));
    out->extent = x.extent;

    out->groups = VRI_SCRATCH(ctx, vri_subgroup, x.n);
    VRI_ALLOCATED(out->groups);
    return vri_clock_steps(ctx, &x.extent.clock, frame, &out->places);
}

/* `last` is the step of the chart's last point. */
static vr_status place_later_values(vr_context *ctx, const vri_frame *frame, const vri_clock *clock,
                                    double last, vri_control_points *out)
{
    const vri_timed_rows source = vri_timed_rows_of(frame);
    vri_sample times;
    size_t *order = NULL;
    if (source.time) {
        VRI_TRY(vri_clock_read(ctx, clock, &source, &times));
        VRI_TRY(vri_order(ctx, times.values, times.n, &order));
    }

    out->places = VRI_SCRATCH(ctx, double, frame->n);
    out->groups = VRI_SCRATCH(ctx, vri_subgroup, 2 * frame->n);
    VRI_ALLOCATED(out->places && out->groups);

    for (size_t k = 0; k < frame->n; k++) {
        const size_t i = order ? order[k] : k;
        if (order && k && times.values[i] == times.values[order[k - 1]])
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' has a duplicate in row %zu; keep one row for each time",
                            times.name, vri_frame_row_number(frame, i));

        /* One empty point stands for any number of skipped steps. */
        const double step = order ? vri_clock_place(clock, times.values[i]) : last + 1;
        const bool skips_a_step = fabs(step - last) > 1.5;
        if (skips_a_step)
            out->extent.n++;

        out->places[i] = (double)out->extent.n++;
        last = isnan(step) ? last : step;
    }
    return VR_OK;
}

/* Adds each row to the point where it was placed. */
static vr_status gather(vr_context *ctx, const vri_frame *frame, vri_control_points *out)
{
    vri_sample x;
    VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[0], &x));
    out->name = x.name;

    const vri_variable *condition = vri_frame_extra(frame, "baseline_when");
    vri_sample chosen = {0};
    if (condition)
        VRI_TRY(vri_frame_sample(ctx, frame, condition, &chosen));

    for (size_t i = 0; i < x.n; i++) {
        if (isnan(x.values[i]) || out->places[i] < 0)
            continue;
        VRI_TRY(vri_check_observation(ctx, x.values[i]));

        const double in_baseline = chosen.values ? chosen.values[i] : 1;
        if (in_baseline != 0 && in_baseline != 1)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'baseline_when' must be true or false, but is %g in row %zu",
                            in_baseline, vri_frame_row_number(frame, i));

        vri_subgroup *group = &out->groups[(size_t)out->places[i]];
        if (!group->n)
            group->row = vri_frame_row_number(frame, i);
        if (in_baseline == 0)
            group->past_baseline = true;
        vri_subgroup_add(group, x.values[i]);
    }
    return VR_OK;
}

vr_status vri_control_points_of(vr_context *ctx, const vri_frame *frame, vri_control_points *out)
{
    *out = (vri_control_points){0};
    VRI_TRY(frame->shape == VRI_ONE ? place_values(ctx, frame, out)
                                    : place_subgroups(ctx, frame, out));
    return gather(ctx, frame, out);
}

vr_status vri_control_points_after(vr_context *ctx, const vri_frame *frame, const vri_clock *clock,
                                   double steps, vri_control_points *out)
{
    *out = (vri_control_points){0};
    VRI_TRY(frame->shape == VRI_ONE ? place_later_values(ctx, frame, clock, steps - 1, out)
                                    : place_subgroups(ctx, frame, out));
    return gather(ctx, frame, out);
}
