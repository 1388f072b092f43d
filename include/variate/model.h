/* What every fitted model can do, whatever its kind; saving is the chief of these. */
#ifndef VARIATE_MODEL_H
#define VARIATE_MODEL_H

#include <variate/dataset.h>
#include <variate/report.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A fitted model of any kind. It does not point into its data, and many threads may read one
 *  that nobody is updating. */
typedef struct vr_model vr_model;

/** Each handle that a _fit function gives is also a vr_model: VR_MODEL(lm). The way back is
 *  checked, as by vr_model_as_lm(); and a typed call refuses a model of another kind. */
#define VR_MODEL(handle) ((vr_model *)(handle))

/** Frees a model of any kind, as its own _free function does. */
VR_API void vr_model_free(vr_model *model);

/** The name of the analysis that made it, such as "lm"; and its formula. */
VR_API const char *vr_model_procedure(const vr_model *model);
VR_API const char *vr_model_formula(const vr_model *model);

/** An option of the fit that is text or a variable, as it was given: for "time", the variable that
 *  places new rows in time. NULL if it was not given, or the analysis has no such option. */
VR_API const char *vr_model_option(const vr_model *model, const char *name);

/** Free *report with vr_report_free(). */
VR_API vr_status vr_model_report(vr_context *ctx, const vr_model *model, vr_report **report);

/** A row for each row of newdata, as the model's own _predict function gives. Fails with
 *  VR_ERROR_ARGUMENT for a kind that does not predict. Free *predictions with vr_dataset_free(). */
VR_API vr_status vr_model_predict(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                                  vr_dataset **predictions);

/** A row for each row used, given the data that the model was fitted to. Fails with
 *  VR_ERROR_ARGUMENT for a kind that has none, or a model that was loaded.
 *  Free *cases with vr_dataset_free(). */
VR_API vr_status vr_model_cases(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                                vr_dataset **cases);

/** Fits the model's formula, with its options, to other data. A model that was chosen by a search
 * is chosen again. Fails as the first fit could, and with VR_ERROR_ARGUMENT for a model that was
 * fitted to arrays. Free *refitted with vr_model_free(). */
VR_API vr_status vr_model_refit(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                                vr_model **refitted);

/** Saves a model, with its report and without its data, in a form that every later version loads
 *  on any machine. The file appears whole or not at all. Fails with VR_ERROR_ARGUMENT for a model
 *  that cannot predict, or that is a C function.
 *  Each kind has its own _load and _load_bytes; vr_model_load() takes them all. */
VR_API vr_status vr_model_save(vr_context *ctx, const vr_model *model, const char *path);

/** The same bytes, in a buffer. *size is set to their number, which is all that a NULL buffer
 *  gets. Fails with VR_ERROR_LIMIT if the capacity is less. */
VR_API vr_status vr_model_save_bytes(vr_context *ctx, const vr_model *model, void *buffer,
                                     size_t capacity, size_t *size);

#ifdef __cplusplus
}
#endif
#endif
