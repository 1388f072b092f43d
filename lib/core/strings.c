/* Makes new strings in a pool. */
#include <string.h>

#include "core/text.h"

char *vri_vprint(vr_context *ctx, vri_pool *pool, const char *format, va_list arguments)
{
    /* The first pass measures, and the second writes. */
    va_list again;
    va_copy(again, arguments);
    const size_t size = vri_vformat(NULL, 0, format, arguments) + 1;

    char *text = VRI_NEW(ctx, pool, char, size);
    if (text)
        vri_vformat(text, size, format, again);

    va_end(again);
    return text;
}

char *vri_print(vr_context *ctx, vri_pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vri_vprint(ctx, pool, format, arguments);
    va_end(arguments);

    return text;
}

char *vri_span_copy(vr_context *ctx, vri_pool *pool, vri_span text)
{
    char *copy = VRI_NEW(ctx, pool, char, text.length + 1); /* zeroed, so it ends in NUL */
    if (copy && text.length)
        memcpy(copy, text.start, text.length);
    return copy;
}

char *vri_text_copy(vr_context *ctx, vri_pool *pool, const char *text)
{
    return vri_span_copy(ctx, pool, vri_span_of(text));
}
