/* Records the message of a failure. It allocates nothing, since memory may be what is short. */
#include "core/text.h"

void vri_set_error(vr_context *ctx, const char *format, ...)
{
    if (!ctx)
        return;

    char message[VRI_ERROR_SIZE]; /* a copy, so that an argument may be the previous error */
    va_list arguments;
    va_start(arguments, format);
    vri_vformat(message, sizeof message, format, arguments);
    va_end(arguments);

    vri_copy_printable(ctx->error, sizeof ctx->error, message);
}
