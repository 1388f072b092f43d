/* The cells of a sheet, and the shared strings that they refer to (ECMA-376 part 1, 18.3, 18.4). */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/spelling.h"
#include "io/xlsx/book.h"

/* The attribute `t` of a cell. */
typedef enum cell_type { NUMBER, SHARED_TEXT, OWN_TEXT, BOOLEAN, ERROR_VALUE, ISO_DATE } cell_type;

/* A piece of the sheet's texts. */
typedef struct stored_text {
    size_t start;
    size_t length;
} stored_text;

/* The formulas of a column, as far as they tell whether it was calculated. */
typedef struct column_formulas {
    size_t first_row; /* 0 if it has none */
    bool has_result;  /* other than zero */
} column_formulas;

typedef struct cell_reader {
    vr_context *ctx;
    const vri_workbook *book;
    vri_sheet *sheet;
    stored_text *shared_strings;
    size_t shared_count;
    column_formulas *formulas; /* by column; NULL unless the workbook wants calculating */

    /* The cell or shared string being read. */
    size_t row;
    size_t column;
    cell_type type;
    vri_meaning meaning;
    bool has_formula;
    bool in_phonetics; /* the pronunciation of East Asian text, which is no part of it */
    char *content;
    size_t content_length;
} cell_reader;

/* Text. */

enum { ESCAPE_LENGTH = 7, FIRST_HIGH_SURROGATE = 0xD800, FIRST_LOW_SURROGATE = 0xDC00 };

/* The UTF-16 unit that an escape such as _x00E9_ stands for; 0 if the text starts with none. */
static uint32_t escaped_unit(const char *text)
{
    if (text[0] != '_' || text[1] != 'x')
        return 0;

    const char *digits = text + 2;
    for (int i = 0; i < 4; i++)
        if (!digits[i] || !strchr("0123456789ABCDEFabcdef", digits[i]))
            return 0;
    return digits[4] == '_' ? (uint32_t)strtoul(digits, NULL, 16) : 0;
}

static bool is_surrogate(uint32_t unit, uint32_t first)
{
    return unit >= first && unit < first + 0x400;
}

/* Takes one escape, or a surrogate pair of them, and returns its code point; else 0. */
static uint32_t take_escape(const char **text)
{
    const uint32_t unit = escaped_unit(*text);
    if (!unit || is_surrogate(unit, FIRST_LOW_SURROGATE))
        return 0;

    if (!is_surrogate(unit, FIRST_HIGH_SURROGATE)) {
        *text += ESCAPE_LENGTH;
        return unit;
    }

    const uint32_t low = escaped_unit(*text + ESCAPE_LENGTH);
    if (!is_surrogate(low, FIRST_LOW_SURROGATE))
        return 0;

    *text += (size_t)2 * ESCAPE_LENGTH;
    return 0x10000 + ((unit - FIRST_HIGH_SURROGATE) << 10) + (low - FIRST_LOW_SURROGATE);
}

/* Returns the number of bytes. */
static size_t encode_utf8(uint32_t code_point, char *out)
{
    static const unsigned char lead_bits[] = {0, 0x00, 0xC0, 0xE0, 0xF0};
    const size_t length =
        1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);

    for (size_t i = length - 1; i > 0; i--) {
        out[i] = (char)(0x80 | (code_point & 0x3F));
        code_point >>= 6;
    }
    out[0] = (char)(lead_bits[length] | code_point);
    return length;
}

/* Appends a run of text, which ends in NUL, to the content. */
static vr_status add_run(cell_reader *reader, vri_span run)
{
    vr_context *ctx = reader->ctx;
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, reader->content, reader->content_length + run.length + 1));

    char *out = reader->content + reader->content_length;
    for (const char *at = run.start; *at;) {
        const uint32_t code_point = take_escape(&at);
        if (code_point)
            out += encode_utf8(code_point, out);
        else
            *out++ = *at++;
    }

    reader->content_length = (size_t)(out - reader->content);
    return VR_OK;
}

/* Spaces around a cell's text cannot be seen in a spreadsheet, so they mean nothing. */
static vri_span trimmed_content(const cell_reader *reader)
{
    return vri_trim((vri_span){reader->content, reader->content_length});
}

static vr_status store_text(const cell_reader *reader, vri_span text, stored_text *out)
{
    vr_context *ctx = reader->ctx;
    vri_sheet *sheet = reader->sheet;
    *out = (stored_text){.start = sheet->texts_length, .length = text.length};
    if (!text.length)
        return VR_OK;

    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, sheet->texts, sheet->texts_length + text.length));
    memcpy(sheet->texts + sheet->texts_length, text.start, text.length);
    sheet->texts_length += text.length;
    return VR_OK;
}

static vr_status end_shared_string(cell_reader *reader)
{
    vr_context *ctx = reader->ctx;
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, reader->shared_strings, reader->shared_count + 1));

    stored_text *string = &reader->shared_strings[reader->shared_count++];
    VRI_TRY(store_text(reader, trimmed_content(reader), string));
    reader->content_length = 0;
    return VR_OK;
}

/* Cells. */

static double days_to_seconds(double days)
{
    enum { MILLISECONDS = 1000 }; /* which is all that Excel keeps */
    return round(days * VRI_SECONDS_IN_DAY * MILLISECONDS) / MILLISECONDS;
}

/* The serial number of 1970-01-01. Excel takes 1900 for a leap year, so that the dates before March
 * of that year are one day out. */
static double serial_of_epoch(const vri_workbook *book, double serial)
{
    enum { FROM_1904 = 24107, FROM_1900 = 25569, FIRST_OF_MARCH_1900 = 61 };

    if (book->counts_from_1904)
        return FROM_1904;
    return serial < FIRST_OF_MARCH_1900 ? FROM_1900 - 1 : FROM_1900;
}

static vri_number_text spell_moment(const cell_reader *reader, double serial)
{
    const bool has_no_day = serial > 0 && serial < 1 && !reader->book->counts_from_1904;
    if (reader->meaning == VRI_TIME || (reader->meaning == VRI_DATE && has_no_day))
        return vri_format_moment(days_to_seconds(serial), VRI_TIME);

    const double days = serial - serial_of_epoch(reader->book, serial);
    if (reader->meaning == VRI_DATE && days == floor(days))
        return vri_format_moment(days, VRI_DATE);
    return vri_format_moment(days_to_seconds(days), VRI_DATE_TIME);
}

static vr_status find_shared_string(const cell_reader *reader, vri_span content, stored_text *out)
{
    double place;
    if (!vri_parse_number(content, '.', &place) || place < 0 ||
        place >= (double)reader->shared_count)
        return vri_fail(reader->ctx, VR_ERROR_FILE,
                        "row %zu of the sheet refers to text that the workbook lacks", reader->row);

    *out = reader->shared_strings[(size_t)place];
    return VR_OK;
}

/* Stores the text of a cell that has content. Whatever is not what its type says counts as text. */
static vr_status spell_cell(const cell_reader *reader, stored_text *out, bool *is_text)
{
    const vri_span content = trimmed_content(reader);
    double number;
    vri_spelled date;
    *is_text = false;

    switch (reader->type) {
    case SHARED_TEXT:
        *is_text = true;
        return find_shared_string(reader, content, out);
    case BOOLEAN: {
        const bool is_false = vri_span_is(content, "0") || vri_span_is(content, "false");
        return store_text(reader, vri_span_of(is_false ? "FALSE" : "TRUE"), out);
    }
    case ERROR_VALUE:
        return store_text(reader, vri_spells_missing(content) ? content : vri_span_of("#N/A"), out);
    case ISO_DATE:
        *is_text = !vri_read_moment(content, false, 0, &date) ||
                   memchr(content.start, ',', content.length);
        return store_text(reader, content, out);
    case NUMBER:
        *is_text = !vri_parse_number(content, '.', &number);
        if (*is_text || reader->meaning == VRI_PLAIN_NUMBER)
            return store_text(reader, content, out);
        return store_text(reader, vri_span_of(spell_moment(reader, number).text), out);
    default:
        *is_text = true;
        return store_text(reader, content, out);
    }
}

static vr_status refuse_uncalculated(vr_context *ctx, size_t row)
{
    return vri_fail(ctx, VR_ERROR_FILE,
                    "row %zu of the sheet has a formula that was never calculated; open the "
                    "workbook in a spreadsheet, recalculate it and save it",
                    row);
}

/* Programs that write formulas without calculating them leave the result out, or write 0. */
static vr_status check_formula(const cell_reader *reader)
{
    if (!reader->content_length && reader->type != OWN_TEXT)
        return refuse_uncalculated(reader->ctx, reader->row);
    if (!reader->formulas || !reader->content_length || reader->column > VRI_SHEET_MAX_COLUMNS)
        return VR_OK;

    column_formulas *formulas = &reader->formulas[reader->column];
    if (!formulas->first_row)
        formulas->first_row = reader->row;
    formulas->has_result |= reader->type != NUMBER || !vri_span_is(trimmed_content(reader), "0");
    return VR_OK;
}

static bool is_in_place(const cell_reader *reader)
{
    const vri_sheet *sheet = reader->sheet;
    if (!reader->row || reader->row > VRI_SHEET_MAX_ROWS || !reader->column ||
        reader->column > VRI_SHEET_MAX_COLUMNS)
        return false;
    if (!sheet->cell_count)
        return true;

    const vri_sheet_cell *last = &sheet->cells[sheet->cell_count - 1];
    return reader->row > last->row || (reader->row == last->row && reader->column > last->column);
}

static vr_status end_cell(const cell_reader *reader)
{
    vr_context *ctx = reader->ctx;
    vri_sheet *sheet = reader->sheet;
    if (reader->has_formula)
        VRI_TRY(check_formula(reader));

    stored_text text = {0};
    bool is_text = false;
    if (reader->content_length)
        VRI_TRY(spell_cell(reader, &text, &is_text));
    if (!text.length)
        return VR_OK;

    if (!is_in_place(reader))
        return vri_fail(ctx, VR_ERROR_FILE, "row %zu of the sheet has a cell out of place",
                        reader->row);

    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, sheet->cells, sheet->cell_count + 1));
    sheet->cells[sheet->cell_count++] = (vri_sheet_cell){
        .row = (uint32_t)reader->row,
        .column = (uint16_t)reader->column,
        .is_text = is_text,
        .start = text.start,
        .length = text.length,
    };
    return VR_OK;
}

/* From a reference such as AB12; 0 if it has no letters. */
static size_t column_of_reference(const char *reference)
{
    enum { LETTERS = 26 };
    size_t column = 0;

    for (const char *c = reference; *c >= 'A' && *c <= 'Z' && column <= VRI_SHEET_MAX_COLUMNS; c++)
        column = column * LETTERS + (size_t)(*c - 'A' + 1);
    return column;
}

static cell_type type_of(const char *attribute)
{
    if (!*attribute || !strcmp(attribute, "n"))
        return NUMBER;
    if (!strcmp(attribute, "s"))
        return SHARED_TEXT;
    if (!strcmp(attribute, "b"))
        return BOOLEAN;
    if (!strcmp(attribute, "e"))
        return ERROR_VALUE;
    if (!strcmp(attribute, "d"))
        return ISO_DATE;
    return OWN_TEXT;
}

/* A cell or a row that does not say where it is follows the last. */
static void begin_cell(cell_reader *reader, const char **attributes)
{
    const size_t column = column_of_reference(vri_xml_attribute(attributes, "r"));
    reader->column = column ? column : reader->column + 1;

    const vri_cell_styles *styles = &reader->book->styles;
    const size_t style = strtoul(vri_xml_attribute(attributes, "s"), NULL, 10);
    reader->meaning = style < styles->count ? styles->meanings[style] : VRI_PLAIN_NUMBER;

    reader->type = type_of(vri_xml_attribute(attributes, "t"));
    reader->has_formula = false;
    reader->content_length = 0;
}

static void begin_row(cell_reader *reader, const char **attributes)
{
    const size_t row = strtoul(vri_xml_attribute(attributes, "r"), NULL, 10);
    reader->row = row ? row : reader->row + 1;
    reader->column = 0;
}

static vr_status open_element(void *user, const char *name, const char **attributes)
{
    cell_reader *reader = user;

    if (!strcmp(name, "c"))
        begin_cell(reader, attributes);
    else if (!strcmp(name, "row"))
        begin_row(reader, attributes);
    else if (!strcmp(name, "f"))
        reader->has_formula = true;
    else if (!strcmp(name, "rPh"))
        reader->in_phonetics = true;
    return VR_OK;
}

static vr_status close_element(void *user, const char *name, vri_span text)
{
    cell_reader *reader = user;

    if (!strcmp(name, "v") || (!strcmp(name, "t") && !reader->in_phonetics))
        return add_run(reader, text);
    if (!strcmp(name, "c"))
        return end_cell(reader);
    if (!strcmp(name, "si"))
        return end_shared_string(reader);

    if (!strcmp(name, "rPh"))
        reader->in_phonetics = false;
    return VR_OK;
}

vr_status vri_read_sheet_cells(const vri_workbook *book, vri_sheet *out)
{
    vr_context *ctx = book->archive.ctx;
    *out = (vri_sheet){0};
    cell_reader reader = {.ctx = ctx, .book = book, .sheet = out};

    if (book->wants_calculating) {
        reader.formulas = VRI_SCRATCH(ctx, column_formulas, VRI_SHEET_MAX_COLUMNS + 1);
        VRI_ALLOCATED(reader.formulas);
    }

    const vri_xml_handlers handlers = {.open = open_element, .close = close_element};
    if (book->strings_part)
        VRI_TRY(vri_archive_parse(&book->archive, book->strings_part, handlers, &reader));
    VRI_TRY(vri_archive_parse(&book->archive, book->sheet_part, handlers, &reader));

    for (size_t j = 1; reader.formulas && j <= VRI_SHEET_MAX_COLUMNS; j++)
        if (reader.formulas[j].first_row && !reader.formulas[j].has_result)
            return refuse_uncalculated(ctx, reader.formulas[j].first_row);
    return VR_OK;
}
