/* The files of SPSS, Stata and SAS. ReadStat parses them all, and writes Stata's. */
#ifndef VRI_STAT_H
#define VRI_STAT_H

#include "io/file.h"
#include "io/read.h"

/* The dataset is freed with scratch unless it is kept. */
vr_status vri_stat_read(vr_context *ctx, const char *path, vri_file_format format,
                        const vr_read_options *options, vr_dataset **out);

/* Writes .sav, .zsav or .dta. Fails with VR_ERROR_DATA for what the format cannot hold. */
vr_status vri_stat_write(vr_context *ctx, const vr_dataset *data, vri_file_format format,
                         vri_new_file *file);

#endif
