/* What every kind of curve does alike: it takes its points from a frame, summarises its fit, and
 * gives t intervals. Bates and Watts (1988), "Nonlinear Regression Analysis and Its Applications",
 * section 2.3. */
#include "regression/curves/curve.h"

#include <string.h>

/* Beyond these, the sums of a fit may overflow or underflow. */
#define LARGEST_TSS 1e280
#define SMALLEST_TSS 1e-280
#define WIDEST_X_RANGE 1e100
#define NARROWEST_X_RANGE 1e-100

vr_status vri_curve_response(vr_context *ctx, const vri_frame *frame, double conf_level,
                             vr_curve *curve, vri_points *points)
{
    vri_sample y;
    const double *w;
    VRI_TRY(vri_frame_sample(ctx, frame, frame->formula.variables, &y));
    VRI_TRY(vri_frame_total_weights(ctx, frame, &w));

    *points = (vri_points){.n = y.n, .y = y.values, .count = frame->counts.used, .frame = frame};
    vri_points_weigh(points, w);

    const bool is_too_large = !(points->tss < LARGEST_TSS);
    const bool is_too_small = points->tss > 0 && points->tss < SMALLEST_TSS;
    if (is_too_large || is_too_small)
        return vri_refuse_units(ctx, y.name);

    vr_model *model = &curve->model;
    curve->conf_level = conf_level;
    curve->weights = vri_option_text(model->procedure->options, model->options, "weights");
    curve->y_name = vri_text_copy(ctx, &model->pool, y.name);
    VRI_ALLOCATED(curve->y_name);

    return vri_hash_rows(ctx, frame, &curve->data_hash);
}

static vri_interval range_of(vri_sample x)
{
    vri_interval range = {.low = INFINITY, .high = -INFINITY};

    for (size_t i = 0; i < x.n; i++) {
        range.low = x.values[i] < range.low ? x.values[i] : range.low;
        range.high = x.values[i] > range.high ? x.values[i] : range.high;
    }
    return range;
}

vr_status vri_curve_predictor(vr_context *ctx, const vri_frame *frame, vr_curve *curve,
                              vri_points *points)
{
    const vri_variable *variable = &frame->formula.variables[frame->formula.variable_count - 1];
    vri_sample x;
    VRI_TRY(vri_frame_sample(ctx, frame, variable, &x));
    points->x = x.values;

    const vri_interval range = range_of(x);
    if (!(range.low < range.high))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is constant in the %.0f rows used: too few values for a curve",
                        x.name, points->count);

    const double width = range.high - range.low;
    if (!(width < WIDEST_X_RANGE && width > NARROWEST_X_RANGE))
        return vri_refuse_units(ctx, x.name);

    vri_pool *pool = &curve->model.pool;
    curve->x_low = range.low;
    curve->x_high = range.high;
    curve->x_power = variable->highest_power;
    curve->x_name = vri_text_copy(ctx, pool, x.name);
    curve->source = vri_text_copy(ctx, pool, variable->source);
    VRI_ALLOCATED(curve->x_name && curve->source);

    return vri_binding_copy(ctx, pool, &variable->program.binding, &curve->binding);
}

vr_status vri_curve_points(vr_context *ctx, const vri_frame *frame, double conf_level,
                           vr_curve *curve, vri_points *points)
{
    VRI_TRY(vri_curve_response(ctx, frame, conf_level, curve, points));
    VRI_TRY(vri_curve_predictor(ctx, frame, curve, points));

    if (points->tss == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the response '%.120s' is constant, so it cannot identify a curve",
                        curve->y_name);
    return VR_OK;
}

vr_status vri_curve_allocate(vr_context *ctx, vri_pool *pool, size_t p, vr_curve *curve)
{
    curve->p = p;
    curve->estimates = VRI_NEW(ctx, pool, double, p + p * p);
    VRI_ALLOCATED(curve->estimates);

    curve->root = curve->estimates + p;
    return VR_OK;
}

vr_status vri_curve_reserve(vr_context *ctx, vri_pool *pool, const vri_points *points, size_t p,
                            vr_curve *curve)
{
    if (points->count <= (double)p)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: %.0f for %zu parameters; use more rows than parameters",
                        points->count, p);

    return vri_curve_allocate(ctx, pool, p, curve);
}

/* The weights are the points' own, since a calibration's weighting is not in the frame. */
static double sum_log_weights(const vri_points *points)
{
    if (!points->w || !points->frame)
        return 0;

    const double *frequencies = points->frame->frequencies;
    double sum = 0;
    for (size_t i = 0; i < points->n; i++) {
        const double frequency = frequencies ? frequencies[i] : 1;
        sum += frequency * log(points->w[i] / frequency);
    }
    return sum;
}

void vri_curve_summarise(vr_curve *curve, const vri_points *points, double rss, double df)
{
    const double r_squared = points->tss > 0 ? 1 - rss / points->tss : NAN;

    curve->summary = (vr_curve_summary){
        .size = sizeof(vr_curve_summary),
        .n = points->count,
        .df_residual = df,
        .rss = rss,
        .residual_sd = sqrt(rss / df),
        .r_squared = r_squared,
        .correlation_index = sqrt(r_squared),
        .bandwidth = NAN,
        .detection_limit = NAN,
        .quantification_limit = NAN,
    };

    curve->sum_log_weights = sum_log_weights(points);
    curve->critical_high = 0; /* any cached t was for other df */
}

/* Student's t costs a quarter of a small fit, so it waits for the first interval, and is then
 * cached. Threads that race store the same bits, in halves because a small processor has no wider
 * atomic store. The high half goes last, and is never 0, so it says that both are there. */
double vri_curve_critical(const vr_curve *curve)
{
    vr_curve *cache = (vr_curve *)curve;
    double t;

    uint64_t bits = (uint64_t)cache->critical_high << 32;
    if (bits) {
        bits |= cache->critical_low;
        memcpy(&t, &bits, sizeof t);
        return t;
    }

    t = vri_t_critical(curve->summary.df_residual, curve->conf_level, VR_TWO_SIDED);
    memcpy(&bits, &t, sizeof t);
    cache->critical_low = (uint32_t)bits;
    cache->critical_high = (uint32_t)(bits >> 32);
    return t;
}

/* The mean is within t SE, and a new observation within t sqrt(SE^2 + s^2 / weight), where s is the
 * residual SD. */
vr_curve_point vri_curve_point(const vr_curve *curve, double fitted, double std_error,
                               double weight)
{
    const double t = vri_curve_critical(curve);
    const double mean_margin = t * std_error;
    const double new_margin = t * hypot(std_error, curve->summary.residual_sd / sqrt(weight));

    return (vr_curve_point){
        .size = sizeof(vr_curve_point),
        .fitted = fitted,
        .std_error = std_error,
        .conf_low = fitted - mean_margin,
        .conf_high = fitted + mean_margin,
        .pred_low = fitted - new_margin,
        .pred_high = fitted + new_margin,
    };
}

/* The delta method: sqrt(g' V g) = |root' g|, for the gradient g and the covariance V. */
double vri_curve_delta_error(const vr_curve *curve, const double *gradient, size_t stride)
{
    const size_t p = curve->p;
    double squares = 0;

    for (size_t k = 0; k < p; k++) {
        double part = 0;
        for (size_t j = 0; j < p; j++) {
            const bool is_fixed = isnan(curve->root[j * p]); /* on a bound */
            if (!is_fixed)
                part += gradient[j * stride] * curve->root[j * p + k];
        }
        squares += part * part;
    }
    return sqrt(squares);
}

VRI_DEFINE_FREE_AND_REPORT(curve)
VRI_DEFINE_ROWS(curve, predict)
VRI_DEFINE_ROWS(curve, cases)

vr_status vr_curve_get_summary(vr_context *ctx, const vr_curve *curve, vr_curve_summary *summary)
{
    VRI_REQUIRE_KIND(ctx, curve, curve);
    VRI_REQUIRE(ctx, curve);
    return vri_result_store(ctx, summary, &curve->summary, sizeof curve->summary);
}
