/* The context, statuses and the conventions that every other header shares. */
#ifndef VARIATE_CORE_H
#define VARIATE_CORE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define VR_API __attribute__((visibility("default")))
#else
#define VR_API
#endif

/** A pointer to an options struct with its size set: VR_OPTIONS(vr_lm_options, .diagnostics = 1).
 *  Wherever options are taken, NULL or a zero field means the default. A field whose name
 *  begins with `reserved` must be zero. */
#define VR_OPTIONS(type, ...) (&(const type){.size = sizeof(type), __VA_ARGS__})

/** A call that fails leaves its inputs as they were, sets the handle that it would have given to
 *  NULL, and leaves a message in vr_context_error(). */
typedef enum vr_status {
    VR_OK = 0,
    VR_ERROR_ARGUMENT = 1,    /* a NULL pointer, or an option outside its range */
    VR_ERROR_UNKNOWN = 2,     /* no procedure or option has that name */
    VR_ERROR_FORMULA = 3,     /* a malformed formula or expression, or an unknown variable */
    VR_ERROR_DATA = 4,        /* the data do not allow this analysis */
    VR_ERROR_CONVERGENCE = 5, /* an iterative fit found no answer */
    VR_ERROR_FILE = 6,        /* a file cannot be read, understood or written */
    VR_ERROR_LIMIT = 7,       /* the input is past a stated limit of size or nesting */
    VR_ERROR_MEMORY = 8,      /* the allocator failed, or the memory limit was reached */
    VR_ERROR_CANCELLED = 9    /* the progress callback asked to stop */
} vr_status;

/** A switch that the library sets for itself unless told. */
typedef enum vr_switch { VR_AUTO = 0, VR_YES = 1, VR_NO = 2 } vr_switch;

/** A list of numbers in an options struct; empty means the default. */
typedef struct vr_numbers {
    const double *values;
    size_t count;
} vr_numbers;

/** Takes the next piece of output. Return non-zero to fail the call with VR_ERROR_FILE. */
typedef int (*vr_write_fn)(void *user, const char *bytes, size_t count);

/** Hears how far a stage has come, from 0 to 1. Return non-zero to cancel the call. */
typedef int (*vr_progress_fn)(void *user, const char *stage, double fraction);

typedef struct vr_context_options {
    uint64_t size;         /* sizeof this struct; VR_OPTIONS() sets it */
    uint64_t memory_limit; /* bytes, for the context and all that it makes; default none */
    /* Both or neither; default malloc and free. Memory must be aligned as malloc's is. */
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *memory);
    vr_progress_fn progress;
    void *user;       /* passed to the three callbacks, which run only on the calling thread */
    int32_t threads;  /* at most this many at once; default 1. Results do not depend on it. */
    int32_t portable; /* non-zero: use the portable kernels even where AVX2 or NEON exists */
} vr_context_options;

/** Holds the allocator, the limits and the last error. One thread uses a context at a time. */
typedef struct vr_context vr_context;

/** NULL if memory is short or the options are invalid. */
VR_API vr_context *vr_context_new(const vr_context_options *options);

/** Handles made with the context stay valid. Like every _free function, this accepts NULL. */
VR_API void vr_context_free(vr_context *ctx);

/** The cause of the last failure, as one line of UTF-8. Lent until the context's next call. */
VR_API const char *vr_context_error(const vr_context *ctx);

/** The most bytes that the context and its handles have held at once. */
VR_API uint64_t vr_context_peak_memory(const vr_context *ctx);

/** The library's version, such as "0.1.0". */
VR_API const char *vr_version(void);

#ifdef __cplusplus
}
#endif
#endif
