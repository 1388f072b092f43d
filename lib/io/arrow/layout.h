/* Arrow's types, and how the items of each lie in an array's buffers:
 * https://arrow.apache.org/docs/format/Columnar.html and CDataInterface.html. */
#ifndef VRI_ARROW_LAYOUT_H
#define VRI_ARROW_LAYOUT_H

#include <variate/io.h>

#include "dataset/dataset.h"

/* The places of an array's buffers. Text has its offsets or views where others have items. */
enum { VRI_ARROW_VALIDITY, VRI_ARROW_ITEMS, VRI_ARROW_TEXT_BYTES, VRI_ARROW_MOST_BUFFERS };

/* Each is the letter of Arrow's format string, or its first. */
typedef enum vri_arrow_storage {
    VRI_ARROW_NULL = 'n',
    VRI_ARROW_BOOLEAN = 'b',
    VRI_ARROW_INT8 = 'c',
    VRI_ARROW_UINT8 = 'C',
    VRI_ARROW_INT16 = 's',
    VRI_ARROW_UINT16 = 'S',
    VRI_ARROW_INT32 = 'i',
    VRI_ARROW_UINT32 = 'I',
    VRI_ARROW_INT64 = 'l',
    VRI_ARROW_UINT64 = 'L',
    VRI_ARROW_FLOAT32 = 'f',
    VRI_ARROW_FLOAT64 = 'g',
    VRI_ARROW_DECIMAL128 = 'd',
    VRI_ARROW_TEXT = 'u',
    VRI_ARROW_LARGE_TEXT = 'U',
    VRI_ARROW_TEXT_VIEW = 'v'
} vri_arrow_storage;

typedef struct vri_arrow_type {
    vri_arrow_storage storage;
    vri_meaning meaning;
    double ticks_per_unit; /* stored items for each day of a date or second of a time; else 1 */
    int scale;             /* of a decimal: its digits after the point */
} vri_arrow_type;

/* False for a format that cannot be read. */
bool vri_arrow_parse_type(const char *format, vri_arrow_type *out);

bool vri_arrow_is_integer(vri_arrow_storage storage);
bool vri_arrow_is_text(vri_arrow_storage storage);

/* Whether the array, which may be NULL, has so many items and the buffers for them. */
bool vri_arrow_has_items(const struct ArrowArray *array, vri_arrow_storage storage, int64_t count);

/* These take an item's place in the array, and add the array's own offset. */

bool vri_arrow_is_null(const struct ArrowArray *array, int64_t place);

/* A boolean, an integer or a float. */
double vri_arrow_number(const struct ArrowArray *array, vri_arrow_storage storage, int64_t place);

vri_span vri_arrow_text(const struct ArrowArray *array, vri_arrow_storage storage, int64_t place);

#endif
