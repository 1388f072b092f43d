/* Parses Arrow's format strings, and fetches single items from its arrays. */
#include "io/arrow/layout.h"

#include <stdlib.h>
#include <string.h>

#include "expression/calendar.h"

static vri_arrow_type type_of(vri_arrow_storage storage, vri_meaning meaning, double ticks_per_unit)
{
    return (vri_arrow_type){
        .storage = storage,
        .meaning = meaning,
        .ticks_per_unit = ticks_per_unit,
    };
}

/* "t", a letter for the kind and one for the unit; a timestamp's zone may follow. */
static bool parse_temporal(const char *format, vri_arrow_type *out)
{
    enum { TIME_OF_DAY = 't', TIMESTAMP = 's', DURATION = 'D' };
    static const char units[] = "smun";
    static const double ticks_per_second[] = {1, 1e3, 1e6, 1e9};

    if (strcmp(format, "tdD") == 0) {
        *out = type_of(VRI_ARROW_INT32, VRI_DATE, 1);
        return true;
    }
    if (strcmp(format, "tdm") == 0) {
        *out = type_of(VRI_ARROW_INT64, VRI_DATE, 1e3 * VRI_SECONDS_IN_DAY);
        return true;
    }

    const char kind = format[1];
    if (kind != TIME_OF_DAY && kind != TIMESTAMP && kind != DURATION)
        return false;
    const char *unit = format[2] ? strchr(units, format[2]) : NULL;
    if (!unit)
        return false;

    const double ticks = ticks_per_second[unit - units];
    const bool is_narrow = kind == TIME_OF_DAY && ticks <= 1e3;
    *out = type_of(is_narrow ? VRI_ARROW_INT32 : VRI_ARROW_INT64,
                   kind == TIMESTAMP ? VRI_DATE_TIME : VRI_TIME, ticks);
    return true;
}

/* "d:precision,scale", with ",bits" after it unless they are 128. */
static bool parse_decimal(const char *format, vri_arrow_type *out)
{
    enum { LARGEST_SCALE = 250 }; /* 39 digits are then still within a double's range */
    const char *comma = strchr(format, ',');
    if (!comma)
        return false;

    char *bits;
    const long scale = strtol(comma + 1, &bits, 10);
    const bool has_128_bits = !*bits || strcmp(bits, ",128") == 0;
    if (!has_128_bits || scale < -LARGEST_SCALE || scale > LARGEST_SCALE)
        return false;

    *out = type_of(VRI_ARROW_DECIMAL128, VRI_PLAIN_NUMBER, 1);
    out->scale = (int)scale;
    return true;
}

bool vri_arrow_parse_type(const char *format, vri_arrow_type *out)
{
    if (format[0] == 't')
        return parse_temporal(format, out);
    if (strncmp(format, "d:", 2) == 0)
        return parse_decimal(format, out);

    *out = type_of((vri_arrow_storage)format[0], VRI_PLAIN_NUMBER, 1);

    const bool is_known_letter = strlen(format) == 1 && strchr("nbcCsSiIlLfguU", format[0]);
    return is_known_letter || strcmp(format, "vu") == 0;
}

bool vri_arrow_is_integer(vri_arrow_storage storage)
{
    return strchr("cCsSiIlL", (int)storage);
}

bool vri_arrow_is_text(vri_arrow_storage storage)
{
    return storage == VRI_ARROW_TEXT || storage == VRI_ARROW_LARGE_TEXT ||
           storage == VRI_ARROW_TEXT_VIEW;
}

bool vri_arrow_has_items(const struct ArrowArray *array, vri_arrow_storage storage, int64_t count)
{
    if (!array || array->offset < 0 || array->length < count)
        return false;
    if (storage == VRI_ARROW_NULL || !array->length)
        return true;

    const int64_t last_buffer = vri_arrow_is_text(storage) ? VRI_ARROW_TEXT_BYTES : VRI_ARROW_ITEMS;
    return array->n_buffers > last_buffer && array->buffers[VRI_ARROW_ITEMS];
}

static bool bit_at(const uint8_t *bits, int64_t i)
{
    return (bits[i / 8] >> (i % 8)) & 1;
}

bool vri_arrow_is_null(const struct ArrowArray *array, int64_t place)
{
    if (!array->null_count)
        return false;

    const uint8_t *validity = array->buffers[VRI_ARROW_VALIDITY];
    return validity && !bit_at(validity, array->offset + place);
}

/* Arrow only recommends that buffers be aligned. */
#define RETURN_ITEM(type, items, i)                                                                \
    do {                                                                                           \
        type item;                                                                                 \
        memcpy(&item, (const char *)(items) + (size_t)(i) * sizeof item, sizeof item);             \
        return (double)item;                                                                       \
    } while (0)

double vri_arrow_number(const struct ArrowArray *array, vri_arrow_storage storage, int64_t place)
{
    const void *items = array->buffers[VRI_ARROW_ITEMS];
    const int64_t i = array->offset + place;

    switch (storage) {
    case VRI_ARROW_BOOLEAN:
        return bit_at(items, i);
    case VRI_ARROW_INT8:
        return ((const int8_t *)items)[i];
    case VRI_ARROW_UINT8:
        return ((const uint8_t *)items)[i];
    case VRI_ARROW_INT16:
        RETURN_ITEM(int16_t, items, i);
    case VRI_ARROW_UINT16:
        RETURN_ITEM(uint16_t, items, i);
    case VRI_ARROW_INT32:
        RETURN_ITEM(int32_t, items, i);
    case VRI_ARROW_UINT32:
        RETURN_ITEM(uint32_t, items, i);
    case VRI_ARROW_INT64:
        RETURN_ITEM(int64_t, items, i);
    case VRI_ARROW_UINT64:
        RETURN_ITEM(uint64_t, items, i);
    case VRI_ARROW_FLOAT32:
        RETURN_ITEM(float, items, i);
    default:
        RETURN_ITEM(double, items, i);
    }
}

/* A short text lies in its view, from the prefix on. A longer one lies in one of the buffers. */
typedef struct text_view {
    int32_t length;
    int32_t prefix;
    int32_t buffer;
    int32_t offset;
} text_view;

static vri_span viewed_text(const struct ArrowArray *array, int64_t place)
{
    enum { LONGEST_INLINE_TEXT = 12 };
    const char *views = array->buffers[VRI_ARROW_ITEMS];
    const char *view_bytes = views + (size_t)(array->offset + place) * sizeof(text_view);

    text_view view;
    memcpy(&view, view_bytes, sizeof view);

    const char *start = view_bytes + offsetof(text_view, prefix);
    if (view.length > LONGEST_INLINE_TEXT)
        start = (const char *)array->buffers[VRI_ARROW_TEXT_BYTES + view.buffer] + view.offset;
    return (vri_span){.start = start, .length = (size_t)view.length};
}

vri_span vri_arrow_text(const struct ArrowArray *array, vri_arrow_storage storage, int64_t place)
{
    if (storage == VRI_ARROW_TEXT_VIEW)
        return viewed_text(array, place);

    const vri_arrow_storage offsets = storage == VRI_ARROW_TEXT ? VRI_ARROW_INT32 : VRI_ARROW_INT64;
    const size_t start = (size_t)vri_arrow_number(array, offsets, place);
    const size_t end = (size_t)vri_arrow_number(array, offsets, place + 1);
    if (end <= start)
        return vri_span_of("");

    const char *bytes = array->buffers[VRI_ARROW_TEXT_BYTES];
    return (vri_span){.start = bytes + start, .length = end - start};
}
