/* Finds a column of a table or of the cases by its name, as an array for a chart. */
#include "analysis/chart_columns.h"

double *vri_table_numbers(vr_context *ctx, const vr_table *table, const char *column)
{
    double *values = VRI_SCRATCH(ctx, double, table->row_count);
    if (!values)
        return NULL;

    for (size_t i = 0; i < table->row_count; i++)
        values[i] = vri_named_cell(table, i, column);
    return values;
}

const double *vri_case_numbers(const vr_dataset *cases, const char *name)
{
    const size_t column = vri_string_set_find(&cases->names, vri_span_of(name));
    return vr_dataset_numbers(cases, column);
}
