/* Cells into columns. A column is numeric until something else turns up in it. */
#include <string.h>

#include "core/parallel.h"
#include "io/csv/csv.h"
#include "kernel/short_number.h"

enum { HAS_GAP = 1, HAS_WORD = 2, HAS_QUOTED_GAP = 4 };

typedef struct vri_csv_findings {
    unsigned char *flags; /* by column */
    const char *ragged;   /* the first record with the wrong number of cells */
} findings;

typedef vri_csv_reader reader;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* One comparison of both bytes, since a branch on the first would often be mispredicted. */
static inline bool has_leading_zero(const char *at)
{
    return ((unsigned)(unsigned char)at[0] << 8 | (unsigned char)at[1]) - ('0' << 8 | '0') < 10;
}

/* 08123 and very long integers may be codes, which only the whole column can tell. */
static inline bool may_be_code(const char *at, const char *end, double value)
{
    return !(fabs(value) < 0x1p53) || (end - at > 1 && has_leading_zero(at));
}

static bool parse_plain_number(const reader *r, vri_span text, double *value)
{
    if (!vri_parse_number(text, r->decimal, value))
        return false;
    size_t digits = 0;
    while (digits < text.length && is_digit(text.start[digits]))
        digits++;
    return digits < text.length || !may_be_code(text.start, text.start + text.length, *value);
}

/* The slow path. Text is left as its offset in the file, for the calling thread to store. */
static vri_csv_cell parse_cell(const reader *r, const char *at, size_t j, size_t row,
                               findings *found)
{
    const vri_csv_cell cell = vri_csv_cell_at(&r->csv, at);
    const vri_span text = vri_trim(cell.text);
    double *value = &r->csv.data->columns[j]->owned[row];
    if (!r->numbers[j]) {
        const bool literal = r->as_typed[j] || (cell.quoted && !r->csv.quotes_everything);
        *value = !literal && vri_csv_is_missing(text) ? NAN : (double)(at - r->csv.start);
    } else if (vri_csv_is_missing(text)) {
        *value = NAN;
        if (cell.quoted && text.length && !r->csv.quotes_everything)
            found->flags[j] |= HAS_QUOTED_GAP;
    } else if (!parse_plain_number(r, text, value)) {
        found->flags[j] |= HAS_WORD;
    }
    if (!isfinite(*value))
        found->flags[j] |= HAS_GAP;
    return cell;
}

/* Passes over the empty cells that end a record; NULL if one is not empty. */
static const char *skip_empty_cells(const vri_csv *csv, const char *at)
{
    for (vri_csv_cell cell = {0}; at && !cell.last; at = cell.text.length ? NULL : cell.next)
        cell = vri_csv_cell_at(csv, at);
    return at;
}

static const char *before_line_end(const char *cell, const char *next)
{
    while (next > cell && (next[-1] == '\n' || next[-1] == '\r'))
        next--;
    return next;
}

/* Takes short numbers that end in the separator, from column j on; returns the column it stops at.
 */
static inline size_t parse_short_numbers(const reader *r, const char **cursor, size_t j, size_t row)
{
    const char separator = r->csv.separator, decimal = r->decimal;
    const char *at = *cursor, *const end = r->csv.end;
    double *const *numbers = r->numbers;
    if (at - r->csv.start < VRI_NUMBER_MARGIN)
        return j;
    for (const size_t last = r->csv.columns - 1;
         j < last && numbers[j] && end - at >= VRI_NUMBER_MARGIN; j++) {
        const char *after = vri_scan_short_number(at, decimal, &numbers[j][row]);
        if (!after || *after != separator || has_leading_zero(at))
            break;
        at = after + 1;
    }
    *cursor = at;
    return j;
}

/* Returns where the next record starts, or NULL if this one is ragged. */
static inline const char *parse_record(const reader *r, const char *at, size_t row, findings *found)
{
    const char *const end = r->csv.end, *const record = at;
    const char separator = r->csv.separator, decimal = r->decimal;
    const bool is_fast = separator != decimal && separator != ' ';
    const size_t columns = r->csv.columns;
    for (size_t j = 0; j < columns; j++) {
        if (is_fast)
            j = parse_short_numbers(r, &at, j, row);
        double *values = r->numbers[j];
        const char *after =
            values && is_fast ? vri_scan_number(at, end, decimal, &values[row]) : NULL;
        if (after && after < end && !may_be_code(at, end, values[row])) {
            if (*after == separator) {
                at = after + 1;
                continue;
            }
            after += *after == '\r' && after + 1 < end;
            if (*after == '\n' && j + 1 == columns)
                return after + 1;
        }
        const vri_csv_cell cell = parse_cell(r, at, j, row, found);
        if (cell.last && j + 1 == columns)
            return cell.next;
        if (!cell.last)
            at = cell.next;
        else if (r->csv.is_triangle)
            at = before_line_end(at, cell.next);
        else if (!r->csv.keeps_blank_lines || !skip_empty_cells(&r->csv, record))
            return NULL; /* else the empty cell serves for the rest of its line */
    }
    return skip_empty_cells(&r->csv, at);
}

static void parse_chunk(void *user, size_t task, size_t slot)
{
    const reader *r = user;
    const vri_csv_chunk *chunk = &r->csv.chunks[task];
    const char *at = chunk->start;
    for (size_t row = chunk->first_row; at && row < chunk->first_row + chunk->rows; row++) {
        const char *record = vri_csv_skip_blank_lines(&r->csv, at);
        at = parse_record(r, record, row, &r->slots[slot]);
        if (!at)
            r->slots[slot].ragged = record;
    }
}

/* Undoes what keeps a spreadsheet from running a cell ('=1+1), or from dropping zeros (="007"). */
static vri_span unguarded(vri_span text)
{
    const char *end = text.start + text.length;
    if (text.length > 3 && !memcmp(text.start, "=\"", 2) &&
        memchr(text.start + 2, '"', text.length - 2) == end - 1)
        return (vri_span){text.start + 2, text.length - 3};
    const bool guarded = text.length && *text.start == '\'' && vri_is_like_formula(text);
    return (vri_span){text.start + guarded, text.length - guarded};
}

vr_status vri_csv_cell_text(reader *r, const char *at, vri_span *text)
{
    vr_context *ctx = r->csv.ctx;
    const vri_csv_cell cell = vri_csv_cell_at(&r->csv, at);
    *text = cell.text;
    if (text->length > VRI_MAX_CELL_BYTES)
        return vri_fail(ctx, VR_ERROR_LIMIT, "line %zu has a cell of more than %d bytes",
                        vri_csv_line_number(&r->csv, at), VRI_MAX_CELL_BYTES);
    if (!vri_is_utf8(*text))
        return vri_fail(
            ctx, VR_ERROR_FILE,
            "line %zu is not UTF-8 text; name the file's encoding, as in encoding=windows-1252",
            vri_csv_line_number(&r->csv, at));
    if (cell.quoted && memchr(text->start, '"', text->length)) {
        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, r->unquoted, text->length));
        *text = (vri_span){r->unquoted, 0};
        for (size_t i = 0; i < cell.text.length; i += 1 + (cell.text.start[i] == '"'))
            r->unquoted[text->length++] = cell.text.start[i];
    }
    *text = unguarded(*text);
    return VR_OK;
}

static vr_status store_texts(reader *r, vri_column *column, const vri_csv_chunk *chunk)
{
    for (size_t row = chunk->first_row; row < chunk->first_row + chunk->rows; row++) {
        vri_span text;
        if (isnan(column->values[row]))
            continue;
        VRI_TRY(vri_csv_cell_text(r, r->csv.start + (size_t)column->values[row], &text));
        VRI_TRY(vri_column_set_text(r->csv.ctx, column, row, text));
    }
    return VR_OK;
}

static vr_status refuse_ragged(const vri_csv *csv, const char *record)
{
    const size_t cells = vri_csv_record_at(csv, record).cells;
    return vri_fail(csv->ctx, VR_ERROR_FILE,
                    "line %zu has %zu cell%s, but the header has %zu; correct it, or leave out "
                    "titles with skip= and notes with skip_end=",
                    vri_csv_line_number(csv, record), cells, cells == 1 ? "" : "s", csv->columns);
}

/* A square table under its names, each row one cell longer than the last. It may lack its labels
 * or its diagonal. */
static bool is_triangle(const vri_csv *csv)
{
    enum { FEWEST_ROWS = 3 };
    const size_t rows = csv->data->rows;
    if (!csv->header || rows < FEWEST_ROWS || rows > csv->columns || rows + 2 < csv->columns)
        return false;
    vri_csv_record r = vri_csv_record_at(csv, csv->body);
    for (size_t row = 1, first = r.cells; first <= 2 && row < rows; row++) {
        r = vri_csv_record_at(csv, r.next);
        if (r.cells != first + row || !r.values)
            return false;
    }
    return r.start != vri_csv_skip_blank_lines(csv, csv->body) && r.cells + 1 >= csv->columns;
}

vr_status vri_csv_check_room(const vri_csv *csv)
{
    if (csv->keeps_blank_lines || csv->is_triangle ||
        csv->data->rows <= ((size_t)(csv->end - csv->body) + 1) / csv->columns)
        return VR_OK;
    vri_csv_record r = vri_csv_record_at(csv, csv->body);
    while (r.cells >= csv->columns)
        r = vri_csv_record_at(csv, r.next);
    return refuse_ragged(csv, r.start);
}

static vr_status merge_chunk(void *user, size_t task, size_t slot)
{
    reader *r = user;
    const findings *found = &r->slots[slot];
    if (found->ragged)
        return refuse_ragged(&r->csv, found->ragged);
    for (size_t j = 0; j < r->csv.columns; j++) {
        r->flags[j] |= found->flags[j];
        if (!r->numbers[j])
            VRI_TRY(store_texts(r, r->csv.data->columns[j], &r->csv.chunks[task]));
    }
    return VR_OK;
}

/* True if any column has just become text. */
static bool mark_text_columns(const reader *r)
{
    bool changed = false;
    for (size_t j = 0; j < r->csv.columns; j++)
        if (r->flags[j] & HAS_WORD && r->numbers[j])
            changed = r->csv.data->columns[j]->is_text = true, r->numbers[j] = NULL;
    return changed;
}

static vr_status parse_body(reader *r)
{
    vr_context *ctx = r->csv.ctx;
    const size_t chunks = r->csv.chunk_count, slots = vri_slots(ctx, chunks, r->csv.columns);
    r->slots = VRI_SCRATCH(ctx, findings, slots);
    VRI_ALLOCATED(r->slots);
    for (size_t slot = 0; slot < slots; slot++) {
        r->slots[slot].flags = VRI_SCRATCH(ctx, unsigned char, r->csv.columns);
        VRI_ALLOCATED(r->slots[slot].flags);
    }
    /* Where semicolons separate, 1.234 is as likely to be a thousand: no mark is then plain. */
    const char unsettled = r->csv.separator == ';' ? '\xFF' : '.';
    r->decimal = (char)(r->csv.decimal ? r->csv.decimal : unsettled);

    mark_text_columns(r);

    /* The first chunk usually shows every text column; a later word costs one more pass. */
    if (!r->csv.data->rows_before) {
        parse_chunk(r, 0, 0);
        VRI_TRY(merge_chunk(r, 0, 0));
        mark_text_columns(r);
    }
    const vri_job job = {"reading the file", chunks, slots, r, parse_chunk, merge_chunk};
    do
        VRI_TRY(vri_run_job(ctx, &job));
    while (mark_text_columns(r));
    return VR_OK;
}

vr_status vri_csv_parse(reader *r)
{
    vri_csv *csv = &r->csv;
    r->unquoted = NULL;
    vri_csv_find_quoted_columns(csv, r->maybe_as_typed, r->as_typed);
    for (size_t j = 0; j < csv->columns; j++) {
        r->numbers[j] = csv->data->columns[j]->owned;
        r->flags[j] = r->as_typed[j] ? HAS_WORD : r->flags[j] & HAS_WORD;
    }
    VRI_TRY(parse_body(r));
    for (size_t j = 0; j < csv->columns; j++)
        csv->data->columns[j]->complete = !r->flags[j];
    if (csv->precedents)
        vri_csv_note_numbers(csv, r->decimal);
    for (size_t j = 0; j < csv->columns; j++) {
        vri_column *column = csv->data->columns[j];
        if (column->is_text)
            VRI_TRY(vri_csv_interpret(csv, j, r->as_typed[j]));
        else if (csv->precedents)
            csv->precedents[j].has_quoted_gap |= (r->flags[j] & HAS_QUOTED_GAP) != 0;
    }
    return VR_OK;
}

vr_status vri_csv_read(vr_context *ctx, vri_span bytes, const vr_read_options *options,
                       bool is_sheet, vr_dataset **out)
{
    VRI_TRY(vri_dataset_new(ctx, 0, out));
    reader r = {
        .csv = {ctx, options, *out, bytes.start, bytes.start + bytes.length, .is_sheet = is_sheet}};
    VRI_TRY(vri_csv_open(&r.csv));
    VRI_TRY(vri_csv_split(&r.csv));
    VRI_TRY(vri_csv_trim_end(&r.csv));
    r.csv.is_triangle = is_triangle(&r.csv);
    VRI_TRY(vri_csv_add_columns(&r));
    VRI_TRY(vri_csv_parse(&r));
    VRI_TRY(vri_csv_drop_empty_columns(&r));
    VRI_TRY(vri_csv_check_sums(&r.csv));
    (*out)->empty_line = vri_csv_first_empty_row(&r.csv);
    vri_free(&(*out)->pool, r.csv.lines);
    return VR_OK;
}
