/* Cells into columns, a chunk to a thread. A column takes plain numbers until something else turns
 * up in it; it is then read again as text, for types.c to judge as a whole. */
#include <string.h>

#include "core/parallel.h"
#include "io/csv/codes.h"
#include "io/csv/table.h"
#include "kernel/short_number.h"

/* A decimal mark that no number has. */
static const char no_decimal_mark = '\xFF';

/* What a thread has found in its chunks. */
typedef struct findings {
    uint32_t *seen;            /* by column, as in vri_csv_column */
    const char *ragged_record; /* the first with the wrong number of cells */
} findings;

typedef struct parser {
    vri_csv *csv;
    char decimal;       /* of plain numbers */
    double **numbers;   /* by column: its values, or NULL if it is text */
    findings *findings; /* by slot */
    char *text_buffer;
} parser;

static vr_status refuse_ragged(const vri_csv *csv, const char *record)
{
    const size_t cells = vri_csv_record_at(&csv->text, record).cells;
    const size_t line = vri_csv_line_number(&csv->text, record);

    const bool is_first_row = !csv->data->rows_before && record == csv->body;
    if (csv->header && is_first_row && cells > csv->column_count)
        return vri_fail(csv->ctx, VR_ERROR_FILE,
                        "line %zu has %zu cells, but the header has %zu; name every column, that "
                        "of any row names too, or say skip=%zu if the names are on line %zu",
                        line, cells, csv->column_count, line - 1, line);

    return vri_fail(csv->ctx, VR_ERROR_FILE,
                    "line %zu has %zu cell%s, but the header has %zu; correct it, or leave out "
                    "titles with skip= and notes with skip_end=",
                    line, cells, cells == 1 ? "" : "s", csv->column_count);
}

vr_status vri_csv_check_room(const vri_csv *csv)
{
    /* A full row takes a byte for each cell, if only for its separator. */
    const size_t body_bytes = (size_t)(csv->text.end - csv->body);
    const bool rows_may_be_full = csv->data->rows <= (body_bytes + 1) / csv->column_count;
    if (rows_may_be_full || csv->text.keeps_blank_lines || csv->is_triangle)
        return VR_OK;

    vri_csv_record record = vri_csv_record_at(&csv->text, csv->body);
    while (record.cells >= csv->column_count)
        record = vri_csv_record_at(&csv->text, record.next);
    return refuse_ragged(csv, record.start);
}

/* Whether quotes show that a cell is text, whatever it spells. */
static bool is_quoted_text(const vri_csv *csv, const vri_csv_cell *cell)
{
    return cell->is_quoted && !csv->quotes_everything;
}

static uint32_t flag_of_missing_word(size_t word)
{
    return (uint32_t)VRI_CSV_FIRST_MISSING_WORD << word;
}

/* Parses a cell of a column that has had only plain numbers. Returns the flags for it. */
static uint32_t parse_number_cell(const parser *p, const vri_csv_cell *cell, double *value)
{
    const vri_span text = vri_trim(cell->text);
    *value = NAN;
    if (!text.length)
        return VRI_CSV_GAP;

    const size_t word = vri_find_missing_word(text);
    if (word != VRI_NOT_FOUND && is_quoted_text(p->csv, cell))
        return VRI_CSV_GAP | VRI_CSV_QUOTED_MISSING;
    if (word != VRI_NOT_FOUND)
        return VRI_CSV_GAP | flag_of_missing_word(word);

    const bool is_stored_as_text = p->csv->text.is_sheet && cell->is_quoted;
    if (is_stored_as_text || !vri_parse_number(text, p->decimal, value) ||
        vri_may_be_code(text, *value))
        return VRI_CSV_NOT_PLAIN;
    return isfinite(*value) ? 0 : VRI_CSV_GAP;
}

/* Threads cannot add to a column's texts, so a cell's value is for now its offset in the file. */
static uint32_t parse_text_cell(const parser *p, size_t j, const char *at, const vri_csv_cell *cell,
                                double *value)
{
    const vri_csv *csv = p->csv;
    *value = (double)(at - csv->text.start);
    if (csv->columns[j].is_literal || is_quoted_text(csv, cell))
        return 0;

    const vri_span text = vri_trim(cell->text);
    const size_t word = vri_find_missing_word(text);
    if (text.length && word == VRI_NOT_FOUND)
        return csv->text.is_sheet ? VRI_CSV_STORED_NUMBER : 0;

    *value = NAN;
    return text.length ? flag_of_missing_word(word) : 0;
}

/* The general path, for any cell. */
static vri_csv_cell parse_cell(const parser *p, const char *at, size_t j, size_t row,
                               findings *found)
{
    const vri_csv_cell cell = vri_csv_cell_at(&p->csv->text, at);
    double *value = &p->csv->data->columns[j]->owned[row];

    if (p->numbers[j])
        found->seen[j] |= parse_number_cell(p, &cell, value);
    else
        found->seen[j] |= parse_text_cell(p, j, at, &cell, value);
    return cell;
}

/* The fastest path. Takes short numbers that end in the separator, from column j on, and returns
 * the column that it stops at. */
static inline size_t parse_short_numbers(const parser *p, const char **cursor, size_t j, size_t row)
{
    const vri_csv_text *text = &p->csv->text;
    const char separator = text->separator;
    const char decimal = p->decimal;
    const char *const end = text->end;
    const size_t last_column = p->csv->column_count - 1;
    double *const *numbers = p->numbers;

    const char *at = *cursor;
    if (at - text->start < VRI_NUMBER_MARGIN)
        return j;

    for (; j < last_column && numbers[j] && end - at >= VRI_NUMBER_MARGIN; j++) {
        const char *after = vri_scan_short_number(at, decimal, &numbers[j][row]);
        if (!after || *after != separator || vri_has_leading_zero(at))
            break;
        at = after + 1;
    }
    *cursor = at;
    return j;
}

/* The fast path, for a plain number of any length. Returns its end, which is before the end of the
 * text; or NULL. */
static inline const char *parse_plain_number(const parser *p, const char *at, double *value)
{
    const char *end = p->csv->text.end;
    const char *after = vri_scan_number(at, end, p->decimal, value);
    if (!after || after == end || !isfinite(*value))
        return NULL;
    return vri_may_be_code((vri_span){at, (size_t)(after - at)}, *value) ? NULL : after;
}

/* Passes over the empty cells that end a record; NULL if one is not empty. */
static const char *skip_empty_cells(const vri_csv_text *text, const char *at)
{
    for (vri_csv_cell cell = {0}; at && !cell.is_last; at = cell.next) {
        cell = vri_csv_cell_at(text, at);
        if (cell.text.length)
            return NULL;
    }
    return at;
}

/* Ends a record that has too few cells, as only a triangle's rows and empty lines may. */
static bool fill_short_record(const parser *p, const char *record, size_t first_lacking, size_t row,
                              findings *found)
{
    const vri_csv *csv = p->csv;
    const bool is_empty_row = csv->text.keeps_blank_lines && skip_empty_cells(&csv->text, record);
    if (!csv->is_triangle && !is_empty_row)
        return false;

    for (size_t j = first_lacking; j < csv->column_count; j++) {
        csv->data->columns[j]->owned[row] = NAN;
        found->seen[j] |= VRI_CSV_GAP;
    }
    return true;
}

/* Returns where the next record starts, or NULL if this one is ragged. */
static inline const char *parse_record(const parser *p, const char *record, size_t row,
                                       findings *found)
{
    const vri_csv_text *text = &p->csv->text;
    const size_t columns = p->csv->column_count;
    const bool has_fast_paths = text->separator != p->decimal && text->separator != ' ';

    const char *at = record;
    for (size_t j = 0; j < columns; j++) {
        const char *after = NULL;
        if (has_fast_paths) {
            j = parse_short_numbers(p, &at, j, row);
            if (p->numbers[j])
                after = parse_plain_number(p, at, &p->numbers[j][row]);
        }

        if (after && *after == text->separator) {
            at = after + 1;
            continue;
        }

        const bool is_last_column = j + 1 == columns;
        if (after && is_last_column) {
            if (*after == '\r' && after + 1 < text->end)
                after++;
            if (*after == '\n')
                return after + 1;
        }

        const vri_csv_cell cell = parse_cell(p, at, j, row, found);
        if (cell.is_last) {
            const bool is_whole = is_last_column || fill_short_record(p, record, j + 1, row, found);
            return is_whole ? cell.next : NULL;
        }
        at = cell.next;
    }
    return skip_empty_cells(text, at);
}

static void parse_chunk(void *user, size_t task, size_t slot)
{
    const parser *p = user;
    const vri_csv_chunk *chunk = &p->csv->chunks[task];
    findings *found = &p->findings[slot];

    const char *at = chunk->start;
    for (size_t row = chunk->first_row; row < chunk->first_row + chunk->rows; row++) {
        const char *record = vri_csv_skip_blank_lines(&p->csv->text, at);
        at = parse_record(p, record, row, found);
        if (!at) {
            found->ragged_record = record;
            return;
        }
    }
}

/* Replaces the offsets that parse_text_cell() left by the numbers of the texts. */
static vr_status store_texts(parser *p, vri_column *column, const vri_csv_chunk *chunk)
{
    const vri_csv *csv = p->csv;

    for (size_t row = chunk->first_row; row < chunk->first_row + chunk->rows; row++) {
        if (isnan(column->values[row]))
            continue;

        const char *at = csv->text.start + (size_t)column->values[row];
        const vri_csv_cell cell = vri_csv_cell_at(&csv->text, at);
        vri_span text;
        VRI_TRY(vri_csv_cell_text(csv, &cell, &p->text_buffer, &text));
        VRI_TRY(vri_column_set_text(csv->ctx, column, row, text));
    }
    return VR_OK;
}

static vr_status merge_chunk(void *user, size_t task, size_t slot)
{
    parser *p = user;
    const vri_csv *csv = p->csv;
    const findings *found = &p->findings[slot];
    if (found->ragged_record)
        return refuse_ragged(csv, found->ragged_record);

    for (size_t j = 0; j < csv->column_count; j++) {
        csv->columns[j].seen |= found->seen[j];
        if (!p->numbers[j])
            VRI_TRY(store_texts(p, csv->data->columns[j], &csv->chunks[task]));
    }
    return VR_OK;
}

/* True if any column has just become text. */
static bool mark_text_columns(const parser *p)
{
    bool has_changed = false;

    for (size_t j = 0; j < p->csv->column_count; j++) {
        if (p->numbers[j] && (p->csv->columns[j].seen & VRI_CSV_NOT_PLAIN)) {
            p->csv->data->columns[j]->is_text = true;
            p->numbers[j] = NULL;
            has_changed = true;
        }
    }
    return has_changed;
}

static vr_status start_parser(vri_csv *csv, size_t slots, parser *p)
{
    vr_context *ctx = csv->ctx;
    *p = (parser){
        .csv = csv,
        .decimal = csv->decimal,
        .numbers = VRI_SCRATCH(ctx, double *, csv->column_count),
        .findings = VRI_SCRATCH(ctx, findings, slots),
    };
    VRI_ALLOCATED(p->numbers && p->findings);

    /* Where semicolons separate, 1.234 is as likely to be a thousand: no mark is then plain. */
    if (!p->decimal)
        p->decimal = (char)(csv->text.separator == ';' ? no_decimal_mark : '.');

    for (size_t slot = 0; slot < slots; slot++) {
        p->findings[slot].seen = VRI_SCRATCH(ctx, uint32_t, csv->column_count);
        VRI_ALLOCATED(p->findings[slot].seen);
    }

    /* The other flags last from batch to batch. */
    for (size_t j = 0; j < csv->column_count; j++) {
        p->numbers[j] = csv->data->columns[j]->owned;
        csv->columns[j].seen &= ~(uint32_t)VRI_CSV_GAP;
        if (csv->columns[j].is_literal)
            csv->columns[j].seen |= VRI_CSV_NOT_PLAIN;
    }
    mark_text_columns(p);
    return VR_OK;
}

vr_status vri_csv_parse(vri_csv *csv)
{
    const size_t slots =
        vri_slots(csv->ctx, csv->chunk_count, csv->column_count * sizeof(uint32_t));
    parser p;
    vri_csv_find_literal_columns(csv);
    VRI_TRY(start_parser(csv, slots, &p));

    /* The first chunk usually shows every text column; a later word costs one more pass. */
    if (!csv->data->rows_before) {
        parse_chunk(&p, 0, 0);
        VRI_TRY(merge_chunk(&p, 0, 0));
        mark_text_columns(&p);
    }

    const vri_job job = {
        .stage = "reading the file",
        .tasks = csv->chunk_count,
        .slots = slots,
        .user = &p,
        .work = parse_chunk,
        .merge = merge_chunk,
    };
    do
        VRI_TRY(vri_run_job(csv->ctx, &job));
    while (mark_text_columns(&p));

    for (size_t j = 0; j < csv->column_count; j++)
        csv->data->columns[j]->complete =
            !(csv->columns[j].seen & (VRI_CSV_GAP | VRI_CSV_NOT_PLAIN));
    return VR_OK;
}
