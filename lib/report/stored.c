/* Saves and loads a report's tables and notes, and copies loaded ones into a new report. */
#include "report/stored.h"

/* Cells are held by rows, and saved by columns. */
static vr_status store_column(vri_store *store, vr_table *table, size_t j)
{
    vri_table_column *column = &table->columns[j];
    VRI_TRY(vri_store_text(store, "name", &column->name));
    VRI_TRY(vri_store_text(store, "heading", &column->heading));

    int32_t kind = (int32_t)column->kind;
    VRI_TRY(vri_store_integer(store, "shown_as", &kind, 0, VRI_WORDS));
    if (store->loading)
        column->kind = (vri_kind)kind;

    vri_cell no_cell = {0};
    vri_cell *top = table->row_count ? &table->cells[j] : &no_cell;
    const size_t stride = table->column_count * sizeof *top;

    if (kind == VRI_WORDS)
        return vri_store_spaced_texts(store, "cells", &top->text, table->row_count, stride);
    return vri_store_spaced_numbers(store, "cells", &top->number, table->row_count, stride);
}

static vr_status store_table(vri_store *store, vr_table *table)
{
    VRI_TRY(vri_store_text(store, "name", &table->name));
    VRI_TRY(vri_store_text(store, "title", &table->title));
    VRI_TRY(vri_store_flag(store, "for_programs", &table->for_programs));

    VRI_TRY(vri_store_count(store, "rows", &table->row_count, 0, INT32_MAX));
    VRI_TRY(vri_store_texts(store, "labels", &table->labels, table->row_count));
    VRI_TRY(VRI_STORE_LIST(store, "columns", table->columns, table->column_count));

    size_t cell_count = table->row_count * table->column_count;
    VRI_TRY(VRI_STORE_LIST(store, "cell_count", table->cells, cell_count));

    /* In doubles, because the product of forged counts may wrap round. */
    const double cells_needed = (double)table->row_count * (double)table->column_count;
    VRI_TRY(vri_store_require(store, "cell_count", (double)cell_count == cells_needed));

    for (size_t j = 0; j < table->column_count; j++)
        VRI_TRY(store_column(store, table, j));
    return VR_OK;
}

static vr_status store_note(vri_store *store, vri_note *note)
{
    VRI_TRY(vri_store_text(store, "code", &note->code));
    VRI_TRY(vri_store_text(store, "text", &note->text));
    return vri_store_flag(store, "is_lead", &note->is_lead);
}

vr_status vri_store_report(vri_store *store, vr_report *report)
{
    VRI_TRY(
        vri_store_list(store, "tables", &report->tables, &report->table_count, sizeof(vr_table *)));

    for (size_t t = 0; t < report->table_count; t++) {
        if (store->loading)
            report->tables[t] = VRI_NEW(store->ctx, store->pool, vr_table, 1);
        VRI_ALLOCATED(report->tables[t]);
        VRI_TRY(store_table(store, report->tables[t]));
    }

    VRI_TRY(VRI_STORE_LIST(store, "notes", report->notes, report->note_count));
    for (size_t i = 0; i < report->note_count; i++)
        VRI_TRY(store_note(store, &report->notes[i]));
    return VR_OK;
}

static void append_row(vr_report *report, vr_table *table, const vr_table *from, size_t row)
{
    vri_cell *cells = vri_table_add_row(report, table, from->labels[row]);
    if (!cells)
        return;

    for (size_t j = 0; j < from->column_count; j++) {
        cells[j] = from->cells[row * from->column_count + j];
        if (from->columns[j].kind == VRI_WORDS && cells[j].text)
            cells[j].text = vri_report_text(report, "%s", cells[j].text);
    }
}

static void append_table(vr_report *report, const vr_table *from)
{
    vr_table *table = vri_report_add_table(report, from->name, from->title);
    if (!table)
        return;
    table->for_programs = from->for_programs;

    for (size_t j = 0; j < from->column_count; j++) {
        const vri_table_column *column = &from->columns[j];
        vri_table_add_column(report, table, column->name, column->heading, column->kind);
    }

    for (size_t i = 0; i < from->row_count; i++)
        append_row(report, table, from, i);
}

static void append_note(vr_report *report, const vri_note *note)
{
    /* A code is usually a constant, so adding a note does not copy it. */
    const char *code = vri_report_text(report, "%s", note->code);

    if (note->is_lead)
        vri_report_lead(report, code, "%s", note->text);
    else
        vri_report_note(report, code, "%s", note->text);
}

void vri_report_append(vr_report *report, const vr_report *other)
{
    for (size_t t = 0; t < other->table_count; t++)
        append_table(report, other->tables[t]);

    for (size_t i = 0; i < other->note_count; i++)
        append_note(report, &other->notes[i]);
}
