/* Analyses by name. */
#ifndef VRI_PROCEDURE_H
#define VRI_PROCEDURE_H

#include <variate/procedure.h>

#include "analysis/analysis.h"

/* Each module lists its own, and ends with NULL. */
typedef struct vri_section {
    const char *title;
    const vri_procedure *const *procedures;
} vri_section;

/* NULL past the last. */
const vri_section *vri_section_at(size_t place);

vr_status vri_procedure_find(vr_context *ctx, const char *name, const vri_procedure **out);

/* Options that are handled once, here, for every analysis that can honour them. */
typedef struct vri_run_options {
    uint64_t size;
    const char *by;
    const char *newdata;
    int32_t cases;
    int32_t charts;
    int32_t threads;
} vri_run_options;

extern const vri_options vri_run_option_rows;

bool vri_honours(const vri_procedure *procedure, const vri_option *run_option);

/* Adds to the report a group for each combination of the `by` variables that occurs. */
vr_status vri_report_by(vr_context *ctx, const vri_request *request, const vr_dataset *data,
                        const char *by, vr_report *report);

#endif
