/* Excel workbooks (ECMA-376). A sheet is spelled out as CSV, so that one reader finds the titles,
 * totals and types in both. */
#ifndef VRI_XLSX_H
#define VRI_XLSX_H

#include "io/read.h"
#include "io/xlsx/xml_part.h"

/* What is needed to read one sheet. It is all in scratch. */
typedef struct vri_workbook {
    vri_archive archive;
    const char *sheet_name, *sheet_part;
    const char *strings_part; /* NULL if there is none */
    size_t sheet_count;
    bool counts_from_1904;
    vri_meaning *styles; /* what each cell style makes of a number */
    size_t style_count;
} vri_workbook;

vr_status vri_workbook_open(vr_context *ctx, const char *path, const char *sheet,
                            vri_workbook *out);

vr_status vri_xlsx_read(vr_context *ctx, const char *path, const vr_read_options *options,
                        vr_dataset **out);

#endif
