/* Saves models and accumulators to files, and opens them again. */
#include "io/stored.h"

#include <sys/stat.h>

#include "io/file.h"
#include "io/input.h"

vr_status vri_saved_open(vr_context *ctx, vri_saved saved, vri_store *out)
{
    vri_span bytes = {.start = saved.bytes, .length = saved.size};

    if (saved.path)
        VRI_TRY(vri_file_load(ctx, saved.path, &bytes));
    else if (!saved.bytes)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the path or buffer to load from is NULL");

    return vri_store_open(ctx, bytes, saved.path, out);
}

/* A slip of the hand must not replace the data, whatever their file is called. */
static vr_status protect_data(vr_context *ctx, const char *path)
{
    if (vri_file_format_of(path) != VRI_FILE_OTHER)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "'%.400s' is named as a data file; save to one that ends in .variate",
                        path);

    struct stat old;
    const bool replaces_a_file = !stat(path, &old) && S_ISREG(old.st_mode);
    if (!replaces_a_file)
        return VR_OK;

    vri_input *input;
    VRI_TRY(vri_input_open(ctx, path, &input));
    if (!vri_store_is_signed(input->pending))
        return vri_fail(ctx, VR_ERROR_FILE,
                        "'%.400s' holds something other than a saved model or accumulator; "
                        "remove it, or save under another name",
                        path);
    return VR_OK;
}

vr_status vri_store_save_file(vr_context *ctx, const char *kind, vri_storer list,
                              const void *object, const char *path)
{
    VRI_REQUIRE(ctx, path);
    VRI_TRY(protect_data(ctx, path));

    /* The first pass only measures. */
    size_t size;
    VRI_TRY(vri_store_save(ctx, kind, list, object, NULL, 0, &size));

    char *bytes = VRI_SCRATCH(ctx, char, size);
    VRI_ALLOCATED(bytes);
    VRI_TRY(vri_store_save(ctx, kind, list, object, bytes, size, &size));

    vri_new_file *file;
    VRI_TRY(vri_file_create(ctx, path, &file));
    vri_write_span(&file->writer, (vri_span){.start = bytes, .length = size});
    return vri_file_commit(ctx, file);
}
