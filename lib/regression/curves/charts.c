/* The charts of a fitted curve: the data with the curve and its bands, and the residuals. */
#include "analysis/charts.h"

#include <string.h>

#include "kernel/moments.h"
#include "regression/curves/calibration.h"
#include "regression/curves/equation.h"
#include "regression/curves/predict.h"
#include "regression/curves/simple_curves.h"

enum {
    STEPS = 200, /* across the chart */
    PLACES_PER_BREAK = 3,
    MOST_UNKNOWNS = 100,
    DENSITY_MARGIN = 2 /* in bandwidths, beyond the data */
};

/* The rows that are charted. */
typedef struct chart_rows {
    vri_frame frame;       /* its first variable is the response */
    const vri_variable *x; /* NULL if the model is a function of more than one variable */
} chart_rows;

/* The curve and its bands, at the places where they are drawn. */
typedef enum trace_line {
    FITTED,
    CONF_LOW,
    CONF_HIGH,
    PRED_LOW,
    PRED_HIGH,
    TRACE_LINES
} trace_line;

typedef struct curve_trace {
    size_t count;
    double *x; /* NaN makes a gap */
    double *y[TRACE_LINES];
} curve_trace;

/* The rows */

/* The name of the one column that a program reads; NULL if it reads none, or others too. */
static const char *only_column(const vri_program *program)
{
    const char *name = NULL;

    for (size_t k = 0; k < program->count; k++) {
        const vri_step *step = &program->steps[k];
        if (step->kind != VRI_STEP_COLUMN)
            continue;
        if (!step->operand.name || (name && strcmp(name, step->operand.name) != 0))
            return NULL;
        name = step->operand.name;
    }
    return name;
}

/* If the right side of the formula reads just one numeric column, makes that x. */
static vr_status find_x(vr_context *ctx, const vr_curve *curve, const vri_syntax *syntax,
                        chart_rows *rows)
{
    const vr_dataset *data = rows->frame.data;
    const vri_scope scope = vri_dataset_scope(data);
    const size_t right_side = syntax->root - 1;

    vri_program program;
    VRI_TRY(vri_bind_model(ctx, syntax, right_side, curve->names, curve->p, &scope, &program));

    const char *name = only_column(&program);
    const vri_column *column;
    if (!name || vri_dataset_column(ctx, data, name, &column) != VR_OK || column->is_text)
        return VR_OK;

    vri_formula *formula = &rows->frame.formula;
    vri_variable *x = &formula->variables[formula->variable_count++];
    rows->x = x;
    return vri_variable_of_column(ctx, column, x);
}

static vr_status read_expression(vr_context *ctx, const vr_curve *curve, chart_rows *rows)
{
    vri_frame *frame = &rows->frame;
    vri_variable *y_and_x = VRI_SCRATCH(ctx, vri_variable, 2);
    VRI_ALLOCATED(y_and_x);
    frame->formula = (vri_formula){
        .variables = y_and_x,
        .variable_count = 1,
        .response_count = 1,
        .has_tilde = true,
    };

    vri_syntax syntax;
    VRI_TRY(vri_parse(ctx, frame->text, &syntax));

    const size_t left_side = vri_operand_at(&syntax, syntax.root, 0);
    VRI_TRY(vri_variable_of_node(ctx, frame->data, &syntax, left_side, y_and_x));
    return find_x(ctx, curve, &syntax, rows);
}

static vr_status open_rows(vr_context *ctx, const vri_subject *subject, chart_rows *rows)
{
    const vr_curve *curve = (const vr_curve *)subject->model;
    const vri_procedure *procedure = subject->model->procedure;
    vri_frame *frame = &rows->frame;
    *rows = (chart_rows){.frame = *subject->frame};

    if (procedure != &vri_nls_procedure) {
        rows->x = &frame->formula.variables[frame->formula.variable_count - 1];
        return VR_OK;
    }

    /* nls reads its own formula, so its frame comes with no rows chosen. */
    VRI_TRY(vri_frame_open(ctx, procedure, subject->frame->input, subject->frame->text,
                           subject->options, frame));
    if (curve->at) {
        VRI_TRY(vri_frame_parse(ctx, frame, frame->text, NULL));
        rows->x = &frame->formula.variables[1];
    } else {
        VRI_TRY(read_expression(ctx, curve, rows));
    }
    return vri_frame_select(ctx, frame, false);
}

/* The trace */

/* Even steps, and both sides of each break, with a gap between them. */
static vr_status choose_places(vr_context *ctx, const vri_basis *basis, double low, double high,
                               curve_trace *trace)
{
    const size_t most = STEPS + 1 + PLACES_PER_BREAK * basis->break_count;
    *trace = (curve_trace){.x = VRI_SCRATCH(ctx, double, most)};
    VRI_ALLOCATED(trace->x);
    for (size_t line = 0; line < TRACE_LINES; line++) {
        trace->y[line] = VRI_SCRATCH(ctx, double, most);
        VRI_ALLOCATED(trace->y[line]);
    }

    size_t next_break = 0;
    for (size_t step = 0; step <= STEPS; step++) {
        const double share = (double)step / STEPS;
        const double x = low * (1 - share) + high * share;

        while (next_break < basis->break_count && basis->breaks[next_break] < x) {
            const double at = basis->breaks[next_break++];
            trace->x[trace->count++] = at;
            trace->x[trace->count++] = NAN;
            trace->x[trace->count++] = nextafter(at, INFINITY);
        }
        trace->x[trace->count++] = x;
    }
    return VR_OK;
}

/* An expression of a variable can only be predicted, from a dataset of the places. */
static vr_status trace_expression(vr_context *ctx, const vr_curve *curve, const vri_variable *x,
                                  curve_trace *trace)
{
    static const char *const names[TRACE_LINES] = {
        [FITTED] = "fitted",     [CONF_LOW] = "conf_low",   [CONF_HIGH] = "conf_high",
        [PRED_LOW] = "pred_low", [PRED_HIGH] = "pred_high",
    };
    const size_t bytes = trace->count * sizeof(double);

    vr_dataset *places;
    VRI_TRY(vri_dataset_new(ctx, trace->count, &places));
    double *values = vri_dataset_add_result(ctx, places, x->column->name, NULL);
    VRI_ALLOCATED(values);
    memcpy(values, trace->x, bytes);

    vr_curve unweighted = *curve;
    unweighted.weights = NULL;

    vr_dataset *predictions;
    VRI_TRY(vri_dataset_new(ctx, trace->count, &predictions));
    VRI_TRY(vri_curve_predict(ctx, &unweighted.model, places, predictions));

    for (size_t line = 0; line < TRACE_LINES; line++) {
        const vri_column *column;
        VRI_TRY(vri_dataset_column(ctx, predictions, names[line], &column));
        memcpy(trace->y[line], column->values, bytes);
    }
    return VR_OK;
}

static vr_status trace_curve(vr_context *ctx, const vr_curve *curve, const vri_variable *x,
                             double low, double high, curve_trace *trace)
{
    VRI_TRY(choose_places(ctx, &curve->basis, low, high, trace));
    if (!curve->at)
        return trace_expression(ctx, curve, x, trace);

    const vr_curve_point gap = {
        .fitted = NAN,
        .conf_low = NAN,
        .conf_high = NAN,
        .pred_low = NAN,
        .pred_high = NAN,
    };
    for (size_t i = 0; i < trace->count; i++) {
        const vr_curve_point point = isnan(trace->x[i]) ? gap : curve->at(curve, trace->x[i], 1);

        trace->y[FITTED][i] = point.fitted;
        trace->y[CONF_LOW][i] = point.conf_low;
        trace->y[CONF_HIGH][i] = point.conf_high;
        trace->y[PRED_LOW][i] = point.pred_low;
        trace->y[PRED_HIGH][i] = point.pred_high;
    }
    return VR_OK;
}

/* What runs far from the data, as near a pole, leaves the chart and does not set its scale. */
static void keep_in_view(curve_trace *trace, const vri_moments *y)
{
    const double range = y->max - y->min;
    if (!(range > 0))
        return;

    for (size_t line = 0; line < TRACE_LINES; line++) {
        double *values = trace->y[line];

        for (size_t i = 0; i < trace->count; i++) {
            if (values[i] > y->max + range)
                values[i] = INFINITY;
            else if (values[i] < y->min - range)
                values[i] = -INFINITY;
        }
    }
}

/* The charts */

static vri_layer fitted_line(const curve_trace *trace)
{
    return (vri_layer){
        .mark = VR_MARK_LINE,
        .count = trace->count,
        .x = trace->x,
        .y = trace->y[FITTED],
    };
}

static vri_layer band(const curve_trace *trace, trace_line low, trace_line high, const char *series)
{
    return (vri_layer){
        .mark = VR_MARK_BAND,
        .count = trace->count,
        .x = trace->x,
        .y = trace->y[low],
        .y2 = trace->y[high],
        .series = series,
    };
}

static vri_layer points(size_t count, const double *x, const double *y, const char *series)
{
    return (vri_layer){.mark = VR_MARK_POINTS, .count = count, .x = x, .y = y, .series = series};
}

static void add_bands(vr_report *report, vr_chart *chart, const vr_curve *curve,
                      const curve_trace *trace)
{
    const double percent = 100 * curve->conf_level;
    const char *confidence = vri_report_text(report, "%.8g%% confidence", percent);
    vri_chart_add(report, chart, band(trace, CONF_LOW, CONF_HIGH, confidence));

    /* With weights, a new value's interval depends on its own. */
    if (curve->weights)
        return;

    const char *prediction = vri_report_text(report, "%.8g%% prediction", percent);
    vri_chart_add(report, chart, band(trace, PRED_LOW, PRED_HIGH, prediction));
}

/* From each measured response across to the curve, and down to its amount. */
static void add_unknowns(vr_context *ctx, vr_report *report, vr_chart *chart,
                         const vri_calibration *calibration, double left, double bottom)
{
    const vr_calibrate_options *options = calibration->curve.model.options;
    const size_t count = vri_min_size(options->response.count, MOST_UNKNOWNS);

    for (size_t k = 0; k < count; k++) {
        vr_curve_inverse amount;
        if (vri_calibration_read(ctx, calibration, k, &amount) != VR_OK)
            continue;

        const double x = amount.estimate;
        const double y = options->response.values[k];
        const vri_layer guide = {
            .mark = VR_MARK_LINE,
            .count = 3,
            .x = (double[]){left, x, x},
            .y = (double[]){y, y, bottom},
            .tone = VRI_GUIDE,
        };
        vri_chart_add(report, chart, guide);
        vri_chart_add(report, chart, points(1, &x, &y, "Unknown"));
    }
}

/* group_charts.c relies on its first two layers being the data and the curve. */
static vr_status draw_curve(vr_context *ctx, vr_report *report, const vr_curve *curve,
                            const chart_rows *rows, vri_sample x, vri_sample y)
{
    const vri_moments x_extent = vri_moments_of(ctx, x);
    const vri_moments y_extent = vri_moments_of(ctx, y);

    curve_trace trace;
    VRI_TRY(trace_curve(ctx, curve, rows->x, x_extent.min, x_extent.max, &trace));
    keep_in_view(&trace, &y_extent);

    const char *title = "Fitted curve";
    if (curve->simple_fit)
        title = vri_report_text(report, "Best curve: %s", curve->simple_fit->type->name);
    vr_chart *chart = vri_report_add_chart(report, "curve", title, vri_variable_axis(rows->x),
                                           vri_variable_axis(rows->frame.formula.variables));

    vri_layer line = fitted_line(&trace);
    line.series = "Fitted";
    vri_chart_add(report, chart, points(x.n, x.values, y.values, "Observed"));
    vri_chart_add(report, chart, line);
    add_bands(report, chart, curve, &trace);

    for (size_t k = 0; k < curve->basis.break_count; k++)
        vri_chart_add_rule(report, chart, VR_MARK_VERTICAL, curve->basis.breaks[k], VRI_GUIDE);
    if (curve->model.procedure == &vri_calibrate_procedure)
        add_unknowns(ctx, report, chart, (const vri_calibration *)curve, trace.x[0], y_extent.min);
    return VR_OK;
}

static vr_status draw_density(vr_context *ctx, vr_report *report, const vr_curve *curve,
                              const vri_variable *variable, vri_sample x)
{
    const double margin = DENSITY_MARGIN * curve->summary.bandwidth;
    curve_trace trace;
    VRI_TRY(
        trace_curve(ctx, curve, variable, curve->x_low - margin, curve->x_high + margin, &trace));

    vr_chart *chart = vri_draw_histogram(ctx, report, "density", "Kernel density",
                                         vri_variable_axis(variable), x);

    vri_layer line = fitted_line(&trace);
    line.tone = VRI_ACCENT;
    vri_chart_add(report, chart, line);
    return VR_OK;
}

static void draw_residuals(vr_report *report, vri_axis axis, const double *x,
                           const double *residuals, size_t n)
{
    vr_chart *chart = vri_draw_scatter(report, "residuals", "Residuals", axis,
                                       (vri_axis){.title = "Residual"}, x, residuals, n);
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, 0, VRI_GUIDE);
}

static vr_status draw_all(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_curve *curve = (const vr_curve *)subject->model;
    chart_rows rows;
    VRI_TRY(open_rows(ctx, subject, &rows));

    const vri_variable *response = rows.frame.formula.variables;
    vri_sample y;
    VRI_TRY(vri_frame_sample(ctx, &rows.frame, response, &y));
    if (!rows.frame.formula.has_tilde)
        return draw_density(ctx, report, curve, response, y);

    vri_sample x = {0};
    if (rows.x) {
        VRI_TRY(vri_frame_sample(ctx, &rows.frame, rows.x, &x));
        VRI_TRY(draw_curve(ctx, report, curve, &rows, x, y));
    }

    vr_dataset *cases;
    VRI_TRY(vri_dataset_new(ctx, rows.frame.n, &cases));
    VRI_TRY(vri_curve_residuals(ctx, subject->model, &rows.frame, cases));
    const double *fitted = cases->columns[0]->values;
    const double *residuals = cases->columns[1]->values;

    if (rows.x) {
        draw_residuals(report, vri_variable_axis(rows.x), x.values, residuals, y.n);
        return VR_OK;
    }

    /* With several variables, the fitted values stand in for x. */
    const vri_axis fitted_axis = {.title = "Fitted"};
    vri_draw_scatter(report, "observed fitted", "Observed against fitted", fitted_axis,
                     vri_variable_axis(response), fitted, y.values, y.n);
    draw_residuals(report, fitted_axis, fitted, residuals, y.n);
    return VR_OK;
}

static vr_status paint_curve(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    return vri_chart_is_optional(draw_all(ctx, subject, report));
}

const vri_painting vri_curve_charts = {.paint = paint_curve, .paint_groups = vri_draw_group_curves};
