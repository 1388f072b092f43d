/* A walk through the dictionary of a .sav file, for what ReadStat 1.1.8 gets wrong there. It names
 * the wrong weight variable after segmented text, can drop the last bytes of such text, and refuses
 * the missing codes of long text as PSPP 1 writes them. */
#include <stdlib.h>
#include <string.h>

#include "io/readstat/inspect.h"
#include "io/readstat/sav.h"

enum {
    INTEGER_BYTES = 4,
    LAYOUT_CODE_OFFSET = 64, /* 2 or 3, which shows the order of bytes */
    WEIGHT_OFFSET = 76,
    HEADER_BYTES = 176,
    DOCUMENT_LINE_BYTES = 80
};

typedef struct dictionary_walk {
    vri_stat_source *source;
    uint64_t offset;
    uint64_t weight_element; /* from 1; 0 if the file is not weighted */
    uint64_t elements;       /* so far */
    size_t numeric_variables;
    size_t weight;
} dictionary_walk;

static uint64_t take_integer(dictionary_walk *walk, size_t width)
{
    const uint64_t value = vri_stat_source_integer(walk->source, walk->offset, width);
    walk->offset += width;
    return value;
}

static uint64_t rounded_up(uint64_t bytes, uint64_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static void pass_variable(dictionary_walk *walk)
{
    const bool is_numeric = take_integer(walk, INTEGER_BYTES) == 0;
    const bool has_label = take_integer(walk, INTEGER_BYTES) != 0;
    const int32_t missing_values = (int32_t)take_integer(walk, INTEGER_BYTES); /* < 0: a range */

    /* The print and write formats, and the short name. */
    walk->offset += 2 * INTEGER_BYTES + VRI_SAV_ELEMENT_BYTES;
    if (has_label) {
        const uint64_t label_bytes = take_integer(walk, INTEGER_BYTES);
        walk->offset += rounded_up(label_bytes, INTEGER_BYTES);
    }
    walk->offset += (uint64_t)llabs(missing_values) * VRI_SAV_ELEMENT_BYTES;

    walk->elements++;
    if (is_numeric && walk->elements == walk->weight_element)
        walk->weight = walk->numeric_variables;
    if (is_numeric)
        walk->numeric_variables++;
}

static void pass_value_labels(dictionary_walk *walk)
{
    const uint64_t count = take_integer(walk, INTEGER_BYTES);

    for (uint64_t i = 0; i < count && walk->offset < walk->source->size; i++) {
        walk->offset += VRI_SAV_ELEMENT_BYTES; /* the value */
        const uint64_t label_bytes = vri_stat_source_integer(walk->source, walk->offset, 1);
        walk->offset += rounded_up(1 + label_bytes, VRI_SAV_ELEMENT_BYTES);
    }
}

static void pass_list(dictionary_walk *walk, uint64_t item_bytes)
{
    const uint64_t count = take_integer(walk, INTEGER_BYTES);
    walk->offset += count * item_bytes;
}

/* One variable's missing codes. SPSS writes the first of these forms, and PSPP 1 the second:
 *
 *     name length | name | count | 8 | code | code | code
 *     name length | name | count | 8 | code | 8 | code | 8 | code
 *
 * The second is patched into the first. The bytes left over pad the name, which ReadStat trims. */
static vr_status patch_missing_codes(dictionary_walk *walk)
{
    vri_stat_source *source = walk->source;
    const uint64_t start = walk->offset;

    const uint64_t name_bytes = take_integer(walk, INTEGER_BYTES);
    walk->offset += name_bytes;
    const uint64_t name_end = walk->offset;
    const uint64_t count = take_integer(walk, 1);
    const uint64_t code_bytes = take_integer(walk, INTEGER_BYTES);
    const uint64_t first_code = walk->offset;

    const bool repeats_length =
        count > 1 && count <= VRI_SAV_MOST_MISSING_CODES && code_bytes == VRI_SAV_ELEMENT_BYTES &&
        vri_stat_source_integer(source, first_code + code_bytes, INTEGER_BYTES) == code_bytes;
    walk->offset += count * code_bytes;
    if (!repeats_length)
        return VR_OK;

    const size_t spare_bytes = (size_t)(count - 1) * INTEGER_BYTES;
    walk->offset += spare_bytes;

    VRI_TRY(vri_stat_source_patch_integer(source, start, INTEGER_BYTES, name_bytes + spare_bytes));
    VRI_TRY(vri_stat_source_patch(source, name_end, "        ", spare_bytes));
    VRI_TRY(vri_stat_source_patch_integer(source, name_end + spare_bytes, 1, count));
    VRI_TRY(vri_stat_source_patch_integer(source, name_end + spare_bytes + 1, INTEGER_BYTES,
                                          code_bytes));

    for (uint64_t i = 0; i < count; i++) {
        char code[VRI_SAV_ELEMENT_BYTES] = {0};
        vri_stat_source_read(source, first_code + i * (code_bytes + INTEGER_BYTES), code,
                             sizeof code);
        VRI_TRY(vri_stat_source_patch(source, first_code + spare_bytes + i * code_bytes, code,
                                      sizeof code));
    }
    return VR_OK;
}

/* One entry, NAME=00758, of the record that gives the widths of segmented text.
 *
 * ReadStat gathers a text in a buffer of the widest width, and takes a byte off after each segment,
 * even one that did not fit. So each width is patched up to the most that has as many segments. */
static vr_status patch_segmented_width(dictionary_walk *walk, uint64_t end)
{
    enum { MOST_DIGITS = 5 };
    while (walk->offset < end && take_integer(walk, 1) != '=')
        continue;

    char digits[MOST_DIGITS + 2] = "";
    const uint64_t room = end - walk->offset;
    vri_stat_source_read(walk->source, walk->offset, digits,
                         room > MOST_DIGITS ? MOST_DIGITS + 1 : (size_t)room);

    const size_t length = strspn(digits, "0123456789");
    const size_t width = strtoul(digits, NULL, 10);
    if (length > MOST_DIGITS || length == 0 || width <= VRI_SAV_SEGMENT_BYTES)
        return VR_OK;

    const size_t widest = vri_sav_segment_count(width) * VRI_SAV_WIDTH_PER_SEGMENT;
    if (vri_format(digits, sizeof digits, "%0*zu", (int)length, widest) > length)
        memset(digits, '9', length);

    return vri_stat_source_patch(walk->source, walk->offset, digits, length);
}

static vr_status pass_extension(dictionary_walk *walk)
{
    const uint64_t subtype = take_integer(walk, INTEGER_BYTES);
    const uint64_t item_bytes = take_integer(walk, INTEGER_BYTES);
    const uint64_t count = take_integer(walk, INTEGER_BYTES);

    const uint64_t size = walk->source->size;
    if (walk->offset > size || item_bytes * count > size - walk->offset) {
        walk->offset = size;
        return VR_OK;
    }

    const uint64_t end = walk->offset + item_bytes * count;
    while (subtype == VRI_SAV_LONG_TEXT_MISSING && walk->offset < end)
        VRI_TRY(patch_missing_codes(walk));
    while (subtype == VRI_SAV_SEGMENTED_TEXT && walk->offset < end)
        VRI_TRY(patch_segmented_width(walk, end));

    walk->offset = end;
    return VR_OK;
}

vr_status vri_inspect_sav(vri_stat_source *source, size_t *weight)
{
    source->is_big_endian = vri_stat_source_integer(source, LAYOUT_CODE_OFFSET, 1) == 0;
    dictionary_walk walk = {
        .source = source,
        .offset = HEADER_BYTES,
        .weight_element = vri_stat_source_integer(source, WEIGHT_OFFSET, INTEGER_BYTES),
        .weight = VRI_NOT_FOUND,
    };

    for (;;) {
        switch (take_integer(&walk, INTEGER_BYTES)) {
        case VRI_SAV_VARIABLE:
            pass_variable(&walk);
            break;
        case VRI_SAV_VALUE_LABELS:
            pass_value_labels(&walk);
            break;
        case VRI_SAV_LABELLED_VARIABLES:
            pass_list(&walk, INTEGER_BYTES);
            break;
        case VRI_SAV_DOCUMENT:
            pass_list(&walk, DOCUMENT_LINE_BYTES);
            break;
        case VRI_SAV_EXTENSION:
            VRI_TRY(pass_extension(&walk));
            break;
        default: /* the end of the dictionary, or of the file */
            *weight = walk.weight;
            return VR_OK;
        }
    }
}
