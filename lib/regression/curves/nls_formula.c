/* Reads the formula of nls, whose right side is arithmetic and not a list of terms. */
#include "regression/curves/equation.h"
#include "regression/curves/nls_input.h"

/* Adds a variable to the frame for each column that the model reads, so that rows where one is
 * missing are left out. */
static vr_status add_inputs(vr_context *ctx, const vri_program *program, vri_frame *frame)
{
    vri_formula *formula = &frame->formula;

    for (size_t k = 0; k < program->count; k++) {
        vri_step *step = &program->steps[k];
        if (step->kind != VRI_STEP_COLUMN)
            continue;

        /* A column that was worked out, such as a lag, has no name of its own. */
        const char *name = step->operand.name ? step->operand.name : frame->text;

        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, formula->variables, formula->variable_count + 1));
        formula->variables[formula->variable_count++] = (vri_variable){
            .name = name,
            .base_name = name,
            .source = name,
            .lowest_power = 1,
            .highest_power = 1,
            .program = {.steps = step, .count = 1, .depth = 1},
        };
    }
    return VR_OK;
}

static bool uses_parameter(const vri_program *program, size_t j)
{
    for (size_t k = 0; k < program->count; k++) {
        const vri_step *step = &program->steps[k];
        if (step->kind == VRI_STEP_PARAMETER && step->operand.parameter == j)
            return true;
    }
    return false;
}

/* The frame's data, with its frequencies, which count in a mean() or the like. */
static vr_status open_scope(vr_context *ctx, const vri_frame *frame, vri_scope *scope)
{
    *scope = vri_dataset_scope(frame->data);

    const vri_variable *frequencies = vri_frame_extra(frame, "frequencies");
    if (!frequencies)
        return VR_OK;

    vri_variable counts = *frequencies;
    VRI_TRY(vri_variable_bind(ctx, scope, &counts));
    return vri_evaluate_all(ctx, &counts.program, NULL, scope->rows, &scope->frequencies);
}

static vr_status bind_right_side(vr_context *ctx, const vr_curve *curve, const vri_syntax *syntax,
                                 const vri_frame *frame, vri_nls_expression *expression)
{
    const size_t right_side = syntax->root - 1;
    expression->text = vri_span_copy(ctx, &ctx->scratch, syntax->nodes[right_side].source);
    VRI_ALLOCATED(expression->text);

    vri_scope scope;
    VRI_TRY(open_scope(ctx, frame, &scope));
    VRI_TRY(vri_bind_model(ctx, syntax, right_side, curve->names, curve->p, &scope,
                           &expression->program));

    for (size_t j = 0; j < curve->p; j++)
        if (!uses_parameter(&expression->program, j))
            return vri_fail(ctx, VR_ERROR_FORMULA, "the parameter '%.120s' is not in the formula",
                            curve->names[j]);
    return VR_OK;
}

/* "y ~ a * exp(b * x)" */
static vr_status read_expression(vr_context *ctx, const vr_curve *curve, vri_frame *frame,
                                 vri_nls_expression *expression)
{
    vri_syntax syntax;
    VRI_TRY(vri_parse(ctx, frame->text, &syntax));
    if (!vri_node_is(&syntax.nodes[syntax.root], "~", 2))
        return vri_fail(ctx, VR_ERROR_FORMULA, "nls takes a formula like %s, not '%.200s'",
                        curve->model.procedure->usage, frame->text);

    vri_formula *formula = &frame->formula;
    const size_t left_side = vri_operand_at(&syntax, syntax.root, 0);
    *formula = (vri_formula){.variable_count = 1, .response_count = 1, .has_tilde = true};
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, formula->variables, 1));
    VRI_TRY(vri_variable_of_node(ctx, frame->data, &syntax, left_side, formula->variables));

    VRI_TRY(bind_right_side(ctx, curve, &syntax, frame, expression));
    return add_inputs(ctx, &expression->program, frame);
}

/* "y ~ x" */
static vr_status read_two_variables(vr_context *ctx, vri_frame *frame)
{
    VRI_TRY(vri_frame_parse(ctx, frame, frame->text, NULL));

    const vri_formula *formula = &frame->formula;
    const bool is_y_by_x = formula->has_tilde && formula->intercept &&
                           formula->response_count == 1 && formula->variable_count == 2;
    if (!is_y_by_x)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "with a model, nls takes a formula like 'y ~ x', not '%.200s'",
                        frame->text);
    return VR_OK;
}

vr_status vri_nls_select_rows(vr_context *ctx, const vr_curve *curve, vri_frame *frame,
                              vri_nls_expression *expression)
{
    const vr_nls_options *options = curve->model.options;
    *expression = (vri_nls_expression){0};

    if (!frame->text)
        return vri_fail(ctx, VR_ERROR_FORMULA, "nls needs a formula: %s",
                        curve->model.procedure->usage);

    if (options->model || options->function)
        VRI_TRY(read_two_variables(ctx, frame));
    else
        VRI_TRY(read_expression(ctx, curve, frame, expression));

    return vri_frame_select(ctx, frame, false);
}
