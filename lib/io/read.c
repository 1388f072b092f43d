#include "io/read.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/csv.h"

const vri_options vri_read_option_rows = VRI_OPTION_ROWS(
    vr_read_options,
    VRI_CHOICE(vr_read_options, separator, "auto|comma|semicolon|tab", "what separates cells"),
    VRI_CHOICE(vr_read_options, decimal, "auto|point|comma", "the decimal mark"));

typedef struct open_file {
    int descriptor;
    void *mapping;
    size_t mapped;
} open_file;

static void close_file(void *object)
{
    const open_file *file = object;
    if (file->mapped)
        munmap(file->mapping, file->mapped);
    close(file->descriptor);
}

static vr_status refuse_file(vr_context *ctx, const char *path)
{
    char reason[128] = "";
    strerror_r(errno, reason, sizeof reason);
    return vri_fail(ctx, VR_ERROR_FILE, "cannot read '%.400s': %s", path, reason);
}

static vr_status read_stream(vr_context *ctx, const char *path, int descriptor, vri_span *bytes)
{
    enum { PIECE = 1 << 16 };
    char *buffer = NULL;
    for (size_t used = 0;;) {
        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, buffer, used + PIECE));
        const ssize_t got = read(descriptor, buffer + used, PIECE);
        if (got < 0 && errno != EINTR)
            return refuse_file(ctx, path);
        used += got > 0 ? (size_t)got : 0;
        *bytes = (vri_span){buffer, used};
        if (got == 0)
            return VR_OK;
    }
}

/* The file's bytes, until scratch is released. */
static vr_status load(vr_context *ctx, const char *path, vri_span *bytes)
{
    open_file *file = VRI_SCRATCH(ctx, open_file, 1);
    VRI_ALLOCATED(file);
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (file->descriptor < 0)
        return refuse_file(ctx, path);
    VRI_TRY(vri_defer(ctx, close_file, file));

    struct stat facts;
    if (fstat(file->descriptor, &facts))
        return refuse_file(ctx, path);
    if (!S_ISREG(facts.st_mode) || facts.st_size == 0)
        return read_stream(ctx, path, file->descriptor, bytes);
    if ((uint64_t)facts.st_size > PTRDIFF_MAX)
        return vri_fail(ctx, VR_ERROR_LIMIT, "'%.400s' is too large for this machine", path);
    file->mapping = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file->descriptor, 0);
    if (file->mapping == MAP_FAILED)
        return refuse_file(ctx, path);
    file->mapped = (size_t)facts.st_size;
    *bytes = (vri_span){file->mapping, file->mapped};
    return VR_OK;
}

/* From the file at `path`, or if that is NULL from `bytes`. */
static vr_status give_dataset(vr_context *ctx, const char *path, vri_span bytes,
                              const vr_read_options *options, vr_dataset **data)
{
    vr_read_options opt;
    vr_dataset *result;
    VRI_REQUIRE_OUT(ctx, data);
    if (!path && !bytes.start)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the file to read is NULL");
    VRI_TRY(vri_options_resolve(ctx, &vri_read_option_rows, options, &opt));
    if (path)
        VRI_TRY(load(ctx, path, &bytes));
    VRI_TRY(vri_csv_read(ctx, bytes, &opt, &result));
    *data = vri_keep(ctx, result);
    return VR_OK;
}

vr_status vr_dataset_read(vr_context *ctx, const char *path, const vr_read_options *options,
                          vr_dataset **data)
{
    VRI_RETURN_SCOPED(ctx, give_dataset(ctx, path, (vri_span){0}, options, data));
}

vr_status vr_dataset_read_bytes(vr_context *ctx, const char *bytes, size_t count,
                                const vr_read_options *options, vr_dataset **data)
{
    VRI_RETURN_SCOPED(ctx, give_dataset(ctx, NULL, (vri_span){bytes, count}, options, data));
}
