/* Cells into columns. A column is numeric until a word turns up in it. */
#include <string.h>

#include "core/parallel.h"
#include "io/csv.h"

typedef struct findings {
    const char **first_word; /* by column: the first cell that is not a number */
    bool *has_gap;           /* by column: some value is missing or infinite */
    const char *ragged;      /* the first record with the wrong number of cells */
    size_t ragged_cells;
} findings;

typedef struct reader {
    vr_context *ctx;
    vri_csv csv;
    vri_csv_chunk *chunks;
    vr_dataset *data;
    findings *slots, all;
    char *unquoted;
} reader;

static bool is_missing(vri_span text)
{
    return !text.length || vri_span_is(text, "NA") || vri_span_is(text, "NaN");
}

/* The slow path. Text is left as its offset in the file, for the calling thread to store. */
static vri_csv_cell parse_cell(const reader *r, const char *at, size_t j, findings *found,
                               double *value)
{
    const vri_csv_cell cell = vri_csv_cell_at(&r->csv, at);
    const vri_span text = vri_trim(cell.text);
    if (r->data->columns[j]->is_text)
        *value = !cell.quoted && is_missing(text) ? NAN : (double)(at - r->csv.start);
    else if (is_missing(text))
        *value = NAN;
    else if (!vri_parse_number(text, r->csv.decimal, value) && !found->first_word[j])
        found->first_word[j] = at;
    found->has_gap[j] |= !isfinite(*value);
    return cell;
}

static void parse_chunk(void *user, size_t task, size_t slot)
{
    const reader *r = user;
    const vri_csv csv = r->csv;
    const vri_csv_chunk *chunk = &r->chunks[task];
    findings *found = &r->slots[slot];
    const char *at = chunk->start;
    for (size_t row = chunk->first_row; row < chunk->first_row + chunk->rows; row++) {
        const char *record = at = vri_csv_skip_blank_lines(&csv, at);
        size_t j = 0;
        for (bool last = false; !last && at; j++) {
            if (j >= csv.columns) {
                const vri_csv_cell extra = vri_csv_cell_at(&csv, at);
                at = extra.next, last = extra.last;
                continue;
            }
            const vri_column *column = r->data->columns[j];
            double *value = &column->owned[row];
            const char *after =
                column->is_text ? NULL : vri_scan_number(at, csv.end, csv.decimal, value);
            if (after && after < csv.end && (*after == csv.separator || *after == '\n') &&
                isfinite(*value)) {
                at = after + 1, last = *after == '\n';
            } else {
                const vri_csv_cell cell = parse_cell(r, at, j, found, value);
                at = cell.next, last = cell.last;
            }
        }
        if (j != csv.columns || !at) {
            found->ragged = record, found->ragged_cells = j;
            return;
        }
    }
}

static vr_status cell_text(reader *r, const char *at, vri_span *text)
{
    const vri_csv_cell cell = vri_csv_cell_at(&r->csv, at);
    *text = cell.text;
    if (!vri_is_utf8(*text))
        return vri_fail(r->ctx, VR_ERROR_FILE, "line %zu is not UTF-8 text",
                        vri_csv_line_number(&r->csv, at));
    if (cell.quoted && memchr(text->start, '"', text->length)) {
        VRI_TRY(VRI_GROW(r->ctx, &r->ctx->scratch, r->unquoted, text->length));
        *text = (vri_span){r->unquoted, 0};
        for (size_t i = 0; i < cell.text.length; i += 1 + (cell.text.start[i] == '"'))
            r->unquoted[text->length++] = cell.text.start[i];
    }
    return VR_OK;
}

static vr_status store_texts(reader *r, vri_column *column, const vri_csv_chunk *chunk)
{
    for (size_t row = chunk->first_row; row < chunk->first_row + chunk->rows; row++) {
        vri_span text;
        if (isnan(column->owned[row]))
            continue;
        VRI_TRY(cell_text(r, r->csv.start + (size_t)column->owned[row], &text));
        VRI_TRY(vri_column_set_text(r->ctx, column, row, text));
    }
    return VR_OK;
}

static vr_status merge_chunk(void *user, size_t task, size_t slot)
{
    reader *r = user;
    const findings *found = &r->slots[slot];
    if (found->ragged)
        return vri_fail(r->ctx, VR_ERROR_FILE, "line %zu has %zu cell%s, but the header has %zu",
                        vri_csv_line_number(&r->csv, found->ragged), found->ragged_cells,
                        found->ragged_cells == 1 ? "" : "s", r->csv.columns);
    for (size_t j = 0; j < r->csv.columns; j++) {
        r->all.has_gap[j] |= found->has_gap[j];
        if (!r->all.first_word[j])
            r->all.first_word[j] = found->first_word[j];
        if (r->data->columns[j]->is_text)
            VRI_TRY(store_texts(r, r->data->columns[j], &r->chunks[task]));
    }
    return VR_OK;
}

static vr_status add_columns(reader *r, const char *at)
{
    for (size_t j = 0; j < r->csv.columns; j++, at = vri_csv_cell_at(&r->csv, at).next) {
        vri_span text;
        vri_column *column;
        VRI_TRY(cell_text(r, at, &text));
        const char *name = text.length ? vri_span_copy(r->ctx, &r->ctx->scratch, text)
                                       : vri_print(r->ctx, &r->ctx->scratch, "column%zu", j + 1);
        VRI_ALLOCATED(name);
        VRI_TRY(vri_dataset_add(r->ctx, r->data, name, NULL, &column));
    }
    return VR_OK;
}

static vr_status new_findings(vr_context *ctx, size_t columns, findings *out)
{
    out->first_word = VRI_SCRATCH(ctx, const char *, columns);
    out->has_gap = VRI_SCRATCH(ctx, bool, columns);
    VRI_ALLOCATED(out->first_word && out->has_gap);
    return VR_OK;
}

/* True if any column has just become text. */
static bool mark_text_columns(const reader *r)
{
    bool changed = false;
    for (size_t j = 0; j < r->csv.columns; j++) {
        vri_column *column = r->data->columns[j];
        changed |= r->all.first_word[j] && !column->is_text;
        column->is_text = r->all.first_word[j];
    }
    return changed;
}

/* A stray word must not quietly turn a measurement into a factor of hundreds of levels. */
static vr_status doubt_if_mostly_numbers(const reader *r, vri_column *column, const char *word)
{
    size_t numbers = 0;
    double value;
    for (size_t i = 0; i < column->texts.count; i++)
        numbers += vri_parse_number(vri_span_of(column->texts.items[i]), r->csv.decimal, &value);
    if (2 * numbers <= column->texts.count)
        return VR_OK;
    const vri_span text = vri_csv_cell_at(&r->csv, word).text;
    column->doubt = vri_print(r->ctx, &column->pool,
                              "'%.120s' holds numbers, but line %zu has '%.*s'; correct that cell",
                              column->name, vri_csv_line_number(&r->csv, word), VRI_QUOTED(text));
    VRI_ALLOCATED(column->doubt);
    return VR_OK;
}

vr_status vri_csv_read(vr_context *ctx, vri_span bytes, const vr_read_options *options,
                       vr_dataset **out)
{
    reader r = {.ctx = ctx};
    const char *header;
    size_t chunks;
    VRI_TRY(vri_csv_open(ctx, bytes, options, &r.csv, &header));
    VRI_TRY(vri_csv_split(ctx, &r.csv, &r.chunks, &chunks));
    VRI_TRY(vri_dataset_new(ctx, r.chunks[chunks - 1].first_row + r.chunks[chunks - 1].rows, out));
    r.data = *out;
    VRI_TRY(add_columns(&r, header));

    const size_t columns = r.csv.columns, slots = vri_slots(ctx, chunks, columns * sizeof(char *));
    r.slots = VRI_SCRATCH(ctx, findings, slots);
    VRI_ALLOCATED(r.slots);
    VRI_TRY(new_findings(ctx, columns, &r.all));
    for (size_t slot = 0; slot < slots; slot++)
        VRI_TRY(new_findings(ctx, columns, &r.slots[slot]));

    /* The first chunk usually shows every text column; a later word costs one more pass. */
    parse_chunk(&r, 0, 0);
    VRI_TRY(merge_chunk(&r, 0, 0));
    mark_text_columns(&r);
    const vri_job job = {"reading the file", chunks, slots, &r, parse_chunk, merge_chunk};
    do
        VRI_TRY(vri_run_job(ctx, &job));
    while (mark_text_columns(&r));

    for (size_t j = 0; j < columns; j++) {
        vri_column *column = r.data->columns[j];
        column->complete = !column->is_text && !r.all.has_gap[j];
        if (column->is_text)
            VRI_TRY(doubt_if_mostly_numbers(&r, column, r.all.first_word[j]));
    }
    return VR_OK;
}
