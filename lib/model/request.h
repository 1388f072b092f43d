/* All that a call by name may ask for: an analysis or a model, with its cases, predictions and
 * charts. */
#ifndef VRI_REQUEST_H
#define VRI_REQUEST_H

#include "analysis/charts.h"
#include "model/model.h"

typedef struct vri_request {
    const vri_procedure *procedure;
    const char *formula;
    const void *options; /* resolved */
    const void *shared;  /* for a group of `by`: what the procedure prepared for all groups */

    bool cases;
    const vr_dataset *newdata;
    vri_painting charts; /* all zero for none */
    vr_model **model;    /* optional: gets the model, which is freed with scratch */
} vri_request;

/* "cases" or "charts", if it asks for one of these, which need the rows; else NULL. */
const char *vri_request_needs_rows(const vri_request *request);

/* Runs an analysis or fits a model, and adds all that was asked for to the report. */
vr_status vri_report_on(vr_context *ctx, const vri_request *request, vri_analysis_input input,
                        vr_report *report);

#endif
