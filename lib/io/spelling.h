/* Numbers, dates and missing values as people and spreadsheets spell them. */
#ifndef VRI_SPELLING_H
#define VRI_SPELLING_H

#include "dataset/dataset.h"

/* A value, and what its spelling shows. */
typedef struct vri_spelled {
    double value; /* dates are in seconds here */
    vri_meaning meaning;
    vr_display style;
    int decimals;
    uint32_t unit;   /* the currency or percent sign, or 0 */
    bool short_year; /* it had two digits */
    bool dotted;     /* 03.04.2024, which has the day first wherever it is used */
} vri_spelled;

static inline bool vri_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The digits at the front of the text. */
static inline size_t vri_count_digits(vri_span text)
{
    size_t count = 0;
    while (count < text.length && vri_is_digit(text.start[count]))
        count++;
    return count;
}

/* 1,234.5, 1 234,5, $12, (12.50), 12%, or a plain number. */
bool vri_read_amount(vri_span text, char decimal, vri_spelled *out);

/* 2024-04-03, 3/4/2024, 3 Apr 2024 or April 3, 2024; a time such as 2:05 PM; or both. A time with
 * a zone is moved to UTC. Two digits stand for a year of the century that begins at first_year. */
bool vri_read_moment(vri_span text, bool month_first, int first_year, vri_spelled *out);

/* Whether either of those can read the text in some way, which *out then shows. Most words and
 * identifiers are turned down at a glance. */
bool vri_read_any_value(vri_span text, vri_spelled *out);

/* The words that mean missing: NA and the like, and a spreadsheet's errors. */
enum { VRI_MISSING_WORD_COUNT = 17 };
extern const char *const vri_missing_words[VRI_MISSING_WORD_COUNT];

/* The text's place among those words, or VRI_NOT_FOUND. */
size_t vri_find_missing_word(vri_span text);

/* Whether the text is empty, or one of those words. */
bool vri_spells_missing(vri_span text);

#endif
