/* The procedures on whole datasets, and what they share. */
#ifndef VRI_MANAGEMENT_H
#define VRI_MANAGEMENT_H

#include <variate/io.h>

#include "analysis/analysis.h"

#define VRI_SELECTION_USAGE "'a + b' or '. - a', or none for all variables"

extern const vri_procedure vri_info_procedure;
extern const vri_procedure vri_convert_procedure;
extern const vri_procedure vri_sample_procedure;

/* The variables that a formula lists, or all for NULL. The result shares its columns with `data`,
 * so it must not be changed. */
vr_status vri_select_variables(vr_context *ctx, const vr_dataset *data, const char *formula,
                               const vr_dataset **out);

/* Refuses data that may have been misread, since a new file would hide the ambiguity. */
vr_status vri_write_unless_ambiguous(vr_context *ctx, const vr_dataset *data, const char *path,
                                     const vr_write_options *options);

/* Writes the data and says so; or, for a NULL path, lists them in the report. */
vr_status vri_deliver(vr_context *ctx, const vr_dataset *data, const char *path,
                      const vr_write_options *options, vr_report *report);

#endif
