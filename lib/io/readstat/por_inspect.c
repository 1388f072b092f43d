/* The table of characters in an SPSS portable file: "Portable file format" in the PSPP Developers
 * Guide.
 *
 * After 200 characters of greeting come 256 that give the file's byte for each character of a
 * standard set. SPSS puts its byte for 0 wherever it lacks a character. PSPP puts a likeness, such
 * as 2 for a superscript 2, and ReadStat then takes every 2 in the file for the superscript. */
#include <limits.h>

#include "io/readstat/inspect.h"

enum {
    GREETING_CHARACTERS = 200,
    TABLE_CHARACTERS = 256,
    PLACE_OF_ZERO = 64, /* before it are control characters */
    MOST_HEADER_BYTES = 1024
};

vr_status vri_inspect_por(vri_stat_source *source)
{
    unsigned char header[MOST_HEADER_BYTES];
    const size_t size = vri_stat_source_read(source, 0, header, sizeof header);

    bool is_taken[UCHAR_MAX + 1] = {false};
    unsigned char zero = '0';
    int place = -GREETING_CHARACTERS;

    for (size_t offset = 0; offset < size && place < TABLE_CHARACTERS; offset++) {
        const unsigned char byte = header[offset];
        if (byte == '\r' || byte == '\n')
            continue;

        if (place == PLACE_OF_ZERO)
            zero = byte;

        /* A byte keeps its first meaning. */
        if (place >= PLACE_OF_ZERO) {
            if (is_taken[byte] && byte != zero)
                VRI_TRY(vri_stat_source_patch(source, offset, &zero, 1));
            is_taken[byte] = true;
        }
        place++;
    }
    return VR_OK;
}
