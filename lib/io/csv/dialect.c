/* The second stage: the separator, the width of the table and the decimal mark, judged from a
 * sample of the first records. */
#include <string.h>

#include "io/csv/sample.h"

/* The empty columns that may stand before a single series. */
enum { WIDEST_MARGIN = 16 };

/* Free text does not have the same number of words, this many or more, in so many rows. */
enum { FEWEST_REGULAR_CELLS = 3, FEWEST_REGULAR_ROWS = 8 };

/* Takes the sample with this separator. Returns how many records then have the header's number of
 * cells, or 0 if that is one. */
static size_t try_separator(vri_csv *csv, const char *top, char separator, vri_csv_sample *sample)
{
    vri_csv_text text = csv->text;
    text.separator = separator;
    vri_csv_take_sample(&text, top, csv->options, sample);
    csv->sample_is_short |= sample->is_short;

    const size_t cells = sample->records[sample->header].cells;
    return cells > 1 ? vri_csv_count_alike(sample, sample->header, cells) : 0;
}

/* The rows under the header, when they are cut at spaces. */
typedef struct spaced_rows {
    size_t count;
    size_t fitting;        /* as wide as the header, with a value or a quoted cell */
    size_t mostly_values;  /* of any width */
    size_t single_amounts; /* that make one value uncut, as 1 234 does */
    size_t single_moments; /* the same for a date with a time */
    const vri_csv_record *first_ragged;
} spaced_rows;

static spaced_rows survey_spaced_rows(const vri_csv_sample *sample)
{
    const vri_csv_record *header = &sample->records[sample->header];
    spaced_rows rows = {0};

    for (size_t i = sample->header + 1; i < sample->count; i++) {
        const vri_csv_record *row = &sample->records[i];
        const bool is_ragged = row->cells != header->cells;
        if (is_ragged && !rows.first_ragged)
            rows.first_ragged = row;

        const bool looks_like_data = row->values || row->missing_words || row->quoted;
        if (!is_ragged && looks_like_data)
            rows.fitting++;
        rows.count++;

        vri_spelled uncut;
        const vri_span line = vri_trim((vri_span){row->start, (size_t)(row->next - row->start)});
        const bool is_one_value = vri_read_any_value(line, &uncut);
        const bool is_mostly_values = row->values > 1 && 2 * row->values > row->cells;

        if (is_one_value && uncut.meaning == VRI_PLAIN_NUMBER)
            rows.single_amounts++;
        else if (is_one_value)
            rows.single_moments++;
        else if (is_mostly_values)
            rows.mostly_values++;
    }
    return rows;
}

/* Whether the rows are too alike in their number of cells to be one column of text. */
static bool has_regular_rows(const vri_csv_sample *sample, size_t rows)
{
    /* What passes for a title may be the name of that one column. */
    if (sample->header)
        return false;

    const size_t names = sample->records[0].cells;
    const size_t cells = sample->records[1].cells;
    const bool is_like_header = cells == names || cells == names + 1;

    return is_like_header && cells >= FEWEST_REGULAR_CELLS && rows >= FEWEST_REGULAR_ROWS &&
           vri_csv_count_alike(sample, 1, cells) == rows;
}

/* Text has spaces too, so they separate cells only on good evidence. `to_beat` is the number of
 * records that fit the separator chosen so far. */
static vr_status consider_spaces(vri_csv *csv, const char *top, size_t to_beat,
                                 vri_csv_sample *sample)
{
    const size_t alike = try_separator(csv, top, ' ', sample);
    const spaced_rows rows = survey_spaced_rows(sample);
    const size_t half = rows.count / 2;
    if (alike <= 2 * to_beat || !rows.count || rows.single_moments > half)
        return VR_OK;

    const vri_csv_record *header = &sample->records[sample->header];
    const bool may_be_one_column = rows.single_amounts == rows.count && header->quoted < 2;
    if (may_be_one_column && !rows.first_ragged)
        return vri_fail(csv->ctx, VR_ERROR_FILE,
                        "line %zu may be one number or several; say separator=space if spaces "
                        "separate cells, or separator=tab if there is one column",
                        vri_csv_line_number(&csv->text, header[1].start));

    const bool is_regular = !may_be_one_column && has_regular_rows(sample, rows.count);
    if ((!may_be_one_column && rows.fitting > half) || (is_regular && !rows.first_ragged)) {
        csv->text.separator = ' ';
        return VR_OK;
    }

    if ((rows.mostly_values > half || is_regular) && rows.first_ragged)
        return vri_fail(csv->ctx, VR_ERROR_FILE,
                        "line %zu has %zu cells between spaces, but the header has %zu; name every "
                        "column and quote text, or say separator=tab if there is one column",
                        vri_csv_line_number(&csv->text, rows.first_ragged->start),
                        rows.first_ragged->cells, header->cells);
    return VR_OK;
}

/* The separator that gives the most records as many cells as the header. */
static vr_status choose_separator(vri_csv *csv, const char *top, vri_csv_sample *sample)
{
    const size_t searched = vri_min_size((size_t)(csv->text.end - top), VRI_MAX_CELL_BYTES);
    char best = '\t'; /* for one column, which may then hold decimal commas */
    size_t most_alike = 0;

    for (const char *separator = "\t;,|"; *separator; separator++) {
        if (!memchr(top, *separator, searched))
            continue;

        const size_t alike = try_separator(csv, top, *separator, sample);
        if (alike > most_alike) {
            most_alike = alike;
            best = *separator;
        }
    }

    csv->text.separator = best;
    const bool fits_most_records = most_alike && 2 * most_alike >= sample->count;
    return fits_most_records ? VR_OK : consider_spaces(csv, top, most_alike, sample);
}

/* The separator that Excel's first line, such as sep=; declares; or 0. */
static char declared_separator(const vri_csv_text *text)
{
    const vri_span prefix = vri_span_of("sep=");
    const char *at = text->start;
    if (at < text->end && *at == '"')
        at++;

    if (text->is_sheet || (size_t)(text->end - at) <= prefix.length + 1 ||
        !vri_equal_ignoring_case((vri_span){at, prefix.length}, prefix))
        return 0;

    const char separator = at[prefix.length];
    return (char)(strchr(",;\t|:~^", separator) ? separator : 0);
}

/* Lines are counted as an editor and the messages count them, whatever quotes they hold. */
static const char *skip_lines(const vri_csv_text *text, size_t count)
{
    const char *at = text->start;
    for (size_t i = 0; i < count && at < text->end; i++)
        at = text->is_sheet ? vri_csv_after_record(text, at) : vri_csv_after_line(text, at);
    return at;
}

static vr_status measure_table(vri_csv *csv, const vri_csv_sample *sample)
{
    const vri_csv_record *header = &sample->records[sample->header];
    size_t columns = csv->header ? header->width : header->cells;
    size_t margin = header->margin;

    /* A column may have values under an empty name. */
    for (size_t i = sample->header; i < sample->count; i++) {
        const vri_csv_record *row = &sample->records[i];
        columns = vri_max_size(columns, vri_min_size(row->width, header->cells));
        if (row->filled)
            margin = vri_min_size(margin, row->margin);
    }

    if (columns > VRI_MAX_VARIABLES)
        return vri_fail(csv->ctx, VR_ERROR_LIMIT, "the file has %zu columns, and the limit is %d",
                        columns, VRI_MAX_VARIABLES);
    csv->column_count = vri_max_size(columns, 1);

    const bool is_one_series = margin + 1 == csv->column_count && margin <= WIDEST_MARGIN;
    const int32_t empty_rows = csv->options->empty_rows;
    csv->text.keeps_blank_lines = empty_rows ? empty_rows == VR_YES : is_one_series;
    return VR_OK;
}

static bool quotes_every_cell(const vri_csv_record *record)
{
    return record->quoted >= record->filled;
}

/* Numbers that only one of the marks can explain vote for it. 1,234 does not. */
static char vote_on_decimal(const vri_csv *csv, const char *end)
{
    size_t points = 0;
    size_t commas = 0;

    for (const char *at = csv->body; at && at < end;) {
        const vri_csv_cell cell = vri_csv_cell_at(&csv->text, at);
        vri_spelled spelled;
        const bool fits_point = vri_read_amount(cell.text, '.', &spelled);
        const bool fits_comma = vri_read_amount(cell.text, ',', &spelled);

        const bool is_stored_number = csv->text.is_sheet && !cell.is_quoted;
        if (fits_point && !fits_comma && !is_stored_number)
            points++;
        if (fits_comma && !fits_point && memchr(cell.text.start, ',', cell.text.length))
            commas++;

        at = cell.next;
    }

    if (commas > points)
        return ',';
    return points ? '.' : 0;
}

static vr_status check_first_bytes(vri_csv *csv)
{
    vri_csv_text *text = &csv->text;
    const size_t bytes = (size_t)(text->end - text->start);

    const char *zero = memchr(text->start, 0, vri_min_size(bytes, VRI_CSV_SAMPLE_BYTES));
    if (zero)
        return vri_fail(csv->ctx, VR_ERROR_FILE,
                        "line %zu has a zero byte, which UTF-8 text lacks; if the file is text, "
                        "name its encoding, as in encoding=utf-16",
                        vri_csv_line_number(text, zero));

    const size_t mark_bytes = strlen(VRI_CSV_BYTE_ORDER_MARK);
    if (bytes >= mark_bytes && !memcmp(text->start, VRI_CSV_BYTE_ORDER_MARK, mark_bytes))
        text->start += mark_bytes;
    return VR_OK;
}

/* Sets the separator, and takes the sample with it. */
static vr_status find_separator(vri_csv *csv, vri_csv_sample *sample)
{
    const vr_read_options *options = csv->options;
    vri_csv_text *text = &csv->text;

    const char declared = declared_separator(text);
    text->separator = (char)(options->separator ? VRI_SEPARATORS[options->separator] : declared);

    const size_t skipped = vri_max_size((size_t)options->skip, declared ? 1 : 0);
    const char *top = skip_lines(text, skipped);
    if (!text->separator)
        VRI_TRY(choose_separator(csv, top, sample));

    try_separator(csv, top, text->separator, sample);
    if (sample->count)
        return VR_OK;

    const char *kind = text->is_sheet ? "sheet" : "file";
    if (options->skip)
        return vri_fail(csv->ctx, VR_ERROR_FILE, "the %s is empty after the skipped lines", kind);
    return vri_fail(csv->ctx, VR_ERROR_FILE, "the %s is empty%s", kind,
                    text->is_sheet ? "; choose another with sheet=" : "");
}

vr_status vri_csv_find_dialect(vri_csv *csv)
{
    vri_csv_sample *sample = VRI_SCRATCH(csv->ctx, vri_csv_sample, 1);
    VRI_ALLOCATED(sample);

    VRI_TRY(check_first_bytes(csv));
    VRI_TRY(find_separator(csv, sample));
    csv->has_row_names = sample->has_row_names;
    VRI_TRY(vri_csv_take_header(csv, sample));
    VRI_TRY(measure_table(csv, sample));

    const vri_csv_record *header = &sample->records[sample->header];
    const vri_csv_record *first_row = header + vri_max_size((size_t)csv->options->header_rows, 1);
    csv->quotes_everything =
        !csv->text.is_sheet && quotes_every_cell(header) && quotes_every_cell(first_row);

    if (csv->text.is_sheet)
        csv->decimal = '.'; /* of its stored numbers; the option is for those typed as text */
    else if (csv->options->decimal)
        csv->decimal = csv->options->decimal == VR_DECIMAL_COMMA ? ',' : '.';
    else
        csv->decimal = vote_on_decimal(csv, sample->end);

    if (csv->text.is_sheet)
        csv->has_typed_commas = csv->options->decimal ? csv->options->decimal == VR_DECIMAL_COMMA
                                                      : vote_on_decimal(csv, sample->end) == ',';

    vri_csv_drop_blank_ending(&csv->text, csv->body);
    return VR_OK;
}
