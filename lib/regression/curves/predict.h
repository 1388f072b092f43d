/* A fitted curve at new rows, and at its own. */
#ifndef VRI_CURVE_PREDICT_H
#define VRI_CURVE_PREDICT_H

#include "regression/curves/curve.h"

/* Rows are predicted in runs of this many, between which the work can be cancelled. */
enum { VRI_PREDICTION_RUN = 4096 };

/* An expression of the fit, in every new row. Fails with VR_ERROR_FORMULA if they lack one of its
 * variables. */
vr_status vri_curve_values(vr_context *ctx, const char *source, const vri_binding *fitted,
                           const vr_dataset *data, const double **values);

/* The `predict` of a vri_model_type. */
vr_status vri_curve_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                            vr_dataset *out);

/* Adds the columns `fitted` and, if there is a response, `residual`. */
vr_status vri_curve_residuals(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                              vr_dataset *out);

/* The `cases` of a vri_model_type: the same, if the frame has the rows that were fitted. */
vr_status vri_curve_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                          vr_dataset *out);

#endif
