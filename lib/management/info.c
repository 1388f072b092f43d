/* The dictionary as a report. */
#include "management/management.h"

typedef struct variable_row {
    const char *label, *type, *level, *format, *missing_codes;
    double n, missing;
} variable_row;

#define COLUMN(field, heading, kind) VRI_COLUMN(variable_row, field, heading, kind)
static const vri_table variable_table =
    VRI_TABLE("variables", "Variables", COLUMN(type, "Type", VRI_WORDS),
              COLUMN(n, "Valid", VRI_COUNT), COLUMN(missing, "Missing", VRI_COUNT),
              COLUMN(level, "Level", VRI_WORDS), COLUMN(format, "Format", VRI_WORDS),
              COLUMN(missing_codes, "Missing codes", VRI_WORDS), COLUMN(label, "Label", VRI_WORDS));

typedef struct label_row {
    const char *value, *label;
} label_row;

static const vri_table label_table =
    VRI_TABLE("value_labels", "Value labels", VRI_COLUMN(label_row, value, "Value", VRI_WORDS),
              VRI_COLUMN(label_row, label, "Label", VRI_WORDS));

typedef struct size_row {
    double rows, variables;
} size_row;

static const vri_table size_table =
    VRI_TABLE("size", "Size", VRI_COLUMN(size_row, rows, "Rows", VRI_COUNT),
              VRI_COLUMN(size_row, variables, "Variables", VRI_COUNT));

static const char *missing_codes_of(vr_report *report, const vri_column *c)
{
    enum { MOST_LISTED = 100 };
    const char *list = NULL;
    for (size_t i = 0; i < vri_min_size(c->missing_count, MOST_LISTED); i++) {
        const double low = c->missing[i].low, high = c->missing[i].high;
        vri_number_text from, to;
        list = vri_report_text(report, "%s%s%s%s%s", i ? list : "", i ? ", " : "",
                               low == -INFINITY ? "lo" : vri_value_text(c, low, &from),
                               low < high ? ".." : "",
                               low == high        ? ""
                               : high == INFINITY ? "hi"
                                                  : vri_value_text(c, high, &to));
    }
    return c->missing_count > MOST_LISTED ? vri_report_text(report, "%s and more", list) : list;
}

static void describe_variable(const vr_dataset *data, size_t j, vr_report *report)
{
    static const char *const types[] = {"number", "date", "time", "date-time"};
    static const char *const levels[] = {NULL, "nominal", "ordinal", "scale"};
    static const char *const styles[] = {NULL, "fixed", "currency", "percent"};
    const vri_column *c = data->columns[j];
    variable_row row = {.label = c->label,
                        .type = c->is_text ? "text" : types[c->meaning],
                        .level = levels[c->level],
                        .missing_codes = missing_codes_of(report, c)};
    if (c->style && !c->is_text && !c->meaning)
        row.format = vri_report_text(report, "%s, %d decimal%s", styles[c->style], c->decimals,
                                     c->decimals == 1 ? "" : "s");
    for (size_t i = 0; i < data->rows; i++)
        row.missing += vr_dataset_is_missing(data, j, i);
    row.n = (double)data->rows - row.missing;
    vri_report_add_row(report, &variable_table, c->name, &row);
    for (size_t i = 0; i < c->label_count; i++) {
        vri_number_text room;
        const label_row label = {vri_value_text(c, c->labels[i].value, &room), c->labels[i].text};
        vri_report_add_row(report, &label_table, c->name, &label);
    }
    if (c->doubt)
        vri_report_note(report, "doubt", "Analyses will refuse '%s': %s.", c->name, c->doubt);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    (void)options;
    const vr_dataset *data = frame->data, *chosen;
    VRI_TRY(vri_select_variables(ctx, data, frame->text, &chosen));
    vri_report_add_row(report, &size_table, "",
                       &(size_row){(double)data->rows, (double)data->count});
    for (size_t i = 0; i < data->note_count; i++)
        vri_report_note(report, "reading", "%s", data->notes[i]);
    if (vr_dataset_weight(data))
        vri_report_lead(report, "weight", "Weighted by: %s", vr_dataset_weight(data));
    if (data->empty_line)
        vri_report_note(report, "reading",
                        "Empty rows were left out, the first on line %zu. If they are gaps in a "
                        "series, say empty_rows=yes.",
                        data->empty_line);
    for (size_t j = 0; j < chosen->count; j++)
        describe_variable(chosen, j, report);
    return VR_OK;
}

static const vri_options no_options = {sizeof(uint64_t), &(const vri_option){0}, 0};

const vri_procedure vri_info_procedure = {
    .name = "info",
    .title = "Dataset",
    .summary = "the variables, their labels, and how the file was read",
    .usage = VRI_SELECTION_USAGE,
    .options = &no_options,
    .shapes = VRI_OWN_FORMULA,
    .is_utility = true,
    .run = run};

vr_status vr_info(vr_context *ctx, const vr_dataset *data, const char *variables,
                  vr_report **report)
{
    return vri_analyse(ctx, &vri_info_procedure, data, variables, NULL, report);
}
