/* Help, made from the list of procedures and their option tables. */
#include <string.h>

#include "core/writer.h"
#include "io/read.h"
#include "procedure/procedure.h"

enum { INDENT = 2, MEANING_COLUMN = 26 };

/* A term that is too long for its column has its meaning on the next line. */
static void put_entry(vri_writer *out, const char *term, const char *meaning)
{
    vri_write_repeated(out, ' ', INDENT);
    vri_write(out, term);

    size_t column = INDENT + strlen(term);
    if (column >= MEANING_COLUMN) {
        vri_write(out, "\n");
        column = 0;
    }

    vri_write_repeated(out, ' ', MEANING_COLUMN - column);
    vri_write(out, meaning);
}

/* What follows an option's name, before any choices. */
static const char *placeholder(const vri_option *option)
{
    static const char *const by_type[] = {
        [VRI_OPTION_NUMBER] = "=NUMBER",
        [VRI_OPTION_INTEGER] = "=N",
        [VRI_OPTION_SEED] = "=N",
        [VRI_OPTION_CHOICE] = "=",
        [VRI_OPTION_FLAG] = "",
        [VRI_OPTION_SWITCH] = "=auto|true|false",
        [VRI_OPTION_NUMBERS] = "=NUMBER,...",
        [VRI_OPTION_TEXT] = "=TEXT",
        [VRI_OPTION_VARIABLE] = "=VARIABLE",
        [VRI_OPTION_VARIABLES] = "=VARIABLE,...",
    };

    const bool is_list_of_one = option->most == 1;
    return by_type[is_list_of_one ? VRI_OPTION_NUMBER : option->type];
}

static void put_option(vri_writer *out, const vri_option *option)
{
    char term[1024];
    vri_format(term, sizeof term, "--%s%s%s", option->name, placeholder(option),
               option->choices ? option->choices : "");

    put_entry(out, term, option->help);
    if (option->preset != 0)
        vri_write_format(out, " (default %g)", option->preset);
    vri_write(out, "\n");
}

static void put_options(vri_writer *out, const vri_options *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (vri_option_is_named(&table->rows[i]))
            put_option(out, &table->rows[i]);
}

/* `charts` is left out, since the command sets it from options of its own. */
static void put_shared_options(vri_writer *out, const vri_procedure *procedure)
{
    for (size_t i = 0; i < vri_run_option_rows.count; i++) {
        const vri_option *option = &vri_run_option_rows.rows[i];
        const bool is_charts = !strcmp(option->name, "charts");
        const bool is_overridden = vri_option_find(procedure->options, vri_span_of(option->name));

        if (vri_honours(procedure, option) && !is_charts && !is_overridden)
            put_option(out, option);
    }
}

static void put_usage(vri_writer *out, const vri_procedure *procedure)
{
    vri_write_format(out, "Usage: variate %s", procedure->name);

    if (procedure->shapes == VRI_SAVED_MODEL)
        vri_write(out, " MODEL");
    else if (procedure->shapes != VRI_NO_DATA)
        vri_write(out, " FILE");

    if (procedure->usage) {
        const bool is_optional = strstr(procedure->usage, "or none");
        vri_write(out, is_optional ? " [FORMULA]" : " FORMULA");
    }
    vri_write(out, " [OPTION...]\n");

    if (procedure->usage)
        vri_write_format(out, "Formula: %s\n", procedure->usage);
}

static void put_procedure(vri_writer *out, const vri_procedure *procedure)
{
    vri_write_format(out, "variate %s: %s\n\n", procedure->name, procedure->summary);
    put_usage(out, procedure);

    vri_write(out, "\nOptions (the first choice listed is the default):\n");
    put_options(out, procedure->options);
    put_shared_options(out, procedure);

    if (procedure->options->steps_offset)
        vri_write(out, "\nThe changes are made in the order typed, and each may be repeated.\n");

    if (procedure->shapes != VRI_NO_DATA) {
        vri_write(out, "\nReading the file:\n");
        put_options(out, &vri_read_option_rows);
    }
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

static vr_status write_help(vr_context *ctx, const char *name, vr_write_fn write, void *user)
{
    VRI_REQUIRE(ctx, write);
    vri_writer out = {.ctx = ctx, .write = write, .user = user};

    if (name) {
        const vri_procedure *procedure;
        VRI_TRY(vri_procedure_find(ctx, name, &procedure));
        put_procedure(&out, procedure);
    } else {
        put_list(&out);
    }
    return vri_writer_close(ctx, &out);
}

vr_status vr_help(vr_context *ctx, const char *procedure, vr_write_fn write, void *user)
{
    /* Help needs no scratch, so it can do without a context. */
    if (!ctx) {
        VRI_USE_DEFAULT_FLOATING_POINT();
        return write_help(NULL, procedure, write, user);
    }
    VRI_RETURN_SCOPED(ctx, write_help(ctx, procedure, write, user));
}
