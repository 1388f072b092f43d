/* Display formats, which are all that tells a date from a number in these files. */
#ifndef VRI_STAT_FORMAT_H
#define VRI_STAT_FORMAT_H

#include "dataset/dataset.h"
#include "io/readstat/time_scale.h"

/* The parts of an SPSS or SAS format such as DOLLAR8.2. A number that is left out is 0. */
typedef struct vri_named_format {
    vri_span name;
    int width;
    int decimals;
} vri_named_format;

vri_named_format vri_split_format(const char *text);

/* The number by which a .sav file knows a format of numbers; 0 if there is none. */
int vri_spss_format_code(vri_span name);

/* Gives a numeric column the meaning, style and decimals of a display format, and keeps the format
 * for a copy. The column still holds the file's own numbers; the result is their scale. */
vri_time_scale vri_take_format(vri_column *column, size_t rows, vri_file_format file,
                               const char *text);

typedef struct vri_written_format {
    char text[VRI_STATA_FORMAT_BYTES];
    vri_time_scale scale;
} vri_written_format;

/* The format that a numeric column was read with, if it still suits; else the package's usual one
 * for such a column. */
vri_written_format vri_choose_format(const vri_column *column, size_t rows, vri_file_format file);

#endif
