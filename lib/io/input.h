/* Text from a file, a pipe or memory: whole, or through a window that moves along it. */
#ifndef VRI_INPUT_H
#define VRI_INPUT_H

#include <iconv.h>
#include <time.h>

#include "core/text.h"

typedef struct vri_input {
    const char *name;
    int descriptor; /* -1 for bytes in memory */
    bool may_wait;  /* it is a pipe or a device, whose bytes may be slow to come */

    uint64_t origin;          /* where reading starts in a plain file */
    uint64_t size;            /* from there to its end; the size of anything else is 0 */
    struct timespec modified; /* as it was when the file was opened */

    uint64_t taken;   /* bytes that have reached the window */
    char *piece;      /* room for bytes on their way there */
    vri_span pending; /* those bytes */
    bool is_drained;  /* none will follow them */

    const char *encoding; /* NULL for UTF-8 */
    iconv_t converter;

    char *text; /* the window */
    size_t length;
    bool has_moved; /* the window is past the start of the input */
    bool has_ended; /* it reaches the end */
} vri_input;

/* Opens a file, or standard input if `path` is NULL, until scratch is released. Its first bytes
 * are then pending. This and every later read can be cancelled while it waits, and fails if the
 * file has changed. */
vr_status vri_input_open(vr_context *ctx, const char *path, vri_input **out);
vr_status vri_input_of_bytes(vr_context *ctx, vri_span bytes, vri_input **out);

/* Has the bytes turned from this encoding into UTF-8. */
vr_status vri_input_decode(vr_context *ctx, vri_input *input, const char *encoding);

/* Lengthens the window to `length`, but for part of a character; or to the end of the input. */
vr_status vri_input_fill(vr_context *ctx, vri_input *input, size_t length);

/* Moves the window past its first bytes. */
void vri_input_advance(vri_input *input, size_t count);

/* Whether the window is at the start, or can go back there. */
static inline bool vri_input_can_rewind(const vri_input *input)
{
    return input->size || !input->has_moved;
}

vr_status vri_input_rewind(vr_context *ctx, vri_input *input);

/* All of an input that can rewind, until scratch is released. Nothing can be read after it. */
vr_status vri_input_whole(vr_context *ctx, vri_input *input, vri_span *text);

/* Opens a file, and gives all of it in the same way. */
vr_status vri_file_load(vr_context *ctx, const char *path, vri_span *bytes);

/* Fails if the file has been written to since it was opened. Call it after another library has
 * read the file by its name. */
vr_status vri_input_require_unchanged(vr_context *ctx, const vri_input *input);

#endif
