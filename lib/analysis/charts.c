/* Axes and scatter plots, from which the analyses build their charts. */
#include "analysis/charts.h"

#include <string.h>

vri_axis vri_variable_axis(const vri_variable *variable)
{
    const vri_column *column = variable->column;
    return (vri_axis){
        .title = column && column->label ? column->label : variable->name,
        .meaning = column ? column->meaning : VRI_PLAIN_NUMBER,
    };
}

vr_chart *vri_draw_scatter(vr_report *report, const char *name, const char *title, vri_axis x_axis,
                           vri_axis y_axis, const double *x, const double *y, size_t n)
{
    vr_chart *chart = vri_report_add_chart(report, name, title, x_axis, y_axis);
    vri_chart_add(report, chart, (vri_layer){.mark = VR_MARK_POINTS, .count = n, .x = x, .y = y});
    return chart;
}

vri_axis vri_category_axis(vri_axis axis, const char *const *categories, size_t count)
{
    return (vri_axis){.title = axis.title, .categories = categories, .category_count = count};
}

double vri_named_cell(const vr_table *table, size_t row, const char *column)
{
    if (!table)
        return NAN;

    for (size_t j = 0; j < table->column_count; j++)
        if (strcmp(table->columns[j].name, column) == 0)
            return vr_table_number(table, row, j);
    return NAN;
}

vr_status vri_chart_is_optional(vr_status status)
{
    const bool must_stop = status == VR_ERROR_MEMORY || status == VR_ERROR_CANCELLED;
    return must_stop ? status : VR_OK;
}
