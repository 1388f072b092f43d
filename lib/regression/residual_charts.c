/* The charts of lm and glm, from their tables of cases. */
#include "analysis/charts.h"
#include "kernel/sort/sort.h"
#include "regression/glm/glm.h"
#include "regression/linear/lm.h"

typedef struct cases {
    const vri_frame *frame;
    const double *numbers, *observed, *fitted, *residuals, *studentized, *leverage, *cooks_d;
    vri_axis residual_axis;
} cases;

static const double *column_of(const vr_dataset *data, const char *name)
{
    return vr_dataset_numbers(data, vri_string_set_find(&data->names, vri_span_of(name)));
}

static vr_status read_cases(vr_context *ctx, const vri_subject *subject, const char *residual,
                            const char *title, cases *c)
{
    vr_dataset *data;
    VRI_TRY(vri_list_cases(ctx, subject->model, subject->frame, &data));
    double *observed = VRI_SCRATCH(ctx, double, data->rows);
    VRI_ALLOCATED(observed);
    *c = (cases){subject->frame,
                 column_of(data, "row"),
                 observed,
                 column_of(data, "fitted"),
                 column_of(data, residual),
                 column_of(data, "studentized"),
                 column_of(data, "leverage"),
                 column_of(data, "cooks_d"),
                 {title}};
    const double *raw = column_of(data, "residual");
    for (size_t i = 0; i < data->rows; i++)
        observed[i] = c->fitted[i] + raw[i];
    return VR_OK;
}

static void draw_residuals(vr_report *report, const cases *c, const char *name, vri_axis axis,
                           const double *x)
{
    vr_chart *chart = vri_draw_scatter(report, vri_report_text(report, "residuals %s", name),
                                       vri_report_text(report, "Residuals against %s", name), axis,
                                       c->residual_axis, x, c->residuals, c->frame->n);
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, 0, VRI_GUIDE);
}

static vr_status draw_predictor(vr_context *ctx, vr_report *report, const cases *c,
                                const vri_variable *predictor)
{
    const size_t n = c->frame->n;
    vri_variable base = *predictor;
    base.name = base.base_name, base.lowest_power = base.highest_power = 1;
    vri_axis axis = vri_variable_axis(&base);
    vri_sample x;
    if (base.is_factor) {
        vri_factor factor;
        double *places = VRI_SCRATCH(ctx, double, n);
        VRI_ALLOCATED(places);
        VRI_TRY(vri_frame_factor(ctx, c->frame, &base, &factor));
        for (size_t i = 0; i < n; i++) /* the golden ratio spreads ties evenly */
            places[i] = factor.codes[i] + 0.4 * (fmod((double)i * 0.618034, 1) - 0.5);
        axis.categories = factor.levels.names, axis.category_count = factor.levels.count;
        x.values = places;
    } else {
        VRI_TRY(vri_frame_sample(ctx, c->frame, &base, &x));
    }
    draw_residuals(report, c, base.name, axis, x.values);
    vr_chart *chart =
        vri_report_add_chart(report, vri_report_text(report, "line fit %s", base.name),
                             vri_report_text(report, "Line fit: %s", base.name), axis,
                             vri_variable_axis(c->frame->formula.variables));
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_POINTS, n, x.values, c->observed, .series = "Observed"});
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_POINTS, n, x.values, c->fitted, .series = "Fitted"});
    return VR_OK;
}

/* Names the three rows of most influence. */
static vr_status label_influential(vr_context *ctx, vr_report *report, vr_chart *chart,
                                   const cases *c, const double *x, const double *y)
{
    size_t *order, labelled = 0;
    VRI_TRY(vri_order(ctx, c->cooks_d, c->frame->n, &order));
    for (size_t at = c->frame->n; at-- > 0 && labelled < 3;) {
        const size_t i = order[at];
        if (isnan(c->cooks_d[i]))
            continue;
        const char *text = vri_report_text(report, "row %.0f", c->numbers[i]);
        vri_chart_add(report, chart, (vri_layer){VR_MARK_LABELS, 1, x + i, y + i, .texts = &text});
        labelled++;
    }
    return VR_OK;
}

static vr_status draw_all(vr_context *ctx, vr_report *report, const cases *c)
{
    const vri_formula *formula = &c->frame->formula;
    const size_t n = c->frame->n;
    const vri_axis fitted = {"Fitted"}, row = {"Row", .whole = true},
                   studentized = {"Studentised residual"};
    double ends[] = {INFINITY, -INFINITY};
    for (size_t i = 0; i < n; i++)
        ends[0] = fmin(ends[0], c->fitted[i]), ends[1] = fmax(ends[1], c->fitted[i]);
    vr_chart *chart =
        vri_draw_scatter(report, "observed fitted", "Observed against fitted", fitted,
                         vri_variable_axis(formula->variables), c->fitted, c->observed, n);
    vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, 2, ends, ends, .tone = VRI_GUIDE});
    draw_residuals(report, c, "fitted", fitted, c->fitted);
    VRI_TRY(vri_draw_qq(ctx, report, "residuals qq", c->residual_axis,
                        (vri_sample){"residuals", c->residuals, c->frame->frequencies, n}, NULL));
    draw_residuals(report, c, "row order", row, c->numbers);
    chart = vri_draw_scatter(
        report, "residuals previous", "Residuals against the previous residual",
        (vri_axis){"Previous residual"}, c->residual_axis, c->residuals, c->residuals + 1, n - 1);
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, 0, VRI_GUIDE);
    chart = vri_draw_scatter(report, "leverage", "Residuals against leverage",
                             (vri_axis){"Leverage"}, studentized, c->leverage, c->studentized, n);
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, 0, VRI_GUIDE);
    VRI_TRY(label_influential(ctx, report, chart, c, c->leverage, c->studentized));
    for (size_t v = 1; v < formula->variable_count && v <= VRI_CHARTS_OF_A_KIND; v++)
        VRI_TRY(draw_predictor(ctx, report, c, &formula->variables[v]));
    chart = vri_draw_scatter(report, "cooks distance", "Cook's distance", row,
                             (vri_axis){"Cook's D"}, c->numbers, c->cooks_d, n);
    return label_influential(ctx, report, chart, c, c->numbers, c->cooks_d);
}

static vr_status paint_lm(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const bool weighted = subject->frame->weights;
    cases c;
    VRI_TRY(read_cases(ctx, subject, weighted ? "standardized" : "residual",
                       weighted ? "Standardised residual" : "Residual", &c));
    vri_frame chosen = *subject->frame;
    VRI_TRY(vri_lm_narrow_frame(ctx, (const vr_lm *)subject->model, &chosen));
    c.frame = &chosen;
    return draw_all(ctx, report, &c);
}

static vr_status draw_roc(vr_context *ctx, vr_report *report, const vri_glm_rows *rows,
                          const double *means)
{
    const size_t n = rows->design.source.rows;
    double *x = VRI_SCRATCH(ctx, double, n + 1), *y = VRI_SCRATCH(ctx, double, n + 1), events = 0,
           others = 0;
    size_t *order, count = 1;
    VRI_ALLOCATED(x && y);
    VRI_TRY(vri_order(ctx, means, n, &order));
    for (size_t at = n; at-- > 0;) {
        const double trials = vri_or(rows->weights, order[at], 1);
        events += trials * rows->y[order[at]], others += trials * (1 - rows->y[order[at]]);
        if (!at || means[order[at - 1]] != means[order[at]])
            x[count] = others, y[count++] = events;
    }
    for (size_t i = 0; i < count; i++)
        x[i] /= others, y[i] /= events;
    vr_chart *chart = vri_report_add_chart(
        report, "roc", "ROC curve", (vri_axis){"1 - specificity"}, (vri_axis){"Sensitivity"});
    vri_chart_add(
        report, chart,
        (vri_layer){VR_MARK_LINE, 2, (double[]){0, 1}, (double[]){0, 1}, .tone = VRI_GUIDE});
    vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, count, x, y});
    return VR_OK;
}

static vr_status paint_glm(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_glm *glm = (const vr_glm *)subject->model;
    cases c;
    VRI_TRY(read_cases(ctx, subject, "deviance_residual", "Deviance residual", &c));
    if (glm->family->is_binomial) {
        vri_glm_rows rows;
        VRI_TRY(vri_glm_rows_of(ctx, glm, subject->frame, &rows));
        VRI_TRY(draw_roc(ctx, report, &rows, c.fitted));
    }
    return draw_all(ctx, report, &c);
}

const vri_painting vri_lm_charts = {.paint = paint_lm};

const vri_painting vri_glm_charts = {.paint = paint_glm};
