/* What the models of a series share: a result for each step, and the times of rows. */
#include <string.h>

#include "timeseries/series.h"

vr_status vri_series_model_start(vr_context *ctx, vri_series_model *model, const vri_series *x)
{
    model->extent = x->extent;
    double *observed = vri_add_track(ctx, model, "observed", "Observed");
    VRI_ALLOCATED(observed);
    memcpy(observed, x->values, x->n * sizeof *observed);
    return VR_OK;
}

double *vri_add_track(vr_context *ctx, vri_series_model *model, const char *name, const char *label)
{
    double *values = VRI_NEW(ctx, &model->model.pool, double, model->extent.n);
    for (size_t t = 0; values && t < model->extent.n; t++)
        values[t] = NAN;
    model->tracks[model->track_count].name = name;
    model->tracks[model->track_count].label = label;
    return model->tracks[model->track_count++].values = values;
}

vr_status vri_new_times(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                        const char **time, vri_frame *out)
{
    *time = vri_option_text(model->procedure->options, model->options, "time");
    *out = (vri_frame){.data = data};
    if (!*time)
        return VR_OK;

    vr_status status = vri_frame_add_extra(ctx, out, "time", *time);
    if (status == VR_OK)
        status = vri_frame_select(ctx, out, false);
    if (status != VR_ERROR_FORMULA)
        return status;

    /* The new data lack the variable. */
    *time = NULL;
    *out = (vri_frame){.data = data};
    return VR_OK;
}

vr_status vri_add_times(vr_context *ctx, const vri_clock *clock, const double *steps,
                        vr_dataset *out)
{
    vri_column *column;
    if (!clock->timed)
        return VR_OK;
    VRI_TRY(vri_dataset_add(ctx, out, "time", "Time", &column));
    column->is_text = true;
    for (size_t i = 0; i < out->rows; i++) {
        const vri_number_text label =
            steps[i] < 0 ? (vri_number_text){""} : vri_clock_label(clock, NULL, (uint64_t)steps[i]);
        VRI_TRY(vri_column_set_text(ctx, column, i, vri_span_of(label.text)));
    }
    return VR_OK;
}

vr_status vri_series_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                           vr_dataset *out)
{
    const vri_series_model *m = (const vri_series_model *)model;
    double *steps;
    VRI_TRY(vri_clock_steps(ctx, &m->extent.clock, frame, &steps));
    VRI_TRY(vri_add_times(ctx, &m->extent.clock, steps, out));
    for (size_t j = 0; j < m->track_count; j++) {
        double *column = vri_dataset_add_result(ctx, out, m->tracks[j].name, m->tracks[j].label);
        VRI_ALLOCATED(column);
        for (size_t i = 0; i < frame->n; i++)
            if (steps[i] >= 0 && steps[i] < (double)m->extent.n)
                column[i] = m->tracks[j].values[(size_t)steps[i]];
    }
    return VR_OK;
}
