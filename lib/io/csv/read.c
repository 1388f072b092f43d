/* Takes a whole file through the stages that table.h describes. */
#include "io/csv/table.h"

/* A square table under its names, each row one cell longer than the last. It may lack its labels
 * or its diagonal. */
static bool is_lower_triangle(const vri_csv *csv)
{
    enum { FEWEST_ROWS = 3, LONGEST_FIRST_ROW = 2 };
    const size_t rows = csv->data->rows;
    const bool is_square = rows <= csv->column_count && rows + 2 >= csv->column_count;
    if (!csv->header || rows < FEWEST_ROWS || !is_square)
        return false;

    vri_csv_record record = vri_csv_record_at(&csv->text, csv->body);
    const size_t first_cells = record.cells;
    if (first_cells > LONGEST_FIRST_ROW)
        return false;

    for (size_t row = 1; row < rows; row++) {
        record = vri_csv_record_at(&csv->text, record.next);
        if (record.cells != first_cells + row || !record.values)
            return false;
    }
    return record.cells + 1 >= csv->column_count;
}

vr_status vri_csv_read(vr_context *ctx, vri_span bytes, const vr_read_options *options,
                       bool is_sheet, vr_dataset **out)
{
    VRI_TRY(vri_dataset_new(ctx, 0, out));
    vri_csv csv = {
        .ctx = ctx,
        .options = options,
        .data = *out,
        .text = {.start = bytes.start, .end = bytes.start + bytes.length, .is_sheet = is_sheet},
    };

    VRI_TRY(vri_csv_find_dialect(&csv));
    VRI_TRY(vri_csv_find_rows(&csv));
    VRI_TRY(vri_csv_drop_footer(&csv));
    csv.is_triangle = is_lower_triangle(&csv);
    csv.data->empty_line = vri_csv_first_empty_row(&csv);

    VRI_TRY(vri_csv_check_room(&csv));
    VRI_TRY(vri_csv_add_columns(&csv));
    VRI_TRY(vri_csv_parse(&csv));
    VRI_TRY(vri_csv_check_repeated_header(&csv));
    VRI_TRY(vri_csv_decide_types(&csv));
    VRI_TRY(vri_csv_check_second_table(&csv));

    vri_csv_mark_blank_columns(&csv);
    VRI_TRY(vri_csv_check_totals(&csv));
    vri_free(&csv.data->pool, csv.row_lines);
    return vri_csv_drop_blank_columns(&csv);
}
