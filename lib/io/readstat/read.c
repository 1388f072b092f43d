#include <readstat.h>

#include "io/readstat/stat.h"
#include "kernel/sort/sort.h"

typedef struct file_label {
    const char *key; /* NULL if the value is a number */
    double value;
    const char *text;
} file_label;

typedef struct label_set {
    file_label *labels;
    size_t count;
} label_set;

/* Label sets come before their variables in some formats and after the data in others. */
typedef struct reader {
    vr_context *ctx;
    vri_file_format format;
    vr_dataset *data;
    vr_status status;
    vri_string_set set_names;
    label_set *sets;
    size_t *set_of; /* by column */
    size_t rows, tagged;
} reader;

static int outcome(reader *r, vr_status status)
{
    if (r->status == VR_OK)
        r->status = status;
    return r->status == VR_OK ? READSTAT_HANDLER_OK : READSTAT_HANDLER_ABORT;
}

static vr_status check_text(const reader *r, const char *text)
{
    if (text && !vri_is_utf8(vri_span_of(text)))
        return vri_fail(r->ctx, VR_ERROR_FILE,
                        "the file's text is not in the encoding that it states; name the right "
                        "one, as in encoding=windows-1252");
    return VR_OK;
}

static const char *string_of(readstat_value_t value)
{
    const char *text = readstat_string_value(value);
    return text ? text : "";
}

static bool is_string(readstat_value_t value)
{
    return readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING;
}

static double our_number(const reader *r, const vri_column *column, double theirs)
{
    const vri_time_scale time = vri_stat_time_scale(r->format, column->meaning);
    return (theirs - time.origin) / time.scale;
}

/* The number that stands for a text; NaN if it is blank. */
static vr_status text_number(const reader *r, vri_column *column, const char *text, double *out)
{
    size_t number = 0;
    VRI_TRY(check_text(r, text));
    if (*text)
        VRI_TRY(
            vri_string_set_add(r->ctx, &column->pool, &column->texts, vri_span_of(text), &number));
    *out = *text ? (double)number : NAN;
    return VR_OK;
}

static vr_status convert(const reader *r, vri_column *column, readstat_value_t value, double *out)
{
    *out = NAN;
    if (is_string(value) != column->is_text)
        return VR_OK;
    if (column->is_text)
        return text_number(r, column, string_of(value), out);
    if (!readstat_value_is_system_missing(value) && !readstat_value_is_tagged_missing(value))
        *out = our_number(r, column, readstat_double_value(value));
    return VR_OK;
}

static vr_status find_set(reader *r, const char *name, size_t *number)
{
    VRI_TRY(VRI_GROW(r->ctx, &r->ctx->scratch, r->sets, r->set_names.count + 1));
    return vri_string_set_add(r->ctx, &r->ctx->scratch, &r->set_names, vri_span_of(name), number);
}

static vr_status add_variable(reader *r, const readstat_variable_t *variable, const char *set)
{
    static const vr_level levels[] = {
        [READSTAT_MEASURE_NOMINAL] = VR_LEVEL_NOMINAL, VR_LEVEL_ORDINAL, VR_LEVEL_SCALE};
    const char *name = readstat_variable_get_name(variable),
               *label = readstat_variable_get_label(variable);
    const char *display = readstat_variable_get_format(variable);
    vri_column *column;
    VRI_TRY(check_text(r, name));
    VRI_TRY(check_text(r, label));
    VRI_TRY(vri_dataset_add(r->ctx, r->data, name ? name : "", label, &column));
    column->is_text = readstat_variable_get_type_class(variable) == READSTAT_TYPE_CLASS_STRING;
    column->level = levels[readstat_variable_get_measure(variable)];
    if (display && !column->is_text)
        vri_stat_take_display(column, r->format, display);
    for (int i = 0; i < readstat_variable_get_missing_ranges_count(variable); i++) {
        double low, high;
        VRI_TRY(convert(r, column, readstat_variable_get_missing_range_lo(variable, i), &low));
        VRI_TRY(convert(r, column, readstat_variable_get_missing_range_hi(variable, i), &high));
        if (low <= high)
            VRI_TRY(vri_add_missing_range(r->ctx, column, low, high));
    }
    VRI_TRY(VRI_GROW(r->ctx, &r->ctx->scratch, r->set_of, r->data->count));
    return find_set(r, set ? set : "", &r->set_of[r->data->count - 1]);
}

static int on_variable(int index, readstat_variable_t *variable, const char *set, void *user)
{
    (void)index;
    return outcome(user, add_variable(user, variable, set));
}

static int on_weight(readstat_variable_t *variable, void *user)
{
    const vr_dataset *data = ((reader *)user)->data;
    const size_t j = variable ? (size_t)readstat_variable_get_index(variable) : data->count;
    if (j < data->count)
        data->columns[j]->is_weight = !data->columns[j]->is_text;
    return READSTAT_HANDLER_OK;
}

/* Columns grow with the rows that arrive: the count in the header may be absent, or false. */
static vr_status add_value(reader *r, size_t row, size_t j, readstat_value_t value)
{
    if (j >= r->data->count || row > r->rows)
        return vri_fail(r->ctx, VR_ERROR_FILE, "the file's data do not match its dictionary");
    vri_column *column = r->data->columns[j];
    VRI_TRY(VRI_GROW(r->ctx, &column->pool, column->owned, row + 1));
    column->values = column->owned;
    if (j + 1 == r->data->count)
        r->rows = row + 1;
    r->tagged += readstat_value_is_tagged_missing(value) != 0;
    return convert(r, column, value, &column->owned[row]);
}

static int on_value(int row, readstat_variable_t *variable, readstat_value_t value, void *user)
{
    return outcome(
        user, add_value(user, (size_t)row, (size_t)readstat_variable_get_index(variable), value));
}

static vr_status add_label(reader *r, const char *set_name, readstat_value_t value,
                           const char *text)
{
    vri_pool *scratch = &r->ctx->scratch;
    size_t number;
    if (!text || !*text || readstat_value_is_tagged_missing(value) ||
        readstat_value_is_system_missing(value))
        return VR_OK;
    VRI_TRY(check_text(r, text));
    VRI_TRY(find_set(r, set_name, &number));
    label_set *set = &r->sets[number];
    VRI_TRY(VRI_GROW(r->ctx, scratch, set->labels, set->count + 1));
    file_label *label = &set->labels[set->count++];
    label->text = vri_text_copy(r->ctx, scratch, text);
    if (is_string(value))
        label->key = vri_text_copy(r->ctx, scratch, string_of(value));
    else
        label->value = readstat_double_value(value);
    VRI_ALLOCATED(label->text && (label->key || !is_string(value)));
    return VR_OK;
}

static int on_label(const char *set, readstat_value_t value, const char *text, void *user)
{
    return outcome(user, add_label(user, set, value, text));
}

static int on_progress(double fraction, void *user)
{
    reader *r = user;
    return outcome(r, vri_progress(r->ctx, "reading the file", fmin(fraction, 1)));
}

static vr_status attach_labels(const reader *r, vri_column *column, const label_set *set)
{
    const vri_mark mark = vri_scratch_mark(r->ctx);
    double *values = VRI_SCRATCH(r->ctx, double, set->count);
    column->labels = VRI_NEW(r->ctx, &column->pool, vri_label, set->count);
    VRI_ALLOCATED(values && column->labels);
    for (size_t i = 0; i < set->count; i++) {
        const file_label *label = &set->labels[i];
        values[i] = label->key || column->is_text ? NAN : our_number(r, column, label->value);
        if (label->key && column->is_text)
            VRI_TRY(text_number(r, column, label->key, &values[i]));
    }
    size_t *order;
    VRI_TRY(vri_order(r->ctx, values, set->count, &order));
    for (size_t i = 0; i < set->count && !isnan(values[order[i]]); i++) {
        if (i && values[order[i]] == values[order[i - 1]])
            continue;
        const char *text = vri_text_copy(r->ctx, &column->pool, set->labels[order[i]].text);
        VRI_ALLOCATED(text);
        column->labels[column->label_count++] = (vri_label){values[order[i]], text};
    }
    vri_scratch_release(r->ctx, mark);
    return VR_OK;
}

typedef readstat_error_t (*parse_fn)(readstat_parser_t *, const char *, void *);

static vr_status parse(reader *r, parse_fn parse_file, const char *path, const char *encoding)
{
    readstat_parser_t *parser = readstat_parser_init();
    if (!parser)
        return vri_fail(r->ctx, VR_ERROR_MEMORY, "there is not enough memory to read the file");
    readstat_set_variable_handler(parser, on_variable);
    readstat_set_fweight_handler(parser, on_weight);
    readstat_set_value_handler(parser, on_value);
    readstat_set_value_label_handler(parser, on_label);
    readstat_set_progress_handler(parser, on_progress);
    if (encoding)
        readstat_set_file_character_encoding(parser, encoding);
    const readstat_error_t error = parse_file(parser, path, r);
    readstat_parser_free(parser);
    if (r->status != VR_OK || error == READSTAT_OK)
        return r->status;
    const bool of_text =
        error == READSTAT_ERROR_UNSUPPORTED_CHARSET ||
        (error >= READSTAT_ERROR_CONVERT && error <= READSTAT_ERROR_CONVERT_LONG_STRING);
    return vri_fail(r->ctx, VR_ERROR_FILE, "cannot read '%.400s' (%s); %s", path,
                    readstat_error_message(error),
                    of_text ? "name its encoding, as in encoding=windows-1252"
                            : "it may be damaged, or in another format");
}

vr_status vri_stat_read(vr_context *ctx, const char *path, vri_file_format format,
                        const vr_read_options *options, vr_dataset **out)
{
    static const parse_fn parsers[] = {[VRI_FILE_SAV] = readstat_parse_sav,
                                       readstat_parse_sav,
                                       readstat_parse_por,
                                       readstat_parse_dta,
                                       readstat_parse_sas7bdat,
                                       readstat_parse_xport};
    VRI_TRY(vri_dataset_new(ctx, 0, out));
    reader r = {.ctx = ctx, .format = format, .data = *out};
    VRI_TRY(parse(&r, parsers[format], path, options->encoding));
    if (options->catalog)
        VRI_TRY(parse(&r, readstat_parse_sas7bcat, options->catalog, options->encoding));
    if (!r.data->count)
        return vri_fail(ctx, VR_ERROR_FILE, "'%.400s' has no variables", path);
    r.data->rows = r.rows;
    r.data->is_unweighted = options->unweighted;
    for (size_t j = 0; j < r.data->count; j++)
        if (r.sets[r.set_of[j]].count)
            VRI_TRY(attach_labels(&r, r.data->columns[j], &r.sets[r.set_of[j]]));
    if (r.tagged)
        VRI_TRY(vri_read_note(ctx, r.data,
                              "Values tagged .a to .z (%zu in all) were read as system-missing.",
                              r.tagged));
    return VR_OK;
}
