/* An input is a call, written as in tests/procedure/calls.txt. */

#include "harness.h"
#include "io/read.h"
#include "procedure/call.h"
#include "procedure/procedure.h"

static const vri_option *option_of(const vri_procedure *procedure, const char *text)
{
    const vri_options *tables[] = {procedure->options, &vri_run_option_rows, &vri_read_option_rows};
    vri_span rest = vri_span_of(text);
    vri_span key;
    vri_next_item(&rest, '=', &key);
    const vri_option *option = NULL;
    for (size_t t = 0; t < VRI_COUNT_OF(tables) && !option; t++)
        option = vri_option_find(tables[t], key);
    return option;
}

/* An input must not choose a file to read or write, so those options get one of ours. */
static void confine(vr_context *ctx, const vri_procedure *procedure, call *c)
{
    for (const char **text = c->options; *text; text++) {
        const vri_option *option = option_of(procedure, *text);
        if (option && option->type == VRI_OPTION_TEXT && strstr(option->help, "file"))
            *text = vri_print(ctx, &ctx->scratch, "%s=%s", option->name, temporary_file(".csv"));
    }
}

void try_input(vr_context *ctx, char *input, size_t size)
{
    (void)size;
    call c;
    parse_call(input, &c);
    const vri_procedure *procedure;
    if (!succeeded(ctx, vri_procedure_find(ctx, c.procedure, &procedure)))
        return;
    confine(ctx, procedure, &c);
    vr_dataset *data = data_with(ctx, ordinary);
    insist(data);
    if (strstr(c.line, "newdata"))
        insist(!vr_dataset_write(ctx, data, temporary_file(".csv"), NULL));
    vr_report *report;
    const vr_status status = run_call(ctx, &c, data, &report);
    /* Options such as a sample's size may rightly ask for more memory than the limit. */
    if (status != VR_ERROR_MEMORY && succeeded(ctx, status))
        exercise_report(ctx, report);
    vr_dataset_free(data);
}
