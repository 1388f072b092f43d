/* The report for a terminal. */
#include <string.h>

#include "report/render.h"

enum { PAGE_WIDTH = 100, INDENT = 2, GAP = 2 };

typedef struct shown_column {
    size_t index, width;
    vri_rounding rounding;
} shown_column;

static size_t width_of(const char *text)
{
    return vri_display_width(vri_span_of(text));
}

/* Spaces are owed until text follows them, so no line ends in any. */
static void put(vri_writer *out, size_t *owed, const char *text, size_t width, bool to_the_right)
{
    const size_t padding = width - vri_min_size(width, width_of(text));
    if (*text) {
        vri_write_repeated(out, ' ', *owed + (to_the_right ? padding : 0));
        vri_write_escaped(out, vri_span_of(text), NULL);
        *owed = to_the_right ? 0 : padding;
    } else {
        *owed += width;
    }
    *owed += GAP;
}

static void put_paragraph(vri_writer *out, const char *bullet, const char *text)
{
    size_t used = strlen(bullet);
    vri_write(out, bullet);
    vri_span rest = vri_span_of(text), word;
    for (bool first = true; vri_next_item(&rest, ' ', &word); first = false) {
        const size_t width = vri_display_width(word);
        const bool wraps = !first && used + 1 + width > PAGE_WIDTH;
        vri_write(out, wraps ? "\n  " : first ? "" : " ");
        used = (wraps ? INDENT : used + !first) + width;
        vri_write_escaped(out, word, NULL);
    }
    vri_write(out, "\n");
}

/* A row of the table, or for SIZE_MAX its headings. */
static void put_line(vri_writer *out, const vr_table *table, size_t row, size_t label_width,
                     const shown_column *columns, size_t count)
{
    size_t owed = INDENT;
    if (label_width)
        put(out, &owed, row == SIZE_MAX ? "" : table->labels[row], label_width, false);
    for (const shown_column *c = columns; c < columns + count; c++) {
        vri_number_text room;
        const char *text = row == SIZE_MAX
                               ? table->columns[c->index].heading
                               : vri_cell_display(table, row, c->index, c->rounding, &room);
        put(out, &owed, text, c->width, c->rounding.kind != VRI_WORDS);
    }
    vri_write(out, "\n");
}

/* One long row reads best as a list, with its points in line. */
static void put_list(vri_writer *out, const vr_table *table, const shown_column *columns,
                     size_t count)
{
    size_t heading_width = 0, whole_width = 0;
    for (int writing = 0; writing < 2; writing++)
        for (const shown_column *c = columns; c < columns + count; c++) {
            vri_number_text room;
            const char *heading = table->columns[c->index].heading;
            const char *text = vri_cell_display(table, 0, c->index, c->rounding, &room);
            const size_t whole = c->rounding.kind == VRI_WORDS ? 0 : strcspn(text, ".");
            heading_width = vri_max_size(heading_width, width_of(heading));
            whole_width = vri_max_size(whole_width, whole);
            if (!writing)
                continue;
            size_t owed = INDENT;
            put(out, &owed, heading, heading_width, false);
            owed += whole ? whole_width - whole : 0;
            put(out, &owed, text, 0, false);
            vri_write(out, "\n");
        }
}

static vr_status put_table(vr_context *ctx, vri_writer *out, const vr_table *table)
{
    shown_column *columns = VRI_SCRATCH(ctx, shown_column, table->column_count);
    VRI_ALLOCATED(columns);
    size_t count = 0, label_width = 0, total = INDENT;
    for (size_t i = 0; i < table->row_count; i++)
        label_width = vri_max_size(label_width, width_of(table->labels[i]));
    for (size_t j = 0; j < table->column_count; j++) {
        shown_column c = {j, width_of(table->columns[j].heading), vri_column_rounding(table, j)};
        vri_number_text room;
        for (size_t i = 0; i < table->row_count; i++)
            c.width =
                vri_max_size(c.width, width_of(vri_cell_display(table, i, j, c.rounding, &room)));
        if (!c.rounding.empty)
            columns[count++] = c, total += GAP + c.width;
    }

    const bool as_list = table->row_count == 1 && label_width + total > PAGE_WIDTH;
    vri_write(out, "\n");
    vri_write_escaped(out, vri_span_of(table->title), NULL);
    vri_write(out, as_list && label_width ? ": " : "");
    vri_write_escaped(out, vri_span_of(as_list ? table->labels[0] : ""), NULL);
    vri_write(out, "\n");
    if (as_list)
        put_list(out, table, columns, count);
    /* A wide table goes on in further panels. */
    for (size_t first = 0, last; !as_list && first < count; first = last) {
        size_t width = label_width + (label_width ? GAP : 0) + columns[first].width;
        for (last = first + 1;
             last < count && INDENT + width + GAP + columns[last].width <= PAGE_WIDTH; last++)
            width += GAP + columns[last].width;
        vri_write(out, first ? "\n" : "");
        put_line(out, table, SIZE_MAX, label_width, columns + first, last - first);
        vri_write_repeated(out, ' ', INDENT);
        vri_write_repeated(out, '-', width);
        vri_write(out, "\n");
        for (size_t i = 0; i < table->row_count; i++)
            put_line(out, table, i, label_width, columns + first, last - first);
    }
    return VR_OK;
}

static void put_title(vri_writer *out, const vr_report *report)
{
    size_t width = width_of(report->title);
    vri_write(out, report->title);
    for (size_t i = 0; i < report->by_count; i++) {
        const char *pieces[] = {i ? ", " : " for ", report->by_names[i], " = ",
                                report->by_values[i]};
        for (size_t k = 0; k < VRI_COUNT_OF(pieces); k++) {
            vri_write_escaped(out, vri_span_of(pieces[k]), NULL);
            width += width_of(pieces[k]);
        }
    }
    vri_write(out, "\n");
    vri_write_repeated(out, '=', width);
    vri_write(out, "\n");
}

vr_status vri_render_text(vr_context *ctx, const vr_report *report, vri_writer *out)
{
    if (!report->group_count)
        put_title(out, report);
    for (size_t i = 0; i < report->group_count; i++) {
        vri_write(out, i ? "\n" : "");
        VRI_TRY(vri_render_text(ctx, report->groups[i], out));
    }
    for (size_t i = 0; i < report->note_count; i++)
        if (report->notes[i].is_lead)
            put_paragraph(out, "", report->notes[i].text);
    for (size_t i = 0; i < report->table_count; i++)
        if (!report->tables[i]->for_programs)
            VRI_TRY(put_table(ctx, out, report->tables[i]));
    for (size_t i = 0, shown = 0; i < report->note_count; i++)
        if (!report->notes[i].is_lead) {
            vri_write(out, shown++ ? "" : "\nNotes\n");
            put_paragraph(out, "- ", report->notes[i].text);
        }
    return VR_OK;
}
