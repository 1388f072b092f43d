/* Changes what is known of a variable: its label, value labels, type, measurement level, display
 * format and missing codes. inspect.c reads them. */
#include <string.h>

#include "dataset/edit.h"

enum { MAX_DECIMALS = 16 };

_Static_assert((int)VR_TYPE_DATE_TIME == (int)VRI_DATE_TIME, "a type is cast to a meaning");

/* Finding the variable */

vr_status vri_column_to_edit(vr_context *ctx, vr_dataset *data, const char *name, vri_column **out)
{
    if (!ctx)
        return VR_ERROR_ARGUMENT;

    size_t place;
    VRI_TRY(vr_dataset_find(ctx, data, name, &place));
    *out = data->columns[place];
    return VR_OK;
}

vr_status vri_column_of_type(vr_context *ctx, vr_dataset *data, const char *name, bool is_text,
                             vri_column **out)
{
    VRI_TRY(vri_column_to_edit(ctx, data, name, out));

    if ((*out)->is_text != is_text)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%.120s' holds %s", name,
                        is_text ? "numbers, not text" : "text, not numbers");
    return VR_OK;
}

/* Text from the caller */

static vr_status check_text(vr_context *ctx, const vri_column *column, const char *text)
{
    if (!vri_is_utf8(vri_span_of(text)))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the text for '%.120s' is not valid UTF-8",
                        column->name);
    return VR_OK;
}

vr_status vri_text_code(vr_context *ctx, vri_column *column, const char *text, double *code)
{
    *code = NAN;
    if (!text || !*text)
        return VR_OK;
    VRI_TRY(check_text(ctx, column, text));

    size_t number;
    VRI_TRY(vri_string_set_add(ctx, &column->pool, &column->texts, vri_span_of(text), &number));
    *code = (double)number;
    return VR_OK;
}

/* Labels */

/* The copy belongs to the column. It is NULL for NULL or "". */
static vr_status copy_label(vr_context *ctx, vri_column *column, const char *label,
                            const char **copy)
{
    *copy = NULL;
    if (!label || !*label)
        return VR_OK;
    VRI_TRY(check_text(ctx, column, label));

    *copy = vri_text_copy(ctx, &column->pool, label);
    VRI_ALLOCATED(*copy);
    return VR_OK;
}

vr_status vr_dataset_set_label(vr_context *ctx, vr_dataset *data, const char *name,
                               const char *label)
{
    vri_column *column;
    VRI_TRY(vri_column_to_edit(ctx, data, name, &column));

    const char *copy;
    VRI_TRY(copy_label(ctx, column, label, &copy));
    column->label = copy;
    return VR_OK;
}

/* The place of the first label whose value is not below this one. Files list their labels in
 * ascending order, so the search starts from the end. */
static size_t label_place(const vri_column *column, double value)
{
    size_t place = column->label_count;
    while (place > 0 && column->labels[place - 1].value >= value)
        place--;
    return place;
}

static void remove_label(vri_column *column, size_t place)
{
    vri_label *at = column->labels + place;

    column->label_count--;
    memmove(at, at + 1, (column->label_count - place) * sizeof *at);
}

/* There must be room for it. */
static void insert_label(vri_column *column, size_t place, vri_label label)
{
    vri_label *at = column->labels + place;

    memmove(at + 1, at, (column->label_count - place) * sizeof *at);
    *at = label;
    column->label_count++;
}

vr_status vri_column_set_label(vr_context *ctx, vri_column *column, double value, const char *label)
{
    if (isnan(value))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "an empty value of '%.120s' cannot have a label",
                        column->name);

    /* Whatever may fail comes before any change. */
    const char *copy;
    VRI_TRY(copy_label(ctx, column, label, &copy));
    VRI_TRY(VRI_GROW(ctx, &column->pool, column->labels, column->label_count + 1));

    const size_t place = label_place(column, value);
    const bool has_label = place < column->label_count && column->labels[place].value == value;
    if (has_label)
        remove_label(column, place);
    if (copy)
        insert_label(column, place, (vri_label){.value = value, .text = copy});
    return VR_OK;
}

vr_status vr_dataset_label_number(vr_context *ctx, vr_dataset *data, const char *name, double value,
                                  const char *label)
{
    VRI_USE_DEFAULT_FLOATING_POINT();

    vri_column *column;
    VRI_TRY(vri_column_of_type(ctx, data, name, false, &column));
    return vri_column_set_label(ctx, column, value, label);
}

vr_status vr_dataset_label_text(vr_context *ctx, vr_dataset *data, const char *name,
                                const char *value, const char *label)
{
    vri_column *column;
    VRI_TRY(vri_column_of_type(ctx, data, name, true, &column));

    double code;
    VRI_TRY(vri_text_code(ctx, column, value, &code));
    return vri_column_set_label(ctx, column, code, label);
}

/* Type, level and display */

vr_status vr_dataset_set_type(vr_context *ctx, vr_dataset *data, const char *name,
                              vr_variable_type type)
{
    vri_column *column;
    VRI_TRY(vri_column_of_type(ctx, data, name, type == VR_TYPE_TEXT, &column));
    if ((unsigned)type > VR_TYPE_TEXT)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%d is not a type of variable", (int)type);

    column->meaning = column->is_text ? VRI_PLAIN_NUMBER : (vri_meaning)type;
    return VR_OK;
}

vr_status vr_dataset_set_level(vr_context *ctx, vr_dataset *data, const char *name, vr_level level)
{
    vri_column *column;
    VRI_TRY(vri_column_to_edit(ctx, data, name, &column));

    const unsigned highest = column->is_text ? VR_LEVEL_ORDINAL : VR_LEVEL_SCALE;
    if ((unsigned)level > highest)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%.120s' cannot have the measurement level %d",
                        name, (int)level);

    column->level = level;
    column->has_chosen_level = true;
    return VR_OK;
}

vr_status vr_dataset_set_display(vr_context *ctx, vr_dataset *data, const char *name,
                                 vr_display display, int32_t decimals)
{
    vri_column *column;
    VRI_TRY(vri_column_of_type(ctx, data, name, false, &column));

    const bool is_known_style = (unsigned)display <= VR_DISPLAY_PERCENT;
    const int32_t most_decimals = display == VR_DISPLAY_GENERAL ? 0 : MAX_DECIMALS;
    if (!is_known_style || decimals < 0 || decimals > most_decimals)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a display format is general, or else fixed, currency or percent with 0 to "
                        "%d decimals",
                        MAX_DECIMALS);

    column->style = display;
    column->decimals = decimals;
    return VR_OK;
}

/* Missing codes */

static bool is_already_missing(const vri_column *column, double low, double high)
{
    for (size_t i = 0; i < column->missing_count; i++)
        if (column->missing[i].low <= low && high <= column->missing[i].high)
            return true;
    return false;
}

static vr_status add_missing(vr_context *ctx, vri_column *column, double low, double high)
{
    /* The negation also catches NaN. */
    if (!(low <= high))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a missing code of '%.120s' must be a value, or a range from low to high",
                        column->name);
    if (is_already_missing(column, low, high))
        return VR_OK;

    VRI_TRY(VRI_GROW(ctx, &column->pool, column->missing, column->missing_count + 1));
    column->missing[column->missing_count++] = (vri_missing_range){.low = low, .high = high};
    return VR_OK;
}

vr_status vr_dataset_add_missing_range(vr_context *ctx, vr_dataset *data, const char *name,
                                       double low, double high)
{
    VRI_USE_DEFAULT_FLOATING_POINT();

    vri_column *column;
    VRI_TRY(vri_column_of_type(ctx, data, name, false, &column));
    return add_missing(ctx, column, low, high);
}

vr_status vr_dataset_add_missing_text(vr_context *ctx, vr_dataset *data, const char *name,
                                      const char *value)
{
    vri_column *column;
    VRI_TRY(vri_column_of_type(ctx, data, name, true, &column));

    double code;
    VRI_TRY(vri_text_code(ctx, column, value, &code));
    return add_missing(ctx, column, code, code);
}

vr_status vr_dataset_clear_missing(vr_context *ctx, vr_dataset *data, const char *name)
{
    vri_column *column;
    VRI_TRY(vri_column_to_edit(ctx, data, name, &column));

    column->missing_count = 0;
    return VR_OK;
}
