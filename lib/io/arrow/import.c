/* Makes a dataset from a record batch, or a stream of them, in the Arrow C data interface. */
#include <string.h>

#include "io/arrow/categories.h"
#include "io/arrow/decimal.h"

/* From here up, doubles are too far apart to tell whole numbers from their neighbours. */
static const double inexact_integers = 0x1p53;

/* One column on its way in. */
typedef struct field {
    vri_column *column;
    vri_arrow_type type; /* of its values, which may be in a dictionary */

    bool has_dictionary;
    vri_arrow_storage index_storage;
    vri_categories categories;

    vri_decimal *decimals; /* all that it has had, in scratch */
    size_t decimal_count;
} field;

typedef struct table {
    vr_dataset *data;
    field *fields;
} table;

/* The schema */

static bool parse_field_type(const struct ArrowSchema *schema, field *out)
{
    const struct ArrowSchema *dictionary = schema->dictionary;
    if (!dictionary)
        return vri_arrow_parse_type(schema->format, &out->type);

    vri_arrow_type index;
    if (!vri_arrow_parse_type(schema->format, &index) || !vri_arrow_is_integer(index.storage))
        return false;

    out->has_dictionary = true;
    out->index_storage = index.storage;
    return !dictionary->dictionary && vri_arrow_parse_type(dictionary->format, &out->type);
}

static vr_status add_field(vr_context *ctx, vr_dataset *data, const struct ArrowSchema *schema,
                           field *out)
{
    const char *name = schema->name;
    if (!name || !*name)
        name = vri_print(ctx, &ctx->scratch, "column%zu", data->count + 1);
    VRI_ALLOCATED(name);

    if (!parse_field_type(schema, out))
        return vri_fail(
            ctx, VR_ERROR_DATA,
            "'%.120s' has the Arrow type '%.40s'; only numbers, text, dates and times can be read",
            name, schema->dictionary ? schema->dictionary->format : schema->format);

    vri_column *column;
    VRI_TRY(vri_dataset_add(ctx, data, name, NULL, &column));

    const bool is_ordered = out->has_dictionary && (schema->flags & ARROW_FLAG_DICTIONARY_ORDERED);
    column->meaning = out->type.meaning;
    column->is_text = vri_arrow_is_text(out->type.storage);
    column->is_ordered = column->is_text && is_ordered;

    out->column = column;
    out->categories = (vri_categories){.column = column, .is_ordered = is_ordered};
    return VR_OK;
}

static vr_status open_table(vr_context *ctx, const struct ArrowSchema *schema, table *out)
{
    const bool is_struct = schema->release && strcmp(schema->format, "+s") == 0;
    if (!is_struct || schema->n_children < 0 || schema->n_children > VRI_MAX_VARIABLES)
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "the Arrow schema must be a struct (+s) of at most %d columns, and not released",
            VRI_MAX_VARIABLES);

    VRI_TRY(vri_dataset_new(ctx, 0, &out->data));
    out->fields = VRI_SCRATCH(ctx, field, (size_t)schema->n_children);
    VRI_ALLOCATED(out->fields);

    for (int64_t j = 0; j < schema->n_children; j++)
        VRI_TRY(add_field(ctx, out->data, schema->children[j], &out->fields[j]));
    return VR_OK;
}

/* Cells. Each is at a `place` in an array of values, and goes to a `row` of the dataset. */

static vr_status refuse_cell(vr_context *ctx, const field *f, size_t row, const char *problem)
{
    return vri_fail(ctx, VR_ERROR_DATA, "row %zu of '%.120s' %s", row + 1, f->column->name,
                    problem);
}

static vr_status refuse_long_number(vr_context *ctx, const field *f, size_t row)
{
    return refuse_cell(
        ctx, f, row, "has more digits than a number keeps; cast the column to text or to float64");
}

static vr_status copy_text(vr_context *ctx, const field *f, const struct ArrowArray *values,
                           int64_t place, size_t row)
{
    const vri_span text = vri_arrow_text(values, f->type.storage, place);
    if (!vri_is_utf8(text))
        return refuse_cell(ctx, f, row, "is not valid UTF-8");
    return vri_column_set_text(ctx, f->column, row, text);
}

static vr_status copy_decimal(vr_context *ctx, field *f, const struct ArrowArray *values,
                              int64_t place, size_t row)
{
    const vri_decimal decimal = vri_arrow_decimal(values, f->type.scale, place);
    if (decimal.is_long && fabs(decimal.value) >= inexact_integers)
        return refuse_long_number(ctx, f, row);

    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, f->decimals, f->decimal_count + 1));
    f->decimals[f->decimal_count++] = decimal;
    f->column->owned[row] = decimal.value;
    return VR_OK;
}

static vr_status copy_number(vr_context *ctx, const field *f, const struct ArrowArray *values,
                             int64_t place, size_t row)
{
    const double number = vri_arrow_number(values, f->type.storage, place);
    if (fabs(number) >= inexact_integers && f->type.meaning == VRI_PLAIN_NUMBER &&
        vri_arrow_is_integer(f->type.storage))
        return refuse_long_number(ctx, f, row);

    f->column->owned[row] = number / f->type.ticks_per_unit;
    return VR_OK;
}

/* A null leaves the row as it is. */
static vr_status copy_value(vr_context *ctx, field *f, const struct ArrowArray *values,
                            int64_t place, size_t row)
{
    if (f->type.storage == VRI_ARROW_NULL || vri_arrow_is_null(values, place))
        return VR_OK;

    if (f->column->is_text)
        return copy_text(ctx, f, values, place, row);
    if (f->type.storage == VRI_ARROW_DECIMAL128)
        return copy_decimal(ctx, f, values, place, row);
    return copy_number(ctx, f, values, place, row);
}

static vr_status copy_from_dictionary(vr_context *ctx, field *f, const struct ArrowArray *indexes,
                                      int64_t place, size_t row)
{
    if (vri_arrow_is_null(indexes, place))
        return VR_OK;

    const double index = vri_arrow_number(indexes, f->index_storage, place);
    if (index < 0 || index >= (double)indexes->dictionary->length)
        return refuse_cell(ctx, f, row, "points outside its dictionary");
    return copy_value(ctx, f, indexes->dictionary, (int64_t)index, row);
}

/* Batches */

/* Unordered text is a factor already, and a dictionary of dates or times is only a way to store
 * them. */
static bool needs_categories(const field *f)
{
    if (!f->has_dictionary || f->type.storage == VRI_ARROW_NULL)
        return false;
    return f->column->is_text ? f->column->is_ordered : f->type.meaning == VRI_PLAIN_NUMBER;
}

static vr_status add_category(vr_context *ctx, field *f, const struct ArrowArray *dictionary,
                              int64_t place)
{
    const vri_arrow_storage storage = f->type.storage;
    if (f->column->is_text)
        return vri_categories_add_text(ctx, &f->categories,
                                       vri_arrow_text(dictionary, storage, place));

    const double number = storage == VRI_ARROW_DECIMAL128
                              ? vri_arrow_decimal(dictionary, f->type.scale, place).value
                              : vri_arrow_number(dictionary, storage, place);
    return vri_categories_add_number(ctx, &f->categories, number);
}

static vr_status add_categories(vr_context *ctx, field *f, const struct ArrowArray *dictionary)
{
    vri_categories_start_dictionary(&f->categories);

    for (int64_t place = 0; place < dictionary->length; place++)
        if (!vri_arrow_is_null(dictionary, place))
            VRI_TRY(add_category(ctx, f, dictionary, place));
    return VR_OK;
}

static bool matches_schema(const field *f, const struct ArrowArray *array, int64_t count)
{
    if (!f->has_dictionary)
        return vri_arrow_has_items(array, f->type.storage, count);
    return vri_arrow_has_items(array, f->index_storage, count) &&
           vri_arrow_has_items(array->dictionary, f->type.storage, 0);
}

/* Whether the array is already what a column is: aligned doubles, with no nulls. */
static bool can_borrow(const field *f, const struct ArrowArray *batch,
                       const struct ArrowArray *array)
{
    if (!batch->length || f->has_dictionary || f->type.storage != VRI_ARROW_FLOAT64)
        return false;

    const bool is_aligned = (uintptr_t)array->buffers[VRI_ARROW_ITEMS] % sizeof(double) == 0;
    return is_aligned && !array->null_count && !batch->null_count;
}

static vr_status copy_array(vr_context *ctx, field *f, const struct ArrowArray *batch,
                            const struct ArrowArray *array, size_t first_row)
{
    vri_column *column = f->column;
    VRI_TRY(VRI_GROW(ctx, &column->pool, column->owned, first_row + (size_t)batch->length));
    column->values = column->owned;

    for (int64_t i = 0; i < batch->length; i++) {
        const size_t row = first_row + (size_t)i;
        const int64_t place = batch->offset + i;

        column->owned[row] = NAN;
        if (vri_arrow_is_null(batch, i))
            continue;

        if (f->has_dictionary)
            VRI_TRY(copy_from_dictionary(ctx, f, array, place, row));
        else
            VRI_TRY(copy_value(ctx, f, array, place, row));
    }
    return VR_OK;
}

static vr_status append_array(vr_context *ctx, field *f, const struct ArrowArray *batch,
                              const struct ArrowArray *array, size_t first_row, bool may_borrow)
{
    if (!matches_schema(f, array, batch->offset + batch->length))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the array of '%.120s' does not match its schema",
                        f->column->name);

    if (may_borrow && can_borrow(f, batch, array)) {
        const double *items = array->buffers[VRI_ARROW_ITEMS];
        f->column->values = items + array->offset + batch->offset;
        f->column->owned = NULL;
        return VR_OK;
    }

    if (needs_categories(f))
        VRI_TRY(add_categories(ctx, f, array->dictionary));
    return copy_array(ctx, f, batch, array, first_row);
}

static vr_status append_batch(vr_context *ctx, const table *to, const struct ArrowArray *batch,
                              bool may_borrow)
{
    vr_dataset *data = to->data;
    const bool is_valid = batch->release && batch->n_children == (int64_t)data->count &&
                          batch->length >= 0 && batch->offset >= 0;
    if (!is_valid || (uint64_t)batch->length > PTRDIFF_MAX - data->rows)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the Arrow array is released, or does not match its schema");

    for (size_t j = 0; j < data->count; j++) {
        VRI_TRY(vri_progress(ctx, "reading the table", (double)j / (double)data->count));
        VRI_TRY(
            append_array(ctx, &to->fields[j], batch, batch->children[j], data->rows, may_borrow));
    }
    data->rows += (size_t)batch->length;
    return VR_OK;
}

/* Does what needs all the rows, and gives the dataset to the caller. */
static vr_status finish_table(vr_context *ctx, const table *finished, vr_dataset **data)
{
    for (size_t j = 0; j < finished->data->count; j++) {
        const field *f = &finished->fields[j];

        const double merged = vri_find_merged_decimal(f->decimals, f->decimal_count);
        if (!isnan(merged))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' has more digits than a number keeps, so different values "
                            "would all be %s; cast the column to text or to float64",
                            f->column->name, vri_number_exact(merged).text);

        VRI_TRY(vri_categories_make_factor(ctx, &f->categories, finished->data->rows));
    }
    *data = vri_keep(ctx, finished->data);
    return VR_OK;
}

static vr_status import_batch(vr_context *ctx, const struct ArrowSchema *schema,
                              const struct ArrowArray *array, vr_dataset **data)
{
    VRI_REQUIRE_OUT(ctx, data);
    VRI_REQUIRE(ctx, schema);
    VRI_REQUIRE(ctx, array);

    table result;
    VRI_TRY(open_table(ctx, schema, &result));
    VRI_TRY(append_batch(ctx, &result, array, true));
    return finish_table(ctx, &result, data);
}

vr_status vr_dataset_from_arrow(vr_context *ctx, const struct ArrowSchema *schema,
                                const struct ArrowArray *array, vr_dataset **data)
{
    VRI_RETURN_SCOPED(ctx, import_batch(ctx, schema, array, data));
}

/* Streams */

static vr_status refuse_stream(vr_context *ctx, struct ArrowArrayStream *stream)
{
    const char *reason = stream->get_last_error(stream);
    return vri_fail(ctx, VR_ERROR_FILE, "the Arrow stream failed: %.400s",
                    reason ? reason : "it gave no reason");
}

static vr_status open_stream(vr_context *ctx, struct ArrowArrayStream *stream, table *out)
{
    struct ArrowSchema schema;
    if (stream->get_schema(stream, &schema))
        return refuse_stream(ctx, stream);

    const vr_status status = open_table(ctx, &schema, out);
    if (schema.release)
        schema.release(&schema);
    return status;
}

static vr_status append_batches(vr_context *ctx, struct ArrowArrayStream *stream, const table *to)
{
    for (;;) {
        struct ArrowArray batch;
        if (stream->get_next(stream, &batch))
            return refuse_stream(ctx, stream);

        const bool has_ended = !batch.release;
        if (has_ended)
            return VR_OK;

        const vr_status status = append_batch(ctx, to, &batch, false);
        batch.release(&batch);
        VRI_TRY(status);
    }
}

static vr_status import_stream(vr_context *ctx, struct ArrowArrayStream *stream, vr_dataset **data)
{
    VRI_REQUIRE_OUT(ctx, data);
    VRI_REQUIRE(ctx, stream);
    VRI_REQUIRE(ctx, stream->release);

    table result;
    VRI_TRY(open_stream(ctx, stream, &result));
    VRI_TRY(append_batches(ctx, stream, &result));
    return finish_table(ctx, &result, data);
}

vr_status vr_dataset_from_arrow_stream(vr_context *ctx, struct ArrowArrayStream *stream,
                                       vr_dataset **data)
{
    VRI_RETURN_SCOPED(ctx, import_stream(ctx, stream, data));
}
