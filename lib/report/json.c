/* The report as JSON (RFC 8259), with every bit of each number. */
#include "report/render.h"

enum { REPLACEMENT_CHARACTER = 0xFFFD };

/* Writes some punctuation, and then the text as a string. */
static void put_string(vri_writer *out, const char *before, const char *text)
{
    vri_write(out, before);
    vri_write(out, "\"");

    vri_span rest = vri_span_of(text);
    while (rest.length) {
        const char *start = rest.start;
        const uint32_t point = vri_next_code_point(&rest);

        /* With '<' escaped, the whole is safe inside a <script> element. */
        if (point == VRI_INVALID_UTF8)
            vri_write_format(out, "\\u%04x", (unsigned)REPLACEMENT_CHARACTER);
        else if (!vri_is_printable(point) || point == '<')
            vri_write_format(out, "\\u%04x", (unsigned)point);
        else if (point == '"' || point == '\\')
            vri_write_format(out, "\\%c", (int)point);
        else
            vri_write_span(out, (vri_span){.start = start, .length = (size_t)(rest.start - start)});
    }
    vri_write(out, "\"");
}

/* JSON has no number for an infinity, so that is a string. */
static void put_cell(vri_writer *out, const vr_table *table, size_t row, size_t column)
{
    const char *text = vr_table_text(table, row, column);
    const double x = vr_table_number(table, row, column);

    if (text)
        put_string(out, "", text);
    else if (isinf(x))
        put_string(out, "", x > 0 ? "inf" : "-inf");
    else if (isnan(x))
        vri_write(out, "null");
    else
        vri_write(out, vri_number_exact(x).text);
}

static void put_row(vri_writer *out, const vr_table *table, size_t row)
{
    vri_write(out, "\n    [");
    for (size_t j = 0; j < table->column_count; j++) {
        if (j > 0)
            vri_write(out, ", ");
        put_cell(out, table, row, j);
    }
    vri_write(out, "]");
}

static void put_table(vri_writer *out, const vr_table *table)
{
    put_string(out, "\n  ", table->name);
    put_string(out, ": {\"title\": ", table->title);

    vri_write(out, ",\n   \"columns\": [");
    for (size_t j = 0; j < table->column_count; j++)
        put_string(out, j ? ", " : "", table->columns[j].name);

    vri_write(out, "],\n   \"rows\": [");
    for (size_t i = 0; i < table->row_count; i++)
        put_string(out, i ? ", " : "", table->labels[i]);

    vri_write(out, "],\n   \"data\": [");
    for (size_t i = 0; i < table->row_count; i++) {
        if (i > 0)
            vri_write(out, ",");
        put_row(out, table, i);
    }
    vri_write(out, "]}");
}

static void put_tables(vri_writer *out, const vr_report *report)
{
    vri_write(out, ",\n \"tables\": {");
    for (size_t i = 0; i < report->table_count; i++) {
        if (i > 0)
            vri_write(out, ",");
        put_table(out, report->tables[i]);
    }
    vri_write(out, "}");
}

static void put_by_values(vri_writer *out, const vr_report *group)
{
    vri_write(out, ",\n \"by\": {");
    for (size_t i = 0; i < group->by_count; i++) {
        put_string(out, i ? ", " : "", group->by_names[i]);
        put_string(out, ": ", group->by_values[i]);
    }
    vri_write(out, "}");
}

static void put_notes(vri_writer *out, const vr_report *report)
{
    vri_write(out, ",\n \"notes\": [");
    for (size_t i = 0; i < report->note_count; i++) {
        if (i > 0)
            vri_write(out, ",");
        put_string(out, "\n  {\"code\": ", report->notes[i].code);
        put_string(out, ", \"text\": ", report->notes[i].text);
        vri_write(out, "}");
    }
    vri_write(out, "]");
}

vr_status vri_render_json(vr_context *ctx, const vr_report *report, vri_writer *out)
{
    put_string(out, "{\"procedure\": ", report->procedure);
    if (report->by_count)
        put_by_values(out, report);

    /* A report with groups has no tables of its own. */
    if (report->group_count) {
        vri_write(out, ",\n \"groups\": [\n");
        for (size_t i = 0; i < report->group_count; i++) {
            if (i > 0)
                vri_write(out, ",");
            VRI_TRY(vri_render_json(ctx, report->groups[i], out));
        }
        vri_write(out, "]");
    } else {
        put_tables(out, report);
    }

    put_notes(out, report);
    vri_write(out, "}\n");
    return VR_OK;
}
