/* ReadStat cuts some things silently, so limits are checked first and a .sav file is read back. */
#include <readstat.h>

#include "io/readstat/stat.h"

enum { ROWS_A_REPORT = 4096, STATA_TAGS = 26 };

#define OR_ALL ", or convert with rename=auto"

typedef struct package {
    const char *name, *punctuation, *reserved;
    size_t name_bytes, label_bytes, value_label_bytes, text_bytes;
} package;

static const package spss = {
    "SPSS", "_.@#$", "ALL AND BY EQ GE GT LE LT NE NOT OR TO WITH", 64, 255, 120, 32767};
static const package stata = {"Stata", "_", "", 32, 320, 32000, 2045};

typedef struct writer {
    vr_context *ctx;
    const vr_dataset *data;
    vri_file_format format;
    const package *package;
    readstat_writer_t *out;
} writer;

static vr_status cannot_hold(const writer *w, const vri_column *column, const char *what)
{
    return vri_fail(w->ctx, VR_ERROR_DATA, "the %s format cannot hold '%.120s': %s",
                    w->package->name, column->name, what);
}

static vr_status check_length(const writer *w, const vri_column *column, const char *what,
                              const char *text, size_t most)
{
    char reason[200];
    if (!text || strlen(text) <= most)
        return VR_OK;
    vri_format(reason, sizeof reason, "%s has %zu bytes, and the limit is %zu; shorten it", what,
               strlen(text), most);
    return cannot_hold(w, column, reason);
}

static bool is_legal_name(const package *p, const char *name)
{
    vri_span word;
    for (vri_span list = vri_span_of(p->reserved); vri_next_item(&list, ' ', &word);)
        if (vri_equal_ignoring_case(word, vri_span_of(name)))
            return false;
    for (const char *c = name; *c; c++) {
        const bool letter = *c & 0x80 || ((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z');
        if (!letter && (c == name || (!(*c >= '0' && *c <= '9') && !strchr(p->punctuation, *c))))
            return false;
    }
    return true;
}

/* `seen` gathers the names in lower case, since SPSS does not tell the cases apart. */
static vr_status check_name(const writer *w, const vri_column *column, vri_string_set *seen)
{
    if (strlen(column->name) > w->package->name_bytes)
        return cannot_hold(w, column, "its name is too long; rename it" OR_ALL);
    if (!is_legal_name(w->package, column->name))
        return cannot_hold(w, column,
                           "a name is a letter and then letters, digits or _, and not a keyword; "
                           "rename it" OR_ALL);
    char lower[65] = "";
    for (size_t i = 0; column->name[i]; i++)
        lower[i] =
            (char)(column->name[i] + (column->name[i] >= 'A' && column->name[i] <= 'Z' ? 0x20 : 0));
    size_t number, before = seen->count;
    VRI_TRY(vri_string_set_add(w->ctx, &w->ctx->scratch, seen, vri_span_of(lower), &number));
    if (w->package == &spss && number < before)
        return cannot_hold(w, column, "another name differs only in letter case; rename it" OR_ALL);
    return VR_OK;
}

static const char *text_of(const vri_column *column, double value)
{
    return column->texts.items[(size_t)value];
}

static double their_number(const writer *w, const vri_column *column, double ours)
{
    const vri_time_scale time = vri_stat_time_scale(w->format, column->meaning);
    return column->meaning == VRI_PLAIN_NUMBER ? ours : ours * time.scale + time.origin;
}

static size_t missing_range_of(const vri_column *column, double value)
{
    for (size_t i = 0; i < column->missing_count; i++)
        if (value >= column->missing[i].low && value <= column->missing[i].high)
            return i;
    return VRI_NOT_FOUND;
}

/* Stata's missing values .a to .z take the place of user-missing codes; 0 for a valid value. */
static char tag_of(const writer *w, const vri_column *column, double value)
{
    const size_t range = w->package == &stata ? missing_range_of(column, value) : VRI_NOT_FOUND;
    return (char)(range == VRI_NOT_FOUND ? 0 : 'a' + vri_min_size(range, STATA_TAGS - 1));
}

static vr_status add_labels(const writer *w, const vri_column *column,
                            readstat_variable_t *variable)
{
    const readstat_type_t type = column->is_text        ? READSTAT_TYPE_STRING
                                 : w->package == &stata ? READSTAT_TYPE_INT32
                                                        : READSTAT_TYPE_DOUBLE;
    readstat_label_set_t *set = readstat_add_label_set(w->out, type, column->name);
    for (size_t i = 0; i < column->label_count; i++) {
        const vri_label label = column->labels[i];
        const double value = their_number(w, column, label.value);
        const size_t range = missing_range_of(column, label.value);
        VRI_TRY(
            check_length(w, column, "a value label", label.text, w->package->value_label_bytes));
        if (w->package == &spss && column->is_text)
            readstat_label_string_value(set, text_of(column, value), label.text);
        else if (w->package == &spss)
            readstat_label_double_value(set, value, label.text);
        else if (column->is_text || value != floor(value) || fabs(value) > 2e9)
            return cannot_hold(w, column, "only whole numbers can have labels; write .sav");
        else if (range < STATA_TAGS && column->missing[range].low == column->missing[range].high)
            readstat_label_tagged_value(set, tag_of(w, column, label.value), label.text);
        else
            readstat_label_int32_value(set, (int32_t)value, label.text);
    }
    readstat_variable_set_label_set(variable, set);
    return VR_OK;
}

static vr_status add_missing_codes(const writer *w, const vri_column *column,
                                   readstat_variable_t *variable)
{
    size_t places = 0;
    for (size_t i = 0; i < column->missing_count; i++) {
        const vri_missing_range range = column->missing[i];
        const double low = their_number(w, column, range.low),
                     high = their_number(w, column, range.high);
        places += low == high ? 1 : 2;
        if (places > 3)
            return cannot_hold(w, column, "it allows three missing codes, or a range and one code");
        if (column->is_text) {
            VRI_TRY(check_length(w, column, "a missing code", text_of(column, low), 8));
            readstat_variable_add_missing_string_value(variable, text_of(column, low));
        } else if (low == high) {
            readstat_variable_add_missing_double_value(variable, low);
        } else {
            readstat_variable_add_missing_double_range(variable, low, high);
        }
    }
    return VR_OK;
}

static vr_status add_variable(const writer *w, const vri_column *column)
{
    static const readstat_measure_t measures[] = {[VR_LEVEL_NOMINAL] = READSTAT_MEASURE_NOMINAL,
                                                  READSTAT_MEASURE_ORDINAL,
                                                  READSTAT_MEASURE_SCALE};
    if (column->doubt) /* which the new file would hide */
        return vri_fail(w->ctx, VR_ERROR_DATA, "%s", column->doubt);
    VRI_TRY(check_length(w, column, "its label", column->label, w->package->label_bytes));
    size_t width = 1;
    for (size_t i = 0; column->is_text && i < column->texts.count; i++) {
        VRI_TRY(check_length(w, column, "a value", column->texts.items[i], w->package->text_bytes));
        width = vri_max_size(width, strlen(column->texts.items[i]));
    }
    readstat_variable_t *variable = readstat_add_variable(
        w->out, column->name, column->is_text ? READSTAT_TYPE_STRING : READSTAT_TYPE_DOUBLE,
        column->is_text ? width : 0);
    readstat_variable_set_label(variable, column->label);
    readstat_variable_set_measure(variable, measures[column->level]);
    if (!column->is_text)
        readstat_variable_set_format(variable, vri_stat_display(column, w->format).text);
    if (column->is_weight && w->package == &spss)
        readstat_writer_set_fweight_variable(w->out, variable);
    if (column->label_count)
        VRI_TRY(add_labels(w, column, variable));
    return w->package == &spss ? add_missing_codes(w, column, variable) : VR_OK;
}

static readstat_error_t insert(const writer *w, size_t j, double value)
{
    const vri_column *column = w->data->columns[j];
    const readstat_variable_t *variable = readstat_get_variable(w->out, (int)j);
    const char tag = tag_of(w, column, value);
    if (isnan(value) || (tag && column->is_text))
        return readstat_insert_missing_value(w->out, variable);
    if (tag)
        return readstat_insert_tagged_missing_value(w->out, variable, tag);
    if (column->is_text)
        return readstat_insert_string_value(w->out, variable, text_of(column, value));
    return readstat_insert_double_value(w->out, variable, their_number(w, column, value));
}

static vr_status check(const writer *w, const vri_column *column, readstat_error_t error)
{
    if (error == READSTAT_OK)
        return VR_OK;
    if (column && error == READSTAT_ERROR_NAME_IS_RESERVED_WORD)
        return cannot_hold(w, column, "its name is a keyword; rename it" OR_ALL);
    if (column)
        return cannot_hold(w, column, readstat_error_message(error));
    return vri_fail(w->ctx, VR_ERROR_DATA, "the %s format cannot hold the dataset: %s",
                    w->package->name, readstat_error_message(error));
}

static vr_status write_rows(const writer *w)
{
    const vr_dataset *data = w->data;
    for (size_t j = 0; j < data->count; j++)
        VRI_TRY(check(w, data->columns[j],
                      readstat_validate_variable(w->out, readstat_get_variable(w->out, (int)j))));
    for (size_t row = 0; row < data->rows; row++) {
        if (row % ROWS_A_REPORT == 0)
            VRI_TRY(vri_progress(w->ctx, "writing the file", (double)row / (double)data->rows));
        VRI_TRY(check(w, NULL, readstat_begin_row(w->out)));
        for (size_t j = 0; j < data->count; j++)
            VRI_TRY(check(w, data->columns[j], insert(w, j, data->columns[j]->values[row])));
        VRI_TRY(check(w, NULL, readstat_end_row(w->out)));
    }
    return check(w, NULL, readstat_end_writing(w->out));
}

/* Counting seconds from 1582 rounds a moment to about two microseconds. */
static bool same_value(const vri_column *a, double x, const vri_column *b, double y)
{
    if (isnan(x) || isnan(y))
        return isnan(x) && isnan(y);
    if (a->is_text)
        return !strcmp(text_of(a, x), text_of(b, y));
    return x == y || (a->meaning != VRI_PLAIN_NUMBER && fabs(x - y) < 1e-5);
}

static vr_status compare(const writer *w, const vri_column *ours, const vri_column *back)
{
    char reason[200];
    if (strcmp(ours->name, back->name) != 0 || ours->is_text != back->is_text ||
        ours->label_count != back->label_count || ours->missing_count != back->missing_count)
        return cannot_hold(w, ours, "its name, value labels or missing codes would not read back");
    if (ours->is_weight != back->is_weight)
        return cannot_hold(w, ours,
                           "it would not read back as the weight; put it before long text");
    for (size_t row = 0; row < w->data->rows; row++) {
        if (same_value(ours, ours->values[row], back, back->values[row]))
            continue;
        vri_format(reason, sizeof reason, "row %zu would change%s", row + 1,
                   ours->is_text ? ", as text does that ends in a space" : "");
        return cannot_hold(w, ours, reason);
    }
    return VR_OK;
}

static vr_status read_back(const writer *w, vri_new_file *file)
{
    vr_dataset *back;
    VRI_TRY(vri_file_flush(w->ctx, file));
    VRI_TRY(vri_stat_read(w->ctx, file->temporary, w->format, &(vr_read_options){0}, &back));
    if (back->count != w->data->count || back->rows != w->data->rows)
        return vri_fail(w->ctx, VR_ERROR_DATA,
                        "the SPSS file would not read back at its full size");
    for (size_t j = 0; j < back->count; j++)
        VRI_TRY(compare(w, w->data->columns[j], back->columns[j]));
    return VR_OK;
}

/* The file remembers a failure, and reports its cause when flushed. */
static ssize_t put_bytes(const void *bytes, size_t count, void *user)
{
    vri_write_span(user, (vri_span){bytes, count});
    return (ssize_t)count;
}

static void free_writer(void *out)
{
    readstat_writer_free(out);
}

vr_status vri_stat_write(vr_context *ctx, const vr_dataset *data, vri_file_format format,
                         vri_new_file *file)
{
    if (data->rows > INT32_MAX)
        return vri_fail(ctx, VR_ERROR_LIMIT, "this format holds at most %d rows", INT32_MAX);
    const writer w = {ctx, data, format, format == VRI_FILE_DTA ? &stata : &spss,
                      readstat_writer_init()};
    VRI_TRY(vri_defer(ctx, free_writer, w.out));
    readstat_set_data_writer(w.out, put_bytes);
    vri_string_set names = {0};
    for (size_t j = 0; j < data->count; j++) {
        VRI_TRY(check_name(&w, data->columns[j], &names));
        VRI_TRY(add_variable(&w, data->columns[j]));
    }
    if (format == VRI_FILE_DTA) {
        readstat_writer_set_file_format_version(w.out, 118); /* the first in UTF-8 */
        VRI_TRY(
            check(&w, NULL, readstat_begin_writing_dta(w.out, &file->writer, (long)data->rows)));
        return write_rows(&w);
    }
    readstat_writer_set_compression(w.out, format == VRI_FILE_ZSAV ? READSTAT_COMPRESS_BINARY
                                                                   : READSTAT_COMPRESS_NONE);
    VRI_TRY(check(&w, NULL, readstat_begin_writing_sav(w.out, &file->writer, (long)data->rows)));
    VRI_TRY(write_rows(&w));
    return read_back(&w, file);
}
