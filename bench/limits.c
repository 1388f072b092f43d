/* The machine's memory bandwidth and peak FLOP/s. Each "answer" is the work done in one call.
 * usage: limits */
#include <pthread.h>

#include "harness.h"

#if defined __AVX512F__
enum { LANES = 8 };
#elif defined __AVX__
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif
typedef double vector __attribute__((vector_size(LANES * sizeof(double)), aligned(8)));

enum { MOST_THREADS = 64, BYTES = 1 << 29, STREAMS = 4, CHAINS = 12, STEPS = 2000000 };

typedef struct share {
    const vector *memory;
    size_t length;
    vector total; /* keeps the work from being optimised away */
} share;

/* Several streams at once keep more reads in flight than one does. */
static void *read_memory(void *argument)
{
    share *mine = argument;
    const size_t length = mine->length / STREAMS;
    const vector *v = mine->memory;
    vector total = {0};
    for (size_t i = 0; i < length; i++)
        total += (v[i] + v[length + i]) + (v[2 * length + i] + v[3 * length + i]);
    mine->total = total;
    return NULL;
}

/* Enough independent chains to hide the latency of a fused multiply-add. */
static void *multiply_and_add(void *argument)
{
    share *mine = argument;
    const vector factor = mine->memory[0];
    const vector term = mine->memory[1];
    vector chains[CHAINS];
    memcpy(chains, mine->memory, sizeof chains);
    for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 12
        for (int k = 0; k < CHAINS; k++)
            chains[k] = chains[k] * factor + term;
    }
    for (int k = 0; k < CHAINS; k++)
        mine->total += chains[k];
    return NULL;
}

static void on_every_thread(void *(*job)(void *), const input *in)
{
    static share shares[MOST_THREADS];
    pthread_t ids[MOST_THREADS];
    const int threads = thread_count();
    require(threads >= 1 && threads <= MOST_THREADS, "too many threads");
    const size_t length = in->rows / LANES / threads;
    for (int t = 0; t < threads; t++) {
        shares[t] = (share){.memory = (const vector *)in->values + t * length, .length = length};
        require(pthread_create(ids + t, NULL, job, shares + t) == 0, "cannot start a thread");
    }
    for (int t = 0; t < threads; t++)
        pthread_join(ids[t], NULL);
}

static double bytes(vr_context *ctx, const input *in)
{
    (void)ctx;
    on_every_thread(read_memory, in);
    return BYTES;
}

static double flops(vr_context *ctx, const input *in)
{
    (void)ctx;
    on_every_thread(multiply_and_add, in);
    return 2.0 * LANES * CHAINS * STEPS * thread_count();
}

int main(void)
{
    const size_t count = BYTES / sizeof(double);
    double *values = aligned_alloc(64, BYTES);
    require(values != NULL, "out of memory");
    for (size_t i = 0; i < count; i++)
        values[i] = 0.5;
    const input in = {.rows = count, .values = values};
    measure("bytes", bytes, &in);
    measure("flops", flops, &in);
    free(values);
    return 0;
}
