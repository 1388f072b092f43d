/* Saved models of any kind. */
#include "analysis/saving.h"
#include "procedure/procedure.h"

static const vri_options no_options = {.size = sizeof(uint64_t)};

const vri_procedure vri_predict_procedure = {
    .name = "predict",
    .title = "Saved model",
    .summary = "apply a saved model to new rows, or show its report",
    .options = &no_options,
    .shapes = VRI_OWN_FORMULA,
    .is_utility = true};

static vr_status load_any(vr_context *ctx, vri_saved saved, vr_model **model)
{
    VRI_REQUIRE_OUT(ctx, model);
    size_t count = 0;
    while (vri_procedure_at(count))
        count++;
    const vri_procedure **kinds = VRI_SCRATCH(ctx, const vri_procedure *, count + 1);
    VRI_ALLOCATED(kinds);
    for (size_t i = 0; i < count; i++)
        kinds[i] = vri_procedure_at(i);
    return vri_model_load(ctx, kinds, saved, model);
}

vr_status vri_report_saved_model(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                                 vr_report **out)
{
    const vri_procedure *shown = newdata ? &vri_predict_procedure : model->procedure;
    VRI_TRY(vri_report_new(ctx, shown->name, shown->title, out));
    if (!newdata)
        return vri_model_describe(ctx, model, *out);
    vri_report_lead(*out, "model", "Model: %s %s", model->procedure->name, model->formula);
    return vri_report_predictions(ctx, model, newdata, *out);
}

vr_status vr_model_load(vr_context *ctx, const char *path, vr_model **model)
{
    VRI_RETURN_SCOPED(ctx, load_any(ctx, (vri_saved){.path = path}, model));
}

vr_status vr_model_load_bytes(vr_context *ctx, const void *bytes, size_t size, vr_model **model)
{
    VRI_RETURN_SCOPED(ctx, load_any(ctx, (vri_saved){NULL, bytes, size}, model));
}
