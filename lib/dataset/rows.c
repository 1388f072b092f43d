/* Changing cells, and adding, sorting and choosing rows. */
#include <string.h>

#include "dataset/edit.h"
#include "dataset/row_groups.h"

/* Gives a column its own array, with room for `wanted` rows. */
static vr_status make_room(vr_context *ctx, vri_column *column, size_t rows, size_t wanted)
{
    const bool was_borrowed = !column->owned;
    VRI_TRY(VRI_GROW(ctx, &column->pool, column->owned, wanted));

    if (was_borrowed && rows)
        memcpy(column->owned, column->values, rows * sizeof *column->owned);
    column->values = column->owned;
    return VR_OK;
}

/* Cells */

static vr_status set_cell(vr_context *ctx, const vr_dataset *data, vri_column *column, size_t row,
                          double value)
{
    if (row >= data->rows)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "there is no row at place %zu; the data have %zu",
                        row, data->rows);

    VRI_TRY(make_room(ctx, column, data->rows, data->rows));
    column->owned[row] = value;
    column->complete = column->complete && isfinite(value);
    return VR_OK;
}

vr_status vr_dataset_set_number(vr_context *ctx, vr_dataset *data, const char *name, size_t row,
                                double value)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    vri_column *column;
    VRI_TRY(vri_column_of_type(ctx, data, name, false, &column));
    return set_cell(ctx, data, column, row, value);
}

vr_status vr_dataset_set_text(vr_context *ctx, vr_dataset *data, const char *name, size_t row,
                              const char *value)
{
    vri_column *column;
    VRI_TRY(vri_column_of_type(ctx, data, name, true, &column));

    double code;
    VRI_TRY(vri_text_code(ctx, column, value, &code));
    return set_cell(ctx, data, column, row, code);
}

/* New rows */

/* Empty cells past the end, which no one sees until data->rows grows. */
static vr_status prepare_rows(vr_context *ctx, vr_dataset *data, size_t count)
{
    VRI_REQUIRE(ctx, data);
    if (!data->count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the dataset needs a variable before it has rows");
    if (count > SIZE_MAX / sizeof(double) - data->rows)
        return vri_fail(ctx, VR_ERROR_LIMIT, "%zu more rows cannot be held", count);

    for (size_t j = 0; j < data->count; j++) {
        vri_column *column = data->columns[j];
        VRI_TRY(make_room(ctx, column, data->rows, data->rows + count));

        for (size_t i = 0; i < count; i++)
            column->owned[data->rows + i] = NAN;
        column->complete = false;
    }
    return VR_OK;
}

vr_status vr_dataset_add_rows(vr_context *ctx, vr_dataset *data, size_t count)
{
    if (!ctx)
        return VR_ERROR_ARGUMENT;

    VRI_TRY(prepare_rows(ctx, data, count));
    data->rows += count;
    return VR_OK;
}

/* Whether a value keeps its label and its missingness in the column that it is appended to. A
 * column that has no label for it, or no missing codes at all, leaves those to the other. */
static bool keeps_its_meaning(const vri_column *from, double value, const vri_column *to,
                              double new_value)
{
    const char *label = vri_value_label(from, value);
    const char *new_label = vri_value_label(to, new_value);
    if (label && (!new_label || strcmp(label, new_label) != 0))
        return false;

    return !from->missing_count ||
           vri_is_user_missing(from, value) == vri_is_user_missing(to, new_value);
}

/* Fills cells[0..rows), which belong to `to` and start empty. */
static vr_status append_column(vr_context *ctx, const vri_column *from, size_t rows, vri_column *to,
                               double *cells)
{
    if (from->read_problem)
        return vri_fail(ctx, VR_ERROR_DATA, "%s", from->read_problem);

    /* A column that is all missing has no type to speak of, so this is checked value by value. */
    const bool has_same_type = from->is_text == to->is_text && from->meaning == to->meaning;

    for (size_t row = 0; row < rows; row++) {
        const double value = from->values[row];
        if (isnan(value))
            continue;
        if (!has_same_type)
            return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' has another type in the new rows",
                            to->name);

        VRI_TRY(vri_translate(ctx, from, value, to, &cells[row]));
        if (!keeps_its_meaning(from, value, to, cells[row]))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the two dictionaries differ on '%.120s' in row %zu of the new rows; "
                            "give both the same value labels and missing codes",
                            to->name, row + 1);
    }
    return VR_OK;
}

static vr_status append(vr_context *ctx, vr_dataset *data, const vr_dataset *more)
{
    VRI_REQUIRE(ctx, more);
    VRI_TRY(prepare_rows(ctx, data, more->rows));

    /* Names match in any letter case, so two may find the same variable. */
    bool *is_filled = VRI_SCRATCH(ctx, bool, data->count);
    VRI_ALLOCATED(is_filled);

    for (size_t j = 0; j < more->count; j++) {
        const vri_column *from = more->columns[j];
        size_t place;
        VRI_TRY(vr_dataset_find(ctx, data, from->name, &place));

        vri_column *to = data->columns[place];
        if (is_filled[place])
            return vri_fail(ctx, VR_ERROR_DATA, "two variables of the new rows match '%.120s'",
                            to->name);
        is_filled[place] = true;

        VRI_TRY(append_column(ctx, from, more->rows, to, to->owned + data->rows));
    }

    data->rows += more->rows;
    return VR_OK;
}

vr_status vr_dataset_append(vr_context *ctx, vr_dataset *data, const vr_dataset *more)
{
    VRI_RETURN_SCOPED(ctx, append(ctx, data, more));
}

/* Sorting and filtering */

static vr_status keep_rows(vr_context *ctx, vr_dataset *data, const size_t *rows, size_t count)
{
    vr_dataset *kept;
    VRI_TRY(vri_dataset_take(ctx, data, rows, count, &kept));
    return vri_dataset_merge(ctx, data, kept);
}

static vr_status sort(vr_context *ctx, vr_dataset *data, const char *keys)
{
    VRI_REQUIRE(ctx, keys);

    vri_row_groups groups;
    VRI_TRY(vri_group_rows(ctx, data, keys, &groups));
    return keep_rows(ctx, data, groups.index.rows, data->rows);
}

vr_status vr_dataset_sort(vr_context *ctx, vr_dataset *data, const char *keys)
{
    VRI_RETURN_SCOPED(ctx, sort(ctx, data, keys));
}

vr_status vri_rows_where(vr_context *ctx, const vr_dataset *data, const char *condition,
                         size_t **rows, size_t *count)
{
    vri_values truth;
    VRI_TRY(vri_dataset_values(ctx, data, condition, &truth));
    if (truth.column && truth.column->is_text)
        return vri_fail(ctx, VR_ERROR_DATA, "a filter needs a condition, but '%.120s' is text",
                        condition);

    *rows = VRI_SCRATCH(ctx, size_t, data->rows);
    VRI_ALLOCATED(*rows);

    *count = 0;
    for (size_t row = 0; row < data->rows; row++) {
        const bool is_true = !isnan(truth.x[row]) && truth.x[row] != 0;
        if (is_true)
            (*rows)[(*count)++] = row;
    }
    return VR_OK;
}

static vr_status filter(vr_context *ctx, vr_dataset *data, const char *condition)
{
    size_t *rows;
    size_t count;
    VRI_TRY(vri_rows_where(ctx, data, condition, &rows, &count));
    return keep_rows(ctx, data, rows, count);
}

vr_status vr_dataset_filter(vr_context *ctx, vr_dataset *data, const char *condition)
{
    VRI_RETURN_SCOPED(ctx, filter(ctx, data, condition));
}
