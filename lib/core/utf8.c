/* Decodes UTF-8 (RFC 3629), and says which characters are safe to show. */
#include <string.h>

#include "core/text.h"

enum {
    FIRST_NON_ASCII = 0x80,
    FIRST_SURROGATE = 0xD800,
    LAST_SURROGATE = 0xDFFF,
    LAST_CODE_POINT = 0x10FFFF,
};

/* The bytes in a sequence that begins with this one, which is not ASCII; 0 if none can. */
static size_t sequence_length(unsigned char first)
{
    if (first < 0xC0)
        return 0;
    if (first < 0xE0)
        return 2;
    return first < 0xF0 ? 3 : 4;
}

/* The first byte is `length` ones, a zero and the top bits. Each other is 10 and six bits more. */
static uint32_t decode(const unsigned char *bytes, size_t length)
{
    static const uint32_t least_for_length[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};

    uint32_t point = bytes[0] & (0xFFU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return VRI_INVALID_UTF8;
        point = point << 6 | (bytes[i] & 0x3F);
    }

    const bool is_overlong = point < least_for_length[length];
    const bool is_surrogate = point >= FIRST_SURROGATE && point <= LAST_SURROGATE;
    return is_overlong || is_surrogate || point > LAST_CODE_POINT ? VRI_INVALID_UTF8 : point;
}

uint32_t vri_next_code_point(vri_span *text)
{
    const unsigned char *bytes = (const unsigned char *)text->start;
    uint32_t point = bytes[0];
    size_t taken = 1;

    if (point >= FIRST_NON_ASCII) {
        const size_t length = sequence_length(bytes[0]);
        point = length && length <= text->length ? decode(bytes, length) : VRI_INVALID_UTF8;
        if (point != VRI_INVALID_UTF8)
            taken = length;
    }

    text->start += taken;
    text->length -= taken;
    return point;
}

bool vri_is_utf8(vri_span text)
{
    while (text.length) {
        const uint32_t point = vri_next_code_point(&text);
        if (point == VRI_INVALID_UTF8 || point == 0)
            return false;
    }
    return true;
}

bool vri_is_printable(uint32_t point)
{
    const bool is_control = point < 0x20 || (point >= 0x7F && point < 0xA0);
    const bool breaks_line = point == 0x2028 || point == 0x2029;
    const bool sets_direction =
        (point >= 0x202A && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
    const bool is_no_character = point == 0xFFFE || point == 0xFFFF || point == VRI_INVALID_UTF8;

    return !is_control && !breaks_line && !sets_direction && !is_no_character;
}

void vri_copy_printable(char *buffer, size_t size, const char *text)
{
    vri_span rest = vri_span_of(text);
    size_t used = 0;

    while (rest.length) {
        const char *start = rest.start;
        const bool is_printable = vri_is_printable(vri_next_code_point(&rest));
        const size_t length = is_printable ? (size_t)(rest.start - start) : 1;
        if (used + length >= size)
            break;

        memcpy(buffer + used, is_printable ? start : "?", length);
        used += length;
    }
    buffer[used] = '\0';
}
