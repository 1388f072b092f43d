/* A call's "key=value" options. */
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
    if (!strcmp(option->name, "newdata"))
        return procedure == &vri_predict_procedure ||
               (procedure->model && procedure->model->predict);
    if (!strcmp(option->name, "save"))
        return procedure->model && procedure->model->store;
    if (!strcmp(option->name, "cases"))
        return procedure->model && procedure->model->cases;
    return strcmp(option->name, "by") != 0 ||
           (procedure->shapes != VRI_NO_DATA && !procedure->is_utility);
}

static vr_status refuse_option(vr_context *ctx, const vri_procedure *procedure, vri_span key)
{
    const vri_options *tables[] = {procedure->options, &vri_run_option_rows, &vri_read_option_rows};
    vri_suggestion suggestion = {.wanted = key};
    for (size_t t = 0; t < VRI_COUNT_OF(tables) && !vri_option_find(tables[t], key); t++)
        for (size_t i = 0; i < tables[t]->count; i++)
            if (t != 1 || vri_honours(procedure, &tables[t]->rows[i]))
                vri_suggestion_offer(&suggestion, tables[t]->rows[i].name);
    return vri_fail(ctx, VR_ERROR_UNKNOWN, "%s has no option '%.*s'%s", procedure->name,
                    VRI_QUOTED(key), vri_suggestion_phrase(&suggestion));
}

static vr_status apply(vr_context *ctx, const char *text, vri_settings *s)
{
    vri_span rest = vri_span_of(text), key;
    vri_next_item(&rest, '=', &key);
    const vri_option *option = vri_option_find(s->procedure->options, key);
    if (option)
        return vri_option_parse(ctx, option, rest.start, s->own);
    option = vri_option_find(&vri_run_option_rows, key);
    if (option && vri_honours(s->procedure, option))
        return vri_option_parse(ctx, option, rest.start, &s->run);
    option = vri_option_find(&vri_read_option_rows, key);
    if (!option)
        return refuse_option(ctx, s->procedure, key);
    s->read_option = option->name;
    return vri_option_parse(ctx, option, rest.start, &s->read);
}

vr_status vri_settings_parse(vr_context *ctx, const vri_procedure *procedure,
                             const char *const *options, vri_settings *s)
{
    *s = (vri_settings){.procedure = procedure, .read.size = sizeof s->read};
    const vri_options *table = procedure->options;
    void *given = s->own = VRI_SCRATCH(ctx, char, table->size);
    VRI_ALLOCATED(given);
    vri_sized_copy(given, table->size, NULL);
    for (size_t i = 0; options && options[i]; i++) {
        const size_t length = strcspn(options[i], "=");
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcspn(options[earlier], "=") == length &&
                !memcmp(options[earlier], options[i], length))
                return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option '%.*s' is given twice",
                                (int)length, options[i]);
        VRI_TRY(apply(ctx, options[i], s));
    }
    s->own = VRI_SCRATCH(ctx, char, table->size);
    VRI_ALLOCATED(s->own);
    return vri_options_resolve(ctx, table, given, s->own);
}
