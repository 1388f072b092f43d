/* Analyses of an accumulator by name. They stand apart from the typed ones, since a program that
 * calls this links every procedure. */
#include "accumulators/accumulator.h"
#include "procedure/procedure.h"

/* Makes the call one on the table's cells, with their counts as its frequencies. */
static vr_status call_on_table(vr_context *ctx, vr_accumulator *a, vri_call *call)
{
    vr_dataset *rows;
    const char *frequencies;
    VRI_TRY(vri_rows_of_table(ctx, a, &rows, &frequencies));
    call->input = vri_input_of_rows(rows);

    size_t count = 0;
    while (call->options && call->options[count])
        count++;

    const char **options = VRI_SCRATCH(ctx, const char *, count + 2); /* one more, and a NULL */
    VRI_ALLOCATED(options);
    for (size_t i = 0; i < count; i++)
        options[i] = call->options[i];

    options[count] = vri_print(ctx, &ctx->scratch, "frequencies=%s", frequencies);
    VRI_ALLOCATED(options[count]);
    call->options = options;
    return VR_OK;
}

static vr_status run_by_name(vr_context *ctx, const char *procedure, vr_accumulator *accumulator,
                             const char *formula, const char *const *options, vr_report **report)
{
    VRI_REQUIRE_OUT(ctx, report);
    VRI_REQUIRE(ctx, procedure);
    VRI_REQUIRE(ctx, accumulator);

    vri_call call = {
        .procedure = procedure,
        .formula = formula,
        .options = options,
        .report = report,
    };
    if (accumulator->kind == VRI_CONTINGENCY)
        VRI_TRY(call_on_table(ctx, accumulator, &call));
    else
        VRI_TRY(vri_input_of_products(ctx, accumulator, &call.input));

    return vri_call_by_name(ctx, &call);
}

vr_status vr_run_accumulator(vr_context *ctx, const char *procedure, vr_accumulator *accumulator,
                             const char *formula, const char *const *options, vr_report **report)
{
    VRI_RETURN_SCOPED(ctx, run_by_name(ctx, procedure, accumulator, formula, options, report));
}
