/* An input of sums, and what a formula may ask of one: its variables as they are, with no function,
 * factor or interaction. */
#include "formula/sums.h"

vr_status vri_input_of_sums(vr_context *ctx, const vri_sums *sums, const char *const *names,
                            vri_analysis_input *out)
{
    vr_dataset *variables;
    VRI_TRY(vri_dataset_new(ctx, 0, &variables));

    const size_t count = sums->products.columns - 1;
    for (size_t j = 0; j < count; j++) {
        vri_column *column;
        VRI_TRY(vri_dataset_add(ctx, variables, names[j], NULL, &column));
    }

    *out = (vri_analysis_input){.kind = VRI_INPUT_SUMS, .data = variables, .sums = sums};
    return VR_OK;
}

vr_status vri_refuse_without_rows(vr_context *ctx, const vri_sums *sums, const char *what)
{
    return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%.120s' needs the rows, which %s does not hold", what,
                    sums->source);
}

static bool is_summed(const vri_variable *variable)
{
    return variable->column && !variable->is_factor;
}

vr_status vri_frame_take_sums(vr_context *ctx, vri_frame *frame)
{
    const vri_sums *sums = frame->input.sums;
    const vri_formula *formula = &frame->formula;

    for (size_t i = 0; i < frame->extra_count; i++)
        if (!is_summed(&frame->extras[i]))
            return vri_refuse_without_rows(ctx, sums, frame->extras[i].name);

    for (size_t v = 0; v < formula->variable_count; v++) {
        const vri_variable *variable = &formula->variables[v];
        if (!is_summed(variable))
            return vri_refuse_without_rows(ctx, sums,
                                           variable->is_factor ? "factor()" : variable->name);
    }

    for (size_t t = 0; t < formula->term_count; t++) {
        const vri_term *term = &formula->terms[t];
        if (term->order > 1)
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "the interaction of '%.120s' and '%.120s' needs the rows, which %s "
                            "does not hold",
                            formula->variables[term->variables[0]].name,
                            formula->variables[term->variables[1]].name, sums->source);
    }

    frame->counts = sums->counts;
    return VR_OK;
}

size_t vri_sums_place(const vri_frame *frame, const vri_variable *variable)
{
    return vri_string_set_find(&frame->data->names, vri_span_of(variable->column->name)) + 1;
}

vr_status vri_crossprod_part(vr_context *ctx, vri_pool *pool, const vri_crossprod *whole,
                             const size_t *places, size_t count, vri_crossprod *out)
{
    VRI_TRY(vri_crossprod_new(ctx, pool, count, out));
    out->rows = whole->rows;

    for (size_t j = 0; j < count; j++) {
        out->origin[j] = whole->origin[places[j]];
        out->nonzero[j] = whole->nonzero[places[j]];
        for (size_t i = 0; i <= j; i++)
            out->sums[vri_upper(i, j)] = whole->sums[vri_upper(places[i], places[j])];
    }
    return VR_OK;
}

vr_status vri_crossprod_add_batch(vr_context *ctx, vri_crossprod *total, vri_source *batch)
{
    /* A batch of a wide file has few rows to share out, so its tasks are shorter than usual. */
    enum { TASKS = 8, FEWEST_BLOCKS = 4 };
    const size_t blocks = vri_divide_up(batch->rows, (size_t)TASKS * VRI_BLOCK);
    batch->task_rows = vri_max_size(blocks, FEWEST_BLOCKS) * VRI_BLOCK;

    vri_crossprod part;
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, batch, VRI_DOUBLE_DOUBLE, &part));
    vri_crossprod_merge(total, &part);
    return VR_OK;
}
