/* The parts of a workbook that one sheet needs. Everything here is in scratch. */
#ifndef VRI_XLSX_BOOK_H
#define VRI_XLSX_BOOK_H

#include "expression/calendar.h"
#include "io/xlsx/xml_part.h"

/* As in Excel. */
enum { VRI_SHEET_MAX_ROWS = 1 << 20, VRI_SHEET_MAX_COLUMNS = 1 << 14 };

/* What each cell style makes of a number. */
typedef struct vri_cell_styles {
    vri_meaning *meanings;
    size_t count;
} vri_cell_styles;

typedef struct vri_workbook {
    vri_archive archive;
    const char *sheet_name;
    const char *sheet_part;
    const char *strings_part; /* NULL if there is none */
    size_t sheet_count;
    bool counts_from_1904;
    bool wants_calculating; /* its writer asks a spreadsheet to work out the formulas on loading */
    vri_cell_styles styles;
} vri_workbook;

/* A cell that is not empty. */
typedef struct vri_sheet_cell {
    uint32_t row;    /* from 1 */
    uint16_t column; /* from 1 */
    bool is_text;
    size_t start; /* of its text, among the sheet's */
    size_t length;
} vri_sheet_cell;

/* The cells, in the order of reading. Dates are spelled in ISO 8601, and numbers as they are
 * stored. */
typedef struct vri_sheet {
    vri_sheet_cell *cells;
    size_t cell_count;
    char *texts;
    size_t texts_length;
} vri_sheet;

/* styles.c */
vr_status vri_read_cell_styles(const vri_archive *archive, const char *part, vri_cell_styles *out);

/* book.c. `sheet` is a name, a number from 1, or NULL for the first that is visible and has cells.
 */
vr_status vri_workbook_open(vr_context *ctx, const char *path, const char *sheet,
                            vri_workbook *out);

/* cells.c */
vr_status vri_read_sheet_cells(const vri_workbook *book, vri_sheet *out);

#endif
