/* The state of the CSV reader, and its steps. There are three stages, and each file calls only
 * those before it:
 *
 *   cells          cells.c cuts text into cells, and chunks.c into runs of rows for the threads
 *   dialect        sample.c, header.c and dialect.c judge the first lines, and footer.c the last
 *   column types   columns.c names the columns, parse.c reads plain numbers straight into them,
 *                  types.c decides what the other columns hold (with text_column.c, values.c and
 *                  strays.c), stacked.c looks for further headers, and totals.c for sums
 *
 * read.c takes a whole file through the stages, and batches.c a part of one at a time.
 * docs/files.md lists the rules. */
#ifndef VRI_CSV_TABLE_H
#define VRI_CSV_TABLE_H

#include "io/csv/cells.h"

/* The last rows of a file, among which notes are looked for. */
enum { VRI_CSV_TAIL_ROWS = 32 };

/* A run of whole records. */
typedef struct vri_csv_chunk {
    const char *start;
    const char *end;
    size_t first_row;
    size_t rows;
    size_t lines;            /* counted only if the file goes on */
    const char *empty_row;   /* the first that was passed over below a row of data, or NULL */
    size_t rows_above_empty; /* in this chunk */
} vri_csv_chunk;

typedef enum vri_csv_kind { VRI_CSV_EMPTY, VRI_CSV_VALUES, VRI_CSV_TEXT } vri_csv_kind;

/* What the batches so far have shown of a column's type. A whole file is a single batch. */
typedef struct vri_csv_type {
    vri_csv_kind kind;
    const char *problem;     /* the first reason why the values cannot be trusted, or NULL */
    bool needs_whole_column; /* read in one piece, it might be free of that problem */

    /* Of values. text_column.h defines the notations, each of which has a bit. */
    vri_spelled spelling;
    unsigned ruled_out;      /* the notations that some cell does not fit */
    unsigned would_differ;   /* those that might have read earlier batches otherwise */
    bool has_fractions;      /* or 1.000, among plain numbers read before the mark was known */
    bool has_quoted_missing; /* such as "NA", which is text if the column turns out to be */
    double filled_rows;
    double value_rows; /* those that hold a number or a date */

    /* Of text. */
    size_t *text_rows;     /* for each of the column's texts, the rows that hold it */
    const char *kept_note; /* why it is text though it looks like numbers, or NULL */
} vri_csv_type;

/* What parse.c has met in a column's cells. */
enum {
    VRI_CSV_GAP = 1 << 0,               /* a missing or infinite value */
    VRI_CSV_NOT_PLAIN = 1 << 1,         /* something other than a plain number */
    VRI_CSV_QUOTED_MISSING = 1 << 2,    /* such as "NA" */
    VRI_CSV_STORED_NUMBER = 1 << 3,     /* among text, a cell that a sheet does not store as text */
    VRI_CSV_FIRST_MISSING_WORD = 1 << 4 /* and so on, a bit for each of vri_missing_words */
};

/* The reader's notes on a column. */
typedef struct vri_csv_column {
    size_t heading_length;    /* the bytes of its name that are from the file */
    bool is_unnamed;          /* and, so far, empty */
    bool is_literal;          /* its cells are text, just as they are typed */
    bool may_be_literal;      /* its name is quoted, and its cells have yet to tell */
    const char *name_problem; /* another column has the same name */
    uint32_t seen;            /* the flags above */
    vri_csv_type type;
} vri_csv_column;

typedef struct vri_csv {
    vr_context *ctx;
    const vr_read_options *options;
    vr_dataset *data;
    vri_csv_text text;
    bool goes_on; /* past the end of the text, in a further batch */

    /* The dialect. */
    const char *header; /* NULL if there is none */
    const char *body;
    size_t column_count;    /* any cells after these must be empty */
    char decimal;           /* 0 if the first lines do not settle it */
    bool has_typed_commas;  /* a sheet has decimal commas in cells of text, or is said to */
    bool quotes_everything; /* so that quotes do not tell text from a missing value */
    bool has_row_names;     /* in a first column that the header skips, as R's write.table() does */
    bool is_triangle;       /* of a matrix, so that short rows end in missing values */
    bool sample_is_short;   /* the records that settle all this reached the end of the text */

    /* The rows. */
    size_t chunk_bytes; /* 0 for the usual */
    vri_csv_chunk *chunks;
    size_t chunk_count;
    size_t *row_lines; /* once vri_csv_row_line() has been asked; in the dataset's pool */

    /* The columns. */
    vri_csv_column *columns;
    struct vri_csv_running_totals *running_totals; /* NULL unless the file is read in batches */
} vri_csv;

/* chunks.c */

/* Finds the chunks, and the dataset's number of rows. */
vr_status vri_csv_find_rows(vri_csv *csv);

/* Leaves out all but the first rows. */
void vri_csv_keep_rows(vri_csv *csv, size_t rows);

/* Where a row starts, with any blank lines before it. */
const char *vri_csv_row_start(const vri_csv *csv, size_t row);

/* The line on which a row starts. The first call takes a pass over the text. */
vr_status vri_csv_row_line(vri_csv *csv, size_t row, size_t *line);

/* The line of the first empty row that was left out between rows of data, unasked; or 0. */
size_t vri_csv_first_empty_row(const vri_csv *csv);

/* dialect.c */

/* Settles the dialect, and where the header and the body are. */
vr_status vri_csv_find_dialect(vri_csv *csv);

/* footer.c */

/* Leaves out what stands under the table, and says so in the dataset's notes. */
vr_status vri_csv_drop_footer(vri_csv *csv);

/* columns.c */

/* The text of a cell with its quotes undone, which may be put in *buffer, an array in scratch. */
vr_status vri_csv_cell_text(const vri_csv *csv, const vri_csv_cell *cell, char **buffer,
                            vri_span *text);

/* Adds the dataset's columns, with their names and labels. */
vr_status vri_csv_add_columns(vri_csv *csv);

/* Marks the columns whose cells are quoted without need, under a name that is quoted where others
 * are not. That is how vri_csv_write() keeps text such as 123 from being numbers. */
void vri_csv_find_literal_columns(const vri_csv *csv);

/* Marks the columns that have had neither a name nor a value, so that '.' passes them over. */
void vri_csv_mark_blank_columns(const vri_csv *csv);

/* Drops the columns so marked. */
vr_status vri_csv_drop_blank_columns(const vri_csv *csv);

/* parse.c */

/* Refuses short rows under a wide header, before their columns take any memory. */
vr_status vri_csv_check_room(const vri_csv *csv);

/* Fills each column with plain numbers, or else with the text of its cells. */
vr_status vri_csv_parse(vri_csv *csv);

/* types.c */

/* Turns each column of text into numbers or dates if all its cells are such, and gives it a
 * problem if only most are. */
vr_status vri_csv_decide_types(vri_csv *csv);

/* Readies column j for the next batch. */
void vri_csv_forget_batch(const vri_csv *csv, size_t j);

/* Once all its batches are read: whether the whole column, too, would have had the problem. */
bool vri_csv_problem_stands(const vri_csv_type *type);

/* stacked.c */

/* Refuses a row that repeats all the names. Call it before the types are decided. */
vr_status vri_csv_check_repeated_header(vri_csv *csv);

/* Refuses a row of words that has an empty line above it and values below. Call it after the types
 * of a whole file are decided. */
vr_status vri_csv_check_second_table(const vri_csv *csv);

/* totals.c */

/* Lets the search for totals carry its sums from batch to batch. */
vr_status vri_csv_start_running_totals(vri_csv *csv);

/* Refuses a row that is labelled as a total, or not at all, and is the sum of other rows. */
vr_status vri_csv_check_totals(vri_csv *csv);

#endif
