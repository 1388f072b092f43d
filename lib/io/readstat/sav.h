/* The layout of an SPSS system file (.sav and .zsav), as "System file format" in the PSPP
 * Developers Guide describes it: a header, the records of the dictionary, and the cases.
 *
 * A case is a series of 8-byte elements: one for a number, and as many as a text needs. Each
 * element has a variable record. Text wider than 255 bytes is stored as several variables, its
 * segments. */
#ifndef VRI_SAV_H
#define VRI_SAV_H

#include "io/readstat/format.h"

enum {
    VRI_SAV_ELEMENT_BYTES = 8,
    VRI_SAV_SEGMENT_BYTES = 255,
    VRI_SAV_WIDEST_TEXT = 32767,
    VRI_SAV_BIAS = 100, /* a small whole number is compressed to one byte, as itself plus this */
    VRI_SAV_MOST_MISSING_CODES = 3
};

typedef enum vri_sav_record {
    VRI_SAV_VARIABLE = 2,
    VRI_SAV_VALUE_LABELS = 3,
    VRI_SAV_LABELLED_VARIABLES = 4,
    VRI_SAV_DOCUMENT = 6,
    VRI_SAV_EXTENSION = 7,
    VRI_SAV_END_OF_DICTIONARY = 999
} vri_sav_record;

typedef enum vri_sav_extension {
    VRI_SAV_INTEGER_INFO = 3,
    VRI_SAV_FLOAT_INFO = 4,
    VRI_SAV_DISPLAY = 11,
    VRI_SAV_LONG_NAMES = 13,
    VRI_SAV_SEGMENTED_TEXT = 14,
    VRI_SAV_ENCODING = 20,
    VRI_SAV_LONG_TEXT_LABELS = 21,
    VRI_SAV_LONG_TEXT_MISSING = 22
} vri_sav_extension;

/* A column as the file stores it. */
typedef struct vri_sav_variable {
    const vri_column *column;
    size_t width;              /* of text, in bytes; 0 for numbers */
    vri_written_format format; /* of numbers */
} vri_sav_variable;

/* There is a segment for every 252 bytes of width, although each but the last holds 255. */
enum { VRI_SAV_WIDTH_PER_SEGMENT = 252 };

static inline size_t vri_sav_segment_count(size_t width)
{
    return width <= VRI_SAV_SEGMENT_BYTES ? 1 : vri_divide_up(width, VRI_SAV_WIDTH_PER_SEGMENT);
}

static inline size_t vri_sav_segment_width(size_t width, size_t segment)
{
    const bool is_last = segment + 1 == vri_sav_segment_count(width);
    return is_last ? width - segment * VRI_SAV_WIDTH_PER_SEGMENT : VRI_SAV_SEGMENT_BYTES;
}

static inline size_t vri_sav_element_count(size_t segment_width)
{
    return segment_width == 0 ? 1 : vri_divide_up(segment_width, VRI_SAV_ELEMENT_BYTES);
}

/* Writes the cases after a dictionary that ends at `offset`; through zlib if `uses_zlib` is set. */
vr_status vri_sav_write_cases(vr_context *ctx, const vr_dataset *data,
                              const vri_sav_variable *variables, bool uses_zlib, uint64_t offset,
                              vri_writer *out);

#endif
