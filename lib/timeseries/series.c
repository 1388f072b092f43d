/* Putting a variable on its steps, and refusing a series that an analysis cannot take. */
#include "timeseries/series.h"

#include <float.h>

vr_status vri_series_read(vr_context *ctx, const vri_frame *frame, size_t variable, vri_series *out)
{
    return vri_series_read_within(ctx, frame, frame, variable, out);
}

/* The bounds of the values that are not missing, and of their steps. */
typedef struct bounds {
    size_t count;
    double first_step;
    double last_step;
    double least;
    double greatest;
} bounds;

static bounds bounds_of(vri_sample x, const double *steps)
{
    bounds b = {
        .first_step = INFINITY,
        .last_step = -INFINITY,
        .least = INFINITY,
        .greatest = -INFINITY,
    };

    for (size_t i = 0; i < x.n; i++) {
        if (isnan(x.values[i]))
            continue;

        b.count++;
        b.first_step = steps[i] < b.first_step ? steps[i] : b.first_step;
        b.last_step = steps[i] > b.last_step ? steps[i] : b.last_step;
        b.least = x.values[i] < b.least ? x.values[i] : b.least;
        b.greatest = x.values[i] > b.greatest ? x.values[i] : b.greatest;
    }
    return b;
}

static vr_status require_usable(vr_context *ctx, const char *name, bounds b)
{
    if (!b.count)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few values: no row has '%.120s' and all that it needs", name);

    const bool is_too_large = fmax(b.greatest, -b.least) > VRI_LARGEST_VALUE;
    const bool is_too_small = b.greatest > b.least && b.greatest - b.least < 1 / VRI_LARGEST_VALUE;
    if (is_too_large || is_too_small)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is too large or too small, beyond 1e-100 to 1e100; rescale it",
                        name);
    return VR_OK;
}

vr_status vri_series_read_within(vr_context *ctx, const vri_frame *all, const vri_frame *frame,
                                 size_t variable, vri_series *out)
{
    vri_sample x;
    vri_clock clock;
    double *steps;
    VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[variable], &x));
    VRI_TRY(vri_clock_of(ctx, all, &clock));
    VRI_TRY(vri_clock_steps(ctx, &clock, frame, &steps));

    const bounds b = bounds_of(x, steps);
    VRI_TRY(require_usable(ctx, x.name, b));

    const size_t n = (size_t)(b.last_step - b.first_step) + 1;
    double *values = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(values);

    for (size_t t = 0; t < n; t++)
        values[t] = NAN;
    for (size_t i = 0; i < x.n; i++)
        if (!isnan(x.values[i]))
            values[(size_t)(steps[i] - b.first_step)] = x.values[i];
    vri_free(&ctx->scratch, steps);

    /* The series begins at its first value. */
    clock.origin += b.first_step * clock.spacing;
    *out = (vri_series){
        .name = x.name,
        .data = frame->data,
        .extent = {.clock = clock, .n = n, .gaps = n - b.count},
        .n = n,
        .values = values,
        .least = b.least,
        .greatest = b.greatest,
    };
    return VR_OK;
}

vr_status vri_series_unbroken(vr_context *ctx, const vri_series *x, const char *procedure)
{
    const vri_clock *clock = &x->extent.clock;
    for (size_t t = 0; x->extent.gaps && t < x->n; t++)
        if (isnan(x->values[t]))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' has a gap at %s%s (%zu missing in all), which %s cannot "
                            "cross; fill the gaps, or use an unbroken stretch%s",
                            x->name, clock->timed ? "" : "row ",
                            vri_clock_label(clock, x->data, t).text, x->extent.gaps, procedure,
                            clock->weekdays ? ", or leave out 'time' to skip holidays" : "");
    return VR_OK;
}

vr_status vri_series_varies(vr_context *ctx, const vri_series *x, size_t least, const char *purpose)
{
    const size_t observed = x->n - x->extent.gaps;
    if (observed < least)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is too short for %s: it has %zu value%s, and needs %zu", x->name,
                        purpose, observed, observed == 1 ? "" : "s", least);

    const bool varies_only_by_rounding =
        x->greatest - x->least <= 2 * DBL_EPSILON * fabs(x->greatest);
    if (varies_only_by_rounding)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is constant; a time series must vary",
                        x->name);
    return VR_OK;
}

vr_status vri_series_positive(vr_context *ctx, const vri_series *x, const char *model)
{
    const vri_clock *clock = &x->extent.clock;
    for (size_t t = 0; t < x->n; t++)
        if (x->values[t] <= 0)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "%s needs positive values, but '%.120s' is %g at %s%s", model, x->name,
                            x->values[t], clock->timed ? "" : "row ",
                            vri_clock_label(clock, x->data, t).text);
    return VR_OK;
}

vr_status vri_check_observation(vr_context *ctx, double value)
{
    if (fabs(value) > VRI_LARGEST_VALUE)
        return vri_fail(ctx, VR_ERROR_DATA, "the value %g is infinite or beyond 1e100", value);
    return VR_OK;
}

void vri_report_extent(vr_report *report, const vri_extent *extent)
{
    vri_recount_rows(report, (double)(extent->n - extent->gaps));

    const vri_clock *clock = &extent->clock;
    const char *span = "";
    if (clock->timed)
        span = vri_report_text(report, " from %s to %s", vri_clock_label(clock, NULL, 0).text,
                               vri_clock_label(clock, NULL, extent->n - 1).text);

    vri_report_lead(report, "series", "Series: %zu %s%s, with %s gap%s", extent->n,
                    clock->weekdays ? "working days" : "steps", span,
                    extent->gaps ? vri_number_exact((double)extent->gaps).text : "no",
                    extent->gaps == 1 ? "" : "s");
}
