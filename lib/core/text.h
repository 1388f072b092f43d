/* UTF-8 text: formatting that ignores the process locale, and matching of names. */
#ifndef VRI_TEXT_H
#define VRI_TEXT_H

#include <stdarg.h>

#include "core/context.h"

/* A piece of a longer text; it does not end in NUL. */
typedef struct vri_span {
    const char *start;
    size_t length;
} vri_span;

vri_span vri_span_of(const char *text);

/* Without the spaces, tabs and line ends at either end. */
vri_span vri_trim(vri_span text);

bool vri_span_is(vri_span span, const char *text);

/* The arguments for "%.*s" in a message, cut to a length that leaves room for the rest. */
#define VRI_QUOTED(span) (int)vri_min_size((span).length, 120), (span).start

/* Takes the text up to the next separator off the front of *rest, trimmed. False at the end. */
bool vri_next_item(vri_span *rest, char separator, vri_span *item);

/* The same for any of several separators, passing over those in quotes and brackets. */
bool vri_next_clause(vri_span *rest, const char *separators, vri_span *clause);

/* snprintf in the "C" locale. Returns the length that the whole result needs. */
size_t vri_format(char *buffer, size_t size, const char *format, ...) VRI_PRINTF(3);
size_t vri_vformat(char *buffer, size_t size, const char *format, va_list arguments);

/* New strings in a pool; NULL if memory is short. */
char *vri_print(vr_context *ctx, vri_pool *pool, const char *format, ...) VRI_PRINTF(3);
char *vri_vprint(vr_context *ctx, vri_pool *pool, const char *format, va_list arguments);
char *vri_span_copy(vr_context *ctx, vri_pool *pool, vri_span text);
char *vri_text_copy(vr_context *ctx, vri_pool *pool, const char *text);

/* Takes one code point off the front of non-empty text; an invalid byte gives VRI_INVALID_UTF8. */
enum { VRI_INVALID_UTF8 = 0x110000 };
uint32_t vri_next_code_point(vri_span *text);

/* Valid UTF-8 with no NUL. */
bool vri_is_utf8(vri_span text);

/* False for controls and bidirectional overrides, which a terminal would obey and not show. */
bool vri_is_printable(uint32_t code_point);

/* Copies as many whole characters as fit, with '?' for each that is not printable. */
void vri_copy_printable(char *buffer, size_t size, const char *text);

/* The columns that text takes in a terminal. */
size_t vri_display_width(vri_span text);

static inline int vri_ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool vri_equal_ignoring_case(vri_span a, vri_span b);

/* Finds the name most like a misspelt one: start with {.wanted = ...}, and offer each in turn. */
typedef struct vri_suggestion {
    vri_span wanted;
    const char *nearest; /* NULL while none is near */
    size_t distance;
    char phrase[160];
} vri_suggestion;

void vri_suggestion_offer(vri_suggestion *suggestion, const char *name);

/* "; did you mean 'x'?", or "" if no name was near. */
const char *vri_suggestion_phrase(vri_suggestion *suggestion);

#endif
