/* The typed public functions of a fitted model, each of which is a call to its general twin. */
#ifndef VRI_HANDLE_H
#define VRI_HANDLE_H

#include "model/model.h"

/* Defines vr_NAME_fit(), which runs vri_NAME_procedure and gives a vr_HANDLE. */
#define VRI_DEFINE_FIT(name, handle)                                                               \
    vr_status vr_##name##_fit(vr_context *ctx, const vr_dataset *data, const char *formula,        \
                              const vr_##name##_options *options, vr_##handle **model)             \
    {                                                                                              \
        return vri_fit(ctx, &vri_##name##_procedure, vri_input_of_rows(data), formula, options,    \
                       model);                                                                     \
    }

/* Defines vr_model_as_HANDLE(), vr_HANDLE_free() and vr_HANDLE_report(). */
#define VRI_DEFINE_FREE_AND_REPORT(handle)                                                         \
    vr_##handle *vr_model_as_##handle(const vr_model *model)                                       \
    {                                                                                              \
        return VRI_IF_KIND(model, handle);                                                         \
    }                                                                                              \
    void vr_##handle##_free(vr_##handle *model)                                                    \
    {                                                                                              \
        vri_handle_free(model);                                                                    \
    }                                                                                              \
    vr_status vr_##handle##_report(vr_context *ctx, const vr_##handle *model, vr_report **report)  \
    {                                                                                              \
        VRI_REQUIRE_OUT(ctx, report);                                                              \
        VRI_REQUIRE_KIND(ctx, model, handle);                                                      \
        return vr_model_report(ctx, VR_MODEL(model), report);                                      \
    }

/* All of those, for a handle that is named after its procedure. */
#define VRI_DEFINE_HANDLE(name) VRI_DEFINE_FIT(name, name) VRI_DEFINE_FREE_AND_REPORT(name)

/* Defines vr_HANDLE_predict() or vr_HANDLE_cases(). */
#define VRI_DEFINE_ROWS(handle, action)                                                            \
    vr_status vr_##handle##_##action(vr_context *ctx, const vr_##handle *model,                    \
                                     const vr_dataset *data, vr_dataset **rows)                    \
    {                                                                                              \
        VRI_REQUIRE_OUT(ctx, rows);                                                                \
        VRI_REQUIRE_KIND(ctx, model, handle);                                                      \
        return vr_model_##action(ctx, VR_MODEL(model), data, rows);                                \
    }

/* Defines the count, names, rows and covariance of a handle's coefficients. */
#define VRI_DEFINE_COEFFICIENTS(handle)                                                            \
    size_t vr_##handle##_coefficient_count(const vr_##handle *model)                               \
    {                                                                                              \
        return vr_model_coefficient_count(VR_MODEL(VRI_IF_KIND(model, handle)));                   \
    }                                                                                              \
    const char *vr_##handle##_coefficient_name(const vr_##handle *model, size_t place)             \
    {                                                                                              \
        return vr_model_coefficient_name(VR_MODEL(VRI_IF_KIND(model, handle)), place);             \
    }                                                                                              \
    vr_status vr_##handle##_get_coefficient(vr_context *ctx, const vr_##handle *model,             \
                                            size_t place, vr_coefficient *coefficient)             \
    {                                                                                              \
        VRI_REQUIRE_KIND(ctx, model, handle);                                                      \
        return vr_model_get_coefficient(ctx, VR_MODEL(model), place, coefficient);                 \
    }                                                                                              \
    vr_status vr_##handle##_get_covariance(vr_context *ctx, const vr_##handle *model,              \
                                           double *covariance)                                     \
    {                                                                                              \
        VRI_REQUIRE_KIND(ctx, model, handle);                                                      \
        return vr_model_get_covariance(ctx, VR_MODEL(model), covariance);                          \
    }

#endif
