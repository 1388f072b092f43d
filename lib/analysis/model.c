/* What every fitted model does in the same way. */
#include <string.h>

#include "analysis/analysis.h"
#include "report/stored.h"

vr_status vri_model_new(vr_context *ctx, const vri_procedure *procedure, const vri_frame *frame,
                        const void *options, vr_model **out)
{
    vr_model *model = vri_handle_new(ctx, procedure->model->size);
    VRI_ALLOCATED(model);
    void *own_options = vri_copy(ctx, &model->pool, options, 1, procedure->options->size);
    model->formula = vri_text_copy(ctx, &model->pool, frame->text ? frame->text : "");
    model->labels = vri_labels_of(ctx, &model->pool, &frame->formula);
    VRI_ALLOCATED(own_options && model->formula && model->labels);
    VRI_TRY(vri_options_own(ctx, &model->pool, procedure->options, own_options));
    VRI_TRY(vri_reading_notes_of(ctx, &model->pool, frame, false, &model->reading_notes));
    model->procedure = procedure;
    model->options = own_options;
    model->counts = frame->counts;
    model->is_from_sums = frame->data && frame->data->sums;
    model->frame_rows = frame->counts.used;
    *out = model;
    return VR_OK;
}

vr_status vri_model_fit(vr_context *ctx, const vri_procedure *procedure, const vr_dataset *data,
                        const char *formula, const void *options, vr_model **out)
{
    vri_frame frame;
    VRI_TRY(vri_frame_open(ctx, procedure, data, formula, options, &frame));
    VRI_TRY(vri_model_new(ctx, procedure, &frame, options, out));
    return procedure->model->fit(ctx, &frame, *out);
}

vr_status vri_model_frame(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                          vri_frame *out)
{
    if (model->is_loaded || model->is_from_sums)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a %s knows nothing of the rows that it was fitted to; fit it to them%s",
                        model->is_loaded ? "loaded model" : "model from sums or a matrix",
                        model->is_loaded ? " again" : "");
    VRI_TRY(vri_frame_open(ctx, model->procedure, data, model->formula, model->options, out));
    if (out->n && out->counts.used != model->frame_rows)
        return vri_refuse_other_data(ctx);
    return VR_OK;
}

vr_status vri_model_describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    if (model->saved_report) {
        vri_report_append(report, model->saved_report);
        return report->status;
    }
    if (model->counts.used > 0)
        vri_report_rows(report, model->formula, &model->counts, 0);
    vri_report_labels(report, model->labels);
    vri_report_reading_notes(report, &model->reading_notes);
    VRI_TRY(model->procedure->model->report(ctx, model, report));
    return report->status;
}

static vr_status predict(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                         vr_dataset **out)
{
    if (!model->procedure->model->predict)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%s cannot be applied to new rows",
                        model->procedure->name);
    VRI_TRY(vri_dataset_new(ctx, newdata->rows, out));
    return model->procedure->model->predict(ctx, model, newdata, *out);
}

vr_status vri_list_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                         vr_dataset **out)
{
    VRI_TRY(vri_dataset_new(ctx, frame->n, out));
    double *numbers = vri_dataset_add_result(ctx, *out, "row", "Row");
    VRI_ALLOCATED(numbers);
    for (size_t i = 0; i < frame->n; i++)
        numbers[i] = (double)vri_frame_row_number(frame, i);
    return model->procedure->model->cases(ctx, model, frame, *out);
}

vr_status vri_report_predictions(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                                 vr_report *report)
{
    vr_dataset *predictions;
    VRI_TRY(predict(ctx, model, newdata, &predictions));

    size_t gaps = 0;
    for (size_t row = 0; predictions->count && row < predictions->rows; row++)
        gaps += isnan(predictions->columns[0]->values[row]) != 0;
    vri_report_add_dataset(report, "predictions", "Predictions", predictions);
    for (size_t i = 0; i < newdata->note_count; i++)
        vri_report_note(report, "reading", "New data: %s", newdata->notes[i]);
    if (gaps)
        vri_report_note(report, "unpredicted",
                        "New rows with no prediction: %zu. They have a missing value, or lie where "
                        "the data do not determine the model.",
                        gaps);
    return report->status;
}

static vr_status give_model(vr_context *ctx, const vri_procedure *procedure, const vr_dataset *data,
                            const char *formula, const void *options, void *model_pointer)
{
    vr_model *model = NULL;
    VRI_REQUIRE(ctx, model_pointer);
    memcpy(model_pointer, &model, sizeof model); /* the caller's pointer has the model's own type */
    VRI_TRY(vri_resolve(ctx, procedure, &options));
    VRI_TRY(vri_model_fit(ctx, procedure, data, formula, options, &model));
    vri_keep(ctx, model);
    memcpy(model_pointer, &model, sizeof model);
    return VR_OK;
}

static vr_status give_report(vr_context *ctx, const vr_model *model, vr_report **report)
{
    vr_report *result;
    VRI_REQUIRE_OUT(ctx, report);
    VRI_REQUIRE(ctx, model);
    VRI_TRY(vri_report_new(ctx, model->procedure->name, model->procedure->title, &result));
    VRI_TRY(vri_model_describe(ctx, model, result));
    *report = vri_keep(ctx, result);
    return VR_OK;
}

static vr_status give_predictions(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                                  vr_dataset **predictions)
{
    vr_dataset *result;
    VRI_REQUIRE_OUT(ctx, predictions);
    VRI_REQUIRE(ctx, model);
    VRI_REQUIRE(ctx, newdata);
    VRI_TRY(predict(ctx, model, newdata, &result));
    *predictions = vri_keep(ctx, result);
    return VR_OK;
}

static vr_status give_cases(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                            vr_dataset **cases)
{
    vri_frame frame;
    vr_dataset *result;
    VRI_REQUIRE_OUT(ctx, cases);
    VRI_REQUIRE(ctx, model);
    if (!model->procedure->model->cases)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%s has no table of cases", model->procedure->name);
    VRI_TRY(vri_model_frame(ctx, model, data, &frame));
    VRI_TRY(vri_list_cases(ctx, model, &frame, &result));
    *cases = vri_keep(ctx, result);
    return VR_OK;
}

vr_status vri_fit(vr_context *ctx, const vri_procedure *procedure, const vr_dataset *data,
                  const char *formula, const void *options, void *model_pointer)
{
    VRI_RETURN_SCOPED(ctx, give_model(ctx, procedure, data, formula, options, model_pointer));
}

vr_status vr_model_report(vr_context *ctx, const vr_model *model, vr_report **report)
{
    VRI_RETURN_SCOPED(ctx, give_report(ctx, model, report));
}

vr_status vr_model_predict(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                           vr_dataset **predictions)
{
    VRI_RETURN_SCOPED(ctx, give_predictions(ctx, model, newdata, predictions));
}

vr_status vr_model_cases(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset **cases)
{
    VRI_RETURN_SCOPED(ctx, give_cases(ctx, model, data, cases));
}

void vr_model_free(vr_model *model)
{
    vri_handle_free(model);
}

const char *vr_model_procedure(const vr_model *model)
{
    return model ? model->procedure->name : NULL;
}

const char *vr_model_formula(const vr_model *model)
{
    return model ? model->formula : NULL;
}

const char *vr_model_option(const vr_model *model, const char *name)
{
    return model && name ? vri_option_text(model->procedure->options, model->options, name) : NULL;
}
