/* What reports begin with: the formula, the rows used, the labels and the reference levels. */
#include <string.h>

#include "analysis/analysis.h"

/* Such as "Rows: 48 used; left out: 2 with missing values". */
static const char *rows_line(vr_report *report, const vri_row_counts *counts, double incomplete)
{
    const double left_out[] = {counts->missing, counts->filtered, counts->unweighted};
    const char *const reasons[] = {"with missing values", "by the filter", "of zero weight"};

    const char *list = "";
    for (size_t i = 0; i < VRI_COUNT_OF(reasons); i++) {
        const char *joint = *list ? "," : "; left out:";
        if (left_out[i] > 0)
            list = vri_report_text(report, "%s%s %.0f %s", list, joint, left_out[i], reasons[i]);
    }

    if (incomplete > 0)
        return vri_report_text(report, "Rows: %.0f, of which %.0f with missing values%s",
                               counts->used, incomplete, list);
    return vri_report_text(report, "Rows: %.0f used%s", counts->used,
                           *list ? list : ", none left out");
}

void vri_report_rows(vr_report *report, const char *formula, const vri_row_counts *counts,
                     double incomplete)
{
#define COLUMN(field, heading) VRI_COLUMN(vri_row_counts, field, heading, VRI_COUNT)
    const vri_table layout =
        VRI_TABLE("rows", "Rows", COLUMN(used, "Used"), COLUMN(missing, "Missing"),
                  COLUMN(filtered, "Filtered out"), COLUMN(unweighted, "Zero weight"));
#undef COLUMN

    vri_report_add_row(report, &layout, "", counts);
    if (report->status == VR_OK)
        vri_report_find(report, "rows")->for_programs = true;

    vri_report_lead(report, "formula", "Formula: %s", formula);
    vri_report_lead(report, "rows", "%s", rows_line(report, counts, incomplete));
}

void vri_recount_rows(vr_report *report, double observed)
{
    const vr_table *table = vri_report_find(report, "rows");
    if (report->status != VR_OK || !table)
        return;

    enum { USED, MISSING, FILTERED, UNWEIGHTED }; /* the columns of that table */
    vri_cell *cells = table->cells;
    const vri_row_counts counts = {
        .used = observed,
        .missing = cells[MISSING].number + (cells[USED].number - observed),
        .filtered = cells[FILTERED].number,
        .unweighted = cells[UNWEIGHTED].number,
    };
    cells[USED].number = counts.used;
    cells[MISSING].number = counts.missing;

    for (size_t i = 0; i < report->note_count; i++)
        if (!strcmp(report->notes[i].code, "rows"))
            report->notes[i].text = rows_line(report, &counts, 0);
}

/* Whether some term compares the levels of variable v with its first. */
static bool has_contrast(const vri_design *design, size_t v)
{
    for (size_t t = 0; t < design->term_count; t++) {
        const vri_design_column *column = &design->columns[design->terms[t].first];
        for (size_t k = 0; k < column->part_count; k++)
            if (column->parts[k].variable == v && column->parts[k].is_contrast)
                return true;
    }
    return false;
}

void vri_report_references(vr_report *report, const vri_design *design)
{
    for (size_t v = 0; v < design->variable_count; v++) {
        const vri_coding *variable = &design->variables[v];
        if (variable->is_factor && has_contrast(design, v))
            vri_report_note(report, "reference", "The reference level of %s is %s.", variable->name,
                            variable->levels.names[0]);
    }
}

/* Tables show short names, so the dictionary's labels are given once, above them. */
const char *vri_labels_of(vr_context *ctx, vri_pool *pool, const vri_formula *formula)
{
    enum { MOST_LABELS = 40 };
    const char *text = "";
    size_t shown = 0;

    for (size_t v = 0; text && v < formula->variable_count && shown < MOST_LABELS; v++) {
        const vri_column *column = formula->variables[v].column;
        if (!column || !column->label || !*column->label)
            continue;

        text = vri_print(ctx, pool, "%s%s%s = %s", text, shown ? "; " : "", column->name,
                         column->label);
        shown++;
    }
    return text;
}

void vri_report_labels(vr_report *report, const char *labels)
{
    if (*labels)
        vri_report_lead(report, "labels", "Labels: %s", labels);
}
