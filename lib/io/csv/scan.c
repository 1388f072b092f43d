/* Finding cells, records and chunks. */
#include <string.h>

#include "core/parallel.h"
#include "io/csv/csv.h"
#include "io/spelling.h"

enum { CHUNK_BYTES = 1 << 19 };

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* Passes the LF, CR or CR LF at `at`, or the CR CR LF that a second conversion makes of it. */
static const char *after_line_end(const char *at, const char *end)
{
    if (at == end || *at == '\n')
        return at + (at < end);
    if (end - at >= 3 && at[1] == '\r' && at[2] == '\n')
        return at + 3;
    return at + 1 + (end - at >= 2 && at[1] == '\n');
}

static const char *after_line(const char *at, const char *end)
{
    while (at < end && !is_line_end(*at))
        at++;
    return after_line_end(at, end);
}

static const char *skip_padding(const vri_csv *csv, const char *at)
{
    while (at < csv->end && (*at == ' ' || (*at == '\t' && csv->separator != '\t')))
        at++;
    return at;
}

vri_csv_cell vri_csv_cell_at(const vri_csv *csv, const char *at)
{
    const char *end = csv->end, *start = at = skip_padding(csv, at);
    const bool by_spaces = csv->separator == ' ';
    const char also = (char)(by_spaces ? '\t' : csv->separator);
    vri_csv_cell cell = {.text = {start, 0}, .quoted = at < end && *at == '"'};
    if (cell.quoted) {
        do {
            at = memchr(at + 1, '"', (size_t)(end - at - 1));
            if (!at)
                return (vri_csv_cell){cell.text, .quoted = true,
                                      .unclosed = end - start <= 2L * VRI_MAX_CELL_BYTES};
        } while (++at < end && *at == '"');
        cell.text = (vri_span){start + 1, (size_t)(at - start - 2)};
        at = by_spaces ? at : skip_padding(csv, at);
        if (at < end && *at != csv->separator && *at != also && !is_line_end(*at))
            return cell;
    } else {
        while (at < end && *at != csv->separator && *at != also && !is_line_end(*at))
            at++;
        cell.text = vri_trim((vri_span){start, (size_t)(at - start)});
    }
    at = by_spaces ? skip_padding(csv, at) : at;
    cell.last = at == end || is_line_end(*at);
    cell.next = cell.last ? after_line_end(at, end) : at + !by_spaces;
    return cell;
}

const char *vri_csv_skip_blank_lines(const vri_csv *csv, const char *at)
{
    for (const char *c = at; !csv->keeps_blank_lines && at < csv->end;
         at = c = after_line_end(c, csv->end)) {
        while (c < csv->end && (*c == ' ' || *c == '\t' || *c == csv->separator))
            c++;
        if (c < csv->end && !is_line_end(*c))
            break;
    }
    return at;
}

const char *vri_csv_after_record(const vri_csv *csv, const char *at)
{
    for (vri_csv_cell cell = {0}; at && !cell.last; at = cell.next)
        cell = vri_csv_cell_at(csv, at);
    return at;
}

vri_csv_record vri_csv_record_at(const vri_csv *csv, const char *at)
{
    vri_csv_record r = {.start = vri_csv_skip_blank_lines(csv, at)};
    r.after_blank = r.start != at;
    r.next = r.start;
    for (vri_csv_cell cell = {0}; !cell.last; r.next = cell.next, r.cells++) {
        vri_spelled spelled;
        cell = vri_csv_cell_at(csv, r.next);
        if (!cell.next)
            return (vri_csv_record){r.start,
                                    after_line(r.start, csv->end),
                                    .cells = 1,
                                    .filled = 1,
                                    .width = 1,
                                    .malformed = true,
                                    .unclosed = cell.unclosed};
        r.quoted += cell.quoted;
        if (!cell.text.length)
            continue;
        if (!r.filled++)
            r.first = r.cells, r.opening = cell.text;
        r.width = r.cells + 1;
        r.absent += vri_csv_is_missing(cell.text);
        if (vri_read_any_value(cell.text, &spelled))
            r.values++, r.fractions += spelled.value != floor(spelled.value);
    }
    return r;
}

/* Whether every line in [at, end) ends in LF, as memchr can find quickly. */
static bool has_plain_ends(const char *at, const char *end)
{
    for (; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        if (at + 1 == end || at[1] != '\n')
            return false;
    return true;
}

static size_t count_lines(const vri_csv *csv, const char *from, const char *to)
{
    size_t lines = 0;
    if (from < to && !csv->is_sheet && has_plain_ends(from, to)) {
        for (; (from = memchr(from, '\n', (size_t)(to - from))); from++)
            lines++;
        return lines;
    }
    while (from < to) {
        from = csv->is_sheet ? vri_csv_after_record(csv, from) : after_line(from, csv->end);
        lines += from <= to && is_line_end(from[-1]);
    }
    return lines;
}

size_t vri_csv_line_number(const vri_csv *csv, const char *at)
{
    return 1 + csv->lines_before + count_lines(csv, csv->start, at);
}

vr_status vri_csv_row_line(vri_csv *csv, size_t row, size_t *line)
{
    if (!csv->lines) {
        csv->lines = VRI_NEW(csv->ctx, &csv->data->pool, size_t, csv->data->rows);
        VRI_ALLOCATED(csv->lines);
        const char *before = csv->start, *at = csv->body;
        for (size_t i = 0; i < csv->data->rows; i++, at = vri_csv_after_record(csv, at)) {
            at = vri_csv_skip_blank_lines(csv, at);
            csv->lines[i] =
                (i ? csv->lines[i - 1] : 1 + csv->lines_before) + count_lines(csv, before, at);
            before = at;
        }
    }
    *line = csv->lines[row];
    return VR_OK;
}

/* Whether every record in [at, end) is such a line. */
static bool has_plain_lines(const char *at, const char *end)
{
    return !memchr(at, '"', (size_t)(end - at)) && has_plain_ends(at, end);
}

/* Counts the records that start in [start, limit). The end is NULL if a quote is malformed. */
static vri_csv_chunk count_records(const vri_csv *csv, const char *start, const char *limit)
{
    vri_csv_chunk chunk = {.start = start};
    const char *at = start;
    const bool plain = start < limit && has_plain_lines(start, after_line(limit - 1, csv->end));
    bool has_blanks = false;
    while (at && at < limit) {
        const char *record = vri_csv_skip_blank_lines(csv, at);
        if (record != at) {
            const bool is_row =
                csv->is_sheet ||
                (csv->separator != ' ' && memchr(at, csv->separator, (size_t)(record - at)));
            if (is_row && !chunk.empty_row && at != csv->body)
                chunk.empty_row = at, chunk.rows_above_empty = chunk.rows;
            at = record, has_blanks = true;
            continue;
        }
        chunk.rows++;
        if (plain) {
            at = memchr(at, '\n', (size_t)(csv->end - at));
            at = at ? at + 1 : csv->end;
        } else if (!(at = vri_csv_after_record(csv, at))) {
            chunk.start = record;
        }
    }
    chunk.end = at;
    if (at && csv->goes_on)
        chunk.lines = plain && !has_blanks ? chunk.rows : count_lines(csv, start, at);
    return chunk;
}

static const char *boundary(const vri_csv *csv, size_t chunk)
{
    return csv->body + vri_min_size(chunk * csv->chunk_bytes, (size_t)(csv->end - csv->body));
}

/* Supposes that the first line end in the chunk is not inside quotes. */
static void count_on_a_guess(void *user, size_t task, size_t slot)
{
    const vri_csv *csv = user;
    (void)slot;
    vri_csv near = *csv; /* a wrong guess must not scan the rest of the file */
    near.end = boundary(csv, task + 2);
    const char *start = task ? after_line(boundary(csv, task) - 1, near.end) : near.body;
    csv->chunks[task] = count_records(&near, start, boundary(csv, task + 1));
    if (csv->chunks[task].end == near.end && near.end < csv->end)
        csv->chunks[task].end = NULL;
}

static vr_status confirm_guess(void *user, size_t task, size_t slot)
{
    const vri_csv *csv = user;
    (void)slot;
    vri_csv_chunk *chunk = &csv->chunks[task];
    const char *start = task ? chunk[-1].end : csv->body;
    if (chunk->start != start || !chunk->end)
        *chunk = count_records(csv, start, boundary(csv, task + 1));
    if (!chunk->end && csv->goes_on && vri_csv_record_at(csv, chunk->start).unclosed)
        *chunk = count_records(csv, start, chunk->start);
    if (!chunk->end)
        return vri_fail(csv->ctx, VR_ERROR_FILE,
                        "line %zu has a quote that is never closed, or text after a closing quote",
                        vri_csv_line_number(csv, chunk->start));
    chunk->first_row = task ? chunk[-1].first_row + chunk[-1].rows : 0;
    return VR_OK;
}

size_t vri_csv_first_empty_row(const vri_csv *csv)
{
    for (size_t i = 0; !csv->options->empty_rows && i < csv->chunk_count; i++) {
        const vri_csv_chunk *chunk = &csv->chunks[i];
        if (chunk->empty_row && chunk->first_row + chunk->rows_above_empty < csv->data->rows)
            return vri_csv_line_number(csv, chunk->empty_row);
    }
    return 0;
}

vr_status vri_csv_split(vri_csv *csv)
{
    csv->chunk_bytes = csv->chunk_bytes ? csv->chunk_bytes : CHUNK_BYTES;
    const size_t count =
        vri_max_size(1, vri_divide_up((size_t)(csv->end - csv->body), csv->chunk_bytes));
    csv->chunk_count = count;
    csv->chunks = VRI_SCRATCH(csv->ctx, vri_csv_chunk, count);
    VRI_ALLOCATED(csv->chunks);
    VRI_TRY(vri_run_job(csv->ctx, &(vri_job){"counting rows", count, vri_slots(csv->ctx, count, 0),
                                             csv, count_on_a_guess, confirm_guess}));
    csv->data->rows = csv->chunks[count - 1].first_row + csv->chunks[count - 1].rows;
    return VR_OK;
}
