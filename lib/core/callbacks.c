/* The ready-made callbacks: one that writes to a buffer, and one that spaces out progress. */
#include <string.h>
#include <time.h>
#include <variate/callbacks.h>

#include "core/context.h"

int vr_buffer_write(void *buffer, const char *bytes, size_t count)
{
    vr_buffer *to = buffer;
    if (!to || (to->capacity && !to->bytes) || count > SIZE_MAX - to->length)
        return 1;

    if (count && to->length < to->capacity) {
        const size_t room = to->capacity - to->length;
        memcpy(to->bytes + to->length, bytes, vri_min_size(count, room));
    }
    to->length += count;
    return 0;
}

static double seconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool is_due(const vr_pacer *pacer)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    return !(seconds_now() < pacer->due);
}

static void start_interval(vr_pacer *pacer)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    pacer->due = seconds_now() + pacer->interval;
}

int vr_pacer_progress(void *pacer, const char *stage, double fraction)
{
    vr_pacer *self = pacer;
    if (!self || !self->progress || !is_due(self))
        return 0;

    const bool is_first_call = self->due == 0;
    const int stop = is_first_call ? 0 : self->progress(self->user, stage, fraction);
    start_interval(self);
    return stop;
}
