/* The procedure whose file is a saved model. */
#include "procedure/procedure.h"

static const vri_options no_options = {.size = sizeof(uint64_t)};

const vri_procedure vri_predict_procedure = {
    .name = "predict",
    .title = "Saved model",
    .summary = "apply a saved model to new rows, or show its report",
    .options = &no_options,
    .shapes = VRI_SAVED_MODEL,
    .is_utility = true,
};

vr_status vri_report_saved_model(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                                 vr_report **out)
{
    const vri_procedure *fitted_by = model->procedure;
    if (!newdata) {
        VRI_TRY(vri_report_new(ctx, fitted_by->name, fitted_by->title, out));
        return vri_model_describe(ctx, model, *out);
    }

    VRI_TRY(vri_report_new(ctx, vri_predict_procedure.name, vri_predict_procedure.title, out));
    vri_report_lead(*out, "model", "Model: %s %s", fitted_by->name, model->formula);
    return vri_report_predictions(ctx, model, newdata, *out);
}
