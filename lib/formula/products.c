/* Cross-products from each kind of input. */
#include "formula/products.h"

#include "formula/batch_sums.h"

static vr_status products_of_rows(vr_context *ctx, vri_pool *pool, const vri_design *design,
                                  const vri_frame *frame, vri_precision precision,
                                  vri_crossprod *out)
{
    vri_design_rows rows;
    VRI_TRY(vri_design_rows_open(ctx, design, frame, &rows));
    return vri_crossprod_of(ctx, pool, &rows.source, precision, out);
}

/* vri_frame_take_sums() has seen to it that each column is a variable. */
static vr_status products_of_sums(vr_context *ctx, vri_pool *pool, const vri_design *design,
                                  const vri_frame *frame, vri_crossprod *out)
{
    const size_t count = design->column_count;
    size_t *places = VRI_SCRATCH(ctx, size_t, count);
    VRI_ALLOCATED(places);

    for (size_t j = 1; j < count; j++) {
        const uint32_t v = design->columns[j].parts[0].variable;
        places[j] = vri_sums_place(frame, &frame->formula.variables[v]);
    }
    return vri_crossprod_part(ctx, pool, &frame->input.sums->products, places, count, out);
}

vr_status vri_design_products(vr_context *ctx, vri_pool *pool, const vri_design *design,
                              const vri_frame *frame, vri_precision precision, vri_crossprod *out)
{
    if (frame->input.kind == VRI_INPUT_SUMS)
        return products_of_sums(ctx, pool, design, frame, out);
    if (frame->input.kind == VRI_INPUT_BATCHES)
        return vri_products_of_batches(ctx, pool, design, frame, out);
    return products_of_rows(ctx, pool, design, frame, precision, out);
}

vr_status vri_design_regression(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                                const vri_crossprod *products, vri_regression *out)
{
    *out = (vri_regression){
        .sums = products,
        .intercept = design->intercept,
        .families = design->families,
        .has_rounded_sums = vri_frame_lacks_means(frame),
    };

    if (frame->input.kind == VRI_INPUT_SUMS)
        return VR_OK;
    if (frame->input.kind == VRI_INPUT_BATCHES)
        return vri_offer_batches_again(ctx, design, frame, out);

    vri_design_rows *rows = VRI_SCRATCH(ctx, vri_design_rows, 1);
    VRI_ALLOCATED(rows);
    out->source = &rows->source;
    return vri_design_rows_open(ctx, design, frame, rows);
}

vr_status vri_explain_unsettled_fit(vr_context *ctx, const vri_frame *frame,
                                    const vri_least_squares *fit, vr_status status)
{
    const vri_batch_reader *batches = frame->input.batches;
    const bool is_from_pipe = batches && !batches->can_pass_again;

    if (status == VR_ERROR_DATA && fit->unsettled && is_from_pipe)
        return vri_fail(ctx, status, "%s, from a file: a pipe cannot be read twice", ctx->error);
    return status;
}

double vri_frame_sum_log_weights(const vri_frame *frame)
{
    if (frame->input.kind == VRI_INPUT_SUMS)
        return frame->input.sums->sum_log_weights;
    if (frame->input.kind == VRI_INPUT_BATCHES)
        return frame->batch_sums->sum_log_weights.hi;
    return vri_sum_log_weights_of_rows(frame);
}

double vri_frame_summed_rows(const vri_frame *frame)
{
    if (frame->input.kind == VRI_INPUT_SUMS)
        return (double)frame->input.sums->products.rows;
    if (frame->input.kind == VRI_INPUT_BATCHES)
        return (double)frame->batch_sums->working->products.rows;
    return (double)frame->n;
}
