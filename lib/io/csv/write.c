#include <string.h>

#include "expression/calendar.h"
#include "io/csv/csv.h"
#include "io/spelling.h"

enum { ROWS_A_REPORT = 4096 };

bool vri_csv_is_missing(vri_span text)
{
    static const char words[][8] = {"NA",     "N/A",   "n/a",    "NaN",     "nan",     "NULL",
                                    "null",   ".",     "#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                    "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"};
    const size_t n = text.length;
    if (!n || n >= sizeof *words || !strchr("Nn.#", *text.start))
        return !n;
    for (size_t i = 0; i < VRI_COUNT_OF(words); i++)
        if (words[i][n - 1] && !words[i][n] && !memcmp(words[i], text.start, n))
            return true;
    return false;
}

/* Quotes keep the text NA from being missing, and the name 2024 from being data. */
static void write_text(vri_writer *out, const char *text, char separator, bool is_name)
{
    double number;
    const vri_span span = vri_span_of(text);
    if (vri_csv_is_missing(span) || (is_name && vri_parse_number(span, '.', &number)))
        vri_write_csv_cell(out, text, true);
    else
        vri_write_csv_text(out, text, separator);
}

static void write_number(vri_writer *out, double value, bool decimal_comma, char separator)
{
    vri_number_text number = vri_number_exact(value);
    char *point = decimal_comma ? strchr(number.text, '.') : NULL;
    if (point)
        *point = ',';
    const char *quote = point && separator == ',' ? "\"" : "";
    vri_write(out, quote);
    vri_write(out, isinf(value) ? (value > 0 ? "Inf" : "-Inf") : number.text);
    vri_write(out, quote);
}

/* Whether the column could be taken for numbers or dates. A doubt must not be hidden by quotes. */
static bool needs_marking(const vri_column *column)
{
    vri_spelled spelled;
    for (size_t i = 0; column->is_text && !column->doubt && i < column->texts.count; i++)
        if (vri_read_any_value(vri_trim(vri_span_of(column->texts.items[i])), &spelled))
            return true;
    return false;
}

/* False if the cell is left empty. */
static bool write_cell(vri_writer *out, const vri_column *column, double value, bool marked,
                       const vr_write_options *opt, char separator)
{
    if (isnan(value) || (!opt->keep_missing_codes && vri_is_user_missing(column, value)))
        return false;
    const char *label = opt->value_labels ? vri_value_label(column, value) : NULL;
    if (marked)
        vri_write_csv_cell(out, label ? label : column->texts.items[(size_t)value], true);
    else if (label)
        write_text(out, label, separator, false);
    else if (column->is_text)
        write_text(out, column->texts.items[(size_t)value], separator, false);
    else if (column->meaning != VRI_PLAIN_NUMBER)
        vri_write(out, vri_format_moment(value, column->meaning).text);
    else
        write_number(out, value, opt->decimal == VR_DECIMAL_COMMA, separator);
    return true;
}

vr_status vri_csv_write(vr_context *ctx, const vr_dataset *data, const vr_write_options *opt,
                        vri_writer *out)
{
    const int32_t usual =
        opt->decimal == VR_DECIMAL_COMMA ? VR_SEPARATOR_SEMICOLON : VR_SEPARATOR_COMMA;
    const char separator = VRI_SEPARATORS[opt->separator ? opt->separator : usual];
    bool *marked = VRI_SCRATCH(ctx, bool, data->count);
    VRI_ALLOCATED(marked);
    for (size_t j = 0; j < data->count; j++) {
        marked[j] = needs_marking(data->columns[j]);
        vri_write_repeated(out, separator, j > 0);
        if (marked[j])
            vri_write_csv_cell(out, data->columns[j]->name, true);
        else /* the spaces in a lone name must not be taken for separators */
            write_text(
                out, data->columns[j]->name,
                (char)(data->count == 1 && strchr(data->columns[j]->name, ' ') ? ' ' : separator),
                true);
    }
    vri_write(out, "\n");
    for (size_t row = 0; row < data->rows && !out->failed; row++) {
        if (row % ROWS_A_REPORT == 0)
            VRI_TRY(vri_progress(ctx, "writing the file", (double)row / (double)data->rows));
        bool filled = false;
        for (size_t j = 0; j < data->count; j++) {
            vri_write_repeated(out, separator, j > 0);
            filled |= write_cell(out, data->columns[j], data->columns[j]->values[row], marked[j],
                                 opt, separator);
        }
        vri_write(out, filled ? "\n" : "\"\"\n"); /* or readers would pass over the row */
    }
    return VR_OK;
}
