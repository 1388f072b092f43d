/* Fits a simple curve by least squares on the scales where it is a polynomial, and carries the
 * result back to y. Daniel and Wood (1980), "Fitting Equations to Data", chapter 3. */
#include "regression/curves/simple_curves.h"

#include "regression/curves/nonlinear.h"

const vri_simple_curve vri_simple_curves[VRI_SIMPLE_CURVE_COUNT] = {
    {
        .name = "linear",
        .equation = "b0 + b1*x",
        .degree = 1,
    },
    {
        .name = "quadratic",
        .equation = "b0 + b1*x + b2*x^2",
        .degree = 2,
    },
    {
        .name = "cubic",
        .equation = "b0 + b1*x + b2*x^2 + b3*x^3",
        .degree = 3,
    },
    {
        .name = "logarithmic",
        .equation = "b0 + b1*log(x)",
        .degree = 1,
        .x_scale = VRI_LOG_SCALE,
    },
    {
        .name = "inverse",
        .equation = "b0 + b1/x",
        .degree = 1,
        .x_scale = VRI_RECIPROCAL_SCALE,
    },
    {
        .name = "exponential",
        .equation = "b0*exp(b1*x)",
        .degree = 1,
        .y_scale = VRI_LOG_SCALE,
        .back_transform = VRI_BACK_EXPONENTIAL,
    },
    {
        .name = "growth",
        .equation = "exp(b0 + b1*x)",
        .degree = 1,
        .y_scale = VRI_LOG_SCALE,
    },
    {
        .name = "compound",
        .equation = "b0*b1^x",
        .degree = 1,
        .y_scale = VRI_LOG_SCALE,
        .back_transform = VRI_BACK_COMPOUND,
    },
    {
        .name = "power",
        .equation = "b0*x^b1",
        .degree = 1,
        .x_scale = VRI_LOG_SCALE,
        .y_scale = VRI_LOG_SCALE,
        .back_transform = VRI_BACK_EXPONENTIAL,
    },
    {
        .name = "arrhenius",
        .equation = "b0*exp(-b1/x)",
        .degree = 1,
        .x_scale = VRI_RECIPROCAL_SCALE,
        .y_scale = VRI_LOG_SCALE,
        .back_transform = VRI_BACK_ARRHENIUS,
    },
    {
        .name = "reciprocal",
        .equation = "1/(b0 + b1*x)",
        .degree = 1,
        .y_scale = VRI_RECIPROCAL_SCALE,
    },
    {
        .name = "rational",
        .equation = "b0*x/(1 + b1*x)",
        .degree = 1,
        .x_scale = VRI_RECIPROCAL_SCALE,
        .y_scale = VRI_RECIPROCAL_SCALE,
        .back_transform = VRI_BACK_RATIONAL,
    },
    {
        .name = "homogeneous-quadratic",
        .equation = "b0*x + b1*x^2",
        .degree = 2,
        .through_origin = true,
    },
};

static double to_scale(vri_curve_scale scale, double value)
{
    if (scale == VRI_PLAIN_SCALE)
        return value;
    return scale == VRI_LOG_SCALE ? log(value) : 1 / value;
}

static double from_scale(vri_curve_scale scale, double value)
{
    if (scale == VRI_PLAIN_SCALE)
        return value;
    return scale == VRI_LOG_SCALE ? exp(value) : 1 / value;
}

/* Turns an interval about `centre`, for log y or 1 / y, into one for y. */
static void carry_back(vri_curve_scale scale, double centre, double *low, double *high)
{
    const double from = *low;
    const double to = *high;

    if (scale == VRI_LOG_SCALE) {
        *low = exp(from);
        *high = exp(to);
        return;
    }

    /* An interval for 1 / y that holds 0 has no end on that side. */
    *low = centre < 0 && to >= 0 ? -INFINITY : 1 / to;
    *high = centre > 0 && from <= 0 ? INFINITY : 1 / from;
}

static vr_curve_point linearised_at(const vr_curve *curve, double x, double weight)
{
    const vri_simple_fit *fit = curve->simple_fit;
    const vri_curve_scale y_scale = fit->type->y_scale;

    vr_curve_point point = vri_basis_at(&fit->line, to_scale(fit->type->x_scale, x), weight);
    if (y_scale == VRI_PLAIN_SCALE)
        return point;

    carry_back(y_scale, point.fitted, &point.conf_low, &point.conf_high);
    carry_back(y_scale, point.fitted, &point.pred_low, &point.pred_high);
    point.fitted = from_scale(y_scale, point.fitted);

    /* The delta method: y changes by y times a change in log y, and by y^2 times one in 1 / y. */
    point.std_error *= y_scale == VRI_LOG_SCALE ? point.fitted : point.fitted * point.fitted;
    return point;
}

void vri_use_simple_fit(const vri_simple_fit *fit, vr_curve *curve)
{
    curve->at = linearised_at;
    curve->simple_fit = fit;
}

/* Points *values at a copy on that scale, in scratch. */
static vr_status transform(vr_context *ctx, vri_curve_scale scale, const char *name, size_t n,
                           const double **values)
{
    if (scale == VRI_PLAIN_SCALE)
        return VR_OK;

    const double *original = *values;
    double *changed = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(changed);

    for (size_t i = 0; i < n; i++) {
        changed[i] = to_scale(scale, original[i]);

        const bool spans_pole =
            scale == VRI_RECIPROCAL_SCALE && (changed[i] < 0) != (changed[0] < 0);
        if (!isfinite(changed[i]) || spans_pole)
            return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' must be %s, but has the value %g", name,
                            scale == VRI_LOG_SCALE ? "positive" : "all of one sign, and never 0",
                            original[i]);
    }

    *values = changed;
    return VR_OK;
}

enum { LINE_PARAMETERS = 2 };

/* Sets estimate j to a function of the line's estimate j, which has this value and derivative. Its
 * covariances follow by the delta method. */
static void carry_estimate(const vr_curve *line, size_t j, double value, double derivative,
                           vr_curve *curve)
{
    curve->estimates[j] = value;
    for (size_t k = 0; k < LINE_PARAMETERS; k++)
        curve->root[j * LINE_PARAMETERS + k] = derivative * line->root[j * LINE_PARAMETERS + k];
}

/* b0 = 1 / c and b1 = a / c, so db0 = -b0 dc / c and db1 = (da - b1 dc) / c. */
static void carry_rational(const vr_curve *line, vr_curve *curve)
{
    const double a = line->estimates[0];
    const double c = line->estimates[1];
    double *b = curve->estimates;

    b[0] = 1 / c;
    b[1] = a / c;
    for (size_t k = 0; k < LINE_PARAMETERS; k++) {
        const double da = line->root[k];
        const double dc = line->root[LINE_PARAMETERS + k];

        curve->root[k] = -b[0] * dc / c;
        curve->root[LINE_PARAMETERS + k] = (da - b[1] * dc) / c;
    }
}

/* Sets b0 and b1 from the line's intercept a and slope c. */
static void transform_back(vri_back_transform how, const vr_curve *line, vr_curve *curve)
{
    if (how == VRI_BACK_RATIONAL) {
        carry_rational(line, curve);
        return;
    }

    const double a = line->estimates[0];
    const double c = line->estimates[1];
    carry_estimate(line, 0, exp(a), exp(a), curve);

    if (how == VRI_BACK_COMPOUND)
        carry_estimate(line, 1, exp(c), exp(c), curve);
    else if (how == VRI_BACK_ARRHENIUS)
        carry_estimate(line, 1, -c, -1, curve);
    else
        carry_estimate(line, 1, c, 1, curve);
}

/* Of a straight line on a transformed y, measured on y itself. */
static double rss_on_scale_of_y(const vri_simple_fit *fit, const vri_points *points,
                                const double *transformed_x)
{
    const vri_dd intercept = fit->line.linear.coefficients[0];
    const vri_dd slope = fit->line.linear.coefficients[1];
    double rss = 0;

    for (size_t i = 0; i < points->n; i++) {
        const double height = vri_dd_add(intercept, vri_dd_scale(slope, transformed_x[i])).hi;
        const double residual = points->y[i] - from_scale(fit->type->y_scale, height);
        rss += vri_weight_at(points, i) * residual * residual;
    }
    return rss;
}

vr_status vri_fit_simple_curve(vr_context *ctx, vri_pool *pool, const vri_points *points,
                               bool refine, vri_simple_fit *fit)
{
    const vri_simple_curve *type = fit->type;
    vr_curve *curve = &fit->curve;

    vri_points transformed = *points;
    VRI_TRY(transform(ctx, type->x_scale, curve->x_name, points->n, &transformed.x));
    VRI_TRY(transform(ctx, type->y_scale, curve->y_name, points->n, &transformed.y));
    vri_points_weigh(&transformed, points->w);

    fit->line.basis = vri_simple_basis(type);
    VRI_TRY(vri_fit_basis(ctx, pool, &transformed, &fit->line));

    *curve = fit->line;
    curve->equation = type->equation;
    vri_use_simple_fit(fit, curve);

    if (type->back_transform != VRI_BACK_AS_FITTED) {
        VRI_TRY(vri_curve_allocate(ctx, pool, curve->p, curve));
        transform_back(type->back_transform, &fit->line, curve);
        if (!isnormal(curve->estimates[0]) || !isfinite(curve->estimates[1]))
            return vri_fail(ctx, VR_ERROR_DATA, "a coefficient is beyond the range of numbers");
    }

    if (type->y_scale == VRI_PLAIN_SCALE)
        return VR_OK;

    if (refine) {
        vri_nonlinear model = {.points = *points, .p = curve->p, .names = curve->names};
        VRI_TRY(vri_use_equation(ctx, pool, type->equation, &model, curve));
        return vri_fit_nonlinear(ctx, &model, curve);
    }

    const double rss = rss_on_scale_of_y(fit, points, transformed.x);
    vri_curve_summarise(curve, points, rss, points->count - (double)curve->p);
    return VR_OK;
}
