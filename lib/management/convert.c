/* The procedure `convert`: makes a series of changes to a copy of the data, then writes or lists
 * the result. */
#include <string.h>

#include "dataset/edit.h"
#include "management/management.h"

typedef struct convert_options {
    vr_convert_options fields;
    vri_option_steps steps; /* of a call by name */
} convert_options;

/* A typed call takes its steps in the order of these rows. */
static const vri_option rows[] = {
    VRI_TEXT(vr_convert_options, output, "the file to write; without one, the rows are listed"),
    VRI_STEP(vr_convert_options, rename, "new = old, ...; or auto, for names that SPSS accepts"),
    VRI_STEP(vr_convert_options, compute, "name = expression; ..."),
    VRI_STEP(vr_convert_options, recode, "x: 1..3 = 1, 9 = NA; new = y: 'no' = 0, else = 1"),
    VRI_STEP(vr_convert_options, standardize, "variables to turn into z-scores: x, z = y"),
    VRI_STEP(vr_convert_options, filter, "keep only the rows where this is true"),
    VRI_STEP(vr_convert_options, sort, "variables to sort by; a '-' before one means descending"),
    VRI_FLAG(vr_convert_options, value_labels, "in CSV, write labels in place of their codes"),
    VRI_FLAG(vr_convert_options, keep_missing_codes,
             "in CSV, write user-missing codes, not empty cells"),
};

static const vri_options option_rows = {
    .size = sizeof(convert_options),
    .rows = rows,
    .count = VRI_COUNT_OF(rows),
    .steps_offset = offsetof(convert_options, steps),
};

/* Reads "x", which changes x in place, or "new = x". */
static vr_status read_variable(vr_context *ctx, const vr_dataset *data, vri_span clause,
                               const char **target, const char **source)
{
    const char *text;
    VRI_TRY(vri_split_assignment(ctx, clause, target, &text));

    vri_variable variable;
    VRI_TRY(vri_variable_of_text(ctx, data, text, &variable));
    if (!variable.column)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%.120s' is not a variable; compute it first",
                        text);

    *source = variable.column->name;
    if (!*target)
        *target = *source;
    return VR_OK;
}

static vr_status rename_variable(vr_context *ctx, vr_dataset *data, vri_span clause)
{
    if (vri_span_is(clause, "auto"))
        return vr_dataset_tidy_names(ctx, data);

    const char *new_name;
    const char *old_name;
    VRI_TRY(vri_split_assignment(ctx, clause, &new_name, &old_name));
    if (!new_name)
        return vri_fail(ctx, VR_ERROR_FORMULA, "write 'new = old' or 'auto', not '%.120s'",
                        old_name);

    /* An old name with no backquotes is taken as it stands, even if no formula could hold it. */
    if (*old_name == '`')
        VRI_TRY(read_variable(ctx, data, clause, &new_name, &old_name));
    return vr_dataset_rename(ctx, data, old_name, new_name);
}

static vr_status compute(vr_context *ctx, vr_dataset *data, vri_span clause)
{
    const char *target;
    const char *expression;
    VRI_TRY(vri_split_assignment(ctx, clause, &target, &expression));
    if (!target)
        return vri_fail(ctx, VR_ERROR_FORMULA, "write 'name = expression', not '%.120s'",
                        expression);

    return vr_dataset_compute(ctx, data, target, expression);
}

static vr_status recode(vr_context *ctx, vr_dataset *data, vri_span clause)
{
    vri_span after_colon = clause;
    vri_span before_colon = clause;
    vri_next_clause(&after_colon, ":", &before_colon);
    if (!after_colon.start)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "write 'x: 1..3 = 1, 9 = NA' or 'new = x: ...', not '%.*s'",
                        VRI_QUOTED(clause));

    const char *target;
    const char *source;
    VRI_TRY(read_variable(ctx, data, before_colon, &target, &source));

    const char *rules = vri_span_copy(ctx, &ctx->scratch, after_colon);
    VRI_ALLOCATED(rules);
    return vr_dataset_recode(ctx, data, target, source, rules);
}

static vr_status standardize(vr_context *ctx, vr_dataset *data, vri_span clause)
{
    const char *target;
    const char *source;
    VRI_TRY(read_variable(ctx, data, clause, &target, &source));
    return vr_dataset_standardize(ctx, data, target, source);
}

/* These two have one clause, which therefore ends in the option's NUL. */

static vr_status filter(vr_context *ctx, vr_dataset *data, vri_span clause)
{
    return vr_dataset_filter(ctx, data, clause.start);
}

static vr_status sort(vr_context *ctx, vr_dataset *data, vri_span clause)
{
    return vr_dataset_sort(ctx, data, clause.start);
}

/* What a step does with its text. */
typedef struct action {
    const char *option;
    const char *separators; /* between its clauses */
    vr_status (*apply)(vr_context *ctx, vr_dataset *data, vri_span clause);
} action;

static const action actions[] = {
    {.option = "rename", .separators = ";,", .apply = rename_variable},
    {.option = "compute", .separators = ";,", .apply = compute},
    {.option = "recode", .separators = ";", .apply = recode},
    {.option = "standardize", .separators = ";,", .apply = standardize},
    {.option = "filter", .separators = "", .apply = filter},
    {.option = "sort", .separators = "", .apply = sort},
};

/* Every step has one. */
static const action *action_of(vri_option_step step)
{
    size_t i = 0;
    while (i + 1 < VRI_COUNT_OF(actions) && strcmp(actions[i].option, step.option->name) != 0)
        i++;
    return &actions[i];
}

static vr_status apply_step(vr_context *ctx, vr_dataset *data, vri_option_step step)
{
    const action *how = action_of(step);
    vri_span rest = vri_span_of(step.text);
    vri_span clause;

    while (vri_next_clause(&rest, how->separators, &clause))
        if (clause.length)
            VRI_TRY(how->apply(ctx, data, clause));
    return VR_OK;
}

/* Says where the error arose. A step may lack a variable because it comes too early. */
static vr_status explain_failure(vr_context *ctx, vr_status status, vri_option_steps steps,
                                 size_t failed)
{
    const char *name = steps.items[failed].option->name;
    if (steps.count == 1)
        return vri_fail(ctx, status, "in the option '%s': %s", name, ctx->error);

    return vri_fail(ctx, status, "in the option '%s' (step %zu of %zu, which run in order): %s",
                    name, failed + 1, steps.count, ctx->error);
}

/* Replaces *data by a changed copy, unless there are no steps. */
static vr_status apply_steps(vr_context *ctx, vri_option_steps steps, const vr_dataset **data)
{
    if (!steps.count)
        return VR_OK;

    vr_dataset *copy;
    VRI_TRY(vri_dataset_take(ctx, *data, NULL, (*data)->rows, &copy));
    *data = copy;

    for (size_t i = 0; i < steps.count; i++) {
        const vri_option_step step = steps.items[i];
        if (!vri_trim(vri_span_of(step.text)).length)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option '%s' is empty", step.option->name);

        const vr_status status = apply_step(ctx, copy, step);
        if (status != VR_OK)
            return explain_failure(ctx, status, steps, i);
    }
    return VR_OK;
}

/* The steps as they were given by name, or else in the order of the fields. */
static vr_status list_steps(vr_context *ctx, const convert_options *options,
                            vri_option_steps *steps)
{
    *steps = options->steps;
    if (steps->count)
        return VR_OK;

    steps->items = VRI_SCRATCH(ctx, vri_option_step, VRI_COUNT_OF(rows));
    VRI_ALLOCATED(steps->items);

    for (size_t i = 0; i < VRI_COUNT_OF(rows); i++) {
        const char *text = vri_option_text(&option_rows, options, rows[i].name);
        if (rows[i].is_step && text)
            steps->items[steps->count++] = (vri_option_step){.option = &rows[i], .text = text};
    }
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    const vr_convert_options *options = resolved;
    if (!options->output && (options->value_labels || options->keep_missing_codes))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "'value_labels' and 'keep_missing_codes' need 'output'");

    vri_option_steps steps;
    const vr_dataset *data = frame->data;
    VRI_TRY(list_steps(ctx, resolved, &steps));
    VRI_TRY(apply_steps(ctx, steps, &data));
    VRI_TRY(vri_select_variables(ctx, data, frame->text, &data));

    if (options->filter)
        vri_report_lead(report, "rows", "Rows left out by the filter: %zu of %zu",
                        frame->data->rows - data->rows, frame->data->rows);

    const vr_write_options writing = {
        .size = sizeof writing,
        .value_labels = options->value_labels,
        .keep_missing_codes = options->keep_missing_codes,
    };
    return vri_deliver(ctx, data, options->output, &writing, report);
}

const vri_procedure vri_convert_procedure = {
    .name = "convert",
    .title = "Conversion",
    .summary = "the data in another format, after any changes",
    .usage = VRI_SELECTION_USAGE,
    .options = &option_rows,
    .shapes = VRI_OWN_FORMULA,
    .is_utility = true,
    .run = run,
};

vr_status vr_convert(vr_context *ctx, const vr_dataset *data, const char *variables,
                     const vr_convert_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_convert_procedure, data, variables, options, report);
}
