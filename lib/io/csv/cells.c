#include "io/csv/cells.h"

#include <string.h>

enum { END_OF_DOS_FILE = 0x1A, EARLIEST_YEAR = 1000, LATEST_YEAR = 2999 };

/* Passes the LF, CR or CR LF at `at`, or the CR CR LF that a second conversion makes of it. */
static const char *after_line_end(const char *at, const char *end)
{
    if (at == end)
        return at;
    if (*at == '\n')
        return at + 1;
    if (end - at >= 3 && at[1] == '\r' && at[2] == '\n')
        return at + 3;
    if (end - at >= 2 && at[1] == '\n')
        return at + 2;
    return at + 1;
}

const char *vri_csv_after_line(const vri_csv_text *text, const char *at)
{
    while (at < text->end && !vri_is_line_end(*at))
        at++;
    return after_line_end(at, text->end);
}

static const char *skip_padding(const vri_csv_text *text, const char *at)
{
    while (at < text->end && (*at == ' ' || (*at == '\t' && text->separator != '\t')))
        at++;
    return at;
}

/* The first separator or line end from `at` on, or the end of the text. */
static const char *find_delimiter(const vri_csv_text *text, const char *at)
{
    const char separator = text->separator;
    const char other_separator = (char)(separator == ' ' ? '\t' : separator);

    while (at < text->end && *at != separator && *at != other_separator && !vri_is_line_end(*at))
        at++;
    return at;
}

/* The quote that closes the one at `opening`, or NULL. A doubled quote stands for one. */
static const char *find_closing_quote(const char *opening, const char *end)
{
    for (const char *at = opening + 1;; at += 2) {
        at = memchr(at, '"', (size_t)(end - at));
        if (!at || at + 1 == end || at[1] != '"')
            return at;
    }
}

vri_csv_cell vri_csv_cell_at(const vri_csv_text *text, const char *at)
{
    const char *end = text->end;
    const char *start = skip_padding(text, at);
    const bool by_spaces = text->separator == ' ';
    vri_csv_cell cell = {.text = {start, 0}, .is_quoted = start < end && *start == '"'};

    if (cell.is_quoted) {
        const char *closing = find_closing_quote(start, end);
        if (!closing) {
            cell.is_unclosed = end - start <= 2L * VRI_MAX_CELL_BYTES;
            return cell;
        }

        cell.text = (vri_span){start + 1, (size_t)(closing - start - 1)};
        at = by_spaces ? closing + 1 : skip_padding(text, closing + 1);
        if (find_delimiter(text, at) != at)
            return cell; /* text after the closing quote */
    } else {
        at = find_delimiter(text, start);
        cell.text = vri_trim((vri_span){start, (size_t)(at - start)});
    }

    if (by_spaces)
        at = skip_padding(text, at);
    cell.is_last = at == end || vri_is_line_end(*at);
    if (cell.is_last)
        cell.next = after_line_end(at, end);
    else
        cell.next = by_spaces ? at : at + 1;
    return cell;
}

static bool is_blank(const vri_csv_text *text, char c)
{
    return c == ' ' || c == '\t' || c == text->separator;
}

const char *vri_csv_skip_blank_lines(const vri_csv_text *text, const char *at)
{
    while (!text->keeps_blank_lines && at < text->end) {
        const char *c = at;
        while (c < text->end && is_blank(text, *c))
            c++;
        if (c < text->end && !vri_is_line_end(*c))
            break;
        at = after_line_end(c, text->end);
    }
    return at;
}

static bool ends_line_or_file(char c)
{
    return vri_is_line_end(c) || c == END_OF_DOS_FILE;
}

void vri_csv_drop_blank_ending(vri_csv_text *text, const char *body)
{
    const char *at = text->end;
    while (at > body && (is_blank(text, at[-1]) || ends_line_or_file(at[-1])))
        at--;

    /* The last row keeps its empty cells. */
    while (at > body && at < text->end && !ends_line_or_file(*at))
        at++;
    text->end = at;
}

const char *vri_csv_after_record(const vri_csv_text *text, const char *at)
{
    for (vri_csv_cell cell = {0}; at && !cell.is_last; at = cell.next)
        cell = vri_csv_cell_at(text, at);
    return at;
}

static void add_to_summary(vri_csv_record *record, const vri_csv_cell *cell)
{
    const size_t place = record->cells++;
    record->quoted += cell->is_quoted;
    if (!cell->text.length)
        return;

    if (!record->filled) {
        record->margin = place;
        record->first_text = cell->text;
    }
    record->filled++;
    record->width = place + 1;
    if (place < 64)
        record->filled_bits |= UINT64_C(1) << place;
    record->missing_words += vri_spells_missing(cell->text);

    vri_spelled spelled;
    if (!vri_read_any_value(cell->text, &spelled))
        return;

    const bool is_whole = spelled.value == floor(spelled.value);
    record->values++;
    if (!is_whole)
        record->fractions++;
    else if (spelled.value >= EARLIEST_YEAR && spelled.value <= LATEST_YEAR)
        record->years++;
}

vri_csv_record vri_csv_record_at(const vri_csv_text *text, const char *at)
{
    const char *start = vri_csv_skip_blank_lines(text, at);
    vri_csv_record record = {.start = start, .next = start, .follows_blank_line = start != at};

    for (vri_csv_cell cell = {0}; !cell.is_last; record.next = cell.next) {
        cell = vri_csv_cell_at(text, record.next);
        if (!cell.next)
            return (vri_csv_record){
                .start = start,
                .next = vri_csv_after_line(text, start),
                .cells = 1,
                .filled = 1,
                .width = 1,
                .is_malformed = true,
                .is_unclosed = cell.is_unclosed,
            };
        add_to_summary(&record, &cell);
    }
    return record;
}

bool vri_csv_is_prose(const vri_csv_text *text, const vri_csv_record *record)
{
    if (record->cells == 1 || record->quoted || text->separator == ' ')
        return false;

    for (const char *at = record->start; at < record->next; at++) {
        const bool precedes_space = at + 1 < record->next && at[1] == ' ';
        if (*at == text->separator && !precedes_space)
            return false;
    }
    return true;
}

bool vri_csv_has_plain_line_ends(const char *from, const char *to)
{
    for (const char *at = from; (at = memchr(at, '\r', (size_t)(to - at))); at++)
        if (at + 1 == to || at[1] != '\n')
            return false;
    return true;
}

size_t vri_csv_count_lines(const vri_csv_text *text, const char *from, const char *to)
{
    size_t lines = 0;

    if (from < to && !text->is_sheet && vri_csv_has_plain_line_ends(from, to)) {
        for (const char *at = from; (at = memchr(at, '\n', (size_t)(to - at))); at++)
            lines++;
        return lines;
    }

    for (const char *at = from; at < to;) {
        at = text->is_sheet ? vri_csv_after_record(text, at) : vri_csv_after_line(text, at);

        const bool line_has_ended = at <= to && vri_is_line_end(at[-1]);
        if (line_has_ended)
            lines++;
    }
    return lines;
}

size_t vri_csv_line_number(const vri_csv_text *text, const char *at)
{
    return 1 + text->lines_before + vri_csv_count_lines(text, text->start, at);
}
