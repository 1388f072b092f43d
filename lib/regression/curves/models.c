/* The list of named models. Each is searched for in a family of families.c, and has a function here
 * that turns the family's parameters f, for x less an origin or over a unit, into its own. */
#include "regression/curves/models.h"

#include "regression/curves/families.h"

static vri_named_parameters to_asymptotic(vri_named_parameters f, double origin)
{
    return (vri_named_parameters){
        .b1 = f.b1,
        .b2 = f.b2 * exp(-f.b3 * origin),
        .b3 = f.b3,
    };
}

static vri_named_parameters to_asymptotic_power(vri_named_parameters f, double origin)
{
    return (vri_named_parameters){
        .b1 = f.b1,
        .b2 = -f.b2 * exp(-f.b3 * origin),
        .b3 = exp(f.b3),
    };
}

static vri_named_parameters to_mitscherlich(vri_named_parameters f, double origin)
{
    return (vri_named_parameters){
        .b1 = f.b1,
        .b2 = f.b2 * exp(-f.b3 * origin),
        .b3 = -f.b3,
    };
}

static vri_named_parameters to_gauss(vri_named_parameters f, double unit)
{
    return (vri_named_parameters){
        .b1 = f.b1,
        .b2 = f.b3 / (unit * unit),
        .b3 = -f.b2 / f.b1,
    };
}

static vri_named_parameters to_growth(vri_named_parameters f, double origin)
{
    return (vri_named_parameters){
        .b1 = f.b1,
        .b2 = f.b2 * exp(f.b3 * origin),
        .b3 = f.b3,
    };
}

static vri_named_parameters to_verhulst(vri_named_parameters f, double origin)
{
    return (vri_named_parameters){
        .b1 = f.b1 / f.b2,
        .b2 = f.b3,
        .b3 = exp(f.b3 * origin) / f.b2,
    };
}

static vri_named_parameters to_richards(vri_named_parameters f, double origin)
{
    return (vri_named_parameters){
        .b1 = f.b1,
        .b2 = f.b3,
        .b3 = f.b4 * f.b2 * exp(f.b3 * origin),
        .b4 = f.b4,
    };
}

static vri_named_parameters to_von_bertalanffy(vri_named_parameters f, double origin)
{
    return (vri_named_parameters){
        .b1 = f.b1,
        .b2 = -f.b4 * f.b2 * exp(f.b3 * origin) * pow(f.b1, -f.b4),
        .b3 = f.b3,
        .b4 = 1 + f.b4,
    };
}

static vri_named_parameters to_density(vri_named_parameters f, double origin)
{
    const double base_at_origin = pow(f.b1, 1 / f.b3);

    return (vri_named_parameters){
        .b1 = base_at_origin * (1 - f.b2 * origin),
        .b2 = base_at_origin * f.b2,
        .b3 = -1 / f.b3,
    };
}

static vri_named_parameters to_log_modified(vri_named_parameters f, double origin)
{
    const double base_at_origin = pow(f.b1, 1 / f.b3);

    return (vri_named_parameters){
        .b1 = base_at_origin * (1 - f.b2 * origin),
        .b2 = f.b3,
        .b3 = base_at_origin * f.b2,
    };
}

static vri_named_parameters to_johnson_schumacher(vri_named_parameters f, double origin)
{
    return (vri_named_parameters){
        .b1 = f.b1,
        .b2 = f.b2,
        .b3 = f.b3 - origin,
    };
}

static vri_named_parameters to_morgan_mercer_flodin(vri_named_parameters f, double unit)
{
    return (vri_named_parameters){
        .b1 = f.b1,
        .b2 = pow(unit, f.b4) / f.b3,
        .b3 = f.b1 + f.b2 / f.b3,
        .b4 = f.b4,
    };
}

static vri_named_parameters to_weibull(vri_named_parameters f, double unit)
{
    return (vri_named_parameters){
        .b1 = f.b1,
        .b2 = f.b2,
        .b3 = f.b3 / pow(unit, f.b4),
        .b4 = f.b4,
    };
}

static vri_named_parameters to_pearl_reed(vri_named_parameters f, double origin)
{
    /* The cubic in x - origin is expanded in powers of x. */
    const double exponent_at_zero = f.b2 * origin * (f.b3 - origin * (f.b4 - origin * f.b5));

    return (vri_named_parameters){
        .b1 = f.b1 * f.b2 / (f.b2 - 1),
        .b2 = exp(exponent_at_zero) / (f.b2 - 1),
        .b3 = f.b2 * (f.b3 - origin * (2 * f.b4 - 3 * origin * f.b5)),
        .b4 = f.b2 * (f.b4 - 3 * origin * f.b5),
        .b5 = f.b2 * f.b5,
    };
}

static const vri_named_model models[] = {
    {
        .name = "asymptotic",
        .p = 3,
        .family = &vri_exponential_family,
        .from_family = to_asymptotic,
        .shape_parameter = "b3",
    },
    {
        .name = "asymptotic-power",
        .p = 3,
        .equation = "b1 - b2*b3^x",
        .family = &vri_exponential_family,
        .from_family = to_asymptotic_power,
        .shape_parameter = "b3",
    },
    {
        .name = "density",
        .p = 3,
        .equation = "(b1 + b2*x)^(-1/b3)",
        .family = &vri_shifted_power_family,
        .from_family = to_density,
    },
    {
        .name = "gauss",
        .p = 3,
        .equation = "b1*(1 - b3*exp(-b2*x^2))",
        .family = &vri_gauss_family,
        .from_family = to_gauss,
        .shape_parameter = "b2",
    },
    {
        .name = "gompertz",
        .p = 3,
        .family = &vri_gompertz_family,
        .from_family = to_growth,
    },
    {
        .name = "johnson-schumacher",
        .p = 3,
        .family = &vri_pole_family,
        .from_family = to_johnson_schumacher,
    },
    {
        .name = "log-modified",
        .p = 3,
        .equation = "(b1 + b3*x)^b2",
        .family = &vri_shifted_power_family,
        .from_family = to_log_modified,
    },
    {
        .name = "log-logistic",
        .p = 3,
        .family = &vri_log_logistic_family,
        .from_family = to_growth,
    },
    {
        .name = "mitscherlich",
        .p = 3,
        .equation = "b1 + b2*exp(-b3*x)",
        .family = &vri_exponential_family,
        .from_family = to_mitscherlich,
        .shape_parameter = "b3",
    },
    {
        .name = "michaelis-menten",
        .p = 2,
        .family = &vri_saturation_family,
    },
    {
        .name = "morgan-mercer-flodin",
        .p = 4,
        .equation = "(b1*b2 + b3*x^b4)/(b2 + x^b4)",
        .family = &vri_power_ratio_family,
        .from_family = to_morgan_mercer_flodin,
        .shape_parameter = "b4",
    },
    {
        .name = "pearl-reed",
        .p = 5,
        .equation = "b1/(1 + b2*exp(-(b3*x + b4*x^2 + b5*x^3)))",
        .family = &vri_pearl_reed_family,
        .from_family = to_pearl_reed,
    },
    {
        .name = "cubic-ratio",
        .p = 4,
        .family = &vri_cubic_ratio_family,
    },
    {
        .name = "quadratic-ratio",
        .p = 3,
        .family = &vri_quadratic_ratio_family,
    },
    {
        .name = "richards",
        .p = 4,
        .equation = "b1/(1 + b3*exp(-b2*x))^(1/b4)",
        .family = &vri_richards_family,
        .from_family = to_richards,
    },
    {
        .name = "verhulst",
        .p = 3,
        .equation = "b1/(1 + b3*exp(-b2*x))",
        .family = &vri_verhulst_family,
        .from_family = to_verhulst,
    },
    {
        .name = "von-bertalanffy",
        .p = 4,
        .equation = "(b1^(1 - b4) - b2*exp(-b3*x))^(1/(1 - b4))",
        .family = &vri_richards_family,
        .from_family = to_von_bertalanffy,
    },
    {
        .name = "weibull",
        .p = 4,
        .family = &vri_weibull_family,
        .from_family = to_weibull,
        .shape_parameter = "b4",
    },
    {
        .name = "yield-density",
        .p = 3,
        .family = &vri_yield_family,
    },
    {
        .name = "logistic4",
        .p = 4,
        .family = &vri_logistic_family,
        .shape_parameter = "b4",
    },
    {
        .name = "4pl",
        .p = 4,
        .family = &vri_hill_family,
        .shape_parameter = "b4",
    },
    {
        .name = "5pl",
        .p = 5,
        .family = &vri_skewed_hill_family,
        .shape_parameter = "b5",
    },
};

static vr_status refuse_name(vr_context *ctx, const char *name)
{
    char list[400] = "";
    size_t used = 0;
    for (size_t k = 0; k < VRI_COUNT_OF(models) && used < sizeof list; k++)
        used += vri_format(list + used, sizeof list - used, "%s%s", k ? ", " : "", models[k].name);

    return vri_fail(ctx, VR_ERROR_ARGUMENT, "there is no model '%.120s'; the nonlinear ones are %s",
                    name, list);
}

vr_status vri_named_model_find(vr_context *ctx, const char *name, const vri_named_model **out)
{
    for (size_t k = 0; k < VRI_COUNT_OF(models); k++) {
        if (vri_equal_ignoring_case(vri_span_of(name), vri_span_of(models[k].name))) {
            *out = &models[k];
            return VR_OK;
        }
    }
    return refuse_name(ctx, name);
}

vr_status vri_named_model_open(vr_context *ctx, const vri_named_model *named, vri_nonlinear *model,
                               vr_curve *curve)
{
    static const char *const names[VRI_MAX_NAMED] = {"b1", "b2", "b3", "b4", "b5"};
    const char *equation = named->equation ? named->equation : named->family->equation;
    vri_pool *pool = &curve->model.pool;

    model->p = named->p;
    model->names = names;
    VRI_TRY(vri_curve_reserve(ctx, pool, &model->points, named->p, curve));
    return vri_use_equation(ctx, pool, equation, model, curve);
}
