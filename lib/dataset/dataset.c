/* Making a dataset, adding its columns, and the public getters. */
#include "dataset/dataset.h"

#include <string.h>

static void free_dataset(void *data)
{
    vr_dataset_free(data);
}

void vr_dataset_free(vr_dataset *data)
{
    if (!data)
        return;

    for (size_t j = 0; j < data->count; j++)
        vri_handle_free(data->columns[j]);
    vri_handle_free(data);
}

vr_status vri_dataset_defer(vr_context *ctx, vr_dataset *data)
{
    return vri_defer(ctx, free_dataset, data);
}

vr_status vri_dataset_new(vr_context *ctx, size_t rows, vr_dataset **out)
{
    vr_dataset *data = vri_handle_new(ctx, sizeof *data);
    VRI_ALLOCATED(data);
    VRI_TRY(vri_dataset_defer(ctx, vri_keep(ctx, data)));

    data->rows = rows;
    *out = data;
    return VR_OK;
}

vr_status vri_check_new_name(vr_context *ctx, const vr_dataset *data, const char *name)
{
    VRI_REQUIRE(ctx, data);
    VRI_REQUIRE(ctx, name);

    if (!*name || !vri_is_utf8(vri_span_of(name)))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "a variable's name must be UTF-8, and not empty");
    if (vri_string_set_find(&data->names, vri_span_of(name)) != VRI_NOT_FOUND)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "there is already a variable '%.120s'", name);
    return VR_OK;
}

/* A column with no values, which is freed with scratch unless attach() takes it. */
static vr_status new_column(vr_context *ctx, const vr_dataset *data, const char *name, size_t rows,
                            vri_column **out)
{
    VRI_TRY(vri_check_new_name(ctx, data, name));
    if (data->count && rows != data->rows)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%.120s' has %zu rows, but the dataset has %zu",
                        name, rows, data->rows);
    if (data->count == VRI_MAX_VARIABLES)
        return vri_fail(ctx, VR_ERROR_LIMIT, "a dataset holds at most %d variables",
                        VRI_MAX_VARIABLES);

    *out = vri_handle_new(ctx, sizeof **out);
    VRI_ALLOCATED(*out);
    return VR_OK;
}

static vr_status own_values(vr_context *ctx, vri_column *column, size_t rows)
{
    column->owned = VRI_NEW(ctx, &column->pool, double, rows);
    VRI_ALLOCATED(column->owned);

    column->values = column->owned;
    return VR_OK;
}

/* The last step of adding a column, so that a failure before it changes nothing. */
static vr_status attach(vr_context *ctx, vr_dataset *data, const char *name, size_t rows,
                        vri_column *column)
{
    size_t place;
    VRI_TRY(VRI_GROW(ctx, &data->pool, data->columns, data->count + 1));
    VRI_TRY(vri_string_set_add(ctx, &data->pool, &data->names, vri_span_of(name), &place));

    column->name = data->names.items[place];
    data->columns[data->count++] = vri_keep(ctx, column);
    data->rows = rows;
    return VR_OK;
}

vr_status vri_dataset_add(vr_context *ctx, vr_dataset *data, const char *name, const char *label,
                          vri_column **out)
{
    vri_column *column;
    VRI_TRY(new_column(ctx, data, name, data->rows, &column));
    VRI_TRY(own_values(ctx, column, data->rows));

    if (label) {
        column->label = vri_text_copy(ctx, &column->pool, label);
        VRI_ALLOCATED(column->label);
    }

    *out = column;
    return attach(ctx, data, name, data->rows, column);
}

vr_status vri_dataset_add_blank(vr_context *ctx, vr_dataset *data, const char *name,
                                const char *label, double **values)
{
    vri_column *column;
    VRI_TRY(vri_dataset_add(ctx, data, name, label, &column));

    for (size_t row = 0; row < data->rows; row++)
        column->owned[row] = NAN;
    *values = column->owned;
    return VR_OK;
}

double *vri_dataset_add_result(vr_context *ctx, vr_dataset *data, const char *name,
                               const char *label)
{
    double *values;
    return vri_dataset_add_blank(ctx, data, name, label, &values) == VR_OK ? values : NULL;
}

vr_status vri_dataset_add_results(vr_context *ctx, vr_dataset *out, const char *const names[][2],
                                  size_t count, double **columns)
{
    for (size_t k = 0; k < count; k++) {
        columns[k] = vri_dataset_add_result(ctx, out, names[k][0], names[k][1]);
        VRI_ALLOCATED(columns[k]);
    }
    return VR_OK;
}

vr_status vri_column_set_text(vr_context *ctx, vri_column *column, size_t row, vri_span text)
{
    if (!text.length) {
        column->owned[row] = NAN;
        column->complete = false;
        return VR_OK;
    }

    size_t number;
    VRI_TRY(vri_string_set_add(ctx, &column->pool, &column->texts, text, &number));
    column->owned[row] = (double)number;
    return VR_OK;
}

static vr_status give_empty(vr_context *ctx, vr_dataset **data)
{
    VRI_REQUIRE_OUT(ctx, data);
    VRI_TRY(vri_dataset_new(ctx, 0, data));
    vri_keep(ctx, *data);
    return VR_OK;
}

vr_status vr_dataset_new(vr_context *ctx, vr_dataset **data)
{
    VRI_RETURN_SCOPED(ctx, give_empty(ctx, data));
}

static vr_status add_numbers(vr_context *ctx, vr_dataset *data, const char *name,
                             const double *values, size_t n, bool borrow)
{
    if (n)
        VRI_REQUIRE(ctx, values);

    vri_column *column;
    VRI_TRY(new_column(ctx, data, name, n, &column));
    if (borrow && n) {
        column->values = values;
        return attach(ctx, data, name, n, column);
    }

    VRI_TRY(own_values(ctx, column, n));
    if (n) {
        memcpy(column->owned, values, n * sizeof *values);
        column->complete = VRI_BEST(ctx, vri_all_finite)(values, n);
    }
    return attach(ctx, data, name, n, column);
}

vr_status vr_dataset_add_numbers(vr_context *ctx, vr_dataset *data, const char *name,
                                 const double *values, size_t n)
{
    VRI_RETURN_SCOPED(ctx, add_numbers(ctx, data, name, values, n, false));
}

vr_status vr_dataset_add_numbers_borrow(vr_context *ctx, vr_dataset *data, const char *name,
                                        const double *values, size_t n)
{
    VRI_RETURN_SCOPED(ctx, add_numbers(ctx, data, name, values, n, true));
}

static vr_status add_text(vr_context *ctx, vr_dataset *data, const char *name,
                          const char *const *values, size_t n)
{
    if (n)
        VRI_REQUIRE(ctx, values);

    vri_column *column;
    VRI_TRY(new_column(ctx, data, name, n, &column));
    VRI_TRY(own_values(ctx, column, n));
    column->is_text = true;

    for (size_t row = 0; row < n; row++) {
        const vri_span text = vri_span_of(values[row] ? values[row] : "");
        if (!vri_is_utf8(text))
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "row %zu of '%.120s' is not valid UTF-8",
                            row + 1, name);
        VRI_TRY(vri_column_set_text(ctx, column, row, text));
    }
    return attach(ctx, data, name, n, column);
}

vr_status vr_dataset_add_text(vr_context *ctx, vr_dataset *data, const char *name,
                              const char *const *values, size_t n)
{
    VRI_RETURN_SCOPED(ctx, add_text(ctx, data, name, values, n));
}

/* Enters the categories as the column's texts, and gives the value of each: NaN if it is empty. */
static vr_status enter_categories(vr_context *ctx, vri_column *column, const char *name,
                                  const char *const *categories, size_t count, double *values)
{
    for (size_t k = 0; k < count; k++) {
        const vri_span text = vri_span_of(categories[k] ? categories[k] : "");
        if (!vri_is_utf8(text) || vri_string_set_find(&column->texts, text) != VRI_NOT_FOUND)
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "category %zu of '%.120s' is repeated, or is not valid UTF-8", k + 1,
                            name);

        values[k] = NAN;
        if (text.length) {
            size_t number;
            VRI_TRY(vri_string_set_add(ctx, &column->pool, &column->texts, text, &number));
            values[k] = (double)number;
        }
    }
    return VR_OK;
}

static vr_status add_categories(vr_context *ctx, vr_dataset *data, const char *name,
                                const char *const *categories, size_t count, const int32_t *codes,
                                size_t n)
{
    if (count)
        VRI_REQUIRE(ctx, categories);
    if (n)
        VRI_REQUIRE(ctx, codes);

    vri_column *column;
    VRI_TRY(new_column(ctx, data, name, n, &column));
    VRI_TRY(own_values(ctx, column, n));
    column->is_text = true;
    column->is_ordered = true;

    double *category_values = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(category_values);
    VRI_TRY(enter_categories(ctx, column, name, categories, count, category_values));

    for (size_t row = 0; row < n; row++) {
        const bool is_missing = codes[row] < 0;
        if (!is_missing && (size_t)codes[row] >= count)
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "row %zu of '%.120s' has the code %d, and there are %zu categories",
                            row + 1, name, (int)codes[row], count);
        column->owned[row] = is_missing ? NAN : category_values[codes[row]];
    }
    return attach(ctx, data, name, n, column);
}

vr_status vr_dataset_add_categories(vr_context *ctx, vr_dataset *data, const char *name,
                                    const char *const *categories, size_t count,
                                    const int32_t *codes, size_t n)
{
    VRI_RETURN_SCOPED(ctx, add_categories(ctx, data, name, categories, count, codes, n));
}

size_t vr_dataset_rows(const vr_dataset *data)
{
    return data ? data->rows : 0;
}

size_t vr_dataset_variables(const vr_dataset *data)
{
    return data ? data->count : 0;
}

static const vri_column *column_at(const vr_dataset *data, size_t variable)
{
    return variable < vr_dataset_variables(data) ? data->columns[variable] : NULL;
}

const char *vr_dataset_name(const vr_dataset *data, size_t variable)
{
    const vri_column *column = column_at(data, variable);
    return column ? column->name : NULL;
}

const double *vr_dataset_numbers(const vr_dataset *data, size_t variable)
{
    const vri_column *column = column_at(data, variable);
    return column && !column->is_text ? column->values : NULL;
}

const char *vr_dataset_text(const vr_dataset *data, size_t variable, size_t row)
{
    const vri_column *column = column_at(data, variable);
    if (!column || !column->is_text || row >= data->rows || isnan(column->values[row]))
        return NULL;

    return column->texts.items[(size_t)column->values[row]];
}

vr_status vri_require_unbroken_rows(vr_context *ctx, const vr_dataset *data)
{
    const vr_dataset *whole = data->whole ? data->whole : data;
    const size_t line = whole->empty_line;

    if (line)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "line %zu of the file is an empty row; say empty_rows=yes if it is a gap "
                        "in the series, or empty_rows=no if it is only spacing",
                        line);
    return VR_OK;
}

const char *vr_dataset_weight(const vr_dataset *data)
{
    for (size_t j = 0; j < vr_dataset_variables(data); j++)
        if (data->columns[j]->is_weight)
            return data->columns[j]->name;
    return NULL;
}

vr_status vri_require_unweighted(vr_context *ctx, const vr_dataset *data, const char *option)
{
    const char *weight = vr_dataset_weight(data);
    if (!weight || data->is_unweighted)
        return VR_OK;

    if (!option)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the file is weighted by '%.120s', but this takes no weights; "
                        "read it with unweighted=yes to count each row once",
                        weight);
    return vri_fail(ctx, VR_ERROR_DATA,
                    "the file is weighted by '%.120s'; say %s=%.120s to apply that, or "
                    "read it with unweighted=yes to count each row once",
                    weight, option, weight);
}
