/* Fits a nonlinear model by Marquardt's method. The covariance of the estimates is s^2 (J'WJ)^-1,
 * for the residual SD s, the Jacobian J and the weights W (Bates and Watts 1988, chapter 2). */
#include "regression/curves/nonlinear.h"

#include "regression/curves/callback.h"
#include "regression/curves/equation.h"

vr_status vri_use_equation(vr_context *ctx, vri_pool *pool, const char *equation,
                           vri_nonlinear *model, vr_curve *curve)
{
    vri_program program;
    VRI_TRY(vri_bind_equation(ctx, equation, model->names, model->p, &model->points, &program));
    VRI_TRY(vri_tape_new(ctx, &ctx->scratch, &program, model->p, &model->tape, &model->inputs));

    return curve ? vri_curve_take_equation(ctx, pool, equation, &program, curve) : VR_OK;
}

/* Fills p columns with a callback's derivatives, and returns the next, which has its values. */
static const double *call_for_rows(const vri_nonlinear *model, const double *b, size_t first,
                                   size_t count, double *columns)
{
    double *fitted = columns + model->p * count;
    double gradient[VRI_MAX_CURVE_PARAMETERS] = {0};

    for (size_t i = 0; i < count; i++) {
        const double x = model->points.x[first + i];
        fitted[i] = vri_callback_value(model->callback, model->p, b, x, gradient);

        for (size_t j = 0; j < model->p; j++)
            columns[j * count + i] = gradient[j];
    }
    return fitted;
}

/* The `evaluate` of vri_residuals. */
static void evaluate_rows(void *user, const double *b, size_t first, size_t count, double *columns)
{
    const vri_nonlinear *model = user;
    const vri_points *points = &model->points;
    const double *fitted = model->callback ? call_for_rows(model, b, first, count, columns)
                                           : vri_tape_evaluate(&model->tape, b, model->inputs,
                                                               first, count, model->room, columns);

    double *residuals = columns + model->p * count;
    for (size_t i = 0; i < count; i++)
        residuals[i] = points->y[first + i] - fitted[i];

    if (!points->w)
        return;

    for (size_t i = 0; i < count; i++) {
        const double root_weight = sqrt(points->w[first + i]);
        for (size_t j = 0; j <= model->p; j++)
            columns[j * count + i] *= root_weight;
    }
}

static double response_norm(const vri_points *points)
{
    double squares = 0;
    for (size_t i = 0; i < points->n; i++)
        squares += vri_weight_at(points, i) * points->y[i] * points->y[i];
    return sqrt(squares);
}

vr_status vri_nonlinear_descend(vr_context *ctx, vri_nonlinear *model, double *b,
                                vri_least_squares_minimum *out)
{
    const vri_points *points = &model->points;
    const size_t block_rows = vri_min_size(points->n, VRI_BLOCK);
    model->room = VRI_SCRATCH(ctx, double, vri_tape_room(&model->tape, block_rows));
    VRI_ALLOCATED(model->room);

    const vri_residuals problem = {
        .rows = points->n,
        .p = model->p,
        .observations = points->count,
        .response_norm = response_norm(points),
        .lower = model->lower,
        .upper = model->upper,
        .max_iterations =
            model->max_iterations ? model->max_iterations : VRI_DEFAULT_CURVE_ITERATIONS,
        .evaluate = evaluate_rows,
        .user = model,
    };
    return vri_marquardt(ctx, &problem, b, out);
}

/* Names the first row where the model, or else a derivative, is not finite at b. */
static vr_status refuse_start(vr_context *ctx, vri_nonlinear *model, const double *b)
{
    char start[400] = "";
    size_t used = 0;
    for (size_t j = 0; j < model->p && used < sizeof start; j++)
        used += vri_format(start + used, sizeof start - used, "%s%s=%g", j ? ", " : "",
                           model->names[j], b[j]);

    for (size_t i = 0; i < model->points.n; i++) {
        double row[VRI_MAX_CURVE_PARAMETERS + 1]; /* the derivatives, and the residual */
        evaluate_rows(model, b, i, 1, row);

        const size_t number = vri_frame_row_number(model->points.frame, i);
        if (!isfinite(row[model->p]))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the model is not finite in row %zu at the start %s", number, start);

        for (size_t j = model->p; j--;)
            if (!isfinite(row[j]))
                return vri_fail(
                    ctx, VR_ERROR_DATA,
                    "the model's derivative by %.120s is not finite in row %zu at the start %s",
                    model->names[j], number, start);
    }
    return vri_fail(ctx, VR_ERROR_DATA, "the sum of squares is not finite at the start %s", start);
}

/* Says why a descent that ended at b found no minimum. */
static vr_status refuse_descent(vr_context *ctx, vri_nonlinear *model,
                                const vri_least_squares_minimum *end, const double *b)
{
    if (end->outcome == VRI_DESCENT_NOT_FINITE)
        return refuse_start(ctx, model, b);

    const char *name = model->names[end->least_identified];
    const double value = b[end->least_identified];
    const char *advice =
        model->self_started
            ? "the data may not show the whole curve, so try a simpler model, or bounds in nls"
            : "try another start, bounds or a simpler model";

    if (end->outcome == VRI_DESCENT_UNIDENTIFIED)
        return vri_fail(
            ctx, VR_ERROR_DATA,
            "the data do not identify '%.120s' (last at %g): the gradient is singular; %s", name,
            value, advice);

    return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                    "the fit did not converge, and '%.120s' (last at %g) is the least well "
                    "identified; %s",
                    name, value, advice);
}

vr_status vri_conclude_nonlinear(vr_context *ctx, vri_nonlinear *model,
                                 const vri_least_squares_minimum *end, vr_curve *curve)
{
    if (end->outcome != VRI_DESCENT_CONVERGED)
        return refuse_descent(ctx, model, end, curve->estimates);

    const size_t p = model->p;
    vri_curve_summarise(curve, &model->points, end->rss, model->points.count - (double)p);
    curve->names = model->names;
    if (model->callback)
        curve->at = vri_callback_at;

    const double residual_sd = curve->summary.residual_sd;
    for (size_t j = 0; j < p; j++)
        for (size_t k = 0; k < p; k++)
            curve->root[j * p + k] = end->held[j] ? NAN : end->root[j * p + k] * residual_sd;
    return VR_OK;
}

vr_status vri_fit_nonlinear(vr_context *ctx, vri_nonlinear *model, vr_curve *curve)
{
    vri_least_squares_minimum end;
    VRI_TRY(vri_nonlinear_descend(ctx, model, curve->estimates, &end));
    return vri_conclude_nonlinear(ctx, model, &end, curve);
}
