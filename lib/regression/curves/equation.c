/* Binds a model's expression to its parameters and data, and evaluates a fitted equation in x. */
#include "regression/curves/equation.h"

#include <string.h>

/* An equation is evaluated on the stack, so that reading a calibration allocates nothing. */
enum { MAX_EQUATION_STEPS = 40 };

typedef struct model_names {
    const char *const *parameters;
    size_t p;
    const vri_scope *data;
} model_names;

static vr_status find_parameter_or_variable(vr_context *ctx, const vri_scope *scope,
                                            const char *name, vri_operand *out)
{
    const model_names *names = scope->user;

    for (size_t j = 0; j < names->p; j++) {
        if (strcmp(name, names->parameters[j]) == 0) {
            *out = (vri_operand){.name = names->parameters[j], .parameter = j};
            return VR_OK;
        }
    }
    return names->data->find(ctx, names->data, name, out);
}

vr_status vri_bind_model(vr_context *ctx, const vri_syntax *syntax, size_t node,
                         const char *const *names, size_t p, const vri_scope *data,
                         vri_program *out)
{
    const model_names known = {.parameters = names, .p = p, .data = data};
    vri_scope scope = *data;
    scope.find = find_parameter_or_variable;
    scope.user = &known;
    VRI_TRY(vri_bind(ctx, syntax, node, &scope, out));

    const vri_operand *column = vri_program_column(out);
    if (column && column->is_text)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is text, but numbers are needed",
                        column->name);
    return VR_OK;
}

static vr_status find_x(vr_context *ctx, const vri_scope *scope, const char *name, vri_operand *out)
{
    (void)ctx;
    *out = (vri_operand){.name = name, .values = scope->user};
    return VR_OK;
}

vr_status vri_bind_equation(vr_context *ctx, const char *equation, const char *const *names,
                            size_t p, const vri_points *points, vri_program *out)
{
    const vri_scope scope = {.rows = points->n, .find = find_x, .user = points->x};
    vri_syntax syntax;
    VRI_TRY(vri_parse(ctx, equation, &syntax));
    VRI_TRY(vri_bind_model(ctx, &syntax, syntax.root, names, p, &scope, out));

    if (out->count > MAX_EQUATION_STEPS)
        return vri_fail(ctx, VR_ERROR_LIMIT, "the equation '%s' is too long", equation);
    return VR_OK;
}

double vri_equation_value(const vr_curve *curve, double x, double *gradient)
{
    double parameters[VRI_MAX_CURVE_PARAMETERS];
    memcpy(parameters, curve->estimates, curve->p * sizeof *parameters);
    parameters[curve->p] = x;

    double room[2 * MAX_EQUATION_STEPS]; /* vri_tape_room() for one row */
    return *vri_tape_evaluate(&curve->tape, parameters, NULL, 0, 1, room, gradient);
}

static vr_curve_point equation_at(const vr_curve *curve, double x, double weight)
{
    double gradient[VRI_MAX_CURVE_PARAMETERS];
    const double fitted = vri_equation_value(curve, x, gradient);

    return vri_curve_point(curve, fitted, vri_curve_delta_error(curve, gradient, 1), weight);
}

vr_status vri_curve_take_equation(vr_context *ctx, vri_pool *pool, const char *equation,
                                  vri_program *program, vr_curve *curve)
{
    /* x becomes the last parameter, so that the tape gives the curve's slope too. */
    const vri_step x_as_parameter = {.kind = VRI_STEP_PARAMETER, .operand.parameter = curve->p};
    for (size_t k = 0; k < program->count; k++)
        if (program->steps[k].kind == VRI_STEP_COLUMN)
            program->steps[k] = x_as_parameter;

    curve->equation = equation;
    curve->at = equation_at;

    const double **no_inputs;
    return vri_tape_new(ctx, pool, program, curve->p + 1, &curve->tape, &no_inputs);
}

vr_status vri_curve_set_equation(vr_context *ctx, vri_pool *pool, const char *equation,
                                 vr_curve *curve)
{
    /* No row is read, but an operand with no values would be taken for a parameter. */
    const vri_points no_rows = {.x = &curve->x_low};

    vri_program program;
    VRI_TRY(vri_bind_equation(ctx, equation, curve->names, curve->p, &no_rows, &program));
    return vri_curve_take_equation(ctx, pool, equation, &program, curve);
}
