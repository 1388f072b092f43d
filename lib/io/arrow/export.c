/* Gives a dataset as a record batch in the Arrow C data interface. */
#include <string.h>

#include "io/arrow/layout.h"

static const char struct_format[] = "+s";

/* The memory of one schema or array. A consumer may move a child out and release it later, so each
 * has a handle of its own. */
typedef struct private_data {
    vri_pool pool;
    const void *buffers[VRI_ARROW_MOST_BUFFERS];
} private_data;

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

/* Starts a schema and an array that has only its validity buffer, still NULL. */
static vr_status open_pair(vr_context *ctx, const char *format, const char *name, size_t rows,
                           struct ArrowSchema *schema, struct ArrowArray *array)
{
    private_data *schema_memory = vri_handle_new(ctx, sizeof *schema_memory);
    private_data *array_memory = vri_handle_new(ctx, sizeof *array_memory);
    VRI_ALLOCATED(schema_memory && array_memory);

    const char *own_name = vri_text_copy(ctx, &schema_memory->pool, name);
    VRI_ALLOCATED(own_name);

    *schema = (struct ArrowSchema){
        .format = format,
        .name = own_name,
        .release = release_schema,
        .private_data = vri_keep(ctx, schema_memory),
    };
    *array = (struct ArrowArray){
        .length = (int64_t)rows,
        .n_buffers = 1,
        .buffers = array_memory->buffers,
        .release = release_array,
        .private_data = vri_keep(ctx, array_memory),
    };
    return VR_OK;
}

static vri_pool *pool_of(const struct ArrowArray *array)
{
    private_data *memory = array->private_data;
    return &memory->pool;
}

static void append_buffer(struct ArrowArray *array, const void *buffer)
{
    array->buffers[array->n_buffers++] = buffer;
}

static bool is_valid(const vri_column *column, size_t row)
{
    const double value = column->values[row];
    return !isnan(value) && !vri_is_user_missing(column, value);
}

static vr_status export_validity(vr_context *ctx, const vri_column *column, size_t rows,
                                 struct ArrowArray *array)
{
    uint8_t *bits = VRI_NEW(ctx, pool_of(array), uint8_t, vri_divide_up(rows, 8));
    VRI_ALLOCATED(bits);

    for (size_t row = 0; row < rows; row++) {
        if (is_valid(column, row))
            bits[row / 8] |= (uint8_t)(1U << (row % 8));
        else
            array->null_count++;
    }
    array->buffers[VRI_ARROW_VALIDITY] = bits;
    return VR_OK;
}

static const char *text_in(const vri_column *column, size_t row)
{
    return is_valid(column, row) ? column->texts.items[(size_t)column->values[row]] : "";
}

static vr_status export_text(vr_context *ctx, const vri_column *column, size_t rows,
                             struct ArrowArray *array)
{
    int64_t *offsets = VRI_NEW(ctx, pool_of(array), int64_t, rows + 1);
    VRI_ALLOCATED(offsets);
    for (size_t row = 0; row < rows; row++)
        offsets[row + 1] = offsets[row] + (int64_t)strlen(text_in(column, row));

    /* A total that a 32-bit size cannot hold must fail, and not wrap round. */
    const size_t total = (size_t)fmin((double)offsets[rows], (double)PTRDIFF_MAX);
    char *bytes = VRI_NEW(ctx, pool_of(array), char, total);
    VRI_ALLOCATED(bytes);

    for (size_t row = 0; row < rows; row++) {
        const size_t length = (size_t)(offsets[row + 1] - offsets[row]);
        memcpy(bytes + offsets[row], text_in(column, row), length);
    }

    append_buffer(array, offsets);
    append_buffer(array, bytes);
    return VR_OK;
}

/* Dates as 32-bit days, and times and date-times as 64-bit microseconds. */
static vr_status export_temporal(vr_context *ctx, const vri_column *column, size_t rows,
                                 struct ArrowArray *array)
{
    const double most_days = 2e9;
    const double most_seconds = 9e12;
    const double microseconds_in_second = 1e6;

    const bool is_date = column->meaning == VRI_DATE;
    void *items = vri_alloc(ctx, pool_of(array), rows, is_date ? sizeof(int32_t) : sizeof(int64_t));
    VRI_ALLOCATED(items);

    for (size_t row = 0; row < rows; row++) {
        const double value = is_valid(column, row) ? column->values[row] : 0;
        if (fabs(value) > (is_date ? most_days : most_seconds))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "row %zu of '%.120s' is beyond the dates and times that Arrow holds",
                            row + 1, column->name);

        if (is_date)
            ((int32_t *)items)[row] = (int32_t)floor(value);
        else
            ((int64_t *)items)[row] = llround(value * microseconds_in_second);
    }

    append_buffer(array, items);
    return VR_OK;
}

static const char *format_of(const vri_column *column)
{
    static const char large_text[] = "U";
    static const char *const by_meaning[] = {
        [VRI_PLAIN_NUMBER] = "g", /* float64 */
        [VRI_DATE] = "tdD",       /* date32 */
        [VRI_TIME] = "tDu",       /* a duration */
        [VRI_DATE_TIME] = "tsu:", /* a timestamp with no zone */
    };
    return column->is_text ? large_text : by_meaning[column->meaning];
}

static vr_status export_column(vr_context *ctx, const vri_column *column, size_t rows,
                               struct ArrowSchema *schema, struct ArrowArray *array)
{
    VRI_TRY(open_pair(ctx, format_of(column), column->name, rows, schema, array));
    schema->flags = ARROW_FLAG_NULLABLE;
    VRI_TRY(export_validity(ctx, column, rows, array));

    if (column->is_text)
        return export_text(ctx, column, rows, array);
    if (column->meaning != VRI_PLAIN_NUMBER)
        return export_temporal(ctx, column, rows, array);

    append_buffer(array, column->values);
    return VR_OK;
}

static vr_status export_columns(vr_context *ctx, const vr_dataset *data, struct ArrowSchema *schema,
                                struct ArrowArray *array)
{
    private_data *schema_memory = schema->private_data;
    vri_pool *schema_pool = &schema_memory->pool;

    struct ArrowSchema *schemas = VRI_NEW(ctx, schema_pool, struct ArrowSchema, data->count);
    struct ArrowArray *arrays = VRI_NEW(ctx, pool_of(array), struct ArrowArray, data->count);
    schema->children = VRI_NEW(ctx, schema_pool, struct ArrowSchema *, data->count);
    array->children = VRI_NEW(ctx, pool_of(array), struct ArrowArray *, data->count);
    VRI_ALLOCATED(schemas && arrays && schema->children && array->children);

    /* A child is counted before it is filled, so that its parent releases it after a failure. */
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
    schema->release = NULL;
    array->release = NULL;
    VRI_REQUIRE(ctx, data);

    VRI_TRY(open_pair(ctx, struct_format, "", data->rows, schema, array));

    const vr_status status = export_columns(ctx, data, schema, array);
    if (status != VR_OK) {
        release_schema(schema);
        release_array(array);
    }
    return status;
}

vr_status vr_dataset_to_arrow(vr_context *ctx, const vr_dataset *data, struct ArrowSchema *schema,
                              struct ArrowArray *array)
{
    VRI_RETURN_SCOPED(ctx, export_table(ctx, data, schema, array));
}
