/* Predictions with their intervals, and the fitted values and residuals of a curve's own rows. */
#include "regression/curves/predict.h"

#include "regression/curves/equation.h"

/* Where the curve is undefined, the row stays missing. */
static void put_prediction(double *const *columns, size_t row, vr_curve_point point)
{
    if (!isfinite(point.fitted))
        return;

    const double fields[VRI_PREDICTION_COLUMNS] = {point.fitted,   point.std_error,
                                                   point.conf_low, point.conf_high,
                                                   point.pred_low, point.pred_high};
    for (size_t k = 0; k < VRI_PREDICTION_COLUMNS; k++)
        columns[k][row] = fields[k];
}

/* What the expression took from the fitted data, such as a mean, keeps that value. */
static vr_status bind_to_new_rows(vr_context *ctx, const char *source, const vri_binding *fitted,
                                  const char *const *names, size_t p, const vr_dataset *data,
                                  vri_program *out)
{
    vri_scope scope = vri_dataset_scope(data);
    scope.fitted = fitted;

    vri_syntax syntax;
    VRI_TRY(vri_parse(ctx, source, &syntax));
    return vri_bind_model(ctx, &syntax, syntax.root, names, p, &scope, out);
}

vr_status vri_curve_values(vr_context *ctx, const char *source, const vri_binding *fitted,
                           const vr_dataset *data, const double **values)
{
    vri_program program;
    VRI_TRY(bind_to_new_rows(ctx, source, fitted, NULL, 0, data, &program));
    return vri_evaluate_all(ctx, &program, NULL, data->rows, values);
}

/* For a model that is an expression of the data's variables. */
static vr_status predict_expression(vr_context *ctx, const vr_curve *curve, const vr_dataset *data,
                                    const double *weights, double *const *columns)
{
    vri_program program;
    VRI_TRY(bind_to_new_rows(ctx, curve->source, &curve->binding, curve->names, curve->p, data,
                             &program));

    vri_tape tape;
    const double **inputs;
    VRI_TRY(vri_tape_new(ctx, &ctx->scratch, &program, curve->p, &tape, &inputs));

    double *room = VRI_SCRATCH(ctx, double, vri_tape_room(&tape, VRI_BLOCK));
    double *gradient = VRI_SCRATCH(ctx, double, VRI_BLOCK * curve->p);
    VRI_ALLOCATED(room && gradient);

    for (size_t first = 0; first < data->rows; first += VRI_BLOCK) {
        const size_t rows = vri_min_size(VRI_BLOCK, data->rows - first);
        const double *fitted =
            vri_tape_evaluate(&tape, curve->estimates, inputs, first, rows, room, gradient);

        for (size_t i = 0; i < rows; i++) {
            const size_t row = first + i;
            const double std_error = vri_curve_delta_error(curve, gradient + i, rows);
            put_prediction(columns, row,
                           vri_curve_point(curve, fitted[i], std_error, weights[row]));
        }
    }
    return VR_OK;
}

/* For a curve in one variable, which also says where it is extrapolated. */
static vr_status predict_along_x(vr_context *ctx, const vr_curve *curve, const vr_dataset *data,
                                 const double *weights, double *const *columns, vr_dataset *out)
{
    double *extrapolated = vri_dataset_add_result(ctx, out, "extrapolated", "Extrapolated");
    VRI_ALLOCATED(extrapolated);

    const double *values;
    VRI_TRY(vri_curve_values(ctx, curve->source, &curve->binding, data, &values));

    for (size_t i = 0; i < data->rows; i++) {
        if (i % VRI_PREDICTION_RUN == 0)
            VRI_TRY(vri_progress(ctx, "predicting", (double)i / (double)data->rows));

        const double x = pow(values[i], curve->x_power);
        if (!isfinite(x))
            continue;

        put_prediction(columns, i, curve->at(curve, x, weights[i]));
        extrapolated[i] = x < curve->x_low || x > curve->x_high;
    }
    return VR_OK;
}

/* `weighting` is an expression for the new rows' weights, or NULL. */
static vr_status predict(vr_context *ctx, const vr_curve *curve, const char *weighting,
                         const vr_dataset *data, vr_dataset *out)
{
    double *columns[VRI_PREDICTION_COLUMNS];
    VRI_TRY(vri_add_prediction_columns(ctx, out, columns));

    double *weights = VRI_SCRATCH(ctx, double, data->rows);
    VRI_ALLOCATED(weights);
    VRI_TRY(vri_weights_of_new_rows(ctx, weighting, data, weights));

    if (curve->at)
        return predict_along_x(ctx, curve, data, weights, columns, out);
    return predict_expression(ctx, curve, data, weights, columns);
}

vr_status vri_curve_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                            vr_dataset *out)
{
    const vr_curve *curve = (const vr_curve *)model;
    return predict(ctx, curve, curve->weights, data, out);
}

vr_status vri_curve_residuals(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                              vr_dataset *out)
{
    vri_sample y;
    VRI_TRY(vri_frame_sample(ctx, frame, frame->formula.variables, &y));

    /* Every row of the data is predicted, as lag() may reach those that the frame leaves out. */
    vr_dataset *predictions;
    VRI_TRY(vri_dataset_new(ctx, frame->data->rows, &predictions));
    VRI_TRY(predict(ctx, (const vr_curve *)model, NULL, frame->data, predictions));

    double *fitted = vri_dataset_add_result(ctx, out, "fitted", "Fitted");
    VRI_ALLOCATED(fitted);
    for (size_t i = 0; i < frame->n; i++)
        fitted[i] = predictions->columns[0]->values[vri_frame_row(frame, i)];

    const bool is_density = !frame->formula.has_tilde;
    if (is_density)
        return VR_OK;

    double *residuals = vri_dataset_add_result(ctx, out, "residual", "Residual");
    VRI_ALLOCATED(residuals);
    for (size_t i = 0; i < frame->n; i++)
        residuals[i] = y.values[i] - fitted[i];
    return VR_OK;
}

vr_status vri_curve_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                          vr_dataset *out)
{
    uint64_t hash;
    VRI_TRY(vri_hash_rows(ctx, frame, &hash));
    if (hash != ((const vr_curve *)model)->data_hash)
        return vri_refuse_other_data(ctx);

    return vri_curve_residuals(ctx, model, frame, out);
}

vr_status vr_curve_evaluate(vr_context *ctx, const vr_curve *curve, double x, vr_curve_point *point)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE_KIND(ctx, curve, curve);
    VRI_REQUIRE(ctx, curve);
    if (!curve->at)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the model is an expression of variables; use vr_curve_predict()");

    const vr_curve_point undefined = {.fitted = NAN};
    const vr_curve_point full = isfinite(x) ? curve->at(curve, x, 1) : undefined;
    if (!isfinite(full.fitted))
        return vri_fail(ctx, VR_ERROR_DATA, "the curve is undefined where '%.120s' is %g",
                        curve->x_name, x);

    return vri_result_store(ctx, point, &full, sizeof full);
}
