/* The procedure smooth: kernel regression and density estimation, as in Wand and Jones (1995),
 * "Kernel Smoothing". local.c has the fit at a point, and bandwidth.c the default bandwidths. */
#include "regression/curves/bandwidth.h"
#include "regression/curves/curve_store.h"
#include "regression/curves/predict.h"

enum {
    DEFAULT_PLACES = 21,       /* at which the report shows the curve */
    MOST_FOR_EXACT_RSS = 50000 /* distinct x */
};

/* With more than those, the curve is interpolated over this share of a bandwidth. */
#define RSS_RESOLUTION (1.0 / 32)

/* Fewer residual df than this are none: the curve passes through every point. */
#define LEAST_DF 1e-6

/* The limits of a bandwidth over the range of x. */
#define NARROWEST_SPAN 1e-30
#define WIDEST_SPAN 1e30

#define KERNELS "gaussian|epanechnikov|uniform|triangular|biweight|tricube"

typedef struct smooth_curve {
    vr_curve curve;
    vri_smoother smoother;
    bool is_density;
    double cv_error;  /* the leave-one-out mean squared error */
    bool is_at_limit; /* of the bandwidths that were searched */
} smooth_curve;

static vr_curve_point smooth_at(const vr_curve *curve, double x, double weight)
{
    const smooth_curve *smooth = (const smooth_curve *)curve;
    const vri_local local = vri_local_fit(&smooth->smoother, x, VRI_SKIP_NONE);
    if (smooth->is_density)
        return vri_curve_point(curve, local.density, NAN, weight);

    const double std_error = curve->summary.residual_sd * sqrt(local.variance);
    return vri_curve_point(curve, local.fitted, std_error, weight);
}

/* Completes a smoother that has its points. A bandwidth of 0 is still to be chosen. */
static vr_status prepare_smoother(vr_context *ctx, vri_pool *pool, double bandwidth,
                                  smooth_curve *smooth)
{
    const vr_smooth_options *options = smooth->curve.model.options;

    smooth->smoother.bandwidth = bandwidth;
    smooth->smoother.kernel = options->kernel;
    smooth->smoother.linear = !smooth->is_density && options->degree == VR_LOCAL_LINEAR;
    smooth->curve.at = smooth_at;
    return vri_smoother_index(ctx, pool, &smooth->smoother);
}

static vr_status fit_regression(vr_context *ctx, const vri_points *points, const size_t *order,
                                smooth_curve *smooth)
{
    vri_smoother *smoother = &smooth->smoother;

    vri_smoother_rows rows;
    VRI_TRY(vri_batch_smoother_rows(ctx, points, &smoother->points, order, &rows));
    if (smoother->bandwidth == 0)
        VRI_TRY(vri_cross_validate_bandwidth(ctx, smoother, &rows, &smooth->is_at_limit));

    const double resolution = smoother->points.n > MOST_FOR_EXACT_RSS ? RSS_RESOLUTION : 0;
    const vri_smoother_errors errors = vri_smoother_errors_of(smoother, &rows, resolution);

    smooth->cv_error = errors.leave_one_out / smoother->total_weight;
    vri_curve_summarise(&smooth->curve, points, errors.rss, errors.df > LEAST_DF ? errors.df : NAN);
    return VR_OK;
}

static vr_status fit_density(vr_context *ctx, const vri_points *points, smooth_curve *smooth)
{
    vri_smoother *smoother = &smooth->smoother;

    smooth->cv_error = NAN;
    vri_curve_summarise(&smooth->curve, points, NAN, NAN);
    if (smoother->bandwidth > 0)
        return VR_OK;

    /* The rule of thumb counts rows, whatever their weights. */
    vri_points counted = smoother->points;
    if (points->frame->weights) {
        vri_points rows = *points;
        size_t *order;
        vri_points_weigh(&rows, points->frame->frequencies);
        VRI_TRY(vri_points_group(ctx, &ctx->scratch, &rows, &counted, &order));
    }

    smoother->bandwidth = vri_rule_of_thumb_bandwidth(&counted, smoother->kernel);
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    smooth_curve *smooth = (smooth_curve *)model;
    vr_curve *curve = &smooth->curve;
    const vr_smooth_options *options = model->options;

    smooth->is_density = frame->shape == VRI_ONE;
    if (smooth->is_density && options->degree != VR_LOCAL_LINEAR)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'degree' needs a formula like 'y ~ x'");

    /* A density's one variable serves as both y and x. */
    vri_points points;
    VRI_TRY(vri_curve_response(ctx, frame, options->conf_level, curve, &points));
    VRI_TRY(vri_curve_predictor(ctx, frame, curve, &points));

    const double span = options->bandwidth / (curve->x_high - curve->x_low);
    if (options->bandwidth > 0 && !(span > NARROWEST_SPAN && span < WIDEST_SPAN))
        return vri_fail(ctx, VR_ERROR_DATA, "the bandwidth %g is out of all scale with '%.120s'",
                        options->bandwidth, curve->x_name);

    size_t *order;
    VRI_TRY(vri_points_group(ctx, &model->pool, &points, &smooth->smoother.points, &order));
    VRI_TRY(prepare_smoother(ctx, &model->pool, options->bandwidth, smooth));

    if (smooth->is_density)
        VRI_TRY(fit_density(ctx, &points, smooth));
    else
        VRI_TRY(fit_regression(ctx, &points, order, smooth));

    curve->summary.bandwidth = smooth->smoother.bandwidth;
    return VR_OK;
}

typedef struct curve_row {
    double x;
    double fitted;
    double std_error;
    double conf_low;
    double conf_high;
    double density;
} curve_row;

typedef struct bandwidth_row {
    double bandwidth;
    double cv_error;
} bandwidth_row;

#define ROW(field, heading) VRI_COLUMN(curve_row, field, heading, VRI_REAL)
static const vri_table curve_table =
    VRI_TABLE("curve", "Curve", ROW(x, "x"), ROW(fitted, "Fitted"), ROW(std_error, "SE"),
              ROW(conf_low, "Lower"), ROW(conf_high, "Upper"), ROW(density, "Density"));
static const vri_table density_table =
    VRI_TABLE("curve", "Density", ROW(x, "x"), ROW(density, "Density"));
static const vri_table bandwidth_table =
    VRI_TABLE("bandwidth", "Smoothing", VRI_COLUMN(bandwidth_row, bandwidth, "Bandwidth", VRI_REAL),
              VRI_COLUMN(bandwidth_row, cv_error, "Leave-one-out mean squared error", VRI_REAL));

/* Place k of those at which the report shows the curve. */
static double place_shown(const vr_curve *curve, size_t k)
{
    const vr_smooth_options *options = curve->model.options;
    if (options->at.count)
        return options->at.values[k];

    const double range = curve->x_high - curve->x_low;
    return fmin(curve->x_low + range * (double)k / (DEFAULT_PLACES - 1), curve->x_high);
}

static void add_curve_table(const smooth_curve *smooth, vr_report *report)
{
    const vr_curve *curve = &smooth->curve;
    const vr_smooth_options *options = curve->model.options;
    const size_t places = options->at.count ? options->at.count : DEFAULT_PLACES;
    size_t undefined = 0;
    size_t extrapolated = 0;

    for (size_t k = 0; k < places; k++) {
        const double x = place_shown(curve, k);
        const vr_curve_point point = smooth_at(curve, x, 1);
        if (isnan(point.fitted))
            undefined++;
        if (!smooth->is_density && (x < curve->x_low || x > curve->x_high))
            extrapolated++;

        const curve_row row = {
            .x = x,
            .fitted = point.fitted,
            .std_error = point.std_error,
            .conf_low = point.conf_low,
            .conf_high = point.conf_high,
            .density = vri_local_fit(&smooth->smoother, x, VRI_SKIP_NONE).density,
        };
        vri_report_add_row(report, smooth->is_density ? &density_table : &curve_table, "", &row);
    }

    vri_report_retitle(report, "curve", "x", "%s", curve->x_name);
    vri_report_interval_level(report, "curve", options->conf_level);

    if (undefined)
        vri_report_note(report, "undefined",
                        "Points with too few rows within the kernel's reach to fit: %zu.",
                        undefined);
    if (extrapolated)
        vri_report_note(report, "extrapolated", "Points outside the range of the data: %zu.",
                        extrapolated);
}

static const char *method_name(const smooth_curve *smooth)
{
    if (smooth->is_density)
        return "density";
    return smooth->smoother.linear ? "local linear" : "Nadaraya-Watson";
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const smooth_curve *smooth = (const smooth_curve *)model;
    const vr_curve *curve = &smooth->curve;
    (void)ctx;

    const vri_span kernel = vri_choice_name(KERNELS, smooth->smoother.kernel);
    vri_report_lead(report, "method", "Method: %s, with the %.*s kernel", method_name(smooth),
                    VRI_QUOTED(kernel));

    const bandwidth_row row = {
        .bandwidth = smooth->smoother.bandwidth,
        .cv_error = smooth->cv_error,
    };
    vri_report_add_row(report, &bandwidth_table, "", &row);

    if (smooth->is_density)
        vri_curve_report_weights(curve, report);
    else
        vri_curve_report_fit(curve, report);
    add_curve_table(smooth, report);

    const bool lacks_errors = isnan(smooth->cv_error) || isnan(curve->summary.residual_sd);
    if (!smooth->is_density && lacks_errors)
        vri_report_note(report, "isolated",
                        "Some rows have no neighbours at this bandwidth, so some measures of error "
                        "are undefined.");
    if (smooth->is_at_limit)
        vri_report_note(
            report, "bandwidth-limit",
            "The error is least at an end of the range of bandwidths that was searched.");
    return VR_OK;
}

static vr_status list_records(vri_store *store, vr_model *model)
{
    smooth_curve *smooth = (smooth_curve *)model;
    vri_points *points = &smooth->smoother.points;

    VRI_TRY(vri_store_curve(store, &smooth->curve));
    VRI_TRY(vri_store_flag(store, "is_density", &smooth->is_density));

    VRI_TRY(vri_store_count(store, "points", &points->n, 2, SIZE_MAX));
    VRI_TRY(vri_store_numbers(store, "x", (double **)&points->x, points->n));
    VRI_TRY(vri_store_numbers(store, "y", (double **)&points->y, points->n));
    VRI_TRY(vri_store_numbers(store, "weight", (double **)&points->w, points->n));
    if (!store->loading)
        return VR_OK;

    VRI_TRY(vri_store_require(store, "x_name", smooth->curve.x_name));
    return prepare_smoother(store->ctx, store->pool, smooth->curve.summary.bandwidth, smooth);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_smooth_options,
    VRI_CHOICE(vr_smooth_options, kernel, KERNELS, "how weight falls with distance"),
    VRI_NUMBER(vr_smooth_options, bandwidth, 0, VRI_POSITIVE,
               "the Gaussian's SD, or another kernel's half-width; chosen if not given"),
    VRI_CHOICE(vr_smooth_options, degree, "1|0", "1 for local lines, 0 for Nadaraya-Watson"),
    VRI_NUMBERS(vr_smooth_options, at, 0, VRI_FINITE, "where to show the curve"),
    VRI_CONF_LEVEL(vr_smooth_options), VRI_WEIGHTS(vr_smooth_options),
    VRI_FREQUENCIES(vr_smooth_options), VRI_FILTER(vr_smooth_options));

static const vri_model_type model_type = {
    .handle = "curve",
    .size = sizeof(smooth_curve),
    .fit = fit,
    .report = describe,
    .predict = vri_curve_predict,
    .cases = vri_curve_cases,
    .estimates = vri_curve_estimates,
    .store = list_records,
};

const vri_procedure vri_smooth_procedure = {
    .name = "smooth",
    .title = "Kernel smoothing",
    .summary = "kernel regression and density estimation",
    .usage = "'y ~ x', or 'x' for a density",
    .options = &option_rows,
    .shapes = VRI_ONE | VRI_ONE_BY_ONE,
    .model = &model_type,
};

VRI_DEFINE_FIT(smooth, curve)
