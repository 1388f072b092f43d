/* Files as bytes, and their formats by name. */
#ifndef VRI_FILE_H
#define VRI_FILE_H

#include "core/writer.h"

typedef enum vri_file_format {
    VRI_FILE_OTHER,
    VRI_FILE_CSV,
    VRI_FILE_TSV,
    VRI_FILE_TXT,
    VRI_FILE_XLS,
    VRI_FILE_XLSX,
    VRI_FILE_SAV, /* from here on, ReadStat's */
    VRI_FILE_ZSAV,
    VRI_FILE_POR,
    VRI_FILE_DTA,
    VRI_FILE_SAS,
    VRI_FILE_XPT
} vri_file_format;

static inline bool vri_is_spss(vri_file_format format)
{
    return format >= VRI_FILE_SAV && format <= VRI_FILE_POR;
}

vri_file_format vri_file_format_of(const char *path);

/* For a format whose Meson feature is off. */
vr_status vri_refuse_format(vr_context *ctx, const char *path, const char *feature);

/* For a call that failed with this errno. */
vr_status vri_refuse_file(vr_context *ctx, const char *verb, const char *path, int error);

/* A temporary file beside its destination, which is removed with scratch unless committed. */
typedef struct vri_new_file {
    vri_writer writer;
    const char *path;      /* the destination, behind any symbolic links */
    const char *temporary; /* NULL once it is committed */
    int descriptor;
    int error; /* the errno of the first write that failed */
} vri_new_file;

vr_status vri_file_create(vr_context *ctx, const char *path, vri_new_file **out);

/* Puts all that was written on the disk, still under the temporary name. */
vr_status vri_file_flush(vr_context *ctx, vri_new_file *file);

/* Flushes the file and gives it its name, with the permissions of any that it replaces. */
vr_status vri_file_commit(vr_context *ctx, vri_new_file *file);

#endif
