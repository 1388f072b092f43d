/* The columns that a header makes: their names, and which are to be read as typed. */
#include <string.h>

#include "io/csv/csv.h"

static bool needs_quotes(vri_span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (strchr("\",;| \t\r\n", text.start[i]))
            return true;
    return vri_csv_is_missing(text);
}

/* Marks the names that are quoted, unless all are. */
static void find_quoted_names(const vri_csv *csv, bool *undecided)
{
    bool has_bare_name = false;
    vri_csv_cell cell = {.next = csv->header};
    for (size_t j = 0; cell.next && !cell.last && j < csv->columns; j++) {
        cell = vri_csv_cell_at(csv, cell.next);
        undecided[j] = cell.quoted;
        has_bare_name |= !cell.quoted && cell.text.length;
    }
    if (!has_bare_name)
        memset(undecided, 0, csv->columns * sizeof *undecided);
}

void vri_csv_find_quoted_columns(const vri_csv *csv, bool *undecided, bool *marks)
{
    size_t left = 0;
    for (size_t j = 0; j < csv->columns; j++)
        left += undecided[j];
    vri_csv_cell cell = {.next = csv->body};
    for (size_t j = 0; left && cell.next && cell.next < csv->end; j = cell.last ? 0 : j + 1) {
        cell = vri_csv_cell_at(csv, cell.next);
        if (j < csv->columns && undecided[j] && cell.text.length &&
            !(cell.quoted && needs_quotes(cell.text)))
            marks[j] |= cell.quoted, undecided[j] = false, left--;
    }
}

/* A repeated name gets the column's number, and neither column may be taken for the other. */
static vr_status tell_apart(const vri_csv *csv, size_t j, const char **name)
{
    for (size_t twin;
         (twin = vri_string_set_find(&csv->data->names, vri_span_of(*name))) != VRI_NOT_FOUND;) {
        vri_column *first = csv->data->columns[twin];
        *name = vri_print(csv->ctx, &csv->ctx->scratch, "%s_%zu", *name, j + 1);
        if (!first->doubt)
            first->doubt =
                vri_print(csv->ctx, &first->pool,
                          "columns %zu and %zu are both named '%.120s'; rename one in the file",
                          twin + 1, j + 1, first->name);
        VRI_ALLOCATED(*name && first->doubt);
    }
    return VR_OK;
}

static vr_status add_columns(vri_csv_reader *r)
{
    const vri_csv *csv = &r->csv;
    vr_context *ctx = csv->ctx;
    const char *at = csv->header;
    for (size_t j = 0; j < csv->columns; j++) {
        vri_span text = {0};
        vri_column *column;
        if (at && (j || !csv->has_row_names)) {
            VRI_TRY(vri_csv_cell_text(r, at, &text));
            at = vri_csv_cell_at(csv, at).next;
        }
        text = vri_trim(text);
        r->unnamed[j] = !text.length;
        const char *name = text.length ? vri_span_copy(ctx, &ctx->scratch, text)
                                       : vri_print(ctx, &ctx->scratch, "column%zu", j + 1);
        VRI_ALLOCATED(name);
        VRI_TRY(tell_apart(csv, j, &name));
        VRI_TRY(vri_dataset_add(ctx, csv->data, name, NULL, &column));
    }
    return VR_OK;
}

static vr_status mark_typed_columns(const vri_csv_reader *r)
{
    vr_context *ctx = r->csv.ctx;
    const char *names = r->csv.options->text;
    find_quoted_names(&r->csv, r->maybe_as_typed);
    for (vri_span list = vri_span_of(names ? names : ""), item;
         names && vri_next_item(&list, ',', &item);) {
        const char *name = vri_span_copy(ctx, &ctx->scratch, item);
        size_t j;
        VRI_ALLOCATED(name);
        VRI_TRY(vr_dataset_find(ctx, r->csv.data, name, &j));
        r->as_typed[j] = true;
    }
    return VR_OK;
}

vr_status vri_csv_add_columns(vri_csv_reader *r)
{
    vr_context *ctx = r->csv.ctx;
    const size_t columns = r->csv.columns;
    VRI_TRY(vri_csv_check_room(&r->csv));
    r->numbers = VRI_SCRATCH(ctx, double *, columns);
    r->as_typed = VRI_SCRATCH(ctx, bool, columns);
    r->maybe_as_typed = VRI_SCRATCH(ctx, bool, columns);
    r->unnamed = VRI_SCRATCH(ctx, bool, columns);
    r->flags = VRI_SCRATCH(ctx, unsigned char, columns);
    VRI_ALLOCATED(r->numbers && r->as_typed && r->maybe_as_typed && r->unnamed && r->flags);
    VRI_TRY(add_columns(r));
    return mark_typed_columns(r);
}

bool vri_column_is_empty(const vri_column *column, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        if (!isnan(column->values[row]))
            return false;
    return true;
}

vr_status vri_csv_drop_empty_columns(const vri_csv_reader *r)
{
    vr_dataset *data = r->csv.data;
    size_t kept = 0;
    for (size_t j = 0; j < data->count; j++) {
        if (r->unnamed[j] && vri_column_is_empty(data->columns[j], data->rows))
            vri_handle_free(data->columns[j]);
        else
            data->columns[kept++] = data->columns[j];
    }
    if (kept == data->count)
        return VR_OK;
    data->count = kept;
    data->names = (vri_string_set){0};
    for (size_t j = 0, place; j < kept; j++) {
        VRI_TRY(vri_string_set_add(r->csv.ctx, &data->pool, &data->names,
                                   vri_span_of(data->columns[j]->name), &place));
        data->columns[j]->name = data->names.items[place];
    }
    return VR_OK;
}
