/* Reads nls's options `start`, `lower` and `upper`, which are lists like "a=1, b=0.5". */
#include <string.h>

#include "regression/curves/nls_input.h"

typedef struct named_value {
    vri_span name;
    double value;
} named_value;

static vr_status read_item(vr_context *ctx, const char *option, vri_span item, named_value *out)
{
    const char *equals = memchr(item.start, '=', item.length);
    if (equals) {
        const vri_span before = {.start = item.start, .length = (size_t)(equals - item.start)};
        const vri_span after = {.start = equals + 1, .length = item.length - before.length - 1};

        out->name = vri_trim(before);
        if (out->name.length > 0 && vri_parse_number(vri_trim(after), '.', &out->value))
            return VR_OK;
    }
    return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%s' takes name=number, ..., not '%.*s'", option,
                    VRI_QUOTED(item));
}

vr_status vri_nls_read_names(vr_context *ctx, vri_pool *pool, const char *start,
                             vri_nonlinear *model)
{
    const char **names = VRI_NEW(ctx, pool, const char *, VRI_MAX_CURVE_PARAMETERS);
    VRI_ALLOCATED(names);

    size_t p = 0;
    vri_span rest = vri_span_of(start ? start : "");
    vri_span item;
    while (rest.length > 0 && vri_next_item(&rest, ',', &item)) {
        if (p == VRI_MAX_CURVE_PARAMETERS)
            return vri_fail(ctx, VR_ERROR_LIMIT, "a model may have at most %d parameters",
                            VRI_MAX_CURVE_PARAMETERS);

        named_value parameter;
        VRI_TRY(read_item(ctx, "start", item, &parameter));
        names[p] = vri_span_copy(ctx, pool, parameter.name);
        VRI_ALLOCATED(names[p]);
        p++;
    }

    if (p == 0)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "nls needs 'start', as name=value for each parameter, or a 'model'");

    model->p = p;
    model->names = names;
    return VR_OK;
}

/* The parameter's place; model->p if there is none of that name. */
static size_t find_parameter(const vri_nonlinear *model, vri_span name)
{
    size_t j = 0;
    while (j < model->p && !vri_span_is(name, model->names[j]))
        j++;
    return j;
}

/* A value for each parameter, which is `otherwise` for any that the list does not name. */
static vr_status read_values(vr_context *ctx, const char *option, const char *list,
                             const vri_nonlinear *model, double otherwise, double *values)
{
    for (size_t j = 0; j < model->p; j++)
        values[j] = otherwise;

    bool is_given[VRI_MAX_CURVE_PARAMETERS] = {false};
    vri_span rest = vri_span_of(list ? list : "");
    vri_span item;
    while (rest.length > 0 && vri_next_item(&rest, ',', &item)) {
        named_value given;
        VRI_TRY(read_item(ctx, option, item, &given));

        const size_t j = find_parameter(model, given.name);
        if (j == model->p)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%s' names '%.*s', which is not a parameter",
                            option, VRI_QUOTED(given.name));
        if (is_given[j])
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%s' names '%.*s' twice", option,
                            VRI_QUOTED(given.name));

        is_given[j] = true;
        values[j] = given.value;
    }
    return VR_OK;
}

vr_status vri_nls_read_start(vr_context *ctx, const vr_nls_options *options, vri_nonlinear *model,
                             double *b)
{
    double *lower = VRI_SCRATCH(ctx, double, 2 * model->p);
    VRI_ALLOCATED(lower);
    double *upper = lower + model->p;

    VRI_TRY(read_values(ctx, "start", options->start, model, NAN, b));
    VRI_TRY(read_values(ctx, "lower", options->lower, model, -INFINITY, lower));
    VRI_TRY(read_values(ctx, "upper", options->upper, model, INFINITY, upper));

    for (size_t j = 0; j < model->p; j++) {
        if (options->start && !isfinite(b[j]))
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "'start' needs a finite value for '%.120s'",
                            model->names[j]);

        if (lower[j] > upper[j] || b[j] < lower[j] || b[j] > upper[j])
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "'%.120s' cannot start within its bounds, from %g to %g",
                            model->names[j], lower[j], upper[j]);
    }

    model->lower = lower;
    model->upper = upper;
    return VR_OK;
}
