/* What stands under a table and is not data: notes, and totals. */
#include <string.h>

#include "io/csv.h"

enum { TAIL = 32, FEWEST_ADDENDS = 3 };

static void keep_rows(vri_csv *csv, size_t rows)
{
    csv->data->rows = rows;
    while (csv->chunk_count > 1 && csv->chunks[csv->chunk_count - 1].first_row >= rows)
        csv->chunk_count--;
    vri_csv_chunk *last = &csv->chunks[csv->chunk_count - 1];
    last->rows = rows - last->first_row;
}

/* Where each of the last rows starts, with any blank lines before it; returns their number. */
static size_t find_tail(const vri_csv *csv, const char **starts)
{
    const size_t rows = csv->data->rows, count = vri_min_size(rows, TAIL);
    const vri_csv_chunk *chunk = &csv->chunks[csv->chunk_count - 1];
    while (chunk > csv->chunks && chunk->first_row >= rows - count)
        chunk--;
    const char *at = chunk->start;
    for (size_t row = chunk->first_row; row < rows; row++) {
        if (row >= rows - count)
            starts[row - (rows - count)] = at;
        at = vri_csv_after_record(csv, vri_csv_skip_blank_lines(csv, at));
    }
    return count;
}

/* Lines of one cell, set off from the table by an empty line that is not the file's habit. */
static size_t count_notes(const vri_csv *csv, const char **starts, size_t count)
{
    size_t notes = 0;
    for (size_t i = count; i-- > 0;) {
        const vri_csv_record r = vri_csv_record_at(csv, starts[i]);
        if (r.filled > 1 || (r.values && r.cells >= csv->columns) || !r.filled || r.first)
            return r.values && (!r.after_blank || !i) ? notes : 0;
        if (r.after_blank || (*r.start == '#' && r.cells < csv->columns))
            notes = count - i;
    }
    return 0;
}

static bool names_totals(vri_span text)
{
    static const char *const words[] = {"total", "totals",  "grand total", "subtotal",
                                        "sum",   "average", "mean",        "gesamt",
                                        "summe", "totale",  "totaal",      "итого"};
    for (size_t i = 0; i < VRI_COUNT_OF(words); i++) {
        const vri_span word = vri_span_of(words[i]);
        if (text.length >= word.length &&
            vri_equal_ignoring_case((vri_span){text.start, word.length}, word)) {
            const vri_span rest =
                vri_trim((vri_span){text.start + word.length, text.length - word.length});
            if (!rest.length || *rest.start == ':' || *rest.start == '(')
                return true;
        }
    }
    return false;
}

static vr_status ask_about_totals(const vri_csv *csv, size_t line)
{
    return vri_fail(csv->ctx, VR_ERROR_FILE,
                    "line %zu looks like a row of totals; say totals_row=yes to leave it out, or "
                    "totals_row=no if it is data",
                    line);
}

static bool is_totals_row(const vri_csv *csv, const vri_csv_record *r)
{
    vri_csv_cell cell = {.next = r->start};
    for (size_t j = 0; r->values && j < r->cells; j++) {
        cell = vri_csv_cell_at(csv, cell.next);
        if (names_totals(cell.text))
            return true;
    }
    return false;
}

vr_status vri_csv_trim_end(vri_csv *csv)
{
    const size_t rows = csv->data->rows, skipped = (size_t)csv->options->skip_end;
    if (skipped > rows)
        return vri_fail(csv->ctx, VR_ERROR_ARGUMENT, "skip_end is %zu, but there are only %zu rows",
                        skipped, rows);
    keep_rows(csv, rows - skipped);
    const char *starts[TAIL] = {0};
    const size_t count = find_tail(csv, starts);
    size_t dropped = skipped || csv->keeps_blank_lines ? 0 : count_notes(csv, starts, count);
    if (dropped < count) {
        const vri_csv_record last = vri_csv_record_at(csv, starts[count - dropped - 1]);
        if (!csv->options->totals_row && is_totals_row(csv, &last))
            return ask_about_totals(csv, vri_csv_line_number(csv, last.start));
        dropped += csv->options->totals_row == VR_YES;
    }
    if (!dropped)
        return VR_OK;
    keep_rows(csv, csv->data->rows - dropped);
    return vri_read_note(
        csv->ctx, csv->data, "From line %zu on, notes or totals were left out.",
        vri_csv_line_number(csv, vri_csv_skip_blank_lines(csv, starts[count - dropped])));
}

/* Whether the last value is the sum of those above it, but for rounding. */
static bool ends_in_sum(const double *values, size_t rows)
{
    double sum = 0, largest = 0;
    size_t addends = 0;
    for (size_t row = 0; row + 1 < rows; row++)
        if (fabs(values[row]) > 0)
            sum += values[row], largest = fmax(largest, fabs(values[row])), addends++;
    return addends >= FEWEST_ADDENDS && fabs(sum) > largest &&
           fabs(values[rows - 1] - sum) <= 1e-6 * fabs(sum);
}

vr_status vri_csv_check_sums(vri_csv *csv)
{
    const vr_dataset *data = csv->data;
    size_t sums = 0, gaps = 0, line;
    if (csv->options->totals_row || data->rows <= FEWEST_ADDENDS)
        return VR_OK;
    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        if (isnan(column->values[data->rows - 1]))
            gaps++;
        else if (!column->is_text && ends_in_sum(column->values, data->rows))
            sums++;
        else
            return VR_OK;
    }
    if (!sums || sums + gaps < 2)
        return VR_OK;
    VRI_TRY(vri_csv_row_line(csv, data->rows - 1, &line));
    return ask_about_totals(csv, line);
}
