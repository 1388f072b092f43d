/* The files of SPSS, Stata and SAS, through ReadStat. */
#ifndef VRI_STAT_H
#define VRI_STAT_H

#include "io/file.h"
#include "io/read.h"

/* A package's number is ours x scale + origin. */
typedef struct vri_time_scale {
    double scale, origin;
} vri_time_scale;

vri_time_scale vri_stat_time_scale(vri_file_format format, vri_meaning meaning);

/* Sets a numeric column's meaning, style and decimals from a display format such as DOLLAR8.2. */
void vri_stat_take_display(vri_column *column, vri_file_format format, const char *display);
vri_number_text vri_stat_display(const vri_column *column, vri_file_format format);

vr_status vri_stat_read(vr_context *ctx, const char *path, vri_file_format format,
                        const vr_read_options *options, vr_dataset **out);
vr_status vri_stat_write(vr_context *ctx, const vr_dataset *data, vri_file_format format,
                         vri_new_file *file);

#endif
