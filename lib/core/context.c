#include "core/context.h"

#include <stdarg.h>
#include <string.h>

#include "core/options.h"
#include "core/text.h"

vr_context *vr_context_new(const vr_context_options *options)
{
    vr_context_options opt;
    if (!vri_sized_copy(&opt, sizeof opt, options) || !opt.allocate != !opt.release ||
        opt.threads < 0)
        return NULL;

    vr_context *ctx = vri_heap_open(&opt, sizeof *ctx);
    if (!ctx)
        return NULL;
    ctx->scratch.heap = ctx->pool.heap;
    ctx->progress = opt.progress;
    ctx->user = opt.user;
    ctx->threads = opt.threads ? vri_min_size((size_t)opt.threads, VRI_MAX_THREADS) : 1;
    ctx->portable = opt.portable;
    return ctx;
}

void vr_context_free(vr_context *ctx)
{
    vri_handle_free(ctx);
}

const char *vr_context_error(const vr_context *ctx)
{
    return ctx ? ctx->error : "there is no context: vr_context_new() failed or was not called";
}

uint64_t vr_context_peak_memory(const vr_context *ctx)
{
    return ctx ? vri_heap_peak(ctx->pool.heap) : 0;
}

const char *vr_version(void)
{
    return VRI_VERSION;
}

void vri_set_error(vr_context *ctx, const char *format, ...)
{
    if (!ctx)
        return;
    char message[VRI_ERROR_SIZE]; /* a copy, so that an argument may be the previous error */
    va_list arguments;
    va_start(arguments, format);
    vri_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    vri_copy_printable(ctx->error, sizeof ctx->error, message);
}

vr_status vri_progress(vr_context *ctx, const char *stage, double fraction)
{
    if (ctx->progress && ctx->progress(ctx->user, stage, fraction))
        return vri_fail(ctx, VR_ERROR_CANCELLED, "cancelled while %s", stage);
    return VR_OK;
}

vr_status vri_result_store(vr_context *ctx, void *result, const void *full, size_t full_size)
{
    VRI_REQUIRE(ctx, result);
    uint64_t size;
    memcpy(&size, result, sizeof size);
    if (size <= sizeof size || size > VRI_MAX_STRUCT_SIZE)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "set the result's 'size' to its sizeof first");

    /* A newer caller learns from the size which fields were filled. */
    size = vri_min_size((size_t)size, full_size);
    memcpy(result, full, (size_t)size);
    memcpy(result, &size, sizeof size);
    return VR_OK;
}
