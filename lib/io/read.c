/* The reading options, and the way from a file to the reader of its format. */
#include "io/read.h"

#include <string.h>

#include "io/csv/csv.h"
#include "io/readstat/stat.h"
#include "io/xlsx/xlsx.h"

enum { MOST_HEADER_ROWS = 20 };

const vri_options vri_read_option_rows = VRI_OPTION_ROWS(
    vr_read_options,
    VRI_CHOICE(vr_read_options, separator, VRI_SEPARATOR_NAMES, "what separates cells"),
    VRI_CHOICE(vr_read_options, decimal, VRI_DECIMAL_NAMES, "the decimal mark"),
    VRI_TEXT(vr_read_options, encoding, "the file's encoding, such as windows-1252 or utf-16"),
    VRI_SWITCH(vr_read_options, header, "whether the first line names the variables"),
    VRI_INTEGER(vr_read_options, header_rows, 0, VRI_BETWEEN(0, MOST_HEADER_ROWS),
                "rows in the header: names, and then labels"),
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
    VRI_FLAG(vr_read_options, unweighted, "do without the weight variable of an SPSS file"),
    VRI_TEXT(vr_read_options, catalog, "a .sas7bcat file of value labels"));

static vr_status check_options_apply(vr_context *ctx, const vr_read_options *opt,
                                     vri_file_format format)
{
    const bool is_csv = format < VRI_FILE_XLS;
    const bool is_workbook = format == VRI_FILE_XLSX;
    const bool is_grid = is_csv || is_workbook;

    const struct {
        const char *name;
        bool is_given;
        bool applies;
    } uses[] = {
        {"separator", opt->separator, is_csv},
        {"decimal", opt->decimal, is_grid},
        {"encoding", opt->encoding, !is_workbook && format != VRI_FILE_POR},
        {"header", opt->header, is_grid},
        {"header_rows", opt->header_rows, is_grid},
        {"skip", opt->skip, is_grid},
        {"skip_end", opt->skip_end, is_grid},
        {"units_row", opt->units_row, is_grid},
        {"totals_row", opt->totals_row, is_grid},
        {"empty_rows", opt->empty_rows, is_grid},
        {"date_order", opt->date_order, is_grid},
        {"first_year", opt->first_year, is_grid},
        {"text", opt->text, is_grid},
        {"sheet", opt->sheet, is_workbook},
        {"unweighted", opt->unweighted, vri_is_spss(format)},
        {"catalog", opt->catalog, format >= VRI_FILE_SAS},
    };

    for (size_t i = 0; i < VRI_COUNT_OF(uses); i++)
        if (uses[i].is_given && !uses[i].applies)
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "the option '%s' does not apply to this kind of file", uses[i].name);

    if (opt->header_rows && opt->header == VR_NO)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "header_rows does not apply with header=no");
    return VR_OK;
}

static bool begins_with(vri_span bytes, const char *signature)
{
    return bytes.length >= strlen(signature) && !memcmp(bytes.start, signature, strlen(signature));
}

/* The container of .xls, which is also that of an encrypted .xlsx. */
static bool is_compound_file(vri_span head)
{
    return begins_with(head, "\xD0\xCF\x11\xE0");
}

static bool is_other_binary_file(vri_span head)
{
    const bool is_zip = begins_with(head, "PK\3\4");
    const bool is_gzip = begins_with(head, "\x1F\x8B");
    const bool is_spss = begins_with(head, "$FL2@");
    const bool is_stata = begins_with(head, "<stata_dta>");
    return is_zip || is_gzip || is_spss || is_stata;
}

/* Checks the first bytes and the options against the format, and readies text for decoding. */
static vr_status check_format(vr_context *ctx, vri_input *input, vri_file_format format,
                              const vr_read_options *opt)
{
    const vri_span head = input->pending;
    if (format == VRI_FILE_XLS || is_compound_file(head))
        return vri_fail(
            ctx, VR_ERROR_FILE,
            "this is an .xls workbook, or one with a password; save it as .xlsx, with no password");

    VRI_TRY(check_options_apply(ctx, opt, format));
    if (format >= VRI_FILE_XLSX && input->may_wait)
        return vri_fail(ctx, VR_ERROR_FILE, "only CSV can be read from a pipe; give a file");
    if (format >= VRI_FILE_XLSX)
        return VR_OK;

    if (is_other_binary_file(head))
        return vri_fail(ctx, VR_ERROR_FILE,
                        "this is not a CSV file; unpack it, or give it the extension of its "
                        "format, such as .xlsx or .sav");
    return opt->encoding ? vri_input_decode(ctx, input, opt->encoding) : VR_OK;
}

vr_status vri_open_csv(vr_context *ctx, const char *path, const vr_read_options *options,
                       vri_input **out)
{
    VRI_TRY(vri_input_open(ctx, path, out));
    return check_format(ctx, *out, VRI_FILE_CSV, options);
}

static vr_status read_format(vr_context *ctx, vri_input *input, vri_file_format format,
                             const vr_read_options *opt, vr_dataset **out)
{
    if (format >= VRI_FILE_SAV) {
#if VRI_HAS_READSTAT
        return vri_stat_read(ctx, input->name, format, opt, out);
#else
        return vri_refuse_format(ctx, input->name, "readstat");
#endif
    }

    if (format == VRI_FILE_XLSX) {
#if VRI_HAS_XLSX
        return vri_xlsx_read(ctx, input->name, opt, out);
#else
        return vri_refuse_format(ctx, input->name, "xlsx");
#endif
    }

    vri_span text;
    VRI_TRY(vri_input_whole(ctx, input, &text));
    return vri_csv_read(ctx, text, opt, false, out);
}

static vr_status read_and_keep(vr_context *ctx, vri_input *input, vri_file_format format,
                               const vr_read_options *opt, vr_dataset **out)
{
    vr_dataset *data = NULL;
    const vr_status status = read_format(ctx, input, format, opt, &data);
    if (format >= VRI_FILE_XLSX) /* another library has read it, by its name */
        VRI_TRY(vri_input_require_unchanged(ctx, input));
    VRI_TRY(status);

    if (opt->missing_codes)
        VRI_TRY(vri_declare_missing_codes(ctx, data, opt->missing_codes));
    *out = vri_keep(ctx, data);
    return VR_OK;
}

vr_status vri_read_csv(vr_context *ctx, vri_input *input, const vr_read_options *options,
                       const vr_dataset **out)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    vr_dataset *data;
    VRI_TRY(read_and_keep(ctx, input, VRI_FILE_CSV, options, &data));

    /* The text is not needed again, and the analysis can use its memory. */
    vri_scratch_release(ctx, mark);
    vri_free(&ctx->scratch, input->text);
    input->text = NULL;

    *out = data;
    return vri_dataset_defer(ctx, data);
}

/* From the file at `path`, or if that is NULL from `bytes`. */
static vr_status give_dataset(vr_context *ctx, const char *path, vri_span bytes,
                              const vr_read_options *options, vr_dataset **data)
{
    VRI_REQUIRE_OUT(ctx, data);
    if (!path && !bytes.start)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the file to read is NULL");

    vr_read_options opt;
    VRI_TRY(vri_options_resolve(ctx, &vri_read_option_rows, options, &opt));

    vri_input *input;
    if (path)
        VRI_TRY(vri_input_open(ctx, path, &input));
    else
        VRI_TRY(vri_input_of_bytes(ctx, bytes, &input));

    const vri_file_format format = path ? vri_file_format_of(path) : VRI_FILE_CSV;
    VRI_TRY(check_format(ctx, input, format, &opt));
    return read_and_keep(ctx, input, format, &opt, data);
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
