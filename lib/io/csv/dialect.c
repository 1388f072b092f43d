/* How a file is written, and where its table begins, judged from its first records. */
#include <string.h>

#include "io/csv/csv.h"
#include "io/spelling.h"

enum {
    SAMPLE_RECORDS = 200,
    SAMPLE_BYTES = 1 << 16, /* which ends the sample once it has FEWEST_RECORDS */
    FEWEST_RECORDS = 32,
    SERIES_MARGIN = 16 /* empty columns that may stand before a single series */
};

typedef struct sample {
    vri_csv_record records[SAMPLE_RECORDS + 2]; /* zeroed past the count, for looking ahead */
    size_t count, header;
} sample;

static void take_sample(vri_csv *csv, const char *top, sample *s)
{
    memset(s, 0, sizeof *s);
    const char *at = top;
    while (s->count < SAMPLE_RECORDS && vri_csv_skip_blank_lines(csv, at) < csv->end) {
        s->records[s->count] = vri_csv_record_at(csv, at);
        csv->sample_is_short |= s->records[s->count].unclosed;
        at = s->records[s->count++].next;
        if (s->count >= FEWEST_RECORDS && at - top > SAMPLE_BYTES)
            break;
    }
    csv->sample_is_short |= vri_csv_skip_blank_lines(csv, at) == csv->end;
}

static size_t count_alike(const sample *s, size_t from, size_t cells)
{
    size_t count = 0;
    for (size_t i = from; i < s->count; i++)
        count += s->records[i].cells == cells;
    return count;
}

/* The first record that is shaped like most others, and as full as any but for a row index. */
static size_t first_full_record(const sample *s)
{
    size_t cells = 0, most = 0, filled = 0;
    for (size_t i = 0; i < s->count; i++) {
        const size_t count = count_alike(s, i, s->records[i].cells);
        if (s->records[i].cells > 1 && count > most)
            most = count, cells = s->records[i].cells;
    }
    for (size_t i = 0; i < s->count; i++)
        if (s->records[i].cells == cells)
            filled = vri_max_size(filled, s->records[i].filled);
    for (size_t i = 0; filled && i < s->count; i++) {
        const vri_csv_record *r = &s->records[i];
        const bool nearly = r->filled + 1 == filled && r->first && !r->values;
        const bool names_values =
            !r->values && r->filled > 1 && r[1].values && 2 * r->filled > filled;
        if ((r->cells >= cells || r->filled >= filled) && r->width <= cells &&
            (r->filled >= filled || nearly || names_values))
            return i;
    }
    return 0;
}

/* Whether the records above this one are titles, and not a header with its first rows. */
static bool follows_titles(const sample *s, size_t header)
{
    const vri_csv_record *r = &s->records[header];
    vri_spelled spelled;
    if (!r->values && r[1].values)
        return true;
    for (size_t i = 0; i < header; i++)
        if (s->records[i].filled > 1 && s->records[i].cells >= r->cells)
            return false;
    const bool years =
        r->values + 1 == r->filled && !r->fractions && !vri_read_any_value(r->opening, &spelled);
    return (!r->values && count_alike(s, header, r->cells) > header) || (years && r->values > 1);
}

static bool is_comment(const vri_csv_record *r)
{
    return r->opening.length > 1 && *r->start == '#' && !r->absent;
}

static size_t find_header(const sample *s)
{
    size_t header = first_full_record(s);
    if (header && !follows_titles(s, header))
        header = 0;
    /* A title may be as wide as the table, but is then a comment or stands apart. */
    for (size_t i = header + 1; i + 1 < s->count; i++) {
        const vri_csv_record *r = &s->records[i];
        if ((r->values || r->absent || !r->filled) && !is_comment(r))
            break;
        const bool set_off = (r->after_blank && !r[1].after_blank) || is_comment(r - 1);
        if (set_off && !is_comment(r) && !is_comment(r + 1) && r[1].values &&
            r->cells == r[1].cells && r->filled == r->width - r->first &&
            r->filled >= r[1].filled && (i == header + 1 || is_comment(r - 1)))
            return i;
    }
    return header;
}

/* R's write.table() quotes every name, and puts none over the quoted names of the rows. */
static bool has_row_names(const sample *s)
{
    const vri_csv_record *header = s->records;
    for (size_t i = 1; i < s->count; i++)
        if (*s->records[i].start != '"' || s->records[i].cells != header->cells + 1)
            return false;
    return s->count > 1 && header->quoted == header->cells && header[1].width > header->cells;
}

/* Takes a separator, and returns how many records then have as many cells as the header. */
static size_t try_separator(vri_csv *csv, const char *top, char separator, sample *s)
{
    csv->separator = separator;
    take_sample(csv, top, s);
    const bool has_header = csv->options->header != VR_NO;
    csv->has_row_names = has_header && has_row_names(s);
    if (csv->has_row_names)
        s->records->cells++, s->records->width++;
    else if (has_header && !csv->options->skip)
        s->header = find_header(s);
    const size_t cells = s->records[s->header].cells;
    return cells > 1 ? count_alike(s, s->header, cells) : 0;
}

/* The rows under the header, when they are cut at spaces. */
typedef struct spaced_rows {
    size_t count;
    size_t fitting;          /* as wide as the header, with a value or a quoted cell */
    size_t numeric;          /* of any width, and mostly values */
    size_t amounts, moments; /* that make one value uncut, as 1 234 or a date with a time does */
    const vri_csv_record *misfit;
} spaced_rows;

static spaced_rows survey_spaces(const sample *s)
{
    const vri_csv_record *header = &s->records[s->header];
    spaced_rows rows = {0};
    for (const vri_csv_record *r = header + 1; r < s->records + s->count; r++, rows.count++) {
        vri_span line = {r->start, (size_t)(r->next - r->start)};
        vri_spelled uncut;
        while (line.length && strchr("\r\n", line.start[line.length - 1]))
            line.length--;
        if (!rows.misfit && r->cells != header->cells)
            rows.misfit = r;
        rows.fitting += r->cells == header->cells && (r->values || r->absent || r->quoted);
        if (!vri_read_any_value(vri_trim(line), &uncut))
            rows.numeric += r->values > 1 && 2 * r->values > r->cells;
        else if (uncut.meaning)
            rows.moments++;
        else
            rows.amounts++;
    }
    return rows;
}

/* Text has spaces too, so they separate cells only on good evidence. `to_beat` is the number of
 * records that fit the separator chosen so far. */
static vr_status consider_spaces(vri_csv *csv, const char *top, size_t to_beat, sample *s)
{
    vri_csv trial = *csv;
    const size_t alike = try_separator(&trial, top, ' ', s);
    const spaced_rows rows = survey_spaces(s);
    const vri_csv_record *header = &s->records[s->header];
    const size_t half = rows.count / 2;
    if (alike <= 2 * to_beat || !rows.count || rows.moments > half)
        return VR_OK;
    if (rows.amounts == rows.count && !rows.misfit)
        return vri_fail(csv->ctx, VR_ERROR_FILE,
                        "line %zu may be one number or several; say separator=space if spaces "
                        "separate cells, or separator=tab if there is one column",
                        vri_csv_line_number(csv, header[1].start));
    if (rows.amounts < rows.count && rows.fitting > half)
        *csv = trial;
    else if (rows.numeric > half && rows.misfit)
        return vri_fail(csv->ctx, VR_ERROR_FILE,
                        "line %zu has %zu cells between spaces, but the header has %zu; name every "
                        "column and quote text, or say separator=tab if there is one column",
                        vri_csv_line_number(csv, rows.misfit->start), rows.misfit->cells,
                        header->cells);
    return VR_OK;
}

static vr_status choose_separator(vri_csv *csv, const char *top, sample *s)
{
    char best = '\t'; /* one column, which may then hold decimal commas */
    size_t most = 0;
    for (const char *c = "\t;,|"; *c; c++) {
        const bool occurs =
            memchr(top, *c, vri_min_size((size_t)(csv->end - top), VRI_MAX_CELL_BYTES));
        const size_t records = occurs ? try_separator(csv, top, *c, s) : 0;
        if (records > most)
            most = records, best = *c;
    }
    csv->separator = best;
    const bool is_settled = most && 2 * most >= s->count;
    return is_settled ? VR_OK : consider_spaces(csv, top, most, s);
}

/* Passes over Excel's sep= line and the lines that the caller skips. */
static const char *find_top(vri_csv *csv)
{
    const char *top = csv->start, *line = top + (top < csv->end && *top == '"');
    const bool declared = csv->end - line > 5 && !csv->is_sheet &&
                          vri_equal_ignoring_case((vri_span){line, 4}, vri_span_of("sep="));
    if (csv->options->separator)
        csv->separator = VRI_SEPARATORS[csv->options->separator];
    else if (declared && line[4] && strchr(",;\t|:~^", line[4]))
        csv->separator = line[4];
    vri_csv lines = *csv;
    lines.keeps_blank_lines = true;
    for (int32_t left = csv->options->skip ? csv->options->skip : declared; left && top < csv->end;
         left--)
        top = vri_csv_record_at(&lines, top).next;
    return top;
}

/* Numbers that only one of the marks can explain vote for it. 1,234 does not. */
static char vote_on_decimal(const vri_csv *csv, const char *end)
{
    size_t points = 0, commas = 0;
    for (const char *at = csv->body; at && at < end;) {
        const vri_csv_cell cell = vri_csv_cell_at(csv, at);
        vri_spelled point, comma;
        const bool by_point = vri_read_amount(cell.text, '.', &point),
                   by_comma = vri_read_amount(cell.text, ',', &comma);
        points += by_point && !by_comma;
        commas += by_comma && !by_point && memchr(cell.text.start, ',', cell.text.length);
        at = cell.next;
    }
    return (char)(commas > points ? ',' : points ? '.' : 0);
}

/* Whether a record has no values, and has words over columns that hold nothing but values. */
static vr_status looks_like_units(const vri_csv *csv, const vri_csv_record *row, const char *end,
                                  bool *units, bool *bracketed)
{
    *units = false, *bracketed = true;
    if (row->values || row->malformed)
        return VR_OK;
    size_t *values = VRI_SCRATCH(csv->ctx, size_t, row->cells), j = 0;
    bool *has_words = VRI_SCRATCH(csv->ctx, bool, row->cells);
    VRI_ALLOCATED(values && has_words);
    vri_csv_cell cell;
    for (const char *at = row->next; at && at < end; at = cell.next, j = cell.last ? 0 : j + 1) {
        vri_spelled spelled;
        cell = vri_csv_cell_at(csv, at);
        if (j >= row->cells || vri_csv_is_missing(cell.text))
            continue;
        if (vri_read_any_value(cell.text, &spelled))
            values[j]++;
        else
            has_words[j] = true;
    }
    size_t over_values = 0;
    const char *at = row->start;
    for (j = 0; j < row->cells; j++, at = cell.next) {
        cell = vri_csv_cell_at(csv, at);
        if (!values[j] || has_words[j] || vri_csv_is_missing(cell.text))
            continue;
        over_values++;
        *bracketed &= *cell.text.start == '(' || *cell.text.start == '[';
    }
    /* One word over one column is left to vri_csv_interpret(), which knows the missing codes. */
    *units = over_values > (*bracketed ? 0 : 1);
    return VR_OK;
}

static vr_status pass_units(vri_csv *csv, const vri_csv_record *row, const char *end)
{
    bool units = csv->options->units_row == VR_YES, certain = true;
    if (!csv->options->units_row && csv->header)
        VRI_TRY(looks_like_units(csv, row, end, &units, &certain));
    if (!units)
        return VR_OK;
    const size_t line = vri_csv_line_number(csv, row->start);
    if (!certain)
        return vri_fail(csv->ctx, VR_ERROR_FILE,
                        "line %zu has words over columns of numbers; say units_row=yes to leave it "
                        "out, skip=%zu if it is the header, or units_row=no",
                        line, line - 1);
    csv->body = row->next;
    return vri_read_note(csv->ctx, csv->data, "Line %zu was left out as a row of units.", line);
}

static vr_status take_header(vri_csv *csv, const sample *s)
{
    const vri_csv_record *r = &s->records[s->header];
    const size_t line = vri_csv_line_number(csv, r->start);
    if (r->malformed)
        return vri_fail(csv->ctx, VR_ERROR_FILE, "line %zu has a quote that is not closed properly",
                        line);
    const bool like_data =
        r->values && (r->values == r->filled || (r->fractions && r->values == r[1].values));
    if (!csv->options->header && like_data && (r->quoted < r->values || r[1].quoted >= r[1].filled))
        return vri_fail(csv->ctx, VR_ERROR_FILE,
                        "line %zu holds numbers where names are expected; say header=no if it is "
                        "data, or header=yes",
                        line);
    csv->header = csv->options->header == VR_NO ? NULL : r->start;
    csv->body = csv->header ? r->next : r->start;
    if (s->header)
        VRI_TRY(vri_read_note(csv->ctx, csv->data,
                              "The names are on line %zu; the lines above it were passed over.",
                              line));
    return VR_OK;
}

static vr_status measure_table(vri_csv *csv, const sample *s)
{
    const vri_csv_record *header = &s->records[s->header];
    size_t first = header->first;
    csv->columns = csv->header ? header->width : header->cells;
    for (size_t i = s->header; i < s->count; i++) {
        csv->columns = vri_max_size(csv->columns, vri_min_size(s->records[i].width, header->cells));
        first = s->records[i].filled ? vri_min_size(first, s->records[i].first) : first;
    }
    csv->columns = vri_max_size(csv->columns, 1);
    if (csv->columns > VRI_MAX_VARIABLES)
        return vri_fail(csv->ctx, VR_ERROR_LIMIT, "the file has %zu columns, and the limit is %d",
                        csv->columns, VRI_MAX_VARIABLES);
    csv->keeps_blank_lines = first + 1 == csv->columns && first <= SERIES_MARGIN;
    if (csv->options->empty_rows)
        csv->keeps_blank_lines = csv->options->empty_rows == VR_YES;
    csv->quotes_everything =
        header->quoted >= header->filled && header[1].quoted >= header[1].filled;
    return VR_OK;
}

void vri_csv_drop_blank_ending(vri_csv *csv)
{
    const char *at = csv->end;
    while (at > csv->body &&
           (at[-1] == csv->separator || (at[-1] && strchr(" \t\r\n\x1A", at[-1]))))
        at--;
    while (at > csv->body && at < csv->end && *at != '\r' && *at != '\n' && *at != '\x1A')
        at++;
    csv->end = at;
}

vr_status vri_csv_open(vri_csv *csv)
{
    const size_t bytes = (size_t)(csv->end - csv->start);
    const char *nul = memchr(csv->start, 0, vri_min_size(bytes, SAMPLE_BYTES));
    if (nul)
        return vri_fail(csv->ctx, VR_ERROR_FILE,
                        "line %zu has a zero byte, which UTF-8 text lacks; if the file is text, "
                        "name its encoding, as in encoding=utf-16",
                        vri_csv_line_number(csv, nul));
    if (bytes >= 3 && !memcmp(csv->start, "\xEF\xBB\xBF", 3))
        csv->start += 3;
    sample *s = VRI_SCRATCH(csv->ctx, sample, 1);
    VRI_ALLOCATED(s);
    const char *top = find_top(csv);
    if (!csv->separator)
        VRI_TRY(choose_separator(csv, top, s));
    try_separator(csv, top, csv->separator, s);
    if (!s->count)
        return vri_fail(csv->ctx, VR_ERROR_FILE, "the %s is empty%s",
                        csv->is_sheet ? "sheet" : "file",
                        csv->options->skip ? " after the skipped lines" : "");
    VRI_TRY(take_header(csv, s));
    const char *sample_end = s->records[s->count - 1].next;
    const size_t first_row = s->header + (csv->header != NULL);
    if (first_row < s->count)
        VRI_TRY(pass_units(csv, &s->records[first_row], sample_end));
    VRI_TRY(measure_table(csv, s));
    csv->decimal = "?.,"[csv->options->decimal];
    if (!csv->options->decimal)
        csv->decimal = vote_on_decimal(csv, sample_end);
    vri_csv_drop_blank_ending(csv);
    return VR_OK;
}
