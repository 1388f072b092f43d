/* Choosing variables, and handing a dataset to the user. */
#include "management/management.h"

vr_status vri_select_variables(vr_context *ctx, const vr_dataset *data, const char *formula,
                               const vr_dataset **out)
{
    *out = data;
    if (!formula)
        return VR_OK;
    vri_formula list;
    VRI_TRY(vri_formula_parse(ctx, data, formula, NULL, &list));
    vr_dataset *chosen = VRI_SCRATCH(ctx, vr_dataset, 1);
    vri_column **columns = VRI_SCRATCH(ctx, vri_column *, list.variable_count);
    VRI_ALLOCATED(chosen && columns);
    *chosen = (vr_dataset){.rows = data->rows, .count = list.variable_count, .columns = columns};
    for (size_t j = 0, place; j < list.variable_count; j++) {
        const vri_column *column = list.variables[j].column;
        if (!column || list.has_tilde)
            return vri_fail(ctx, VR_ERROR_FORMULA,
                            "the formula lists variables, like 'a + b' or '. - a'; not '%.200s'",
                            formula);
        VRI_TRY(vr_dataset_find(ctx, data, column->name, &place));
        columns[j] = data->columns[place];
        VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &chosen->names, vri_span_of(column->name),
                                   &place));
        if (place != j)
            return vri_fail(ctx, VR_ERROR_FORMULA, "'%.120s' is listed twice", column->name);
    }
    *out = chosen;
    return VR_OK;
}

vr_status vri_write_unless_doubtful(vr_context *ctx, const vr_dataset *data, const char *path,
                                    const vr_write_options *options)
{
    for (size_t j = 0; j < data->count; j++)
        if (data->columns[j]->doubt)
            return vri_fail(ctx, VR_ERROR_DATA, "%s", data->columns[j]->doubt);
    return vr_dataset_write(ctx, data, path, options);
}

static void list_rows(const vr_dataset *data, vr_report *report)
{
    vr_table *table = vri_report_add_table(report, "data", "Data");
    for (size_t j = 0; j < data->count; j++) {
        const vri_column *c = data->columns[j];
        vri_table_add_column(report, table, c->name, c->name,
                             c->is_text || c->meaning ? VRI_WORDS : VRI_REAL);
        if (c->doubt)
            vri_report_note(report, "doubt", "Kept as text: %s.", c->doubt);
    }
    for (size_t row = 0; row < data->rows; row++) {
        vri_number_text room;
        vri_cell *cells =
            vri_table_add_row(report, table, vri_value_text(NULL, (double)row + 1, &room));
        for (size_t j = 0; cells && j < data->count; j++) {
            const vri_column *c = data->columns[j];
            if (vr_dataset_is_missing(data, j, row))
                continue;
            if (c->is_text || c->meaning)
                cells[j].text =
                    vri_report_text(report, "%s", vri_value_text(c, c->values[row], &room));
            else
                cells[j].number = c->values[row];
        }
    }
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
                    data->rows == 1 ? "" : "s", data->count, data->count == 1 ? "" : "s", path);
    VRI_TRY(report->status);
    return vri_write_unless_doubtful(ctx, data, path, options);
}
