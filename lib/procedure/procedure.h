/* Analyses by name. */
#ifndef VRI_PROCEDURE_H
#define VRI_PROCEDURE_H

#include <variate/io.h>
#include <variate/procedure.h>

#include "analysis/charts.h"
#include "model/request.h"

/* A line of list.inc: the title of a section, or else a procedure and perhaps its charts. */
typedef struct vri_listing {
    const char *section;
    const vri_procedure *procedure;
    const vri_painting *painting;
} vri_listing;

/* NULL past the last. */
const vri_listing *vri_listing_at(size_t place);

/* All NULL if the procedure has no charts. */
vri_painting vri_painting_of(const vri_procedure *procedure);

/* NULL past the last. */
const vri_procedure *vri_procedure_at(size_t place);

vr_status vri_procedure_find(vr_context *ctx, const char *name, const vri_procedure **out);

/* Options that are handled once, here, for every analysis that can honour them. */
typedef struct vri_run_options {
    uint64_t size;
    const char *by;
    const char *newdata;
    const char *save;
    int32_t cases;
    int32_t charts;
    int32_t threads;
} vri_run_options;

extern const vri_options vri_run_option_rows;

bool vri_honours(const vri_procedure *procedure, const vri_option *run_option);

/* One call's options, sorted into the three structs that take them. */
typedef struct vri_settings {
    const vri_procedure *procedure;
    void *own; /* resolved */
    vri_run_options run;
    vr_read_options read;
    const char *read_option; /* one that was given, if any was */
} vri_settings;

vr_status vri_settings_parse(vr_context *ctx, const vri_procedure *procedure,
                             const char *const *options, vri_settings *settings);

/* The same where only the options for reading a file are allowed. They are not resolved. */
vr_status vri_read_options_parse(vr_context *ctx, const char *const *options, vr_read_options *out);

/* A caller's arguments. It gives an input or a path, and wants a report or a model. */
typedef struct vri_call {
    const char *procedure;
    vri_analysis_input input;
    const char *path;
    size_t window; /* bytes of the file in a batch; 0 for the usual */

    const char *formula;
    const char *const *options;

    vr_report **report;
    vr_model **model;
} vri_call;

/* The body of vr_run(), vr_fit() and their kin, once the result has been set to NULL. */
vr_status vri_call_by_name(vr_context *ctx, const vri_call *call);

/* The saved model's report; or its predictions, unless newdata is NULL. */
vr_status vri_report_saved_model(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                                 vr_report **out);

/* Adds to the report a group for each combination of the `by` variables that occurs. */
vr_status vri_report_by(vr_context *ctx, const vri_request *request, const vr_dataset *data,
                        const char *by, vr_report *report);

#endif
