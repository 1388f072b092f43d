/* Changes to a saved file that keep its records well formed and its envelope right, so that they
 * reach the checks of each kind. */
#ifndef TESTS_FUZZ_FORGERY_H
#define TESTS_FUZZ_FORGERY_H

#include <math.h>
#include <string.h>

#include "core/text.h"
#include "saved/envelope.h"

enum { ROOM = 1 << 18, LENGTH_AT = 12, RECORDS_AT = 20, CHECKSUM_SIZE = 4 };

static inline size_t word_at(const unsigned char *bytes, size_t width)
{
    size_t word = 0;
    while (width--)
        word = word << 8 | bytes[width];
    return word;
}

static inline void put_word(unsigned char *bytes, size_t width, uint64_t word)
{
    for (size_t i = 0; i < width; i++)
        bytes[i] = (unsigned char)(word >> 8 * i);
}

/* Places in the file. docs/saved-models.md has the layout. */
typedef struct record {
    size_t start, items, count;
    unsigned char type;
} record;

static inline record record_at(saved_bytes s, size_t start)
{
    const size_t type = start + 4 + word_at(s.bytes + start, 4);
    return (record){start, type + 9, word_at(s.bytes + type + 1, 8), s.bytes[type]};
}

static inline size_t item_at(saved_bytes s, record r, size_t item)
{
    if (r.type != 't')
        return r.items + 8 * item;
    size_t at = r.items;
    while (item--)
        at += 4 + (word_at(s.bytes + at, 4) == UINT32_MAX ? 0 : word_at(s.bytes + at, 4));
    return at;
}

/* Counts round, so that every place is some record. */
static inline record find_record(saved_bytes s, size_t place)
{
    record r = record_at(s, RECORDS_AT);
    for (size_t passed = 1; place--; passed++) {
        size_t next = item_at(s, r, r.count);
        if (next == s.size - CHECKSUM_SIZE) {
            next = RECORDS_AT;
            place %= passed;
        }
        r = record_at(s, next);
    }
    return r;
}

/* Makes the bytes from `start` to `end` take `length` instead. */
static inline unsigned char *respace(saved_bytes *s, size_t start, size_t end, size_t length)
{
    memmove(s->bytes + start + length, s->bytes + end, s->size - end);
    s->size = s->size + length - (end - start);
    return s->bytes + start;
}

/* One byte stands for a small integer, or for one of the awkward doubles. */
static inline void set_item(saved_bytes *s, record r, size_t item, vri_span value)
{
    static const double awkward[] = {
        0,      -0.0,   1,      -1,  2,        0.5,       1e9,          1e300,
        -1e300, 1e-300, 5e-324, NAN, INFINITY, -INFINITY, 4294967296.0, 1e19};
    const unsigned char *bytes = (const unsigned char *)value.start;
    const size_t at = item_at(*s, r, item);
    uint64_t word = 0;
    if (r.type == 't') {
        unsigned char *text = respace(s, at, item_at(*s, r, item + 1), 4 + value.length);
        put_word(text, 4, value.length ? value.length : UINT32_MAX);
        memcpy(text + 4, bytes, value.length);
        return;
    }
    for (size_t i = 0; i < vri_min_size(value.length, 8); i++)
        word |= (uint64_t)bytes[i] << 8 * i;
    if (r.type == 'd' && value.length < 8)
        memcpy(&word, &awkward[word % VRI_COUNT_OF(awkward)], sizeof word);
    put_word(s->bytes + at, 8, word);
}

/* New items are zero or empty. A list's length is the record before it, and changes too. */
static inline void resize(saved_bytes *s, record before, record r, size_t count)
{
    const size_t kept = vri_min_size(count, r.count);
    const size_t more = (count - kept) * (r.type == 't' ? 4 : 8);
    memset(respace(s, item_at(*s, r, kept), item_at(*s, r, r.count), more), 0, more);
    put_word(s->bytes + r.items - 8, 8, count);
    if (before.type == 'i' && before.count == 1 && word_at(s->bytes + before.items, 8) == r.count)
        put_word(s->bytes + before.items, 8, count);
}

/* A change is the record's place (10 bits), an action (6 bits), an item (8 bits), and a value.
 * False if the records may no longer be well formed. */
static inline bool change(saved_bytes *s, vri_span line)
{
    enum { RESIZE = 0, REMOVE = 8, OVERWRITE, TRUNCATE };
    if (line.length < 3 || s->size + line.length > ROOM / 2)
        return true;
    const unsigned char *code = (const unsigned char *)line.start;
    const size_t place = code[0] + 256U * (code[1] % 4);
    const size_t item = code[2];
    const size_t action = code[1] / 4;
    const vri_span value = {line.start + 3, line.length - 3};
    const record r = find_record(*s, place);
    const size_t byte = vri_min_size(r.start + item, s->size - CHECKSUM_SIZE);
    if (action < REMOVE)
        resize(s, find_record(*s, place - (place > 0)), r, item % 32);
    else if (action == REMOVE && r.start != RECORDS_AT)
        respace(s, r.start, item_at(*s, r, r.count), 0);
    else if (action == OVERWRITE)
        memcpy(s->bytes + byte, value.start, value.length);
    else if (action == TRUNCATE)
        s->size = byte + CHECKSUM_SIZE;
    else if (r.count)
        set_item(s, r, item % r.count, value);
    return action != OVERWRITE && action != TRUNCATE;
}

/* Makes the changes, which are one to a line. The file has ROOM bytes to grow in. */
static inline void forge(saved_bytes *s, const char *line, const char *end)
{
    for (bool formed = true; formed && line < end;) {
        const char *stop = memchr(line, '\n', (size_t)(end - line));
        const size_t length = (size_t)((stop ? stop : end) - line);
        formed = change(s, (vri_span){line, length});
        line += length + 1;
    }
    put_word(s->bytes + LENGTH_AT, 8, s->size);
    seal(*s);
}

#endif
