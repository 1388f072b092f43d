/* Excel workbooks (ECMA-376). A sheet is spelled out as CSV, so that one reader finds the titles,
 * totals and types in both. */
#ifndef VRI_XLSX_H
#define VRI_XLSX_H

#include "io/read.h"

vr_status vri_xlsx_read(vr_context *ctx, const char *path, const vr_read_options *options,
                        vr_dataset **out);

#endif
