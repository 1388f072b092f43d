/* The top of the table: its names, and any rows of labels or units between them and the data. */
#include <string.h>

#include "io/csv/sample.h"

/* Qualtrics writes the most: two rows under the names. */
enum { MOST_LABEL_ROWS = 2 };

static vr_status note_lines_above(const vri_csv *csv, const vri_csv_sample *sample, size_t line)
{
    if (!sample->header && !csv->options->skip)
        return VR_OK;

    const size_t last = sample->header ? line - 1 : (size_t)csv->options->skip;
    if (last == 1)
        return vri_read_note(csv->ctx, csv->data, "Line 1, above the table, was left out.");
    return vri_read_note(csv->ctx, csv->data, "Lines 1 to %zu, above the table, were left out.",
                         last);
}

static bool looks_like_data(const vri_csv *csv, const vri_csv_record *record)
{
    const vri_csv_record *below = record + 1;
    if (!record->values)
        return false;

    /* Quotes make names of numbers, unless the data have them too. */
    const bool is_quoted_as_names =
        csv->text.is_sheet ? record->quoted >= record->filled : record->quoted >= record->values;
    if (is_quoted_as_names && below->quoted < below->filled)
        return false;

    const bool is_chosen_row_of_years =
        csv->options->skip && record->years == record->values && below->years < below->values;
    if (is_chosen_row_of_years)
        return false;

    const bool is_like_next_row = record->fractions && record->values == below->values;
    return record->values == record->filled || is_like_next_row;
}

/* What a column of the sample holds, below the rows in question. */
typedef struct column_contents {
    bool has_values;
    bool has_words;
} column_contents;

static void survey_columns(const vri_csv_text *text, const char *at, const char *end,
                           column_contents *columns, size_t column_count)
{
    size_t j = 0;
    while (at && at < end) {
        const vri_csv_cell cell = vri_csv_cell_at(text, at);

        if (j < column_count && !vri_spells_missing(cell.text)) {
            vri_spelled spelled;
            const bool is_value = vri_read_any_value(cell.text, &spelled);
            columns[j].has_values |= is_value;
            columns[j].has_words |= !is_value;
        }

        j = cell.is_last ? 0 : j + 1;
        at = cell.next;
    }
}

/* The signs that a row with no values is not data. */
typedef struct row_signs {
    size_t words_over_values; /* words over columns that hold nothing but values */
    size_t bracketed;         /* those of them that are like (kg) or [m] */
    bool has_survey_label;    /* a cell that survey programs write under the names */
} row_signs;

static bool is_survey_label(const vri_csv_record *row, vri_span text)
{
    const vri_span import_id = vri_span_of("{\"\"ImportId\"\"");
    const bool is_import_id =
        text.length > import_id.length && !memcmp(text.start, import_id.start, import_id.length);

    /* "Response" could be an answer, but SurveyMonkey's row leaves the respondent's number empty.
     */
    return is_import_id || vri_span_is(text, "Open-Ended Response") ||
           (row->margin && vri_span_is(text, "Response"));
}

static row_signs find_signs(const vri_csv *csv, const vri_csv_record *header,
                            const vri_csv_record *row, const column_contents *columns)
{
    row_signs signs = {0};
    vri_csv_cell name = {.next = header->start};
    vri_csv_cell cell = {.next = row->start};

    for (size_t j = 0; j < header->cells && !cell.is_last; j++) {
        const bool has_name = !name.is_last && (j || !csv->has_row_names);
        if (has_name)
            name = vri_csv_cell_at(&csv->text, name.next);
        cell = vri_csv_cell_at(&csv->text, cell.next);

        signs.has_survey_label |= is_survey_label(row, cell.text);

        const bool is_missing =
            vri_spells_missing(cell.text) ||
            vri_is_missing_code(csv->options->missing_codes, name.text, cell.text);
        if (is_missing || !columns[j].has_values || columns[j].has_words)
            continue;

        signs.words_over_values++;

        const char first = cell.text.start[0];
        if (first == '(' || first == '[')
            signs.bracketed++;
    }
    return signs;
}

static bool may_be_labels(const vri_csv_record *record)
{
    return record->filled && !record->values && !record->is_malformed;
}

static vr_status drop_units_row(vri_csv *csv)
{
    const vri_csv_record row = vri_csv_record_at(&csv->text, csv->body);
    if (row.start == csv->text.end)
        return VR_OK;

    csv->body = row.next;
    return vri_read_note(csv->ctx, csv->data, "Line %zu was left out as a row of units.",
                         vri_csv_line_number(&csv->text, row.start));
}

static vr_status refuse_label_rows(const vri_csv *csv, const vri_csv_record *row, size_t rows_above,
                                   size_t label_rows)
{
    const size_t line = vri_csv_line_number(&csv->text, row->start);
    const size_t header_rows = rows_above + label_rows;

    if (label_rows > 1)
        return vri_fail(
            csv->ctx, VR_ERROR_FILE,
            "line %zu has words where data are expected; say header_rows=%zu if the "
            "header has that many rows, skip=%zu with header_rows=%zu if the line holds "
            "the names, or units_row=no if it is data",
            line, header_rows, line - 1, label_rows);

    return vri_fail(csv->ctx, VR_ERROR_FILE,
                    "line %zu has words where data are expected; say header_rows=%zu if the header "
                    "has that many rows, units_row=yes if the line holds units, skip=%zu if it "
                    "holds the names, or units_row=no if it is data",
                    line, header_rows, line - 1);
}

/* Leaves out a first row of units in brackets, and refuses any other that is plainly not data. One
 * word over one column is left to types.c, since it puts only that column in question. */
static vr_status check_first_row(vri_csv *csv, const vri_csv_sample *sample, size_t first_row)
{
    const vri_csv_record *header = &sample->records[sample->header];
    const vri_csv_record *rows = &sample->records[first_row];

    size_t wordy_rows = 0;
    while (wordy_rows < MOST_LABEL_ROWS && may_be_labels(&rows[wordy_rows]))
        wordy_rows++;
    if (!wordy_rows)
        return VR_OK;

    column_contents *columns = VRI_SCRATCH(csv->ctx, column_contents, header->cells);
    VRI_ALLOCATED(columns);
    survey_columns(&csv->text, rows[wordy_rows - 1].next, sample->end, columns, header->cells);

    const row_signs signs = find_signs(csv, header, &rows[0], columns);
    const row_signs second =
        wordy_rows > 1 ? find_signs(csv, header, &rows[1], columns) : (row_signs){0};
    const bool has_second_row = second.words_over_values || second.has_survey_label;
    if (signs.bracketed && signs.bracketed == signs.words_over_values && !has_second_row)
        return drop_units_row(csv);

    const bool names_more_columns = rows[0].margin && (rows[0].filled_bits & ~header->filled_bits);
    const size_t words_allowed = names_more_columns ? 0 : 1;
    const bool is_survey = signs.has_survey_label || second.has_survey_label;
    if (signs.words_over_values <= words_allowed && !is_survey)
        return VR_OK;

    /* Data loggers write a title, names, units and then how each value was taken. */
    size_t label_rows = has_second_row ? 2 : 1;
    if (has_second_row && !is_survey && may_be_labels(&rows[2]) && rows[3].values)
        label_rows++;
    return refuse_label_rows(csv, &rows[0], first_row - sample->header, label_rows);
}

/* Moves the body below the rows of labels, which columns.c reads. */
static vr_status pass_label_rows(vri_csv *csv, const vri_csv_sample *sample, size_t header_rows)
{
    if (sample->header + header_rows > sample->count)
        return vri_fail(csv->ctx, VR_ERROR_ARGUMENT,
                        "header_rows is %zu, but there are only %zu rows", header_rows,
                        sample->count - sample->header);

    const vri_csv_record *rows = &sample->records[sample->header];
    for (size_t i = 0; i < header_rows; i++)
        if (rows[i].is_malformed)
            return vri_fail(csv->ctx, VR_ERROR_FILE,
                            "line %zu has a quote that is not closed properly",
                            vri_csv_line_number(&csv->text, rows[i].start));

    csv->body = rows[header_rows - 1].next;
    if (header_rows == 1)
        return VR_OK;
    return vri_read_note(csv->ctx, csv->data,
                         "The header has %zu rows: names on line %zu, and then labels.",
                         header_rows, vri_csv_line_number(&csv->text, rows[0].start));
}

vr_status vri_csv_take_header(vri_csv *csv, const vri_csv_sample *sample)
{
    const vr_read_options *options = csv->options;
    const vri_csv_record *first = &sample->records[sample->header];
    const size_t line = vri_csv_line_number(&csv->text, first->start);
    VRI_TRY(note_lines_above(csv, sample, line));

    if (options->header == VR_NO) {
        csv->body = first->start;
        return options->units_row == VR_YES ? drop_units_row(csv) : VR_OK;
    }

    if (!options->header && !options->header_rows && looks_like_data(csv, first))
        return vri_fail(csv->ctx, VR_ERROR_FILE,
                        "line %zu holds numbers where names are expected; say header=no if it is "
                        "data, or header=yes",
                        line);

    if (sample->has_row_names && !first->quoted)
        VRI_TRY(
            vri_read_note(csv->ctx, csv->data,
                          "The header is one name short, so the row numbers became 'column1'."));

    const size_t header_rows = vri_max_size((size_t)options->header_rows, 1);
    csv->header = first->start;
    VRI_TRY(pass_label_rows(csv, sample, header_rows));

    if (options->units_row == VR_YES)
        return drop_units_row(csv);
    if (options->units_row == VR_NO)
        return VR_OK;
    return check_first_row(csv, sample, sample->header + header_rows);
}
