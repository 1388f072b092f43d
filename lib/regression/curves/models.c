/* The named models of nls. */
#include <string.h>

#include "regression/curves/starts.h"

/* Each of these turns its family's parameters f, for x less or over `unit`, into a model's. */
typedef void (*conversion)(const double *f, double unit, double *b);

struct vri_named_model {
    const char *name;
    size_t p;
    const vri_curve_family *family;
    conversion convert;   /* NULL if the parameters are the family's */
    const char *equation; /* NULL if it is the family's */
};

/* clang-format off */
#define CONVERSION(name, ...)                                                                      \
    static void name(const double *f, double unit, double *b)                                      \
    {                                                                                              \
        const double converted[] = {__VA_ARGS__};                                                  \
        (void)unit;                                                                                \
        memcpy(b, converted, sizeof converted);                                                    \
    }
#define RISING (f[1] * exp(-f[2] * unit))
#define FALLING (f[1] * exp(f[2] * unit))
#define BASE pow(f[0], 1 / f[2])

CONVERSION(asymptotic, f[0], RISING, f[2])
CONVERSION(asymptotic_power, f[0], -RISING, exp(f[2]))
CONVERSION(mitscherlich, f[0], RISING, -f[2])
CONVERSION(gauss, f[0], f[2] / (unit * unit), -f[1] / f[0])
CONVERSION(growth, f[0], FALLING, f[2])
CONVERSION(verhulst, f[0], f[2], FALLING)
CONVERSION(richards, f[0], f[2], FALLING, f[3])
CONVERSION(von_bertalanffy, f[0], -FALLING * pow(f[0], -f[3]), f[2], 1 + f[3])
CONVERSION(density, BASE * (1 - f[1] * unit), BASE * f[1], -1 / f[2])
CONVERSION(log_modified, BASE * (1 - f[1] * unit), f[2], BASE * f[1])
CONVERSION(johnson_schumacher, f[0], f[1], f[2] - unit)
CONVERSION(morgan_mercer_flodin, f[0], pow(unit, f[3]) / f[2], f[0] + f[1] / f[2], f[3])
CONVERSION(weibull, f[0], f[1], f[2] / pow(unit, f[3]), f[3])
CONVERSION(pearl_reed, f[0] * f[1] / (f[1] - 1),
           exp(f[1] * unit * (f[2] - unit * (f[3] - unit * f[4]))) / (f[1] - 1),
           f[1] * (f[2] - unit * (2 * f[3] - 3 * unit * f[4])), f[1] * (f[3] - 3 * unit * f[4]),
           f[1] * f[4])

static const vri_named_model models[] = {
    {"asymptotic", 3, &vri_exponential_family, asymptotic},
    {"asymptotic-power", 3, &vri_exponential_family, asymptotic_power, "b1 - b2*b3^x"},
    {"density", 3, &vri_shifted_power_family, density, "(b1 + b2*x)^(-1/b3)"},
    {"gauss", 3, &vri_gauss_family, gauss, "b1*(1 - b3*exp(-b2*x^2))"},
    {"gompertz", 3, &vri_gompertz_family, growth},
    {"johnson-schumacher", 3, &vri_pole_family, johnson_schumacher},
    {"log-modified", 3, &vri_shifted_power_family, log_modified, "(b1 + b3*x)^b2"},
    {"log-logistic", 3, &vri_log_logistic_family, growth},
    {"mitscherlich", 3, &vri_exponential_family, mitscherlich, "b1 + b2*exp(-b3*x)"},
    {"michaelis-menten", 2, &vri_saturation_family},
    {"morgan-mercer-flodin", 4, &vri_power_ratio_family, morgan_mercer_flodin,
     "(b1*b2 + b3*x^b4)/(b2 + x^b4)"},
    {"pearl-reed", 5, &vri_pearl_reed_family, pearl_reed,
     "b1/(1 + b2*exp(-(b3*x + b4*x^2 + b5*x^3)))"},
    {"cubic-ratio", 4, &vri_cubic_ratio_family},
    {"quadratic-ratio", 3, &vri_quadratic_ratio_family},
    {"richards", 4, &vri_richards_family, richards, "b1/(1 + b3*exp(-b2*x))^(1/b4)"},
    {"verhulst", 3, &vri_verhulst_family, verhulst, "b1/(1 + b3*exp(-b2*x))"},
    {"von-bertalanffy", 4, &vri_richards_family, von_bertalanffy,
     "(b1^(1 - b4) - b2*exp(-b3*x))^(1/(1 - b4))"},
    {"weibull", 4, &vri_weibull_family, weibull},
    {"yield-density", 3, &vri_yield_family},
    {"logistic4", 4, &vri_logistic_family},
    {"4pl", 4, &vri_hill_family},
    {"5pl", 5, &vri_skewed_hill_family},
};
/* clang-format on */

vr_status vri_named_model_find(vr_context *ctx, const char *name, const vri_named_model **out)
{
    for (*out = models; *out < models + VRI_COUNT_OF(models); ++*out)
        if (vri_equal_ignoring_case(vri_span_of(name), vri_span_of((*out)->name)))
            return VR_OK;
    char list[400] = "";
    for (size_t k = 0, used = 0; k < VRI_COUNT_OF(models) && used < sizeof list; k++)
        used += vri_format(list + used, sizeof list - used, "%s%s", k ? ", " : "", models[k].name);
    return vri_fail(ctx, VR_ERROR_ARGUMENT, "there is no model '%.120s'; the nonlinear ones are %s",
                    name, list);
}

vr_status vri_named_model_open(vr_context *ctx, const vri_named_model *named, vri_nonlinear *model,
                               vr_curve *curve)
{
    static const char *const names[VRI_MAX_NAMED] = {"b1", "b2", "b3", "b4", "b5"};
    model->p = named->p;
    model->names = names;
    VRI_TRY(vri_curve_reserve(ctx, &curve->model.pool, &model->points, named->p, curve));
    return vri_use_equation(ctx, &curve->model.pool,
                            named->equation ? named->equation : named->family->equation, model,
                            curve);
}

static vr_status start(vr_context *ctx, const vri_named_model *named, const vri_nonlinear *model,
                       vr_curve *curve)
{
    double found[VRI_MAX_NAMED], unit, *b = curve->estimates;
    VRI_TRY(vri_find_start(ctx, named->family, model, curve, found, &unit));
    memcpy(b, found, named->p * sizeof *b);
    if (named->convert)
        named->convert(found, unit, b);
    for (size_t j = 0; j < named->p; j++) {
        if (isfinite(found[j]) && named->family->axis == VRI_X_CENTRED &&
            curve->x_low * curve->x_high > 0 && (isinf(b[j]) || (b[j] == 0 && found[j] != 0)))
            return vri_fail(
                ctx, VR_ERROR_DATA,
                "%s has a '%s' beyond the range of numbers, as '%.120s' is so far from 0; "
                "use I(%.120s %c %g) in its place",
                named->name, model->names[j], curve->x_name, curve->x_name,
                curve->x_low > 0 ? '-' : '+', fabs(curve->x_low));
        if (!isfinite(b[j]))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "%s has no finite '%s' for '%.120s' from %g to %g; check the signs "
                            "and units of the data against y = %s",
                            named->name, model->names[j], curve->x_name, curve->x_low,
                            curve->x_high, curve->equation);
        if (model->lower)
            b[j] = fmin(fmax(b[j], model->lower[j]), model->upper[j]);
    }
    return VR_OK;
}

/* With no amplitude the shape means nothing, though a search will often find one in the noise. With
 * one or two residual df the F test has no power, and refuses nothing. */
static vr_status test_amplitude(vr_context *ctx, const vri_named_model *named,
                                const vri_nonlinear *model, vr_curve *curve)
{
    const vr_curve_summary *s = &curve->summary;
    const double df = (double)named->p - 1,
                 f = (model->points.tss - s->rss) / df / s->rss * s->df_residual;
    curve->flat_p = vri_f_tails(fmax(f, 0), df, s->df_residual).upper;
    if (!model->self_started || s->df_residual <= 2 || f < 0 || curve->flat_p <= VRI_FLAT_LEVEL)
        return VR_OK;
    return vri_fail(ctx, VR_ERROR_DATA,
                    "the data do not identify '%s': %s fits '%.120s' no better than a flat line "
                    "(p = %.2g); nls with a 'start' does not insist on that",
                    model->names[named->convert == gauss ? 1 : named->p - 1], named->name,
                    curve->y_name, curve->flat_p);
}

vr_status vri_named_model_fit(vr_context *ctx, const vri_named_model *named, bool started,
                              vri_nonlinear *model, vr_curve *curve)
{
    const bool has_amplitude = named->family->linear == 3;
    if (model->points.tss == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is constant, so the data do not identify '%s'", curve->y_name,
                        model->names[named->p - 1]);
    if (!started)
        VRI_TRY(start(ctx, named, model, curve));
    model->self_started = !started;
    VRI_TRY(vri_fit_nonlinear(ctx, model, curve));
    return has_amplitude ? test_amplitude(ctx, named, model, curve) : VR_OK;
}
