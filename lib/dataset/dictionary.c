/* Reading and changing what is known of each variable. */
#include <string.h>

#include "dataset/edit.h"

enum { MAX_DECIMALS = 16 };

_Static_assert((int)VR_TYPE_DATE_TIME == (int)VRI_DATE_TIME, "a type is cast to a meaning");

static vr_status column_at(vr_context *ctx, const vr_dataset *data, size_t variable,
                           const vri_column **out)
{
    VRI_REQUIRE(ctx, data);
    if (variable >= data->count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "there is no variable at place %zu", variable);
    *out = data->columns[variable];
    return VR_OK;
}

vr_status vr_dataset_get_variable(vr_context *ctx, const vr_dataset *data, size_t variable,
                                  vr_variable *result)
{
    const vri_column *c;
    VRI_TRY(column_at(ctx, data, variable, &c));
    const vr_variable full = {.name = c->name,
                              .label = c->label,
                              .value_labels = c->label_count,
                              .missing_codes = c->missing_count,
                              .type = c->is_text ? VR_TYPE_TEXT : (int32_t)c->meaning,
                              .level = (int32_t)c->level,
                              .display = (int32_t)c->style,
                              .decimals = c->decimals};
    return vri_result_store(ctx, result, &full, sizeof full);
}

static vr_status store_code(vr_context *ctx, const vri_column *c, double low, double high,
                            vr_code *result)
{
    const vr_code full = {.low = c->is_text ? NAN : low,
                          .high = c->is_text ? NAN : high,
                          .text = c->is_text ? c->texts.items[(size_t)low] : NULL,
                          .label = low == high ? vri_value_label(c, low) : NULL};
    return vri_result_store(ctx, result, &full, sizeof full);
}

vr_status vr_dataset_get_value_label(vr_context *ctx, const vr_dataset *data, size_t variable,
                                     size_t place, vr_code *result)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    const vri_column *c;
    VRI_TRY(column_at(ctx, data, variable, &c));
    if (place >= c->label_count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%.120s' has no value label at place %zu", c->name,
                        place);
    return store_code(ctx, c, c->labels[place].value, c->labels[place].value, result);
}

vr_status vr_dataset_get_missing_code(vr_context *ctx, const vr_dataset *data, size_t variable,
                                      size_t place, vr_code *result)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    const vri_column *c;
    VRI_TRY(column_at(ctx, data, variable, &c));
    if (place >= c->missing_count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%.120s' has no missing code at place %zu",
                        c->name, place);
    return store_code(ctx, c, c->missing[place].low, c->missing[place].high, result);
}

static double cell_at(const vr_dataset *data, size_t variable, size_t row)
{
    const bool exists = variable < vr_dataset_variables(data) && row < data->rows;
    return exists ? data->columns[variable]->values[row] : NAN;
}

int vr_dataset_is_missing(const vr_dataset *data, size_t variable, size_t row)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    const double value = cell_at(data, variable, row);
    return isnan(value) || vri_is_user_missing(data->columns[variable], value);
}

size_t vr_dataset_display(const vr_dataset *data, size_t variable, size_t row, char *buffer,
                          size_t size)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    const double value = cell_at(data, variable, row);
    const vri_column *c = isnan(value) ? NULL : data->columns[variable];
    vri_number_text room;
    size = buffer ? size : 0;
    if (!c || c->is_text || c->meaning || !c->style || isinf(value) || vri_value_label(c, value))
        return vri_format(buffer, size, "%s", c ? vri_value_name(c, value, &room) : "");
    return vri_format(buffer, size, "%s%s%.*f%s", value < 0 ? "-" : "",
                      c->style == VR_DISPLAY_CURRENCY ? "$" : "", c->decimals, fabs(value),
                      c->style == VR_DISPLAY_PERCENT ? "%" : "");
}

vr_status vri_column_to_edit(vr_context *ctx, vr_dataset *data, const char *name, vri_column **out)
{
    size_t place;
    if (!ctx)
        return VR_ERROR_ARGUMENT;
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

static vr_status check_text(vr_context *ctx, const vri_column *column, const char *text)
{
    if (!vri_is_utf8(vri_span_of(text)))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the text for '%.120s' is not valid UTF-8",
                        column->name);
    return VR_OK;
}

vr_status vri_text_code(vr_context *ctx, vri_column *column, const char *text, double *code)
{
    size_t number;
    *code = NAN;
    if (!text || !*text)
        return VR_OK;
    VRI_TRY(check_text(ctx, column, text));
    VRI_TRY(vri_string_set_add(ctx, &column->pool, &column->texts, vri_span_of(text), &number));
    *code = (double)number;
    return VR_OK;
}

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
    const char *copy;
    VRI_TRY(vri_column_to_edit(ctx, data, name, &column));
    VRI_TRY(copy_label(ctx, column, label, &copy));
    column->label = copy;
    return VR_OK;
}

vr_status vri_column_set_label(vr_context *ctx, vri_column *column, double value, const char *label)
{
    const char *copy;
    if (isnan(value))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "an empty value of '%.120s' cannot have a label",
                        column->name);
    VRI_TRY(copy_label(ctx, column, label, &copy));
    VRI_TRY(VRI_GROW(ctx, &column->pool, column->labels, column->label_count + 1));
    size_t above = column->label_count;
    while (above && column->labels[above - 1].value > value)
        above--;
    const size_t at = above - (above && column->labels[above - 1].value == value);
    const size_t later = column->label_count - above, next = at + (copy != NULL);
    memmove(column->labels + next, column->labels + above, later * sizeof *column->labels);
    if (copy)
        column->labels[at] = (vri_label){value, copy};
    column->label_count = next + later;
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
    double code;
    VRI_TRY(vri_column_of_type(ctx, data, name, true, &column));
    VRI_TRY(vri_text_code(ctx, column, value, &code));
    return vri_column_set_label(ctx, column, code, label);
}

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
    if ((unsigned)level > (column->is_text ? VR_LEVEL_ORDINAL : VR_LEVEL_SCALE))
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
    if ((unsigned)display > VR_DISPLAY_PERCENT || decimals < 0 ||
        decimals > (display == VR_DISPLAY_GENERAL ? 0 : MAX_DECIMALS))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a display format is general, or else fixed, currency or percent with 0 to "
                        "%d decimals",
                        MAX_DECIMALS);
    column->style = display;
    column->decimals = decimals;
    return VR_OK;
}

static vr_status add_missing(vr_context *ctx, vri_column *column, double low, double high)
{
    if (!(low <= high))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a missing code of '%.120s' must be a value, or a range from low to high",
                        column->name);
    for (size_t i = 0; i < column->missing_count; i++)
        if (column->missing[i].low <= low && high <= column->missing[i].high)
            return VR_OK;
    VRI_TRY(VRI_GROW(ctx, &column->pool, column->missing, column->missing_count + 1));
    column->missing[column->missing_count++] = (vri_missing_range){low, high};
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
    double code;
    VRI_TRY(vri_column_of_type(ctx, data, name, true, &column));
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
