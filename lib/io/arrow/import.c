/* Tables from the Arrow C data interface: https://arrow.apache.org/docs/format/Columnar.html. */
#include <stdlib.h>
#include <string.h>

#include "expression/calendar.h"
#include "io/read.h"

typedef struct arrow_type {
    char storage; /* Arrow's letter for the plain type; 'v' is a string view and 'd' a decimal */
    vri_meaning meaning;
    double divisor;
} arrow_type;

typedef struct field {
    vri_column *column;
    char index; /* the storage of a dictionary's indexes, or 0 */
    arrow_type type;
} field;

static bool is_text(arrow_type type)
{
    return strchr("uUv", type.storage);
}

static bool parse_time(const char *format, arrow_type *out)
{
    static const double per_second[] = {1, 1e3, 1e6, 1e9};
    static const char units[] = "smun";
    const char *unit = format[1] && format[2] ? strchr(units, format[2]) : NULL;
    if (!strcmp(format, "tdD"))
        *out = (arrow_type){'i', VRI_DATE, 1};
    else if (!strcmp(format, "tdm"))
        *out = (arrow_type){'l', VRI_DATE, 1e3 * VRI_SECONDS_IN_DAY};
    else if (unit && strchr("tsD", format[1]))
        *out = (arrow_type){format[1] == 't' && unit < units + 2 ? 'i' : 'l',
                            format[1] == 's' ? VRI_DATE_TIME : VRI_TIME, per_second[unit - units]};
    return out->storage;
}

static bool parse_type(const char *format, arrow_type *out)
{
    const char *scale = strncmp(format, "d:", 2) ? NULL : strchr(format, ',');
    const char *bits = scale ? strchr(scale + 1, ',') : NULL;
    if (*format == 't')
        return parse_time(format, out);
    if (scale && (!bits || !strcmp(bits, ",128")))
        *out = (arrow_type){'d', .divisor = pow(10, (double)strtol(scale + 1, NULL, 10))};
    else if (!strcmp(format, "vu") || (*format && !format[1] && strchr("nbcCsSiIlLfguU", *format)))
        *out = (arrow_type){*format, .divisor = 1};
    return out->storage;
}

static bool bit(const void *bits, int64_t i)
{
    return ((const uint8_t *)bits)[i / 8] >> (i % 8) & 1;
}

static bool is_null(const struct ArrowArray *array, int64_t i)
{
    return array->null_count && array->buffers[0] && !bit(array->buffers[0], array->offset + i);
}

/* Arrow only recommends that buffers be aligned. */
#define RETURN_ITEM(type)                                                                          \
    do {                                                                                           \
        type item;                                                                                 \
        memcpy(&item, (const char *)buffer + (size_t)i * sizeof item, sizeof item);                \
        return (double)item;                                                                       \
    } while (0)

static double plain_number(char storage, const void *buffer, int64_t i)
{
    switch (storage) {
    case 'b':
        return bit(buffer, i);
    case 'c':
        return ((const int8_t *)buffer)[i];
    case 'C':
        return ((const uint8_t *)buffer)[i];
    case 's':
        RETURN_ITEM(int16_t);
    case 'S':
        RETURN_ITEM(uint16_t);
    case 'i':
        RETURN_ITEM(int32_t);
    case 'I':
        RETURN_ITEM(uint32_t);
    case 'l':
        RETURN_ITEM(int64_t);
    case 'L':
        RETURN_ITEM(uint64_t);
    case 'f':
        RETURN_ITEM(float);
    default:
        RETURN_ITEM(double);
    }
}

/* A 128-bit integer, in two's complement. */
static double decimal_number(const void *buffer, int64_t i)
{
    const bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    int64_t words[2];
    memcpy(words, (const char *)buffer + (size_t)i * sizeof words, sizeof words);
    const int64_t low = words[big_endian], high = words[!big_endian];
    return ((double)high + (low < 0)) * 0x1p64 + (double)low;
}

static vri_span text_at(char storage, const struct ArrowArray *array, int64_t i)
{
    enum { VIEW_BYTES = 16, INLINE_BYTES = 12 };
    if (storage == 'v') {
        const char *view = (const char *)array->buffers[1] + i * VIEW_BYTES;
        int32_t words[4]; /* length, prefix, buffer and offset */
        memcpy(words, view, sizeof words);
        if (words[0] <= INLINE_BYTES)
            return (vri_span){view + sizeof *words, (size_t)words[0]};
        return (vri_span){(const char *)array->buffers[2 + words[2]] + words[3], (size_t)words[0]};
    }
    const char offsets = storage == 'u' ? 'i' : 'l';
    const size_t start = (size_t)plain_number(offsets, array->buffers[1], i),
                 end = (size_t)plain_number(offsets, array->buffers[1], i + 1);
    return end > start ? (vri_span){(const char *)array->buffers[2] + start, end - start}
                       : (vri_span){"", 0};
}

static vr_status refuse_cell(vr_context *ctx, const field *f, size_t row, const char *problem)
{
    return vri_fail(ctx, VR_ERROR_DATA, "row %zu of '%.120s' %s", row + 1, f->column->name,
                    problem);
}

static vr_status copy_cell(vr_context *ctx, const field *f, const struct ArrowArray *array,
                           int64_t i, size_t row)
{
    if (f->index && !is_null(array, i)) {
        const double index = plain_number(f->index, array->buffers[1], array->offset + i);
        array = array->dictionary;
        if (index < 0 || index >= (double)array->length)
            return refuse_cell(ctx, f, row, "points outside its dictionary");
        i = (int64_t)index;
    }
    if (f->type.storage == 'n' || is_null(array, i))
        return VR_OK;
    i += array->offset;
    if (is_text(f->type)) {
        const vri_span text = text_at(f->type.storage, array, i);
        return vri_is_utf8(text) ? vri_column_set_text(ctx, f->column, row, text)
                                 : refuse_cell(ctx, f, row, "is not valid UTF-8");
    }
    const double value = f->type.storage == 'd'
                             ? decimal_number(array->buffers[1], i)
                             : plain_number(f->type.storage, array->buffers[1], i);
    if ((f->type.storage | 0x20) == 'l' && f->type.meaning == VRI_PLAIN_NUMBER &&
        fabs(value) >= 0x1p53)
        return refuse_cell(
            ctx, f, row,
            "has more digits than a number keeps; cast the column to text or to float64");
    f->column->owned[row] = value / f->type.divisor;
    return VR_OK;
}

static vr_status enter_in_order(vr_context *ctx, const field *f,
                                const struct ArrowArray *dictionary)
{
    for (int64_t k = 0; k < dictionary->length; k++) {
        size_t number;
        if (is_null(dictionary, k))
            continue;
        const vri_span text = text_at(f->type.storage, dictionary, dictionary->offset + k);
        if (text.length && vri_is_utf8(text))
            VRI_TRY(vri_string_set_add(ctx, &f->column->pool, &f->column->texts, text, &number));
    }
    return VR_OK;
}

static bool has_buffers(const struct ArrowArray *array, char storage, int64_t rows)
{
    const int64_t wanted = strchr("uUv", storage) ? 3 : 2;
    return array && array->offset >= 0 && array->length >= rows &&
           (storage == 'n' || !array->length || (array->n_buffers >= wanted && array->buffers[1]));
}

static vr_status append_field(vr_context *ctx, const field *f, const struct ArrowArray *batch,
                              size_t j, size_t first, bool borrow)
{
    const struct ArrowArray *array = batch->children[j];
    vri_column *column = f->column;
    if (!has_buffers(array, (char)(f->index ? f->index : f->type.storage),
                     batch->offset + batch->length) ||
        (f->index && !has_buffers(array->dictionary, f->type.storage, 0)))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the array of '%.120s' does not match its schema",
                        column->name);
    if (column->is_ordered)
        VRI_TRY(enter_in_order(ctx, f, array->dictionary));
    if (borrow && batch->length && !f->index && f->type.storage == 'g' && !array->null_count &&
        !batch->null_count && (uintptr_t)array->buffers[1] % sizeof(double) == 0) {
        column->values = (const double *)array->buffers[1] + array->offset + batch->offset;
        column->owned = NULL;
        return VR_OK;
    }
    VRI_TRY(VRI_GROW(ctx, &column->pool, column->owned, first + (size_t)batch->length));
    column->values = column->owned;
    for (int64_t i = 0; i < batch->length; i++) {
        column->owned[first + (size_t)i] = NAN;
        if (!is_null(batch, i))
            VRI_TRY(copy_cell(ctx, f, array, batch->offset + i, first + (size_t)i));
    }
    return VR_OK;
}

static vr_status append_batch(vr_context *ctx, vr_dataset *data, const field *fields,
                              const struct ArrowArray *batch, bool borrow)
{
    if (!batch->release || batch->n_children != (int64_t)data->count || batch->length < 0 ||
        batch->offset < 0 || (uint64_t)batch->length > PTRDIFF_MAX - data->rows)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the Arrow array is released, or does not match its schema");
    for (size_t j = 0; j < data->count; j++) {
        VRI_TRY(vri_progress(ctx, "reading the table", (double)j / (double)data->count));
        VRI_TRY(append_field(ctx, &fields[j], batch, j, data->rows, borrow));
    }
    data->rows += (size_t)batch->length;
    return VR_OK;
}

static vr_status add_field(vr_context *ctx, vr_dataset *data, const struct ArrowSchema *schema,
                           field *f)
{
    const char *name = schema->name && *schema->name
                           ? schema->name
                           : vri_print(ctx, &ctx->scratch, "column%zu", data->count + 1);
    const char *format = schema->dictionary ? schema->dictionary->format : schema->format;
    VRI_ALLOCATED(name);
    f->index = (char)(schema->dictionary ? *schema->format : 0);
    if (!parse_type(format, &f->type) ||
        (schema->dictionary &&
         (schema->dictionary->dictionary || !f->index || !strchr("cCsSiIlL", f->index))))
        return vri_fail(
            ctx, VR_ERROR_DATA,
            "'%.120s' has the Arrow type '%.40s'; only numbers, text, dates and times can be read",
            name, format);
    VRI_TRY(vri_dataset_add(ctx, data, name, NULL, &f->column));
    f->column->is_text = is_text(f->type);
    f->column->meaning = f->type.meaning;
    f->column->is_ordered =
        f->index && f->column->is_text && schema->flags & ARROW_FLAG_DICTIONARY_ORDERED;

    return VR_OK;
}

static vr_status open_table(vr_context *ctx, const struct ArrowSchema *schema, vr_dataset **data,
                            field **fields)
{
    if (!schema->release || strcmp(schema->format, "+s") != 0 || schema->n_children < 0 ||
        schema->n_children > VRI_MAX_VARIABLES)
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "the Arrow schema must be a struct (+s) of at most %d columns, and not released",
            VRI_MAX_VARIABLES);
    VRI_TRY(vri_dataset_new(ctx, 0, data));
    *fields = VRI_SCRATCH(ctx, field, (size_t)schema->n_children);
    VRI_ALLOCATED(*fields);
    for (int64_t j = 0; j < schema->n_children; j++)
        VRI_TRY(add_field(ctx, *data, schema->children[j], &(*fields)[j]));
    return VR_OK;
}

static vr_status import_array(vr_context *ctx, const struct ArrowSchema *schema,
                              const struct ArrowArray *array, vr_dataset **data)
{
    vr_dataset *result;
    field *fields;
    VRI_REQUIRE_OUT(ctx, data);
    VRI_REQUIRE(ctx, schema);
    VRI_REQUIRE(ctx, array);
    VRI_TRY(open_table(ctx, schema, &result, &fields));
    VRI_TRY(append_batch(ctx, result, fields, array, true));
    *data = vri_keep(ctx, result);
    return VR_OK;
}

vr_status vr_dataset_from_arrow(vr_context *ctx, const struct ArrowSchema *schema,
                                const struct ArrowArray *array, vr_dataset **data)
{
    VRI_RETURN_SCOPED(ctx, import_array(ctx, schema, array, data));
}

static vr_status refuse_stream(vr_context *ctx, struct ArrowArrayStream *stream)
{
    const char *reason = stream->get_last_error(stream);
    return vri_fail(ctx, VR_ERROR_FILE, "the Arrow stream failed: %.400s",
                    reason ? reason : "it gave no reason");
}

static vr_status import_stream(vr_context *ctx, struct ArrowArrayStream *stream, vr_dataset **data)
{
    struct ArrowSchema schema;
    vr_dataset *result = NULL;
    field *fields = NULL;
    VRI_REQUIRE_OUT(ctx, data);
    VRI_REQUIRE(ctx, stream);
    VRI_REQUIRE(ctx, stream->release);
    if (stream->get_schema(stream, &schema))
        return refuse_stream(ctx, stream);
    vr_status status = open_table(ctx, &schema, &result, &fields);
    if (schema.release)
        schema.release(&schema);
    while (status == VR_OK) {
        struct ArrowArray batch;
        if (stream->get_next(stream, &batch))
            return refuse_stream(ctx, stream);
        if (!batch.release) {
            *data = vri_keep(ctx, result);
            break;
        }
        status = append_batch(ctx, result, fields, &batch, false);
        batch.release(&batch);
    }
    return status;
}

vr_status vr_dataset_from_arrow_stream(vr_context *ctx, struct ArrowArrayStream *stream,
                                       vr_dataset **data)
{
    VRI_RETURN_SCOPED(ctx, import_stream(ctx, stream, data));
}
