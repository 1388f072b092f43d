/* The data with a fitted curve and its bands, and the residuals. */
#include <string.h>

#include "analysis/charts.h"
#include "kernel/moments.h"
#include "regression/curves/curve.h"

enum { STEPS = 200, MOST_UNKNOWNS = 100 };

typedef struct scene {
    const vr_curve *curve;
    vri_frame frame;
    const vri_variable *x; /* NULL if the model is a function of more than one variable */
    size_t count;          /* of the places where the curve is drawn */
    double *at, *fitted, *conf_low, *conf_high, *pred_low, *pred_high;
} scene;

/* The one numeric column that the expression reads, if it reads no other. */
static vr_status find_input(vr_context *ctx, const vri_syntax *syntax, scene *s)
{
    vri_scope scope = vri_dataset_scope(s->frame.data);
    vri_program program;
    const char *name = NULL;
    VRI_TRY(vri_bind_model(ctx, syntax, syntax->root - 1, s->curve->names, s->curve->p, &scope,
                           &program));
    for (const vri_step *step = program.steps; step < program.steps + program.count; step++) {
        if (step->kind != VRI_STEP_COLUMN)
            continue;
        if (!step->operand.name || (name && strcmp(name, step->operand.name) != 0))
            return VR_OK;
        name = step->operand.name;
    }
    const vri_column *column;
    if (!name || vri_dataset_column(ctx, s->frame.data, name, &column) != VR_OK || column->is_text)
        return VR_OK;
    vri_formula *f = &s->frame.formula;
    s->x = &f->variables[f->variable_count++];
    return vri_variable_of_column(ctx, column, &f->variables[1]);
}

/* nls reads its own formula, so its frame comes with no rows chosen. */
static vr_status open_nls(vr_context *ctx, const vri_subject *subject, scene *s)
{
    vri_frame *frame = &s->frame;
    VRI_TRY(vri_frame_open(ctx, &vri_nls_procedure, subject->frame->data, subject->frame->text,
                           subject->options, frame));
    if (s->curve->at) {
        VRI_TRY(vri_frame_parse(ctx, frame, frame->text, NULL));
        s->x = &frame->formula.variables[1];
        return vri_frame_select(ctx, frame, false);
    }
    vri_syntax syntax;
    frame->formula = (vri_formula){VRI_SCRATCH(ctx, vri_variable, 2), 1, 1, .has_tilde = true};
    VRI_ALLOCATED(frame->formula.variables);
    VRI_TRY(vri_parse(ctx, frame->text, &syntax));
    VRI_TRY(vri_variable_of_node(ctx, frame->data, &syntax, vri_operand_at(&syntax, syntax.root, 0),
                                 frame->formula.variables));
    VRI_TRY(find_input(ctx, &syntax, s));
    return vri_frame_select(ctx, frame, false);
}

/* Even steps, and both sides of each break, with a gap between them. */
static vr_status choose_places(vr_context *ctx, scene *s, double low, double high)
{
    const vri_basis *basis = &s->curve->basis;
    double **columns[] = {&s->at,        &s->fitted,   &s->conf_low,
                          &s->conf_high, &s->pred_low, &s->pred_high};
    for (size_t k = 0; k < VRI_COUNT_OF(columns); k++) {
        *columns[k] = VRI_SCRATCH(ctx, double, STEPS + 1 + 3 * basis->break_count);
        VRI_ALLOCATED(*columns[k]);
    }
    for (size_t i = 0, k = 0; i <= STEPS; i++) {
        const double share = (double)i / STEPS, x = low * (1 - share) + high * share;
        for (; k < basis->break_count && basis->breaks[k] < x; k++) {
            s->at[s->count++] = basis->breaks[k];
            s->at[s->count++] = NAN;
            s->at[s->count++] = nextafter(basis->breaks[k], INFINITY);
        }
        s->at[s->count++] = x;
    }
    return VR_OK;
}

static vr_status evaluate_expression(vr_context *ctx, scene *s)
{
    vr_dataset *places, *out;
    VRI_TRY(vri_dataset_new(ctx, s->count, &places));
    VRI_TRY(vri_dataset_new(ctx, s->count, &out));
    double *x = vri_dataset_add_result(ctx, places, s->x->column->name, NULL);
    VRI_ALLOCATED(x);
    memcpy(x, s->at, s->count * sizeof *x);
    vr_curve unweighted = *s->curve;
    unweighted.weights = NULL;
    VRI_TRY(vri_curve_predict(ctx, &unweighted.model, places, out));
    double *const columns[] = {s->fitted,    NULL,        s->conf_low,
                               s->conf_high, s->pred_low, s->pred_high};
    for (size_t k = 0; k < VRI_COUNT_OF(columns); k++)
        if (columns[k])
            memcpy(columns[k], out->columns[k]->values, s->count * sizeof *x);
    return VR_OK;
}

static vr_status evaluate(vr_context *ctx, scene *s, double low, double high)
{
    VRI_TRY(choose_places(ctx, s, low, high));
    if (!s->curve->at)
        return evaluate_expression(ctx, s);
    for (size_t i = 0; i < s->count; i++) {
        const vr_curve_point p = isnan(s->at[i]) ? (vr_curve_point){0, NAN, NAN, NAN, NAN, NAN, NAN}
                                                 : s->curve->at(s->curve, s->at[i], 1);
        s->fitted[i] = p.fitted, s->conf_low[i] = p.conf_low, s->conf_high[i] = p.conf_high;
        s->pred_low[i] = p.pred_low, s->pred_high[i] = p.pred_high;
    }
    return VR_OK;
}

/* What runs far from the data, as near a pole, leaves the chart and does not set its scale. */
static void keep_in_view(const scene *s, const vri_moments *y)
{
    double *const columns[] = {s->fitted, s->conf_low, s->conf_high, s->pred_low, s->pred_high};
    const double range = y->max - y->min;
    for (size_t k = 0; range > 0 && k < VRI_COUNT_OF(columns); k++)
        for (double *value = columns[k]; value < columns[k] + s->count; value++)
            *value = *value > y->max + range   ? INFINITY
                     : *value < y->min - range ? -INFINITY
                                               : *value;
}

/* From each measured response across to the curve, and down to its amount. */
static void add_unknowns(vr_report *report, vr_chart *chart, const scene *s, double bottom)
{
    const vr_table *table = vr_report_table(report, "unknowns");
    for (size_t i = 0; table && i < table->row_count && i < MOST_UNKNOWNS; i++) {
        const double x = vri_named_cell(table, i, "estimate"),
                     y = vri_named_cell(table, i, "response");
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_LINE, 3, (double[]){s->at[0], x, x},
                                  (double[]){y, y, bottom}, .tone = VRI_GUIDE});
        vri_chart_add(report, chart, (vri_layer){VR_MARK_POINTS, 1, &x, &y, .series = "Unknown"});
    }
}

static vr_status draw_curve(vr_context *ctx, vr_report *report, scene *s, vri_sample x,
                            vri_sample y)
{
    const vr_model *model = &s->curve->model;
    const vri_moments across = vri_moments_of(ctx, x), up = vri_moments_of(ctx, y);
    VRI_TRY(evaluate(ctx, s, across.min, across.max));
    keep_in_view(s, &up);
    const vr_table *ranking = vr_report_table(report, "curves");
    vr_chart *chart = vri_report_add_chart(
        report, "curve",
        ranking ? vri_report_text(report, "Best curve: %s", ranking->labels[0]) : "Fitted curve",
        vri_variable_axis(s->x), vri_variable_axis(s->frame.formula.variables));
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_POINTS, x.n, x.values, y.values, .series = "Observed"});
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_LINE, s->count, s->at, s->fitted, .series = "Fitted"});
    const double level = 100 * s->curve->conf_level;
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_BAND, s->count, s->at, s->conf_low, NULL, s->conf_high,
                              .series = vri_report_text(report, "%.8g%% confidence", level)});
    /* With weights, a new value's interval depends on its own. */
    const bool weighted =
        s->curve->weights || (model->procedure == &vri_calibrate_procedure &&
                              ((const vr_calibrate_options *)model->options)->weighting);
    const char *prediction = vri_report_text(report, "%.8g%% prediction", level);
    if (!weighted)
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_BAND, s->count, s->at, s->pred_low, NULL, s->pred_high,
                                  .series = prediction});
    for (size_t k = 0; k < s->curve->basis.break_count; k++)
        vri_chart_add_rule(report, chart, VR_MARK_VERTICAL, s->curve->basis.breaks[k], VRI_GUIDE);
    add_unknowns(report, chart, s, up.min);
    return VR_OK;
}

static vr_status draw_density(vr_context *ctx, vr_report *report, scene *s, vri_sample x)
{
    const double margin = 2 * s->curve->summary.bandwidth;
    VRI_TRY(evaluate(ctx, s, s->curve->x_low - margin, s->curve->x_high + margin));
    vr_chart *chart =
        vri_draw_histogram(ctx, report, "density", "Kernel density", vri_variable_axis(s->x), x);
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_LINE, s->count, s->at, s->fitted, .tone = VRI_ACCENT});
    return VR_OK;
}

static vr_status draw_all(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    scene s = {(const vr_curve *)subject->model, *subject->frame};
    const vri_formula *f = &s.frame.formula;
    if (subject->model->procedure == &vri_nls_procedure)
        VRI_TRY(open_nls(ctx, subject, &s));
    else
        s.x = &f->variables[f->variable_count - 1];
    vri_sample x = {NULL}, y;
    VRI_TRY(vri_frame_sample(ctx, &s.frame, f->variables, &y));
    if (!f->has_tilde)
        return draw_density(ctx, report, &s, y);
    if (s.x) {
        VRI_TRY(vri_frame_sample(ctx, &s.frame, s.x, &x));
        VRI_TRY(draw_curve(ctx, report, &s, x, y));
    }
    vr_dataset *cases;
    VRI_TRY(vri_dataset_new(ctx, s.frame.n, &cases));
    VRI_TRY(vri_curve_residuals(ctx, subject->model, &s.frame, cases));
    const double *fitted = cases->columns[0]->values, *residuals = cases->columns[1]->values;
    if (!s.x)
        vri_draw_scatter(report, "observed fitted", "Observed against fitted", (vri_axis){"Fitted"},
                         vri_variable_axis(f->variables), fitted, y.values, y.n);
    vr_chart *chart = vri_draw_scatter(
        report, "residuals", "Residuals", s.x ? vri_variable_axis(s.x) : (vri_axis){"Fitted"},
        (vri_axis){"Residual"}, s.x ? x.values : fitted, residuals, y.n);
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, 0, VRI_GUIDE);
    return VR_OK;
}

static vr_status paint_curve(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    return vri_chart_is_optional(draw_all(ctx, subject, report));
}

const vri_painting vri_curve_charts = {.paint = paint_curve, .paint_groups = vri_draw_group_curves};
