/* Tables for the Arrow C data interface. A consumer may move a child out and release it later, so
 * each schema and array has a handle of its own. */
#include <string.h>

#include "io/read.h"

typedef struct holder {
    vri_pool pool;
    const void *buffers[3];
} holder;

static void release_schema(struct ArrowSchema *schema)
{
    for (int64_t j = 0; j < schema->n_children; j++)
        if (schema->children[j]->release)
            schema->children[j]->release(schema->children[j]);
    schema->release = NULL;
    vri_handle_free(schema->private_data);
}

static void release_array(struct ArrowArray *array)
{
    for (int64_t j = 0; j < array->n_children; j++)
        if (array->children[j]->release)
            array->children[j]->release(array->children[j]);
    array->release = NULL;
    vri_handle_free(array->private_data);
}

static vr_status begin(vr_context *ctx, const char *format, const char *name, size_t rows,
                       struct ArrowSchema *schema, struct ArrowArray *array)
{
    holder *names = vri_handle_new(ctx, sizeof *names),
           *values = vri_handle_new(ctx, sizeof *values);
    VRI_ALLOCATED(names && values);
    name = vri_text_copy(ctx, &names->pool, name);
    VRI_ALLOCATED(name);
    *array = (struct ArrowArray){.length = (int64_t)rows,
                                 .n_buffers = *format == '+'   ? 1
                                              : *format == 'U' ? 3
                                                               : 2,
                                 .buffers = values->buffers,
                                 .release = release_array,
                                 .private_data = vri_keep(ctx, values)};
    *schema = (struct ArrowSchema){format, name, .flags = *format == '+' ? 0 : ARROW_FLAG_NULLABLE,
                                   .release = release_schema, .private_data = vri_keep(ctx, names)};
    return VR_OK;
}

static bool is_valid(const vri_column *column, size_t row)
{
    const double value = column->values[row];
    return !isnan(value) && !vri_is_user_missing(column, value);
}

static const char *text_in(const vri_column *column, size_t row)
{
    return is_valid(column, row) ? column->texts.items[(size_t)column->values[row]] : "";
}

static vr_status export_text(vr_context *ctx, const vri_column *column, size_t rows, holder *h)
{
    int64_t *offsets = VRI_NEW(ctx, &h->pool, int64_t, rows + 1);
    VRI_ALLOCATED(offsets);
    for (size_t row = 0; row < rows; row++)
        offsets[row + 1] = offsets[row] + (int64_t)strlen(text_in(column, row));
    char *bytes =
        VRI_NEW(ctx, &h->pool, char, (size_t)fmin((double)offsets[rows], (double)PTRDIFF_MAX));
    VRI_ALLOCATED(bytes);
    for (size_t row = 0; row < rows; row++)
        memcpy(bytes + offsets[row], text_in(column, row),
               (size_t)(offsets[row + 1] - offsets[row]));
    h->buffers[1] = offsets, h->buffers[2] = bytes;
    return VR_OK;
}

/* Dates as 32-bit days, and the rest as 64-bit microseconds. */
static vr_status export_moments(vr_context *ctx, const vri_column *column, size_t rows, holder *h)
{
    const bool is_date = column->meaning == VRI_DATE;
    void *items = vri_alloc(ctx, &h->pool, rows, is_date ? sizeof(int32_t) : sizeof(int64_t));
    VRI_ALLOCATED(items);
    for (size_t row = 0; row < rows; row++) {
        const double value = is_valid(column, row) ? column->values[row] : 0;
        if (fabs(value) > (is_date ? 2e9 : 9e12))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "row %zu of '%.120s' is beyond the dates and times that Arrow holds",
                            row + 1, column->name);
        if (is_date)
            ((int32_t *)items)[row] = (int32_t)floor(value);
        else
            ((int64_t *)items)[row] = llround(value * 1e6);
    }
    h->buffers[1] = items;
    return VR_OK;
}

static vr_status export_column(vr_context *ctx, const vri_column *column, size_t rows,
                               struct ArrowSchema *schema, struct ArrowArray *array)
{
    static const char *const formats[] = {
        [VRI_PLAIN_NUMBER] = "g", [VRI_DATE] = "tdD", [VRI_TIME] = "tDu", [VRI_DATE_TIME] = "tsu:"};
    VRI_TRY(begin(ctx, column->is_text ? "U" : formats[column->meaning], column->name, rows, schema,
                  array));
    holder *h = array->private_data;
    uint8_t *valid = VRI_NEW(ctx, &h->pool, uint8_t, vri_divide_up(rows, 8));
    VRI_ALLOCATED(valid);
    for (size_t row = 0; row < rows; row++) {
        if (is_valid(column, row))
            valid[row / 8] |= (uint8_t)(1U << row % 8);
        else
            array->null_count++;
    }
    h->buffers[0] = valid, h->buffers[1] = column->values;
    if (column->is_text)
        return export_text(ctx, column, rows, h);
    return column->meaning == VRI_PLAIN_NUMBER ? VR_OK : export_moments(ctx, column, rows, h);
}

static vr_status export_columns(vr_context *ctx, const vr_dataset *data, struct ArrowSchema *schema,
                                struct ArrowArray *array)
{
    holder *names = schema->private_data, *values = array->private_data;
    struct ArrowSchema *schemas = VRI_NEW(ctx, &names->pool, struct ArrowSchema, data->count);
    struct ArrowArray *arrays = VRI_NEW(ctx, &values->pool, struct ArrowArray, data->count);
    schema->children = VRI_NEW(ctx, &names->pool, struct ArrowSchema *, data->count);
    array->children = VRI_NEW(ctx, &values->pool, struct ArrowArray *, data->count);
    VRI_ALLOCATED(schemas && arrays && schema->children && array->children);
    for (size_t j = 0; j < data->count; j++) {
        schema->children[schema->n_children++] = &schemas[j];
        array->children[array->n_children++] = &arrays[j];
        VRI_TRY(export_column(ctx, data->columns[j], data->rows, &schemas[j], &arrays[j]));
    }
    return VR_OK;
}

static vr_status export_table(vr_context *ctx, const vr_dataset *data, struct ArrowSchema *schema,
                              struct ArrowArray *array)
{
    VRI_REQUIRE(ctx, schema);
    VRI_REQUIRE(ctx, array);
    schema->release = NULL, array->release = NULL;
    VRI_REQUIRE(ctx, data);
    VRI_TRY(begin(ctx, "+s", "", data->rows, schema, array));
    const vr_status status = export_columns(ctx, data, schema, array);
    if (status != VR_OK)
        release_schema(schema), release_array(array);
    return status;
}

vr_status vr_dataset_to_arrow(vr_context *ctx, const vr_dataset *data, struct ArrowSchema *schema,
                              struct ArrowArray *array)
{
    VRI_RETURN_SCOPED(ctx, export_table(ctx, data, schema, array));
}
