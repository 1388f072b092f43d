/* The option missing_codes: a list of CODE, for every variable, and VARIABLE=CODE. */
#include <string.h>

#include "io/read.h"

typedef struct missing_code {
    vri_span variable; /* empty for all */
    vri_span text;
} missing_code;

/* Takes the next code off the front of the list. False at its end. */
static bool next_code(vri_span *list, missing_code *code)
{
    vri_span item;
    if (!vri_next_item(list, ',', &item))
        return false;

    const char *equals = memchr(item.start, '=', item.length);
    if (!equals || equals == item.start) {
        *code = (missing_code){.text = item};
        return true;
    }

    const size_t name_length = (size_t)(equals - item.start);
    *code = (missing_code){
        .variable = vri_trim((vri_span){item.start, name_length}),
        .text = vri_trim((vri_span){equals + 1, item.length - name_length - 1}),
    };
    return true;
}

bool vri_is_missing_code(const char *codes, vri_span variable, vri_span text)
{
    if (!codes)
        return false;

    vri_span list = vri_span_of(codes);
    for (missing_code code; next_code(&list, &code);) {
        const bool is_same_text =
            code.text.length == text.length && !memcmp(code.text.start, text.start, text.length);
        if (is_same_text &&
            (!code.variable.length || vri_equal_ignoring_case(code.variable, variable)))
            return true;
    }
    return false;
}

vr_status vri_add_missing_range(vr_context *ctx, vri_column *column, double low, double high)
{
    VRI_TRY(VRI_GROW(ctx, &column->pool, column->missing, column->missing_count + 1));
    column->missing[column->missing_count++] = (vri_missing_range){.low = low, .high = high};
    return VR_OK;
}

/* What the column would hold for this code; NaN if it cannot hold it. */
static double value_of_code(const vri_column *column, vri_span code)
{
    if (column->is_text) {
        const size_t number = vri_string_set_find(&column->texts, code);
        return number == VRI_NOT_FOUND ? NAN : (double)number;
    }

    double value;
    const bool is_number = vri_parse_number(code, '.', &value);
    return is_number && column->meaning == VRI_PLAIN_NUMBER ? value : NAN;
}

/* Makes the code user-missing in the column, if it occurs there. */
static vr_status declare_code(vr_context *ctx, vri_column *column, size_t rows, vri_span code)
{
    const double value = value_of_code(column, code);
    if (isnan(value) || vri_is_user_missing(column, value))
        return VR_OK;

    for (size_t row = 0; row < rows; row++)
        if (column->values[row] == value)
            return vri_add_missing_range(ctx, column, value, value);
    return VR_OK;
}

vr_status vri_declare_missing_codes(vr_context *ctx, vr_dataset *data, const char *codes)
{
    vri_span list = vri_span_of(codes);

    for (missing_code code; next_code(&list, &code);) {
        size_t first = 0;
        size_t end = data->count;
        if (code.variable.length) {
            const char *name = vri_span_copy(ctx, &ctx->scratch, code.variable);
            VRI_ALLOCATED(name);
            VRI_TRY(vr_dataset_find(ctx, data, name, &first));
            end = first + 1;
        }

        for (size_t j = first; j < end; j++)
            VRI_TRY(declare_code(ctx, data->columns[j], data->rows, code.text));
    }
    return VR_OK;
}
