/* Delimited text. The file is cut into chunks of whole records, whose rows are counted, so that
 * threads can then parse plain numbers straight into the finished columns. Any other column is
 * read as text, and then interpreted as a whole. */
#ifndef VRI_CSV_H
#define VRI_CSV_H

#include "core/writer.h"
#include "io/read.h"
#include "io/spelling.h"

/* In the order of vr_separator and vr_decimal. */
#define VRI_SEPARATORS "?,;\t| "
#define VRI_WRITTEN_SEPARATOR_NAMES "auto|comma|semicolon|tab|bar"
#define VRI_SEPARATOR_NAMES VRI_WRITTEN_SEPARATOR_NAMES "|space"
#define VRI_DECIMAL_NAMES "auto|point|comma"

enum { VRI_MAX_CELL_BYTES = 1 << 24, VRI_CSV_TAIL = 32 /* rows that may be notes or totals */ };

typedef struct vri_csv_chunk {
    const char *start, *end;
    size_t first_row, rows;
    size_t lines;            /* counted only if the file goes on */
    const char *empty_row;   /* the first that was passed over below a row of data, or NULL */
    size_t rows_above_empty; /* in this chunk */
} vri_csv_chunk;

/* How a column was read in the batches so far, which binds the next. */
typedef struct vri_csv_precedent {
    enum { VRI_NOTHING_YET, VRI_NUMBERS_SO_FAR, VRI_WORDS_SO_FAR } kind;
    unsigned refuted;           /* the ways of reading that some cell has ruled out */
    vri_spelled spelling;       /* of the numbers */
    unsigned passed_over;       /* the ways that might have given other values */
    bool has_fractions;         /* or 1.000: read before the mark was settled */
    bool has_quoted_gap;        /* such as "NA", which would have been text among words */
    size_t *counts;             /* of the rows that hold each of the words */
    double filled, readable[4]; /* rows, and those that each way can read */
    const char *trouble;        /* the first doubt, or the first batch at odds with those before */
    bool is_undecided;          /* the whole column might be read without that trouble */
} vri_csv_precedent;

typedef struct vri_csv {
    vr_context *ctx;
    const vr_read_options *options;
    vr_dataset *data;
    const char *start, *end; /* of the file, or of a batch */
    const char *header;      /* NULL if there is none */
    const char *body;
    size_t columns;         /* any cells after these must be empty */
    char separator;         /* ' ' stands for any run of spaces and tabs */
    char decimal;           /* 0 if the first lines do not settle it */
    bool keeps_blank_lines; /* as rows of missing values */
    bool quotes_everything; /* so that quotes do not tell text from a missing value */
    bool has_row_names;     /* in a first column that the header skips, as R's write.table() does */
    bool is_sheet;          /* its lines are rows, whatever their cells hold */
    bool is_triangle;       /* of a matrix, so that short rows end in missing values */
    vri_csv_chunk *chunks;
    size_t chunk_count;
    size_t *lines; /* by row, once vri_csv_row_line() has been asked; in the dataset's pool */

    /* For a file that is read in batches. */
    bool goes_on;         /* past `end` */
    bool sample_is_short; /* the records that settle the dialect reached `end` */
    size_t chunk_bytes, lines_before;
    size_t first_line;             /* of the first row of the file */
    vri_csv_precedent *precedents; /* by column */
    struct vri_csv_ledger *ledger;
} vri_csv;

typedef struct vri_csv_reader {
    vri_csv csv;
    char decimal;     /* of plain numbers */
    double **numbers; /* by column: its values, or NULL if it is text */
    bool *as_typed, *maybe_as_typed, *unnamed;
    unsigned char *flags; /* by column: what its cells have shown */
    struct vri_csv_findings *slots;
    char *unquoted;
} vri_csv_reader;

typedef struct vri_csv_cell {
    vri_span text;    /* without padding or outer quotes; inner quotes are still doubled */
    const char *next; /* after the separator or line end; NULL if a quote is malformed */
    bool quoted;
    bool last;     /* in its record */
    bool unclosed; /* its quote might yet be closed, if the file goes on */
} vri_csv_cell;

/* What a record holds. One with a malformed quote counts as a line of one cell. */
typedef struct vri_csv_record {
    const char *start, *next;
    size_t cells, quoted, filled;
    size_t absent;            /* filled cells such as NA */
    size_t values, fractions; /* numbers and dates; and numbers that are not whole */
    size_t first, width;      /* the filled cells are in [first, width) */
    vri_span opening;         /* the first filled cell */
    bool after_blank, malformed, unclosed;
} vri_csv_record;

vri_csv_cell vri_csv_cell_at(const vri_csv *csv, const char *at);

/* Passes over lines of nothing but separators and spaces, unless the file keeps them. */
const char *vri_csv_skip_blank_lines(const vri_csv *csv, const char *at);

/* Where the record at `at` ends; NULL if a quote is malformed. */
const char *vri_csv_after_record(const vri_csv *csv, const char *at);

/* The first record from `at` on. */
vri_csv_record vri_csv_record_at(const vri_csv *csv, const char *at);

size_t vri_csv_line_number(const vri_csv *csv, const char *at);
vr_status vri_csv_row_line(vri_csv *csv, size_t row, size_t *line);

/* Settles the dialect, and where the header and the body are. */
vr_status vri_csv_open(vri_csv *csv);

/* Moves the end back over empty lines. */
void vri_csv_drop_blank_ending(vri_csv *csv);

/* Of the undecided columns, whose names are quoted where others are not, marks those whose cells
 * are quoted without need. That is how vri_csv_write() keeps text such as 123 from being numbers.
 */
void vri_csv_find_quoted_columns(const vri_csv *csv, bool *undecided, bool *marks);

/* The line of the first empty row that was left out between rows of data, unasked; or 0. */
size_t vri_csv_first_empty_row(const vri_csv *csv);

/* Finds the chunks, and the dataset's number of rows. */
vr_status vri_csv_split(vri_csv *csv);

/* Leaves out notes and totals under the table; and, once it is read, looks for unnamed totals. */
vr_status vri_csv_trim_end(vri_csv *csv);
vr_status vri_csv_check_sums(vri_csv *csv);

/* Lets that search carry its sums from batch to batch. */
vr_status vri_csv_open_ledger(vri_csv *csv);

/* Such as "Total sales", "North Total" or "All", which are totals only if the numbers agree. */
bool vri_csv_hints_at_totals(const char *text);
vr_status vri_csv_ask_about_totals(const vri_csv *csv, size_t line);

/* Short rows under a wide header must be refused before their columns take any memory. */
vr_status vri_csv_check_room(const vri_csv *csv);

/* Once the rows are found: names the columns, and then fills them. */
vr_status vri_csv_add_columns(vri_csv_reader *reader);
vr_status vri_csv_parse(vri_csv_reader *reader);

/* The text of the cell at `at`, with its quotes undone. It lasts until the next call. */
vr_status vri_csv_cell_text(vri_csv_reader *reader, const char *at, vri_span *text);

/* Drops the columns that have neither a name nor a value. */
vr_status vri_csv_drop_empty_columns(const vri_csv_reader *reader);
bool vri_column_is_empty(const vri_column *column, size_t rows);

/* Turns a text column into amounts or dates if all its cells are such, or doubts it if most are. */
vr_status vri_csv_interpret(vri_csv *csv, size_t j, bool as_typed);

/* Records a batch's columns of plain numbers, which were read with this decimal mark. */
void vri_csv_note_numbers(const vri_csv *csv, char decimal);

/* Once all its batches are read: whether the whole column, too, would have been doubted. */
bool vri_csv_doubt_stands(const vri_csv_precedent *precedent);

/* Readies a column for the next batch. */
void vri_csv_forget_batch(vri_column *column, vri_csv_precedent *precedent, const char *name_doubt);

/* Empty, NA and the like, or a spreadsheet's error. */
bool vri_csv_is_missing(vri_span text);

vr_status vri_csv_read(vr_context *ctx, vri_span bytes, const vr_read_options *options,
                       bool is_sheet, vr_dataset **out);
vr_status vri_csv_write(vr_context *ctx, const vr_dataset *data, const vr_write_options *options,
                        vri_writer *out);

#endif
