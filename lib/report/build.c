/* Builds a report: its groups, notes and tables. After a failed allocation every call does nothing
 * more, and the report's status says why. */
#include <string.h>

#include "report/report.h"

/* Makes room in one of the report's arrays. False if that, or anything before it, has failed. */
#define HAS_ROOM(report, array, count)                                                             \
    is_sound_after(report, VRI_GROW((report)->ctx, &(report)->pool, array, count))

/* Keeps the first failure. */
static bool is_sound_after(vr_report *report, vr_status status)
{
    if (report->status == VR_OK)
        report->status = status;
    return report->status == VR_OK;
}

static void free_report(void *object)
{
    vr_report *report = object;
    if (!report)
        return;

    for (size_t i = 0; i < report->group_count; i++)
        vri_handle_free(report->groups[i]);
    vri_handle_free(report);
}

void vr_report_free(vr_report *report)
{
    free_report(report);
}

vr_status vri_report_new(vr_context *ctx, const char *procedure, const char *title, vr_report **out)
{
    vr_report *report = vri_handle_new(ctx, sizeof *report);
    VRI_ALLOCATED(report);

    /* The usual cleanup of a handle would miss the groups. */
    vri_keep(ctx, report);
    VRI_TRY(vri_defer(ctx, free_report, report));

    report->ctx = ctx;
    report->procedure = procedure;
    report->title = title;
    *out = report;
    return VR_OK;
}

/* Takes a text that has just been allocated, or that could not be. */
static const char *or_empty(vr_report *report, const char *text)
{
    if (text)
        return text;

    is_sound_after(report, VR_ERROR_MEMORY);
    return "";
}

static const char *copy_text(vr_report *report, const char *text)
{
    return or_empty(report, vri_text_copy(report->ctx, &report->pool, text));
}

static const char *format_text(vr_report *report, const char *format, va_list arguments)
{
    return or_empty(report, vri_vprint(report->ctx, &report->pool, format, arguments));
}

const char *vri_report_text(vr_report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text(report, format, arguments);
    va_end(arguments);

    return text;
}

vr_status vri_report_add_group(vr_report *report, const char *const *names,
                               const char *const *values, size_t count, vr_report **out)
{
    VRI_TRY(VRI_GROW(report->ctx, &report->pool, report->groups, report->group_count + 1));
    VRI_TRY(vri_report_new(report->ctx, report->procedure, report->title, out));

    vr_report *group = vri_keep(report->ctx, *out);
    report->groups[report->group_count++] = group;
    if (!HAS_ROOM(group, group->by_names, count) || !HAS_ROOM(group, group->by_values, count))
        return group->status;

    for (size_t i = 0; i < count; i++) {
        group->by_names[i] = copy_text(group, names[i]);
        group->by_values[i] = copy_text(group, values[i]);
    }
    group->by_count = count;
    return group->status;
}

static void add_note(vr_report *report, vri_note note)
{
    if (HAS_ROOM(report, report->notes, report->note_count + 1))
        report->notes[report->note_count++] = note;
}

void vri_report_lead(vr_report *report, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text(report, format, arguments);
    va_end(arguments);

    add_note(report, (vri_note){.code = code, .text = text, .is_lead = true});
}

void vri_report_note(vr_report *report, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text(report, format, arguments);
    va_end(arguments);

    add_note(report, (vri_note){.code = code, .text = text});
}

vr_table *vri_report_find(const vr_report *report, const char *name)
{
    for (size_t i = 0; i < report->table_count; i++)
        if (!strcmp(report->tables[i]->name, name))
            return report->tables[i];
    return NULL;
}

vr_table *vri_report_add_table(vr_report *report, const char *name, const char *title)
{
    vr_table *table = NULL;
    if (!HAS_ROOM(report, table, 1) || !HAS_ROOM(report, report->tables, report->table_count + 1))
        return NULL;

    table->name = copy_text(report, name);
    table->title = copy_text(report, title);
    report->tables[report->table_count++] = table;
    return table;
}

void vri_table_add_column(vr_report *report, vr_table *table, const char *name, const char *heading,
                          vri_kind kind)
{
    if (!table || !HAS_ROOM(report, table->columns, table->column_count + 1))
        return;

    table->columns[table->column_count++] = (vri_table_column){
        .name = copy_text(report, name),
        .heading = copy_text(report, heading),
        .kind = kind,
    };
}

vri_cell *vri_table_add_row(vr_report *report, vr_table *table, const char *label)
{
    if (!table)
        return NULL;

    const size_t row = table->row_count;
    if (!HAS_ROOM(report, table->labels, row + 1) ||
        !HAS_ROOM(report, table->cells, (row + 1) * table->column_count))
        return NULL;

    /* New room is zeroed, so the texts are NULL already. */
    vri_cell *cells = table->cells + row * table->column_count;
    for (size_t j = 0; j < table->column_count; j++)
        if (table->columns[j].kind != VRI_WORDS)
            cells[j].number = NAN;

    table->labels[row] = copy_text(report, label ? label : "");
    table->row_count++;
    return cells;
}

static vr_table *find_or_add_table(vr_report *report, const vri_table *layout)
{
    vr_table *table = vri_report_find(report, layout->name);
    if (table)
        return table;

    table = vri_report_add_table(report, layout->name, layout->title);
    for (size_t j = 0; j < layout->column_count; j++) {
        const vri_table_column *column = &layout->columns[j];
        vri_table_add_column(report, table, column->name, column->heading, column->kind);
    }
    return table;
}

static vri_cell cell_of_field(vr_report *report, const vri_table_column *column, const void *row)
{
    const void *field = (const char *)row + column->offset;
    if (column->kind != VRI_WORDS)
        return (vri_cell){.number = *(const double *)field};

    const char *text = *(const char *const *)field;
    return (vri_cell){.text = text ? copy_text(report, text) : NULL};
}

void vri_report_add_row(vr_report *report, const vri_table *layout, const char *label,
                        const void *row)
{
    vr_table *table = find_or_add_table(report, layout);
    vri_cell *cells = vri_table_add_row(report, table, label);
    if (!cells)
        return;

    const size_t columns = vri_min_size(layout->column_count, table->column_count);
    for (size_t j = 0; j < columns; j++)
        cells[j] = cell_of_field(report, &layout->columns[j], row);
}

static const char *label_or_number(const char *const *labels, size_t i, vri_number_text *room)
{
    return labels ? labels[i] : vri_value_name(NULL, (double)i + 1, room);
}

void vri_report_add_matrix(vr_report *report, const char *name, const char *title,
                           const char *const *row_labels, size_t rows,
                           const char *const *column_labels, size_t columns, const double *values,
                           vri_kind kind)
{
    vri_number_text room;
    vr_table *table = vri_report_add_table(report, name, title);

    for (size_t j = 0; j < columns; j++) {
        const char *label = label_or_number(column_labels, j, &room);
        vri_table_add_column(report, table, label, label, kind);
    }

    for (size_t i = 0; i < rows; i++) {
        vri_cell *cells = vri_table_add_row(report, table, label_or_number(row_labels, i, &room));
        for (size_t j = 0; cells && j < columns; j++)
            cells[j].number = values[i + j * rows];
    }
}

/* Dates and times are shown as text. */
static vri_kind kind_of_variable(const vri_column *variable)
{
    if (variable->is_text || variable->meaning)
        return VRI_WORDS;
    return variable->is_probability ? VRI_PROBABILITY : VRI_REAL;
}

static vri_cell cell_of_value(vr_report *report, const vri_column *variable, double value)
{
    if (kind_of_variable(variable) != VRI_WORDS)
        return (vri_cell){.number = value};
    if (isnan(value))
        return (vri_cell){.text = NULL};

    vri_number_text room;
    return (vri_cell){.text = copy_text(report, vri_value_name(variable, value, &room))};
}

void vri_report_add_dataset(vr_report *report, const char *name, const char *title,
                            const vr_dataset *data)
{
    const bool has_row_numbers = data->count && !strcmp(data->columns[0]->name, "row");
    const size_t first = has_row_numbers ? 1 : 0;
    vr_table *table = vri_report_add_table(report, name, title);

    for (size_t j = first; j < data->count; j++) {
        const vri_column *variable = data->columns[j];
        const char *heading = variable->label ? variable->label : variable->name;
        vri_table_add_column(report, table, variable->name, heading, kind_of_variable(variable));
    }

    for (size_t i = 0; i < data->rows; i++) {
        vri_number_text room;
        const double number = has_row_numbers ? data->columns[0]->values[i] : (double)i + 1;
        vri_cell *cells = vri_table_add_row(report, table, vri_value_name(NULL, number, &room));

        for (size_t j = first; cells && j < data->count; j++)
            cells[j - first] = cell_of_value(report, data->columns[j], data->columns[j]->values[i]);
    }
}

void vri_report_retitle(vr_report *report, const char *table, const char *column,
                        const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text(report, format, arguments);
    va_end(arguments);

    vr_table *found = vri_report_find(report, table);
    if (!found)
        return;

    if (!column) {
        found->title = text;
        return;
    }
    for (size_t j = 0; j < found->column_count; j++)
        if (!strcmp(found->columns[j].name, column))
            found->columns[j].heading = text;
}
