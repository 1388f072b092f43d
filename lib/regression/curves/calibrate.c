/* The procedure calibrate: it fits a curve to standards, so that responses can be turned into x.
 * inversion.c has the method. */
#include "regression/curves/calibration.h"
#include "regression/curves/curve_store.h"
#include "regression/curves/models.h"
#include "regression/curves/predict.h"

/* The limits of ICH Q2, in SDs of the response. */
#define DETECTION_SDS 3.3
#define QUANTIFICATION_SDS 10

/* An R^2 below this is 0, to rounding. */
#define FLAT_R_SQUARED 1e-12

/* Weighs the points by 1/x or 1/x^2; the option's value is the power. */
static vr_status apply_weighting(vr_context *ctx, const vr_calibrate_options *options,
                                 vr_curve *curve, vri_points *points)
{
    if (options->weights)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "give 'weights' or 'weighting', but not both");
    if (curve->x_low <= 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "weighting by 1/x needs '%.120s' above 0, not %g; filter out the blanks",
                        curve->x_name, curve->x_low);

    /* New rows get their weights from an expression. */
    vri_pool *pool = &curve->model.pool;
    const int power = options->weighting * curve->x_power;
    if (power == 1)
        curve->weights = vri_print(ctx, pool, "1/(%s)", curve->source);
    else
        curve->weights = vri_print(ctx, pool, "1/(%s)^%d", curve->source, power);
    VRI_ALLOCATED(curve->weights);

    double *w = VRI_SCRATCH(ctx, double, points->n);
    VRI_ALLOCATED(w);
    for (size_t i = 0; i < points->n; i++)
        w[i] = vri_weight_at(points, i) * pow(points->x[i], -options->weighting);

    vri_points_weigh(points, w);
    return VR_OK;
}

static bool is_named(const char *name, const char *wanted)
{
    return vri_equal_ignoring_case(vri_span_of(name), vri_span_of(wanted));
}

static vr_status fit_model(vr_context *ctx, const char *name, const vri_points *points,
                           vr_curve *curve)
{
    const bool is_quadratic = is_named(name, "quadratic");
    if (is_quadratic || is_named(name, "linear")) {
        curve->basis = vri_polynomial(is_quadratic ? 2 : 1, true);
        curve->equation = is_quadratic ? "b0 + b1*x + b2*x^2" : "b0 + b1*x";
        return vri_fit_basis(ctx, &curve->model.pool, points, curve);
    }

    const vri_named_model *named;
    VRI_TRY(vri_named_model_find(ctx, name, &named));

    vri_nonlinear model = {.points = *points};
    VRI_TRY(vri_named_model_open(ctx, named, &model, curve));
    return vri_named_model_fit(ctx, named, false, &model, curve);
}

static vr_status keep_response(vr_context *ctx, const vri_variable *y, vri_calibration *calibration)
{
    vri_pool *pool = &calibration->curve.model.pool;

    calibration->y_power = y->highest_power;
    calibration->y_source = vri_text_copy(ctx, pool, y->source);
    VRI_ALLOCATED(calibration->y_source);
    return vri_binding_copy(ctx, pool, &y->program.binding, &calibration->y_binding);
}

static vr_status keep_standards(vr_context *ctx, const vri_points *points,
                                vri_calibration *calibration)
{
    vri_pool *pool = &calibration->curve.model.pool;
    vri_points *standards = &calibration->standards;
    size_t *order;
    VRI_TRY(vri_points_group(ctx, pool, points, standards, &order));

    calibration->weights = VRI_NEW(ctx, pool, double, standards->n);
    calibration->counts = VRI_NEW(ctx, pool, double, standards->n);
    VRI_ALLOCATED(calibration->weights && calibration->counts);

    const double *frequencies = points->frame->frequencies;
    size_t standard = 0;
    for (size_t rank = 0; rank < points->n; rank++) {
        const size_t row = order[rank];
        if (points->x[row] != standards->x[standard])
            standard++;
        calibration->counts[standard] += frequencies ? frequencies[row] : 1;
    }

    for (size_t k = 0; k < standards->n; k++)
        calibration->weights[k] = standards->w[k] / calibration->counts[k];
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vri_calibration *calibration = (vri_calibration *)model;
    vr_curve *curve = &calibration->curve;
    const vr_calibrate_options *options = model->options;

    const bool describes_readings = options->replicates > 1 || options->response_weight > 0;
    if (describes_readings && options->response.count == 0)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "'replicates' and 'response_weight' need 'response'");

    vri_points points;
    VRI_TRY(vri_curve_points(ctx, frame, options->conf_level, curve, &points));
    if (options->weighting != VR_WEIGHTING_NONE)
        VRI_TRY(apply_weighting(ctx, options, curve, &points));

    VRI_TRY(fit_model(ctx, options->model ? options->model : "linear", &points, curve));
    if (fabs(curve->summary.r_squared) < FLAT_R_SQUARED)
        return vri_fail(ctx, VR_ERROR_DATA, "the curve is flat: '%.120s' does not follow '%.120s'",
                        curve->y_name, curve->x_name);

    VRI_TRY(keep_response(ctx, frame->formula.variables, calibration));
    VRI_TRY(keep_standards(ctx, &points, calibration));
    VRI_TRY(vri_calibration_find_turns(ctx, calibration));

    curve->summary.detection_limit = vri_calibration_limit(calibration, DETECTION_SDS);
    curve->summary.quantification_limit = vri_calibration_limit(calibration, QUANTIFICATION_SDS);
    return VR_OK;
}

/* Turns each new row's response into x, as one measurement. A row that gives none stays missing. */
static vr_status invert_rows(vr_context *ctx, const vri_calibration *calibration,
                             const double *values, size_t rows, vr_dataset *out)
{
    enum { COLUMNS = 5 };
    static const char *const names[COLUMNS][2] = {
        {"estimate", "Estimate"},
        {"std_error", "SE"},
        {"conf_low", "Lower"},
        {"conf_high", "Upper"},
        {"extrapolated", "Extrapolated"},
    };
    double *columns[COLUMNS];
    VRI_TRY(vri_dataset_add_results(ctx, out, names, COLUMNS, columns));

    for (size_t i = 0; i < rows; i++) {
        if (i % VRI_PREDICTION_RUN == 0)
            VRI_TRY(vri_progress(ctx, "predicting", (double)i / (double)rows));

        const double response = pow(values[i], calibration->y_power);
        if (!isfinite(response))
            continue;

        vr_curve_inverse x;
        if (vri_calibration_invert(ctx, calibration, response, 1, 0, &x) != VR_OK)
            continue;

        const double fields[COLUMNS] = {x.estimate, x.std_error, x.conf_low, x.conf_high,
                                        x.extrapolated};
        for (size_t k = 0; k < COLUMNS; k++)
            columns[k][i] = fields[k];
    }
    return VR_OK;
}

/* New rows that have x give the response; those that have only the response give x. */
static vr_status predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset *out)
{
    const vri_calibration *calibration = (const vri_calibration *)model;
    const vr_curve *curve = &calibration->curve;
    const double *values;

    const vr_status x_status = vri_curve_values(ctx, curve->source, &curve->binding, data, &values);
    if (x_status == VR_OK)
        return vri_curve_predict(ctx, model, data, out);
    if (x_status != VR_ERROR_FORMULA)
        return x_status;

    const vr_status y_status =
        vri_curve_values(ctx, calibration->y_source, &calibration->y_binding, data, &values);
    if (y_status == VR_ERROR_FORMULA)
        return vri_fail(ctx, VR_ERROR_FORMULA, "the new data have neither %.120s nor %.120s",
                        calibration->y_source, curve->source);
    VRI_TRY(y_status);

    return invert_rows(ctx, calibration, values, data->rows, out);
}

/* A line or parabola is saved with its degree, and a named model as one of degree 0. */
static vr_status store_fitted_curve(vri_store *store, vri_calibration *calibration)
{
    vr_curve *curve = &calibration->curve;

    size_t degree = !store->loading && vri_is_polynomial(calibration) ? curve->p - 1 : 0;
    VRI_TRY(vri_store_count(store, "degree", &degree, 0, 2));
    if (degree == 0)
        return vri_store_equation(store, curve);

    VRI_TRY(vri_store_require(store, "degree", curve->p == degree + 1));
    if (store->loading)
        curve->basis = vri_polynomial(degree, true);
    return vri_store_basis_fit(store, curve);
}

static vr_status list_records(vri_store *store, vr_model *model)
{
    vri_calibration *calibration = (vri_calibration *)model;
    vri_points *standards = &calibration->standards;

    VRI_TRY(vri_store_curve(store, &calibration->curve));
    VRI_TRY(vri_store_expression(store, &calibration->y_source, &calibration->y_binding));
    VRI_TRY(vri_store_integer(store, "y_power", &calibration->y_power, 1, VRI_MAX_POWER));

    VRI_TRY(vri_store_count(store, "standards", &standards->n, 2, SIZE_MAX));
    VRI_TRY(vri_store_numbers(store, "x", (double **)&standards->x, standards->n));
    VRI_TRY(vri_store_numbers(store, "weight", &calibration->weights, standards->n));

    VRI_TRY(vri_store_count(store, "stretches", &calibration->stretches, 1, VRI_MAX_TURNS + 1));
    VRI_TRY(vri_store_in_place(store, "ends", calibration->ends, calibration->stretches + 1));
    return store_fitted_curve(store, calibration);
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

static const vri_model_type model_type = {
    .handle = "curve",
    .size = sizeof(vri_calibration),
    .fit = fit,
    .report = vri_calibration_describe,
    .predict = predict,
    .cases = vri_curve_cases,
    .estimates = vri_least_squares_curve_estimates,
    .store = list_records,
};

const vri_procedure vri_calibrate_procedure = {
    .name = "calibrate",
    .title = "Calibration",
    .summary = "a calibration curve, and x for a measured response",
    .usage = "'response ~ amount'",
    .options = &option_rows,
    .shapes = VRI_ONE_BY_ONE,
    .model = &model_type,
};

VRI_DEFINE_FIT(calibrate, curve)

vr_status vr_curve_invert(vr_context *ctx, const vr_curve *curve, double response,
                          size_t replicates, double weight, vr_curve_inverse *inverse)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE_KIND(ctx, curve, curve);
    VRI_REQUIRE(ctx, curve);
    if (curve->model.procedure != &vri_calibrate_procedure)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the curve is not from vr_calibrate_fit()");
    if (!isfinite(response) || replicates == 0 || !(weight >= 0))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the response %g must be finite, with 1 replicate or more and a weight "
                        "that is not negative",
                        response);

    const vri_calibration *calibration = (const vri_calibration *)curve;
    vr_curve_inverse full;
    VRI_TRY(vri_calibration_invert(ctx, calibration, response, replicates, weight, &full));
    return vri_result_store(ctx, inverse, &full, sizeof full);
}
