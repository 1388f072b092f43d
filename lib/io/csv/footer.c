/* What stands under the table: the rows that the options leave out, and notes. */
#include <string.h>

#include "io/csv/table.h"

/* Such as "Source: our survey". */
static bool starts_with_note_word(vri_span text)
{
    static const char *const words[] = {"source", "sources", "note", "notes", "quelle"};

    const char *colon = text.length ? memchr(text.start, ':', text.length) : NULL;
    if (!colon)
        return false;

    const vri_span word = vri_trim((vri_span){text.start, (size_t)(colon - text.start)});
    for (size_t i = 0; i < VRI_COUNT_OF(words); i++)
        if (vri_equal_ignoring_case(word, vri_span_of(words[i])))
            return true;
    return false;
}

/* Whether a line's separators are punctuation: they have spaces after them, and the table's do not.
 */
static bool is_sentence(const vri_csv *csv, const vri_csv_record *line)
{
    if (!vri_csv_is_prose(&csv->text, line))
        return false;

    const vri_csv_record first_row = vri_csv_record_at(&csv->text, csv->body);
    return !vri_csv_is_prose(&csv->text, &first_row);
}

/* Whether a line says that it is a note, and does not fill the table's columns as a row would. */
static bool is_marked_as_note(const vri_csv *csv, const vri_csv_record *line)
{
    if (line->cells < csv->column_count && *line->start == '#')
        return true;

    const bool is_bare_word =
        line->first_text.length && line->first_text.start[line->first_text.length - 1] == ':';
    const size_t cells_of_note = is_bare_word ? 2 : 1;
    const bool is_one_text = line->filled <= cells_of_note || is_sentence(csv, line);
    const bool is_unlike_row = line->cells != csv->column_count || (!line->values && is_one_text);
    return is_unlike_row && starts_with_note_word(line->first_text);
}

/* Whether a line has one cell of text, in the table's first column; or is a sentence that does not
 * fit the columns. */
static bool is_lone_text(const vri_csv *csv, const vri_csv_record *line, size_t table_margin)
{
    if (line->cells != csv->column_count && is_sentence(csv, line))
        return true;

    const bool is_short = line->cells < csv->column_count;
    const bool is_text = !line->values && !line->missing_words;
    return line->filled == 1 && line->margin <= table_margin && (is_text || is_short);
}

/* The last lines are notes from the first that is marked as one or follows an empty line, provided
 * that nothing below it has cells in the table's other columns. */
static size_t count_notes(const vri_csv *csv)
{
    vri_csv_record tail[VRI_CSV_TAIL_ROWS];
    const size_t count = vri_min_size(csv->data->rows, VRI_CSV_TAIL_ROWS);
    size_t table_margin = SIZE_MAX;

    const char *at = vri_csv_row_start(csv, csv->data->rows - count);
    for (size_t i = 0; i < count; i++) {
        tail[i] = vri_csv_record_at(&csv->text, at);
        if (tail[i].filled > 1)
            table_margin = vri_min_size(table_margin, tail[i].margin);
        at = tail[i].next;
    }

    size_t sure_rows = count;
    while (sure_rows && (is_marked_as_note(csv, &tail[sure_rows - 1]) ||
                         is_lone_text(csv, &tail[sure_rows - 1], table_margin)))
        sure_rows--;
    if (!sure_rows)
        return 0;

    /* An empty line tells nothing where the rows have them too, or among rows of mere words. */
    const vri_csv_record *last_row = &tail[sure_rows - 1];
    const bool is_double_spaced =
        sure_rows > 1 && last_row->follows_blank_line && tail[sure_rows - 2].follows_blank_line;

    for (size_t i = sure_rows; i < count; i++) {
        const bool is_unlike_rows = last_row->values || tail[i].cells < csv->column_count;
        const bool stands_apart = tail[i].follows_blank_line && !is_double_spaced && is_unlike_rows;
        if (stands_apart || is_marked_as_note(csv, &tail[i]))
            return count - i;
    }
    return 0;
}

/* Leaves out the last rows, and names their lines. `reason` ends the sentence. */
static vr_status drop_last_rows(vri_csv *csv, size_t count, const char *reason)
{
    if (!count)
        return VR_OK;

    const vri_csv_text *text = &csv->text;
    const size_t kept = csv->data->rows - count;
    const char *first = vri_csv_skip_blank_lines(text, vri_csv_row_start(csv, kept));
    const char *end = vri_csv_row_start(csv, csv->data->rows);
    vri_csv_keep_rows(csv, kept);

    /* The end is after a line end, except at the end of the text. */
    const size_t first_line = vri_csv_line_number(text, first);
    size_t last_line = first_line + vri_csv_count_lines(text, first, end);
    if (last_line > first_line && vri_is_line_end(end[-1]))
        last_line--;

    if (first_line == last_line)
        return vri_read_note(csv->ctx, csv->data, "Line %zu was left out %s.", first_line, reason);
    return vri_read_note(csv->ctx, csv->data, "Lines %zu to %zu were left out %s.", first_line,
                         last_line, reason);
}

vr_status vri_csv_drop_footer(vri_csv *csv)
{
    const size_t skipped = (size_t)csv->options->skip_end;
    if (skipped > csv->data->rows)
        return vri_fail(csv->ctx, VR_ERROR_ARGUMENT, "skip_end is %zu, but there are only %zu rows",
                        skipped, csv->data->rows);

    if (skipped)
        VRI_TRY(drop_last_rows(csv, skipped, "by skip_end"));
    else if (!csv->text.keeps_blank_lines)
        VRI_TRY(drop_last_rows(csv, count_notes(csv), "as notes under the table"));

    if (csv->options->totals_row == VR_YES && csv->data->rows)
        VRI_TRY(drop_last_rows(csv, 1, "as a row of totals"));
    return VR_OK;
}
