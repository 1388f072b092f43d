/* Sorts a call's "key=value" options into those of the procedure, those that every procedure
 * shares, and those for reading a file. */
#include <string.h>

#include "io/read.h"
#include "procedure/procedure.h"

const vri_options vri_run_option_rows = VRI_OPTION_ROWS(
    vri_run_options,
    VRI_VARIABLES(vri_run_options, by, "give a report for each group of these variables"),
    VRI_TEXT(vri_run_options, newdata, "a file of new rows to apply the model to"),
    VRI_TEXT(vri_run_options, save, "a file to save the model in, for variate predict"),
    VRI_FLAG(vri_run_options, cases, "add a table with a line for each row"),
    VRI_FLAG(vri_run_options, charts, "draw the charts that the analysis has"),
    VRI_INTEGER(vri_run_options, threads, 0, VRI_BETWEEN(1, VRI_MAX_THREADS),
                "use at most this many threads"));

bool vri_honours(const vri_procedure *procedure, const vri_option *option)
{
    const vri_model_type *model = procedure->model;

    if (!strcmp(option->name, "newdata"))
        return procedure->shapes == VRI_SAVED_MODEL || (model && model->predict);
    if (!strcmp(option->name, "save"))
        return model && model->store;
    if (!strcmp(option->name, "cases"))
        return model && model->cases;
    if (!strcmp(option->name, "by"))
        return procedure->shapes != VRI_NO_DATA && !procedure->is_utility;
    return true;
}

/* What has been read of one call's options. */
typedef struct parser {
    vri_settings *settings;
    void *own;               /* the procedure's struct, before its defaults are put in */
    const vri_option **seen; /* each option so far, but for steps */
    size_t seen_count;
    vri_option_steps steps;
} parser;

static void offer_options(vri_suggestion *suggestion, const vri_options *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (vri_option_is_named(&table->rows[i]))
            vri_suggestion_offer(suggestion, table->rows[i].name);
}

static vr_status refuse_option(vr_context *ctx, const vri_procedure *procedure, vri_span key)
{
    vri_suggestion suggestion = {.wanted = key};
    offer_options(&suggestion, procedure->options);

    /* A shared option that this procedure does not honour is no misspelling of the others. */
    if (!vri_option_find(&vri_run_option_rows, key)) {
        for (size_t i = 0; i < vri_run_option_rows.count; i++)
            if (vri_honours(procedure, &vri_run_option_rows.rows[i]))
                vri_suggestion_offer(&suggestion, vri_run_option_rows.rows[i].name);
        offer_options(&suggestion, &vri_read_option_rows);
    }

    return vri_fail(ctx, VR_ERROR_UNKNOWN, "%s has no option '%.*s'%s", procedure->name,
                    VRI_QUOTED(key), vri_suggestion_phrase(&suggestion));
}

/* Options are compared by their rows, so that every spelling of one counts as that one. */
static vr_status refuse_repeat(vr_context *ctx, parser *p, const vri_option *option)
{
    for (size_t i = 0; i < p->seen_count; i++)
        if (p->seen[i] == option)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option '%s' is given twice", option->name);

    p->seen[p->seen_count++] = option;
    return VR_OK;
}

static vr_status set_option(vr_context *ctx, parser *p, const vri_option *option, const char *value,
                            void *options)
{
    if (option->is_step)
        p->steps.items[p->steps.count++] = (vri_option_step){.option = option, .text = value};
    else
        VRI_TRY(refuse_repeat(ctx, p, option));

    return vri_option_parse(ctx, option, value, options);
}

/* Gives the value of "key=value"; or NULL if there is no '='. */
static const char *split_option(const char *text, vri_span *key)
{
    vri_span rest = vri_span_of(text);
    vri_next_item(&rest, '=', key);
    return rest.start;
}

static vr_status read_option(vr_context *ctx, parser *p, const char *text)
{
    vri_settings *settings = p->settings;
    vri_span key;
    const char *value = split_option(text, &key);

    const vri_option *option = vri_option_find(settings->procedure->options, key);
    if (option)
        return set_option(ctx, p, option, value, p->own);

    option = vri_option_find(&vri_run_option_rows, key);
    if (option && vri_honours(settings->procedure, option))
        return set_option(ctx, p, option, value, &settings->run);

    option = vri_option_find(&vri_read_option_rows, key);
    if (!option)
        return refuse_option(ctx, settings->procedure, key);
    settings->read_option = option->name;
    return set_option(ctx, p, option, value, &settings->read);
}

static size_t count_options(const char *const *options)
{
    size_t count = 0;
    while (options && options[count])
        count++;
    return count;
}

vr_status vri_settings_parse(vr_context *ctx, const vri_procedure *procedure,
                             const char *const *options, vri_settings *settings)
{
    const vri_options *table = procedure->options;
    const size_t count = count_options(options);

    *settings = (vri_settings){.procedure = procedure, .read.size = sizeof settings->read};
    settings->own = VRI_SCRATCH(ctx, char, table->size);
    VRI_ALLOCATED(settings->own);

    parser p = {.settings = settings};
    p.own = VRI_SCRATCH(ctx, char, table->size);
    p.seen = VRI_SCRATCH(ctx, const vri_option *, count);
    p.steps.items = VRI_SCRATCH(ctx, vri_option_step, count);
    VRI_ALLOCATED(p.own && p.seen && p.steps.items);
    vri_sized_copy(p.own, table->size, NULL);

    for (size_t i = 0; i < count; i++)
        VRI_TRY(read_option(ctx, &p, options[i]));
    VRI_TRY(vri_options_resolve(ctx, table, p.own, settings->own));

    if (p.steps.count)
        memcpy((char *)settings->own + table->steps_offset, &p.steps, sizeof p.steps);
    return VR_OK;
}

vr_status vri_read_options_parse(vr_context *ctx, const char *const *options, vr_read_options *out)
{
    const size_t count = count_options(options);
    *out = (vr_read_options){.size = sizeof *out};

    parser p = {.seen = VRI_SCRATCH(ctx, const vri_option *, count)};
    VRI_ALLOCATED(p.seen);

    for (size_t i = 0; i < count; i++) {
        vri_span key;
        const char *value = split_option(options[i], &key);

        const vri_option *option = vri_option_find(&vri_read_option_rows, key);
        if (!option) {
            vri_suggestion suggestion = {.wanted = key};
            offer_options(&suggestion, &vri_read_option_rows);
            return vri_fail(ctx, VR_ERROR_UNKNOWN, "reading has no option '%.*s'%s",
                            VRI_QUOTED(key), vri_suggestion_phrase(&suggestion));
        }

        VRI_TRY(refuse_repeat(ctx, &p, option));
        VRI_TRY(vri_option_parse(ctx, option, value, out));
    }
    return VR_OK;
}
