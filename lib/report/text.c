/* The report as plain text, laid out for a terminal. */
#include <string.h>

#include "report/render.h"

enum { PAGE_WIDTH = 100, INDENT = 2, GAP = 2 };

#define HEADINGS SIZE_MAX /* in place of a row's number */

typedef enum alignment { LEFT, RIGHT } alignment;

typedef struct shown_column {
    size_t place; /* in the table */
    size_t width;
    vri_rounding rounding;
} shown_column;

/* Some or all of the columns of a table that have anything in them. */
typedef struct panel {
    const vr_table *table;
    size_t label_width; /* 0 if no row has a label */
    const shown_column *columns;
    size_t count;
} panel;

/* Spaces are held back until text follows them, so that no line ends in any. */
typedef struct line {
    vri_writer *out;
    size_t pending_spaces;
} line;

static size_t width_of(const char *text)
{
    return vri_display_width(vri_span_of(text));
}

static void put_text(vri_writer *out, const char *text)
{
    vri_write_escaped(out, vri_span_of(text), NULL);
}

/* A text that is wider than its field is written whole. */
static void put_field(line *to, const char *text, size_t width, alignment side)
{
    const size_t padding = width - vri_min_size(width, width_of(text));
    if (side == RIGHT)
        to->pending_spaces += padding;

    if (*text) {
        vri_write_repeated(to->out, ' ', to->pending_spaces);
        put_text(to->out, text);
        to->pending_spaces = 0;
    }

    if (side == LEFT)
        to->pending_spaces += padding;
    to->pending_spaces += GAP;
}

/* Wraps at the spaces, and indents the lines after the first. */
static void put_paragraph(vri_writer *out, const char *bullet, const char *text)
{
    vri_span rest = vri_span_of(text);
    vri_span word;
    vri_next_item(&rest, ' ', &word);

    vri_write(out, bullet);
    vri_write_escaped(out, word, NULL);
    size_t used = strlen(bullet) + vri_display_width(word);

    while (vri_next_item(&rest, ' ', &word)) {
        const size_t width = vri_display_width(word);
        if (used + 1 + width > PAGE_WIDTH) {
            vri_write(out, "\n");
            vri_write_repeated(out, ' ', INDENT);
            used = INDENT;
        } else {
            vri_write(out, " ");
            used++;
        }

        vri_write_escaped(out, word, NULL);
        used += width;
    }
    vri_write(out, "\n");
}

static const char *text_at(const vr_table *table, size_t row, const shown_column *column,
                           vri_number_text *room)
{
    if (row == HEADINGS)
        return table->columns[column->place].heading;
    return vri_cell_display(table, row, column->place, column->rounding, room);
}

static void put_row(vri_writer *out, const panel *p, size_t row)
{
    line to = {.out = out, .pending_spaces = INDENT};
    if (p->label_width)
        put_field(&to, row == HEADINGS ? "" : p->table->labels[row], p->label_width, LEFT);

    for (size_t j = 0; j < p->count; j++) {
        const shown_column *column = &p->columns[j];
        const alignment side = column->rounding.kind == VRI_WORDS ? LEFT : RIGHT;

        vri_number_text room;
        put_field(&to, text_at(p->table, row, column, &room), column->width, side);
    }
    vri_write(out, "\n");
}

/* With a gap before each column. */
static size_t width_of_columns(const panel *p)
{
    size_t width = 0;
    for (size_t j = 0; j < p->count; j++)
        width += GAP + p->columns[j].width;
    return width;
}

/* From the first character of a line to the last. The panel has a column at least. */
static size_t width_of_panel(const panel *p)
{
    return p->label_width ? p->label_width + width_of_columns(p) : width_of_columns(p) - GAP;
}

static void put_panel(vri_writer *out, const panel *p)
{
    put_row(out, p, HEADINGS);

    vri_write_repeated(out, ' ', INDENT);
    vri_write_repeated(out, '-', width_of_panel(p));
    vri_write(out, "\n");

    for (size_t i = 0; i < p->table->row_count; i++)
        put_row(out, p, i);
}

/* The columns from `first` on that fit on the page, and one at least. */
static panel next_panel(const panel *whole, size_t first)
{
    panel part = *whole;
    part.columns += first;
    part.count = 1;

    size_t width = INDENT + width_of_panel(&part);
    while (first + part.count < whole->count) {
        width += GAP + part.columns[part.count].width;
        if (width > PAGE_WIDTH)
            break;
        part.count++;
    }
    return part;
}

static void put_panels(vri_writer *out, const panel *whole)
{
    size_t first = 0;
    while (first < whole->count) {
        if (first > 0)
            vri_write(out, "\n");

        const panel part = next_panel(whole, first);
        put_panel(out, &part);
        first += part.count;
    }
}

/* 0 for a column of text. */
static size_t width_before_point(const shown_column *column, const char *text)
{
    return column->rounding.kind == VRI_WORDS ? 0 : strcspn(text, ".");
}

/* The one row of a table, as a line for each column, with the decimal points aligned. */
static void put_list(vri_writer *out, const panel *p)
{
    vri_number_text room;
    size_t heading_width = 0;
    size_t most_before_point = 0;

    for (size_t j = 0; j < p->count; j++) {
        const shown_column *column = &p->columns[j];
        const char *heading = text_at(p->table, HEADINGS, column, &room);
        const char *text = text_at(p->table, 0, column, &room);

        heading_width = vri_max_size(heading_width, width_of(heading));
        most_before_point = vri_max_size(most_before_point, width_before_point(column, text));
    }

    for (size_t j = 0; j < p->count; j++) {
        const shown_column *column = &p->columns[j];
        line to = {.out = out, .pending_spaces = INDENT};
        put_field(&to, text_at(p->table, HEADINGS, column, &room), heading_width, LEFT);

        const char *text = text_at(p->table, 0, column, &room);
        const size_t before_point = width_before_point(column, text);
        if (before_point)
            to.pending_spaces += most_before_point - before_point;

        put_field(&to, text, 0, LEFT);
        vri_write(out, "\n");
    }
}

static shown_column measure_column(const vr_table *table, size_t place)
{
    shown_column column = {
        .place = place,
        .width = width_of(table->columns[place].heading),
        .rounding = vri_column_rounding(table, place),
    };

    for (size_t i = 0; i < table->row_count; i++) {
        vri_number_text room;
        column.width = vri_max_size(column.width, width_of(text_at(table, i, &column, &room)));
    }
    return column;
}

static vr_status measure_table(vr_context *ctx, const vr_table *table, panel *whole)
{
    shown_column *columns = VRI_SCRATCH(ctx, shown_column, table->column_count);
    VRI_ALLOCATED(columns);
    *whole = (panel){.table = table, .columns = columns};

    for (size_t i = 0; i < table->row_count; i++)
        whole->label_width = vri_max_size(whole->label_width, width_of(table->labels[i]));

    for (size_t j = 0; j < table->column_count; j++) {
        const shown_column column = measure_column(table, j);
        if (!column.rounding.empty)
            columns[whole->count++] = column;
    }
    return VR_OK;
}

/* A table that is too wide goes on in further panels; but one long row reads best as a list. */
static vr_status put_table(vr_context *ctx, vri_writer *out, const vr_table *table)
{
    panel whole;
    VRI_TRY(measure_table(ctx, table, &whole));
    const bool is_too_wide = INDENT + whole.label_width + width_of_columns(&whole) > PAGE_WIDTH;
    const bool as_list = table->row_count == 1 && is_too_wide;

    vri_write(out, "\n");
    put_text(out, table->title);
    if (as_list && whole.label_width) {
        vri_write(out, ": ");
        put_text(out, table->labels[0]);
    }
    vri_write(out, "\n");

    if (as_list)
        put_list(out, &whole);
    else
        put_panels(out, &whole);
    return VR_OK;
}

/* Writes the text, and returns its width. */
static size_t put_measured(vri_writer *out, const char *text)
{
    put_text(out, text);
    return width_of(text);
}

static void put_title(vri_writer *out, const vr_report *report)
{
    size_t width = put_measured(out, report->title);
    for (size_t i = 0; i < report->by_count; i++) {
        width += put_measured(out, i ? ", " : " for ");
        width += put_measured(out, report->by_names[i]);
        width += put_measured(out, " = ");
        width += put_measured(out, report->by_values[i]);
    }

    vri_write(out, "\n");
    vri_write_repeated(out, '=', width);
    vri_write(out, "\n");
}

static void put_notes(vri_writer *out, const vr_report *report)
{
    if (vri_has_notes_below(report))
        vri_write(out, "\nNotes\n");

    for (size_t i = 0; i < report->note_count; i++)
        if (!report->notes[i].is_lead)
            put_paragraph(out, "- ", report->notes[i].text);
}

vr_status vri_render_text(vr_context *ctx, const vr_report *report, vri_writer *out)
{
    if (!report->group_count)
        put_title(out, report);

    for (size_t i = 0; i < report->group_count; i++) {
        if (i > 0)
            vri_write(out, "\n");
        VRI_TRY(vri_render_text(ctx, report->groups[i], out));
    }

    for (size_t i = 0; i < report->note_count; i++)
        if (report->notes[i].is_lead)
            put_paragraph(out, "", report->notes[i].text);

    for (size_t i = 0; i < report->table_count; i++)
        if (!report->tables[i]->for_programs)
            VRI_TRY(put_table(ctx, out, report->tables[i]));

    put_notes(out, report);
    return VR_OK;
}
