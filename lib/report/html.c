/* The report as one page, with no script and nothing to fetch. */
#include "report/chart.h"
#include "report/render.h"

/* A table of one row that is wider than this is turned on its side. */
enum { MOST_COLUMNS_FOR_ONE_ROW = 5 };

/* The page as far as its <title>. */
static const char page_start[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<style>\n"
    "body { font: 15px/1.45 Helvetica, Arial, sans-serif; color: #222; background: #fff;\n"
    "  max-width: 62rem; margin: 2rem auto; padding: 0 1rem }\n"
    "h1 { font-size: 1.6rem; margin-bottom: .5rem }\n"
    "h2 { font-size: 1.05rem; margin: 1.8rem 0 .4rem; break-after: avoid }\n"
    "p { margin: .2rem 0; overflow-wrap: anywhere }\n"
    ".table { overflow-x: auto }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums; border: solid #222;\n"
    "  border-width: 1.5px 0 }\n"
    "th, td { padding: .2rem .65rem; text-align: right }\n"
    "td { white-space: nowrap }\n"
    "thead th { border-bottom: 1px solid #222; vertical-align: bottom }\n"
    "tbody th, .words { text-align: left; font-weight: normal; white-space: normal }\n"
    "tbody tr:nth-child(even) { background: #f4f5f7 }\n"
    ".charts { display: flex; flex-wrap: wrap; gap: 1rem }\n"
    "svg { width: calc(50% - .5rem); min-width: 18rem; height: auto }\n"
    "tr, svg { break-inside: avoid }\n"
    "@media print { body { font-size: 11px; margin: 0 } .table { overflow: visible } }\n"
    "</style>\n";

/* Writes the user's text, escaped, between two pieces of markup. */
static void put_escaped(vri_writer *out, const char *before, const char *text, const char *after)
{
    vri_write(out, before);
    vri_write_markup_text(out, vri_span_of(text));
    vri_write(out, after);
}

static void put_cell(vri_writer *out, const vr_table *table, size_t row, size_t column,
                     vri_rounding rounding)
{
    const char *tag = rounding.kind == VRI_WORDS ? "<td class=\"words\">" : "<td>";
    vri_number_text room;
    put_escaped(out, tag, vri_cell_display(table, row, column, rounding, &room), "</td>");
}

/* The one row of a table, as a line for each column. */
static void put_list(vri_writer *out, const vr_table *table, const vri_rounding *roundings)
{
    vri_write(out, "<tbody>\n");
    for (size_t j = 0; j < table->column_count; j++) {
        if (roundings[j].empty)
            continue;

        put_escaped(out, "<tr><th scope=\"row\">", table->columns[j].heading, "</th>");
        put_cell(out, table, 0, j, roundings[j]);
        vri_write(out, "</tr>\n");
    }
    vri_write(out, "</tbody>");
}

static void put_headings(vri_writer *out, const vr_table *table, const vri_rounding *roundings)
{
    vri_write(out, "<thead><tr><td></td>");
    for (size_t j = 0; j < table->column_count; j++) {
        if (roundings[j].empty)
            continue;

        const bool holds_words = roundings[j].kind == VRI_WORDS;
        const char *tag = holds_words ? "<th style=\"text-align: left\">" : "<th>";
        put_escaped(out, tag, table->columns[j].heading, "</th>");
    }
    vri_write(out, "</tr></thead>\n");
}

static void put_rows(vri_writer *out, const vr_table *table, const vri_rounding *roundings)
{
    vri_write(out, "<tbody>\n");
    for (size_t i = 0; i < table->row_count; i++) {
        put_escaped(out, "<tr><th scope=\"row\">", table->labels[i], "</th>");
        for (size_t j = 0; j < table->column_count; j++)
            if (!roundings[j].empty)
                put_cell(out, table, i, j, roundings[j]);
        vri_write(out, "</tr>\n");
    }
    vri_write(out, "</tbody>");
}

static vr_status put_table(vr_context *ctx, vri_writer *out, const vr_table *table)
{
    vri_rounding *roundings = VRI_SCRATCH(ctx, vri_rounding, table->column_count);
    VRI_ALLOCATED(roundings);
    for (size_t j = 0; j < table->column_count; j++)
        roundings[j] = vri_column_rounding(table, j);

    put_escaped(out, "<h2>", table->title, "</h2>\n");
    vri_write(out, "<div class=\"table\"><table>\n");

    const bool is_one_unlabelled_row = table->row_count == 1 && table->labels[0][0] == '\0';
    if (is_one_unlabelled_row && table->column_count > MOST_COLUMNS_FOR_ONE_ROW) {
        put_list(out, table, roundings);
    } else {
        put_headings(out, table, roundings);
        put_rows(out, table, roundings);
    }

    vri_write(out, "</table></div>\n");
    return VR_OK;
}

/* A group of `by` is named after the title: "Title for a = 1, b = 2". */
static void put_title(vri_writer *out, const vr_report *report)
{
    put_escaped(out, "<h1>", report->title, "");
    for (size_t i = 0; i < report->by_count; i++) {
        const char *joiner = i == 0 ? " for " : ", ";
        put_escaped(out, joiner, report->by_names[i], " = ");
        put_escaped(out, "", report->by_values[i], "");
    }

    if (report->group_count)
        vri_write(out, " for all groups");
    vri_write(out, "</h1>\n");
}

/* The notes that come before the tables. */
static void put_leads(vri_writer *out, const vr_report *report)
{
    for (size_t i = 0; i < report->note_count; i++)
        if (report->notes[i].is_lead)
            put_escaped(out, "<p>", report->notes[i].text, "</p>\n");
}

static void put_notes(vri_writer *out, const vr_report *report)
{
    if (!vri_has_notes_below(report))
        return;

    vri_write(out, "<h2>Notes</h2>\n<ul>\n");
    for (size_t i = 0; i < report->note_count; i++)
        if (!report->notes[i].is_lead)
            put_escaped(out, "<li>", report->notes[i].text, "</li>\n");
    vri_write(out, "</ul>\n");
}

static vr_status put_charts(vr_context *ctx, vri_writer *out, const vr_report *report)
{
    if (!report->chart_count)
        return VR_OK;

    vri_write(out, "<h2>Charts</h2>\n<div class=\"charts\">\n");
    for (size_t i = 0; i < report->chart_count; i++)
        VRI_TRY(vri_render_svg(ctx, report->charts[i], out));
    vri_write(out, "</div>\n");
    return VR_OK;
}

static vr_status put_report(vr_context *ctx, vri_writer *out, const vr_report *report)
{
    for (size_t i = 0; i < report->group_count; i++)
        VRI_TRY(put_report(ctx, out, report->groups[i]));

    /* After its groups, a report needs a title only for the charts that compare them. */
    if (report->group_count == 0 || report->chart_count > 0)
        put_title(out, report);

    put_leads(out, report);

    for (size_t i = 0; i < report->table_count; i++)
        if (!report->tables[i]->for_programs)
            VRI_TRY(put_table(ctx, out, report->tables[i]));

    put_notes(out, report);
    return put_charts(ctx, out, report);
}

vr_status vri_render_html(vr_context *ctx, const vr_report *report, vri_writer *out)
{
    vri_write(out, page_start);
    put_escaped(out, "<title>", report->title, "</title>\n</head>\n<body>\n");

    VRI_TRY(put_report(ctx, out, report));

    vri_write(out, "</body>\n</html>\n");
    return VR_OK;
}
