/* Each file in simd/ is compiled twice: as portable C, and for AVX2 with FMA or for NEON. */
#ifndef VRI_DISPATCH_H
#define VRI_DISPATCH_H

#include "core/context.h"

/* Declares both builds of a kernel. */
#define VRI_KERNEL(type, name, ...)                                                                \
    type name##_portable(__VA_ARGS__);                                                             \
    type name##_vector(__VA_ARGS__)

/* The build that this context and processor should run. Safe on any thread. */
#if defined(__x86_64__)
#define VRI_BEST(ctx, name)                                                                        \
    (!(ctx)->portable && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")           \
         ? name##_vector                                                                           \
         : name##_portable)
#elif defined(__aarch64__)
#define VRI_BEST(ctx, name) ((ctx)->portable ? name##_portable : name##_vector)
#else
#define VRI_BEST(ctx, name) ((void)(ctx), name##_portable)
#endif

#endif
