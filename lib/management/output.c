/* Chooses a dataset's variables, and hands it to the user as a file or a table. */
#include "management/management.h"

/* Adds one of the data's columns to a selection that has room for it. */
static vr_status select_column(vr_context *ctx, const vr_dataset *data, const char *name,
                               vr_dataset *selection)
{
    size_t source;
    VRI_TRY(vr_dataset_find(ctx, data, name, &source));

    size_t place;
    VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &selection->names, vri_span_of(name), &place));
    if (place < selection->count)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%.120s' is listed twice", name);

    selection->columns[selection->count++] = data->columns[source];
    return VR_OK;
}

vr_status vri_select_variables(vr_context *ctx, const vr_dataset *data, const char *formula,
                               const vr_dataset **out)
{
    *out = data;
    if (!formula)
        return VR_OK;

    vri_formula list;
    VRI_TRY(vri_formula_parse(ctx, data, formula, NULL, &list));

    vr_dataset *selection = VRI_SCRATCH(ctx, vr_dataset, 1);
    vri_column **columns = VRI_SCRATCH(ctx, vri_column *, list.variable_count);
    VRI_ALLOCATED(selection && columns);
    *selection = (vr_dataset){.rows = data->rows, .columns = columns};

    for (size_t j = 0; j < list.variable_count; j++) {
        const vri_column *column = list.variables[j].column; /* NULL for an expression */
        if (!column || list.has_tilde)
            return vri_fail(ctx, VR_ERROR_FORMULA,
                            "the formula lists variables, like 'a + b' or '. - a'; not '%.200s'",
                            formula);
        VRI_TRY(select_column(ctx, data, column->name, selection));
    }

    *out = selection;
    return VR_OK;
}

vr_status vri_write_unless_ambiguous(vr_context *ctx, const vr_dataset *data, const char *path,
                                     const vr_write_options *options)
{
    for (size_t j = 0; j < data->count; j++)
        if (data->columns[j]->read_problem)
            return vri_fail(ctx, VR_ERROR_DATA, "%s", data->columns[j]->read_problem);

    return vr_dataset_write(ctx, data, path, options);
}

/* Dates and times are shown as text. */
static bool is_shown_as_text(const vri_column *column)
{
    return column->is_text || column->meaning;
}

static void list_row(const vr_dataset *data, size_t row, vr_report *report, vr_table *table)
{
    vri_number_text room;
    const char *label = vri_value_text(NULL, (double)row + 1, &room);
    vri_cell *cells = vri_table_add_row(report, table, label);
    if (!cells)
        return;

    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        const double value = column->values[row];
        if (isnan(value) || vri_is_user_missing(column, value))
            continue;

        if (is_shown_as_text(column))
            cells[j].text = vri_report_text(report, "%s", vri_value_text(column, value, &room));
        else
            cells[j].number = value;
    }
}

static void list_rows(const vr_dataset *data, vr_report *report)
{
    vr_table *table = vri_report_add_table(report, "data", "Data");

    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        const vri_kind kind = is_shown_as_text(column) ? VRI_WORDS : VRI_REAL;
        vri_table_add_column(report, table, column->name, column->name, kind);

        if (column->read_problem)
            vri_report_note(report, "doubt", "Kept as text: %s.", column->read_problem);
    }

    for (size_t row = 0; row < data->rows; row++)
        list_row(data, row, report, table);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

vr_status vri_deliver(vr_context *ctx, const vr_dataset *data, const char *path,
                      const vr_write_options *options, vr_report *report)
{
    if (!path) {
        list_rows(data, report);
        return VR_OK;
    }

    /* The report is finished first, so that nothing can fail once the file is in place. */
    vri_report_lead(report, "output", "Wrote %zu row%s of %zu variable%s to %s", data->rows,
                    plural(data->rows), data->count, plural(data->count), path);
    VRI_TRY(report->status);

    return vri_write_unless_ambiguous(ctx, data, path, options);
}
