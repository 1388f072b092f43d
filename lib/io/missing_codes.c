/* The option missing_codes: a list of CODE, for every variable, and VARIABLE=CODE. */
#include <string.h>

#include "io/read.h"

typedef struct missing_code {
    vri_span variable, text;
} missing_code;

static bool next_code(vri_span *list, missing_code *code)
{
    vri_span item;
    if (!vri_next_item(list, ',', &item))
        return false;
    const char *equals = memchr(item.start, '=', item.length);
    const size_t name = equals ? (size_t)(equals - item.start) : 0, skipped = name ? name + 1 : 0;
    code->variable = vri_trim((vri_span){item.start, name});
    code->text = vri_trim((vri_span){item.start + skipped, item.length - skipped});
    return true;
}

bool vri_is_missing_code(const char *codes, const char *variable, const char *text)
{
    missing_code code;
    for (vri_span list = vri_span_of(codes ? codes : ""); codes && next_code(&list, &code);)
        if (vri_span_is(code.text, text) &&
            (!code.variable.length ||
             vri_equal_ignoring_case(code.variable, vri_span_of(variable))))
            return true;
    return false;
}

vr_status vri_add_missing_range(vr_context *ctx, vri_column *column, double low, double high)
{
    VRI_TRY(VRI_GROW(ctx, &column->pool, column->missing, column->missing_count + 1));
    column->missing[column->missing_count++] = (vri_missing_range){low, high};
    return VR_OK;
}

static vr_status declare(vr_context *ctx, vri_column *column, size_t rows, vri_span code)
{
    double value;
    if (column->is_text) {
        const size_t number = vri_string_set_find(&column->texts, code);
        value = number == VRI_NOT_FOUND ? NAN : (double)number;
    } else if (column->meaning != VRI_PLAIN_NUMBER || !vri_parse_number(code, '.', &value)) {
        return VR_OK;
    }
    for (size_t row = 0; row < rows; row++)
        if (column->values[row] == value)
            return !vri_is_user_missing(column, value)
                       ? vri_add_missing_range(ctx, column, value, value)
                       : VR_OK;
    return VR_OK;
}

vr_status vri_declare_missing_codes(vr_context *ctx, vr_dataset *data, const char *codes)
{
    missing_code code;
    for (vri_span list = vri_span_of(codes); next_code(&list, &code);) {
        size_t first = 0, count = data->count;
        if (code.variable.length) {
            const char *name = vri_span_copy(ctx, &ctx->scratch, code.variable);
            VRI_ALLOCATED(name);
            VRI_TRY(vr_dataset_find(ctx, data, name, &first));
            count = 1;
        }
        for (size_t j = first; j < first + count; j++)
            VRI_TRY(declare(ctx, data->columns[j], data->rows, code.text));
    }
    return VR_OK;
}
