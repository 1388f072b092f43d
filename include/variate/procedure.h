/* Any analysis by its name, for wrappers and the variate command. A program that calls one of these
 * links every analysis.
 *
 * `options` is NULL, or "key=value" strings ending in NULL; a flag needs no value. A name or key
 * that does not exist, or that the analysis does not honour, gives VR_ERROR_UNKNOWN. */
#ifndef VARIATE_PROCEDURE_H
#define VARIATE_PROCEDURE_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Runs an analysis. `data` and `formula` are NULL where it takes none.
 *  Free *report with vr_report_free(). */
VR_API vr_status vr_run(vr_context *ctx, const char *procedure, const vr_dataset *data,
                        const char *formula, const char *const *options, vr_report **report);

/** The same on a file, which is read as the reading options among `options` say. "-" is
 *  standard input. Analyses of sums take a large CSV file in batches: see docs/files.md. */
VR_API vr_status vr_run_file(vr_context *ctx, const char *procedure, const char *path,
                             const char *formula, const char *const *options, vr_report **report);

/** Fits a model and keeps it. Fails with VR_ERROR_ARGUMENT for an analysis that fits none.
 *  Free *model with vr_model_free(). */
VR_API vr_status vr_fit(vr_context *ctx, const char *procedure, const vr_dataset *data,
                        const char *formula, const char *const *options, vr_model **model);
VR_API vr_status vr_fit_file(vr_context *ctx, const char *procedure, const char *path,
                             const char *formula, const char *const *options, vr_model **model);

/** vr_dataset_read(), with its options by name. Free *data with vr_dataset_free(). */
VR_API vr_status vr_read_file(vr_context *ctx, const char *path, const char *const *options,
                              vr_dataset **data);

/** Loads a saved model of any kind. Fails with VR_ERROR_FILE if it is damaged, cut short or from a
 *  newer format. Free *model with vr_model_free(). */
VR_API vr_status vr_model_load(vr_context *ctx, const char *path, vr_model **model);
VR_API vr_status vr_model_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                     vr_model **model);

/** The analyses' names in turn; NULL past the last. */
VR_API const char *vr_procedure_name(size_t place);

/** Writes an analysis's formulas and options as text; or, for NULL, the list of analyses. */
VR_API vr_status vr_help(vr_context *ctx, const char *procedure, vr_write_fn write, void *user);

#ifdef __cplusplus
}
#endif
#endif
