/* Calibration as a procedure: the fit to the standards, and its report. */
#include "regression/curves/calibration.h"
#include "regression/curves/models.h"

static vr_status apply_weighting(vr_context *ctx, const vr_calibrate_options *opt, vr_curve *curve,
                                 vri_points *points)
{
    if (opt->weights)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "give 'weights' or 'weighting', but not both");
    if (curve->x_low <= 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "weighting by 1/x needs '%.120s' above 0, not %g; filter out the blanks",
                        curve->x_name, curve->x_low);
    const int power = opt->weighting * curve->x_power;
    double *w = VRI_SCRATCH(ctx, double, points->n);
    curve->weights = power == 1
                         ? vri_print(ctx, &curve->model.pool, "1/(%s)", curve->source)
                         : vri_print(ctx, &curve->model.pool, "1/(%s)^%d", curve->source, power);
    VRI_ALLOCATED(w && curve->weights);
    for (size_t i = 0; i < points->n; i++)
        w[i] = vri_weight_at(points, i) * pow(points->x[i], -opt->weighting);
    vri_points_weigh(points, w);
    return VR_OK;
}

static vr_status keep_standards(vr_context *ctx, const vri_points *points, vri_calibration *c)
{
    vri_pool *pool = &c->curve.model.pool;
    size_t *order;
    VRI_TRY(vri_points_group(ctx, pool, points, &c->standards, &order));
    c->weights = VRI_NEW(ctx, pool, double, c->standards.n);
    c->counts = VRI_NEW(ctx, pool, double, c->standards.n);
    VRI_ALLOCATED(c->weights && c->counts);
    for (size_t rank = 0, g = 0; rank < points->n; rank++) {
        g += points->x[order[rank]] != c->standards.x[g];
        c->counts[g] += points->frame->frequencies ? points->frame->frequencies[order[rank]] : 1;
        c->weights[g] = c->standards.w[g] / c->counts[g];
    }
    return VR_OK;
}

static vr_status fit_model(vr_context *ctx, const char *name, const vri_points *points,
                           vr_curve *curve)
{
    const bool quadratic = vri_equal_ignoring_case(vri_span_of(name), vri_span_of("quadratic"));
    if (quadratic || vri_equal_ignoring_case(vri_span_of(name), vri_span_of("linear"))) {
        curve->basis = vri_polynomial(1 + quadratic, true);
        curve->equation = quadratic ? "b0 + b1*x + b2*x^2" : "b0 + b1*x";
        return vri_fit_basis(ctx, &curve->model.pool, points, curve);
    }
    const vri_named_model *named;
    vri_nonlinear model = {.points = *points};
    VRI_TRY(vri_named_model_find(ctx, name, &named));
    VRI_TRY(vri_named_model_open(ctx, named, &model, curve));
    return vri_named_model_fit(ctx, named, false, &model, curve);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vri_calibration *c = (vri_calibration *)model;
    const vr_calibrate_options *opt = model->options;
    vr_curve_summary *summary = &c->curve.summary;
    vri_points points;
    if (!opt->response.count && (opt->replicates > 1 || opt->response_weight > 0))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "'replicates' and 'response_weight' need 'response'");
    VRI_TRY(vri_curve_points(ctx, frame, opt->conf_level, &c->curve, &points));
    if (opt->weighting != VR_WEIGHTING_NONE)
        VRI_TRY(apply_weighting(ctx, opt, &c->curve, &points));
    VRI_TRY(fit_model(ctx, opt->model ? opt->model : "linear", &points, &c->curve));
    if (fabs(summary->r_squared) < 1e-12)
        return vri_fail(ctx, VR_ERROR_DATA, "the curve is flat: '%.120s' does not follow '%.120s'",
                        c->curve.y_name, c->curve.x_name);
    const vri_variable *y = frame->formula.variables;
    c->y_power = y->highest_power;
    c->y_source = vri_text_copy(ctx, &model->pool, y->source);
    VRI_ALLOCATED(c->y_source);
    VRI_TRY(vri_binding_copy(ctx, &model->pool, &y->program.binding, &c->y_binding));
    VRI_TRY(keep_standards(ctx, &points, c));
    VRI_TRY(vri_calibration_find_turns(ctx, c));
    summary->detection_limit = vri_calibration_limit(c, 3.3);
    summary->quantification_limit = vri_calibration_limit(c, 10);
    return VR_OK;
}

typedef struct report_row {
    double x, n, response, estimate, recovery, std_error, conf_low, conf_high;
    const char *range;
} report_row;

#define ROW(field, heading, kind) VRI_COLUMN(report_row, field, heading, kind)
static const vri_table standard_table =
    VRI_TABLE("standards", "Standards", ROW(x, "x", VRI_REAL), ROW(n, "N", VRI_COUNT),
              ROW(response, "Mean response", VRI_REAL), ROW(estimate, "Found", VRI_REAL),
              ROW(recovery, "Recovery", VRI_FRACTION));
static const vri_table unknown_table =
    VRI_TABLE("unknowns", "Unknowns", ROW(response, "Response", VRI_REAL),
              ROW(estimate, "Estimate", VRI_REAL), ROW(std_error, "SE", VRI_REAL),
              ROW(conf_low, "Lower", VRI_REAL), ROW(conf_high, "Upper", VRI_REAL),
              ROW(range, "Range", VRI_WORDS));
static const vri_table limit_table = VRI_TABLE(
    "limits", "Limits", VRI_COLUMN(vr_curve_summary, detection_limit, "Detection", VRI_REAL),
    VRI_COLUMN(vr_curve_summary, quantification_limit, "Quantification", VRI_REAL));

static void add_standards(const vri_calibration *c, vr_report *report)
{
    size_t lost = 0;
    for (size_t g = 0; g < c->standards.n; g++) {
        double other;
        const double x = c->standards.x[g],
                     first = vri_calibration_solve(c, c->standards.y[g], &other);
        const double found = isnan(other) ? first : NAN;
        lost += isnan(found) != 0;
        vri_report_add_row(
            report, &standard_table, "",
            &(report_row){x, c->counts[g], c->standards.y[g], found, x != 0 ? found / x : NAN});
    }
    vri_report_retitle(report, "standards", "x", "%s", c->curve.x_name);
    if (lost)
        vri_report_note(report, "unrecovered",
                        "Standards whose response the curve gives at no x, or at several: %zu.",
                        lost);
}

/* A reading that gives no x, or several, has blank cells and a note that says why. */
static void add_unknowns(vr_context *ctx, const vr_curve *curve, vr_report *report)
{
    const vr_calibrate_options *options = curve->model.options;

    for (size_t k = 0; k < options->response.count; k++) {
        const double response = options->response.values[k];
        vr_curve_inverse x = {
            .size = sizeof x,
            .estimate = NAN,
            .std_error = NAN,
            .conf_low = NAN,
            .conf_high = NAN,
        };
        const char *range = NULL;

        if (vr_curve_invert(ctx, curve, response, (size_t)options->replicates,
                            options->response_weight, &x) == VR_OK)
            range = x.extrapolated ? "extrapolated" : "within";
        else
            vri_report_note(report, "off-curve", "Reading %zu has no estimate: %s.", k + 1,
                            ctx->error);

        const report_row row = {
            .response = response,
            .estimate = x.estimate,
            .std_error = x.std_error,
            .conf_low = x.conf_low,
            .conf_high = x.conf_high,
            .range = range,
        };
        vri_report_add_row(report, &unknown_table, "", &row);
    }
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vri_calibration *c = (const vri_calibration *)model;
    const vr_curve *curve = &c->curve;
    const vr_calibrate_options *opt = model->options;
    vri_report_lead(report, "equation", "Model: y = %s", curve->equation);
    vri_curve_report_fit(curve, report);
    vri_report_add_row(report, &limit_table, "", &curve->summary);
    add_standards(c, report);
    add_unknowns(ctx, curve, report);
    vri_report_interval_level(report, "unknowns", opt->conf_level);
    if (c->stretches > 1)
        vri_report_note(report, "not-monotone", "The curve turns at %g, within the standards.",
                        c->ends[1]);
    if (isnan(curve->summary.quantification_limit))
        vri_report_note(
            report, "no-limit",
            "A limit is undefined, as the curve does not move that far from the blank.");
    return VR_OK;
}

/* New rows that have the response and no x are turned into x, each as one measurement. */
static vr_status predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset *out)
{
    static const char *const names[][2] = {{"estimate", "Estimate"},
                                           {"std_error", "SE"},
                                           {"conf_low", "Lower"},
                                           {"conf_high", "Upper"},
                                           {"extrapolated", "Extrapolated"}};
    const vri_calibration *c = (const vri_calibration *)model;
    const double *responses;
    const vr_status has_x =
        vri_curve_values(ctx, c->curve.source, &c->curve.binding, data, &responses);
    if (has_x != VR_ERROR_FORMULA) {
        VRI_TRY(has_x);
        return vri_curve_predict(ctx, model, data, out);
    }
    const vr_status has_y = vri_curve_values(ctx, c->y_source, &c->y_binding, data, &responses);
    if (has_y == VR_ERROR_FORMULA)
        return vri_fail(ctx, has_y, "the new data have neither %.120s nor %.120s", c->y_source,
                        c->curve.source);
    VRI_TRY(has_y);
    double *columns[VRI_COUNT_OF(names)];
    VRI_TRY(vri_dataset_add_results(ctx, out, names, VRI_COUNT_OF(names), columns));
    for (size_t i = 0; i < data->rows; i++) {
        vr_curve_inverse x = {.size = sizeof x};
        if (i % 4096 == 0)
            VRI_TRY(vri_progress(ctx, "predicting", (double)i / (double)data->rows));
        if (vr_curve_invert(ctx, &c->curve, pow(responses[i], c->y_power), 1, 0, &x) != VR_OK)
            continue;
        const double values[] = {x.estimate, x.std_error, x.conf_low, x.conf_high, x.extrapolated};
        for (size_t k = 0; k < VRI_COUNT_OF(names); k++)
            columns[k][i] = values[k];
    }
    return VR_OK;
}

static vr_status list_records(vri_store *store, vr_model *model)
{
    vri_calibration *c = (vri_calibration *)model;
    vr_curve *curve = &c->curve;
    size_t degree = curve->tape.nodes || store->loading ? 0 : curve->p - 1;
    VRI_TRY(vri_store_curve(store, curve));
    VRI_TRY(vri_store_expression(store, &c->y_source, &c->y_binding));
    VRI_TRY(vri_store_integer(store, "y_power", &c->y_power, 1, VRI_MAX_POWER));
    VRI_TRY(vri_store_count(store, "standards", &c->standards.n, 2, SIZE_MAX));
    VRI_TRY(vri_store_numbers(store, "x", (double **)&c->standards.x, c->standards.n));
    VRI_TRY(vri_store_numbers(store, "weight", &c->weights, c->standards.n));
    VRI_TRY(vri_store_count(store, "stretches", &c->stretches, 1, VRI_MAX_TURNS + 1));
    VRI_TRY(vri_store_in_place(store, "ends", c->ends, c->stretches + 1));
    VRI_TRY(vri_store_count(store, "degree", &degree, 0, 2));
    if (!degree)
        return vri_store_equation(store, curve);
    VRI_TRY(vri_store_require(store, "degree", curve->p == degree + 1));
    if (store->loading)
        curve->basis = vri_polynomial(degree, true);
    return vri_store_basis_fit(store, curve);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_calibrate_options,
    VRI_TEXT(vr_calibrate_options, model, "linear (the default), quadratic, or a model of nls"),
    VRI_NUMBERS(vr_calibrate_options, response, 0, VRI_FINITE, "measurements to turn into x"),
    VRI_INTEGER(vr_calibrate_options, replicates, 1, VRI_BETWEEN(1, 1e9),
                "how many measurements each response is the mean of"),
    VRI_CHOICE(vr_calibrate_options, weighting, "none|1/x|1/x^2", "weights that follow x"),
    VRI_NUMBER(vr_calibrate_options, response_weight, 0, VRI_POSITIVE,
               "the weight of one measurement; that of standards at the same x if not given"),
    VRI_CONF_LEVEL(vr_calibrate_options), VRI_WEIGHTS(vr_calibrate_options),
    VRI_FREQUENCIES(vr_calibrate_options), VRI_FILTER(vr_calibrate_options));

static const vri_model_type model_type = {.size = sizeof(vri_calibration),
                                          .fit = fit,
                                          .report = describe,
                                          .predict = predict,
                                          .cases = vri_curve_cases,
                                          .store = list_records};

const vri_procedure vri_calibrate_procedure = {
    .name = "calibrate",
    .title = "Calibration",
    .summary = "a calibration curve, and x for a measured response",
    .usage = "'response ~ amount'",
    .options = &option_rows,
    .shapes = VRI_ONE_BY_ONE,
    .model = &model_type};

VRI_DEFINE_FIT(calibrate, curve)
