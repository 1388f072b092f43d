/* Takes the sample, and tells the titles at its top from the table. */
#include "io/csv/sample.h"

#include <string.h>

/* Long records end the sample at VRI_CSV_SAMPLE_BYTES, but not before it has this many. */
enum { FEWEST_RECORDS = 32 };

/* Fewer rows might begin with 1, 2 and so on by chance. */
enum { FEWEST_NUMBERED_ROWS = 3 };

static void cut_records(const vri_csv_text *text, const char *top, vri_csv_sample *sample)
{
    memset(sample, 0, sizeof *sample);
    const char *at = top;

    while (sample->count < VRI_CSV_SAMPLE_RECORDS &&
           vri_csv_skip_blank_lines(text, at) < text->end) {
        const vri_csv_record record = vri_csv_record_at(text, at);
        sample->records[sample->count++] = record;
        sample->is_short |= record.is_unclosed;

        at = record.next;
        if (sample->count >= FEWEST_RECORDS && at - top > VRI_CSV_SAMPLE_BYTES)
            break;
    }

    sample->end = at;
    sample->is_short |= vri_csv_skip_blank_lines(text, at) == text->end;
}

size_t vri_csv_count_alike(const vri_csv_sample *sample, size_t first, size_t cells)
{
    size_t count = 0;
    for (size_t i = first; i < sample->count; i++)
        count += sample->records[i].cells == cells;
    return count;
}

/* What the table's rows are like. */
typedef struct row_shape {
    size_t cells;  /* the commonest number above 1; or 0 */
    size_t filled; /* the most that such a row fills */
} row_shape;

static row_shape usual_shape(const vri_csv_sample *sample)
{
    row_shape shape = {0};

    size_t most_alike = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const size_t cells = sample->records[i].cells;
        const size_t alike = vri_csv_count_alike(sample, i, cells);
        if (cells > 1 && alike > most_alike) {
            most_alike = alike;
            shape.cells = cells;
        }
    }

    for (size_t i = 0; i < sample->count; i++)
        if (sample->records[i].cells == shape.cells)
            shape.filled = vri_max_size(shape.filled, sample->records[i].filled);
    return shape;
}

/* Whether a record has the shape of the table, and names enough of its columns to be the header. */
static bool spans_table(const vri_csv_record *record, row_shape table)
{
    if (record->width > table.cells)
        return false;
    if (record->filled >= table.filled)
        return true;
    if (record->cells < table.cells || record->values)
        return false;

    const vri_csv_record *below = record + 1;
    const bool lacks_only_row_index = record->margin && record->filled + 1 == table.filled;
    const bool names_most_columns = record->filled > 1 && 2 * record->filled > table.filled;
    return lacks_only_row_index || (names_most_columns && below->values);
}

/* Such as "country,2020,2021". */
static bool is_name_and_integers(const vri_csv_record *record)
{
    vri_spelled spelled;
    return record->values > 1 && record->values + 1 == record->filled && !record->fractions &&
           !vri_read_any_value(record->first_text, &spelled);
}

/* Such as "country,code,2020,2021". */
static bool is_names_and_years(const vri_csv_record *record)
{
    const vri_csv_record *below = record + 1;
    const bool has_only_years = record->years > 1 && record->years == record->values;
    return has_only_years && record->filled > record->values && below->years < record->years;
}

/* Whether this record holds names, so that those above it are titles and not the table's top. */
static bool holds_names(const vri_csv_sample *sample, size_t place)
{
    const vri_csv_record *record = &sample->records[place];
    const vri_csv_record *below = record + 1;
    if (!record->values && below->values)
        return true;

    /* With no change from words to values, only the shape of the lines above can tell. */
    for (size_t i = 0; i < place; i++)
        if (sample->records[i].filled > 1 && sample->records[i].cells >= record->cells)
            return false;

    const bool outnumbers_titles = vri_csv_count_alike(sample, place, record->cells) > place;
    return (!record->values && outnumbers_titles) || is_name_and_integers(record) ||
           is_names_and_years(record);
}

/* Whether the line above a record may be a header that names too few columns, as when R writes row
 * names without quotes. The record would then be data. */
static bool may_be_under_short_header(const vri_csv_text *text, const vri_csv_record *record)
{
    const vri_csv_record *above = record - 1;
    const vri_csv_record *below = record + 1;
    const bool is_unlike_data = record->values ? is_names_and_years(record) : below->values;
    if (is_unlike_data || record->follows_blank_line)
        return false;

    const bool above_is_names = above->cells > 1 && above->filled == above->cells && !above->values;
    if (!above_is_names || vri_csv_is_prose(text, above))
        return false;

    const vri_span first = above->first_text;
    const bool is_remark = *first.start == '#' || first.start[first.length - 1] == ':';
    return !is_remark;
}

/* Whether the record above names a column that this one does not, as in a header of two rows. */
static bool continues_header(const vri_csv_record *record)
{
    const vri_csv_record *above = record - 1;
    const bool above_is_names = above->filled > 1 && !above->values;
    const bool is_same_table = above->cells == record->cells && !record->follows_blank_line;
    return above_is_names && is_same_table && (above->filled_bits & ~record->filled_bits);
}

/* The first record below titles that are narrower or emptier than the table. */
static size_t pass_narrow_titles(const vri_csv_text *text, const vri_csv_sample *sample)
{
    const row_shape table = usual_shape(sample);
    if (!table.filled)
        return 0;

    size_t place = 0;
    while (place < sample->count && !spans_table(&sample->records[place], table))
        place++;
    if (place == sample->count || !holds_names(sample, place))
        return 0;
    if (place && may_be_under_short_header(text, &sample->records[place]))
        return place - 1;

    while (place && continues_header(&sample->records[place]))
        place--;
    return place;
}

/* A lone # is a name, and #N/A a missing value. */
static bool is_comment(const vri_csv_record *record)
{
    const vri_span text = record->first_text;
    return text.length > 1 && *text.start == '#' && !record->margin && !record->missing_words;
}

/* Whether a record has a name for each column of a row of values below it. */
static bool names_row_below(const vri_csv_record *record)
{
    const vri_csv_record *below = record + 1;
    const bool has_no_gap = record->filled == record->width - record->margin;
    return has_no_gap && below->values && below->cells == record->cells &&
           below->filled <= record->filled;
}

/* A title may be as wide as the table, but is then a comment or has an empty line under it. */
static size_t pass_wide_titles(const vri_csv_sample *sample, size_t first)
{
    for (size_t i = first + 1; i + 1 < sample->count; i++) {
        const vri_csv_record *record = &sample->records[i];
        if (is_comment(record))
            continue;
        if (record->values || record->missing_words || !record->filled)
            break;

        const bool is_double_spaced = sample->records[i + 1].follows_blank_line;
        const bool stands_apart = i == first + 1 && record->follows_blank_line && !is_double_spaced;

        /* Under a line that names every column, rows that begin with # are data. */
        const vri_csv_record *top = &sample->records[first];
        const bool top_is_words = !is_comment(top) && !top->values;
        const bool top_may_be_header = top_is_words && top->filled >= record->filled;
        const bool follows_comments = is_comment(record - 1) && !top_may_be_header;

        if ((stands_apart || follows_comments) && names_row_below(record))
            return i;
    }
    return first;
}

/* Whether a space cuts a date from its time, which gives the record a cell too many. */
static bool has_split_date_time(const vri_csv_text *text, const vri_csv_record *record)
{
    bool follows_date = false;

    for (vri_csv_cell cell = {.next = record->start}; text->separator == ' ' && !cell.is_last;) {
        cell = vri_csv_cell_at(text, cell.next);

        vri_spelled spelled;
        const bool is_value = !cell.is_quoted && vri_read_any_value(cell.text, &spelled);
        if (follows_date && is_value && spelled.meaning == VRI_TIME)
            return true;
        follows_date = is_value && spelled.meaning == VRI_DATE;
    }
    return false;
}

/* Whether the rows begin with 1, 2, 3 and so on. */
static bool has_numbered_rows(const vri_csv_sample *sample)
{
    for (size_t i = 1; i < sample->count; i++) {
        const vri_csv_record *row = &sample->records[i];
        double number;
        if (row->margin || !vri_parse_number(row->first_text, '.', &number) || number != (double)i)
            return false;
    }
    return sample->count > FEWEST_NUMBERED_ROWS;
}

static bool has_quoted_names(const vri_csv_sample *sample)
{
    for (size_t i = 1; i < sample->count; i++)
        if (*sample->records[i].start != '"')
            return false;
    return sample->records[0].quoted == sample->records[0].cells;
}

/* R's write.table() puts no name over the names of the rows. They are known by their quotes, or by
 * counting the rows; but not among commas, where "1,5" may be one number. */
static bool has_row_names(const vri_csv_text *text, const vri_csv_sample *sample)
{
    const vri_csv_record *header = &sample->records[0];
    if (sample->count < 2 || sample->records[1].width <= header->cells)
        return false;

    for (size_t i = 1; i < sample->count; i++) {
        const vri_csv_record *row = &sample->records[i];
        if (row->cells != header->cells + 1 || has_split_date_time(text, row))
            return false;
    }

    const bool is_spaced = text->separator == ' ' || text->separator == '\t';
    const bool is_names = header->cells > 1 && header->filled == header->cells && !header->values;
    return has_quoted_names(sample) || (is_spaced && is_names && has_numbered_rows(sample));
}

void vri_csv_take_sample(const vri_csv_text *text, const char *top, const vr_read_options *options,
                         vri_csv_sample *sample)
{
    cut_records(text, top, sample);
    if (options->header == VR_NO)
        return;

    sample->has_row_names = has_row_names(text, sample);
    if (sample->has_row_names) {
        sample->records[0].cells++;
        sample->records[0].width++;
    }

    const bool header_is_placed = options->skip || options->header_rows || sample->has_row_names;
    if (!header_is_placed)
        sample->header = pass_wide_titles(sample, pass_narrow_titles(text, sample));
}
