/* From a measured response back to x. Miller and Miller (2010), "Statistics and Chemometrics for
 * Analytical Chemistry", chapter 5; the limits are those of ICH Q2. Nothing here allocates. */
#include "kernel/optimise/search.h"
#include "regression/curves/calibration.h"
#include "regression/curves/equation.h"

enum {
    SCAN_STEPS = 256,        /* across the standards, in search of turns */
    MAX_OUTWARD_STEPS = 400, /* beyond them, in search of a response */
    FIRST_STEPS_IN_RANGE = 16
};

/* A change of less than this share of the curve's height may be rounding error. */
#define NO_CHANGE 1e-9

/* The curve's height at x, and its slope there unless `slope` is NULL. */
static double value_at(const vri_calibration *calibration, double x, double *slope)
{
    const vr_curve *curve = &calibration->curve;

    if (!vri_is_polynomial(calibration)) {
        double gradient[VRI_MAX_CURVE_PARAMETERS];
        const double value = vri_equation_value(curve, x, slope ? gradient : NULL);
        if (slope)
            *slope = gradient[curve->p];
        return value;
    }

    /* Horner's rule: b0 + (b1 + b2 x) x, with the slope (b1 + b2 x) + b2 x. */
    const vri_dd *b = curve->linear.coefficients;
    const vri_dd bend = curve->p > 2 ? vri_dd_scale(b[2], x) : vri_dd_of(0);
    const vri_dd chord = vri_dd_add(b[1], bend);
    if (slope)
        *slope = vri_dd_add(chord, bend).hi;
    return vri_dd_add(b[0], vri_dd_scale(chord, x)).hi;
}

/* The equation curve(x) = response, for vri_find_root(). */
typedef struct target {
    const vri_calibration *calibration;
    double response;
} target;

static double excess_at(double x, void *user)
{
    const target *wanted = user;
    return value_at(wanted->calibration, x, NULL) - wanted->response;
}

static double slope_at(double x, void *calibration)
{
    double slope;
    value_at(calibration, x, &slope);
    return slope;
}

/* Turning points */

typedef struct tangent {
    double x;
    double value;
    double slope;
} tangent;

static tangent tangent_at(const vri_calibration *calibration, double x)
{
    tangent at = {.x = x};
    at.value = value_at(calibration, x, &at.slope);
    return at;
}

/* A curve that has moved against its slope, without turning, has passed a pole. */
static bool moves_against_slope(tangent from, tangent to)
{
    const double change = to.value - from.value;
    return change * to.slope < 0 && fabs(change) > NO_CHANGE * (fabs(to.value) + fabs(from.value));
}

vr_status vri_calibration_find_turns(vr_context *ctx, vri_calibration *calibration)
{
    const double low = calibration->curve.x_low;
    const double high = calibration->curve.x_high;
    double *ends = calibration->ends;

    size_t turns = 0;
    tangent from = tangent_at(calibration, low);
    for (size_t k = 1; k <= SCAN_STEPS; k++) {
        const double x = high - (high - low) * (double)(SCAN_STEPS - k) / SCAN_STEPS;
        const tangent to = tangent_at(calibration, x);

        const bool has_turned = from.slope * to.slope < 0 && isfinite(from.slope);
        const bool is_broken = has_turned ? turns == VRI_MAX_TURNS : moves_against_slope(from, to);
        if (!isfinite(to.value) || is_broken)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the curve is not continuous near %g, within the standards", x);

        if (has_turned) {
            turns++;
            ends[turns] = vri_find_root(slope_at, calibration, from.x, to.x);
        }

        /* A level point has no sign, so the next is compared with the one before it. */
        if (to.slope != 0)
            from = to;
    }

    ends[0] = low;
    ends[turns + 1] = high;
    calibration->stretches = turns + 1;
    return VR_OK;
}

/* Solving for x */

/* Follows the curve from x for as long as it nears the response. NaN if it never gets there. The
 * step grows while all goes well, and shrinks where it would pass a turn or a pole. */
static double follow_outward(target *wanted, double x, double step)
{
    double excess = excess_at(x, wanted);

    for (int round = 0; round < MAX_OUTWARD_STEPS && excess != 0; round++) {
        const tangent next = tangent_at(wanted->calibration, x + step);
        const double next_excess = next.value - wanted->response;
        const bool heads_away = next.slope * step * excess > 0;
        const bool keeps_course = !heads_away && isfinite(next_excess);

        const bool has_crossed = (next_excess > 0) != (excess > 0);
        if (keeps_course && has_crossed)
            return vri_find_root(excess_at, wanted, fmin(x, next.x), fmax(x, next.x));

        if (keeps_course && fabs(next_excess) < fabs(excess)) {
            x = next.x;
            excess = next_excess;
            step *= 2;
        } else {
            step /= 4;
        }
    }
    return excess == 0 ? x : NAN;
}

/* From the end of the standards that is nearer to the response. */
static double extrapolate(target *wanted)
{
    const double low = wanted->calibration->curve.x_low;
    const double high = wanted->calibration->curve.x_high;
    const double step = (high - low) / FIRST_STEPS_IN_RANGE;

    if (fabs(excess_at(low, wanted)) < fabs(excess_at(high, wanted)))
        return follow_outward(wanted, low, -step);
    return follow_outward(wanted, high, step);
}

double vri_calibration_solve(const vri_calibration *calibration, double response, double *other)
{
    target wanted = {.calibration = calibration, .response = response};
    double x = NAN;
    *other = NAN;

    for (size_t k = 0; k < calibration->stretches; k++) {
        const double from = calibration->ends[k];
        const double to = calibration->ends[k + 1];
        const double at_from = excess_at(from, &wanted);
        const double at_to = excess_at(to, &wanted);

        const bool has_root = fmin(at_from, at_to) <= 0 && fmax(at_from, at_to) >= 0;
        if (!has_root)
            continue;

        const double root = vri_find_root(excess_at, &wanted, from, to);
        if (isnan(x))
            x = root;
        else
            *other = root;
    }

    /* A curve that turns within the standards is not to be trusted beyond them. */
    const bool is_monotone = calibration->stretches == 1;
    return isnan(x) && is_monotone ? extrapolate(&wanted) : x;
}

/* The weight that a standard at x would have. Between standards it follows a power of x, or an
 * exponential where x is not positive; beyond them it stays as at the end. */
static double weight_at(const vri_calibration *calibration, double x)
{
    const vr_calibrate_options *options = calibration->curve.model.options;
    const double *standards = calibration->standards.x;
    if (options->weighting != VR_WEIGHTING_NONE)
        return pow(fmax(x, standards[0]), -options->weighting);

    size_t k = 0;
    while (k + 2 < calibration->standards.n && standards[k + 1] < x)
        k++;

    const double below = standards[k];
    const double above = standards[k + 1];
    const double within = fmin(fmax(x, below), above);
    const double share =
        below > 0 ? log(within / below) / log(above / below) : (within - below) / (above - below);

    const double *weights = calibration->weights;
    return weights[k] * pow(weights[k + 1] / weights[k], share);
}

/* By the delta method, SE(x) = sqrt(SE(curve at x)^2 + s^2 / (m w)) / |slope at x|, for the
 * residual SD s and the mean of m replicates of weight w. */
vr_status vri_calibration_invert(vr_context *ctx, const vri_calibration *calibration,
                                 double response, size_t replicates, double weight,
                                 vr_curve_inverse *out)
{
    const vr_curve *curve = &calibration->curve;

    double other;
    const double x = vri_calibration_solve(calibration, response, &other);
    if (isnan(x))
        return vri_fail(ctx, VR_ERROR_DATA, "the response %.15g is outside the curve's range",
                        response);
    if (!isnan(other))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the curve is not monotone: both %g and %g give the response %.15g", x,
                        other, response);

    const double each_weight = weight > 0 ? weight : weight_at(calibration, x);
    const double reading_error =
        curve->summary.residual_sd / sqrt((double)replicates * each_weight);
    const double curve_error = curve->at(curve, x, 1).std_error;
    const double slope = tangent_at(calibration, x).slope;

    const double std_error = hypot(curve_error, reading_error) / fabs(slope);
    if (!isfinite(std_error) || !isfinite(slope))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the response %.15g is at the edge of the curve's range", response);

    const double margin = vri_curve_critical(curve) * std_error;
    *out = (vr_curve_inverse){
        .size = sizeof *out,
        .estimate = x,
        .std_error = std_error,
        .conf_low = x - margin,
        .conf_high = x + margin,
        .extrapolated = x < curve->x_low || x > curve->x_high,
    };
    return VR_OK;
}

vr_status vri_calibration_read(vr_context *ctx, const vri_calibration *calibration, size_t k,
                               vr_curve_inverse *out)
{
    const vr_calibrate_options *options = calibration->curve.model.options;

    return vri_calibration_invert(ctx, calibration, options->response.values[k],
                                  (size_t)options->replicates, options->response_weight, out);
}

double vri_calibration_limit(const vri_calibration *calibration, double sds)
{
    const vr_curve *curve = &calibration->curve;
    const double change = sds * curve->summary.residual_sd / sqrt(calibration->weights[0]);

    const bool is_line = vri_is_polynomial(calibration) && curve->p == 2;
    if (is_line)
        return change / fabs(curve->estimates[1]);

    const bool blank_is_zero = curve->x_low >= 0 && isfinite(value_at(calibration, 0, NULL));
    const double blank = blank_is_zero ? 0 : curve->x_low;

    /* The limit lies in the first monotone stretch, or nowhere. */
    const double *ends = calibration->ends;
    const double rise = value_at(calibration, ends[1], NULL) - value_at(calibration, ends[0], NULL);
    target wanted = {
        .calibration = calibration,
        .response = value_at(calibration, blank, NULL) + copysign(change, rise),
    };
    return vri_find_root(excess_at, &wanted, blank, ends[1]);
}
