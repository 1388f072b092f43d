/* The context, errors, and the scope of a public call. */
#ifndef VRI_CONTEXT_H
#define VRI_CONTEXT_H

#include <stdbool.h>
#include <variate/core.h>

#include "core/floating_point.h"
#include "core/memory.h"

#define VRI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define VRI_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { VRI_ERROR_SIZE = 1024, VRI_MAX_THREADS = 1024 };

struct vr_context {
    vri_pool pool;
    vri_pool scratch; /* emptied when the public call returns */
    vr_progress_fn progress;
    void *user;
    size_t threads;
    bool portable;
    bool is_in_call;            /* a public call is running, and not one of the host's callbacks */
    vri_fp_environment host_fp; /* set aside while that is so */
    char error[VRI_ERROR_SIZE];
};

/* Messages begin in lower case, quote the user's names, and give the remedy after a semicolon. */
void vri_set_error(vr_context *ctx, const char *format, ...) VRI_PRINTF(2);
#define vri_fail(ctx, status, ...) (vri_set_error(ctx, __VA_ARGS__), (status))

/* Returns the status of a call that fails. */
#define VRI_TRY(call)                                                                              \
    do {                                                                                           \
        const vr_status tried = (call);                                                            \
        if (tried != VR_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Follows a run of allocations; the one that failed has left the message. */
#define VRI_ALLOCATED(condition)                                                                   \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return VR_ERROR_MEMORY;                                                                \
    } while (0)

/* Refuses a NULL argument by its name. */
#define VRI_REQUIRE(ctx, pointer)                                                                  \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "the argument '%s' is NULL", #pointer);        \
    } while (0)

/* Sets an out-parameter to NULL, which is how a failed call leaves it. */
#define VRI_REQUIRE_OUT(ctx, out)                                                                  \
    do {                                                                                           \
        VRI_REQUIRE(ctx, out);                                                                     \
        *(out) = NULL;                                                                             \
    } while (0)

/* What the end of a public call must undo. Public calls may nest. */
typedef struct vri_call_scope {
    vri_mark scratch;
    bool is_outermost;
} vri_call_scope;

vri_call_scope vri_call_begin(vr_context *ctx);
void vri_call_end(vr_context *ctx, vri_call_scope scope);

/* The body of a public function: makes the call in the default floating-point environment, then
 * frees what it left in scratch. */
#define VRI_RETURN_SCOPED(ctx, call)                                                               \
    do {                                                                                           \
        if (!(ctx))                                                                                \
            return VR_ERROR_ARGUMENT;                                                              \
        const vri_call_scope scope = vri_call_begin(ctx);                                          \
        const vr_status outcome = (call);                                                          \
        vri_call_end(ctx, scope);                                                                  \
        return outcome;                                                                            \
    } while (0)

/* These go round a call to one of the host's callbacks, to give it the host's floating-point
 * environment. The second takes what the first gave. The context may be NULL. */
bool vri_callback_begin(vr_context *ctx);
void vri_callback_end(vr_context *ctx, bool was_in_call);

/* Tells the caller how far a stage has come; VR_ERROR_CANCELLED if they want to stop. */
vr_status vri_progress(vr_context *ctx, const char *stage, double fraction);

/* Fills a caller's size-first struct from ours, writing no more than its size. */
vr_status vri_result_store(vr_context *ctx, void *result, const void *full, size_t full_size);

static inline size_t vri_min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t vri_max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* How many groups of `each` it takes to hold `count`. */
static inline size_t vri_divide_up(size_t count, size_t each)
{
    return count / each + (count % each != 0);
}

#endif
