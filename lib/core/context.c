/* The context, the scope of a public call, and calls back to the host. */
#include "core/context.h"

#include "core/options.h"

static bool are_valid(const vr_context_options *options)
{
    const bool allocator_is_paired = (options->allocate == NULL) == (options->release == NULL);
    return allocator_is_paired && options->threads >= 0;
}

vr_context *vr_context_new(const vr_context_options *options)
{
    vr_context_options given;
    if (!vri_sized_copy(&given, sizeof given, options) || !are_valid(&given))
        return NULL;

    vr_context *ctx = vri_heap_open(&given, sizeof *ctx);
    if (!ctx)
        return NULL;

    ctx->scratch.heap = ctx->pool.heap;
    ctx->progress = given.progress;
    ctx->user = given.user;
    ctx->threads = given.threads ? vri_min_size((size_t)given.threads, VRI_MAX_THREADS) : 1;
    ctx->portable = given.portable;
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

static void take_over_from_host(vr_context *ctx)
{
    vri_fp_set_aside(&ctx->host_fp);
    ctx->is_in_call = true;
}

static void hand_back_to_host(vr_context *ctx)
{
    ctx->is_in_call = false;
    vri_fp_restore(&ctx->host_fp);
}

vri_call_scope vri_call_begin(vr_context *ctx)
{
    const vri_call_scope scope = {
        .scratch = vri_scratch_mark(ctx),
        .is_outermost = !ctx->is_in_call,
    };
    if (scope.is_outermost)
        take_over_from_host(ctx);
    return scope;
}

void vri_call_end(vr_context *ctx, vri_call_scope scope)
{
    vri_scratch_release(ctx, scope.scratch);
    if (scope.is_outermost)
        hand_back_to_host(ctx);
}

bool vri_callback_begin(vr_context *ctx)
{
    const bool was_in_call = ctx && ctx->is_in_call;
    if (was_in_call)
        hand_back_to_host(ctx);
    return was_in_call;
}

void vri_callback_end(vr_context *ctx, bool was_in_call)
{
    if (was_in_call)
        take_over_from_host(ctx);
}

vr_status vri_progress(vr_context *ctx, const char *stage, double fraction)
{
    if (!ctx->progress)
        return VR_OK;

    const bool was_in_call = vri_callback_begin(ctx);
    const bool cancelled = ctx->progress(ctx->user, stage, fraction);
    vri_callback_end(ctx, was_in_call);

    if (cancelled)
        return vri_fail(ctx, VR_ERROR_CANCELLED, "cancelled while %s", stage);
    return VR_OK;
}
