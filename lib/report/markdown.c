/* The report as Markdown, with GitHub's tables. */
#include "report/render.h"

/* NULL for an ASCII character that Markdown gives no meaning. */
static const char *escape(char c)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\\\", ['`'] = "\\`",  ['*'] = "\\*",   ['_'] = "\\_", ['['] = "\\[",
        [']'] = "\\]",   ['|'] = "\\|",  ['~'] = "\\~",   ['#'] = "\\#", ['$'] = "\\$",
        ['<'] = "&lt;",  ['>'] = "&gt;", ['&'] = "&amp;", ['\n'] = " "};
    return escapes[(unsigned char)c];
}

/* Writes the user's text between two pieces of markup. */
static void put(vri_writer *out, const char *before, const char *text, const char *after)
{
    vri_write(out, before);
    vri_write_escaped(out, vri_span_of(text), escape);
    vri_write(out, after);
}

static void put_headings(vri_writer *out, const vr_table *table, const vri_rounding *roundings)
{
    vri_write(out, "| |");
    for (size_t j = 0; j < table->column_count; j++)
        if (!roundings[j].empty)
            put(out, " ", table->columns[j].heading, " |");
    vri_write(out, "\n");

    /* A colon aligns its column to the right. */
    vri_write(out, "| --- |");
    for (size_t j = 0; j < table->column_count; j++)
        if (!roundings[j].empty)
            vri_write(out, roundings[j].kind == VRI_WORDS ? " --- |" : " ---: |");
    vri_write(out, "\n");
}

static void put_row(vri_writer *out, const vr_table *table, size_t row,
                    const vri_rounding *roundings)
{
    put(out, "| ", table->labels[row], " |");
    for (size_t j = 0; j < table->column_count; j++) {
        vri_number_text room;
        if (!roundings[j].empty)
            put(out, " ", vri_cell_display(table, row, j, roundings[j], &room), " |");
    }
    vri_write(out, "\n");
}

static vr_status put_table(vr_context *ctx, vri_writer *out, const vr_table *table)
{
    vri_rounding *roundings = VRI_SCRATCH(ctx, vri_rounding, table->column_count);
    VRI_ALLOCATED(roundings);
    for (size_t j = 0; j < table->column_count; j++)
        roundings[j] = vri_column_rounding(table, j);

    put(out, "\n## ", table->title, "\n\n");
    put_headings(out, table, roundings);
    for (size_t i = 0; i < table->row_count; i++)
        put_row(out, table, i, roundings);
    return VR_OK;
}

static void put_title(vri_writer *out, const vr_report *report)
{
    put(out, "# ", report->title, "");
    for (size_t i = 0; i < report->by_count; i++) {
        put(out, i ? ", " : " for ", report->by_names[i], " = ");
        put(out, "", report->by_values[i], "");
    }
    vri_write(out, "\n");
}

static void put_notes(vri_writer *out, const vr_report *report)
{
    if (vri_has_notes_below(report))
        vri_write(out, "\n## Notes\n\n");

    for (size_t i = 0; i < report->note_count; i++)
        if (!report->notes[i].is_lead)
            put(out, "- ", report->notes[i].text, "\n");
}

vr_status vri_render_markdown(vr_context *ctx, const vr_report *report, vri_writer *out)
{
    if (!report->group_count)
        put_title(out, report);

    for (size_t i = 0; i < report->group_count; i++) {
        if (i > 0)
            vri_write(out, "\n");
        VRI_TRY(vri_render_markdown(ctx, report->groups[i], out));
    }

    for (size_t i = 0; i < report->note_count; i++)
        if (report->notes[i].is_lead)
            put(out, "\n", report->notes[i].text, "\n");

    for (size_t i = 0; i < report->table_count; i++)
        if (!report->tables[i]->for_programs)
            VRI_TRY(put_table(ctx, out, report->tables[i]));

    put_notes(out, report);
    return VR_OK;
}
