/* Spans of text: trimming them, comparing them, and splitting them into items. */
#include "core/text.h"

#include <string.h>

vri_span vri_span_of(const char *text)
{
    return (vri_span){.start = text, .length = strlen(text)};
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

vri_span vri_trim(vri_span text)
{
    while (text.length && is_blank(text.start[0])) {
        text.start++;
        text.length--;
    }
    while (text.length && is_blank(text.start[text.length - 1]))
        text.length--;
    return text;
}

bool vri_span_is(vri_span span, const char *text)
{
    return strnlen(text, span.length + 1) == span.length && !memcmp(span.start, text, span.length);
}

/* Takes `length` bytes off the front, trimmed, and drops the separator after them. If there is
 * none, the rest has a NULL start: that is how "a" differs from "a,". */
static vri_span take_item(vri_span *rest, size_t length)
{
    const vri_span item = {.start = rest->start, .length = length};

    if (length < rest->length) {
        rest->start += length + 1;
        rest->length -= length + 1;
    } else {
        *rest = (vri_span){0};
    }
    return vri_trim(item);
}

bool vri_next_item(vri_span *rest, char separator, vri_span *item)
{
    if (!rest->start)
        return false;

    const char *end = memchr(rest->start, separator, rest->length);
    *item = take_item(rest, end ? (size_t)(end - rest->start) : rest->length);
    return true;
}

/* The bytes before the first separator that is outside all quotes and brackets. */
static size_t clause_length(vri_span text, const char *separators)
{
    char open_quote = 0;
    size_t open_brackets = 0;

    for (size_t i = 0; i < text.length; i++) {
        const char c = text.start[i];
        if (open_quote) {
            if (c == open_quote)
                open_quote = 0;
        } else if (strchr("`\"'", c)) {
            open_quote = c;
        } else if (c == '(') {
            open_brackets++;
        } else if (open_brackets) {
            if (c == ')')
                open_brackets--;
        } else if (strchr(separators, c)) {
            return i;
        }
    }
    return text.length;
}

bool vri_next_clause(vri_span *rest, const char *separators, vri_span *clause)
{
    if (!rest->start)
        return false;

    *clause = take_item(rest, clause_length(*rest, separators));
    return true;
}
