/* Each batch is the text in the window but for its last rows, which are held back: they may be cut
 * short, or turn out to be the notes under the table. */
#include "io/csv/batches.h"

enum {
    CHUNKS = 16,
    LONGEST_WINDOW = 8 << 20,
    SHORTEST_WINDOW = 16 << 10,
    GROWTH = 16 /* memory for each byte of text, with cells that are short or all different */
};

size_t vri_batch_bytes(const vr_context *ctx)
{
    const size_t affordable = vri_heap_limit(ctx->pool.heap) / GROWTH;
    return vri_max_size(SHORTEST_WINDOW, vri_min_size(LONGEST_WINDOW, affordable));
}

static vr_status fill_window(vri_batches *b)
{
    vri_csv *csv = &b->reader.csv;
    VRI_TRY(vri_input_fill(csv->ctx, b->input, b->window));
    csv->start = csv->body = b->input->text;
    csv->end = csv->start + b->input->length;
    csv->goes_on = !b->input->has_ended;
    csv->chunk_bytes = b->window / CHUNKS - b->window / CHUNKS / 128; /* leaves a short last one */
    return VR_OK;
}

/* False if no row is left. */
static bool hold_back_last_rows(vri_csv *csv)
{
    const size_t held = VRI_CSV_TAIL + 2 + (size_t)csv->options->skip_end;
    size_t kept = csv->chunk_count - 1;
    while (kept && csv->data->rows - csv->chunks[kept].first_row < held)
        kept--;
    if (!csv->chunks[kept].first_row)
        return false;
    csv->chunk_count = kept;
    csv->data->rows = csv->chunks[kept].first_row;
    csv->end = csv->chunks[kept].start;
    return true;
}

/* False if the window is too short for that. */
static vr_status find_rows(vri_batches *b, bool *found)
{
    vri_csv *csv = &b->reader.csv;
    VRI_TRY(vri_csv_split(csv));
    *found = !csv->goes_on || hold_back_last_rows(csv);
    b->used = (size_t)(csv->end - b->input->text);
    b->lines = vri_csv_line_number(csv, csv->body) - 1;
    for (size_t i = 0; i < csv->chunk_count; i++)
        b->lines += csv->chunks[i].lines;
    return csv->goes_on ? VR_OK : vri_csv_trim_end(csv);
}

static vr_status parse_batch(vri_batches *b)
{
    vri_csv *csv = &b->reader.csv;
    VRI_TRY(vri_csv_parse(&b->reader));
    for (size_t j = 0; j < csv->columns; j++) {
        vri_column *column = b->data->columns[j];
        b->reader.unnamed[j] = b->reader.unnamed[j] && vri_column_is_empty(column, b->data->rows);
        column->is_passed_over = b->reader.unnamed[j];
    }
    VRI_TRY(vri_csv_check_sums(csv));
    vri_free(&b->data->pool, csv->lines);
    csv->lines = NULL;
    const char *codes = csv->options->missing_codes;
    return codes ? vri_declare_missing_codes(csv->ctx, b->data, codes) : VR_OK;
}

/* The dialect is judged from the first records, so the window must hold them all. */
static vr_status find_first_rows(vri_batches *b)
{
    vri_csv *csv = &b->reader.csv;
    const vri_csv fresh = *csv;
    for (bool found = false;; b->window *= 2, *csv = fresh) {
        VRI_TRY(fill_window(b));
        const vr_status status = vri_csv_open(csv);
        if (status != VR_ERROR_MEMORY && csv->goes_on && csv->sample_is_short)
            continue;
        VRI_TRY(status);
        VRI_TRY(find_rows(b, &found));
        if (found)
            return VR_OK;
    }
}

vr_status vri_batches_open(vr_context *ctx, vri_input *input, const vr_read_options *options,
                           size_t window, vri_batches *out)
{
    *out = (vri_batches){.input = input, .window = window};
    VRI_TRY(vri_input_rewind(ctx, input));
    VRI_TRY(vri_dataset_new(ctx, 0, &out->data));
    vri_csv *csv = &out->reader.csv;
    *csv = (vri_csv){ctx, options, out->data};
    VRI_TRY(find_first_rows(out));
    VRI_TRY(vri_csv_add_columns(&out->reader));
    VRI_TRY(vri_csv_open_ledger(csv));
    out->room = out->data->rows;
    csv->precedents = VRI_SCRATCH(ctx, vri_csv_precedent, csv->columns);
    out->name_doubts = VRI_SCRATCH(ctx, const char *, csv->columns);
    VRI_ALLOCATED(csv->precedents && out->name_doubts);
    for (size_t j = 0; j < csv->columns; j++)
        out->name_doubts[j] = out->data->columns[j]->doubt;
    VRI_RETURN_SCOPED(ctx, parse_batch(out));
}

/* The columns' memory is used again, which saves the system from clearing pages. */
static vr_status empty_columns(vri_batches *b)
{
    vri_csv *csv = &b->reader.csv;
    const bool must_grow = b->data->rows > b->room;
    b->room = must_grow ? b->data->rows + b->data->rows / 8 : b->room;
    for (size_t j = 0; j < csv->columns; j++) {
        vri_column *column = b->data->columns[j];
        vri_csv_forget_batch(column, &csv->precedents[j], b->name_doubts[j]);
        if (!must_grow)
            continue;
        vri_free(&column->pool, column->owned);
        column->values = column->owned = VRI_NEW(csv->ctx, &column->pool, double, b->room);
        VRI_ALLOCATED(column->owned);
    }
    return VR_OK;
}

static vr_status read_next(vri_batches *b)
{
    vri_csv *csv = &b->reader.csv;
    vri_input_advance(b->input, b->used);
    csv->header = NULL;
    csv->lines_before = b->lines;
    b->data->rows_before += b->data->rows;
    for (bool found = false; !found; b->window *= found ? 1 : 2) {
        VRI_TRY(fill_window(b));
        vri_csv_drop_blank_ending(csv);
        VRI_TRY(find_rows(b, &found));
    }
    VRI_TRY(vri_csv_check_room(csv));
    VRI_TRY(empty_columns(b));
    return parse_batch(b);
}

vr_status vri_batches_next(vri_batches *batches)
{
    VRI_RETURN_SCOPED(batches->reader.csv.ctx, read_next(batches));
}
