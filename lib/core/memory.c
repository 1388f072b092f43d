/* Heaps, pools, scratch and handles. A heap counts bytes against the caller's limit; a pool is a
 * doubly linked list of allocations from one heap, in the order in which they were made. */
#include "core/memory.h"

#include <math.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/context.h"

struct vri_heap {
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *memory);
    void *user;
    size_t limit;

    /* Atomic, because handles may be freed from any thread. */
    atomic_size_t used;
    atomic_size_t peak;
    atomic_size_t handles;
};

/* The header that comes before the memory which a pool gives out. */
typedef struct vri_allocation {
    alignas(max_align_t) struct vri_allocation *older;
    struct vri_allocation *newer;
    size_t bytes; /* after this header */
    size_t serial;
    void (*cleanup)(void *); /* if set, the allocation holds the pointer to clean up */
} allocation;

enum {
    HUGE_PAGE = 2 << 20,
    PAGE_MULTIPLE = 64 << 10, /* of every size of page in use */
};

#define MEGABYTE 1e6

static allocation *header_of(void *memory)
{
    return (allocation *)memory - 1;
}

static void *memory_of(allocation *block)
{
    return block + 1;
}

static void *deferred_object(allocation *block)
{
    return *(void **)memory_of(block);
}

/* Faulting in a large array by small pages costs as much as parsing its numbers. */
static void ask_for_huge_pages(char *memory, size_t bytes)
{
    const size_t to_boundary = -(uintptr_t)memory % PAGE_MULTIPLE;
    const size_t whole_pages = (bytes - to_boundary) / PAGE_MULTIPLE * PAGE_MULTIPLE;
    madvise(memory + to_boundary, whole_pages, MADV_HUGEPAGE);
}

static void *allocate_zeroed(const vri_heap *heap, size_t bytes)
{
    if (heap->allocate) {
        void *memory = heap->allocate(heap->user, bytes);
        return memory ? memset(memory, 0, bytes) : NULL;
    }

    void *memory = calloc(1, bytes);
    if (memory && bytes >= 2 * HUGE_PAGE)
        ask_for_huge_pages(memory, bytes);
    return memory;
}

static void release(const vri_heap *heap, void *memory)
{
    if (heap->release)
        heap->release(heap->user, memory);
    else
        free(memory);
}

/* `limit` is the one that would be passed, or 0 if that is not the cause. */
static void explain_shortage(vr_context *ctx, size_t count, size_t size, size_t limit)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    const double megabytes = (double)count * (double)size / MEGABYTE;

    if (limit)
        vri_set_error(ctx, "out of memory: %.3g MB more would pass the memory limit of %.3g MB",
                      megabytes, (double)limit / MEGABYTE);
    else
        vri_set_error(ctx, "out of memory: could not allocate %.3g MB", megabytes);
}

/* A zeroed block that is in no pool yet; or NULL, with the message set. */
static allocation *new_block(vr_context *ctx, vri_heap *heap, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes >= PTRDIFF_MAX / 2) {
        explain_shortage(ctx, count, size, 0);
        return NULL;
    }

    const size_t with_header = sizeof(allocation) + bytes;
    const size_t used = atomic_fetch_add(&heap->used, with_header) + with_header;
    const bool passes_limit = used > heap->limit;

    allocation *block = passes_limit ? NULL : allocate_zeroed(heap, with_header);
    if (!block) {
        atomic_fetch_sub(&heap->used, with_header);
        explain_shortage(ctx, count, size, passes_limit ? heap->limit : 0);
        return NULL;
    }

    block->bytes = bytes;
    if (used > atomic_load_explicit(&heap->peak, memory_order_relaxed))
        atomic_store_explicit(&heap->peak, used, memory_order_relaxed);
    return block;
}

static void free_block(vri_heap *heap, allocation *block)
{
    atomic_fetch_sub(&heap->used, sizeof *block + block->bytes);
    release(heap, block);
}

/* Makes the block's neighbours point to it. */
static void link_block(vri_pool *pool, allocation *block)
{
    if (block->older)
        block->older->newer = block;

    if (block->newer)
        block->newer->older = block;
    else
        pool->newest = block;
}

static void unlink_block(vri_pool *pool, const allocation *block)
{
    if (block->older)
        block->older->newer = block->newer;

    if (block->newer)
        block->newer->older = block->older;
    else
        pool->newest = block->older;
}

void *vri_alloc(vr_context *ctx, vri_pool *pool, size_t count, size_t size)
{
    allocation *block = new_block(ctx, pool->heap, count, size);
    if (!block)
        return NULL;

    pool->serial++;
    block->serial = pool->serial;
    block->older = pool->newest;
    link_block(pool, block);
    return memory_of(block);
}

void *vri_copy(vr_context *ctx, vri_pool *pool, const void *items, size_t count, size_t size)
{
    void *copy = vri_alloc(ctx, pool, count, size);
    if (copy && count)
        memcpy(copy, items, count * size);
    return copy;
}

/* The array with room for `count` items, moved if need be; or NULL, and then it is as it was. */
static void *with_room(vr_context *ctx, vri_pool *pool, void *array, size_t count, size_t size)
{
    allocation *old = header_of(array);
    const size_t capacity = old->bytes / size;
    if (count <= capacity)
        return array;

    allocation *block = new_block(ctx, pool->heap, vri_max_size(count, 2 * capacity), size);
    if (!block)
        return NULL;

    /* With the old header, the array keeps its place in the stack of scratch. */
    const size_t bytes = block->bytes;
    memcpy(block, old, sizeof *old + old->bytes);
    block->bytes = bytes;

    link_block(pool, block);
    free_block(pool->heap, old);
    return memory_of(block);
}

vr_status vri_grow(vr_context *ctx, vri_pool *pool, void *array_pointer, size_t count, size_t size)
{
    /* The pointer may be of any type, so only memcpy() may read and write it. */
    void *array;
    memcpy(&array, array_pointer, sizeof array);

    array = array ? with_room(ctx, pool, array, count, size) : vri_alloc(ctx, pool, count, size);
    VRI_ALLOCATED(array);

    memcpy(array_pointer, &array, sizeof array);
    return VR_OK;
}

void vri_free(vri_pool *pool, void *memory)
{
    if (!memory)
        return;

    allocation *block = header_of(memory);
    unlink_block(pool, block);
    free_block(pool->heap, block);
}

static double round_down_to_three_digits(double x)
{
    const double unit = pow(10, floor(log10(x)) - 2);
    return floor(x / unit) * unit;
}

vr_status vri_require_memory(vr_context *ctx, double bytes)
{
    const vri_heap *heap = ctx->pool.heap;
    const double needed = (double)atomic_load(&heap->used) + bytes;
    const double limit = (double)heap->limit;
    if (needed <= limit)
        return VR_OK;

    return vri_fail(ctx, VR_ERROR_MEMORY,
                    "out of memory: this analysis needs at least %g MB, and the memory limit is "
                    "%g MB",
                    round_down_to_three_digits(needed) / MEGABYTE, limit / MEGABYTE);
}

/* Frees all that came after the mark, newest first, and runs any deferred cleanups among it. */
static void release_after(vri_pool *pool, vri_mark mark)
{
    allocation *block = pool->newest;
    while (block && block->serial > mark) {
        allocation *older = block->older;
        if (block->cleanup)
            block->cleanup(deferred_object(block));
        free_block(pool->heap, block);
        block = older;
    }

    if (block)
        block->newer = NULL;
    pool->newest = block;
    pool->serial = mark;
}

vri_mark vri_scratch_mark(const vr_context *ctx)
{
    return ctx->scratch.serial;
}

void vri_scratch_release(vr_context *ctx, vri_mark mark)
{
    release_after(&ctx->scratch, mark);
}

vr_status vri_defer(vr_context *ctx, void (*cleanup)(void *), void *object)
{
    void **slot = VRI_SCRATCH(ctx, void *, 1);
    if (!slot) {
        cleanup(object);
        return VR_ERROR_MEMORY;
    }

    *slot = object;
    header_of(slot)->cleanup = cleanup;
    return VR_OK;
}

void *vri_keep(vr_context *ctx, void *object)
{
    for (allocation *block = ctx->scratch.newest; block; block = block->older) {
        if (block->cleanup && deferred_object(block) == object) {
            vri_free(&ctx->scratch, memory_of(block));
            break;
        }
    }
    return object;
}

/* A handle is the first allocation of the pool that it begins with. */
static void *open_handle(vr_context *ctx, vri_heap *heap, size_t size)
{
    vri_pool pool = {.heap = heap};
    vri_pool *handle = vri_alloc(ctx, &pool, 1, size);
    if (!handle)
        return NULL;

    *handle = pool;
    atomic_fetch_add(&heap->handles, 1);
    return handle;
}

void *vri_handle_new(vr_context *ctx, size_t size)
{
    void *handle = open_handle(ctx, ctx->pool.heap, size);
    if (!handle || vri_defer(ctx, vri_handle_free, handle) != VR_OK)
        return NULL;
    return handle;
}

void vri_handle_free(void *handle)
{
    if (!handle)
        return;

    vri_pool pool = *(vri_pool *)handle; /* a copy, since the pool holds the handle itself */
    release_after(&pool, 0);

    const bool was_last = atomic_fetch_sub(&pool.heap->handles, 1) == 1;
    if (was_last)
        release(pool.heap, pool.heap);
}

void *vri_heap_open(const vr_context_options *options, size_t handle_size)
{
    const uint64_t limit = options->memory_limit;
    const vri_heap settings = {
        .allocate = options->allocate,
        .release = options->release,
        .user = options->user,
        .limit = limit && limit < SIZE_MAX ? (size_t)limit : SIZE_MAX,
    };

    vri_heap *heap = allocate_zeroed(&settings, sizeof *heap);
    if (!heap)
        return NULL;
    memcpy(heap, &settings, sizeof settings);

    void *handle = open_handle(NULL, heap, handle_size);
    if (!handle)
        release(&settings, heap);
    return handle;
}

size_t vri_heap_peak(const vri_heap *heap)
{
    return atomic_load(&heap->peak);
}

size_t vri_heap_limit(const vri_heap *heap)
{
    return heap->limit;
}
