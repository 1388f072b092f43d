/* Any analysis by its name, for wrappers and the variate command. */
#ifndef VARIATE_PROCEDURE_H
#define VARIATE_PROCEDURE_H

#include <variate/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Runs an analysis. `options` is NULL, or "key=value" strings ending in NULL; a flag needs no
 *  value. VR_ERROR_UNKNOWN for a name or key that does not exist, or that this analysis does not
 *  honour. `data` and `formula` are NULL where it takes none. Free *report with vr_report_free().
 */
VR_API vr_status vr_run(vr_context *ctx, const char *procedure, const vr_dataset *data,
                        const char *formula, const char *const *options, vr_report **report);

/** The same on a file, which is read as the reading options among `options` say. */
VR_API vr_status vr_run_file(vr_context *ctx, const char *procedure, const char *path,
                             const char *formula, const char *const *options, vr_report **report);

/** The analyses' names in turn; NULL past the last. */
VR_API const char *vr_procedure_name(size_t place);

/** Writes an analysis's formulas and options as text; or, for NULL, the list of analyses. */
VR_API vr_status vr_help(vr_context *ctx, const char *procedure, vr_write_fn write, void *user);

#ifdef __cplusplus
}
#endif
#endif
