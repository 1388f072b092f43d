/* What stands under a table and is not data: notes, and totals. */
#include <string.h>

#include "io/csv.h"
#include "io/spelling.h"

enum { TAIL = 32, FEWEST_ADDENDS = 3, LABEL_COLUMNS = 4 /* the first few may name a total */ };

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

/* Such as "Total sales", "North Total" or "All", which are totals only if the numbers agree. */
static bool hints_at_totals(const char *text)
{
    const char *last_word = strrchr(text, ' ');
    return after_word(vri_span_of(text), last_word ? SUM_WORDS : SUM_WORDS ",all,overall").start ||
           (last_word && after_word(vri_span_of(last_word + 1), SUM_WORDS).start);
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

/* Shortens the tail by its last rows of totals, and any lone words under them. */
static vr_status trim_totals(const vri_csv *csv, const char **starts, size_t *kept)
{
    const size_t count = *kept;
    for (size_t i = count; csv->options->totals_row != VR_NO && i-- > 0;) {
        const vri_csv_record r = vri_csv_record_at(csv, starts[i]);
        if (is_totals_row(csv, &r)) {
            if (!csv->options->totals_row)
                return ask_about_totals(csv, vri_csv_line_number(csv, r.start));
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
    const char *starts[TAIL] = {0};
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

/* Whether a value is the sum of those in the rows [from, to), but for rounding. */
static bool is_sum(const vri_column *column, size_t row, size_t from, size_t to, size_t fewest)
{
    const double *values = column->values;
    double sum = 0, largest = 0;
    size_t addends = 0;
    for (size_t i = from; !column->is_text && i < to; i++)
        if (fabs(values[i]) > 0)
            sum += values[i], largest = fmax(largest, fabs(values[i])), addends++;
    return addends >= fewest && fabs(sum) > largest && fabs(values[row] - sum) <= 1e-6 * fabs(sum);
}

/* Every number in the last row is a sum, and there is a second sign of it. */
static bool ends_in_sums(const vr_dataset *data)
{
    const size_t last = data->rows - 1;
    size_t sums = 0, gaps = 0;
    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        if (isnan(column->values[last]))
            gaps++;
        else if (is_sum(column, last, 0, last, FEWEST_ADDENDS))
            sums++;
        else if (!column->is_text)
            return false;
    }
    return sums && sums + gaps >= 2;
}

/* Half of its numbers are enough, since a row of totals may also hold a year or a mean. */
static bool is_mostly_sums(const vr_dataset *data, size_t row, size_t from, size_t to)
{
    size_t sums = 0, numbers = 0;
    for (size_t j = 0; j < data->count; j++) {
        numbers += !data->columns[j]->is_text && !isnan(data->columns[j]->values[row]);
        sums += is_sum(data->columns[j], row, from, to, 2);
    }
    return sums && 2 * sums >= numbers;
}

/* The first row whose label hints at totals, and that sums the rows since the last such label, or
 * stands on top and sums those up to the next; else VRI_NOT_FOUND. */
static size_t find_labelled_sum(const vr_dataset *data, const vri_column *labels, const bool *hints)
{
    for (size_t row = 0, from = 0; row <= data->rows; row++) {
        const bool within = row < data->rows;
        if (within && (isnan(labels->values[row]) || !hints[(size_t)labels->values[row]]))
            continue;
        if (from == 1 && is_mostly_sums(data, 0, from, row))
            return 0;
        if (within && is_mostly_sums(data, row, from, row))
            return row;
        if (within && row - from > 1 && from > 1)
            break; /* a second label with no sum: it is a category, which may agree by chance */
        from = row + 1;
    }
    return VRI_NOT_FOUND;
}

vr_status vri_csv_check_sums(vri_csv *csv)
{
    const vr_dataset *data = csv->data;
    if (csv->options->totals_row == VR_NO || data->rows <= FEWEST_ADDENDS)
        return VR_OK;
    size_t row = !csv->options->totals_row && ends_in_sums(data) ? data->rows - 1 : VRI_NOT_FOUND;
    for (size_t j = 0; row == VRI_NOT_FOUND && j < vri_min_size(data->count, LABEL_COLUMNS); j++) {
        const vri_column *column = data->columns[j];
        if (!column->is_text || !column->texts.count)
            continue;
        bool *hints = VRI_SCRATCH(csv->ctx, bool, column->texts.count), any = false;
        VRI_ALLOCATED(hints);
        for (size_t i = 0; i < column->texts.count; i++) {
            hints[i] = hints_at_totals(column->texts.items[i]);
            any |= hints[i];
        }
        row = any ? find_labelled_sum(data, column, hints) : row;
    }
    if (row == VRI_NOT_FOUND)
        return VR_OK;
    size_t line;
    VRI_TRY(vri_csv_row_line(csv, row, &line));
    if (row + 1 == data->rows && !csv->options->totals_row)
        return ask_about_totals(csv, line);
    return vri_fail(csv->ctx, VR_ERROR_FILE,
                    "line %zu looks like a total of other rows; say totals_row=no to read every "
                    "row, and leave out any totals with filter=",
                    line);
}
