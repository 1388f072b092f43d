/* The first stage: text as cells, records and lines (RFC 4180, with any separator and line end).
 * A record is one line, unless a quoted cell holds a line end. Nothing here allocates. */
#ifndef VRI_CSV_CELLS_H
#define VRI_CSV_CELLS_H

#include "io/csv/csv.h"
#include "io/spelling.h"

#define VRI_CSV_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The text of a file or of a batch, and how to cut it. */
typedef struct vri_csv_text {
    const char *start;
    const char *end;
    size_t lines_before;    /* in earlier batches */
    char separator;         /* ' ' stands for any run of spaces and tabs */
    bool keeps_blank_lines; /* as rows of missing values */
    bool is_sheet;          /* then each record counts as one line */
} vri_csv_text;

typedef struct vri_csv_cell {
    vri_span text;    /* without padding or outer quotes; inner quotes are still doubled */
    const char *next; /* after the separator or line end; NULL if a quote is malformed */
    bool is_quoted;
    bool is_last;     /* in its record */
    bool is_unclosed; /* its quote might yet be closed, if the file goes on */
} vri_csv_cell;

/* A summary of a record. One with a malformed quote counts as a line of one cell. */
typedef struct vri_csv_record {
    const char *start;
    const char *next;

    size_t cells;
    size_t quoted;
    size_t filled;
    size_t missing_words; /* filled cells such as NA */
    size_t values;        /* numbers and dates */
    size_t fractions;     /* numbers that are not whole */
    size_t years;         /* numbers that could be years */

    size_t margin;        /* the empty cells before the first filled one */
    size_t width;         /* the cells up to the last filled one */
    uint64_t filled_bits; /* bit j is set if cell j is filled, for the first 64 */
    vri_span first_text;  /* of the first filled cell */

    bool follows_blank_line;
    bool is_malformed;
    bool is_unclosed; /* as for a cell */
} vri_csv_record;

static inline bool vri_is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

vri_csv_cell vri_csv_cell_at(const vri_csv_text *text, const char *at);

/* The first record from `at` on. */
vri_csv_record vri_csv_record_at(const vri_csv_text *text, const char *at);

/* Whether a record is cut only where a space follows the separator, as at a sentence's commas. */
bool vri_csv_is_prose(const vri_csv_text *text, const vri_csv_record *record);

/* Where the record at `at` ends; NULL if a quote is malformed. */
const char *vri_csv_after_record(const vri_csv_text *text, const char *at);

/* Where the next line starts, whatever quotes there are. */
const char *vri_csv_after_line(const vri_csv_text *text, const char *at);

/* Passes over lines of nothing but separators and spaces, unless the text keeps them. */
const char *vri_csv_skip_blank_lines(const vri_csv_text *text, const char *at);

/* Moves the end back over such lines, but not before `body`. */
void vri_csv_drop_blank_ending(vri_csv_text *text, const char *body);

/* Whether every line in [from, to) ends in LF, so that memchr() can find the ends. */
bool vri_csv_has_plain_line_ends(const char *from, const char *to);

/* The lines that end in [from, to). */
size_t vri_csv_count_lines(const vri_csv_text *text, const char *from, const char *to);

/* The line of the file that holds `at`, from 1. It takes a pass over the text so far. */
size_t vri_csv_line_number(const vri_csv_text *text, const char *at);

#endif
