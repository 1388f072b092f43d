/* What all fitted models share. A kind of model describes itself in a vri_model_type; the code here
 * makes it, reports on it, and applies it to rows. */
#ifndef VRI_MODEL_H
#define VRI_MODEL_H

#include "analysis/analysis.h"
#include "core/store.h"

/* The first member of every fitted model. It is filled in before fit() is called. */
struct vr_model {
    vri_pool pool;
    const vri_procedure *procedure;
    const char *formula;
    const char *labels;  /* what its variables' names stand for; "" if none has a label */
    const void *options; /* resolved */
    vri_reading_notes reading_notes;
    vri_row_counts counts;
    double frame_rows; /* counts.used before fit() left any out; the data are known by it */

    bool has_newdata;              /* it is fitted by name, and new rows will follow */
    bool is_from_sums;             /* its input was sums, so no rows are known to be its own */
    bool is_loaded;                /* it has only what its kind's `store` lists */
    const vr_report *saved_report; /* of a loaded model, unless it updates */
};

struct vri_estimates;

/* What a kind of model does in its own way. */
typedef struct vri_model_type {
    const char *handle; /* its public type, without the vr_; several procedures may share one */
    size_t size;        /* of the struct, which begins with the vr_model */

    vr_status (*fit)(vr_context *ctx, const vri_frame *frame, vr_model *model);
    vr_status (*report)(vr_context *ctx, const vr_model *model, vr_report *report);

    /* Optional. Each adds columns to `out`: for the rows of new data; and for the rows of the frame
     * that the model was fitted to, after a column of their numbers. */
    vr_status (*predict)(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset *out);
    vr_status (*cases)(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                       vr_dataset *out);

    /* Optional: fills in a blank view of its coefficients; see model/estimates.h. */
    void (*estimates)(const vr_model *model, struct vri_estimates *out);

    /* Optional: refuses two models of this kind unless their likelihoods are of the same data. */
    vr_status (*require_comparable)(vr_context *ctx, const vr_model *a, const vr_model *b);

    /* Optional: lists the records that predictions and getters need; see model/saving.h. */
    vr_status (*store)(vri_store *store, vr_model *model);
    bool updates; /* its report changes after the fit, so `store` lists what that needs too */
} vri_model_type;

/* C lets any pointer be cast to a typed handle, so every typed call checks what it was given. */

/* NULL unless the model has that type of handle. */
void *vri_if_handle(const void *model, const char *handle);

/* Refuses a model of another type. It lets NULL pass, for the call to refuse by its own name. */
vr_status vri_require_handle(vr_context *ctx, const void *model, const char *handle);

#define VRI_IF_KIND(model, handle) ((vr_##handle *)vri_if_handle(model, #handle))
#define VRI_REQUIRE_KIND(ctx, model, handle) VRI_TRY(vri_require_handle(ctx, model, #handle))

/* The whole body of a public function that fits. `model_pointer` is the address of a typed
 * handle. */
vr_status vri_fit(vr_context *ctx, const vri_procedure *procedure, vri_analysis_input input,
                  const char *formula, const void *options, void *model_pointer);

/* Its parts. Options here are already resolved, and results are freed with scratch. */

/* A model with its common part filled in, not yet fitted. */
vr_status vri_model_new(vr_context *ctx, const vri_procedure *procedure, const vri_frame *frame,
                        const void *options, vr_model **out);

/* Opens a frame, and fits a new model to it. */
vr_status vri_model_fit(vr_context *ctx, const vri_procedure *procedure, vri_analysis_input input,
                        const char *formula, const void *options, vr_model **out);

/* Sets a caller's handle, which has the model's own type. */
void vri_give_handle(void *model_pointer, vr_model *model);

/* The frame that the model was fitted to, from the same data. */
vr_status vri_model_frame(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                          vri_frame *out);

#define vri_refuse_other_data(ctx)                                                                 \
    vri_fail(ctx, VR_ERROR_DATA, "these are not the data that the model was fitted to")

/* These add to a report. */
vr_status vri_model_describe(vr_context *ctx, const vr_model *model, vr_report *report);
vr_status vri_report_predictions(vr_context *ctx, const vr_model *model, const vr_dataset *newdata,
                                 vr_report *report);

/* The model's table of cases, in scratch. */
vr_status vri_list_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                         vr_dataset **out);

#endif
