#include "report/render.h"

static const char *escape(char c)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\\\", ['`'] = "\\`",  ['*'] = "\\*",   ['_'] = "\\_", ['['] = "\\[",
        [']'] = "\\]",   ['|'] = "\\|",  ['~'] = "\\~",   ['#'] = "\\#", ['$'] = "\\$",
        ['<'] = "&lt;",  ['>'] = "&gt;", ['&'] = "&amp;", ['\n'] = " "};
    return escapes[(unsigned char)c];
}

static void put(vri_writer *out, const char *before, const char *text, const char *after)
{
    vri_write(out, before);
    vri_write_escaped(out, vri_span_of(text), escape);
    vri_write(out, after);
}

static vr_status put_table(vr_context *ctx, vri_writer *out, const vr_table *table)
{
    vri_rounding *roundings = VRI_SCRATCH(ctx, vri_rounding, table->column_count);
    VRI_ALLOCATED(roundings);
    put(out, "\n## ", table->title, "\n\n| |");
    for (size_t j = 0; j < table->column_count; j++) {
        roundings[j] = vri_column_rounding(table, j);
        if (!roundings[j].empty)
            put(out, " ", table->columns[j].heading, " |");
    }
    vri_write(out, "\n| --- |");
    for (size_t j = 0; j < table->column_count; j++)
        if (!roundings[j].empty)
            vri_write(out, roundings[j].kind == VRI_WORDS ? " --- |" : " ---: |");
    for (size_t i = 0; i < table->row_count; i++) {
        vri_number_text room;
        put(out, "\n| ", table->labels[i], " |");
        for (size_t j = 0; j < table->column_count; j++)
            if (!roundings[j].empty)
                put(out, " ", vri_cell_display(table, i, j, roundings[j], &room), " |");
    }
    vri_write(out, "\n");
    return VR_OK;
}

vr_status vri_render_markdown(vr_context *ctx, const vr_report *report, vri_writer *out)
{
    if (!report->group_count) {
        put(out, "# ", report->title, "");
        for (size_t i = 0; i < report->by_count; i++) {
            put(out, i ? ", " : " for ", report->by_names[i], " = ");
            put(out, "", report->by_values[i], "");
        }
        vri_write(out, "\n");
    }
    for (size_t i = 0; i < report->group_count; i++) {
        vri_write(out, i ? "\n" : "");
        VRI_TRY(vri_render_markdown(ctx, report->groups[i], out));
    }
    for (size_t i = 0; i < report->note_count; i++)
        if (report->notes[i].is_lead)
            put(out, "\n", report->notes[i].text, "\n");
    for (size_t i = 0; i < report->table_count; i++)
        if (!report->tables[i]->for_programs)
            VRI_TRY(put_table(ctx, out, report->tables[i]));
    for (size_t i = 0, shown = 0; i < report->note_count; i++)
        if (!report->notes[i].is_lead)
            put(out, shown++ ? "- " : "\n## Notes\n\n- ", report->notes[i].text, "\n");
    return VR_OK;
}
