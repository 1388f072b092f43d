/* The step in time of each of a frame's rows: by its time variable, or else by its place. */
#include "timeseries/steps.h"

#include <math.h>

vri_timed_rows vri_timed_rows_of(const vri_frame *frame)
{
    return (vri_timed_rows){
        .data = frame->data,
        .time = vri_frame_extra(frame, "time"),
        .rows = frame->rows,
        .n = frame->n,
    };
}

vr_status vri_clock_of(vr_context *ctx, const vri_frame *frame, vri_clock *out)
{
    const vri_timed_rows source = vri_timed_rows_of(frame);
    if (source.time)
        return vri_clock_fit(ctx, &source, out);

    *out = (vri_clock){.spacing = 1};
    return vri_require_unbroken_rows(ctx, frame->data);
}

vr_status vri_clock_steps(vr_context *ctx, const vri_clock *clock, const vri_frame *frame,
                          double **steps)
{
    *steps = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(*steps);

    if (!clock->timed) {
        for (size_t i = 0; i < frame->n; i++)
            (*steps)[i] = (double)vri_frame_row(frame, i) - clock->origin;
        return VR_OK;
    }

    const vri_timed_rows source = vri_timed_rows_of(frame);
    vri_sample times;
    VRI_TRY(vri_clock_read(ctx, clock, &source, &times));

    for (size_t i = 0; i < frame->n; i++) {
        (*steps)[i] = vri_clock_step(clock, times.values[i]);
        if (isnan((*steps)[i]))
            return vri_fail(ctx, VR_ERROR_DATA, "the time %s falls between the steps of the series",
                            vri_clock_text(clock, times.values[i]).text);
    }
    return VR_OK;
}
