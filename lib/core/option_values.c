/* Reads the values of options from text, and spells them as text that reads back the same. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/number.h"
#include "core/options.h"

enum { NO_CHOICE = -1 };

static vr_status refuse(vr_context *ctx, const vri_option *option, const char *kind, vri_span text)
{
    return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option '%s' takes %s, not '%.*s'", option->name,
                    kind, VRI_QUOTED(text));
}

static int32_t find_choice(const char *choices, vri_span text)
{
    vri_span rest = vri_span_of(choices);
    vri_span name;
    for (int32_t i = 0; vri_next_item(&rest, '|', &name); i++)
        if (vri_is_spelling_of(text, name))
            return i;
    return NO_CHOICE;
}

static vr_status parse_choice(vr_context *ctx, const vri_option *option, vri_span text,
                              int32_t *out)
{
    *out = find_choice(option->choices, text);
    if (*out == NO_CHOICE)
        return refuse(ctx, option, option->choices, text);
    return VR_OK;
}

static vr_status parse_number(vr_context *ctx, const vri_option *option, vri_span text, double *out)
{
    if (!vri_parse_number(text, '.', out))
        return refuse(ctx, option, "a number", text);
    return vri_option_check_range(ctx, option, *out);
}

static vr_status parse_integer(vr_context *ctx, const vri_option *option, vri_span text,
                               int32_t *out)
{
    double value;
    VRI_TRY(parse_number(ctx, option, text, &value));
    if (value != floor(value) || fabs(value) > INT32_MAX)
        return refuse(ctx, option, "a whole number up to 2147483647", text);

    *out = (int32_t)value;
    return VR_OK;
}

static vr_status parse_seed(vr_context *ctx, const vri_option *option, const char *value,
                            uint64_t *out)
{
    errno = 0;
    *out = strtoull(value, NULL, 10);

    const bool is_all_digits = strspn(value, "0123456789") == strlen(value);
    if (errno || !is_all_digits)
        return refuse(ctx, option, "a whole number from 0 to 2^64 - 1",
                      vri_trim(vri_span_of(value)));
    return VR_OK;
}

static vr_status parse_list(vr_context *ctx, const vri_option *option, vri_span text,
                            vr_numbers *out)
{
    /* Each number but the last takes a digit and a comma at least. */
    double *values = VRI_SCRATCH(ctx, double, text.length / 2 + 1);
    VRI_ALLOCATED(values);

    size_t count = 0;
    vri_span item;
    while (vri_next_item(&text, ',', &item)) {
        VRI_TRY(parse_number(ctx, option, item, &values[count]));
        count++;
    }

    *out = (vr_numbers){.values = values, .count = count};
    return VR_OK;
}

/* A flag is off at 0, where a switch is automatic. */
static vr_status parse_switch(vr_context *ctx, const vri_option *option, vri_span text,
                              int32_t *out)
{
    const bool is_flag = option->type == VRI_OPTION_FLAG;

    if (find_choice("true|yes|on|1", text) != NO_CHOICE)
        *out = VR_YES;
    else if (find_choice("false|no|off|0", text) != NO_CHOICE)
        *out = is_flag ? 0 : VR_NO;
    else if (!is_flag && vri_span_is(text, "auto"))
        *out = VR_AUTO;
    else
        return refuse(ctx, option, "true or false", text);
    return VR_OK;
}

vr_status vri_option_parse(vr_context *ctx, const vri_option *option, const char *value,
                           void *options)
{
    void *field = vri_option_field(option, options);
    if (option->type == VRI_OPTION_FLAG || option->type == VRI_OPTION_SWITCH)
        return parse_switch(ctx, option, vri_trim(vri_span_of(value ? value : "true")), field);

    if (!value || !*value)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option '%s' needs a value, as in %s=...",
                        option->name, option->name);

    const vri_span text = vri_trim(vri_span_of(value));
    switch (option->type) {
    case VRI_OPTION_NUMBER:
        return parse_number(ctx, option, text, field);
    case VRI_OPTION_INTEGER:
        return parse_integer(ctx, option, text, field);
    case VRI_OPTION_NUMBERS:
        return parse_list(ctx, option, text, field);
    case VRI_OPTION_CHOICE:
        return parse_choice(ctx, option, text, field);
    case VRI_OPTION_SEED:
        return parse_seed(ctx, option, value, field);
    default:
        *(const char **)field = value;
        return VR_OK;
    }
}

static const char *spell_list(vr_context *ctx, vr_numbers list)
{
    if (!list.count)
        return "";

    const size_t room_each = sizeof(vri_number_text) + 1;
    char *text = vri_alloc(ctx, &ctx->scratch, list.count, room_each);
    if (!text)
        return NULL;

    size_t length = 0;
    for (size_t i = 0; i < list.count; i++)
        length += vri_format(text + length, room_each, "%s%s", i ? "," : "",
                             vri_number_exact(list.values[i]).text);
    return text;
}

/* For the types that are held in an int32_t. */
static const char *spell_integer(vr_context *ctx, const vri_option *option, int32_t value)
{
    if (option->type == VRI_OPTION_CHOICE)
        return vri_span_copy(ctx, &ctx->scratch, vri_choice_name(option->choices, value));
    if (value == 0)
        return "";
    if (option->type == VRI_OPTION_INTEGER)
        return vri_print(ctx, &ctx->scratch, "%d", (int)value);

    const bool is_off = option->type == VRI_OPTION_SWITCH && value == VR_NO;
    return is_off ? "false" : "true";
}

/* "" if the field is not set; NULL if memory is short. */
static const char *spell_value(vr_context *ctx, const vri_option *option, const void *field)
{
    if (vri_option_holds_text(option)) {
        const char *text = *(const char *const *)field;
        return text ? text : "";
    }

    switch (option->type) {
    case VRI_OPTION_C_ONLY:
        return "";
    case VRI_OPTION_NUMBERS:
        return spell_list(ctx, *(const vr_numbers *)field);
    case VRI_OPTION_NUMBER:
        if (*(const double *)field == 0)
            return "";
        return spell_list(ctx, (vr_numbers){.values = field, .count = 1});
    case VRI_OPTION_SEED:
        return vri_print(ctx, &ctx->scratch, "%" PRIu64, *(const uint64_t *)field);
    default:
        return spell_integer(ctx, option, *(const int32_t *)field);
    }
}

vr_status vri_options_spell(vr_context *ctx, const vri_options *table, const void *options,
                            const char ***texts, size_t *count)
{
    *count = 0;
    *texts = VRI_SCRATCH(ctx, const char *, table->count);
    VRI_ALLOCATED(*texts);

    for (size_t i = 0; i < table->count; i++) {
        const vri_option *option = &table->rows[i];
        const char *value = spell_value(ctx, option, vri_option_field(option, options));
        VRI_ALLOCATED(value);
        if (!*value)
            continue;

        const char *text = vri_print(ctx, &ctx->scratch, "%s=%s", option->name, value);
        VRI_ALLOCATED(text);
        (*texts)[*count] = text;
        *count += 1;
    }
    return VR_OK;
}
