#include "report/render.h"

static void put_string(vri_writer *out, const char *before, const char *text)
{
    vri_write(out, before);
    vri_write(out, "\"");
    for (vri_span rest = vri_span_of(text); rest.length;) {
        const char *start = rest.start;
        const uint32_t point = vri_next_code_point(&rest);
        if (point == '"' || point == '\\')
            vri_write(out, "\\");
        if (vri_is_printable(point) && point != '<') /* so that it is safe inside <script> */
            vri_write_span(out, (vri_span){start, (size_t)(rest.start - start)});
        else
            vri_write_format(out, "\\u%04x", point == VRI_INVALID_UTF8 ? 0xFFFDU : (unsigned)point);
    }
    vri_write(out, "\"");
}

static void put_cell(vri_writer *out, const vr_table *table, size_t row, size_t column)
{
    const char *text = vr_table_text(table, row, column);
    const double x = vr_table_number(table, row, column);
    vri_write(out, column ? ", " : "");
    if (text || isinf(x))
        put_string(out, "", text ? text : x > 0 ? "inf" : "-inf");
    else
        vri_write(out, isnan(x) ? "null" : vri_number_exact(x).text);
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
        vri_write(out, i ? ",\n    [" : "\n    [");
        for (size_t j = 0; j < table->column_count; j++)
            put_cell(out, table, i, j);
        vri_write(out, "]");
    }
    vri_write(out, "]}");
}

vr_status vri_render_json(vr_context *ctx, const vr_report *report, vri_writer *out)
{
    put_string(out, "{\"procedure\": ", report->procedure);
    for (size_t i = 0; i < report->by_count; i++) {
        put_string(out, i ? ", " : ",\n \"by\": {", report->by_names[i]);
        put_string(out, ": ", report->by_values[i]);
    }
    vri_write(out, report->by_count ? "}" : "");
    vri_write(out, report->group_count ? ",\n \"groups\": [\n" : ",\n \"tables\": {");
    for (size_t i = 0; i < report->group_count; i++) {
        vri_write(out, i ? "," : "");
        VRI_TRY(vri_render_json(ctx, report->groups[i], out));
    }
    for (size_t i = 0; i < report->table_count; i++) {
        vri_write(out, i ? "," : "");
        put_table(out, report->tables[i]);
    }
    vri_write(out, report->group_count ? "],\n \"notes\": [" : "},\n \"notes\": [");
    for (size_t i = 0; i < report->note_count; i++) {
        put_string(out, i ? ",\n  {\"code\": " : "\n  {\"code\": ", report->notes[i].code);
        put_string(out, ", \"text\": ", report->notes[i].text);
        vri_write(out, "}");
    }
    vri_write(out, "]}\n");
    return VR_OK;
}
