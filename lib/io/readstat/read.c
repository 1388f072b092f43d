/* Builds a dataset from what ReadStat finds in an SPSS, Stata or SAS file.
 *
 * Columns first take the file's own numbers. Dates are converted and labels attached once all is
 * read, since some formats put labels after the data, and a date may show only in the values. */
#include <readstat.h>

#include "io/readstat/format.h"
#include "io/readstat/inspect.h"
#include "io/readstat/stat.h"
#include "kernel/sort/sort.h"

typedef struct file_label {
    const char *key; /* the labelled text; NULL if the value is a number */
    double value;
    const char *text;
} file_label;

/* Value labels, which several variables may share. */
typedef struct label_set {
    file_label *labels;
    size_t count;
} label_set;

typedef struct file_variable {
    size_t label_set;
    const char *display_format;
} file_variable;

typedef struct reader {
    vr_context *ctx;
    vri_file_format format;
    vr_dataset *data;
    vr_status status; /* the first failure in a handler */

    file_variable *variables; /* by column */
    vri_string_set set_names;
    label_set *sets; /* numbered as their names are */

    size_t rows;           /* that are complete, and not deleted */
    size_t tagged_missing; /* values such as .a */
    vri_deleted_rows deleted;
    size_t rows_skipped; /* of deleted.passed */
} reader;

typedef readstat_error_t (*parse_function)(readstat_parser_t *, const char *, void *);

/* Keeps a handler's failure, and tells ReadStat whether to go on. */
static int handler_result(reader *r, vr_status status)
{
    if (r->status == VR_OK)
        r->status = status;

    return r->status == VR_OK ? READSTAT_HANDLER_OK : READSTAT_HANDLER_ABORT;
}

/* Values. */

static vr_status check_encoding(const reader *r, const char *text)
{
    if (text && !vri_is_utf8(vri_span_of(text)))
        return vri_fail(r->ctx, VR_ERROR_FILE,
                        "the file's text is not in the encoding that it states; name the right "
                        "one, as in encoding=windows-1252");
    return VR_OK;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static bool is_text(readstat_value_t value)
{
    return readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING;
}

static bool is_missing(readstat_value_t value)
{
    return readstat_value_is_system_missing(value) || readstat_value_is_tagged_missing(value);
}

/* The number that stands for a text in its column; NaN if it is blank. */
static vr_status text_code(const reader *r, vri_column *column, const char *text, double *code)
{
    VRI_TRY(check_encoding(r, text));

    /* SPSS and SAS pad text with spaces. ReadStat leaves them on where NULs follow. */
    vri_span unpadded = vri_span_of(text);
    const bool is_padded = r->format != VRI_FILE_DTA;
    while (is_padded && unpadded.length > 0 && text[unpadded.length - 1] == ' ')
        unpadded.length--;

    *code = NAN;
    if (unpadded.length == 0)
        return VR_OK;

    size_t number;
    VRI_TRY(vri_string_set_add(r->ctx, &column->pool, &column->texts, unpadded, &number));
    *code = (double)number;
    return VR_OK;
}

static vr_status column_value(const reader *r, vri_column *column, readstat_value_t value,
                              double *out)
{
    *out = NAN;
    if (is_text(value) != column->is_text)
        return VR_OK;
    if (column->is_text)
        return text_code(r, column, or_empty(readstat_string_value(value)), out);

    if (!is_missing(value))
        *out = readstat_double_value(value);
    return VR_OK;
}

/* Columns grow with the rows that arrive: the count in the header may be absent, or false. */
static vr_status add_value(reader *r, size_t file_row, size_t j, readstat_value_t value)
{
    if (j >= r->data->count || file_row != r->rows + r->rows_skipped)
        return vri_fail(r->ctx, VR_ERROR_FILE, "the file's data do not match its dictionary");

    const bool ends_row = j + 1 == r->data->count;
    const bool is_deleted =
        r->rows_skipped < r->deleted.passed_count && r->deleted.passed[r->rows_skipped] == file_row;
    if (is_deleted) {
        if (ends_row)
            r->rows_skipped++;
        return VR_OK;
    }

    vri_column *column = r->data->columns[j];
    VRI_TRY(VRI_GROW(r->ctx, &column->pool, column->owned, r->rows + 1));
    column->values = column->owned;
    VRI_TRY(column_value(r, column, value, &column->owned[r->rows]));

    if (readstat_value_is_tagged_missing(value))
        r->tagged_missing++;
    if (ends_row)
        r->rows++;
    return VR_OK;
}

static int on_value(int row, readstat_variable_t *variable, readstat_value_t value, void *user)
{
    const size_t j = (size_t)readstat_variable_get_index(variable);
    return handler_result(user, add_value(user, (size_t)row, j, value));
}

/* Value labels. */

static vr_status find_label_set(reader *r, const char *name, size_t *number)
{
    vri_pool *scratch = &r->ctx->scratch;
    VRI_TRY(VRI_GROW(r->ctx, scratch, r->sets, r->set_names.count + 1));

    const bool is_sas = r->format == VRI_FILE_SAS || r->format == VRI_FILE_XPT;
    if (!is_sas)
        return vri_string_set_add(r->ctx, scratch, &r->set_names, vri_span_of(name), number);

    /* In SAS a label set is a format, so workshop8. is the set WORKSHOP at a width of 8. */
    const vri_span bare = vri_split_format(name).name;
    char upper[256];
    const size_t length = vri_min_size(bare.length, sizeof upper);
    for (size_t i = 0; i < length; i++) {
        const char c = bare.start[i];
        upper[i] = (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
    }

    const vri_span key = {.start = upper, .length = length};
    return vri_string_set_add(r->ctx, scratch, &r->set_names, key, number);
}

static vr_status add_label(reader *r, const char *set_name, readstat_value_t value,
                           const char *text)
{
    vri_pool *scratch = &r->ctx->scratch;
    if (!text || !*text || is_missing(value))
        return VR_OK;
    VRI_TRY(check_encoding(r, text));

    file_label label = {.text = vri_text_copy(r->ctx, scratch, text)};
    VRI_ALLOCATED(label.text);
    if (is_text(value)) {
        label.key = vri_text_copy(r->ctx, scratch, or_empty(readstat_string_value(value)));
        VRI_ALLOCATED(label.key);
    } else {
        label.value = readstat_double_value(value);
    }

    size_t number;
    VRI_TRY(find_label_set(r, set_name, &number));
    label_set *set = &r->sets[number];
    VRI_TRY(VRI_GROW(r->ctx, scratch, set->labels, set->count + 1));
    set->labels[set->count++] = label;
    return VR_OK;
}

static int on_label(const char *set_name, readstat_value_t value, const char *text, void *user)
{
    return handler_result(user, add_label(user, or_empty(set_name), value, text));
}

/* The value that a label is for, as the column holds it; NaN if it is of the other type. */
static vr_status labelled_value(const reader *r, vri_column *column, const vri_time_scale *scale,
                                const file_label *label, double *value)
{
    *value = NAN;
    if (label->key && column->is_text)
        return text_code(r, column, label->key, value);

    if (!label->key && !column->is_text)
        *value = vri_time_from_file(scale, label->value);
    return VR_OK;
}

/* Gives a column its labels in ascending order. A value labelled twice keeps the first. */
static vr_status attach_labels(const reader *r, vri_column *column, const vri_time_scale *scale,
                               const label_set *set)
{
    const vri_mark mark = vri_scratch_mark(r->ctx);
    double *values = VRI_SCRATCH(r->ctx, double, set->count);
    column->labels = VRI_NEW(r->ctx, &column->pool, vri_label, set->count);
    VRI_ALLOCATED(values && column->labels);

    for (size_t i = 0; i < set->count; i++)
        VRI_TRY(labelled_value(r, column, scale, &set->labels[i], &values[i]));

    size_t *order; /* with NaNs last */
    VRI_TRY(vri_order(r->ctx, values, set->count, &order));

    for (size_t i = 0; i < set->count && !isnan(values[order[i]]); i++) {
        const double value = values[order[i]];
        if (i > 0 && value == values[order[i - 1]])
            continue;

        const char *text = vri_text_copy(r->ctx, &column->pool, set->labels[order[i]].text);
        VRI_ALLOCATED(text);
        column->labels[column->label_count++] = (vri_label){.value = value, .text = text};
    }

    vri_scratch_release(r->ctx, mark);
    return VR_OK;
}

/* Variables. */

/* SPSS spells LO and HI as the most extreme doubles, or their neighbours. */
static const double extreme_double = 1.797e308;

/* From SPSS 21, LO is the very number that stands for system-missing, so it reaches us as NaN. */
static double range_end(double value, double if_open)
{
    const bool is_extreme = if_open < 0 ? value < -extreme_double : value > extreme_double;
    return isnan(value) || is_extreme ? if_open : value;
}

static vr_status add_missing_codes(const reader *r, vri_column *column,
                                   const readstat_variable_t *variable)
{
    for (int i = 0; i < readstat_variable_get_missing_ranges_count(variable); i++) {
        double low;
        double high;
        VRI_TRY(column_value(r, column, readstat_variable_get_missing_range_lo(variable, i), &low));
        VRI_TRY(
            column_value(r, column, readstat_variable_get_missing_range_hi(variable, i), &high));

        /* A code that is blank, or system-missing, is missing already. */
        if (isnan(low) && isnan(high))
            continue;
        if (column->is_text && low != high)
            return vri_fail(r->ctx, VR_ERROR_FILE,
                            "the text variable '%.120s' has a range of missing values, which SPSS "
                            "does not allow; list its missing codes one by one",
                            column->name);

        /* PSPP 1 exports 900 THRU HI as HI THRU HI, and 999 would pass for a value. */
        if (r->format == VRI_FILE_POR && low > extreme_double)
            return vri_fail(r->ctx, VR_ERROR_FILE,
                            "the missing range of '%.120s' has lost its lower end in this file; "
                            "save the data as .sav",
                            column->name);

        if (low != high) {
            low = range_end(low, -INFINITY);
            high = range_end(high, INFINITY);
        }
        if (low <= high)
            VRI_TRY(vri_add_missing_range(r->ctx, column, low, high));
    }
    return VR_OK;
}

static vr_level level_of(const readstat_variable_t *variable)
{
    switch (readstat_variable_get_measure(variable)) {
    case READSTAT_MEASURE_NOMINAL:
        return VR_LEVEL_NOMINAL;
    case READSTAT_MEASURE_ORDINAL:
        return VR_LEVEL_ORDINAL;
    case READSTAT_MEASURE_SCALE:
        return VR_LEVEL_SCALE;
    default:
        return VR_LEVEL_NONE;
    }
}

static vr_status add_variable(reader *r, const readstat_variable_t *variable, const char *set_name)
{
    vri_pool *scratch = &r->ctx->scratch;
    const char *name = or_empty(readstat_variable_get_name(variable));
    const char *label = readstat_variable_get_label(variable);
    VRI_TRY(check_encoding(r, name));
    VRI_TRY(check_encoding(r, label));

    vri_column *column;
    VRI_TRY(vri_dataset_add(r->ctx, r->data, name, label, &column));
    column->is_text = readstat_variable_get_type_class(variable) == READSTAT_TYPE_CLASS_STRING;
    column->level = level_of(variable);
    VRI_TRY(add_missing_codes(r, column, variable));

    VRI_TRY(VRI_GROW(r->ctx, scratch, r->variables, r->data->count));
    file_variable *added = &r->variables[r->data->count - 1];
    added->display_format =
        vri_text_copy(r->ctx, scratch, or_empty(readstat_variable_get_format(variable)));
    VRI_ALLOCATED(added->display_format);

    return find_label_set(r, set_name, &added->label_set);
}

static int on_variable(int index, readstat_variable_t *variable, const char *set_name, void *user)
{
    (void)index;
    return handler_result(user, add_variable(user, variable, or_empty(set_name)));
}

/* For a portable file. That of a .sav file comes from vri_inspect_sav(). */
static int on_weight(readstat_variable_t *variable, void *user)
{
    const reader *r = user;
    const size_t j = variable ? (size_t)readstat_variable_get_index(variable) : VRI_NOT_FOUND;

    if (j < r->data->count && !r->data->columns[j]->is_text)
        r->data->columns[j]->is_weight = true;
    return READSTAT_HANDLER_OK;
}

static void mark_weight(vr_dataset *data, size_t place_among_numeric)
{
    size_t place = 0;

    for (size_t j = 0; j < data->count; j++) {
        if (data->columns[j]->is_text)
            continue;
        if (place == place_among_numeric)
            data->columns[j]->is_weight = true;
        place++;
    }
}

static void convert_dates(vri_column *column, size_t rows, const vri_time_scale *scale)
{
    for (size_t row = 0; row < rows; row++)
        column->owned[row] = vri_time_from_file(scale, column->owned[row]);

    for (size_t i = 0; i < column->missing_count; i++) {
        vri_missing_range *range = &column->missing[i];
        range->low = vri_time_from_file(scale, range->low);
        range->high = vri_time_from_file(scale, range->high);
    }
}

static vr_status finish_column(const reader *r, vri_column *column, const file_variable *variable)
{
    vri_time_scale scale = vri_time_scale_of(r->format, VRI_PLAIN_NUMBER);
    if (!column->is_text)
        scale = vri_take_format(column, r->rows, r->format, variable->display_format);
    if (column->meaning != VRI_PLAIN_NUMBER)
        convert_dates(column, r->rows, &scale);

    const label_set *set = &r->sets[variable->label_set];
    return set->count > 0 ? attach_labels(r, column, &scale, set) : VR_OK;
}

/* The file. */

static int on_progress(double fraction, void *user)
{
    reader *r = user;
    return handler_result(r, vri_progress(r->ctx, "reading the file", fraction));
}

static vr_status refuse_file(vr_context *ctx, const char *path, readstat_error_t error)
{
    const bool is_of_encoding =
        error == READSTAT_ERROR_UNSUPPORTED_CHARSET ||
        (error >= READSTAT_ERROR_CONVERT && error <= READSTAT_ERROR_CONVERT_LONG_STRING);
    const char *advice = is_of_encoding ? "name its encoding, as in encoding=windows-1252"
                                        : "it may be damaged, or in another format";

    return vri_fail(ctx, VR_ERROR_FILE, "cannot read '%.400s' (%s); %s", path,
                    readstat_error_message(error), advice);
}

static vr_status parse(reader *r, parse_function parse_file, vri_stat_source *source,
                       const char *encoding)
{
    readstat_parser_t *parser = readstat_parser_init();
    if (!parser)
        return vri_fail(r->ctx, VR_ERROR_MEMORY, "there is not enough memory to read the file");

    vri_stat_source_attach(source, parser);
    readstat_set_variable_handler(parser, on_variable);
    readstat_set_value_handler(parser, on_value);
    readstat_set_value_label_handler(parser, on_label);
    readstat_set_progress_handler(parser, on_progress);
    if (r->format == VRI_FILE_POR)
        readstat_set_fweight_handler(parser, on_weight);
    if (encoding)
        readstat_set_file_character_encoding(parser, encoding);

    const readstat_error_t error = parse_file(parser, source->path, r);
    readstat_parser_free(parser);

    VRI_TRY(r->status);
    if (source->error)
        return vri_refuse_file(r->ctx, "read", source->path, source->error);
    return error == READSTAT_OK ? VR_OK : refuse_file(r->ctx, source->path, error);
}

static vr_status parse_data_file(reader *r, const char *path, const char *encoding)
{
    vri_stat_source source;
    VRI_TRY(vri_stat_source_open(r->ctx, path, &source));

    switch (r->format) {
    case VRI_FILE_POR:
        VRI_TRY(vri_inspect_por(&source));
        return parse(r, readstat_parse_por, &source, encoding);
    case VRI_FILE_DTA:
        return parse(r, readstat_parse_dta, &source, encoding);
    case VRI_FILE_SAS:
        VRI_TRY(vri_find_deleted_rows(&source, &r->deleted));
        return parse(r, readstat_parse_sas7bdat, &source, encoding);
    case VRI_FILE_XPT:
        VRI_TRY(vri_check_transport_file(&source));
        return parse(r, readstat_parse_xport, &source, encoding);
    default: {
        size_t weight;
        VRI_TRY(vri_inspect_sav(&source, &weight));
        VRI_TRY(parse(r, readstat_parse_sav, &source, encoding));
        mark_weight(r->data, weight);
        return VR_OK;
    }
    }
}

static vr_status parse_catalog(reader *r, const char *path, const char *encoding)
{
    vri_stat_source source;
    VRI_TRY(vri_stat_source_open(r->ctx, path, &source));
    return parse(r, readstat_parse_sas7bcat, &source, encoding);
}

static vr_status add_notes(const reader *r)
{
    if (r->deleted.count > 0)
        VRI_TRY(vri_read_note(r->ctx, r->data,
                              "Rows that the file marks as deleted (%zu in all) were left out.",
                              (size_t)r->deleted.count));
    if (r->tagged_missing > 0)
        VRI_TRY(vri_read_note(r->ctx, r->data,
                              "Values tagged .a to .z (%zu in all) were read as system-missing.",
                              r->tagged_missing));
    return VR_OK;
}

vr_status vri_stat_read(vr_context *ctx, const char *path, vri_file_format format,
                        const vr_read_options *options, vr_dataset **out)
{
    VRI_TRY(vri_dataset_new(ctx, 0, out));
    reader r = {.ctx = ctx, .format = format, .data = *out};

    VRI_TRY(parse_data_file(&r, path, options->encoding));
    if (options->catalog)
        VRI_TRY(parse_catalog(&r, options->catalog, options->encoding));
    if (r.data->count == 0)
        return vri_fail(ctx, VR_ERROR_FILE, "'%.400s' has no variables", path);

    r.data->rows = r.rows;
    r.data->is_unweighted = options->unweighted;
    for (size_t j = 0; j < r.data->count; j++)
        VRI_TRY(finish_column(&r, r.data->columns[j], &r.variables[j]));

    return add_notes(&r);
}
