/* The report as one rectangle: a line for each cell or note, after any `by` variables. */
#include "report/render.h"

/* One line, apart from its group. */
typedef struct entry {
    const char *table;
    const char *row;
    const char *column;
    const char *value;
} entry;

static void put_field(vri_writer *out, const char *text, const char *after)
{
    vri_write_csv_text(out, text, ',');
    vri_write(out, after);
}

/* A report that is not a group leaves the `by` fields empty. */
static void put_entry(vri_writer *out, const vr_report *report, size_t by_count, entry line)
{
    for (size_t i = 0; i < by_count; i++)
        put_field(out, i < report->by_count ? report->by_values[i] : "", ",");

    put_field(out, line.table, ",");
    put_field(out, line.row, ",");
    put_field(out, line.column, ",");
    put_field(out, line.value, "\n");
}

static const char *exact_text(const vr_table *table, size_t row, size_t column,
                              vri_number_text *room)
{
    const char *text = vr_table_text(table, row, column);
    if (text)
        return text;

    const double x = vr_table_number(table, row, column);
    if (isnan(x))
        return "";

    *room = vri_number_exact(x);
    return room->text;
}

static void put_table(vri_writer *out, const vr_report *report, size_t by_count,
                      const vr_table *table)
{
    for (size_t i = 0; i < table->row_count; i++) {
        for (size_t j = 0; j < table->column_count; j++) {
            vri_number_text room;
            const entry line = {
                .table = table->name,
                .row = table->labels[i],
                .column = table->columns[j].name,
                .value = exact_text(table, i, j, &room),
            };
            put_entry(out, report, by_count, line);
        }
    }
}

static void put_report(vri_writer *out, const vr_report *report, size_t by_count)
{
    for (size_t t = 0; t < report->table_count; t++)
        put_table(out, report, by_count, report->tables[t]);

    for (size_t i = 0; i < report->note_count; i++) {
        const entry line = {
            .table = "notes",
            .row = report->notes[i].code,
            .column = "text",
            .value = report->notes[i].text,
        };
        put_entry(out, report, by_count, line);
    }
}

vr_status vri_render_csv(vr_context *ctx, const vr_report *report, vri_writer *out)
{
    (void)ctx;

    /* All groups have the same `by` variables. */
    const vr_report *first = report->group_count ? report->groups[0] : report;
    for (size_t i = 0; i < first->by_count; i++)
        put_field(out, first->by_names[i], ",");
    vri_write(out, "table,row,column,value\n");

    for (size_t i = 0; i < report->group_count; i++)
        put_report(out, report->groups[i], first->by_count);
    put_report(out, report, first->by_count);
    return VR_OK;
}
