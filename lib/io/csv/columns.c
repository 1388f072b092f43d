/* The columns that a header makes: their names and labels, and which are to be read as typed. */
#include <string.h>

#include "io/csv/table.h"

/* Undoes what keeps a spreadsheet from running a cell ('=1+1), or from dropping zeros (="007"). */
static vri_span without_formula_guard(vri_span text)
{
    const char *last = text.start + text.length - 1;
    const bool is_text_formula = text.length > 3 && !memcmp(text.start, "=\"", 2) &&
                                 memchr(text.start + 2, '"', text.length - 2) == last;
    if (is_text_formula)
        return (vri_span){text.start + 2, text.length - 3};

    if (*text.start == '\'' && vri_is_like_formula(text))
        return (vri_span){text.start + 1, text.length - 1};
    return text;
}

static vri_span without_doubled_quotes(vri_span text, char *buffer)
{
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        buffer[length++] = text.start[i];
        if (text.start[i] == '"')
            i++;
    }
    return (vri_span){buffer, length};
}

vr_status vri_csv_cell_text(const vri_csv *csv, const vri_csv_cell *cell, char **buffer,
                            vri_span *text)
{
    vr_context *ctx = csv->ctx;
    *text = cell->text;
    if (!text->length)
        return VR_OK;

    if (text->length > VRI_MAX_CELL_BYTES)
        return vri_fail(ctx, VR_ERROR_LIMIT, "line %zu has a cell of more than %d bytes",
                        vri_csv_line_number(&csv->text, text->start), VRI_MAX_CELL_BYTES);
    if (!vri_is_utf8(*text))
        return vri_fail(
            ctx, VR_ERROR_FILE,
            "line %zu is not UTF-8 text; name the file's encoding, as in encoding=windows-1252",
            vri_csv_line_number(&csv->text, text->start));

    if (cell->is_quoted && memchr(text->start, '"', text->length)) {
        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, *buffer, text->length));
        *text = without_doubled_quotes(*text, *buffer);
    }
    if (!csv->text.is_sheet)
        *text = without_formula_guard(*text);
    return VR_OK;
}

/* A repeated name gets the column's number, and neither column may be taken for the other. */
static vr_status make_name_unique(const vri_csv *csv, size_t j, const char **name)
{
    vr_context *ctx = csv->ctx;

    for (;;) {
        const size_t twin = vri_string_set_find(&csv->data->names, vri_span_of(*name));
        if (twin == VRI_NOT_FOUND)
            return VR_OK;

        vri_column *first = csv->data->columns[twin];
        if (!first->read_problem)
            first->read_problem =
                vri_print(ctx, &first->pool,
                          "columns %zu and %zu are both named '%.120s'; rename one in the file",
                          twin + 1, j + 1, first->name);
        csv->columns[twin].name_problem = first->read_problem;

        *name = vri_print(ctx, &ctx->scratch, "%s_%zu", *name, j + 1);
        VRI_ALLOCATED(*name && first->read_problem);
    }
}

static vr_status add_column(const vri_csv *csv, size_t j, vri_span heading)
{
    vr_context *ctx = csv->ctx;
    csv->columns[j].is_unnamed = !heading.length;
    csv->columns[j].heading_length = heading.length;

    const char *name = heading.length ? vri_span_copy(ctx, &ctx->scratch, heading)
                                      : vri_print(ctx, &ctx->scratch, "column%zu", j + 1);
    VRI_ALLOCATED(name);
    VRI_TRY(make_name_unique(csv, j, &name));

    vri_column *column;
    return vri_dataset_add(ctx, csv->data, name, NULL, &column);
}

static vr_status add_named_columns(const vri_csv *csv)
{
    char *buffer = NULL;
    bool has_bare_name = false;
    vri_csv_cell cell = {.next = csv->header};

    for (size_t j = 0; j < csv->column_count; j++) {
        vri_span heading = {0};
        const bool has_heading = csv->header && (j || !csv->has_row_names);
        if (has_heading) {
            cell = vri_csv_cell_at(&csv->text, cell.next);
            VRI_TRY(vri_csv_cell_text(csv, &cell, &buffer, &heading));
            csv->columns[j].may_be_literal = cell.is_quoted;
            has_bare_name |= !cell.is_quoted && heading.length;
        }
        VRI_TRY(add_column(csv, j, vri_trim(heading)));
    }

    /* Quotes single a name out only where another has none. */
    if (!has_bare_name || csv->text.is_sheet)
        for (size_t j = 0; j < csv->column_count; j++)
            csv->columns[j].may_be_literal = false;
    return VR_OK;
}

/* Qualtrics ends its header with a row of these, which tell a reader nothing. */
static bool is_import_id(vri_span text)
{
    static const char prefix[] = "{\"ImportId\"";
    return text.length >= strlen(prefix) && !memcmp(text.start, prefix, strlen(prefix));
}

static vr_status add_to_label(const vri_csv *csv, size_t j, vri_span text)
{
    vri_column *column = csv->data->columns[j];
    const char *above = column->label;
    if (!text.length || is_import_id(text))
        return VR_OK;

    column->label = vri_print(csv->ctx, &column->pool, "%s%s%.*s", above ? above : "",
                              above ? " / " : "", (int)text.length, text.start);
    VRI_ALLOCATED(column->label);
    vri_free(&column->pool, (void *)above);

    csv->columns[j].is_unnamed = false;
    return VR_OK;
}

/* The rows of the header below the names. */
static vr_status add_labels(const vri_csv *csv)
{
    vri_csv_text text = csv->text;
    text.keeps_blank_lines = false;
    char *buffer = NULL;

    const char *at = vri_csv_after_record(&text, csv->header);
    for (int32_t row = 1; row < csv->options->header_rows; row++) {
        vri_csv_cell cell = {.next = vri_csv_skip_blank_lines(&text, at)};

        for (size_t j = 0; !cell.is_last; j++) {
            vri_span label;
            cell = vri_csv_cell_at(&text, cell.next);
            VRI_TRY(vri_csv_cell_text(csv, &cell, &buffer, &label));
            if (j < csv->column_count)
                VRI_TRY(add_to_label(csv, j, vri_trim(label)));
        }
        at = cell.next;
    }
    return VR_OK;
}

/* The variables that the option `text` lists. */
static vr_status mark_listed_columns(const vri_csv *csv)
{
    vr_context *ctx = csv->ctx;
    vri_span list = vri_span_of(csv->options->text);

    for (vri_span item; vri_next_item(&list, ',', &item);) {
        const char *name = vri_span_copy(ctx, &ctx->scratch, item);
        VRI_ALLOCATED(name);

        size_t j;
        VRI_TRY(vr_dataset_find(ctx, csv->data, name, &j));
        csv->columns[j].is_literal = true;
    }
    return VR_OK;
}

vr_status vri_csv_add_columns(vri_csv *csv)
{
    csv->columns = VRI_SCRATCH(csv->ctx, vri_csv_column, csv->column_count);
    VRI_ALLOCATED(csv->columns);

    VRI_TRY(add_named_columns(csv));
    if (csv->options->header_rows > 1)
        VRI_TRY(add_labels(csv));
    if (csv->options->text)
        VRI_TRY(mark_listed_columns(csv));
    return VR_OK;
}

static bool needs_quotes(vri_span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (strchr("\",;| \t\r\n", text.start[i]))
            return true;
    return vri_spells_missing(text);
}

void vri_csv_find_literal_columns(const vri_csv *csv)
{
    size_t undecided = 0;
    for (size_t j = 0; j < csv->column_count; j++)
        undecided += csv->columns[j].may_be_literal;

    /* A column's first cell that could do without quotes decides. */
    size_t j = 0;
    for (const char *at = csv->body; undecided && at && at < csv->text.end;) {
        const vri_csv_cell cell = vri_csv_cell_at(&csv->text, at);

        if (j < csv->column_count && csv->columns[j].may_be_literal) {
            const bool decides = cell.is_quoted ? !needs_quotes(cell.text) : cell.text.length > 0;
            if (decides) {
                csv->columns[j].is_literal |= cell.is_quoted;
                csv->columns[j].may_be_literal = false;
                undecided--;
            }
        }

        j = cell.is_last ? 0 : j + 1;
        at = cell.next;
    }
}

static bool is_empty(const vri_column *column, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        if (!isnan(column->values[row]))
            return false;
    return true;
}

void vri_csv_mark_blank_columns(const vri_csv *csv)
{
    for (size_t j = 0; j < csv->column_count; j++) {
        vri_column *column = csv->data->columns[j];
        if (csv->columns[j].is_unnamed && !is_empty(column, csv->data->rows))
            csv->columns[j].is_unnamed = false;
        column->is_passed_over = csv->columns[j].is_unnamed;
    }
}

vr_status vri_csv_drop_blank_columns(const vri_csv *csv)
{
    vr_dataset *data = csv->data;

    size_t kept = 0;
    for (size_t j = 0; j < data->count; j++) {
        if (data->columns[j]->is_passed_over)
            vri_handle_free(data->columns[j]);
        else
            data->columns[kept++] = data->columns[j];
    }
    if (kept == data->count)
        return VR_OK;

    /* The names are numbered as the columns are. */
    data->count = kept;
    data->names = (vri_string_set){0};
    for (size_t j = 0; j < kept; j++) {
        size_t place;
        const vri_span name = vri_span_of(data->columns[j]->name);
        VRI_TRY(vri_string_set_add(csv->ctx, &data->pool, &data->names, name, &place));
        data->columns[j]->name = data->names.items[place];
    }
    return VR_OK;
}
