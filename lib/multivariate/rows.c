/* Reading a design one row at a time, from the blocks of columns that it gives. */
#include "multivariate/rows.h"

/* From here on every double is a whole number, whatever was rounded to make it. */
#define ALL_ARE_WHOLE 0x1p52

vr_status vri_joint_design(vr_context *ctx, vri_pool *pool, const vri_frame *frame, vri_design *out,
                           size_t *first_response)
{
    VRI_TRY(vri_design_new(ctx, pool, frame, 0, out));
    if (first_response)
        *first_response = out->p;

    out->p = out->column_count;
    out->response_count = 0;
    return VR_OK;
}

vr_status vri_row_reader_open(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                              const vri_dd *centre, vri_row_reader *out)
{
    *out = (vri_row_reader){
        .centre = centre,
        .row = SIZE_MAX,
        .x = VRI_SCRATCH(ctx, double, design->column_count),
    };
    VRI_ALLOCATED(out->x);

    VRI_TRY(vri_design_rows_open(ctx, design, frame, &out->rows));
    return vri_block_new(ctx, &out->rows.source, &out->block);
}

bool vri_row_reader_next(vri_row_reader *reader)
{
    const vri_source *source = &reader->rows.source;
    reader->row++; /* the first time, from SIZE_MAX to 0 */
    if (reader->row >= source->rows)
        return false;

    const size_t i = reader->row % VRI_BLOCK;
    if (i == 0)
        vri_block_read(source, reader->row, &reader->block);

    bool complete = true;
    for (size_t j = 0; j + 1 < source->columns; j++) {
        const vri_strip column = reader->block.columns[j + 1];
        const vri_dd centre = reader->centre ? reader->centre[j] : vri_dd_of(0);
        const double low_part = column.lo ? column.lo[i] : 0;

        reader->x[j] = (column.hi[i] - centre.hi) + (low_part - centre.lo);
        complete &= !isnan(reader->x[j]);
    }

    reader->complete = complete;
    reader->weight = reader->block.weights ? reader->block.weights[i] : 1;
    return true;
}

vr_status vri_row_reader_progress(vr_context *ctx, const vri_row_reader *reader, const char *stage)
{
    const size_t done = reader->row + 1;
    if (done % VRI_BLOCK != 0)
        return VR_OK;
    return vri_progress(ctx, stage, (double)done / (double)reader->rows.source.rows);
}

bool vri_is_whole_variable(vri_matrix rows, size_t j)
{
    for (size_t i = 0; i < rows.columns; i++) {
        const double value = VRI_AT(rows, j, i);
        if (value != floor(value) || fabs(value) >= ALL_ARE_WHOLE)
            return false;
    }
    return true;
}

vr_status vri_read_rows(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                        const vri_dd *centre, vri_matrix *out)
{
    vri_row_reader reader;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, design->column_count - 1, frame->n, out));
    VRI_TRY(vri_row_reader_open(ctx, design, frame, centre, &reader));

    while (vri_row_reader_next(&reader))
        for (size_t j = 0; j < out->rows; j++)
            VRI_AT(*out, j, reader.row) = reader.x[j];
    return VR_OK;
}
