/* Saving and loading models. What they all share is stored here, with the report; then each kind's
 * `store` lists what its predictions and getters need. */
#ifndef VRI_SAVING_H
#define VRI_SAVING_H

#include "formula/stored.h"
#include "io/stored.h"
#include "kernel/linalg/stored.h"
#include "model/model.h"

/* Loads a model that one of `kinds` fitted; that list ends with NULL. */
vr_status vri_model_load(vr_context *ctx, const vri_procedure *const *kinds, vri_saved saved,
                         void *model_pointer);

/* Defines vr_NAME_load() and vr_NAME_load_bytes(), for the procedures listed. */
#define VRI_DEFINE_LOADING(name, ...)                                                              \
    static const vri_procedure *const name##_kinds[] = {__VA_ARGS__, NULL};                        \
    vr_status vr_##name##_load(vr_context *ctx, const char *path, vr_##name **model)               \
    {                                                                                              \
        return vri_model_load(ctx, name##_kinds, (vri_saved){.path = path}, model);                \
    }                                                                                              \
    vr_status vr_##name##_load_bytes(vr_context *ctx, const void *bytes, size_t size,              \
                                     vr_##name **model)                                            \
    {                                                                                              \
        return vri_model_load(ctx, name##_kinds, (vri_saved){.bytes = bytes, .size = size},        \
                              model);                                                              \
    }

#endif
