/* Ready-made callbacks, for languages in which a callback of one's own is costly or awkward. */
#ifndef VARIATE_CALLBACKS_H
#define VARIATE_CALLBACKS_H

#include <variate/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Room for output. `length` counts all that was written, even what did not fit. */
typedef struct vr_buffer {
    char *bytes;
    size_t capacity;
    size_t length;
} vr_buffer;

/** A vr_write_fn whose `user` is a vr_buffer. It adds no NUL. If the length ends above the
 *  capacity, write again with that much room. */
VR_API int vr_buffer_write(void *buffer, const char *bytes, size_t count);

/** Spaces out the calls to `progress`, which is given `user`. */
typedef struct vr_pacer {
    double interval; /* seconds */
    double due;      /* start it at 0 */
    vr_progress_fn progress;
    void *user;
} vr_pacer;

/** A vr_progress_fn whose `user` is a vr_pacer. It passes a call on only once an interval has gone
 *  by since the first call, or since the last that it passed on. */
VR_API int vr_pacer_progress(void *pacer, const char *stage, double fraction);

#ifdef __cplusplus
}
#endif
#endif
