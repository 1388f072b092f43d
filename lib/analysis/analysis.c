/* From a request to its report: checks the formula and options, chooses the rows, runs the analysis
 * and adds what every report says. */
#include "analysis/analysis.h"

#include <string.h>

#include "analysis/reading_notes.h"

/* All the vri_shapes that a formula fits. */
static unsigned shapes_of(const vri_formula *formula)
{
    const bool has_one_response = formula->response_count == 1;
    if (!formula->has_tilde) {
        const bool is_pair = formula->response_count == 2;
        return VRI_LIST | (has_one_response ? VRI_ONE : 0) | (is_pair ? VRI_PAIR : 0);
    }

    const bool has_one_predictor =
        formula->intercept && formula->term_count == 1 && formula->terms[0].order == 1;
    unsigned shapes = VRI_LIST_MODEL;
    if (has_one_response)
        shapes |= VRI_MODEL;
    if (has_one_predictor)
        shapes |= VRI_LIST_BY_ONE;
    if (has_one_response && has_one_predictor)
        shapes |= VRI_ONE_BY_ONE;
    return shapes;
}

/* Adds the variables that the options name. */
static vr_status add_extras(vr_context *ctx, const vri_options *table, const void *options,
                            vri_frame *frame)
{
    for (size_t i = 0; i < table->count; i++) {
        const vri_option *option = &table->rows[i];
        const char *text = vri_option_text(table, options, option->name);

        if (text && option->type == VRI_OPTION_VARIABLE)
            VRI_TRY(vri_frame_add_extra(ctx, frame, option->name, text));
        if (text && option->type == VRI_OPTION_VARIABLES)
            VRI_TRY(vri_frame_add_extras(ctx, frame, option->name, text));
    }
    return VR_OK;
}

const char *vri_never_needs_rows(const void *options)
{
    (void)options;
    return NULL;
}

/* The name of the procedure or option that sums cannot serve; or NULL. */
static const char *what_needs_rows(const vri_procedure *procedure, const void *options)
{
    static const char *const row_options[] = {"filter", "weights", "frequencies"};
    if (!procedure->needs_rows)
        return procedure->name;

    const char *option = procedure->needs_rows(options);
    for (size_t i = 0; !option && i < VRI_COUNT_OF(row_options); i++)
        if (vri_option_text(procedure->options, options, row_options[i]))
            option = row_options[i];
    return option;
}

static vr_status check_sums(vr_context *ctx, const vri_procedure *procedure, const void *options,
                            const vri_sums *sums)
{
    const char *needs_rows = what_needs_rows(procedure, options);
    if (needs_rows)
        return vri_refuse_without_rows(ctx, sums, needs_rows);

    if (sums->weighted && !vri_option_find(procedure->options, vri_span_of("weights")))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%s takes no weights, but these sums have them",
                        procedure->name);
    return VR_OK;
}

/* A file does not say whether its weights are counts or come from a survey, so the user must. */
static vr_status check_file_weight(vr_context *ctx, const vri_options *table, const void *options,
                                   const vr_dataset *data)
{
    static const char *const weighting[] = {"sampling_weights", "frequencies", "weights"};
    const char *advice = NULL;

    for (size_t i = 0; i < VRI_COUNT_OF(weighting); i++) {
        if (vri_option_text(table, options, weighting[i]))
            return VR_OK;

        const vri_option *option = vri_option_find(table, vri_span_of(weighting[i]));
        if (!advice && option && option->type == VRI_OPTION_VARIABLE)
            advice = weighting[i];
    }
    return vri_require_unweighted(ctx, data, advice);
}

/* Lets the procedure put sums in place of the frame's data. They keep the notes on the file. */
static vr_status summarise(vr_context *ctx, const vri_procedure *procedure, const void *options,
                           vri_frame *frame)
{
    const vr_dataset *rows = frame->data;
    VRI_TRY(procedure->summarise(ctx, options, &frame->data));
    if (frame->data == rows)
        return VR_OK;

    vr_dataset *sums = VRI_COPY(ctx, &ctx->scratch, frame->data, 1);
    VRI_ALLOCATED(sums);
    sums->notes = rows->whole ? NULL : rows->notes;
    sums->note_count = rows->whole ? 0 : rows->note_count;
    frame->data = sums;
    return VR_OK;
}

static vr_status parse_formula(vr_context *ctx, const vri_procedure *procedure, const void *options,
                               vri_frame *frame)
{
    if (!frame->text)
        return vri_fail(ctx, VR_ERROR_FORMULA, "%s needs a formula: %s", procedure->name,
                        procedure->usage);

    const char *formula = frame->text;
    const char *reference = vri_option_text(procedure->options, options, "reference");
    frame->is_matrix = procedure->reads_matrix && procedure->reads_matrix(options);
    VRI_TRY(vri_frame_parse(ctx, frame, formula, reference));

    const unsigned fitting = shapes_of(&frame->formula) & procedure->shapes;
    if (!fitting)
        return vri_fail(ctx, VR_ERROR_FORMULA, "%s takes a formula like %s, not '%.200s'",
                        procedure->name, procedure->usage, formula);

    frame->shape = fitting & -fitting; /* the lowest bit */
    return VR_OK;
}

static vr_status choose_rows(vr_context *ctx, const vri_procedure *procedure, vri_frame *frame)
{
    VRI_TRY(vri_frame_select(ctx, frame, procedure->keeps_missing || frame->is_matrix));
    if (frame->data->sums)
        VRI_TRY(vri_frame_take_sums(ctx, frame));
    else if (!frame->data->rows)
        return vri_fail(ctx, VR_ERROR_DATA, "too few rows: the data have none");

    const vri_row_counts *counts = &frame->counts;
    if (counts->used == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: none is left after %.0f with missing values, %.0f filtered "
                        "out and %.0f of zero weight",
                        counts->missing, counts->filtered, counts->unweighted);
    return VR_OK;
}

vr_status vri_frame_open(vr_context *ctx, const vri_procedure *procedure, const vr_dataset *data,
                         const char *formula, const void *options, vri_frame *frame)
{
    *frame = (vri_frame){.data = data, .text = formula, .shape = procedure->shapes};

    if (procedure->shapes == VRI_NO_DATA) {
        if (data || formula)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "%s takes no data or formula", procedure->name);
        return VR_OK;
    }
    if (!data)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%s needs data", procedure->name);

    if (!procedure->is_utility)
        VRI_TRY(check_file_weight(ctx, procedure->options, options, data));
    if (procedure->summarise)
        VRI_TRY(summarise(ctx, procedure, options, frame));
    if (frame->data->sums)
        VRI_TRY(check_sums(ctx, procedure, options, frame->data->sums));

    VRI_TRY(add_extras(ctx, procedure->options, options, frame));
    if (procedure->shapes == VRI_OWN_FORMULA)
        return VR_OK;

    VRI_TRY(parse_formula(ctx, procedure, options, frame));
    return choose_rows(ctx, procedure, frame);
}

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

static vr_status add_charts(vr_context *ctx, const vri_request *request, const vri_frame *frame,
                            const vr_model *model, vr_report *report)
{
    const vri_subject subject = {.frame = frame, .options = request->options, .model = model};
    if (request->paint && report->status == VR_OK)
        VRI_TRY(request->paint(ctx, &subject, report));
    return report->status;
}

static vr_status run_and_report(vr_context *ctx, const vri_request *request, const vri_frame *frame,
                                vr_report *report)
{
    const vri_procedure *procedure = request->procedure;
    const char *labels = vri_labels_of(ctx, &ctx->scratch, &frame->formula);
    VRI_ALLOCATED(labels);

    if (frame->counts.used > 0)
        vri_report_rows(report, frame->text, &frame->counts, frame->incomplete);
    vri_report_labels(report, labels);
    VRI_TRY(vri_report_reading(ctx, frame, procedure->is_utility, report));

    VRI_TRY(procedure->run(ctx, frame, request->options, report));
    return add_charts(ctx, request, frame, NULL, report);
}

static vr_status fit_and_report(vr_context *ctx, const vri_request *request, const vri_frame *frame,
                                vr_report *report)
{
    const vri_procedure *procedure = request->procedure;
    vr_model *model;
    VRI_TRY(vri_model_new(ctx, procedure, frame, request->options, &model));
    model->has_newdata = request->newdata;

    VRI_TRY(procedure->model->fit(ctx, frame, model));
    VRI_TRY(vri_model_describe(ctx, model, report));

    if (request->cases) {
        vr_dataset *cases;
        VRI_TRY(vri_list_cases(ctx, model, frame, &cases));
        vri_report_add_dataset(report, "cases", "Cases", cases);
    }
    if (request->newdata)
        VRI_TRY(vri_report_predictions(ctx, model, request->newdata, report));

    if (request->model)
        *request->model = model;
    return add_charts(ctx, request, frame, model, report);
}

vr_status vri_report_on(vr_context *ctx, const vri_request *request, const vr_dataset *data,
                        vr_report *report)
{
    const vri_procedure *procedure = request->procedure;
    vri_frame frame;
    VRI_TRY(vri_frame_open(ctx, procedure, data, request->formula, request->options, &frame));

    const vri_sums *sums = frame.data ? frame.data->sums : NULL;
    if (sums && (request->cases || request->paint))
        return vri_refuse_without_rows(ctx, sums, request->cases ? "cases" : "charts");

    if (procedure->run)
        return run_and_report(ctx, request, &frame, report);
    return fit_and_report(ctx, request, &frame, report);
}

vr_status vri_resolve(vr_context *ctx, const vri_procedure *procedure, const void **options)
{
    void *resolved = VRI_SCRATCH(ctx, char, procedure->options->size);
    VRI_ALLOCATED(resolved);

    VRI_TRY(vri_options_resolve(ctx, procedure->options, *options, resolved));
    *options = resolved;
    return VR_OK;
}

static vr_status give_analysis(vr_context *ctx, const vri_procedure *procedure,
                               const vr_dataset *data, const char *formula, const void *options,
                               vr_report **report)
{
    VRI_REQUIRE_OUT(ctx, report);
    VRI_TRY(vri_resolve(ctx, procedure, &options));

    vr_report *result;
    const vri_request request = {.procedure = procedure, .formula = formula, .options = options};
    VRI_TRY(vri_report_new(ctx, procedure->name, procedure->title, &result));
    VRI_TRY(vri_report_on(ctx, &request, data, result));

    *report = vri_keep(ctx, result);
    return VR_OK;
}

vr_status vri_analyse(vr_context *ctx, const vri_procedure *procedure, const vr_dataset *data,
                      const char *formula, const void *options, vr_report **report)
{
    VRI_RETURN_SCOPED(ctx, give_analysis(ctx, procedure, data, formula, options, report));
}
