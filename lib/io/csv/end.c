/* What stands under a table and is not data: notes, and totals. */
#include <string.h>

#include "io/csv/csv.h"
#include "io/spelling.h"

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
    const size_t rows = csv->data->rows, count = vri_min_size(rows, VRI_CSV_TAIL);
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

/* What follows the first of the comma-separated words that begins the text; else a NULL start. */
static vri_span after_word(vri_span text, const char *words)
{
    for (vri_span list = vri_span_of(words), word; vri_next_item(&list, ',', &word);)
        if (text.length >= word.length &&
            vri_equal_ignoring_case((vri_span){text.start, word.length}, word) &&
            (text.length == word.length || strchr(" :(", text.start[word.length])))
            return vri_trim((vri_span){text.start + word.length, text.length - word.length});
    return (vri_span){0};
}

static bool has_word_under_value(const vri_csv *csv, const char *row, const char *above)
{
    vri_csv_cell cell = {.next = row}, upper = {.next = above};
    while (!cell.last && !upper.last) {
        vri_spelled spelled;
        cell = vri_csv_cell_at(csv, cell.next), upper = vri_csv_cell_at(csv, upper.next);
        if (!vri_csv_is_missing(cell.text) && vri_read_any_value(upper.text, &spelled))
            return true;
    }
    return false;
}

/* Remarks right under the table: rows of a few words, that begin with "Source:" or the like, or
 * that are strewn over its columns of values and leave the first column empty. */
static size_t count_remarks(const vri_csv *csv, const char **starts, size_t count)
{
    size_t top = count;
    for (; top; top--) {
        const vri_csv_record r = vri_csv_record_at(csv, starts[top - 1]);
        if (r.values || r.absent || !r.filled || 2 * r.filled > csv->columns)
            break;
    }
    if (!top)
        return 0;
    const vri_csv_record data = vri_csv_record_at(csv, starts[top - 1]);
    for (size_t i = top; data.values && i < count; i++) {
        const vri_csv_record r = vri_csv_record_at(csv, starts[i]);
        const vri_span rest = after_word(r.opening, "source,sources,note,notes,quelle");
        if (rest.length && *rest.start == ':' && r.first <= data.first)
            return count - i;
        if (count - top > 1 && csv->columns > 2 && r.first > data.first &&
            has_word_under_value(csv, r.start, data.start))
            return count - top;
    }
    return 0;
}

#define SUM_WORDS "total,totals,grand total,subtotal,sum,gesamt,summe,totale,totaal,итого"

static bool names_totals(vri_span text)
{
    const vri_span rest = after_word(text, SUM_WORDS ",average,mean");
    return rest.start && (!rest.length || *rest.start == ':' || *rest.start == '(');
}

bool vri_csv_hints_at_totals(const char *text)
{
    const char *last_word = strrchr(text, ' ');
    return after_word(vri_span_of(text), last_word ? SUM_WORDS : SUM_WORDS ",all,overall").start ||
           (last_word && after_word(vri_span_of(last_word + 1), SUM_WORDS).start);
}

vr_status vri_csv_ask_about_totals(const vri_csv *csv, size_t line)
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

/* Shortens the tail by its last rows of totals, and any lone words under them. */
static vr_status trim_totals(const vri_csv *csv, const char **starts, size_t *kept)
{
    const size_t count = *kept;
    for (size_t i = count; csv->options->totals_row != VR_NO && i-- > 0;) {
        const vri_csv_record r = vri_csv_record_at(csv, starts[i]);
        if (is_totals_row(csv, &r)) {
            if (!csv->options->totals_row)
                return vri_csv_ask_about_totals(csv, vri_csv_line_number(csv, r.start));
            *kept = i;
        } else if (r.values || r.filled > 1 || *kept < count) {
            break;
        }
    }
    *kept -= count && *kept == count && csv->options->totals_row == VR_YES;
    return VR_OK;
}

vr_status vri_csv_trim_end(vri_csv *csv)
{
    const size_t rows = csv->data->rows, skipped = (size_t)csv->options->skip_end;
    if (skipped > rows)
        return vri_fail(csv->ctx, VR_ERROR_ARGUMENT, "skip_end is %zu, but there are only %zu rows",
                        skipped, rows);
    keep_rows(csv, rows - skipped);
    const char *starts[VRI_CSV_TAIL] = {0};
    const size_t count = find_tail(csv, starts);
    size_t kept = count;
    if (!skipped && !csv->keeps_blank_lines) {
        kept -= count_notes(csv, starts, kept);
        kept -= count_remarks(csv, starts, kept);
    }
    VRI_TRY(trim_totals(csv, starts, &kept));
    const size_t dropped = count - kept;
    if (!dropped)
        return VR_OK;
    keep_rows(csv, csv->data->rows - dropped);
    return vri_read_note(csv->ctx, csv->data, "From line %zu on, notes or totals were left out.",
                         vri_csv_line_number(csv, vri_csv_skip_blank_lines(csv, starts[kept])));
}
