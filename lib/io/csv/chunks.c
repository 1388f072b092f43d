/* Cuts the body into chunks of whole records and counts their rows, so that threads can then parse
 * straight into the finished columns. Each thread supposes that the first line end in its chunk is
 * outside quotes; the few chunks for which that was wrong are counted again, in order. */
#include <string.h>

#include "core/parallel.h"
#include "io/csv/table.h"

enum { USUAL_CHUNK_BYTES = 1 << 19 };

/* Whether each line that starts in [start, limit) is one record, and ends in LF. */
static bool has_plain_lines(const vri_csv_text *text, const char *start, const char *limit)
{
    if (start >= limit)
        return false;

    const char *end = vri_csv_after_line(text, limit - 1);
    return !memchr(start, '"', (size_t)(end - start)) && vri_csv_has_plain_line_ends(start, end);
}

/* Whether blank lines are a row of empty cells, and not mere spacing. */
static bool holds_empty_row(const vri_csv_text *text, const char *from, const char *to)
{
    if (text->is_sheet)
        return true;
    return text->separator != ' ' && memchr(from, text->separator, (size_t)(to - from));
}

/* Counts the records that start in [start, limit). If a quote is malformed, the chunk has no end
 * and starts at that record. */
static vri_csv_chunk count_records(const vri_csv *csv, const vri_csv_text *text, const char *start,
                                   const char *limit)
{
    vri_csv_chunk chunk = {.start = start};
    const bool is_plain = has_plain_lines(text, start, limit);
    bool has_blank_lines = false;

    const char *at = start;
    while (at < limit) {
        const char *record = vri_csv_skip_blank_lines(text, at);
        if (record != at) {
            if (!chunk.empty_row && at != csv->body && holds_empty_row(text, at, record)) {
                chunk.empty_row = at;
                chunk.rows_above_empty = chunk.rows;
            }
            has_blank_lines = true;
            at = record;
            continue;
        }

        if (is_plain) {
            const char *line_end = memchr(record, '\n', (size_t)(text->end - record));
            at = line_end ? line_end + 1 : text->end;
        } else {
            at = vri_csv_after_record(text, record);
        }
        if (!at)
            return (vri_csv_chunk){.start = record};
        chunk.rows++;
    }

    chunk.end = at;
    if (csv->goes_on) {
        const bool lines_are_rows = is_plain && !has_blank_lines;
        chunk.lines = lines_are_rows ? chunk.rows : vri_csv_count_lines(text, start, at);
    }
    return chunk;
}

/* A chunk has the records that start between its boundary and the next. */
static const char *boundary(const vri_csv *csv, size_t chunk)
{
    const size_t body_bytes = (size_t)(csv->text.end - csv->body);
    return csv->body + vri_min_size(chunk * csv->chunk_bytes, body_bytes);
}

static void count_from_first_line_end(void *user, size_t task, size_t slot)
{
    const vri_csv *csv = user;
    vri_csv_chunk *chunk = &csv->chunks[task];
    (void)slot;

    /* A start inside quotes must not lead to a scan of all the rest of the file. */
    vri_csv_text nearby = csv->text;
    nearby.end = boundary(csv, task + 2);

    const char *start = task ? vri_csv_after_line(&nearby, boundary(csv, task) - 1) : csv->body;
    *chunk = count_records(csv, &nearby, start, boundary(csv, task + 1));

    const bool was_cut_short = chunk->end == nearby.end && nearby.end < csv->text.end;
    if (was_cut_short)
        chunk->end = NULL;
}

static vr_status join_to_previous(void *user, size_t task, size_t slot)
{
    const vri_csv *csv = user;
    const vri_csv_text *text = &csv->text;
    vri_csv_chunk *chunk = &csv->chunks[task];
    (void)slot;

    const char *start = task ? csv->chunks[task - 1].end : csv->body;
    if (chunk->start != start || !chunk->end)
        *chunk = count_records(csv, text, start, boundary(csv, task + 1));

    /* A quote that is open at the end of a batch waits for the next. */
    if (!chunk->end && csv->goes_on && vri_csv_record_at(text, chunk->start).is_unclosed)
        *chunk = count_records(csv, text, start, chunk->start);
    if (!chunk->end)
        return vri_fail(csv->ctx, VR_ERROR_FILE,
                        "line %zu has a quote that is never closed, or text after a closing quote",
                        vri_csv_line_number(text, chunk->start));

    if (task)
        chunk->first_row = csv->chunks[task - 1].first_row + csv->chunks[task - 1].rows;
    return VR_OK;
}

vr_status vri_csv_find_rows(vri_csv *csv)
{
    if (!csv->chunk_bytes)
        csv->chunk_bytes = USUAL_CHUNK_BYTES;

    const size_t body_bytes = (size_t)(csv->text.end - csv->body);
    csv->chunk_count = vri_max_size(1, vri_divide_up(body_bytes, csv->chunk_bytes));
    csv->chunks = VRI_SCRATCH(csv->ctx, vri_csv_chunk, csv->chunk_count);
    VRI_ALLOCATED(csv->chunks);

    const vri_job job = {
        .stage = "counting rows",
        .tasks = csv->chunk_count,
        .slots = vri_slots(csv->ctx, csv->chunk_count, 0),
        .user = csv,
        .work = count_from_first_line_end,
        .merge = join_to_previous,
    };
    VRI_TRY(vri_run_job(csv->ctx, &job));

    const vri_csv_chunk *last = &csv->chunks[csv->chunk_count - 1];
    csv->data->rows = last->first_row + last->rows;
    return VR_OK;
}

void vri_csv_keep_rows(vri_csv *csv, size_t rows)
{
    while (csv->chunk_count > 1 && csv->chunks[csv->chunk_count - 1].first_row >= rows)
        csv->chunk_count--;

    vri_csv_chunk *last = &csv->chunks[csv->chunk_count - 1];
    last->rows = rows - last->first_row;
    csv->data->rows = rows;
}

static const char *after_row(const vri_csv_text *text, const char *at)
{
    return vri_csv_after_record(text, vri_csv_skip_blank_lines(text, at));
}

const char *vri_csv_row_start(const vri_csv *csv, size_t row)
{
    /* The blank lines before a chunk's first row may lie in an earlier chunk. */
    const vri_csv_chunk *chunk = &csv->chunks[csv->chunk_count - 1];
    while (chunk > csv->chunks && chunk->first_row >= row)
        chunk--;

    const char *at = chunk->start;
    for (size_t i = chunk->first_row; i < row; i++)
        at = after_row(&csv->text, at);
    return at;
}

static vr_status number_rows(vri_csv *csv)
{
    const vri_csv_text *text = &csv->text;
    csv->row_lines = VRI_NEW(csv->ctx, &csv->data->pool, size_t, csv->data->rows);
    VRI_ALLOCATED(csv->row_lines);

    size_t line = 1 + text->lines_before;
    const char *counted_to = text->start;
    const char *at = csv->body;
    for (size_t row = 0; row < csv->data->rows; row++) {
        at = vri_csv_skip_blank_lines(text, at);
        line += vri_csv_count_lines(text, counted_to, at);
        csv->row_lines[row] = line;

        counted_to = at;
        at = vri_csv_after_record(text, at);
    }
    return VR_OK;
}

vr_status vri_csv_row_line(vri_csv *csv, size_t row, size_t *line)
{
    if (!csv->row_lines)
        VRI_TRY(number_rows(csv));

    *line = csv->row_lines[row];
    return VR_OK;
}

size_t vri_csv_first_empty_row(const vri_csv *csv)
{
    if (csv->options->empty_rows)
        return 0;

    for (size_t i = 0; i < csv->chunk_count; i++) {
        const vri_csv_chunk *chunk = &csv->chunks[i];
        const bool has_data_below = chunk->first_row + chunk->rows_above_empty < csv->data->rows;
        if (chunk->empty_row && has_data_below)
            return vri_csv_line_number(&csv->text, chunk->empty_row);
    }
    return 0;
}
