/* Curves that are not linear in their parameters. */
#include <string.h>

#include "regression/curves/curve.h"

enum { EQUATION_NODES = 40, DEFAULT_ITERATIONS = 2000 };

typedef struct model_names {
    const char *const *names;
    size_t p;
    const vri_scope *data;
} model_names;

static vr_status find_name(vr_context *ctx, const vri_scope *scope, const char *name,
                           vri_operand *out)
{
    const model_names *m = scope->user;
    for (size_t j = 0; j < m->p; j++)
        if (!strcmp(name, m->names[j])) {
            *out = (vri_operand){.name = m->names[j], .parameter = j};
            return VR_OK;
        }
    return m->data->find(ctx, m->data, name, out);
}

vr_status vri_bind_model(vr_context *ctx, const vri_syntax *syntax, size_t node,
                         const char *const *names, size_t p, const vri_scope *data,
                         vri_program *out)
{
    const model_names m = {names, p, data};
    vri_scope scope = *data;
    scope.find = find_name;
    scope.user = &m;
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

double vri_equation_value(const vr_curve *curve, double x, double *gradient)
{
    double b[VRI_MAX_CURVE_PARAMETERS], room[2 * EQUATION_NODES];
    memcpy(b, curve->estimates, curve->p * sizeof *b);
    b[curve->p] = x;
    return *vri_tape_evaluate(&curve->tape, b, NULL, 0, 1, room, gradient);
}

static vr_curve_point equation_at(const vr_curve *curve, double x, double weight)
{
    double gradient[VRI_MAX_CURVE_PARAMETERS];
    const double fitted = vri_equation_value(curve, x, gradient);
    return vri_curve_point(curve, fitted, vri_curve_delta_error(curve, gradient, 1), weight);
}

vr_status vri_use_equation(vr_context *ctx, vri_pool *pool, const char *equation,
                           vri_nonlinear *model, vr_curve *curve)
{
    const vri_scope scope = {.rows = model->points.n, .find = find_x, .user = model->points.x};
    const double **none;
    vri_program program;
    vri_syntax syntax;
    VRI_TRY(vri_parse(ctx, equation, &syntax));
    VRI_TRY(vri_bind_model(ctx, &syntax, syntax.root, model->names, model->p, &scope, &program));
    if (program.count > EQUATION_NODES)
        return vri_fail(ctx, VR_ERROR_LIMIT, "the equation '%s' is too long", equation);
    VRI_TRY(vri_tape_new(ctx, &ctx->scratch, &program, model->p, &model->tape, &model->inputs));
    if (!curve)
        return VR_OK;
    for (vri_step *step = program.steps; step < program.steps + program.count; step++)
        if (step->kind == VRI_STEP_COLUMN)
            *step = (vri_step){.kind = VRI_STEP_PARAMETER, .operand.parameter = model->p};
    curve->equation = equation;
    curve->at = equation_at;
    return vri_tape_new(ctx, pool, &program, model->p + 1, &curve->tape, &none);
}

/* The step is near the cube root of the rounding error, which suits central differences. It grows
 * if the function cannot feel it, as when a parameter passes close to zero. */
static double difference(const vr_nls_options *opt, double x, double *b, size_t j, double value)
{
    const double centre = b[j];
    double step = 6e-6 * (centre == 0 ? 1 : fabs(centre)), above, below;
    for (;;) {
        b[j] = centre + step, above = opt->function(opt->user, x, b, NULL);
        b[j] = centre - step, below = opt->function(opt->user, x, b, NULL);
        if (step >= 6e-6 || !(fabs(above - below) < 1e-8 * fabs(value)))
            break;
        step = fmin(100 * step, 6e-6);
    }
    b[j] = centre;
    if (isfinite(above) && isfinite(below))
        return (above - below) / ((centre + step) - (centre - step));
    return (isfinite(above) ? above - value : value - below) / step;
}

static double call_back(const vr_nls_options *opt, size_t p, const double *b, double x,
                        double *gradient)
{
    if (opt->has_gradient)
        return opt->function(opt->user, x, b, gradient);
    double moved[VRI_MAX_CURVE_PARAMETERS];
    const double value = opt->function(opt->user, x, memcpy(moved, b, p * sizeof *b), NULL);
    for (size_t j = 0; j < p; j++)
        gradient[j] = difference(opt, x, moved, j, value);
    return value;
}

static vr_curve_point callback_at(const vr_curve *curve, double x, double weight)
{
    double gradient[VRI_MAX_CURVE_PARAMETERS] = {0};
    const double fitted = call_back(curve->model.options, curve->p, curve->estimates, x, gradient);
    return vri_curve_point(curve, fitted, vri_curve_delta_error(curve, gradient, 1), weight);
}

static void evaluate(void *user, const double *b, size_t first, size_t count, double *columns)
{
    const vri_nonlinear *m = user;
    double *residuals = columns + m->p * count;
    const double *fitted = residuals;
    if (m->callback) {
        double gradient[VRI_MAX_CURVE_PARAMETERS] = {0};
        for (size_t i = 0; i < count; i++) {
            residuals[i] = call_back(m->callback, m->p, b, m->points.x[first + i], gradient);
            for (size_t j = 0; j < m->p; j++)
                columns[j * count + i] = gradient[j];
        }
    } else {
        fitted = vri_tape_evaluate(&m->tape, b, m->inputs, first, count, m->room, columns);
    }
    for (size_t i = 0; i < count; i++)
        residuals[i] = m->points.y[first + i] - fitted[i];
    for (size_t i = 0; m->points.w && i < count; i++) {
        const double root = sqrt(m->points.w[first + i]);
        for (size_t j = 0; j <= m->p; j++)
            columns[j * count + i] *= root;
    }
}

vr_status vri_nonlinear_descend(vr_context *ctx, vri_nonlinear *model, double *b,
                                vri_least_squares_minimum *out)
{
    const vri_points *points = &model->points;
    model->room =
        VRI_SCRATCH(ctx, double, vri_tape_room(&model->tape, vri_min_size(points->n, VRI_BLOCK)));
    VRI_ALLOCATED(model->room);
    double squares = 0;
    for (size_t i = 0; i < points->n; i++)
        squares += vri_weight_at(points, i) * points->y[i] * points->y[i];
    const vri_residuals problem = {.rows = points->n,
                                   .p = model->p,
                                   .observations = points->count,
                                   .lower = model->lower,
                                   .upper = model->upper,
                                   .size = sqrt(squares),
                                   .max_iterations = model->max_iterations ? model->max_iterations
                                                                           : DEFAULT_ITERATIONS,
                                   .user = model,
                                   .evaluate = evaluate};
    return vri_marquardt(ctx, &problem, b, out);
}

static vr_status refuse_start(vr_context *ctx, vri_nonlinear *model, const double *b)
{
    char start[400] = "";
    for (size_t j = 0, used = 0; j < model->p && used < sizeof start; j++)
        used += vri_format(start + used, sizeof start - used, "%s%s=%g", j ? ", " : "",
                           model->names[j], b[j]);
    double row[VRI_MAX_CURVE_PARAMETERS + 1];
    for (size_t i = 0; i < model->points.n; i++) {
        evaluate(model, b, i, 1, row);
        for (size_t j = model->p + 1; j--;)
            if (!isfinite(row[j]))
                return vri_fail(ctx, VR_ERROR_DATA,
                                "the model%s%.120s is not finite in row %zu at the start %s",
                                j < model->p ? "'s derivative by " : "",
                                j < model->p ? model->names[j] : "",
                                vri_frame_row_number(model->points.frame, i), start);
    }
    return vri_fail(ctx, VR_ERROR_DATA, "the sum of squares is not finite at the start %s", start);
}

vr_status vri_conclude_nonlinear(vr_context *ctx, vri_nonlinear *model,
                                 const vri_least_squares_minimum *end, vr_curve *curve)
{
    const size_t p = model->p;
    if (end->outcome == VRI_DESCENT_NOT_FINITE)
        return refuse_start(ctx, model, curve->estimates);
    const char *advice =
        model->self_started
            ? "the data may not show the whole curve, so try a simpler model, or bounds in nls"
            : "try another start, bounds or a simpler model";
    if (end->outcome == VRI_DESCENT_UNIDENTIFIED)
        return vri_fail(
            ctx, VR_ERROR_DATA,
            "the data do not identify '%.120s' (last at %g): the gradient is singular; %s",
            model->names[end->culprit], curve->estimates[end->culprit], advice);
    if (end->outcome == VRI_DESCENT_STALLED)
        return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                        "the fit did not converge, and '%.120s' (last at %g) is the least well "
                        "identified; %s",
                        model->names[end->culprit], curve->estimates[end->culprit], advice);
    vri_curve_summarise(curve, &model->points, end->rss, model->points.count - (double)p);
    curve->names = model->names;
    for (size_t k = 0; k < p * p; k++)
        curve->root[k] = end->held[k / p] ? NAN : end->root[k] * curve->summary.residual_sd;
    if (model->callback)
        curve->at = callback_at;
    return VR_OK;
}

vr_status vri_fit_nonlinear(vr_context *ctx, vri_nonlinear *model, vr_curve *curve)
{
    vri_least_squares_minimum end;
    VRI_TRY(vri_nonlinear_descend(ctx, model, curve->estimates, &end));
    return vri_conclude_nonlinear(ctx, model, &end, curve);
}
