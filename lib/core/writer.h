/* Buffered output to a caller's callback. A failure is remembered, and reported on closing. */
#ifndef VRI_WRITER_H
#define VRI_WRITER_H

#include "core/text.h"

/* Start with {.write = ..., .user = ...}. */
typedef struct vri_writer {
    vr_context *ctx; /* set it if `write` is the host's, which then runs as a callback should */
    vr_write_fn write;
    void *user;
    bool failed;
    size_t used;
    char buffer[4096];
} vri_writer;

void vri_write_span(vri_writer *out, vri_span text);
void vri_write(vri_writer *out, const char *text);
void vri_write_repeated(vri_writer *out, char c, size_t count);

/* For numbers and the like: the result must be under 256 bytes. */
void vri_write_format(vri_writer *out, const char *format, ...) VRI_PRINTF(2);

/* Writes text with '?' for each character that a terminal would obey, and with escape(c) in place
 * of an ASCII character c wherever that is not NULL. */
void vri_write_escaped(vri_writer *out, vri_span text, const char *(*escape)(char c));

/* Whether a spreadsheet would run the text, but for any apostrophes before it. */
bool vri_is_like_formula(vri_span text);

/* A CSV cell. Text that is like a formula gets a leading apostrophe. */
void vri_write_csv_cell(vri_writer *out, const char *text, bool quoted);

/* The same, quoted if need be. */
void vri_write_csv_text(vri_writer *out, const char *text, char separator);

vr_status vri_writer_close(vr_context *ctx, vri_writer *out);

/* Text that stays text in HTML or SVG, as content or in an attribute. */
void vri_write_markup_text(vri_writer *out, vri_span text);

#endif
