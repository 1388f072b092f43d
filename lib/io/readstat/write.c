/* Writes an SPSS or a Stata file. An SPSS file should hold the whole dataset, so it is read back
 * and compared before it takes its name. */
#include "io/readstat/write.h"

#include <string.h>

#include "io/readstat/stat.h"

static bool is_same_value(const vri_column *ours, const vri_column *copy, size_t row)
{
    const double x = ours->values[row];
    const double y = copy->values[row];

    if (isnan(x) || isnan(y))
        return isnan(x) && isnan(y);
    if (ours->is_text)
        return strcmp(vri_text_of(ours, x), vri_text_of(copy, y)) == 0;

    /* Counting seconds from 1582 rounds a moment to about two microseconds. */
    const double moment_tolerance = 1e-5;
    return x == y || (ours->meaning != VRI_PLAIN_NUMBER && fabs(x - y) < moment_tolerance);
}

static vr_status compare_columns(vr_context *ctx, vri_file_format format, const vri_column *ours,
                                 const vri_column *copy, size_t rows)
{
    const bool has_same_dictionary =
        strcmp(ours->name, copy->name) == 0 && ours->is_text == copy->is_text &&
        ours->is_weight == copy->is_weight && ours->label_count == copy->label_count &&
        ours->missing_count == copy->missing_count;
    if (!has_same_dictionary)
        return vri_cannot_hold(ctx, format, ours,
                               "its name, weight, value labels or missing codes would not read "
                               "back");

    for (size_t row = 0; row < rows; row++) {
        if (is_same_value(ours, copy, row))
            continue;

        char reason[200];
        vri_format(reason, sizeof reason, "row %zu would change%s", row + 1,
                   ours->is_text ? ", as text does that ends in a space" : "");
        return vri_cannot_hold(ctx, format, ours, reason);
    }
    return VR_OK;
}

static vr_status read_back(vr_context *ctx, const vr_dataset *data, vri_file_format format,
                           vri_new_file *file)
{
    const vr_read_options defaults = {0};
    vr_dataset *copy;
    VRI_TRY(vri_file_flush(ctx, file));
    VRI_TRY(vri_stat_read(ctx, file->temporary, format, &defaults, &copy));

    if (copy->count != data->count || copy->rows != data->rows)
        return vri_fail(ctx, VR_ERROR_DATA, "the SPSS file would not read back at its full size");

    for (size_t j = 0; j < data->count; j++)
        VRI_TRY(compare_columns(ctx, format, data->columns[j], copy->columns[j], data->rows));
    return VR_OK;
}

vr_status vri_stat_write(vr_context *ctx, const vr_dataset *data, vri_file_format format,
                         vri_new_file *file)
{
    VRI_TRY(vri_check_limits(ctx, data, format));
    if (format == VRI_FILE_DTA)
        return vri_write_stata(ctx, data, &file->writer);

    VRI_TRY(vri_write_sav(ctx, data, format, &file->writer));
    return read_back(ctx, data, format, file);
}
