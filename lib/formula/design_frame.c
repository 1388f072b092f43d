/* Binds the predictors of a fitted design to new data. */
#include "formula/design.h"

static vr_status bind_predictor(vr_context *ctx, const vri_coding *coding, vri_timing *timing,
                                vri_variable *out)
{
    /* The design takes the powers itself. */
    *out = (vri_variable){
        .name = coding->name,
        .base_name = coding->name,
        .source = coding->source,
        .lowest_power = 1,
        .highest_power = 1,
    };

    vri_scope scope = vri_timed_scope(timing);
    scope.fitted = &coding->binding;
    const vr_status status = vri_variable_bind(ctx, &scope, out);
    if (status != VR_OK)
        return vri_fail(ctx, status, "in the new data: %s", ctx->error);

    const vri_operand *operand = vri_program_column(&out->program);
    if (!operand)
        return VR_OK;

    /* The dictionary names the levels, unless binding has put dates into the units of the fit. */
    if (*operand->name) {
        const vri_column *column;
        VRI_TRY(vri_dataset_column(ctx, timing->data, operand->name, &column));
        out->column = column->meaning == operand->meaning ? column : NULL;
    }

    if (operand->is_text && !coding->is_factor)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is text in the new data, but was numeric in the fit",
                        operand->name);
    return VR_OK;
}

vr_status vri_design_frame_in_time(vr_context *ctx, const vri_design *design, vri_timing *timing,
                                   vri_frame *out)
{
    const size_t responses = design->response_count;
    const size_t count = design->variable_count;
    vri_variable *variables = VRI_SCRATCH(ctx, vri_variable, count);
    VRI_ALLOCATED(variables);

    for (size_t v = responses; v < count; v++)
        VRI_TRY(bind_predictor(ctx, &design->variables[v], timing, &variables[v]));

    /* Only the predictors choose the rows. */
    *out = (vri_frame){
        .data = timing->data,
        .formula = {.variables = variables + responses, .variable_count = count - responses},
    };
    VRI_TRY(vri_frame_select(ctx, out, false));

    /* The responses keep their places, so that variables are numbered as in the design. */
    out->formula = (vri_formula){.variables = variables, .variable_count = count};
    return VR_OK;
}

vr_status vri_design_frame(vr_context *ctx, const vri_design *design, const vr_dataset *data,
                           vri_frame *out)
{
    vri_timing in_row_order = {.data = data};
    return vri_design_frame_in_time(ctx, design, &in_row_order, out);
}
