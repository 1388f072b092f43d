/* What the forms of a report share. */
#ifndef VRI_RENDER_H
#define VRI_RENDER_H

#include "core/writer.h"
#include "report/report.h"

/* How one column's numbers are rounded for people. */
typedef struct vri_rounding {
    vri_kind kind;
    int decimals;
    bool empty; /* no cell has a value, so the column need not be shown */
} vri_rounding;

vri_rounding vri_column_rounding(const vr_table *table, size_t column);

/* A cell for people: its text, its number in `room`, or "" if it is undefined. */
const char *vri_cell_display(const vr_table *table, size_t row, size_t column,
                             vri_rounding rounding, vri_number_text *room);

/* Whether any note is not a lead. */
static inline bool vri_has_notes_below(const vr_report *report)
{
    for (size_t i = 0; i < report->note_count; i++)
        if (!report->notes[i].is_lead)
            return true;
    return false;
}

vr_status vri_render_text(vr_context *ctx, const vr_report *report, vri_writer *out);
vr_status vri_render_markdown(vr_context *ctx, const vr_report *report, vri_writer *out);
vr_status vri_render_json(vr_context *ctx, const vr_report *report, vri_writer *out);
vr_status vri_render_html(vr_context *ctx, const vr_report *report, vri_writer *out);
vr_status vri_render_csv(vr_context *ctx, const vr_report *report, vri_writer *out);

#endif
