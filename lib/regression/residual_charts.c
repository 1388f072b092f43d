/* Residual and influence charts: Cook and Weisberg (1982), "Residuals and influence in regression",
 * chapters 2 and 3. */
#include "regression/residual_charts.h"

#include "model/model.h"

#include "kernel/sort/sort.h"

enum { LABELLED_ROWS = 3 };

#define JITTER_WIDTH 0.4        /* of the gap between a factor's levels */
#define GOLDEN_SECTION 0.618034 /* the fractions of its multiples spread evenly */

typedef struct drawing {
    vr_context *ctx;
    vr_report *report;
    const vri_frame *frame;
    const vri_residuals *rows;
    vri_axis residual_axis;
    vri_axis response_axis;
} drawing;

static const vri_axis fitted_axis = {.title = "Fitted"};
static const vri_axis row_axis = {.title = "Row", .whole = true};

static const double *column_of(const vr_dataset *data, const char *name)
{
    return vr_dataset_numbers(data, vri_string_set_find(&data->names, vri_span_of(name)));
}

vr_status vri_residuals_of(vr_context *ctx, const vri_subject *subject, const char *column,
                           const char *title, vri_residuals *out)
{
    vr_dataset *cases;
    VRI_TRY(vri_list_cases(ctx, subject->model, subject->frame, &cases));

    double *observed = VRI_SCRATCH(ctx, double, cases->rows);
    VRI_ALLOCATED(observed);

    const double *fitted = column_of(cases, "fitted");
    const double *raw_residuals = column_of(cases, "residual");
    for (size_t i = 0; i < cases->rows; i++)
        observed[i] = fitted[i] + raw_residuals[i];

    *out = (vri_residuals){
        .row_numbers = column_of(cases, "row"),
        .observed = observed,
        .fitted = fitted,
        .residuals = column_of(cases, column),
        .title = title,
        .studentized = column_of(cases, "studentized"),
        .leverage = column_of(cases, "leverage"),
        .cooks_d = column_of(cases, "cooks_d"),
    };
    return VR_OK;
}

static void add_zero_line(const drawing *d, vr_chart *chart)
{
    vri_chart_add_rule(d->report, chart, VR_MARK_HORIZONTAL, 0, VRI_GUIDE);
}

static void draw_observed_against_fitted(const drawing *d)
{
    const double *fitted = d->rows->fitted;
    vr_chart *chart =
        vri_draw_scatter(d->report, "observed fitted", "Observed against fitted", fitted_axis,
                         d->response_axis, fitted, d->rows->observed, d->frame->n);

    double ends[] = {INFINITY, -INFINITY};
    for (size_t i = 0; i < d->frame->n; i++) {
        ends[0] = fmin(ends[0], fitted[i]);
        ends[1] = fmax(ends[1], fitted[i]);
    }

    const vri_layer diagonal = {
        .mark = VR_MARK_LINE,
        .count = 2,
        .x = ends,
        .y = ends,
        .tone = VRI_GUIDE,
    };
    vri_chart_add(d->report, chart, diagonal);
}

static void draw_residuals_against(const drawing *d, const char *what, vri_axis axis,
                                   const double *x)
{
    const char *name = vri_report_text(d->report, "residuals %s", what);
    const char *title = vri_report_text(d->report, "Residuals against %s", what);

    vr_chart *chart = vri_draw_scatter(d->report, name, title, axis, d->residual_axis, x,
                                       d->rows->residuals, d->frame->n);
    add_zero_line(d, chart);
}

static vr_status draw_normal_qq(const drawing *d)
{
    const vri_sample sample = {
        .name = "residuals",
        .values = d->rows->residuals,
        .frequencies = d->frame->frequencies,
        .n = d->frame->n,
    };
    return vri_draw_qq(d->ctx, d->report, "residuals qq", d->residual_axis, sample, NULL);
}

static void draw_residuals_against_previous(const drawing *d)
{
    const vri_axis axis = {.title = "Previous residual"};
    const double *residuals = d->rows->residuals;

    vr_chart *chart =
        vri_draw_scatter(d->report, "residuals previous", "Residuals against the previous residual",
                         axis, d->residual_axis, residuals, residuals + 1, d->frame->n - 1);
    add_zero_line(d, chart);
}

/* Names the rows that have the largest Cook's distances. */
static vr_status label_influential(const drawing *d, vr_chart *chart, const double *x,
                                   const double *y)
{
    size_t *order;
    VRI_TRY(vri_order(d->ctx, d->rows->cooks_d, d->frame->n, &order));

    size_t labelled = 0;
    for (size_t at = d->frame->n; at > 0 && labelled < LABELLED_ROWS; at--) {
        const size_t i = order[at - 1];
        if (isnan(d->rows->cooks_d[i]))
            continue;

        const char *text = vri_report_text(d->report, "row %.0f", d->rows->row_numbers[i]);
        const vri_layer label = {
            .mark = VR_MARK_LABELS,
            .count = 1,
            .x = &x[i],
            .y = &y[i],
            .texts = &text,
        };
        vri_chart_add(d->report, chart, label);
        labelled++;
    }
    return VR_OK;
}

static vr_status draw_leverage(const drawing *d)
{
    const vri_axis x_axis = {.title = "Leverage"};
    const vri_axis y_axis = {.title = "Studentised residual"};
    const double *x = d->rows->leverage;
    const double *y = d->rows->studentized;

    vr_chart *chart = vri_draw_scatter(d->report, "leverage", "Residuals against leverage", x_axis,
                                       y_axis, x, y, d->frame->n);
    add_zero_line(d, chart);
    return label_influential(d, chart, x, y);
}

static vr_status draw_cooks_distance(const drawing *d)
{
    const vri_axis y_axis = {.title = "Cook's D"};
    const double *x = d->rows->row_numbers;
    const double *y = d->rows->cooks_d;

    vr_chart *chart = vri_draw_scatter(d->report, "cooks distance", "Cook's distance", row_axis,
                                       y_axis, x, y, d->frame->n);
    return label_influential(d, chart, x, y);
}

/* Places each row near its level, with jitter so that ties show, and names the levels. */
static vr_status place_by_level(const drawing *d, const vri_variable *variable, vri_axis *axis,
                                vri_sample *x)
{
    double *places = VRI_SCRATCH(d->ctx, double, d->frame->n);
    VRI_ALLOCATED(places);

    vri_factor factor;
    VRI_TRY(vri_frame_factor(d->ctx, d->frame, variable, &factor));

    for (size_t i = 0; i < d->frame->n; i++) {
        const double jitter = fmod((double)i * GOLDEN_SECTION, 1) - 0.5;
        places[i] = factor.codes[i] + JITTER_WIDTH * jitter;
    }

    axis->categories = factor.levels.names;
    axis->category_count = factor.levels.count;
    x->values = places;
    return VR_OK;
}

static void draw_line_fit(const drawing *d, const char *predictor, vri_axis axis, const double *x)
{
    const char *name = vri_report_text(d->report, "line fit %s", predictor);
    const char *title = vri_report_text(d->report, "Line fit: %s", predictor);
    vr_chart *chart = vri_report_add_chart(d->report, name, title, axis, d->response_axis);

    vri_layer points = {.mark = VR_MARK_POINTS, .count = d->frame->n, .x = x};
    points.y = d->rows->observed;
    points.series = "Observed";
    vri_chart_add(d->report, chart, points);

    points.y = d->rows->fitted;
    points.series = "Fitted";
    vri_chart_add(d->report, chart, points);
}

static vr_status draw_predictor(const drawing *d, const vri_variable *predictor)
{
    /* A polynomial is drawn against its variable. */
    vri_variable base = *predictor;
    base.name = base.base_name;
    base.lowest_power = 1;
    base.highest_power = 1;

    vri_axis axis = vri_variable_axis(&base);
    vri_sample x;
    if (base.is_factor)
        VRI_TRY(place_by_level(d, &base, &axis, &x));
    else
        VRI_TRY(vri_frame_sample(d->ctx, d->frame, &base, &x));

    draw_residuals_against(d, base.name, axis, x.values);
    draw_line_fit(d, base.name, axis, x.values);
    return VR_OK;
}

vr_status vri_draw_residuals(vr_context *ctx, vr_report *report, const vri_frame *frame,
                             const vri_residuals *residuals)
{
    const vri_formula *formula = &frame->formula;
    const drawing d = {
        .ctx = ctx,
        .report = report,
        .frame = frame,
        .rows = residuals,
        .residual_axis = {.title = residuals->title},
        .response_axis = vri_variable_axis(&formula->variables[0]),
    };

    draw_observed_against_fitted(&d);
    draw_residuals_against(&d, "fitted", fitted_axis, residuals->fitted);
    VRI_TRY(draw_normal_qq(&d));

    draw_residuals_against(&d, "row order", row_axis, residuals->row_numbers);
    draw_residuals_against_previous(&d);
    VRI_TRY(draw_leverage(&d));

    for (size_t v = 1; v < formula->variable_count && v <= VRI_CHARTS_OF_A_KIND; v++)
        VRI_TRY(draw_predictor(&d, &formula->variables[v]));

    return draw_cooks_distance(&d);
}
