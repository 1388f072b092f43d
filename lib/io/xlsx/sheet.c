#include <stdlib.h>
#include <string.h>

#include "expression/calendar.h"
#include "io/csv/csv.h"
#include "io/xlsx/xlsx.h"

enum {
    MOST_ROWS = 1 << 20, /* as in Excel */
    MOST_COLUMNS = 1 << 14,
    FEW_CELLS = 10000000, /* a larger grid must have one cell in SPARSEST filled */
    SPARSEST = 100
};

typedef struct piece {
    size_t start, length; /* in the spelled-out cells */
} piece;

typedef struct sheet_cell {
    uint32_t row, column; /* from 1 */
    piece text;
} sheet_cell;

typedef struct reader {
    vr_context *ctx;
    vri_workbook book;
    vri_writer out; /* into `spelled` */
    char *spelled;
    size_t spelled_length;
    piece *strings;
    size_t string_count;
    sheet_cell *cells;
    size_t cell_count;

    /* The cell or shared string being read. */
    size_t row, column, length;
    char type[12];
    vri_meaning meaning;
    char *text;
    bool has_formula, in_phonetics;
} reader;

static int store(void *user, const char *bytes, size_t count)
{
    reader *r = user;
    if (VRI_GROW(r->ctx, &r->ctx->scratch, r->spelled, r->spelled_length + count) != VR_OK)
        return 1;
    memcpy(r->spelled + r->spelled_length, bytes, count);
    r->spelled_length += count;
    return 0;
}

static size_t written(const reader *r)
{
    return r->spelled_length + r->out.used;
}

/* Appends a run of text, in which _x000D_ stands for a character that XML cannot hold. */
static vr_status add_run(reader *r, vri_span run)
{
    VRI_TRY(VRI_GROW(r->ctx, &r->ctx->scratch, r->text, r->length + run.length + 1));
    for (const char *c = run.start; *c; c++) {
        const bool escaped = !strncmp(c, "_x00", 4) && c[4] >= '0' && c[4] <= '7' && c[5] &&
                             strchr("0123456789ABCDEFabcdef", c[5]) && c[6] == '_';
        const long code = escaped ? strtol(c + 2, NULL, 16) : 0;
        r->text[r->length++] = (char)(code ? code : *c);
        c += code ? 6 : 0;
    }
    r->text[r->length] = 0;
    return VR_OK;
}

static piece spell_text(reader *r)
{
    const size_t start = written(r);
    if (r->length && vri_csv_is_missing((vri_span){r->text, r->length}))
        vri_write(&r->out, r->text);
    else if (vri_trim((vri_span){r->text, r->length}).length)
        vri_write_csv_text(&r->out, r->text, ',');
    r->length = 0;
    return (piece){start, written(r) - start};
}

/* Excel counts days from 1900, which it takes for a leap year, and keeps milliseconds. */
static vri_number_text spell_moment(const reader *r, double serial)
{
    const double origin = r->book.counts_from_1904 ? 24107 : serial < 61 ? 25568 : 25569;
    if (r->meaning == VRI_TIME)
        return vri_format_moment(round(serial * VRI_SECONDS_IN_DAY * 1000) / 1000, VRI_TIME);
    if (r->meaning == VRI_DATE && serial == floor(serial))
        return vri_format_moment(serial - origin, VRI_DATE);
    return vri_format_moment(round((serial - origin) * VRI_SECONDS_IN_DAY * 1000) / 1000,
                             VRI_DATE_TIME);
}

static vr_status spell_cell(reader *r, piece *out)
{
    double number;
    const bool is_number = vri_parse_number((vri_span){r->text, r->length}, '.', &number);
    const size_t start = written(r);
    if (!strcmp(r->type, "s")) {
        if (!is_number || number < 0 || number >= (double)r->string_count)
            return vri_fail(r->ctx, VR_ERROR_FILE,
                            "row %zu of the sheet refers to text that the workbook lacks", r->row);
        *out = r->strings[(size_t)number];
        return VR_OK;
    }
    if (!strcmp(r->type, "b"))
        vri_write(&r->out, is_number && number == 0 ? "FALSE" : "TRUE");
    else if (!strcmp(r->type, "e"))
        vri_write(&r->out, "NA");
    else if (is_number && r->meaning != VRI_PLAIN_NUMBER && (!*r->type || !strcmp(r->type, "n")))
        vri_write(&r->out, spell_moment(r, number).text);
    else
        spell_text(r);
    *out = (piece){start, written(r) - start};
    return VR_OK;
}

static vr_status end_cell(reader *r)
{
    piece text = {0};
    if (r->has_formula && !r->length && strcmp(r->type, "str") != 0)
        return vri_fail(r->ctx, VR_ERROR_FILE,
                        "row %zu of the sheet has a formula that was never calculated; open the "
                        "workbook in a spreadsheet and save it",
                        r->row);
    if (r->length)
        VRI_TRY(spell_cell(r, &text));
    if (!text.length)
        return VR_OK;
    const sheet_cell *last = r->cell_count ? &r->cells[r->cell_count - 1] : &(sheet_cell){0};
    if (!r->row || r->row > MOST_ROWS || r->column > MOST_COLUMNS || r->row < last->row ||
        (r->row == last->row && r->column <= last->column))
        return vri_fail(r->ctx, VR_ERROR_FILE, "row %zu of the sheet has a cell out of place",
                        r->row);
    VRI_TRY(VRI_GROW(r->ctx, &r->ctx->scratch, r->cells, r->cell_count + 1));
    r->cells[r->cell_count++] = (sheet_cell){(uint32_t)r->row, (uint32_t)r->column, text};
    return VR_OK;
}

static void begin_cell(reader *r, const char **attributes)
{
    size_t column = 0;
    for (const char *c = vri_xml_attribute(attributes, "r");
         *c >= 'A' && *c <= 'Z' && column <= MOST_COLUMNS; c++)
        column = column * 26 + (size_t)(*c - 'A' + 1);
    r->column = column ? column : r->column + 1;
    const size_t style = strtoul(vri_xml_attribute(attributes, "s"), NULL, 10);
    r->meaning = style < r->book.style_count ? r->book.styles[style] : VRI_PLAIN_NUMBER;
    vri_copy_printable(r->type, sizeof r->type, vri_xml_attribute(attributes, "t"));
    r->has_formula = false;
    r->length = 0;
}

static vr_status on_open(void *user, const char *name, const char **attributes)
{
    reader *r = user;
    if (!strcmp(name, "c")) {
        begin_cell(r, attributes);
    } else if (!strcmp(name, "row")) {
        const size_t row = strtoul(vri_xml_attribute(attributes, "r"), NULL, 10);
        r->row = row ? row : r->row + 1;
        r->column = 0;
    }
    r->has_formula |= !strcmp(name, "f");
    r->in_phonetics |= !strcmp(name, "rPh");
    return VR_OK;
}

static vr_status on_close(void *user, const char *name, vri_span text)
{
    reader *r = user;
    VRI_ALLOCATED(!r->out.failed);
    if (!strcmp(name, "v") || (!strcmp(name, "t") && !r->in_phonetics))
        return add_run(r, text);
    if (!strcmp(name, "c"))
        return end_cell(r);
    if (!strcmp(name, "si")) {
        VRI_TRY(VRI_GROW(r->ctx, &r->ctx->scratch, r->strings, r->string_count + 1));
        r->strings[r->string_count++] = spell_text(r);
    }
    r->in_phonetics &= strcmp(name, "rPh") != 0;
    return VR_OK;
}

/* A line for each row, and a cell for each column that is used. */
static vr_status lay_out(const reader *r, vri_span *csv)
{
    size_t *place = VRI_SCRATCH(r->ctx, size_t, MOST_COLUMNS + 1), columns = 0;
    VRI_ALLOCATED(place);
    uint64_t rows = 0, bytes = MOST_ROWS;
    for (size_t i = 0; i < r->cell_count; i++) {
        place[r->cells[i].column] = 1;
        rows += !i || r->cells[i].row != r->cells[i - 1].row;
        bytes += r->cells[i].text.length;
    }
    for (size_t j = 1; j <= MOST_COLUMNS; j++)
        place[j] = place[j] ? columns++ : 0;
    const uint64_t grid = rows * columns;
    if (bytes + grid > INT32_MAX || (grid > FEW_CELLS && grid / SPARSEST > r->cell_count))
        return vri_fail(r->ctx, VR_ERROR_LIMIT,
                        "the sheet spans more than 2 GiB, or is large and nearly empty; copy the "
                        "table to a sheet of its own");
    char *at = VRI_SCRATCH(r->ctx, char, (size_t)(bytes + grid));
    VRI_ALLOCATED(at);
    csv->start = at;
    for (size_t i = 0, row = 1; i < r->cell_count; row++, *at++ = '\n')
        for (size_t j = 0, first = i; j < columns && (i > first || r->cells[i].row == row); j++) {
            if (j)
                *at++ = ',';
            if (i == r->cell_count || r->cells[i].row != row || place[r->cells[i].column] != j)
                continue;
            const piece text = r->cells[i++].text;
            memcpy(at, r->spelled + text.start, text.length);
            at += text.length;
        }
    csv->length = (size_t)(at - csv->start);
    return VR_OK;
}

vr_status vri_xlsx_read(vr_context *ctx, const char *path, const vr_read_options *options,
                        vr_dataset **out)
{
    const vri_xml_handlers handlers = {on_open, on_close};
    reader r = {.ctx = ctx, .out = {.write = store, .user = &r}};
    vri_span csv;
    VRI_TRY(vri_workbook_open(ctx, path, options->sheet, &r.book));
    if (r.book.strings_part)
        VRI_TRY(vri_archive_parse(&r.book.archive, r.book.strings_part, handlers, &r));
    VRI_TRY(vri_archive_parse(&r.book.archive, r.book.sheet_part, handlers, &r));
    if (vri_writer_close(ctx, &r.out) != VR_OK)
        return vri_fail(ctx, VR_ERROR_MEMORY, "there is not enough memory to read the workbook");
    VRI_TRY(lay_out(&r, &csv));
    vri_free(&ctx->scratch, r.cells);
    vri_free(&ctx->scratch, r.spelled);

    vr_read_options dialect = *options;
    dialect.separator = VR_SEPARATOR_COMMA;
    dialect.decimal = VR_DECIMAL_POINT;
    VRI_TRY(vri_csv_read(ctx, csv, &dialect, true, out));
    if (r.book.sheet_count > 1)
        VRI_TRY(vri_read_note(ctx, *out, "The sheet '%.120s' was read, of %zu in the workbook.",
                              r.book.sheet_name, r.book.sheet_count));
    return VR_OK;
}
