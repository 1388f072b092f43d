/* The public calls that read a variable's dictionary, or show one cell by it. */
#include "dataset/dataset.h"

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
    const vri_column *column;
    VRI_TRY(column_at(ctx, data, variable, &column));

    const vr_variable full = {
        .name = column->name,
        .label = column->label,
        .value_labels = column->label_count,
        .missing_codes = column->missing_count,
        .type = column->is_text ? VR_TYPE_TEXT : (int32_t)column->meaning,
        .level = (int32_t)column->level,
        .display = (int32_t)column->style,
        .decimals = column->decimals,
    };
    return vri_result_store(ctx, result, &full, sizeof full);
}

/* Value labels and missing codes */

/* Gives the caller a range of the column's values, which is a single one if low equals high. */
static vr_status store_code(vr_context *ctx, const vri_column *column, double low, double high,
                            vr_code *result)
{
    const vr_code full = {
        .low = column->is_text ? NAN : low,
        .high = column->is_text ? NAN : high,
        .text = column->is_text ? column->texts.items[(size_t)low] : NULL,
        .label = low == high ? vri_value_label(column, low) : NULL,
    };
    return vri_result_store(ctx, result, &full, sizeof full);
}

vr_status vr_dataset_get_value_label(vr_context *ctx, const vr_dataset *data, size_t variable,
                                     size_t place, vr_code *result)
{
    VRI_USE_DEFAULT_FLOATING_POINT();

    const vri_column *column;
    VRI_TRY(column_at(ctx, data, variable, &column));
    if (place >= column->label_count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%.120s' has no value label at place %zu",
                        column->name, place);

    const double value = column->labels[place].value;
    return store_code(ctx, column, value, value, result);
}

vr_status vr_dataset_get_missing_code(vr_context *ctx, const vr_dataset *data, size_t variable,
                                      size_t place, vr_code *result)
{
    VRI_USE_DEFAULT_FLOATING_POINT();

    const vri_column *column;
    VRI_TRY(column_at(ctx, data, variable, &column));
    if (place >= column->missing_count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%.120s' has no missing code at place %zu",
                        column->name, place);

    const vri_missing_range range = column->missing[place];
    return store_code(ctx, column, range.low, range.high, result);
}

/* Cells */

/* NaN if there is no such cell, or no dataset. */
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

/* A display format applies only to a plain, finite number that has no label. */
static bool takes_display_format(const vri_column *column, double value)
{
    const bool holds_plain_numbers = !column->is_text && column->meaning == VRI_PLAIN_NUMBER;
    const bool has_format = column->style != VR_DISPLAY_GENERAL;

    return holds_plain_numbers && has_format && !isinf(value) && !vri_value_label(column, value);
}

size_t vr_dataset_display(const vr_dataset *data, size_t variable, size_t row, char *buffer,
                          size_t size)
{
    VRI_USE_DEFAULT_FLOATING_POINT();

    const size_t capacity = buffer ? size : 0;
    const double value = cell_at(data, variable, row);
    if (isnan(value))
        return vri_format(buffer, capacity, "%s", "");

    const vri_column *column = data->columns[variable];
    if (!takes_display_format(column, value)) {
        vri_number_text room;
        return vri_format(buffer, capacity, "%s", vri_value_name(column, value, &room));
    }

    const char *sign = value < 0 ? "-" : "";
    const char *prefix = column->style == VR_DISPLAY_CURRENCY ? "$" : "";
    const char *suffix = column->style == VR_DISPLAY_PERCENT ? "%" : "";
    return vri_format(buffer, capacity, "%s%s%.*f%s", sign, prefix, column->decimals, fabs(value),
                      suffix);
}
