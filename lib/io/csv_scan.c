/* Finding cells, records and chunks. */
#include <string.h>

#include "core/parallel.h"
#include "io/csv.h"

enum { CHUNK_BYTES = 1 << 19 };

static const char *skip_padding(const vri_csv *csv, const char *at)
{
    while (at < csv->end && (*at == ' ' || *at == '\r' || *at == '\t') && *at != csv->separator)
        at++;
    return at;
}

vri_csv_cell vri_csv_cell_at(const vri_csv *csv, const char *at)
{
    const char *end = csv->end, *start = at = skip_padding(csv, at);
    vri_csv_cell cell = {.text = {start, 0}, .quoted = at < end && *at == '"'};
    if (cell.quoted) {
        do {
            at = memchr(at + 1, '"', (size_t)(end - at - 1));
            if (!at)
                return cell;
        } while (++at < end && *at == '"');
        cell.text = (vri_span){start + 1, (size_t)(at - start - 2)};
        at = skip_padding(csv, at);
        if (at < end && *at != csv->separator && *at != '\n')
            return cell;
    } else {
        while (at < end && *at != csv->separator && *at != '\n')
            at++;
        cell.text = vri_trim((vri_span){start, (size_t)(at - start)});
    }
    cell.last = at == end || *at == '\n';
    cell.next = at + (at < end);
    return cell;
}

const char *vri_csv_skip_blank_lines(const vri_csv *csv, const char *at)
{
    for (const char *c; csv->columns != 1 && at < csv->end; at = c + (c < csv->end)) {
        c = skip_padding(csv, at);
        if (c < csv->end && *c != '\n')
            break;
    }
    return at;
}

size_t vri_csv_line_number(const vri_csv *csv, const char *at)
{
    size_t line = 1;
    for (const char *c = csv->start; c < at; c++)
        line += *c == '\n';
    return line;
}

static const char *after_line(const char *at, const char *end)
{
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline + 1 : end;
}

/* Counts the records that start in [start, limit). The end is NULL if a quote is malformed. */
static vri_csv_chunk count_records(const vri_csv *csv, const char *start, const char *limit)
{
    vri_csv_chunk chunk = {.start = start};
    const char *at = start, *lines_end = start < limit ? after_line(limit - 1, csv->end) : start;
    const bool has_quotes = memchr(start, '"', (size_t)(lines_end - start));
    while (at && at < limit) {
        const char *record = vri_csv_skip_blank_lines(csv, at);
        if (record != at) {
            at = record;
            continue;
        }
        chunk.rows++;
        if (has_quotes)
            for (vri_csv_cell cell = {0}; at && !cell.last; at = cell.next)
                cell = vri_csv_cell_at(csv, at);
        else
            at = after_line(at, csv->end);
        if (!at)
            chunk.start = record;
    }
    chunk.end = at;
    return chunk;
}

typedef struct splitter {
    vr_context *ctx;
    const vri_csv *csv;
    vri_csv_chunk *chunks;
} splitter;

static const char *boundary(const vri_csv *csv, size_t chunk)
{
    return csv->body + vri_min_size(chunk * CHUNK_BYTES, (size_t)(csv->end - csv->body));
}

/* Supposes that the first line end in the chunk is not inside quotes. */
static void count_on_a_guess(void *user, size_t task, size_t slot)
{
    const splitter *s = user;
    (void)slot;
    vri_csv near = *s->csv; /* a wrong guess must not scan the rest of the file */
    near.end = boundary(s->csv, task + 2);
    const char *start = task ? after_line(boundary(s->csv, task) - 1, near.end) : near.body;
    s->chunks[task] = count_records(&near, start, boundary(s->csv, task + 1));
    if (s->chunks[task].end == near.end && near.end < s->csv->end)
        s->chunks[task].end = NULL;
}

static vr_status confirm_guess(void *user, size_t task, size_t slot)
{
    const splitter *s = user;
    (void)slot;
    vri_csv_chunk *chunk = &s->chunks[task];
    const char *start = task ? chunk[-1].end : s->csv->body;
    if (chunk->start != start || !chunk->end)
        *chunk = count_records(s->csv, start, boundary(s->csv, task + 1));
    if (!chunk->end)
        return vri_fail(s->ctx, VR_ERROR_FILE,
                        "line %zu has a quote that is never closed, or text after a closing quote",
                        vri_csv_line_number(s->csv, chunk->start));
    chunk->first_row = task ? chunk[-1].first_row + chunk[-1].rows : 0;
    return VR_OK;
}

vr_status vri_csv_split(vr_context *ctx, const vri_csv *csv, vri_csv_chunk **chunks, size_t *count)
{
    *count = vri_max_size(1, vri_divide_up((size_t)(csv->end - csv->body), CHUNK_BYTES));
    *chunks = VRI_SCRATCH(ctx, vri_csv_chunk, *count);
    VRI_ALLOCATED(*chunks);
    splitter s = {ctx, csv, *chunks};
    return vri_run_job(ctx, &(vri_job){"counting rows", *count, vri_slots(ctx, *count, 0), &s,
                                       count_on_a_guess, confirm_guess});
}
