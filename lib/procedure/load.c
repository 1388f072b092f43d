/* Loads a saved model of any kind in the list of procedures. */
#include "model/saving.h"
#include "procedure/procedure.h"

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

vr_status vr_model_load(vr_context *ctx, const char *path, vr_model **model)
{
    VRI_RETURN_SCOPED(ctx, load_any(ctx, (vri_saved){.path = path}, model));
}

vr_status vr_model_load_bytes(vr_context *ctx, const void *bytes, size_t size, vr_model **model)
{
    const vri_saved saved = {.bytes = bytes, .size = size};
    VRI_RETURN_SCOPED(ctx, load_any(ctx, saved, model));
}
