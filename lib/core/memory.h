/* Pools. Each handle owns one and each call has scratch, so any line may simply return. */
#ifndef VRI_MEMORY_H
#define VRI_MEMORY_H

#include <variate/core.h>

/* The caller's allocator and limit. It lives until the context and its last handle are freed. */
typedef struct vri_heap vri_heap;

/* A list of separate allocations, so that sanitizers see each one. */
typedef struct vri_pool {
    vri_heap *heap;
    struct vri_allocation *newest;
    size_t serial; /* allocations are numbered from 1, and this is the last number given */
} vri_pool;

/* Zeroed memory, even for a count of 0; or NULL, with the message set. */
void *vri_alloc(vr_context *ctx, vri_pool *pool, size_t count, size_t size);
#define VRI_NEW(ctx, pool, type, count) ((type *)vri_alloc(ctx, pool, count, sizeof(type)))
#define VRI_SCRATCH(ctx, type, count) VRI_NEW(ctx, &(ctx)->scratch, type, count)

/* A copy of an array; or NULL, with the message set. */
void *vri_copy(vr_context *ctx, vri_pool *pool, const void *items, size_t count, size_t size);
#define VRI_COPY(ctx, pool, items, count) vri_copy(ctx, pool, items, count, sizeof *(items))

/* Makes room for `count` items in an array from this pool, or in NULL, by doubling. The array may
 * move; on failure it stays as it was. New room is zeroed. */
vr_status vri_grow(vr_context *ctx, vri_pool *pool, void *array_pointer, size_t count, size_t size);
#define VRI_GROW(ctx, pool, array, count) vri_grow(ctx, pool, &(array), count, sizeof *(array))

/* Returns one allocation early. */
void vri_free(vri_pool *pool, void *memory);

/* Refuses work that certainly takes this many bytes more, if they pass the limit. The message gives
 * the total as a lower bound on what the work needs. */
vr_status vri_require_memory(vr_context *ctx, double bytes);

/* Scratch is a stack: releasing a mark frees all that came after it, for use in long loops. */
typedef size_t vri_mark;
vri_mark vri_scratch_mark(const vr_context *ctx);
void vri_scratch_release(vr_context *ctx, vri_mark mark);

/* Calls cleanup(object) when scratch is released, or at once if this fails. */
vr_status vri_defer(vr_context *ctx, void (*cleanup)(void *), void *object);

/* Cancels the deferred cleanup of an object, and returns it: it now belongs to the caller. */
void *vri_keep(vr_context *ctx, void *object);

/* A zeroed struct whose first member is its own vri_pool. It is freed with scratch unless kept,
 * so a half-built handle needs no clean-up. */
void *vri_handle_new(vr_context *ctx, size_t size);
void vri_handle_free(void *handle);

/* A new heap, and its first handle. */
void *vri_heap_open(const vr_context_options *options, size_t handle_size);

/* In bytes. */
size_t vri_heap_peak(const vri_heap *heap);
size_t vri_heap_limit(const vri_heap *heap);

#endif
