/* Lays a sheet's cells out as CSV, and reads that. There is a line for each row, a cell for each
 * column that is used, and quotes around the cells that are stored as text. */
#include <string.h>

#include "io/csv/csv.h"
#include "io/spelling.h"
#include "io/xlsx/book.h"
#include "io/xlsx/xlsx.h"

/* A grid of more than FEW_CELLS must have one cell in SPARSEST filled. */
enum { FEW_CELLS = 10000000, SPARSEST = 100 };

/* A number this long may have been stored with more digits than it needs. */
enum { LONG_NUMBER = 16 };

typedef struct sheet_column {
    bool is_used;
    bool has_number_as_text;
    size_t place; /* among those that are used */
} sheet_column;

typedef struct grid {
    sheet_column *columns; /* from 1 */
    size_t used_columns;
    uint64_t used_rows;
    uint64_t cell_bytes; /* at most */
} grid;

static vri_span text_of(const vri_sheet *sheet, const vri_sheet_cell *cell)
{
    return (vri_span){sheet->texts + cell->start, cell->length};
}

static size_t count_quotes(vri_span text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.start[i] == '"';
    return count;
}

static vr_status measure_grid(vr_context *ctx, const vri_sheet *sheet, grid *out)
{
    *out = (grid){.columns = VRI_SCRATCH(ctx, sheet_column, VRI_SHEET_MAX_COLUMNS + 1)};
    VRI_ALLOCATED(out->columns);

    for (size_t i = 0; i < sheet->cell_count && out->cell_bytes <= INT32_MAX; i++) {
        const vri_sheet_cell *cell = &sheet->cells[i];
        const vri_span text = text_of(sheet, cell);
        sheet_column *column = &out->columns[cell->column];

        const bool starts_row = i == 0 || cell->row != sheet->cells[i - 1].row;
        if (starts_row)
            out->used_rows++;

        column->is_used = true;
        out->cell_bytes += text.length;
        if (cell->is_text) {
            double number;
            out->cell_bytes += 2 + count_quotes(text);
            column->has_number_as_text |= vri_parse_number(text, '.', &number);
        }
    }

    for (size_t j = 1; j <= VRI_SHEET_MAX_COLUMNS; j++)
        if (out->columns[j].is_used)
            out->columns[j].place = out->used_columns++;
    return VR_OK;
}

static char *put_text(char *at, vri_span text)
{
    *at++ = '"';
    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] == '"')
            *at++ = '"';
        *at++ = text.start[i];
    }
    *at++ = '"';
    return at;
}

/* Excel stores 1.1 as 1.1000000000000001. Beside the text 1.1, that must not seem another code. */
static char *put_value(char *at, vri_span text, const sheet_column *column)
{
    vri_number_text shortest;
    double number;

    if (column->has_number_as_text && text.length >= LONG_NUMBER &&
        vri_parse_number(text, '.', &number)) {
        shortest = vri_number_exact(number);
        if (strlen(shortest.text) < text.length)
            text = vri_span_of(shortest.text);
    }

    memcpy(at, text.start, text.length);
    return at + text.length;
}

static char *put_repeated(char *at, char c, size_t count)
{
    memset(at, c, count);
    return at + count;
}

/* Returns the end of what it wrote. */
static char *put_rows(char *at, const vri_sheet *sheet, const grid *layout)
{
    size_t row = 1;
    size_t place = 0;

    for (size_t i = 0; i < sheet->cell_count; i++) {
        const vri_sheet_cell *cell = &sheet->cells[i];
        const sheet_column *column = &layout->columns[cell->column];
        at = put_repeated(at, '\n', cell->row - row);
        at = put_repeated(at, ',', column->place - place);
        row = cell->row;
        place = column->place;

        const vri_span text = text_of(sheet, cell);
        at = cell->is_text ? put_text(at, text) : put_value(at, text, column);

        const bool ends_row = i + 1 == sheet->cell_count || sheet->cells[i + 1].row != row;
        if (ends_row) {
            at = put_repeated(at, ',', layout->used_columns - 1 - place);
            place = 0;
        }
    }
    return put_repeated(at, '\n', 1);
}

static vr_status spell_as_csv(vr_context *ctx, const vri_sheet *sheet, vri_span *csv)
{
    grid layout;
    VRI_TRY(measure_grid(ctx, sheet, &layout));

    const uint64_t grid_cells = layout.used_rows * layout.used_columns;
    const uint64_t lines = sheet->cell_count ? sheet->cells[sheet->cell_count - 1].row : 1;
    const uint64_t bytes = layout.cell_bytes + grid_cells + lines;
    const bool is_too_sparse = grid_cells > FEW_CELLS && grid_cells / SPARSEST > sheet->cell_count;
    if (bytes > INT32_MAX || is_too_sparse)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the sheet spans more than 2 GiB, or is large and nearly empty; copy the "
                        "table to a sheet of its own");

    char *text = VRI_SCRATCH(ctx, char, (size_t)bytes);
    VRI_ALLOCATED(text);
    *csv = (vri_span){text, (size_t)(put_rows(text, sheet, &layout) - text)};
    return VR_OK;
}

vr_status vri_xlsx_read(vr_context *ctx, const char *path, const vr_read_options *options,
                        vr_dataset **out)
{
    vri_workbook book;
    vri_sheet sheet;
    vri_span csv;
    VRI_TRY(vri_workbook_open(ctx, path, options->sheet, &book));
    VRI_TRY(vri_read_sheet_cells(&book, &sheet));
    VRI_TRY(spell_as_csv(ctx, &sheet, &csv));
    vri_free(&ctx->scratch, sheet.cells);
    vri_free(&ctx->scratch, sheet.texts);

    vr_read_options dialect = *options;
    dialect.separator = VR_SEPARATOR_COMMA;
    VRI_TRY(vri_csv_read(ctx, csv, &dialect, true, out));

    if (book.sheet_count == 1)
        return VR_OK;
    return vri_read_note(ctx, *out, "The sheet '%.120s' was read, of %zu in the workbook.",
                         book.sheet_name, book.sheet_count);
}
