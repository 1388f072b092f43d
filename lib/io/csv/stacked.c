/* Tables that stand one under another, as when files are joined or a sheet holds two. The names of
 * the lower one would count as a row of data, so the read stops. */
#include <string.h>

#include "io/csv/table.h"

/* Each costs a search for its row in the text. */
enum { MOST_SUSPECT_COLUMNS = 16 };

/* A repeated header. */

/* A file that was joined to another keeps its byte-order mark, which hides any quotes after it. */
static vri_span without_byte_order_mark(vri_span text)
{
    const size_t mark_bytes = strlen(VRI_CSV_BYTE_ORDER_MARK);
    if (text.length < mark_bytes || memcmp(text.start, VRI_CSV_BYTE_ORDER_MARK, mark_bytes) != 0)
        return text;

    const vri_span rest = {text.start + mark_bytes, text.length - mark_bytes};
    const bool is_quoted = rest.length > 1 && *rest.start == '"';
    return is_quoted ? (vri_span){rest.start + 1, rest.length - 2} : rest;
}

/* The name as the file has it; empty if a cell that repeated it would be missing. */
static vri_span heading_of(const vri_csv *csv, size_t j)
{
    const vri_span heading = {csv->data->columns[j]->name, csv->columns[j].heading_length};
    return vri_spells_missing(heading) ? (vri_span){0} : heading;
}

static bool cell_repeats_heading(const vri_column *column, size_t row, vri_span heading)
{
    const double value = column->values[row];
    if (isnan(value))
        return false;

    /* A name such as 2020 leaves its column numeric. */
    if (!column->is_text) {
        double number;
        return vri_parse_number(heading, '.', &number) && number == value;
    }

    const vri_span cell = vri_span_of(column->texts.items[(size_t)value]);
    return vri_equal_ignoring_case(vri_trim(without_byte_order_mark(cell)), heading);
}

/* One name, or names that are all numbers, could recur by chance. */
static bool has_telling_names(const vri_csv *csv)
{
    size_t names = 0;
    bool has_word = false;

    for (size_t j = 0; j < csv->column_count; j++) {
        const vri_span heading = heading_of(csv, j);
        if (!heading.length)
            continue;

        double number;
        const bool is_word = !vri_parse_number(heading, '.', &number);
        if (is_word && !csv->data->columns[j]->is_text)
            return false; /* no cell of plain numbers repeats it */

        names++;
        has_word |= is_word;
    }
    return names > 1 && has_word;
}

static bool row_repeats_header(const vri_csv *csv, size_t row)
{
    for (size_t j = 0; j < csv->column_count; j++) {
        const vri_span heading = heading_of(csv, j);
        if (heading.length && !cell_repeats_heading(csv->data->columns[j], row, heading))
            return false;
    }
    return true;
}

vr_status vri_csv_check_repeated_header(vri_csv *csv)
{
    if (csv->options->header_rows == 1 || !has_telling_names(csv))
        return VR_OK;

    for (size_t row = 0; row < csv->data->rows; row++) {
        if (!row_repeats_header(csv, row))
            continue;

        size_t line;
        VRI_TRY(vri_csv_row_line(csv, row, &line));
        return vri_fail(
            csv->ctx, VR_ERROR_FILE,
            "line %zu repeats the header; remove it, or say header_rows=1 if it is data", line);
    }
    return VR_OK;
}

/* A second table, with names of its own. */

/* The row of a text column's last word, if there are numbers or dates below it; or 0. */
static size_t last_word_over_values(const vri_column *column, size_t rows)
{
    bool has_values = false;

    for (size_t row = rows; row--;) {
        if (isnan(column->values[row]))
            continue;

        vri_spelled spelled;
        const vri_span text = vri_span_of(column->texts.items[(size_t)column->values[row]]);
        if (!vri_read_any_value(text, &spelled))
            return has_values ? row : 0;
        has_values = true;
    }
    return 0;
}

static vr_status check_for_names(const vri_csv *csv, size_t row)
{
    const vri_csv_record record = vri_csv_record_at(&csv->text, vri_csv_row_start(csv, row));
    const vri_csv_record below = vri_csv_record_at(&csv->text, record.next);

    const bool stands_apart = record.follows_blank_line && !below.follows_blank_line;
    const bool is_names = record.filled > 1 && !record.values && !record.missing_words;
    if (!stands_apart || !is_names)
        return VR_OK;

    const size_t line = vri_csv_line_number(&csv->text, record.start);
    return vri_fail(csv->ctx, VR_ERROR_FILE,
                    "line %zu looks like the header of another table; say skip=%zu to read that "
                    "table, skip_end= to leave it out, or empty_rows=no if the line is data",
                    line, line - 1);
}

vr_status vri_csv_check_second_table(const vri_csv *csv)
{
    if (csv->options->empty_rows)
        return VR_OK;

    size_t suspects = 0;
    for (size_t j = 0; j < csv->column_count && suspects < MOST_SUSPECT_COLUMNS; j++) {
        const vri_column *column = csv->data->columns[j];
        const bool holds_codes = csv->columns[j].is_literal || csv->columns[j].type.kept_note;
        if (!column->is_text || holds_codes)
            continue;

        const size_t row = last_word_over_values(column, csv->data->rows);
        if (row) {
            VRI_TRY(check_for_names(csv, row));
            suspects++;
        }
    }
    return VR_OK;
}
