/* Statistical packages call a numeric variable scale until they are told otherwise. Where groups
 * are expected, a label for every value says more than that level does. */
#include "formula/labelled.h"

vr_status vri_frame_with_labelled_factors(vr_context *ctx, const vri_frame *frame, vri_frame *out)
{
    const vri_formula *formula = &frame->formula;
    vri_variable *variables =
        VRI_COPY(ctx, &ctx->scratch, formula->variables, formula->variable_count);
    VRI_ALLOCATED(variables);

    /* Every group of `by` must decide alike, so the rows of all of them count. */
    const vr_dataset *whole = frame->data->whole ? frame->data->whole : frame->data;

    for (size_t v = formula->response_count; v < formula->variable_count; v++) {
        vri_variable *variable = &variables[v];
        if (variable->is_factor || !variable->column)
            continue;

        const vri_column *column;
        VRI_TRY(vri_dataset_column(ctx, whole, variable->column->name, &column));
        variable->is_factor = vri_column_is_fully_labelled(column, whole->rows);
    }

    *out = *frame;
    out->formula.variables = variables;
    return VR_OK;
}
