/* From a measured response back to x. Miller and Miller (2010), "Statistics and
 * Chemometrics for Analytical Chemistry", chapter 5; the limits are those of ICH Q2. */
#include "kernel/optimise/search.h"
#include "regression/curves/calibration.h"

enum { SCAN = 256, OUTWARD_STEPS = 400 };

typedef struct level {
    const vr_curve *curve;
    double response;
} level;

static double value_at(const vr_curve *curve, double x, double *slope)
{
    if (curve->tape.nodes) {
        double gradient[VRI_MAX_CURVE_PARAMETERS];
        const double value = vri_equation_value(curve, x, slope ? gradient : NULL);
        if (slope)
            *slope = gradient[curve->p];
        return value;
    }
    const vri_dd *b = curve->linear.coefficients;
    const vri_dd bend = curve->p > 2 ? vri_dd_scale(b[2], x) : vri_dd_of(0);
    const vri_dd chord = vri_dd_add(b[1], bend);
    if (slope)
        *slope = vri_dd_add(chord, bend).hi;
    return vri_dd_add(b[0], vri_dd_scale(chord, x)).hi;
}

static double excess(double x, void *user)
{
    const level *l = user;
    return value_at(l->curve, x, NULL) - l->response;
}

static double slope_at(double x, void *user)
{
    double slope;
    value_at(((const level *)user)->curve, x, &slope);
    return slope;
}

vr_status vri_calibration_find_turns(vr_context *ctx, vri_calibration *c)
{
    const vr_curve *curve = &c->curve;
    level l = {curve, 0};
    double from = curve->x_low, slope, value = value_at(curve, from, &slope);
    c->ends[0] = from;
    for (size_t k = 1; k <= SCAN; k++) {
        const double to =
            curve->x_high - (curve->x_high - curve->x_low) * (double)(SCAN - k) / SCAN;
        double next_slope;
        const double next = value_at(curve, to, &next_slope);
        const bool turns = slope * next_slope < 0 && isfinite(slope);
        const bool jumps = !turns && (next - value) * next_slope < 0 &&
                           fabs(next - value) > 1e-9 * (fabs(next) + fabs(value));
        if (!isfinite(next) || jumps || (turns && c->stretches == VRI_MAX_TURNS))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the curve is not continuous near %g, within the standards", to);
        if (turns)
            c->ends[++c->stretches] = vri_find_root(slope_at, &l, from, to);
        if (next_slope != 0)
            from = to, slope = next_slope, value = next;
    }
    c->ends[++c->stretches] = curve->x_high;
    return VR_OK;
}

/* Follows the curve from x for as long as it nears the response. NaN if it never gets there. */
static double follow(level *l, double x, double step)
{
    double gap = excess(x, l);
    for (int round = 0; round < OUTWARD_STEPS && gap != 0; round++) {
        double slope;
        const double next = value_at(l->curve, x + step, &slope) - l->response;
        const bool same_way = !(slope * step * gap > 0) && isfinite(next);
        if (same_way && (next > 0) != (gap > 0))
            return vri_find_root(excess, l, fmin(x, x + step), fmax(x, x + step));
        if (same_way && fabs(next) < fabs(gap))
            x += step, gap = next, step *= 2;
        else
            step /= 4;
    }
    return gap == 0 ? x : NAN;
}

double vri_calibration_solve(const vri_calibration *c, double response, double *other)
{
    level l = {&c->curve, response};
    double x = *other = NAN;
    for (size_t k = 0; k < c->stretches; k++) {
        const double a = excess(c->ends[k], &l), b = excess(c->ends[k + 1], &l);
        if (fmin(a, b) <= 0 && fmax(a, b) >= 0)
            *(isnan(x) ? &x : other) = vri_find_root(excess, &l, c->ends[k], c->ends[k + 1]);
    }
    if (!isnan(x) || c->stretches > 1)
        return x;
    const double low = c->curve.x_low, high = c->curve.x_high, step = (high - low) / 16;
    return fabs(excess(low, &l)) < fabs(excess(high, &l)) ? follow(&l, low, -step)
                                                          : follow(&l, high, step);
}

/* Between standards, the weight follows a power of x; beyond them it stays as at the end. */
static double weight_at(const vri_calibration *c, double x)
{
    const int32_t weighting = ((const vr_calibrate_options *)c->curve.model.options)->weighting;
    const double *at = c->standards.x;
    if (weighting != VR_WEIGHTING_NONE)
        return pow(fmax(x, at[0]), -weighting);
    size_t k = 0;
    while (k + 2 < c->standards.n && at[k + 1] < x)
        k++;
    x = fmin(fmax(x, at[k]), at[k + 1]);
    const double share =
        at[k] > 0 ? log(x / at[k]) / log(at[k + 1] / at[k]) : (x - at[k]) / (at[k + 1] - at[k]);
    return c->weights[k] * pow(c->weights[k + 1] / c->weights[k], share);
}

vr_status vr_curve_invert(vr_context *ctx, const vr_curve *curve, double response,
                          size_t replicates, double weight, vr_curve_inverse *inverse)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE(ctx, curve);
    if (curve->model.procedure != &vri_calibrate_procedure)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the curve is not from vr_calibrate_fit()");
    if (!isfinite(response) || !replicates || !(weight >= 0))
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "the response %g must be finite, with 1 replicate or more and a weight that "
            "is not negative",
            response);
    const vri_calibration *c = (const vri_calibration *)curve;
    double other, slope;
    const double x = vri_calibration_solve(c, response, &other);
    if (isnan(x))
        return vri_fail(ctx, VR_ERROR_DATA, "the response %.15g is outside the curve's range",
                        response);
    if (!isnan(other))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the curve is not monotone: both %g and %g give the response %.15g", x,
                        other, response);
    value_at(curve, x, &slope);
    const double total = (double)replicates * (weight > 0 ? weight : weight_at(c, x));
    const double se =
        hypot(curve->at(curve, x, 1).std_error, curve->summary.residual_sd / sqrt(total)) /
        fabs(slope);
    if (!isfinite(se) || !isfinite(slope))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the response %.15g is at the edge of the curve's range", response);
    const vr_curve_inverse full = {sizeof full,
                                   x,
                                   se,
                                   x - vri_curve_critical(curve) * se,
                                   x + vri_curve_critical(curve) * se,
                                   x < curve->x_low || x > curve->x_high,
                                   0};
    return vri_result_store(ctx, inverse, &full, sizeof full);
}

double vri_calibration_limit(const vri_calibration *c, double sds)
{
    const vr_curve *curve = &c->curve;
    const double change = sds * curve->summary.residual_sd / sqrt(c->weights[0]);
    if (curve->p == 2 && !curve->tape.nodes)
        return change / fabs(curve->estimates[1]);
    const double rise = value_at(curve, c->ends[1], NULL) - value_at(curve, c->ends[0], NULL);
    const bool from_zero = curve->x_low >= 0 && isfinite(value_at(curve, 0, NULL));
    const double blank = from_zero ? 0 : curve->x_low;
    level l = {curve, value_at(curve, blank, NULL) + copysign(change, rise)};
    return vri_find_root(excess, &l, blank, c->ends[1]);
}
