/* What SPSS and Stata can hold. A reader would cut or rename the rest, so it is refused. */
#include <string.h>

#include "dataset/names.h"
#include "io/readstat/sav.h"
#include "io/readstat/write.h"

#define RENAME_IT "; rename it, or convert with rename=auto"

typedef struct package_limits {
    const char *name;
    size_t label_bytes;
    size_t value_label_bytes;
    size_t text_bytes;
} package_limits;

static const package_limits spss = {
    .name = "SPSS",
    .label_bytes = 255,
    .value_label_bytes = 120,
    .text_bytes = VRI_SAV_WIDEST_TEXT,
};

static const package_limits stata = {
    .name = "Stata",
    .label_bytes = 320,
    .value_label_bytes = 32000,
    .text_bytes = 2045,
};

typedef struct checker {
    vr_context *ctx;
    vri_file_format format;
    const package_limits *limits;
    const vri_column *column;
} checker;

static const package_limits *limits_of(vri_file_format format)
{
    return vri_is_spss(format) ? &spss : &stata;
}

vr_status vri_cannot_hold(vr_context *ctx, vri_file_format format, const vri_column *column,
                          const char *reason)
{
    return vri_fail(ctx, VR_ERROR_DATA, "the %s format cannot hold '%.120s': %s",
                    limits_of(format)->name, column->name, reason);
}

size_t vri_text_width(const vri_column *column)
{
    size_t width = 1;
    for (size_t i = 0; i < column->texts.count; i++)
        width = vri_max_size(width, strlen(column->texts.items[i]));

    return width;
}

static vr_status refuse(const checker *check, const char *reason)
{
    return vri_cannot_hold(check->ctx, check->format, check->column, reason);
}

static vr_status check_length(const checker *check, const char *what, size_t bytes, size_t most)
{
    if (bytes <= most)
        return VR_OK;

    char reason[200];
    vri_format(reason, sizeof reason, "%s has %zu bytes, and the limit is %zu; shorten it", what,
               bytes, most);
    return refuse(check, reason);
}

static vr_status check_name(const checker *check, vri_name_set *earlier)
{
    const char *name = check->column->name;
    const bool is_spss = vri_is_spss(check->format);

    switch (is_spss ? vri_spss_name_fault(name) : vri_stata_name_fault(name)) {
    case VRI_NAME_TOO_LONG:
        return refuse(check, "its name is too long" RENAME_IT);
    case VRI_NAME_MISSPELT:
        return refuse(check, "a name is a letter and then letters, digits or _" RENAME_IT);
    case VRI_NAME_RESERVED:
        return refuse(check, "its name is a keyword" RENAME_IT);
    case VRI_NAME_LEGAL:
        break;
    }
    if (!is_spss)
        return VR_OK;

    bool is_new;
    VRI_TRY(vri_name_set_add(check->ctx, earlier, name, &is_new));
    return is_new ? VR_OK : refuse(check, "another name differs only in letter case" RENAME_IT);
}

static vr_status check_labels(const checker *check)
{
    const vri_column *column = check->column;
    if (column->label)
        VRI_TRY(
            check_length(check, "its label", strlen(column->label), check->limits->label_bytes));

    for (size_t i = 0; i < column->label_count; i++)
        VRI_TRY(check_length(check, "a value label", strlen(column->labels[i].text),
                             check->limits->value_label_bytes));
    return VR_OK;
}

static vr_status check_spss_missing_codes(const checker *check)
{
    const vri_column *column = check->column;
    size_t numbers = 0; /* a range takes two */

    for (size_t i = 0; i < column->missing_count; i++) {
        const vri_missing_range range = column->missing[i];
        numbers += range.low == range.high ? 1 : 2;

        if (column->is_text)
            VRI_TRY(check_length(check, "a missing code", strlen(vri_text_of(column, range.low)),
                                 VRI_SAV_ELEMENT_BYTES));
    }

    if (numbers > VRI_SAV_MOST_MISSING_CODES)
        return refuse(check, "it allows three missing codes, or a range and one code");
    return VR_OK;
}

static vr_status check_column(const checker *check, vri_name_set *earlier_names)
{
    const vri_column *column = check->column;
    VRI_TRY(check_name(check, earlier_names));

    /* The new file would hide that the old one could be read in two ways. */
    if (column->read_problem)
        return vri_fail(check->ctx, VR_ERROR_DATA, "%s", column->read_problem);

    VRI_TRY(check_labels(check));
    if (column->is_text)
        VRI_TRY(check_length(check, "a value", vri_text_width(column), check->limits->text_bytes));

    return vri_is_spss(check->format) ? check_spss_missing_codes(check) : VR_OK;
}

vr_status vri_check_limits(vr_context *ctx, const vr_dataset *data, vri_file_format format)
{
    if (data->rows > INT32_MAX)
        return vri_fail(ctx, VR_ERROR_LIMIT, "this format holds at most %d rows", INT32_MAX);
    if (data->count == 0)
        return vri_fail(ctx, VR_ERROR_DATA, "the %s format cannot hold a dataset with no variables",
                        limits_of(format)->name);

    checker check = {.ctx = ctx, .format = format, .limits = limits_of(format)};
    vri_name_set names = {0};
    for (size_t j = 0; j < data->count; j++) {
        check.column = data->columns[j];
        VRI_TRY(check_column(&check, &names));
    }
    return VR_OK;
}
