/* The data in another format, after any changes. */
#include "dataset/edit.h"
#include "management/management.h"

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_convert_options,
    VRI_TEXT(vr_convert_options, output, "the file to write; without one, the rows are listed"),
    VRI_TEXT(vr_convert_options, rename, "new = old, ...; or auto, for names that SPSS accepts"),
    VRI_TEXT(vr_convert_options, compute, "name = expression; ..."),
    VRI_TEXT(vr_convert_options, recode, "x: 1..3 = 1, 9 = NA; new = y: 'no' = 0, else = 1"),
    VRI_TEXT(vr_convert_options, standardize, "variables to turn into z-scores: x, z = y"),
    VRI_TEXT(vr_convert_options, filter, "keep only the rows where this is true"),
    VRI_TEXT(vr_convert_options, sort, "variables to sort by; a '-' before one means descending"),
    VRI_FLAG(vr_convert_options, value_labels, "in CSV, write labels in place of their codes"),
    VRI_FLAG(vr_convert_options, keep_missing_codes,
             "in CSV, write user-missing codes, not empty cells"));

/* Reads "x", which changes x in place, or "new = x". */
static vr_status read_variable(vr_context *ctx, const vr_dataset *data, vri_span clause,
                               const char **into, const char **name)
{
    vri_variable variable;
    const char *source;
    VRI_TRY(vri_split_assignment(ctx, clause, into, &source));
    VRI_TRY(vri_variable_of_text(ctx, data, source, &variable));
    if (!variable.column)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%.120s' is not a variable; compute it first",
                        source);
    *name = variable.column->name;
    *into = *into ? *into : *name;
    return VR_OK;
}

static vr_status change_name(vr_context *ctx, vr_dataset *data, vri_span clause)
{
    const char *into, *name;
    if (vri_span_is(clause, "auto"))
        return vr_dataset_tidy_names(ctx, data);
    VRI_TRY(vri_split_assignment(ctx, clause, &into, &name));
    if (!into)
        return vri_fail(ctx, VR_ERROR_FORMULA, "write 'new = old' or 'auto', not '%.120s'", name);
    if (*name == '`')
        VRI_TRY(read_variable(ctx, data, clause, &into, &name));
    return vr_dataset_rename(ctx, data, name, into);
}

static vr_status compute(vr_context *ctx, vr_dataset *data, vri_span clause)
{
    const char *into, *source;
    VRI_TRY(vri_split_assignment(ctx, clause, &into, &source));
    if (!into)
        return vri_fail(ctx, VR_ERROR_FORMULA, "write 'name = expression', not '%.120s'", source);
    return vr_dataset_compute(ctx, data, into, source);
}

static vr_status recode(vr_context *ctx, vr_dataset *data, vri_span clause)
{
    vri_span rest = clause, head = clause;
    const char *into, *name;
    vri_next_clause(&rest, ":", &head);
    if (!rest.start)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "write 'x: 1..3 = 1, 9 = NA' or 'new = x: ...', not '%.*s'",
                        VRI_QUOTED(clause));
    VRI_TRY(read_variable(ctx, data, head, &into, &name));
    const char *rules = vri_span_copy(ctx, &ctx->scratch, rest);
    VRI_ALLOCATED(rules);
    return vr_dataset_recode(ctx, data, into, name, rules);
}

static vr_status standardize(vr_context *ctx, vr_dataset *data, vri_span clause)
{
    const char *into, *name;
    VRI_TRY(read_variable(ctx, data, clause, &into, &name));
    return vr_dataset_standardize(ctx, data, into, name);
}

static vr_status filter(vr_context *ctx, vr_dataset *data, vri_span clause)
{
    return vr_dataset_filter(ctx, data, clause.start);
}

static vr_status sort(vr_context *ctx, vr_dataset *data, vri_span clause)
{
    return vr_dataset_sort(ctx, data, clause.start);
}

static const struct step {
    const char *option, *separators;
    vr_status (*apply)(vr_context *ctx, vr_dataset *data, vri_span clause);
} steps[] = {{"rename", ";,", change_name}, {"compute", ";,", compute},
             {"recode", ";", recode},       {"standardize", ";,", standardize},
             {"filter", "", filter},        {"sort", "", sort}};

static vr_status apply_steps(vr_context *ctx, const void *options, const vr_dataset **data)
{
    const vr_dataset *original = *data;
    vr_dataset *copy = NULL;
    for (const struct step *step = steps; step < steps + VRI_COUNT_OF(steps); step++) {
        const char *text = vri_option_text(&option_rows, options, step->option);
        if (!text)
            continue;
        if (!vri_trim(vri_span_of(text)).length)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option '%s' is empty", step->option);
        if (!copy)
            VRI_TRY(vri_dataset_take(ctx, original, NULL, original->rows, &copy));
        *data = copy;
        for (vri_span rest = vri_span_of(text), clause;
             vri_next_clause(&rest, step->separators, &clause);) {
            const vr_status status = clause.length ? step->apply(ctx, copy, clause) : VR_OK;
            if (status != VR_OK)
                return vri_fail(ctx, status, "in the option '%s': %s", step->option, ctx->error);
        }
    }
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_convert_options *opt = options;
    const vr_dataset *data = frame->data;
    if (!opt->output && (opt->value_labels || opt->keep_missing_codes))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "'value_labels' and 'keep_missing_codes' need 'output'");
    VRI_TRY(apply_steps(ctx, opt, &data));
    VRI_TRY(vri_select_variables(ctx, data, frame->text, &data));
    if (opt->filter)
        vri_report_lead(report, "rows", "Rows left out by the filter: %zu of %zu",
                        frame->data->rows - data->rows, frame->data->rows);
    return vri_deliver(ctx, data, opt->output,
                       VR_OPTIONS(vr_write_options, .value_labels = opt->value_labels,
                                  .keep_missing_codes = opt->keep_missing_codes),
                       report);
}

const vri_procedure vri_convert_procedure = {.name = "convert",
                                             .title = "Conversion",
                                             .summary =
                                                 "the data in another format, after any changes",
                                             .usage = VRI_SELECTION_USAGE,
                                             .options = &option_rows,
                                             .shapes = VRI_OWN_FORMULA,
                                             .is_utility = true,
                                             .run = run};

vr_status vr_convert(vr_context *ctx, const vr_dataset *data, const char *variables,
                     const vr_convert_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_convert_procedure, data, variables, options, report);
}
