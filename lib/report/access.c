/* The getters of a finished report. Each accepts NULL, and a place past the last. */
#include "report/report.h"

const vr_table *vr_report_table(const vr_report *report, const char *name)
{
    return report && name ? vri_report_find(report, name) : NULL;
}

const vr_table *vr_report_table_at(const vr_report *report, size_t place)
{
    return report && place < report->table_count ? report->tables[place] : NULL;
}

const char *vr_report_note_code(const vr_report *report, size_t place)
{
    return report && place < report->note_count ? report->notes[place].code : NULL;
}

const char *vr_report_note_text(const vr_report *report, size_t place)
{
    return report && place < report->note_count ? report->notes[place].text : NULL;
}

const vr_report *vr_report_group(const vr_report *report, size_t place)
{
    return report && place < report->group_count ? report->groups[place] : NULL;
}

const char *vr_report_group_variable(const vr_report *group, size_t place)
{
    return group && place < group->by_count ? group->by_names[place] : NULL;
}

const char *vr_report_group_value(const vr_report *group, size_t place)
{
    return group && place < group->by_count ? group->by_values[place] : NULL;
}

const char *vr_table_name(const vr_table *table)
{
    return table ? table->name : NULL;
}

const char *vr_table_title(const vr_table *table)
{
    return table ? table->title : NULL;
}

const char *vr_table_row_label(const vr_table *table, size_t row)
{
    return table && row < table->row_count ? table->labels[row] : NULL;
}

const char *vr_table_column_name(const vr_table *table, size_t column)
{
    return table && column < table->column_count ? table->columns[column].name : NULL;
}

size_t vr_table_rows(const vr_table *table)
{
    return table ? table->row_count : 0;
}

static bool has_cell(const vr_table *table, size_t row, size_t column)
{
    return table && row < table->row_count && column < table->column_count;
}

static bool holds_text(const vr_table *table, size_t column)
{
    return table->columns[column].kind == VRI_WORDS;
}

static const vri_cell *cell_at(const vr_table *table, size_t row, size_t column)
{
    return &table->cells[row * table->column_count + column];
}

double vr_table_number(const vr_table *table, size_t row, size_t column)
{
    if (!has_cell(table, row, column) || holds_text(table, column))
        return NAN;
    return cell_at(table, row, column)->number;
}

const char *vr_table_text(const vr_table *table, size_t row, size_t column)
{
    if (!has_cell(table, row, column) || !holds_text(table, column))
        return NULL;
    return cell_at(table, row, column)->text;
}

int vr_table_get_numbers(const vr_table *table, size_t column, double *values)
{
    if (!table || column >= table->column_count || holds_text(table, column))
        return 0;
    if (table->row_count && !values)
        return 0;

    for (size_t row = 0; row < table->row_count; row++)
        values[row] = cell_at(table, row, column)->number;
    return 1;
}
