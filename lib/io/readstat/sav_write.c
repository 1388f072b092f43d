/* Writes the header and the dictionary of an SPSS system file (see sav.h), in UTF-8 and in this
 * machine's order of bytes.
 *
 * ReadStat's writer is not used. Each variable and segment needs a short name of 8 bytes, which it
 * makes by cutting the real name; those collide, or end inside a character. */
#include <float.h>
#include <string.h>
#include <time.h>

#include "dataset/names.h"
#include "io/readstat/sav.h"
#include "io/readstat/write.h"

enum {
    PRODUCT_BYTES = 60,
    FILE_LABEL_BYTES = 64,
    LAYOUT_CODE = 2,
    COMPRESSED_BY_CODES = 1,
    COMPRESSED_BY_ZLIB = 2,
    CONTINUATION = -1, /* the type of each element of a text but its first */
    TEXT_FORMAT_CODE = 1,
    WIDEST_COLUMN = 40, /* on SPSS's screen */
    INTEGER_BYTES = 4
};

typedef struct short_name {
    char text[VRI_SAV_ELEMENT_BYTES + 1];
} short_name;

/* Where the dictionary puts a variable. */
typedef struct placement {
    short_name name;      /* of its first segment */
    size_t first_element; /* from 1 */
} placement;

typedef struct sav_writer {
    vr_context *ctx;
    const vr_dataset *data;
    vri_sav_variable *variables;
    placement *placements;
    size_t element_count;

    vri_name_set names; /* long and short */
    size_t short_names_tried;

    vri_writer *out; /* NULL while a record is only being measured */
    uint64_t offset;
} sav_writer;

/* Bytes. */

static void put(sav_writer *w, const void *bytes, size_t count)
{
    if (w->out)
        vri_write_span(w->out, (vri_span){.start = bytes, .length = count});
    w->offset += count;
}

static void put_byte(sav_writer *w, size_t value)
{
    const unsigned char byte = (unsigned char)value;
    put(w, &byte, 1);
}

static void put_integer(sav_writer *w, int32_t value)
{
    put(w, &value, sizeof value);
}

static void put_count(sav_writer *w, size_t count)
{
    put_integer(w, (int32_t)count);
}

static void put_number(sav_writer *w, double value)
{
    put(w, &value, sizeof value);
}

static void put_text(sav_writer *w, const char *text)
{
    put(w, text, strlen(text));
}

static void put_counted_text(sav_writer *w, const char *text)
{
    put_count(w, strlen(text));
    put_text(w, text);
}

static void put_padded(sav_writer *w, const char *text, size_t width)
{
    put_text(w, text);
    for (size_t i = strlen(text); i < width; i++)
        put_byte(w, ' ');
}

static size_t rounded_up(size_t bytes, size_t unit)
{
    return vri_divide_up(bytes, unit) * unit;
}

/* LO in a missing range. The double below it stands for system-missing. */
static double lowest(void)
{
    return nextafter(-DBL_MAX, 0);
}

/* A labelled value or a missing code, as one element. */
static void put_value(sav_writer *w, const vri_sav_variable *variable, double value)
{
    if (variable->column->is_text)
        put_padded(w, vri_text_of(variable->column, value), VRI_SAV_ELEMENT_BYTES);
    else if (isinf(value))
        put_number(w, value < 0 ? lowest() : DBL_MAX);
    else
        put_number(w, vri_time_to_file(&variable->format.scale, value));
}

/* Text wider than one element has its labels and missing codes in extension records. */
static bool is_long_text(const vri_sav_variable *variable)
{
    return variable->width > VRI_SAV_ELEMENT_BYTES;
}

/* The header. */

static void put_date_and_time(sav_writer *w)
{
    static const char months[][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    const time_t seconds = time(NULL);
    struct tm now = {.tm_mday = 1};
    gmtime_r(&seconds, &now);

    char text[40];
    vri_format(text, sizeof text, "%02d %s %02d%02d:%02d:%02d", now.tm_mday, months[now.tm_mon],
               now.tm_year % 100, now.tm_hour, now.tm_min, now.tm_sec);
    put_text(w, text);
}

static void put_header(sav_writer *w, bool uses_zlib)
{
    size_t weight_element = 0;
    for (size_t j = 0; j < w->data->count; j++)
        if (w->data->columns[j]->is_weight)
            weight_element = w->placements[j].first_element;

    put_text(w, uses_zlib ? "$FL3" : "$FL2");
    put_padded(w, "@(#) SPSS DATA FILE Variate", PRODUCT_BYTES);
    put_integer(w, LAYOUT_CODE);
    put_count(w, w->element_count);
    put_integer(w, uses_zlib ? COMPRESSED_BY_ZLIB : COMPRESSED_BY_CODES);
    put_count(w, weight_element);
    put_count(w, w->data->rows);
    put_number(w, VRI_SAV_BIAS);
    put_date_and_time(w);
    put_padded(w, "", FILE_LABEL_BYTES);
    put(w, "\0\0\0", 3); /* to a multiple of 4 bytes */
}

/* Variable records. */

/* A short name is V and a number, and differs from every other name, long or short. */
static vr_status new_short_name(sav_writer *w, short_name *name)
{
    for (bool is_new = false; !is_new;) {
        w->short_names_tried++;
        vri_format(name->text, sizeof name->text, "V%zX", w->short_names_tried);
        VRI_TRY(vri_name_set_add(w->ctx, &w->names, name->text, &is_new));
    }
    return VR_OK;
}

/* The format's code, width and decimals, in a byte each. */
static int32_t packed_format(const vri_sav_variable *variable, size_t segment_width)
{
    if (variable->column->is_text)
        return TEXT_FORMAT_CODE << 16 | (int32_t)segment_width << 8;

    const vri_named_format format = vri_split_format(variable->format.text);
    return vri_spss_format_code(format.name) << 16 | format.width << 8 | format.decimals;
}

/* How many values the missing codes take; negative if the first two are a range. */
static int32_t missing_value_count(const vri_column *column)
{
    const int32_t count = (int32_t)column->missing_count;

    for (size_t i = 0; i < column->missing_count; i++)
        if (column->missing[i].low != column->missing[i].high)
            return -(count + 1);
    return count;
}

/* A range comes before a single code. */
static void put_missing_codes(sav_writer *w, const vri_sav_variable *variable)
{
    const vri_missing_range *ranges = variable->column->missing;
    const size_t count = variable->column->missing_count;

    for (size_t i = 0; i < count; i++) {
        if (ranges[i].low != ranges[i].high) {
            put_value(w, variable, ranges[i].low);
            put_value(w, variable, ranges[i].high);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (ranges[i].low == ranges[i].high)
            put_value(w, variable, ranges[i].low);
}

typedef struct variable_record {
    int32_t type; /* 0 for a number, the width of a text, or CONTINUATION */
    int32_t missing_value_count;
    int32_t format;
    const char *name;
    const char *label;
} variable_record;

/* All of the record but its missing values. */
static void put_variable_record(sav_writer *w, const variable_record *record)
{
    put_integer(w, VRI_SAV_VARIABLE);
    put_integer(w, record->type);
    put_integer(w, record->label != NULL);
    put_integer(w, record->missing_value_count);
    put_integer(w, record->format); /* for printing */
    put_integer(w, record->format); /* for writing */
    put_padded(w, record->name, VRI_SAV_ELEMENT_BYTES);

    if (record->label) {
        const size_t bytes = strlen(record->label);
        put_count(w, bytes);
        put_padded(w, record->label, rounded_up(bytes, INTEGER_BYTES));
    }
}

static void put_segment(sav_writer *w, const vri_sav_variable *variable, size_t segment,
                        const char *name)
{
    const vri_column *column = variable->column;
    const size_t width = vri_sav_segment_width(variable->width, segment);
    const bool has_missing_codes = !is_long_text(variable);

    const variable_record first = {
        .type = (int32_t)width,
        .missing_value_count = has_missing_codes ? missing_value_count(column) : 0,
        .format = packed_format(variable, width),
        .name = name,
        .label = segment == 0 ? column->label : NULL,
    };
    put_variable_record(w, &first);
    if (has_missing_codes)
        put_missing_codes(w, variable);

    const variable_record later = {.type = CONTINUATION, .name = ""};
    for (size_t element = 1; element < vri_sav_element_count(width); element++)
        put_variable_record(w, &later);
}

static vr_status put_variable(sav_writer *w, size_t j)
{
    const vri_sav_variable *variable = &w->variables[j];

    for (size_t segment = 0; segment < vri_sav_segment_count(variable->width); segment++) {
        short_name name;
        VRI_TRY(new_short_name(w, &name));
        if (segment == 0)
            w->placements[j].name = name;

        put_segment(w, variable, segment, name.text);
    }
    return VR_OK;
}

static void put_value_labels(sav_writer *w, size_t j)
{
    const vri_sav_variable *variable = &w->variables[j];
    const vri_column *column = variable->column;
    if (column->label_count == 0 || is_long_text(variable))
        return;

    put_integer(w, VRI_SAV_VALUE_LABELS);
    put_count(w, column->label_count);
    for (size_t i = 0; i < column->label_count; i++) {
        const vri_label label = column->labels[i];
        const size_t bytes = strlen(label.text);

        /* The length and the text fill whole elements. */
        put_value(w, variable, label.value);
        put_byte(w, bytes);
        put_padded(w, label.text, rounded_up(1 + bytes, VRI_SAV_ELEMENT_BYTES) - 1);
    }

    put_integer(w, VRI_SAV_LABELLED_VARIABLES);
    put_count(w, 1);
    put_count(w, w->placements[j].first_element);
}

/* The contents of extension records. */

static void put_integer_info(sav_writer *w)
{
    enum { SPSS_RELEASE = 20, NO_MACHINE = -1, IEEE_754 = 1, UTF_8_CODE_PAGE = 65001 };
    enum { BIG_END_FIRST = 1, LITTLE_END_FIRST = 2 };
    const uint16_t one = 1;
    const bool is_little_endian = *(const unsigned char *)&one == 1;

    put_integer(w, SPSS_RELEASE); /* whose layout this is: 20.0.0 */
    put_integer(w, 0);
    put_integer(w, 0);
    put_integer(w, NO_MACHINE);
    put_integer(w, IEEE_754);
    put_integer(w, COMPRESSED_BY_CODES); /* here always so */
    put_integer(w, is_little_endian ? LITTLE_END_FIRST : BIG_END_FIRST);
    put_integer(w, UTF_8_CODE_PAGE);
}

static void put_float_info(sav_writer *w)
{
    put_number(w, -DBL_MAX); /* system-missing */
    put_number(w, DBL_MAX);  /* HI */
    put_number(w, lowest());
}

/* The measurement level, and the width and alignment on the screen, of each segment. */
static void put_display(sav_writer *w)
{
    enum { LEFT = 0, RIGHT = 1 };

    for (size_t j = 0; j < w->data->count; j++) {
        const vri_sav_variable *variable = &w->variables[j];
        const vri_column *column = variable->column;
        const size_t needed = column->is_text
                                  ? variable->width
                                  : (size_t)vri_split_format(variable->format.text).width;
        const size_t shown =
            vri_min_size(vri_max_size(needed, VRI_SAV_ELEMENT_BYTES), WIDEST_COLUMN);

        for (size_t segment = 0; segment < vri_sav_segment_count(variable->width); segment++) {
            put_integer(w, (int32_t)column->level); /* SPSS numbers them as vr_level does */
            put_count(w, shown);
            put_integer(w, column->is_text ? LEFT : RIGHT);
        }
    }
}

static void put_long_names(sav_writer *w)
{
    for (size_t j = 0; j < w->data->count; j++) {
        if (j > 0)
            put_byte(w, '\t');

        put_text(w, w->placements[j].name.text);
        put_byte(w, '=');
        put_text(w, w->data->columns[j]->name);
    }
}

static void put_segmented_widths(sav_writer *w)
{
    for (size_t j = 0; j < w->data->count; j++) {
        const size_t width = w->variables[j].width;
        if (vri_sav_segment_count(width) == 1)
            continue;

        char entry[40];
        vri_format(entry, sizeof entry, "%s=%05zu", w->placements[j].name.text, width);
        put_text(w, entry);
        put(w, "\0\t", 2);
    }
}

static void put_long_text_labels(sav_writer *w)
{
    for (size_t j = 0; j < w->data->count; j++) {
        const vri_sav_variable *variable = &w->variables[j];
        const vri_column *column = variable->column;
        if (column->label_count == 0 || !is_long_text(variable))
            continue;

        put_counted_text(w, column->name);
        put_count(w, variable->width);
        put_count(w, column->label_count);
        for (size_t i = 0; i < column->label_count; i++) {
            put_count(w, variable->width);
            put_padded(w, vri_text_of(column, column->labels[i].value), variable->width);
            put_counted_text(w, column->labels[i].text);
        }
    }
}

static void put_long_text_missing_codes(sav_writer *w)
{
    for (size_t j = 0; j < w->data->count; j++) {
        const vri_sav_variable *variable = &w->variables[j];
        const vri_column *column = variable->column;
        if (column->missing_count == 0 || !is_long_text(variable))
            continue;

        put_counted_text(w, column->name);
        put_byte(w, column->missing_count);
        put_count(w, VRI_SAV_ELEMENT_BYTES);
        put_missing_codes(w, variable);
    }
}

static void put_encoding(sav_writer *w)
{
    put_text(w, "UTF-8");
}

/* The record begins with its size, so the contents are measured first. An empty one is left out. */
static void put_extension(sav_writer *w, vri_sav_extension subtype, size_t item_bytes,
                          void (*put_contents)(sav_writer *))
{
    sav_writer measure = *w;
    measure.out = NULL;
    measure.offset = 0;
    put_contents(&measure);
    if (measure.offset == 0)
        return;

    put_integer(w, VRI_SAV_EXTENSION);
    put_integer(w, (int32_t)subtype);
    put_count(w, item_bytes);
    put_count(w, (size_t)(measure.offset / item_bytes));
    put_contents(w);
}

/* The file. */

/* Segmented text gets room to spare, since readers built on ReadStat can drop the last bytes of
 * one that fills its width. */
static size_t stored_width(const vri_column *column)
{
    const size_t width = vri_text_width(column);
    if (width <= VRI_SAV_SEGMENT_BYTES)
        return width;

    return vri_min_size(width + VRI_SAV_ELEMENT_BYTES, VRI_SAV_WIDEST_TEXT);
}

static vr_status place_variable(sav_writer *w, size_t j)
{
    const vri_column *column = w->data->columns[j];
    vri_sav_variable *variable = &w->variables[j];

    variable->column = column;
    if (column->is_text)
        variable->width = stored_width(column);
    else
        variable->format = vri_choose_format(column, w->data->rows, VRI_FILE_SAV);

    w->placements[j].first_element = w->element_count + 1;
    for (size_t segment = 0; segment < vri_sav_segment_count(variable->width); segment++)
        w->element_count += vri_sav_element_count(vri_sav_segment_width(variable->width, segment));

    bool is_new;
    return vri_name_set_add(w->ctx, &w->names, column->name, &is_new);
}

static vr_status put_dictionary(sav_writer *w)
{
    for (size_t j = 0; j < w->data->count; j++)
        VRI_TRY(put_variable(w, j));
    for (size_t j = 0; j < w->data->count; j++)
        put_value_labels(w, j);

    put_extension(w, VRI_SAV_INTEGER_INFO, INTEGER_BYTES, put_integer_info);
    put_extension(w, VRI_SAV_FLOAT_INFO, sizeof(double), put_float_info);
    put_extension(w, VRI_SAV_DISPLAY, INTEGER_BYTES, put_display);
    put_extension(w, VRI_SAV_LONG_NAMES, 1, put_long_names);
    put_extension(w, VRI_SAV_SEGMENTED_TEXT, 1, put_segmented_widths);
    put_extension(w, VRI_SAV_ENCODING, 1, put_encoding);
    put_extension(w, VRI_SAV_LONG_TEXT_LABELS, 1, put_long_text_labels);
    put_extension(w, VRI_SAV_LONG_TEXT_MISSING, 1, put_long_text_missing_codes);

    put_integer(w, VRI_SAV_END_OF_DICTIONARY);
    put_integer(w, 0);
    return VR_OK;
}

vr_status vri_write_sav(vr_context *ctx, const vr_dataset *data, vri_file_format format,
                        vri_writer *out)
{
    sav_writer w = {
        .ctx = ctx,
        .data = data,
        .variables = VRI_SCRATCH(ctx, vri_sav_variable, data->count),
        .placements = VRI_SCRATCH(ctx, placement, data->count),
        .out = out,
    };
    VRI_ALLOCATED(w.variables && w.placements);

    for (size_t j = 0; j < data->count; j++)
        VRI_TRY(place_variable(&w, j));

    const bool uses_zlib = format == VRI_FILE_ZSAV;
    put_header(&w, uses_zlib);
    VRI_TRY(put_dictionary(&w));

    return vri_sav_write_cases(ctx, data, w.variables, uses_zlib, w.offset, out);
}
