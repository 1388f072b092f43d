#include "regression/linear/lm.h"

/* The weight of each new row, or 1 if the data cannot give it. */
static vr_status add_weights(vr_context *ctx, const char *expression, const vr_dataset *data,
                             vr_dataset *out, const double **result)
{
    double *weights = vri_dataset_add_result(ctx, out, "weight", "Weight");
    VRI_ALLOCATED(weights);
    *result = weights;
    return vri_weights_of_new_rows(ctx, expression, data, weights);
}

vr_status vri_lm_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset *out)
{
    const vr_lm *lm = (const vr_lm *)model;
    VRI_TRY(vri_lm_require_means(ctx, lm));
    double *columns[VRI_PREDICTION_COLUMNS];
    VRI_TRY(vri_add_prediction_columns(ctx, out, columns));
    const double *weights = NULL, s = lm->summary.residual_sd, t = lm->critical_t;
    if (lm->options.weights)
        VRI_TRY(add_weights(ctx, lm->options.weights, data, out, &weights));

    vri_frame frame;
    vri_lm_cursor c;
    VRI_TRY(vri_design_frame(ctx, &lm->design, data, &frame));
    VRI_TRY(vri_lm_cursor_open(ctx, lm, &frame, &c));
    while (vri_lm_cursor_next(&c)) {
        vri_least_squares_strike(ctx, &lm->fit, &lm->sums, &c.at.block, c.at.room, c.at.fitted);
        for (size_t i = 0; i < c.at.block.rows; i++) {
            const size_t row = vri_frame_row(&frame, c.at.first + i);
            if (isnan(c.at.fitted[i]))
                continue;
            const double se = lm->sandwich ? vri_lm_robust_error(lm, c.q + i, VRI_STRIP)
                                           : s * sqrt(c.variance[i]);
            const double spread = hypot(se, weights ? s / sqrt(weights[row]) : s);
            const double y = c.at.fitted[i],
                         values[] = {y, se, y - t * se, y + t * se, y - t * spread, y + t * spread};
            for (size_t k = 0; k < VRI_PREDICTION_COLUMNS; k++)
                columns[k][row] = values[k];
        }
    }
    return c.at.status;
}
