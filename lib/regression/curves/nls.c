/* Nonlinear least squares: from options and a formula to a model. */
#include <string.h>

#include "regression/curves/models.h"

static vr_status read_pair(vr_context *ctx, const char *option, vri_span item, vri_span *name,
                           double *value)
{
    const char *equals = memchr(item.start, '=', item.length);
    const size_t before = equals ? (size_t)(equals - item.start) : 0;
    *name = vri_trim((vri_span){item.start, before});
    if (!name->length ||
        !vri_parse_number(vri_trim((vri_span){equals + 1, item.length - before - 1}), '.', value))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%s' takes name=number, ..., not '%.*s'", option,
                        VRI_QUOTED(item));
    return VR_OK;
}

static vr_status read_names(vr_context *ctx, vri_pool *pool, const char *start,
                            vri_nonlinear *model)
{
    const char **names = VRI_NEW(ctx, pool, const char *, VRI_MAX_CURVE_PARAMETERS);
    VRI_ALLOCATED(names);
    vri_span rest = vri_span_of(start ? start : ""), item, name;
    for (double value; rest.length && vri_next_item(&rest, ',', &item); model->p++) {
        if (model->p == VRI_MAX_CURVE_PARAMETERS)
            return vri_fail(ctx, VR_ERROR_LIMIT, "a model may have at most %d parameters",
                            VRI_MAX_CURVE_PARAMETERS);
        VRI_TRY(read_pair(ctx, "start", item, &name, &value));
        names[model->p] = vri_span_copy(ctx, pool, name);
        VRI_ALLOCATED(names[model->p]);
    }
    model->names = names;
    return model->p ? VR_OK
                    : vri_fail(ctx, VR_ERROR_ARGUMENT,
                               "nls needs 'start', as name=value for each parameter, or a 'model'");
}

static vr_status read_values(vr_context *ctx, const char *option, const char *text,
                             const vri_nonlinear *model, double otherwise, double *values)
{
    bool seen[VRI_MAX_CURVE_PARAMETERS] = {false};
    for (size_t j = 0; j < model->p; j++)
        values[j] = otherwise;
    vri_span rest = vri_span_of(text ? text : ""), item, name;
    for (double value; rest.length && vri_next_item(&rest, ',', &item);) {
        VRI_TRY(read_pair(ctx, option, item, &name, &value));
        size_t j = 0;
        while (j < model->p && !vri_span_is(name, model->names[j]))
            j++;
        if (j == model->p || seen[j])
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%s' names '%.*s'%s", option, VRI_QUOTED(name),
                            j == model->p ? ", which is not a parameter" : " twice");
        seen[j] = true;
        values[j] = value;
    }
    return VR_OK;
}

static vr_status read_start(vr_context *ctx, const vr_nls_options *opt, vri_nonlinear *model,
                            double *b)
{
    double *lower = VRI_SCRATCH(ctx, double, 2 * model->p);
    VRI_ALLOCATED(lower);
    double *upper = lower + model->p;
    VRI_TRY(read_values(ctx, "start", opt->start, model, NAN, b));
    VRI_TRY(read_values(ctx, "lower", opt->lower, model, -INFINITY, lower));
    VRI_TRY(read_values(ctx, "upper", opt->upper, model, INFINITY, upper));
    for (size_t j = 0; j < model->p; j++) {
        if (opt->start && !isfinite(b[j]))
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "'start' needs a finite value for '%.120s'",
                            model->names[j]);
        if (lower[j] > upper[j] || b[j] < lower[j] || b[j] > upper[j])
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "'%.120s' cannot start within its bounds, from %g to %g",
                            model->names[j], lower[j], upper[j]);
    }
    model->lower = lower, model->upper = upper;
    return VR_OK;
}

/* Adds a variable to the frame for each column that the model reads, so that rows where one is
 * missing are left out. */
static vr_status add_inputs(vr_context *ctx, const vri_program *program, vri_frame *frame)
{
    vri_formula *f = &frame->formula;
    for (vri_step *step = program->steps; step < program->steps + program->count; step++)
        if (step->kind == VRI_STEP_COLUMN) {
            const char *name = step->operand.name ? step->operand.name : frame->text;
            VRI_TRY(VRI_GROW(ctx, &ctx->scratch, f->variables, f->variable_count + 1));
            f->variables[f->variable_count++] = (vri_variable){
                name, name, name, .lowest_power = 1, .highest_power = 1, .program = {step, 1, 1}};
        }
    return VR_OK;
}

static vr_status bind_expression(vr_context *ctx, const vr_curve *curve, const vri_syntax *syntax,
                                 vri_frame *frame, vri_program *program)
{
    vri_scope scope = vri_dataset_scope(frame->data);
    const vri_variable *frequencies = vri_frame_extra(frame, "frequencies");
    if (frequencies) {
        vri_variable counts = *frequencies;
        VRI_TRY(vri_variable_bind(ctx, &scope, &counts));
        VRI_TRY(vri_evaluate_all(ctx, &counts.program, NULL, scope.rows, &scope.frequencies));
    }
    VRI_TRY(vri_bind_model(ctx, syntax, syntax->root - 1, curve->names, curve->p, &scope, program));
    for (size_t j = 0; j < curve->p; j++) {
        bool used = false;
        for (const vri_step *step = program->steps; step < program->steps + program->count; step++)
            used |= step->kind == VRI_STEP_PARAMETER && step->operand.parameter == j;
        if (!used)
            return vri_fail(ctx, VR_ERROR_FORMULA, "the parameter '%.120s' is not in the formula",
                            curve->names[j]);
    }
    return add_inputs(ctx, program, frame);
}

/* Chooses the rows for "y ~ x"; or for an expression, whose text and program are then set. */
static vr_status select_rows(vr_context *ctx, const vr_curve *curve, vri_frame *frame,
                             const char **text, vri_program *program)
{
    const vr_nls_options *opt = curve->model.options;
    vri_formula *f = &frame->formula;
    vri_syntax syntax;
    if (!frame->text)
        return vri_fail(ctx, VR_ERROR_FORMULA, "nls needs a formula: %s", vri_nls_procedure.usage);
    if (opt->model || opt->function) {
        VRI_TRY(vri_frame_parse(ctx, frame, frame->text, NULL));
        if (!f->has_tilde || !f->intercept || f->response_count != 1 || f->variable_count != 2)
            return vri_fail(ctx, VR_ERROR_FORMULA,
                            "with a model, nls takes a formula like 'y ~ x', not '%.200s'",
                            frame->text);
        return vri_frame_select(ctx, frame, false);
    }
    VRI_TRY(vri_parse(ctx, frame->text, &syntax));
    if (!vri_node_is(&syntax.nodes[syntax.root], "~", 2))
        return vri_fail(ctx, VR_ERROR_FORMULA, "nls takes a formula like %s, not '%.200s'",
                        vri_nls_procedure.usage, frame->text);
    *f = (vri_formula){.variable_count = 1, .response_count = 1, .has_tilde = true};
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, f->variables, 1));
    VRI_TRY(vri_variable_of_node(ctx, frame->data, &syntax, vri_operand_at(&syntax, syntax.root, 0),
                                 f->variables));
    *text = vri_span_copy(ctx, &ctx->scratch, syntax.nodes[syntax.root - 1].source);
    VRI_ALLOCATED(*text);
    VRI_TRY(bind_expression(ctx, curve, &syntax, frame, program));
    return vri_frame_select(ctx, frame, false);
}

static vr_status use_expression(vr_context *ctx, const char *text, const vri_program *program,
                                vri_nonlinear *model, vr_curve *curve)
{
    const vri_frame *frame = model->points.frame;
    VRI_TRY(vri_tape_new(ctx, &ctx->scratch, program, model->p, &model->tape, &model->inputs));
    for (const double **input = model->inputs; frame->rows && *input; input++) {
        double *kept = VRI_SCRATCH(ctx, double, frame->n);
        VRI_ALLOCATED(kept);
        *input = vri_gather(*input, frame->rows, 0, frame->n, kept);
    }
    curve->source = vri_text_copy(ctx, &curve->model.pool, text);
    VRI_ALLOCATED(curve->source);
    VRI_TRY(vri_binding_copy(ctx, &curve->model.pool, &program->binding, &curve->binding));
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *opened, vr_model *handle)
{
    vr_curve *curve = (vr_curve *)handle;
    const vr_nls_options *opt = handle->options;
    vri_nonlinear model = {.callback = opt->function ? opt : NULL,
                           .max_iterations = (size_t)opt->max_iterations};
    const vri_named_model *named = NULL;
    if (opt->function ? opt->model != NULL : opt->has_gradient)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "'function' cannot go with 'model', and 'has_gradient' needs it");
    VRI_TRY(opt->model ? vri_named_model_find(ctx, opt->model, &named)
                       : read_names(ctx, &handle->pool, opt->start, &model));
    curve->names = model.names, curve->p = model.p;
    double b[VRI_MAX_CURVE_PARAMETERS] = {0};
    if (!named)
        VRI_TRY(read_start(ctx, opt, &model, b));

    vri_frame frame = *opened;
    vri_program program = {0};
    const char *text = NULL;
    VRI_TRY(select_rows(ctx, curve, &frame, &text, &program));
    handle->counts = frame.counts;
    VRI_TRY(vri_curve_response(ctx, &frame, opt->conf_level, curve, &model.points));
    VRI_TRY(text ? use_expression(ctx, text, &program, &model, curve)
                 : vri_curve_predictor(ctx, &frame, curve, &model.points));
    if (named) {
        VRI_TRY(vri_named_model_open(ctx, named, &model, curve));
        VRI_TRY(read_start(ctx, opt, &model, curve->estimates));
        return vri_named_model_fit(ctx, named, opt->start != NULL, &model, curve);
    }
    VRI_TRY(vri_curve_reserve(ctx, &handle->pool, &model.points, model.p, curve));
    memcpy(curve->estimates, b, model.p * sizeof *b);
    return vri_fit_nonlinear(ctx, &model, curve);
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_curve *curve = (const vr_curve *)model;
    const size_t p = curve->p;
    double *r = VRI_SCRATCH(ctx, double, p *p), se[VRI_MAX_CURVE_PARAMETERS];
    VRI_ALLOCATED(r);
    if (curve->equation)
        vri_report_lead(report, "equation", "Model: y = %s", curve->equation);
    vri_curve_report_fit(curve, report);
    for (size_t j = 0; j < p; j++) {
        se[j] = vri_curve_coefficient(curve, j).std_error;
        if (isnan(se[j]))
            vri_report_note(report, "bound",
                            "%s is on its bound; the other standard errors take it as fixed.",
                            curve->names[j]);
    }
    for (size_t i = 0; i < p; i++)
        for (size_t j = 0; j < p; j++)
            for (size_t k = 0; k < p; k++)
                r[i * p + j] += curve->root[i * p + k] / se[i] * (curve->root[j * p + k] / se[j]);
    vri_report_add_matrix(report, "correlations", "Correlations of the estimates", curve->names, p,
                          curve->names, p, r, VRI_FRACTION);
    return VR_OK;
}

/* The frame that was opened has no rows yet, and so neither has `out`. */
static vr_status cases(vr_context *ctx, const vr_model *model, const vri_frame *opened,
                       vr_dataset *out)
{
    vri_frame frame = *opened;
    vri_program program;
    const char *text;
    VRI_TRY(select_rows(ctx, (const vr_curve *)model, &frame, &text, &program));
    if (frame.counts.used != model->counts.used)
        return vri_refuse_other_data(ctx);
    vri_column *numbers = out->columns[0];
    numbers->values = numbers->owned = VRI_NEW(ctx, &numbers->pool, double, frame.n);
    VRI_ALLOCATED(numbers->owned);
    out->rows = frame.n;
    for (size_t i = 0; i < frame.n; i++)
        numbers->owned[i] = (double)vri_frame_row_number(&frame, i);
    return vri_curve_cases(ctx, model, &frame, out);
}

static vr_status list_records(vri_store *store, vr_model *model)
{
    vr_curve *curve = (vr_curve *)model;
    const vr_nls_options *opt = model->options;
    if (opt->function)
        return vri_fail(store->ctx, VR_ERROR_ARGUMENT,
                        "a model that is a C function cannot be saved; write it as an expression");
    VRI_TRY(vri_store_curve(store, curve));
    return opt->model ? vri_store_equation(store, curve) : VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_nls_options, VRI_TEXT(vr_nls_options, start, "name=value, ...: where each parameter starts"),
    VRI_TEXT(vr_nls_options, model, "a named model, such as 4pl, which finds its own start"),
    VRI_TEXT(vr_nls_options, lower, "name=value, ...: lower bounds"),
    VRI_TEXT(vr_nls_options, upper, "name=value, ...: upper bounds"),
    VRI_INTEGER(vr_nls_options, max_iterations, 2000, VRI_BETWEEN(1, 1e6), "the most steps to try"),
    VRI_CONF_LEVEL(vr_nls_options), VRI_WEIGHTS(vr_nls_options), VRI_FREQUENCIES(vr_nls_options),
    VRI_FILTER(vr_nls_options), VRI_C_ONLY(vr_nls_options, function),
    VRI_C_ONLY(vr_nls_options, user), VRI_C_ONLY(vr_nls_options, has_gradient));

static const vri_model_type model_type = {.size = sizeof(vr_curve),
                                          .fit = fit,
                                          .report = describe,
                                          .predict = vri_curve_predict,
                                          .cases = cases,
                                          .store = list_records};

const vri_procedure vri_nls_procedure = {.name = "nls",
                                         .title = "Nonlinear regression",
                                         .summary = "nonlinear least squares",
                                         .usage = "'y ~ a * exp(b * x)', or 'y ~ x' with a model",
                                         .options = &option_rows,
                                         .shapes = VRI_OWN_FORMULA,
                                         .model = &model_type};

VRI_DEFINE_FIT(nls, curve)
