/* The first records of a file, from which its dialect is judged. */
#ifndef VRI_CSV_SAMPLE_H
#define VRI_CSV_SAMPLE_H

#include "io/csv/table.h"

enum { VRI_CSV_SAMPLE_RECORDS = 200, VRI_CSV_SAMPLE_BYTES = 1 << 16 };

typedef struct vri_csv_sample {
    vri_csv_record records[VRI_CSV_SAMPLE_RECORDS + 2]; /* zeroed past the count, to look ahead */
    size_t count;
    const char *end;
    size_t header;      /* the first record of the table; those before it are titles */
    bool has_row_names; /* as in vri_csv */
    bool is_short;      /* it reached the end of the text */
} vri_csv_sample;

/* sample.c */

/* Cuts the records from `top` on, and finds the first of the table among them. */
void vri_csv_take_sample(const vri_csv_text *text, const char *top, const vr_read_options *options,
                         vri_csv_sample *sample);

/* The records from `first` on that have this many cells. */
size_t vri_csv_count_alike(const vri_csv_sample *sample, size_t first, size_t cells);

/* header.c */

/* Sets where the header and the body are, and notes the lines that are left out above the body. */
vr_status vri_csv_take_header(vri_csv *csv, const vri_csv_sample *sample);

#endif
