/* Help, made from the option tables. */
#include <string.h>

#include "core/writer.h"
#include "io/read.h"
#include "procedure/procedure.h"

enum { HELP_COLUMN = 26 };

static void put_entry(vri_writer *out, const char *term, const char *meaning)
{
    const size_t used = 2 + strlen(term);
    vri_write(out, "  ");
    vri_write(out, term);
    vri_write(out, used < HELP_COLUMN ? "" : "\n");
    vri_write_repeated(out, ' ', used < HELP_COLUMN ? HELP_COLUMN - used : HELP_COLUMN);
    vri_write(out, meaning);
}

static void put_option(vri_writer *out, const vri_option *option)
{
    static const char *const values[] = {[VRI_OPTION_NUMBER] = "=NUMBER",
                                         [VRI_OPTION_INTEGER] = "=N",
                                         [VRI_OPTION_SEED] = "=N",
                                         [VRI_OPTION_CHOICE] = "=",
                                         [VRI_OPTION_FLAG] = "",
                                         [VRI_OPTION_SWITCH] = "=auto|true|false",
                                         [VRI_OPTION_NUMBERS] = "=NUMBER,...",
                                         [VRI_OPTION_TEXT] = "=TEXT",
                                         [VRI_OPTION_VARIABLE] = "=VARIABLE",
                                         [VRI_OPTION_VARIABLES] = "=VARIABLE,..."};
    char term[1024];
    vri_format(term, sizeof term, "--%s%s%s", option->name,
               option->most == 1 ? "=NUMBER" : values[option->type],
               option->choices ? option->choices : "");
    put_entry(out, term, option->help);
    if (option->preset != 0)
        vri_write_format(out, " (default %g)", option->preset);
    vri_write(out, "\n");
}

static void put_procedure(vri_writer *out, const vri_procedure *procedure)
{
    const bool has_data = procedure->shapes != VRI_NO_DATA;
    vri_write_format(out, "variate %s: %s\n\n", procedure->name, procedure->summary);
    vri_write_format(out, "Usage: variate %s%s%s [OPTION...]\n", procedure->name,
                     procedure == &vri_predict_procedure ? " MODEL"
                     : has_data                          ? " FILE"
                                                         : "",
                     !procedure->usage                     ? ""
                     : strstr(procedure->usage, "or none") ? " [FORMULA]"
                                                           : " FORMULA");
    if (procedure->usage)
        vri_write_format(out, "Formula: %s\n", procedure->usage);
    vri_write(out, "\nOptions (the first choice listed is the default):\n");
    for (size_t i = 0; i < procedure->options->count; i++)
        put_option(out, &procedure->options->rows[i]);
    for (size_t i = 0; i < vri_run_option_rows.count; i++) {
        const vri_option *option = &vri_run_option_rows.rows[i];
        if (vri_honours(procedure, option) && strcmp(option->name, "charts") != 0 &&
            !vri_option_find(procedure->options, vri_span_of(option->name)))
            put_option(out, option);
    }
    vri_write(out, has_data ? "\nReading the file:\n" : "");
    for (size_t i = 0; has_data && i < vri_read_option_rows.count; i++)
        put_option(out, &vri_read_option_rows.rows[i]);
}

static void put_list(vri_writer *out)
{
    for (size_t i = 0; vri_listing_at(i); i++) {
        const vri_listing *line = vri_listing_at(i);
        if (line->section)
            vri_write_format(out, "%s%s:", i ? "\n" : "", line->section);
        else
            put_entry(out, line->procedure->name, line->procedure->summary);
        vri_write(out, "\n");
    }
}

vr_status vr_help(vr_context *ctx, const char *procedure, vr_write_fn write, void *user)
{
    VRI_REQUIRE(ctx, write);
    vri_writer out = {.write = write, .user = user};
    if (procedure) {
        const vri_procedure *found;
        VRI_TRY(vri_procedure_find(ctx, procedure, &found));
        put_procedure(&out, found);
    } else {
        put_list(&out);
    }
    return vri_writer_close(ctx, &out);
}
