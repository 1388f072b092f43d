#include "io/read.h"

#include <iconv.h>
#include <string.h>

#include "io/csv.h"
#include "io/stat.h"
#include "io/xlsx.h"

const vri_options vri_read_option_rows = VRI_OPTION_ROWS(
    vr_read_options,
    VRI_CHOICE(vr_read_options, separator, VRI_SEPARATOR_NAMES, "what separates cells"),
    VRI_CHOICE(vr_read_options, decimal, VRI_DECIMAL_NAMES, "the decimal mark"),
    VRI_TEXT(vr_read_options, encoding, "the file's encoding, such as windows-1252 or utf-16"),
    VRI_SWITCH(vr_read_options, header, "whether the first line names the variables"),
    VRI_INTEGER(vr_read_options, skip, 0, VRI_AT_LEAST(0), "lines to pass over at the top"),
    VRI_INTEGER(vr_read_options, skip_end, 0, VRI_AT_LEAST(0), "rows to leave out at the bottom"),
    VRI_SWITCH(vr_read_options, units_row, "whether the line under the header holds units"),
    VRI_SWITCH(vr_read_options, totals_row, "whether the last row holds totals"),
    VRI_SWITCH(vr_read_options, empty_rows, "whether empty rows are kept, as gaps in a series"),
    VRI_CHOICE(vr_read_options, date_order, "auto|dmy|mdy", "how to read 03/04/2024"),
    VRI_INTEGER(vr_read_options, first_year, 0, VRI_BETWEEN(0, 9900),
                "the earliest year that two digits stand for"),
    VRI_TEXT(vr_read_options, sheet, "the sheet of a workbook, by name or number"),
    VRI_TEXT(vr_read_options, missing_codes, "values that mean missing, such as 999 or age=999"),
    VRI_TEXT(vr_read_options, text, "variables to read as they are typed"),
    VRI_TEXT(vr_read_options, catalog, "a .sas7bcat file of value labels"));

vr_status vri_read_note(vr_context *ctx, vr_dataset *data, const char *format, ...)
{
    VRI_TRY(VRI_GROW(ctx, &data->pool, data->notes, data->note_count + 1));
    va_list arguments;
    va_start(arguments, format);
    const char *note = vri_vprint(ctx, &data->pool, format, arguments);
    va_end(arguments);
    VRI_ALLOCATED(note);
    data->notes[data->note_count++] = note;
    return VR_OK;
}

static vr_status refuse_idle_options(vr_context *ctx, const vr_read_options *opt,
                                     vri_file_format format)
{
    const bool grid = format < VRI_FILE_SAV, workbook = format == VRI_FILE_XLSX;
    const struct {
        const char *name;
        bool given, applies;
    } uses[] = {{"separator", opt->separator, grid && !workbook},
                {"decimal", opt->decimal, grid && !workbook},
                {"encoding", opt->encoding, !workbook && format != VRI_FILE_POR},
                {"header", opt->header, grid},
                {"skip", opt->skip, grid},
                {"skip_end", opt->skip_end, grid},
                {"units_row", opt->units_row, grid},
                {"totals_row", opt->totals_row, grid},
                {"empty_rows", opt->empty_rows, grid},
                {"date_order", opt->date_order, grid},
                {"first_year", opt->first_year, grid},
                {"text", opt->text, grid},
                {"sheet", opt->sheet, workbook},
                {"catalog", opt->catalog, format >= VRI_FILE_SAS}};
    for (size_t i = 0; i < VRI_COUNT_OF(uses); i++)
        if (uses[i].given && !uses[i].applies)
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "the option '%s' does not apply to this kind of file", uses[i].name);
    return VR_OK;
}

static vr_status decode(vr_context *ctx, const char *encoding, vri_span *bytes)
{
    enum { MOST_GROWTH = 4 };
    char *text = vri_alloc(ctx, &ctx->scratch, bytes->length, MOST_GROWTH);
    VRI_ALLOCATED(text);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the encoding '%.120s' is not known here",
                        encoding);
    char *from = (char *)bytes->start, *to = text;
    size_t left = bytes->length, room = MOST_GROWTH * left;
    iconv(converter, &from, &left, &to, &room);
    iconv(converter, NULL, NULL, &to, &room); /* some decoders hold back the last letter */
    iconv_close(converter);
    if (left)
        return vri_fail(ctx, VR_ERROR_FILE,
                        "byte %zu is not %.120s text; check the option encoding=",
                        bytes->length - left + 1, encoding);
    *bytes = (vri_span){text, (size_t)(to - text)};
    return VR_OK;
}

static bool begins(vri_span bytes, const char *signature)
{
    return bytes.length >= strlen(signature) && !memcmp(bytes.start, signature, strlen(signature));
}

static vr_status read_format(vr_context *ctx, const char *path, vri_span bytes,
                             const vr_read_options *opt, vr_dataset **out)
{
    const vri_file_format format = path ? vri_file_format_of(path) : VRI_FILE_CSV;
    if (path)
        VRI_TRY(vri_file_load(ctx, path, &bytes));
    if (format == VRI_FILE_XLS || begins(bytes, "\xD0\xCF\x11\xE0"))
        return vri_fail(
            ctx, VR_ERROR_FILE,
            "this is an .xls workbook, or one with a password; save it as .xlsx, with no password");
    VRI_TRY(refuse_idle_options(ctx, opt, format));
    if (format >= VRI_FILE_SAV) {
#if VRI_HAS_READSTAT
        return vri_stat_read(ctx, path, format, opt, out);
#else
        return vri_refuse_format(ctx, path, "readstat");
#endif
    }
    if (format == VRI_FILE_XLSX) {
#if VRI_HAS_XLSX
        return vri_xlsx_read(ctx, path, opt, out);
#else
        return vri_refuse_format(ctx, path, "xlsx");
#endif
    }
    if (begins(bytes, "PK\3\4") || begins(bytes, "\x1F\x8B") || begins(bytes, "$FL2@") ||
        begins(bytes, "<stata_dta>"))
        return vri_fail(ctx, VR_ERROR_FILE,
                        "this is not a CSV file; unpack it, or give it the extension of its "
                        "format, such as .xlsx or .sav");
    if (opt->encoding)
        VRI_TRY(decode(ctx, opt->encoding, &bytes));
    return vri_csv_read(ctx, bytes, opt, false, out);
}

/* From the file at `path`, or if that is NULL from `bytes`. */
static vr_status give_dataset(vr_context *ctx, const char *path, vri_span bytes,
                              const vr_read_options *options, vr_dataset **data)
{
    vr_read_options opt;
    vr_dataset *result = NULL;
    VRI_REQUIRE_OUT(ctx, data);
    if (!path && !bytes.start)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the file to read is NULL");
    VRI_TRY(vri_options_resolve(ctx, &vri_read_option_rows, options, &opt));
    VRI_TRY(read_format(ctx, path, bytes, &opt, &result));
    if (opt.missing_codes)
        VRI_TRY(vri_declare_missing_codes(ctx, result, opt.missing_codes));
    *data = vri_keep(ctx, result);
    return VR_OK;
}

vr_status vr_dataset_read(vr_context *ctx, const char *path, const vr_read_options *options,
                          vr_dataset **data)
{
    VRI_RETURN_SCOPED(ctx, give_dataset(ctx, path, (vri_span){0}, options, data));
}

vr_status vr_dataset_read_bytes(vr_context *ctx, const char *bytes, size_t count,
                                const vr_read_options *options, vr_dataset **data)
{
    VRI_RETURN_SCOPED(ctx, give_dataset(ctx, NULL, (vri_span){bytes, count}, options, data));
}
