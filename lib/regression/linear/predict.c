/* Predictions from a linear model, with intervals for the mean and for a new observation. At a row
 * x the mean has variance s^2 x' (X'X)^-1 x, and an observation of weight w has s^2 / w more. */
#include "regression/linear/cursor.h"
#include "regression/linear/sandwich.h"

/* Adds a column with the weight of each new row, or 1 if the data cannot give it. */
static vr_status add_weights(vr_context *ctx, const char *expression, const vr_dataset *data,
                             vr_dataset *out, const double **result)
{
    double *weights = vri_dataset_add_result(ctx, out, "weight", "Weight");
    VRI_ALLOCATED(weights);

    *result = weights;
    return vri_weights_of_new_rows(ctx, expression, data, weights);
}

static void predict_row(const vri_lm_cursor *cursor, size_t i, const double *weights,
                        double **columns)
{
    const vr_lm *lm = cursor->lm;
    const size_t row = vri_frame_row(cursor->rows.frame, cursor->at.first + i);
    const double fitted = cursor->at.fitted[i];
    const double sd = lm->summary.residual_sd;

    const double std_error = lm->sandwich ? vri_lm_robust_error(lm, cursor->q + i, VRI_STRIP)
                                          : sd * sqrt(cursor->unit_variance[i]);
    const double observation_sd = weights ? sd / sqrt(weights[row]) : sd;
    const double mean_margin = lm->critical_t * std_error;
    const double observation_margin = lm->critical_t * hypot(std_error, observation_sd);

    const double values[VRI_PREDICTION_COLUMNS] = {
        fitted,
        std_error,
        fitted - mean_margin,
        fitted + mean_margin,
        fitted - observation_margin,
        fitted + observation_margin,
    };
    for (size_t k = 0; k < VRI_PREDICTION_COLUMNS; k++)
        columns[k][row] = values[k];
}

vr_status vri_lm_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset *out)
{
    const vr_lm *lm = (const vr_lm *)model;
    VRI_TRY(vri_lm_require_means(ctx, lm));

    double *columns[VRI_PREDICTION_COLUMNS];
    const double *weights = NULL;
    VRI_TRY(vri_add_prediction_columns(ctx, out, columns));
    if (lm->options.weights)
        VRI_TRY(add_weights(ctx, lm->options.weights, data, out, &weights));

    vri_frame frame;
    vri_lm_cursor cursor;
    VRI_TRY(vri_design_frame(ctx, &lm->design, data, &frame));
    VRI_TRY(vri_lm_cursor_open(ctx, lm, &frame, &cursor));

    while (vri_lm_cursor_next(&cursor)) {
        /* A row that needs an aliased coefficient has no prediction. */
        vri_cursor *at = &cursor.at;
        vri_blank_inestimable_rows(ctx, &lm->fit, &lm->sums, &at->block, at->room, at->fitted);

        for (size_t i = 0; i < at->block.rows; i++)
            if (!isnan(at->fitted[i]))
                predict_row(&cursor, i, weights, columns);
    }
    return cursor.at.status;
}
