/* Writes a dataset as CSV that the reader gives back unchanged. */
#include <string.h>

#include "expression/calendar.h"
#include "io/csv/csv.h"
#include "io/spelling.h"

enum { ROWS_BETWEEN_PROGRESS = 4096 };

typedef struct csv_writer {
    vri_writer *out;
    const vr_write_options *options;
    char separator;
    bool *is_quoted; /* by column: its name and all its cells are */
} csv_writer;

/* Quotes keep the text NA from being missing. */
static void write_text(vri_writer *out, const char *text, char separator)
{
    if (vri_spells_missing(vri_span_of(text)))
        vri_write_csv_cell(out, text, true);
    else
        vri_write_csv_text(out, text, separator);
}

static void write_number(const csv_writer *writer, double value)
{
    if (isinf(value)) {
        vri_write(writer->out, value > 0 ? "Inf" : "-Inf");
        return;
    }

    vri_number_text number = vri_number_exact(value);
    char *mark = writer->options->decimal == VR_DECIMAL_COMMA ? strchr(number.text, '.') : NULL;
    if (mark)
        *mark = ',';

    const char *quote = mark && writer->separator == ',' ? "\"" : "";
    vri_write(writer->out, quote);
    vri_write(writer->out, number.text);
    vri_write(writer->out, quote);
}

/* Whether a text column could be taken for numbers or dates. Quotes must not hide a problem. */
static bool needs_quoting(const vri_column *column)
{
    if (!column->is_text || column->read_problem)
        return false;

    for (size_t i = 0; i < column->texts.count; i++) {
        vri_spelled spelled;
        if (vri_read_any_value(vri_trim(vri_span_of(column->texts.items[i])), &spelled))
            return true;
    }
    return false;
}

static void write_header(const csv_writer *writer, const vr_dataset *data)
{
    for (size_t j = 0; j < data->count; j++) {
        const char *name = data->columns[j]->name;
        if (j)
            vri_write_repeated(writer->out, writer->separator, 1);

        /* The name 2024 must not be taken for data, nor the spaces in a lone name for separators.
         */
        double number;
        const bool is_number = vri_parse_number(vri_span_of(name), '.', &number);
        const bool may_be_cut = data->count == 1 && strchr(name, ' ');
        if (writer->is_quoted[j] || is_number || may_be_cut)
            vri_write_csv_cell(writer->out, name, true);
        else
            write_text(writer->out, name, writer->separator);
    }
    vri_write(writer->out, "\n");
}

/* False if the cell is left empty. */
static bool write_cell(const csv_writer *writer, const vri_column *column, double value,
                       bool is_quoted)
{
    const vr_write_options *options = writer->options;
    if (isnan(value) || (!options->keep_missing_codes && vri_is_user_missing(column, value)))
        return false;

    const char *text = options->value_labels ? vri_value_label(column, value) : NULL;
    if (!text && column->is_text)
        text = column->texts.items[(size_t)value];

    if (is_quoted)
        vri_write_csv_cell(writer->out, text, true);
    else if (text)
        write_text(writer->out, text, writer->separator);
    else if (column->meaning != VRI_PLAIN_NUMBER)
        vri_write(writer->out, vri_format_moment(value, column->meaning).text);
    else
        write_number(writer, value);
    return true;
}

static void write_row(const csv_writer *writer, const vr_dataset *data, size_t row)
{
    bool is_filled = false;
    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        if (j)
            vri_write_repeated(writer->out, writer->separator, 1);
        is_filled |= write_cell(writer, column, column->values[row], writer->is_quoted[j]);
    }

    /* Readers would pass over a row of nothing but separators. */
    vri_write(writer->out, is_filled ? "\n" : "\"\"\n");
}

vr_status vri_csv_write(vr_context *ctx, const vr_dataset *data, const vr_write_options *options,
                        vri_writer *out)
{
    const int32_t usual_separator =
        options->decimal == VR_DECIMAL_COMMA ? VR_SEPARATOR_SEMICOLON : VR_SEPARATOR_COMMA;
    const csv_writer writer = {
        .out = out,
        .options = options,
        .separator = VRI_SEPARATORS[options->separator ? options->separator : usual_separator],
        .is_quoted = VRI_SCRATCH(ctx, bool, data->count),
    };
    VRI_ALLOCATED(writer.is_quoted);

    for (size_t j = 0; j < data->count; j++)
        writer.is_quoted[j] = needs_quoting(data->columns[j]);
    write_header(&writer, data);

    for (size_t row = 0; row < data->rows && !out->failed; row++) {
        if (row % ROWS_BETWEEN_PROGRESS == 0)
            VRI_TRY(vri_progress(ctx, "writing the file", (double)row / (double)data->rows));
        write_row(&writer, data, row);
    }
    return VR_OK;
}
