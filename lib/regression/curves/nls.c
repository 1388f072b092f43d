/* The procedure nls: nonlinear least squares for a named model, an expression or a C function.
 * Bates and Watts (1988), "Nonlinear Regression Analysis and Its Applications". */
#include <string.h>

#include "regression/curves/curve_store.h"
#include "regression/curves/models.h"
#include "regression/curves/nls_input.h"
#include "regression/curves/predict.h"

/* Makes the model a tape over the rows in use, and keeps the expression for new rows. */
static vr_status use_expression(vr_context *ctx, const vri_nls_expression *expression,
                                vri_nonlinear *model, vr_curve *curve)
{
    const vri_frame *frame = model->points.frame;
    const vri_program *program = &expression->program;
    VRI_TRY(vri_tape_new(ctx, &ctx->scratch, program, model->p, &model->tape, &model->inputs));

    const bool leaves_rows_out = frame->rows != NULL;
    for (const double **input = model->inputs; leaves_rows_out && *input; input++) {
        double *kept = VRI_SCRATCH(ctx, double, frame->n);
        VRI_ALLOCATED(kept);
        *input = vri_gather(*input, frame->rows, 0, frame->n, kept);
    }

    vri_pool *pool = &curve->model.pool;
    curve->source = vri_text_copy(ctx, pool, expression->text);
    VRI_ALLOCATED(curve->source);
    return vri_binding_copy(ctx, pool, &program->binding, &curve->binding);
}

/* Chooses the frame's rows, and gives the model its data. */
static vr_status take_rows(vr_context *ctx, vri_frame *frame, vri_nonlinear *model, vr_curve *curve)
{
    const vr_nls_options *options = curve->model.options;

    vri_nls_expression expression;
    VRI_TRY(vri_nls_select_rows(ctx, curve, frame, &expression));
    curve->model.counts = frame->counts;

    VRI_TRY(vri_curve_response(ctx, frame, options->conf_level, curve, &model->points));
    if (expression.text)
        return use_expression(ctx, &expression, model, curve);
    return vri_curve_predictor(ctx, frame, curve, &model->points);
}

static vr_status fit_named_model(vr_context *ctx, vri_frame *frame, vri_nonlinear *model,
                                 vr_curve *curve)
{
    const vr_nls_options *options = curve->model.options;

    const vri_named_model *named;
    VRI_TRY(vri_named_model_find(ctx, options->model, &named));
    VRI_TRY(take_rows(ctx, frame, model, curve));

    VRI_TRY(vri_named_model_open(ctx, named, model, curve));
    VRI_TRY(vri_nls_read_start(ctx, options, model, curve->estimates));
    return vri_named_model_fit(ctx, named, options->start != NULL, model, curve);
}

/* An expression or a C function, whose parameters are the names in `start`. */
static vr_status fit_users_model(vr_context *ctx, vri_frame *frame, vri_nonlinear *model,
                                 vr_curve *curve)
{
    const vr_nls_options *options = curve->model.options;
    vri_pool *pool = &curve->model.pool;

    double start[VRI_MAX_CURVE_PARAMETERS] = {0};
    VRI_TRY(vri_nls_read_names(ctx, pool, options->start, model));
    VRI_TRY(vri_nls_read_start(ctx, options, model, start));
    curve->names = model->names;
    curve->p = model->p;

    VRI_TRY(take_rows(ctx, frame, model, curve));
    VRI_TRY(vri_curve_reserve(ctx, pool, &model->points, model->p, curve));

    memcpy(curve->estimates, start, model->p * sizeof *start);
    return vri_fit_nonlinear(ctx, model, curve);
}

static vr_status fit(vr_context *ctx, const vri_frame *opened, vr_model *handle)
{
    vr_curve *curve = (vr_curve *)handle;
    const vr_nls_options *options = handle->options;

    const bool has_two_models = options->function && options->model;
    const bool has_stray_gradient = options->has_gradient && !options->function;
    if (has_two_models || has_stray_gradient)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "'function' cannot go with 'model', and 'has_gradient' needs it");

    vri_frame frame = *opened;
    vri_nonlinear model = {
        .callback = options->function ? options : NULL,
        .max_iterations = (size_t)options->max_iterations,
    };

    if (options->model)
        return fit_named_model(ctx, &frame, &model, curve);
    return fit_users_model(ctx, &frame, &model, curve);
}

/* Each row of the covariance's root is divided by its SE first, so that nothing overflows. */
static vr_status report_correlations(vr_context *ctx, const vr_curve *curve,
                                     const double *std_errors, vr_report *report)
{
    const size_t p = curve->p;
    const double *root = curve->root;
    double *correlations = VRI_SCRATCH(ctx, double, (p * p));
    VRI_ALLOCATED(correlations);

    for (size_t i = 0; i < p; i++)
        for (size_t j = 0; j < p; j++)
            for (size_t k = 0; k < p; k++)
                correlations[i * p + j] +=
                    root[i * p + k] / std_errors[i] * (root[j * p + k] / std_errors[j]);

    vri_report_add_matrix(report, "correlations", "Correlations of the estimates", curve->names, p,
                          curve->names, p, correlations, VRI_FRACTION);
    return VR_OK;
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_curve *curve = (const vr_curve *)model;

    if (curve->equation)
        vri_report_lead(report, "equation", "Model: y = %s", curve->equation);
    vri_report_estimates(report, &curve->model);
    vri_curve_report_fit(curve, report);

    double std_errors[VRI_MAX_CURVE_PARAMETERS] = {0};
    for (size_t j = 0; j < curve->p; j++) {
        std_errors[j] = vri_coefficient_at(&curve->model, j).std_error;
        if (isnan(std_errors[j]))
            vri_report_note(report, "bound",
                            "%s is on its bound; the other standard errors take it as fixed.",
                            curve->names[j]);
    }
    return report_correlations(ctx, curve, std_errors, report);
}

/* Gives an empty table of cases a row for each of the frame's, with its number. */
static vr_status number_cases(vr_context *ctx, const vri_frame *frame, vr_dataset *cases)
{
    vri_column *numbers = cases->columns[0];
    numbers->owned = VRI_NEW(ctx, &numbers->pool, double, frame->n);
    VRI_ALLOCATED(numbers->owned);

    numbers->values = numbers->owned;
    cases->rows = frame->n;
    for (size_t i = 0; i < frame->n; i++)
        numbers->owned[i] = (double)vri_frame_row_number(frame, i);
    return VR_OK;
}

/* The frame that was opened has no rows yet, and so neither has `out`. */
static vr_status list_cases(vr_context *ctx, const vr_model *model, const vri_frame *opened,
                            vr_dataset *out)
{
    vri_frame frame = *opened;
    vri_nls_expression expression;
    VRI_TRY(vri_nls_select_rows(ctx, (const vr_curve *)model, &frame, &expression));
    if (frame.counts.used != model->counts.used)
        return vri_refuse_other_data(ctx);

    VRI_TRY(number_cases(ctx, &frame, out));
    return vri_curve_cases(ctx, model, &frame, out);
}

static vr_status list_records(vri_store *store, vr_model *model)
{
    vr_curve *curve = (vr_curve *)model;
    const vr_nls_options *options = model->options;

    if (options->function)
        return vri_fail(store->ctx, VR_ERROR_ARGUMENT,
                        "a model that is a C function cannot be saved; write it as an expression");

    VRI_TRY(vri_store_curve(store, curve));
    return options->model ? vri_store_equation(store, curve) : VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_nls_options, VRI_TEXT(vr_nls_options, start, "name=value, ...: where each parameter starts"),
    VRI_TEXT(vr_nls_options, model, "a named model, such as 4pl, which finds its own start"),
    VRI_TEXT(vr_nls_options, lower, "name=value, ...: lower bounds"),
    VRI_TEXT(vr_nls_options, upper, "name=value, ...: upper bounds"),
    VRI_INTEGER(vr_nls_options, max_iterations, VRI_DEFAULT_CURVE_ITERATIONS, VRI_BETWEEN(1, 1e6),
                "the most steps to try"),
    VRI_CONF_LEVEL(vr_nls_options), VRI_WEIGHTS(vr_nls_options), VRI_FREQUENCIES(vr_nls_options),
    VRI_FILTER(vr_nls_options), VRI_C_ONLY(vr_nls_options, function),
    VRI_C_ONLY(vr_nls_options, user), VRI_C_ONLY(vr_nls_options, has_gradient));

static const vri_model_type model_type = {
    .handle = "curve",
    .size = sizeof(vr_curve),
    .fit = fit,
    .report = describe,
    .predict = vri_curve_predict,
    .cases = list_cases,
    .estimates = vri_least_squares_curve_estimates,
    .store = list_records,
};

const vri_procedure vri_nls_procedure = {
    .name = "nls",
    .title = "Nonlinear regression",
    .summary = "nonlinear least squares",
    .usage = "'y ~ a * exp(b * x)', or 'y ~ x' with a model",
    .options = &option_rows,
    .shapes = VRI_OWN_FORMULA,
    .model = &model_type,
};

VRI_DEFINE_FIT(nls, curve)
