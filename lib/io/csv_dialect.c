/* How a file is written, judged from its first records. */
#include <string.h>

#include "io/csv.h"

enum { SAMPLE_RECORDS = 1000 };

static const char separators[] = {[VR_SEPARATOR_COMMA] = ',', ';', '\t', '|'};

/* The cells in the record at *at, which moves to the next; 0 if a quote is malformed. */
static size_t count_cells(const vri_csv *csv, const char **at)
{
    size_t count = 0;
    for (vri_csv_cell cell = {0}; !cell.last; count++) {
        cell = vri_csv_cell_at(csv, *at);
        if (!cell.next)
            return 0;
        *at = cell.next;
    }
    return count;
}

/* Takes a separator, and returns how many records in a row have as many cells as the header. */
static size_t try_separator(vri_csv *csv, const char *header, char separator)
{
    csv->separator = separator;
    csv->body = header;
    csv->columns = count_cells(csv, &csv->body);
    size_t records = 0;
    for (const char *at = csv->body; csv->columns > 1 && ++records < SAMPLE_RECORDS;) {
        at = vri_csv_skip_blank_lines(csv, at);
        if (at == csv->end || count_cells(csv, &at) != csv->columns)
            break;
    }
    return records;
}

static char choose_separator(vri_csv *csv, const char *header)
{
    char best = '\t'; /* one column, which may then hold decimal commas */
    size_t most = 0;
    for (int s = VR_SEPARATOR_TAB; s >= VR_SEPARATOR_COMMA; s--) {
        const size_t records = try_separator(csv, header, separators[s]);
        if (records > most)
            most = records, best = separators[s];
    }
    return best;
}

/* The first number that only one of the marks can explain settles it. 1,234 does not. */
static vr_status choose_decimal(vr_context *ctx, vri_csv *csv)
{
    vri_span unclear = {0};
    if (csv->separator == ',' || !memchr(csv->body, ',', (size_t)(csv->end - csv->body)))
        return VR_OK;
    for (const char *at = csv->body; at && at < csv->end;) {
        const vri_csv_cell cell = vri_csv_cell_at(csv, at);
        double value;
        const bool point = vri_parse_number(cell.text, '.', &value);
        if (point != vri_parse_number(cell.text, ',', &value)) {
            const char *end = cell.text.start + cell.text.length;
            const char *digits = cell.text.start + (*cell.text.start == '-');
            const bool could_be_thousands =
                end - digits >= 5 && end - digits <= 7 && *digits != '0' && strchr(".,", end[-4]);
            if (!could_be_thousands) {
                csv->decimal = point ? '.' : ',';
                return VR_OK;
            }
            if (!point && !unclear.start)
                unclear = cell.text;
        }
        at = cell.next;
    }
    if (unclear.start)
        return vri_fail(ctx, VR_ERROR_FILE,
                        "the comma in '%.*s' on line %zu could mark decimals or thousands; say "
                        "decimal=comma or decimal=point",
                        VRI_QUOTED(unclear), vri_csv_line_number(csv, unclear.start));
    return VR_OK;
}

vr_status vri_csv_open(vr_context *ctx, vri_span bytes, const vr_read_options *options,
                       vri_csv *csv, const char **header)
{
    const size_t mark = bytes.length >= 3 && !memcmp(bytes.start, "\xEF\xBB\xBF", 3) ? 3 : 0;
    *csv = (vri_csv){.start = bytes.start + mark, .end = bytes.start + bytes.length};
    *header = vri_csv_skip_blank_lines(csv, csv->start);
    if (*header == csv->end)
        return vri_fail(ctx, VR_ERROR_FILE, "the file is empty");
    while (csv->end[-1] == '\n' || csv->end[-1] == '\r')
        csv->end--;

    try_separator(csv, *header,
                  options->separator ? separators[options->separator]
                                     : choose_separator(csv, *header));
    if (!csv->columns)
        return vri_fail(ctx, VR_ERROR_FILE, "the header has a quote that is not closed properly");
    csv->decimal = options->decimal == VR_DECIMAL_COMMA ? ',' : '.';
    return options->decimal ? VR_OK : choose_decimal(ctx, csv);
}
