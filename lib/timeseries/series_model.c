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
    if (!values)
        return NULL;

    for (size_t t = 0; t < model->extent.n; t++)
        values[t] = NAN;

    model->tracks[model->track_count++] =
        (vri_track){.name = name, .label = label, .values = values};
    return values;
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
    if (!clock->timed)
        return VR_OK;

    vri_column *column;
    VRI_TRY(vri_dataset_add(ctx, out, "time", "Time", &column));
    column->is_text = true;

    for (size_t i = 0; i < out->rows; i++) {
        vri_number_text label = {.text = ""};
        if (steps[i] >= 0)
            label = vri_clock_label(clock, NULL, (uint64_t)steps[i]);

        VRI_TRY(vri_column_set_text(ctx, column, i, vri_span_of(label.text)));
    }
    return VR_OK;
}

/* The results are kept with the model, so they belong only beside the values that it saw. A frame
 * that stands for plain arrays has no variable to compare. */
static vr_status require_same_series(vr_context *ctx, const vri_series_model *series,
                                     const vri_frame *frame, const double *steps)
{
    if (!frame->formula.variable_count)
        return VR_OK;

    vri_sample x;
    VRI_TRY(vri_frame_sample(ctx, frame, frame->formula.variables, &x));
    const double *observed = series->tracks[0].values;

    size_t observed_count = 0;
    for (size_t t = 0; t < series->extent.n; t++)
        if (!isnan(observed[t]))
            observed_count++;

    size_t matched_count = 0;
    for (size_t i = 0; i < frame->n; i++) {
        const bool is_in_series = steps[i] >= 0 && steps[i] < (double)series->extent.n;
        if (is_in_series && x.values[i] == observed[(size_t)steps[i]])
            matched_count++;
    }
    return matched_count == observed_count ? VR_OK : vri_refuse_other_data(ctx);
}

vr_status vri_series_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                           vr_dataset *out)
{
    const vri_series_model *series = (const vri_series_model *)model;

    double *steps;
    VRI_TRY(vri_clock_steps(ctx, &series->extent.clock, frame, &steps));
    VRI_TRY(require_same_series(ctx, series, frame, steps));
    VRI_TRY(vri_add_times(ctx, &series->extent.clock, steps, out));

    for (size_t j = 0; j < series->track_count; j++) {
        const vri_track *track = &series->tracks[j];
        double *column = vri_dataset_add_result(ctx, out, track->name, track->label);
        VRI_ALLOCATED(column);

        for (size_t i = 0; i < frame->n; i++) {
            const bool is_in_series = steps[i] >= 0 && steps[i] < (double)series->extent.n;
            if (is_in_series)
                column[i] = track->values[(size_t)steps[i]];
        }
    }
    return VR_OK;
}
