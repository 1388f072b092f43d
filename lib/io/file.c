/* Tells a file's format by its name, and writes a file so that it appears whole or not at all:
 * under a temporary name, which is synced to the disk and then renamed. */
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/permissions.h"

/* docs/library.md promises that this is announced before a temporary file exists. */
static const char writing_stage[] = "writing the file";

vri_file_format vri_file_format_of(const char *path)
{
    static const struct {
        const char *extension;
        vri_file_format format;
    } formats[] = {
        {".csv", VRI_FILE_CSV},      {".tsv", VRI_FILE_TSV},   {".txt", VRI_FILE_TXT},
        {".xls", VRI_FILE_XLS},      {".xlsx", VRI_FILE_XLSX}, {".sav", VRI_FILE_SAV},
        {".zsav", VRI_FILE_ZSAV},    {".por", VRI_FILE_POR},   {".dta", VRI_FILE_DTA},
        {".sas7bdat", VRI_FILE_SAS}, {".xpt", VRI_FILE_XPT},
    };

    const char *extension = strrchr(path, '.');

    /* A workbook with macros is like any other in all that is read. */
    if (extension && vri_equal_ignoring_case(vri_span_of(extension), vri_span_of(".xlsm")))
        return VRI_FILE_XLSX;

    if (!extension)
        return VRI_FILE_OTHER;

    for (size_t i = 0; i < VRI_COUNT_OF(formats); i++)
        if (vri_equal_ignoring_case(vri_span_of(extension), vri_span_of(formats[i].extension)))
            return formats[i].format;
    return VRI_FILE_OTHER;
}

vr_status vri_refuse_format(vr_context *ctx, const char *path, const char *feature)
{
    return vri_fail(ctx, VR_ERROR_FILE,
                    "this build lacks the format of '%.400s'; configure it with -D%s=enabled", path,
                    feature);
}

vr_status vri_refuse_file(vr_context *ctx, const char *verb, const char *path, int error)
{
    char reason[128] = "";
    strerror_r(error, reason, sizeof reason);
    return vri_fail(ctx, VR_ERROR_FILE, "cannot %s '%.400s': %s", verb, path, reason);
}

/* A vr_write_fn. The file keeps the first errno, for vri_file_flush() to report. */
static int write_fully(void *user, const char *bytes, size_t count)
{
    vri_new_file *file = user;

    while (count && !file->error) {
        const ssize_t written = write(file->descriptor, bytes, count);
        if (written >= 0) {
            bytes += written;
            count -= (size_t)written;
        } else if (errno != EINTR) {
            file->error = errno;
        }
    }
    return file->error;
}

static void close_and_discard(void *object)
{
    const vri_new_file *file = object;

    close(file->descriptor);
    if (file->temporary)
        unlink(file->temporary);
}

/* A name in the same folder as `path`, in scratch; NULL if memory is short. */
static const char *path_beside(vr_context *ctx, const char *path, const char *name)
{
    const char *last_slash = strrchr(path, '/');
    const int folder_length = last_slash ? (int)(last_slash + 1 - path) : 0;

    return vri_print(ctx, &ctx->scratch, "%.*s%s", folder_length, path, name);
}

/* Moves *path to the end of any symbolic links, where there need not be a file yet. */
static vr_status follow_links(vr_context *ctx, const char **path)
{
    enum { MOST_LINKS = 40 }; /* as in Linux */
    char *target = VRI_SCRATCH(ctx, char, PATH_MAX);
    VRI_ALLOCATED(target);

    for (int links = 0; links <= MOST_LINKS; links++) {
        const ssize_t length = readlink(*path, target, PATH_MAX - 1);
        if (length < 0)
            return VR_OK;
        target[length] = '\0';

        const bool is_absolute = target[0] == '/';
        *path = path_beside(ctx, is_absolute ? "" : *path, target);
        VRI_ALLOCATED(*path);
    }
    return vri_refuse_file(ctx, "write", *path, ELOOP);
}

/* Sets *exists, or refuses if what is there may not be replaced. */
static vr_status check_destination(vr_context *ctx, const char *path, bool *exists)
{
    struct stat old;
    *exists = !stat(path, &old);
    if (!*exists)
        return errno == ENOENT ? VR_OK : vri_refuse_file(ctx, "write", path, errno);

    if (!S_ISREG(old.st_mode))
        return vri_fail(ctx, VR_ERROR_FILE, "cannot write '%.400s': it is not a plain file", path);
    return access(path, W_OK) ? vri_refuse_file(ctx, "write", path, errno) : VR_OK;
}

static vr_status open_temporary(vr_context *ctx, vri_new_file *file, mode_t mode)
{
    enum { MOST_ATTEMPTS = 10000 }; /* other threads may be writing in the same folder */

    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        char name[64];
        vri_format(name, sizeof name, ".variate-%ld-%d.tmp", (long)getpid(), attempt);
        file->temporary = path_beside(ctx, file->path, name);
        VRI_ALLOCATED(file->temporary);

        file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (file->descriptor >= 0)
            return vri_defer(ctx, close_and_discard, file);
        if (errno != EEXIST)
            break;
    }
    return vri_refuse_file(ctx, "write", file->path, errno);
}

vr_status vri_file_create(vr_context *ctx, const char *path, vri_new_file **out)
{
    enum { OWNER_ONLY = 0600, AS_UMASK_ALLOWS = 0666 };

    bool replaces;
    VRI_TRY(vri_progress(ctx, writing_stage, 0));
    VRI_TRY(check_destination(ctx, path, &replaces));
    VRI_TRY(follow_links(ctx, &path));

    vri_new_file *file = VRI_SCRATCH(ctx, vri_new_file, 1);
    VRI_ALLOCATED(file);
    *file = (vri_new_file){.writer = {.write = write_fully, .user = file}, .path = path};
    *out = file;

    /* A replacement is private until it is committed, and then takes the old permissions. */
    return open_temporary(ctx, file, replaces ? OWNER_ONLY : AS_UMASK_ALLOWS);
}

vr_status vri_file_flush(vr_context *ctx, vri_new_file *file)
{
    if (vri_writer_close(ctx, &file->writer) != VR_OK)
        return vri_refuse_file(ctx, "write", file->path, file->error);
    if (fsync(file->descriptor))
        return vri_refuse_file(ctx, "write", file->path, errno);
    return VR_OK;
}

/* Puts a rename on the disk. Returns 0 or an errno. */
static int sync_folder(const char *folder)
{
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == EACCES ? 0 : errno; /* a drop box may be written in, but not opened */

    const int error = fsync(descriptor) ? errno : 0;
    close(descriptor);
    return error == EINVAL ? 0 : error; /* some file systems do not sync folders */
}

vr_status vri_file_commit(vr_context *ctx, vri_new_file *file)
{
    const char *folder = path_beside(ctx, file->path, ".");
    VRI_ALLOCATED(folder);

    VRI_TRY(vri_copy_permissions(ctx, file->path, file->descriptor));
    VRI_TRY(vri_file_flush(ctx, file));
    VRI_TRY(vri_progress(ctx, writing_stage, 1)); /* the last chance to keep the old file */

    if (rename(file->temporary, file->path))
        return vri_refuse_file(ctx, "write", file->path, errno);
    file->temporary = NULL;

    const int error = sync_folder(folder);
    if (error)
        return vri_refuse_file(ctx, "sync the folder of the newly written", file->path, error);
    return VR_OK;
}
