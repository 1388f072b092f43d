/* What every fitted model does in the same way: it is made, reported on, and applied to rows. */
#include "model/model.h"

#include <string.h>

#include "report/stored.h"

/* Fitting */

vr_status vri_model_new(vr_context *ctx, const vri_procedure *procedure, const vri_frame *frame,
                        const void *options, vr_model **out)
{
    vr_model *model = vri_handle_new(ctx, procedure->model->size);
    VRI_ALLOCATED(model);
    vri_pool *pool = &model->pool;

    /* A model outlives its data and the caller's options, so it has copies. */
    void *own_options = vri_copy(ctx, pool, options, 1, procedure->options->size);
    model->formula = vri_text_copy(ctx, pool, frame->text ? frame->text : "");
    model->labels = vri_labels_of(ctx, pool, &frame->formula);
    VRI_ALLOCATED(own_options && model->formula && model->labels);
    VRI_TRY(vri_options_own(ctx, pool, procedure->options, own_options));
    VRI_TRY(vri_reading_notes_of(ctx, pool, frame, false, &model->reading_notes));

    model->procedure = procedure;
    model->options = own_options;
    model->counts = frame->counts;
    model->frame_rows = frame->counts.used;
    model->is_from_sums = frame->input.kind == VRI_INPUT_SUMS;

    *out = model;
    return VR_OK;
}

vr_status vri_model_fit(vr_context *ctx, const vri_procedure *procedure, vri_analysis_input input,
                        const char *formula, const void *options, vr_model **out)
{
    vri_frame frame;
    VRI_TRY(vri_frame_open(ctx, procedure, input, formula, options, &frame));
    VRI_TRY(vri_model_new(ctx, procedure, &frame, options, out));
    return procedure->model->fit(ctx, &frame, *out);
}

void vri_give_handle(void *model_pointer, vr_model *model)
{
    memcpy(model_pointer, &model, sizeof(vr_model *));
}

static vr_status give_model(vr_context *ctx, const vri_procedure *procedure,
                            vri_analysis_input input, const char *formula, const void *options,
                            void *model_pointer)
{
    VRI_REQUIRE(ctx, model_pointer);
    vri_give_handle(model_pointer, NULL);

    vr_model *model;
    VRI_TRY(vri_resolve(ctx, procedure, &options));
    VRI_TRY(vri_model_fit(ctx, procedure, input, formula, options, &model));

    vri_give_handle(model_pointer, vri_keep(ctx, model));
    return VR_OK;
}

vr_status vri_fit(vr_context *ctx, const vri_procedure *procedure, vri_analysis_input input,
                  const char *formula, const void *options, void *model_pointer)
{
    VRI_RETURN_SCOPED(ctx, give_model(ctx, procedure, input, formula, options, model_pointer));
}

static vr_status give_refit(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                            vr_model **refitted)
{
    VRI_REQUIRE_OUT(ctx, refitted);
    VRI_REQUIRE(ctx, model);
    if (!*model->formula)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "this model was fitted to arrays, so it has no formula for other data");

    vr_model *result;
    VRI_TRY(vri_model_fit(ctx, model->procedure, vri_input_of_rows(data), model->formula,
                          model->options, &result));

    *refitted = vri_keep(ctx, result);
    return VR_OK;
}

vr_status vr_model_refit(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_model **refitted)
{
    VRI_RETURN_SCOPED(ctx, give_refit(ctx, model, data, refitted));
}

/* Its type */

void *vri_if_handle(const void *model, const char *handle)
{
    const vr_model *base = model;
    const bool matches = base && strcmp(base->procedure->model->handle, handle) == 0;

    return matches ? (void *)model : NULL;
}

vr_status vri_require_handle(vr_context *ctx, const void *model, const char *handle)
{
    if (!model || vri_if_handle(model, handle))
        return VR_OK;

    return vri_fail(ctx, VR_ERROR_ARGUMENT,
                    "this call takes a vr_%s, but was given another kind of model, from %s", handle,
                    ((const vr_model *)model)->procedure->name);
}

/* Its report */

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

static vr_status give_report(vr_context *ctx, const vr_model *model, vr_report **report)
{
    VRI_REQUIRE_OUT(ctx, report);
    VRI_REQUIRE(ctx, model);

    vr_report *result;
    VRI_TRY(vri_report_new(ctx, model->procedure->name, model->procedure->title, &result));
    VRI_TRY(vri_model_describe(ctx, model, result));

    *report = vri_keep(ctx, result);
    return VR_OK;
}

vr_status vr_model_report(vr_context *ctx, const vr_model *model, vr_report **report)
{
    VRI_RETURN_SCOPED(ctx, give_report(ctx, model, report));
}

/* New rows */

static vr_status predict(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                         vr_dataset **out)
{
    const vri_procedure *procedure = model->procedure;
    if (!procedure->model->predict)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%s cannot be applied to new rows",
                        procedure->name);

    VRI_TRY(vri_dataset_new(ctx, newdata->rows, out));
    return procedure->model->predict(ctx, model, newdata, *out);
}

/* The first column is the prediction itself. */
static size_t count_unpredicted(const vr_dataset *predictions)
{
    size_t count = 0;
    for (size_t row = 0; predictions->count && row < predictions->rows; row++)
        if (isnan(predictions->columns[0]->values[row]))
            count++;
    return count;
}

vr_status vri_report_predictions(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                                 vr_report *report)
{
    vr_dataset *predictions;
    VRI_TRY(predict(ctx, model, newdata, &predictions));
    const size_t unpredicted = count_unpredicted(predictions);

    vri_report_add_dataset(report, "predictions", "Predictions", predictions);
    for (size_t i = 0; i < newdata->note_count; i++)
        vri_report_note(report, "reading", "New data: %s", newdata->notes[i]);

    if (unpredicted)
        vri_report_note(report, "unpredicted",
                        "New rows with no prediction: %zu. They have a missing value, or lie where "
                        "the data do not determine the model.",
                        unpredicted);
    return report->status;
}

static vr_status give_predictions(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                                  vr_dataset **predictions)
{
    VRI_REQUIRE_OUT(ctx, predictions);
    VRI_REQUIRE(ctx, model);
    VRI_REQUIRE(ctx, newdata);

    vr_dataset *result;
    VRI_TRY(predict(ctx, model, newdata, &result));

    *predictions = vri_keep(ctx, result);
    return VR_OK;
}

vr_status vr_model_predict(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                           vr_dataset **predictions)
{
    VRI_RETURN_SCOPED(ctx, give_predictions(ctx, model, newdata, predictions));
}

/* The rows that it was fitted to */

vr_status vri_model_frame(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                          vri_frame *out)
{
    if (model->is_loaded)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a loaded model knows nothing of the rows that it was fitted to; fit it to "
                        "them again");
    if (model->is_from_sums)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a model from sums or a matrix knows nothing of the rows that it was "
                        "fitted to; fit it to them");

    const vri_analysis_input rows = vri_input_of_rows(data);
    VRI_TRY(vri_frame_open(ctx, model->procedure, rows, model->formula, model->options, out));

    if (out->n && out->counts.used != model->frame_rows)
        return vri_refuse_other_data(ctx);
    return VR_OK;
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

static vr_status give_cases(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                            vr_dataset **cases)
{
    VRI_REQUIRE_OUT(ctx, cases);
    VRI_REQUIRE(ctx, model);
    if (!model->procedure->model->cases)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%s has no table of cases", model->procedure->name);

    vri_frame frame;
    vr_dataset *result;
    VRI_TRY(vri_model_frame(ctx, model, data, &frame));
    VRI_TRY(vri_list_cases(ctx, model, &frame, &result));

    *cases = vri_keep(ctx, result);
    return VR_OK;
}

vr_status vr_model_cases(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset **cases)
{
    VRI_RETURN_SCOPED(ctx, give_cases(ctx, model, data, cases));
}

/* The handle */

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
    if (!model || !name)
        return NULL;
    return vri_option_text(model->procedure->options, model->options, name);
}
