/* The dictionary as a report. */
#include "management/management.h"

typedef struct variable_row {
    const char *type;
    double n;
    double missing;
    const char *level;
    const char *format;
    const char *missing_codes;
    const char *label;
} variable_row;

#define COLUMN(field, heading, kind) VRI_COLUMN(variable_row, field, heading, kind)
static const vri_table variable_table =
    VRI_TABLE("variables", "Variables", COLUMN(type, "Type", VRI_WORDS),
              COLUMN(n, "Valid", VRI_COUNT), COLUMN(missing, "Missing", VRI_COUNT),
              COLUMN(level, "Level", VRI_WORDS), COLUMN(format, "Format", VRI_WORDS),
              COLUMN(missing_codes, "Missing codes", VRI_WORDS), COLUMN(label, "Label", VRI_WORDS));

typedef struct label_row {
    const char *value;
    const char *label;
} label_row;

static const vri_table label_table =
    VRI_TABLE("value_labels", "Value labels", VRI_COLUMN(label_row, value, "Value", VRI_WORDS),
              VRI_COLUMN(label_row, label, "Label", VRI_WORDS));

typedef struct size_row {
    double rows;
    double variables;
} size_row;

static const vri_table size_table =
    VRI_TABLE("size", "Size", VRI_COLUMN(size_row, rows, "Rows", VRI_COUNT),
              VRI_COLUMN(size_row, variables, "Variables", VRI_COUNT));

/* Such as 99, 1..5 or lo..0. */
static const char *range_text(vr_report *report, const vri_column *column, vri_missing_range range)
{
    vri_number_text low_room;
    const char *low = range.low == -INFINITY ? "lo" : vri_value_text(column, range.low, &low_room);
    if (range.low == range.high)
        return vri_report_text(report, "%s", low);

    vri_number_text high_room;
    const char *high =
        range.high == INFINITY ? "hi" : vri_value_text(column, range.high, &high_room);
    return vri_report_text(report, "%s..%s", low, high);
}

/* NULL if the column has none. */
static const char *missing_codes_of(vr_report *report, const vri_column *column)
{
    enum { MOST_LISTED = 100 };
    const char *list = NULL;

    for (size_t i = 0; i < vri_min_size(column->missing_count, MOST_LISTED); i++) {
        const char *range = range_text(report, column, column->missing[i]);
        list = list ? vri_report_text(report, "%s, %s", list, range) : range;
    }

    if (column->missing_count > MOST_LISTED)
        return vri_report_text(report, "%s and more", list);
    return list;
}

/* NULL unless the column is numbers with a style of their own. */
static const char *format_of(vr_report *report, const vri_column *column)
{
    static const char *const styles[] = {NULL, "fixed", "currency", "percent"};
    if (!column->style || column->is_text || column->meaning != VRI_PLAIN_NUMBER)
        return NULL;

    return vri_report_text(report, "%s, %d decimal%s", styles[column->style], column->decimals,
                           column->decimals == 1 ? "" : "s");
}

static void describe_variable(const vr_dataset *data, size_t j, vr_report *report)
{
    static const char *const types[] = {"number", "date", "time", "date-time"};
    static const char *const levels[] = {NULL, "nominal", "ordinal", "scale"};
    const vri_column *column = data->columns[j];

    size_t missing = 0;
    for (size_t i = 0; i < data->rows; i++)
        missing += isnan(column->values[i]) || vri_is_user_missing(column, column->values[i]);

    const variable_row row = {
        .type = column->is_text ? "text" : types[column->meaning],
        .n = (double)(data->rows - missing),
        .missing = (double)missing,
        .level = levels[column->level],
        .format = format_of(report, column),
        .missing_codes = missing_codes_of(report, column),
        .label = column->label,
    };
    vri_report_add_row(report, &variable_table, column->name, &row);

    for (size_t i = 0; i < column->label_count; i++) {
        vri_number_text room;
        const label_row label = {
            .value = vri_value_text(column, column->labels[i].value, &room),
            .label = column->labels[i].text,
        };
        vri_report_add_row(report, &label_table, column->name, &label);
    }

    if (column->read_problem)
        vri_report_note(report, "doubt", "Analyses will refuse '%s': %s.", column->name,
                        column->read_problem);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_dataset *data = frame->data;
    const vr_dataset *chosen;
    (void)options;
    VRI_TRY(vri_select_variables(ctx, data, frame->text, &chosen));

    const size_row size = {.rows = (double)data->rows, .variables = (double)data->count};
    vri_report_add_row(report, &size_table, "", &size);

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

static const vri_options no_options = {.size = sizeof(uint64_t), .rows = &(const vri_option){0}};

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
