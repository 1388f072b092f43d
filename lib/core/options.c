/* Checks an options struct against its table, fills in the defaults, and looks options up. */
#include "core/options.h"

#include <string.h>

#include "core/number.h"

/* Every field begins and ends at a multiple of this. */
#define WORD_SIZE sizeof(uint32_t)

static size_t field_size(const vri_option *option)
{
    switch (option->type) {
    case VRI_OPTION_C_ONLY:
        return option->bytes;
    case VRI_OPTION_NUMBER:
        return sizeof(double);
    case VRI_OPTION_SEED:
        return sizeof(uint64_t);
    case VRI_OPTION_NUMBERS:
        return sizeof(vr_numbers);
    case VRI_OPTION_TEXT:
    case VRI_OPTION_VARIABLE:
    case VRI_OPTION_VARIABLES:
        return sizeof(const char *);
    default:
        return sizeof(int32_t);
    }
}

/* Bytes that no row describes may mean something to a later version, so they are not ignored. */
static vr_status check_reserved(vr_context *ctx, const vri_options *table, const void *options)
{
    uint32_t words[VRI_MAX_STRUCT_SIZE / WORD_SIZE];
    memcpy(words, options, table->size);

    for (size_t i = 0; i < table->count; i++) {
        const vri_option *option = &table->rows[i];
        memset(vri_option_field(option, words), 0, field_size(option));
    }

    const size_t after_size = sizeof(uint64_t) / WORD_SIZE;
    for (size_t i = after_size; i < table->size / WORD_SIZE; i++)
        if (words[i])
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "the options set a field, at byte %zu, that is reserved for this call "
                            "in version %s; leave it 0",
                            i * WORD_SIZE, VRI_VERSION);
    return VR_OK;
}

vri_span vri_choice_name(const char *choices, int32_t choice)
{
    vri_span rest = vri_span_of(choices);
    vri_span name;
    for (int32_t i = 0; vri_next_item(&rest, '|', &name); i++)
        if (i == choice)
            return name;
    return (vri_span){0};
}

static bool is_in_range(vri_range range, double value)
{
    if (range.open)
        return value > range.low && value < range.high;
    return value >= range.low && value <= range.high;
}

vr_status vri_option_check_range(vr_context *ctx, const vri_option *option, double value)
{
    const vri_range range = option->range;
    if (is_in_range(range, value))
        return VR_OK;

    char rule[96] = "a finite number";
    const bool has_upper_limit = range.high < 1e308;
    if (has_upper_limit)
        vri_format(rule, sizeof rule,
                   range.open ? "above %.10g and below %.10g" : "from %.10g to %.10g", range.low,
                   range.high);
    else if (isfinite(range.low) && isfinite(value))
        vri_format(rule, sizeof rule, range.open ? "above %.10g" : "%.10g or more", range.low);

    return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option '%s' must be %s, not %s", option->name,
                    rule, vri_number_exact(value).text);
}

static vr_status resolve_number(vr_context *ctx, const vri_option *option, double *number)
{
    if (*number != 0)
        return vri_option_check_range(ctx, option, *number);

    *number = option->preset;
    return VR_OK;
}

static vr_status resolve_integer(vr_context *ctx, const vri_option *option, int32_t *integer)
{
    if (*integer != 0)
        return vri_option_check_range(ctx, option, *integer);

    *integer = (int32_t)option->preset;
    return VR_OK;
}

static vr_status check_choice(vr_context *ctx, const vri_option *option, int32_t choice)
{
    const char *choices = option->type == VRI_OPTION_SWITCH ? "auto|yes|no" : option->choices;
    if (choice != 0 && !vri_choice_name(choices, choice).start)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%d is not a value of the option '%s'", (int)choice,
                        option->name);
    return VR_OK;
}

static vr_status check_list(vr_context *ctx, const vri_option *option, vr_numbers list)
{
    if (list.count && !list.values)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option '%s' has a count but no values",
                        option->name);
    if (option->most && list.count > option->most)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the option '%s' takes at most %zu number%s, not %zu", option->name,
                        option->most, option->most == 1 ? "" : "s", list.count);

    for (size_t i = 0; i < list.count; i++)
        VRI_TRY(vri_option_check_range(ctx, option, list.values[i]));
    return VR_OK;
}

/* An empty text is the same as none. */
static void resolve_text(const char **text)
{
    if (*text && **text == '\0')
        *text = NULL;
}

static vr_status resolve_field(vr_context *ctx, const vri_option *option, void *field)
{
    switch (option->type) {
    case VRI_OPTION_NUMBER:
        return resolve_number(ctx, option, field);
    case VRI_OPTION_INTEGER:
        return resolve_integer(ctx, option, field);
    case VRI_OPTION_CHOICE:
    case VRI_OPTION_SWITCH:
        return check_choice(ctx, option, *(const int32_t *)field);
    case VRI_OPTION_NUMBERS:
        return check_list(ctx, option, *(const vr_numbers *)field);
    default:
        if (vri_option_holds_text(option))
            resolve_text(field);
        return VR_OK;
    }
}

vr_status vri_options_resolve(vr_context *ctx, const vri_options *table, const void *given,
                              void *resolved)
{
    VRI_TRY(vri_struct_accept(ctx, resolved, table->size, given, NULL, 0));
    if (given)
        VRI_TRY(check_reserved(ctx, table, resolved));

    for (size_t i = 0; i < table->count; i++) {
        const vri_option *option = &table->rows[i];
        VRI_TRY(resolve_field(ctx, option, vri_option_field(option, resolved)));
    }
    return VR_OK;
}

static vr_status own_text(vr_context *ctx, vri_pool *pool, const char **text)
{
    if (*text) {
        *text = vri_text_copy(ctx, pool, *text);
        VRI_ALLOCATED(*text);
    }
    return VR_OK;
}

static vr_status own_list(vr_context *ctx, vri_pool *pool, vr_numbers *list)
{
    if (list->count) {
        list->values = VRI_COPY(ctx, pool, list->values, list->count);
        VRI_ALLOCATED(list->values);
    }
    return VR_OK;
}

vr_status vri_options_own(vr_context *ctx, vri_pool *pool, const vri_options *table, void *options)
{
    for (size_t i = 0; i < table->count; i++) {
        const vri_option *option = &table->rows[i];
        void *field = vri_option_field(option, options);

        if (vri_option_holds_text(option))
            VRI_TRY(own_text(ctx, pool, field));
        else if (option->type == VRI_OPTION_NUMBERS)
            VRI_TRY(own_list(ctx, pool, field));
    }
    return VR_OK;
}

static int plain_letter(char c)
{
    return c == '-' ? '_' : vri_ascii_lower(c);
}

bool vri_is_spelling_of(vri_span typed, vri_span name)
{
    if (typed.length != name.length)
        return false;

    for (size_t i = 0; i < name.length; i++)
        if (plain_letter(typed.start[i]) != plain_letter(name.start[i]))
            return false;
    return true;
}

const vri_option *vri_option_find(const vri_options *table, vri_span name)
{
    for (size_t i = 0; i < table->count; i++) {
        const vri_option *option = &table->rows[i];
        if (vri_option_is_named(option) && vri_is_spelling_of(name, vri_span_of(option->name)))
            return option;
    }
    return NULL;
}

const char *vri_option_text(const vri_options *table, const void *options, const char *name)
{
    const vri_option *option = vri_option_find(table, vri_span_of(name));
    if (!option || !vri_option_holds_text(option))
        return NULL;
    return *(const char **)vri_option_field(option, options);
}
