/* Copies structs that begin with their size, to and from a caller that may have been compiled
 * against an older or a newer version of them. */
#include <string.h>

#include "core/options.h"

static uint64_t size_of(const void *sized)
{
    uint64_t size;
    memcpy(&size, sized, sizeof size);
    return size;
}

static void set_size(void *sized, uint64_t size)
{
    memcpy(sized, &size, sizeof size);
}

static bool are_zero(const void *bytes, size_t count)
{
    const char *byte = bytes;
    for (size_t i = 0; i < count; i++)
        if (byte[i])
            return false;
    return true;
}

bool vri_sized_copy(void *ours, size_t our_size, const void *theirs)
{
    memset(ours, 0, our_size);

    if (theirs) {
        const uint64_t claimed = size_of(theirs);
        const bool is_plausible = claimed >= sizeof claimed && claimed <= VRI_MAX_STRUCT_SIZE &&
                                  claimed % sizeof(int32_t) == 0;
        if (!is_plausible)
            return false;

        const size_t shared = vri_min_size((size_t)claimed, our_size);
        if (!are_zero((const char *)theirs + shared, (size_t)claimed - shared))
            return false;
        memcpy(ours, theirs, shared);
    }

    set_size(ours, our_size);
    return true;
}

vr_status vri_struct_accept(vr_context *ctx, void *ours, size_t our_size, const void *theirs,
                            const void *reserved, size_t reserved_size)
{
    if (!vri_sized_copy(ours, our_size, theirs))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the options have a wrong 'size', or set a field that version %s lacks; "
                        "VR_OPTIONS() sets the size",
                        VRI_VERSION);

    if (!are_zero(reserved, reserved_size))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the field 'reserved' must be 0 in version %s",
                        VRI_VERSION);
    return VR_OK;
}

vr_status vri_result_store(vr_context *ctx, void *result, const void *full, size_t full_size)
{
    VRI_REQUIRE(ctx, result);

    const uint64_t claimed = size_of(result);
    if (claimed <= sizeof claimed || claimed > VRI_MAX_STRUCT_SIZE)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "set the result's 'size' to its sizeof first");

    /* A newer caller learns from the size which fields were filled. */
    const size_t filled = vri_min_size((size_t)claimed, full_size);
    memcpy(result, full, filled);
    set_size(result, filled);
    return VR_OK;
}
