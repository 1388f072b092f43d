/* Each batch is the text in the window but for its last rows, which are held back: they may be cut
 * short, or turn out to be the notes under the table. */
#include "io/csv/batches.h"

enum {
    CHUNKS_IN_WINDOW = 16,
    LONGEST_WINDOW = 8 << 20,
    SHORTEST_WINDOW = 16 << 10,
    MEMORY_PER_BYTE = 16 /* of text, with cells that are short or all different */
};

size_t vri_batch_bytes(const vr_context *ctx)
{
    const size_t affordable = vri_heap_limit(ctx->pool.heap) / MEMORY_PER_BYTE;
    return vri_max_size(SHORTEST_WINDOW, vri_min_size(LONGEST_WINDOW, affordable));
}

static vr_status fill_window(vri_batches *batches)
{
    vri_csv *csv = &batches->csv;
    const vri_input *input = batches->input;
    VRI_TRY(vri_input_fill(csv->ctx, batches->input, batches->window));

    csv->text.start = input->text;
    csv->text.end = input->text + input->length;
    csv->body = input->text;
    csv->goes_on = !input->has_ended;

    /* Slightly short chunks leave a small last one, so that little is held back. */
    const size_t even_share = batches->window / CHUNKS_IN_WINDOW;
    csv->chunk_bytes = even_share - even_share / 128;
    return VR_OK;
}

/* Holds back whole chunks. False if no row is then left. */
static bool hold_back_last_rows(vri_csv *csv)
{
    /* One row more may be cut short, and another may be the totals. */
    const size_t held_rows = VRI_CSV_TAIL_ROWS + 2 + (size_t)csv->options->skip_end;

    size_t kept = csv->chunk_count - 1;
    while (kept && csv->data->rows - csv->chunks[kept].first_row < held_rows)
        kept--;

    const vri_csv_chunk *first_held = &csv->chunks[kept];
    if (!first_held->first_row)
        return false;

    csv->chunk_count = kept;
    csv->data->rows = first_held->first_row;
    csv->text.end = first_held->start;
    return true;
}

/* Sets *found to false if the window is too short to give any. */
static vr_status find_rows(vri_batches *batches, bool *found)
{
    vri_csv *csv = &batches->csv;
    VRI_TRY(vri_csv_find_rows(csv));
    *found = !csv->goes_on || hold_back_last_rows(csv);

    batches->used = (size_t)(csv->text.end - batches->input->text);
    batches->lines = vri_csv_line_number(&csv->text, csv->body) - 1;
    for (size_t i = 0; i < csv->chunk_count; i++)
        batches->lines += csv->chunks[i].lines;

    return csv->goes_on ? VR_OK : vri_csv_drop_footer(csv);
}

static vr_status fill_columns(vri_batches *batches)
{
    vri_csv *csv = &batches->csv;
    VRI_TRY(vri_csv_parse(csv));
    VRI_TRY(vri_csv_check_repeated_header(csv));
    VRI_TRY(vri_csv_decide_types(csv));

    vri_csv_mark_blank_columns(csv);
    VRI_TRY(vri_csv_check_totals(csv));
    vri_free(&csv->data->pool, csv->row_lines);
    csv->row_lines = NULL;

    const char *codes = csv->options->missing_codes;
    return codes ? vri_declare_missing_codes(csv->ctx, csv->data, codes) : VR_OK;
}

/* The dialect is judged from the first records, so the window grows until it holds them all. */
static vr_status find_first_rows(vri_batches *batches)
{
    vri_csv *csv = &batches->csv;
    const vri_csv fresh = *csv;

    for (;;) {
        VRI_TRY(fill_window(batches));
        const vr_status status = vri_csv_find_dialect(csv);

        const bool needs_more_text = csv->goes_on && csv->sample_is_short;
        if (status == VR_ERROR_MEMORY || !needs_more_text) {
            bool found;
            VRI_TRY(status);
            VRI_TRY(find_rows(batches, &found));
            if (found)
                return VR_OK;
        }

        batches->window *= 2;
        *csv = fresh;
        csv->data->note_count = 0;
    }
}

vr_status vri_batches_open(vr_context *ctx, vri_input *input, const vr_read_options *options,
                           size_t window, vri_batches *out)
{
    *out = (vri_batches){.input = input, .window = window};
    VRI_TRY(vri_input_rewind(ctx, input));
    VRI_TRY(vri_dataset_new(ctx, 0, &out->data));

    vri_csv *csv = &out->csv;
    *csv = (vri_csv){.ctx = ctx, .options = options, .data = out->data};
    VRI_TRY(find_first_rows(out));
    VRI_TRY(vri_csv_check_room(csv));
    VRI_TRY(vri_csv_add_columns(csv));
    VRI_TRY(vri_csv_start_running_totals(csv));
    out->room = out->data->rows;

    VRI_RETURN_SCOPED(ctx, fill_columns(out));
}

/* The columns' memory is used again, which saves the system from clearing pages. */
static vr_status empty_columns(vri_batches *batches)
{
    const vri_csv *csv = &batches->csv;
    const size_t rows = batches->data->rows;

    for (size_t j = 0; j < csv->column_count; j++)
        vri_csv_forget_batch(csv, j);
    if (rows <= batches->room)
        return VR_OK;

    batches->room = rows + rows / 8;
    for (size_t j = 0; j < csv->column_count; j++) {
        vri_column *column = batches->data->columns[j];
        vri_free(&column->pool, column->owned);
        column->owned = VRI_NEW(csv->ctx, &column->pool, double, batches->room);
        column->values = column->owned;
        VRI_ALLOCATED(column->owned);
    }
    return VR_OK;
}

static vr_status read_next(vri_batches *batches)
{
    vri_csv *csv = &batches->csv;
    vri_input_advance(batches->input, batches->used);
    csv->header = NULL;
    csv->text.lines_before = batches->lines;
    batches->data->rows_before += batches->data->rows;

    for (;;) {
        bool found;
        VRI_TRY(fill_window(batches));
        vri_csv_drop_blank_ending(&csv->text, csv->body);
        VRI_TRY(find_rows(batches, &found));
        if (found)
            break;
        batches->window *= 2;
    }

    VRI_TRY(vri_csv_check_room(csv));
    VRI_TRY(empty_columns(batches));
    return fill_columns(batches);
}

vr_status vri_batches_next(vri_batches *batches)
{
    VRI_RETURN_SCOPED(batches->csv.ctx, read_next(batches));
}
