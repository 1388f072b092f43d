/* A column of text whose type is being decided, for types.c and the files that serve it. */
#ifndef VRI_CSV_TEXT_COLUMN_H
#define VRI_CSV_TEXT_COLUMN_H

#include "io/csv/table.h"

typedef enum notation {
    DECIMAL_POINT,
    DECIMAL_COMMA,
    DAY_FIRST,
    MONTH_FIRST,
    NO_NOTATION
} notation;

/* A longer integer that a double rounds may be a large amount, written out in full. */
enum { LONGEST_IDENTIFIER = 20 };

/* A column whose type is being decided. */
typedef struct text_column {
    vri_csv *csv;
    vri_column *column;
    vri_csv_type *type;
    size_t *rows;        /* for each text, the rows that hold it; 0 if it means missing */
    size_t filled_texts; /* that do not mean missing */
    size_t filled_rows;
    bool has_stored_number; /* as VRI_CSV_STORED_NUMBER says */
} text_column;

static inline unsigned bit_of(notation n)
{
    return 1U << n;
}

static inline bool is_for_numbers(notation n)
{
    return n == DECIMAL_POINT || n == DECIMAL_COMMA;
}

static inline char decimal_mark(notation n)
{
    return n == DECIMAL_COMMA ? ',' : '.';
}

/* The other way to read the same kind of value. */
static inline notation opposite(notation n)
{
    static const notation opposites[] = {DECIMAL_COMMA, DECIMAL_POINT, MONTH_FIRST, DAY_FIRST};
    return opposites[n];
}

static inline notation first_of(unsigned notations)
{
    notation n = DECIMAL_POINT;
    while (n < NO_NOTATION && !(notations & bit_of(n)))
        n++;
    return n;
}

static inline vri_span text_at(const text_column *c, size_t text)
{
    return vri_trim(vri_span_of(c->column->texts.items[text]));
}

/* Whether the column may hold numbers that were typed into a sheet as text, with decimal commas. */
static inline bool may_have_typed_commas(const text_column *c)
{
    return c->csv->text.is_sheet && c->csv->options->decimal != VR_DECIMAL_POINT;
}

/* text_column.c */

/* False if the text is no value in this notation. */
bool vri_csv_read_text(const text_column *c, size_t text, notation n, vri_spelled *out);

/* The first text that a notation cannot read, or VRI_NOT_FOUND. */
size_t vri_csv_first_misfit(const text_column *c, notation n);

/* The allowed notations that read every text, as bits. */
unsigned vri_csv_fitting_notations(const text_column *c);

/* The text must be in this batch. */
size_t vri_csv_first_row_of(const text_column *c, size_t text);

/* Leaves the column as text, with a message that names this text. `advice` follows the text. */
vr_status vri_csv_set_problem(const text_column *c, size_t text, notation n, const char *advice);

/* For a batch that shows that earlier ones should perhaps have been read otherwise. */
vr_status vri_csv_require_whole_column(const text_column *c, const char *change,
                                       const char *remedy);

/* values.c */

/* Reads the column in the first of the notations that fit it, unless a cell stands against that. */
vr_status vri_csv_convert(const text_column *c, unsigned fitting);

/* Frees its texts, and makes the column numeric. */
void vri_csv_drop_texts(vri_column *column);

/* strays.c */

/* Whether more than half of the texts, or of the rows, are numbers or dates. A stray word must not
 * quietly turn such a column into a factor of hundreds of levels. */
bool vri_csv_is_mostly_values(const text_column *c);

/* Gives the column a problem that names its first stray cell. */
vr_status vri_csv_name_stray_cell(const text_column *c);

#endif
