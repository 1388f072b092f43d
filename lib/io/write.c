/* Writes a dataset in the format that the file's name asks for. */
#include "io/write.h"

#include "io/csv/csv.h"
#include "io/readstat/stat.h"

const vri_options vri_write_option_rows = VRI_OPTION_ROWS(
    vr_write_options,
    VRI_CHOICE(vr_write_options, separator, VRI_WRITTEN_SEPARATOR_NAMES, "what separates cells"),
    VRI_CHOICE(vr_write_options, decimal, VRI_DECIMAL_NAMES, "the decimal mark"),
    VRI_FLAG(vr_write_options, value_labels, "write labels in place of their codes"),
    VRI_FLAG(vr_write_options, keep_missing_codes, "write user-missing codes, not empty cells"));

static bool is_delimited_text(vri_file_format format)
{
    return format == VRI_FILE_CSV || format == VRI_FILE_TSV || format == VRI_FILE_TXT;
}

static bool can_be_written(vri_file_format format)
{
    return is_delimited_text(format) || format == VRI_FILE_SAV || format == VRI_FILE_ZSAV ||
           format == VRI_FILE_DTA;
}

static vr_status write_format(vr_context *ctx, const vr_dataset *data, vri_file_format format,
                              vr_write_options opt, vri_new_file *file)
{
    if (format == VRI_FILE_TSV && !opt.separator)
        opt.separator = VR_SEPARATOR_TAB;
    if (is_delimited_text(format))
        return vri_csv_write(ctx, data, &opt, &file->writer);

    const bool has_csv_options =
        opt.separator || opt.decimal || opt.value_labels || opt.keep_missing_codes;
    if (has_csv_options)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the options for writing apply only to CSV files");

#if VRI_HAS_READSTAT
    return vri_stat_write(ctx, data, format, file);
#else
    return vri_refuse_format(ctx, file->path, "readstat");
#endif
}

static vr_status write_file(vr_context *ctx, const vr_dataset *data, const char *path,
                            const vr_write_options *options)
{
    vr_write_options opt;
    VRI_REQUIRE(ctx, data);
    VRI_REQUIRE(ctx, path);
    VRI_TRY(vri_options_resolve(ctx, &vri_write_option_rows, options, &opt));

    const vri_file_format format = vri_file_format_of(path);
    if (!can_be_written(format))
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "cannot write '%.400s'; end its name in .csv, .tsv, .txt, .sav, .zsav or .dta", path);
    if (!data->count)
        return vri_fail(ctx, VR_ERROR_DATA, "the dataset has no variables to write");

    vri_new_file *file;
    VRI_TRY(vri_file_create(ctx, path, &file));
    VRI_TRY(write_format(ctx, data, format, opt, file));
    return vri_file_commit(ctx, file);
}

vr_status vr_dataset_write(vr_context *ctx, const vr_dataset *data, const char *path,
                           const vr_write_options *options)
{
    VRI_RETURN_SCOPED(ctx, write_file(ctx, data, path, options));
}
