/* The records that every saved model has, around those of its kind. */
#include "model/saving.h"

#include <string.h>

#include "report/stored.h"

typedef struct saved_model {
    vr_model *model;
    vr_report *report; /* NULL if the model makes its own */
} saved_model;

/* It both saves and loads; see core/store.h. */
static vr_status store_model(vri_store *store, void *object)
{
    const saved_model *saved = object;
    vr_model *model = saved->model;

    VRI_TRY(vri_store_text(store, "formula", &model->formula));
    VRI_TRY(vri_store_text(store, "labels", &model->labels));
    VRI_TRY(vri_store_options(store, model->procedure->options, (void *)model->options));
    VRI_TRY(VRI_STORE_FIELDS(store, "rows", vri_row_counts, &model->counts, used, unweighted));

    VRI_TRY(model->procedure->model->store(store, model));
    return saved->report ? vri_store_report(store, saved->report) : VR_OK;
}

/* Saving */

static vr_status prepare_to_save(vr_context *ctx, const vr_model *model, saved_model *out)
{
    VRI_REQUIRE(ctx, model);
    const vri_procedure *procedure = model->procedure;
    if (!procedure->model->store)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "%s cannot be applied to new rows, so it is not saved; write its report",
                        procedure->name);

    *out = (saved_model){.model = (vr_model *)model}; /* a store that saves changes nothing */
    if (procedure->model->updates)
        return VR_OK;

    VRI_TRY(vri_report_new(ctx, procedure->name, procedure->title, &out->report));
    return vri_model_describe(ctx, model, out->report);
}

static vr_status save(vr_context *ctx, const vr_model *model, const char *path)
{
    saved_model saved;
    VRI_TRY(prepare_to_save(ctx, model, &saved));
    return vri_store_save_file(ctx, model->procedure->name, store_model, &saved, path);
}

static vr_status save_bytes(vr_context *ctx, const vr_model *model, void *buffer, size_t capacity,
                            size_t *size)
{
    saved_model saved;
    VRI_TRY(prepare_to_save(ctx, model, &saved));
    return vri_store_save(ctx, model->procedure->name, store_model, &saved, buffer, capacity, size);
}

vr_status vr_model_save(vr_context *ctx, const vr_model *model, const char *path)
{
    VRI_RETURN_SCOPED(ctx, save(ctx, model, path));
}

vr_status vr_model_save_bytes(vr_context *ctx, const vr_model *model, void *buffer, size_t capacity,
                              size_t *size)
{
    VRI_RETURN_SCOPED(ctx, save_bytes(ctx, model, buffer, capacity, size));
}

/* Loading */

/* The procedure of this name, if it is listed and its models can be loaded; else NULL. */
static const vri_procedure *find_kind(const vri_procedure *const *kinds, const char *name)
{
    for (size_t i = 0; kinds[i]; i++) {
        const vri_procedure *procedure = kinds[i];
        if (!strcmp(procedure->name, name) && procedure->model && procedure->model->store)
            return procedure;
    }
    return NULL;
}

/* A blank model, and its report, for a store to fill. */
static vr_status prepare_to_load(vr_context *ctx, const vri_procedure *procedure, saved_model *out)
{
    vr_model *model = vri_handle_new(ctx, procedure->model->size);
    VRI_ALLOCATED(model);
    *out = (saved_model){.model = model};

    model->procedure = procedure;
    model->is_loaded = true;
    model->options = VRI_NEW(ctx, &model->pool, char, procedure->options->size);
    VRI_ALLOCATED(model->options);
    if (procedure->model->updates)
        return VR_OK;

    out->report = VRI_NEW(ctx, &model->pool, vr_report, 1);
    VRI_ALLOCATED(out->report);
    model->saved_report = out->report;
    return VR_OK;
}

static vr_status load(vr_context *ctx, const vri_procedure *const *kinds, vri_saved from,
                      void *model_pointer)
{
    VRI_REQUIRE(ctx, model_pointer);
    vri_give_handle(model_pointer, NULL);

    vri_store store;
    VRI_TRY(vri_saved_open(ctx, from, &store));
    const vri_procedure *procedure = find_kind(kinds, store.kind);
    if (!procedure)
        return vri_store_refuse_kind(&store);

    saved_model saved;
    VRI_TRY(prepare_to_load(ctx, procedure, &saved));
    VRI_TRY(vri_store_load(&store, store_model, &saved.model->pool, &saved));

    vri_give_handle(model_pointer, vri_keep(ctx, saved.model));
    return VR_OK;
}

vr_status vri_model_load(vr_context *ctx, const vri_procedure *const *kinds, vri_saved saved,
                         void *model_pointer)
{
    VRI_RETURN_SCOPED(ctx, load(ctx, kinds, saved, model_pointer));
}
