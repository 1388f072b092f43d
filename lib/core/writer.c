/* Buffered output, and the escapes that keep users' text from being run or obeyed. */
#include "core/writer.h"

#include <string.h>

#include "core/number.h"

enum { FIRST_NON_ASCII = 0x80 };

/* After a failure, output is dropped. */
static void flush(vri_writer *out)
{
    if (out->used && !out->failed) {
        const bool was_in_call = vri_callback_begin(out->ctx);
        out->failed = out->write(out->user, out->buffer, out->used) != 0;
        vri_callback_end(out->ctx, was_in_call);
    }
    out->used = 0;
}

vr_status vri_writer_close(vr_context *ctx, vri_writer *out)
{
    flush(out);
    if (out->failed)
        return vri_fail(ctx, VR_ERROR_FILE, "the output could not be written");
    return VR_OK;
}

void vri_write_span(vri_writer *out, vri_span text)
{
    while (text.length) {
        if (out->used == sizeof out->buffer)
            flush(out);

        const size_t count = vri_min_size(text.length, sizeof out->buffer - out->used);
        memcpy(out->buffer + out->used, text.start, count);
        out->used += count;

        text.start += count;
        text.length -= count;
    }
}

void vri_write(vri_writer *out, const char *text)
{
    vri_write_span(out, vri_span_of(text));
}

void vri_write_repeated(vri_writer *out, char c, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vri_write_span(out, (vri_span){.start = &c, .length = 1});
}

void vri_write_format(vri_writer *out, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vri_vformat(text, sizeof text, format, arguments);
    va_end(arguments);

    vri_write(out, text);
}

void vri_write_escaped(vri_writer *out, vri_span text, const char *(*escape)(char c))
{
    while (text.length) {
        const char *start = text.start;
        const uint32_t point = vri_next_code_point(&text);
        const vri_span character = {.start = start, .length = (size_t)(text.start - start)};
        const char *escaped = escape && point < FIRST_NON_ASCII ? escape((char)point) : NULL;

        if (escaped)
            vri_write(out, escaped);
        else if (vri_is_printable(point))
            vri_write_span(out, character);
        else
            vri_write(out, "?");
    }
}

static const char *escape_markup(char c)
{
    switch (c) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    case '\n':
    case '\t':
        return " ";
    default:
        return NULL;
    }
}

void vri_write_markup_text(vri_writer *out, vri_span text)
{
    vri_write_escaped(out, text, escape_markup);
}

bool vri_is_like_formula(vri_span text)
{
    while (text.length && (*text.start == '\'' || *text.start == ' ')) {
        text.start++;
        text.length--;
    }

    const bool starts_like_one = text.length && *text.start && strchr("=+-@\t\r", *text.start);
    double number;
    return starts_like_one && !vri_parse_number(text, '.', &number);
}

void vri_write_csv_cell(vri_writer *out, const char *text, bool quoted)
{
    if (quoted)
        vri_write(out, "\"");
    if (vri_is_like_formula(vri_span_of(text)))
        vri_write(out, "'");

    for (const char *c = text; *c; c++)
        vri_write_repeated(out, *c, *c == '"' ? 2 : 1);

    if (quoted)
        vri_write(out, "\"");
}

void vri_write_csv_text(vri_writer *out, const char *text, char separator)
{
    /* A reader may guess the separator, so the other usual ones are quoted too. */
    const bool has_punctuation = strpbrk(text, "\",;\t\r\n") || strchr(text, separator);
    const bool has_outer_blanks = vri_trim(vri_span_of(text)).length != strlen(text);
    vri_write_csv_cell(out, text, has_punctuation || has_outer_blanks);
}
