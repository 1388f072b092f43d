/* The report as one rectangle: a line for each cell or note, after any `by` variables. */
#include "report/render.h"

static void put_cells(vri_writer *out, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        vri_write_csv_text(out, cells[i], ',');
        vri_write(out, ",");
    }
}

/* A report that is not a group leaves the `by` cells empty. */
static void put_line(vri_writer *out, const vr_report *report, size_t by_count,
                     const char *const place[3], const char *value)
{
    put_cells(out, report->by_values, report->by_count);
    vri_write_repeated(out, ',', by_count - report->by_count);
    put_cells(out, place, 3);
    vri_write_csv_text(out, value, ',');
    vri_write(out, "\n");
}

static void put_report(vri_writer *out, const vr_report *report, size_t by_count)
{
    for (size_t t = 0; t < report->table_count; t++) {
        const vr_table *table = report->tables[t];
        for (size_t i = 0; i < table->row_count; i++)
            for (size_t j = 0; j < table->column_count; j++) {
                const char *text = vr_table_text(table, i, j);
                const double x = vr_table_number(table, i, j);
                const char *place[] = {table->name, table->labels[i], table->columns[j].name};
                put_line(out, report, by_count, place,
                         text       ? text
                         : isnan(x) ? ""
                                    : vri_number_exact(x).text);
            }
    }
    for (size_t i = 0; i < report->note_count; i++) {
        const char *place[] = {"notes", report->notes[i].code, "text"};
        put_line(out, report, by_count, place, report->notes[i].text);
    }
}

vr_status vri_render_csv(vr_context *ctx, const vr_report *report, vri_writer *out)
{
    (void)ctx;
    const vr_report *first = report->group_count ? report->groups[0] : report;
    put_cells(out, first->by_names, first->by_count);
    vri_write(out, "table,row,column,value\n");
    for (size_t i = 0; i < report->group_count; i++)
        put_report(out, report->groups[i], first->by_count);
    put_report(out, report, first->by_count);
    return VR_OK;
}
