/* Writes a Stata file, through ReadStat. */
#include <readstat.h>

#include "io/readstat/format.h"
#include "io/readstat/write.h"

enum {
    FILE_VERSION = 118, /* that of Stata 14, the first in UTF-8 */
    TAG_COUNT = 26,     /* the missing values .a to .z */
    NO_TAG = 0,
    LARGEST_LABELLED = 2000000000
};

typedef struct stata_writer {
    vr_context *ctx;
    const vr_dataset *data;
    readstat_writer_t *out;
    vri_time_scale *scales; /* by column */
} stata_writer;

/* `column` is the one at fault, or NULL. */
static vr_status check(const stata_writer *w, const vri_column *column, readstat_error_t error)
{
    if (error == READSTAT_OK)
        return VR_OK;
    if (column)
        return vri_cannot_hold(w->ctx, VRI_FILE_DTA, column, readstat_error_message(error));

    return vri_fail(w->ctx, VR_ERROR_DATA, "the Stata format cannot hold the dataset: %s",
                    readstat_error_message(error));
}

static size_t missing_range_of(const vri_column *column, double value)
{
    for (size_t i = 0; i < column->missing_count; i++)
        if (value >= column->missing[i].low && value <= column->missing[i].high)
            return i;

    return VRI_NOT_FOUND;
}

/* The letter of the missing value that takes the place of a user-missing code. */
static char tag_of(const vri_column *column, double value)
{
    const size_t range = missing_range_of(column, value);
    if (range == VRI_NOT_FOUND)
        return NO_TAG;

    return (char)('a' + vri_min_size(range, TAG_COUNT - 1));
}

/* A range shares one tag, which cannot take the label of one value in it. */
static bool has_own_tag(const vri_column *column, double value)
{
    const size_t range = missing_range_of(column, value);
    return range < TAG_COUNT && column->missing[range].low == column->missing[range].high;
}

static vr_status add_labels(const stata_writer *w, size_t j, readstat_variable_t *variable)
{
    const vri_column *column = w->data->columns[j];
    readstat_label_set_t *set = readstat_add_label_set(w->out, READSTAT_TYPE_INT32, column->name);

    for (size_t i = 0; i < column->label_count; i++) {
        const vri_label label = column->labels[i];
        const double value = vri_time_to_file(&w->scales[j], label.value);
        if (column->is_text || value != floor(value) || fabs(value) > LARGEST_LABELLED)
            return vri_cannot_hold(w->ctx, VRI_FILE_DTA, column,
                                   "only whole numbers can have labels; write .sav");

        if (has_own_tag(column, label.value))
            readstat_label_tagged_value(set, tag_of(column, label.value), label.text);
        else
            readstat_label_int32_value(set, (int32_t)value, label.text);
    }

    readstat_variable_set_label_set(variable, set);
    return VR_OK;
}

static vr_status add_variable(const stata_writer *w, size_t j)
{
    const vri_column *column = w->data->columns[j];
    readstat_variable_t *variable;

    if (column->is_text) {
        const size_t width = vri_text_width(column);
        variable = readstat_add_variable(w->out, column->name, READSTAT_TYPE_STRING, width);
        w->scales[j] = vri_time_scale_of(VRI_FILE_DTA, VRI_PLAIN_NUMBER);
    } else {
        const vri_written_format format = vri_choose_format(column, w->data->rows, VRI_FILE_DTA);
        variable = readstat_add_variable(w->out, column->name, READSTAT_TYPE_DOUBLE, 0);
        readstat_variable_set_format(variable, format.text);
        w->scales[j] = format.scale;
    }

    readstat_variable_set_label(variable, column->label);
    return column->label_count > 0 ? add_labels(w, j, variable) : VR_OK;
}

static readstat_error_t insert_value(const stata_writer *w, size_t j, double value)
{
    const vri_column *column = w->data->columns[j];
    const readstat_variable_t *variable = readstat_get_variable(w->out, (int)j);
    const char tag = tag_of(column, value);

    /* Text has only one missing value, the empty one. */
    if (isnan(value) || (tag != NO_TAG && column->is_text))
        return readstat_insert_missing_value(w->out, variable);
    if (tag != NO_TAG)
        return readstat_insert_tagged_missing_value(w->out, variable, tag);
    if (column->is_text)
        return readstat_insert_string_value(w->out, variable, vri_text_of(column, value));

    return readstat_insert_double_value(w->out, variable, vri_time_to_file(&w->scales[j], value));
}

static vr_status write_row(const stata_writer *w, size_t row)
{
    VRI_TRY(check(w, NULL, readstat_begin_row(w->out)));

    for (size_t j = 0; j < w->data->count; j++) {
        const vri_column *column = w->data->columns[j];
        VRI_TRY(check(w, column, insert_value(w, j, column->values[row])));
    }
    return check(w, NULL, readstat_end_row(w->out));
}

/* The file remembers a failure, and reports its cause when it is flushed. */
static ssize_t put_bytes(const void *bytes, size_t count, void *user)
{
    vri_write_span(user, (vri_span){.start = bytes, .length = count});
    return (ssize_t)count;
}

static void free_writer(void *out)
{
    readstat_writer_free(out);
}

vr_status vri_write_stata(vr_context *ctx, const vr_dataset *data, vri_writer *out)
{
    vri_time_scale *scales = VRI_SCRATCH(ctx, vri_time_scale, data->count);
    VRI_ALLOCATED(scales);

    const stata_writer w = {
        .ctx = ctx, .data = data, .out = readstat_writer_init(), .scales = scales};
    VRI_TRY(vri_defer(ctx, free_writer, w.out));
    readstat_set_data_writer(w.out, put_bytes);
    readstat_writer_set_file_format_version(w.out, FILE_VERSION);

    for (size_t j = 0; j < data->count; j++)
        VRI_TRY(add_variable(&w, j));

    VRI_TRY(check(&w, NULL, readstat_begin_writing_dta(w.out, out, (long)data->rows)));
    for (size_t j = 0; j < data->count; j++) {
        const readstat_variable_t *variable = readstat_get_variable(w.out, (int)j);
        VRI_TRY(check(&w, data->columns[j], readstat_validate_variable(w.out, variable)));
    }

    for (size_t row = 0; row < data->rows; row++) {
        if (row % VRI_ROWS_BETWEEN_PROGRESS == 0)
            VRI_TRY(vri_progress(ctx, "writing the file", (double)row / (double)data->rows));
        VRI_TRY(write_row(&w, row));
    }
    return check(&w, NULL, readstat_end_writing(w.out));
}
